"""The exceptions that front ends turn into messages."""


class ScumbleError(Exception):
    """A problem that the user can put right. The message is one line that names the cause."""


class Stopped(Exception):
    """The work was abandoned on request."""
