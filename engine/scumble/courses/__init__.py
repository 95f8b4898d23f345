"""A course sets a learner to work on the lessons, and scores each of its iterates on their probes."""
