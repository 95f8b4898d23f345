"""The exceptions that front ends turn into messages."""


class ScumbleError(Exception):
    """A problem that the user can put right. The message is one line that names the cause."""


class Stopped(Exception):
    """The work was abandoned on request."""


EXPECTED = ScumbleError, OSError, MemoryError


def explain(error: Exception) -> str:
    if isinstance(error, OSError) and error.strerror:
        return f"{error.filename}: {error.strerror}." if error.filename else f"{error.strerror}."
    return "There is not enough memory for this." if isinstance(error, MemoryError) else str(error) or repr(error)
