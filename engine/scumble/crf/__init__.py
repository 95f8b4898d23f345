"""The Robust P^N energy and its minimisation."""
