"""The learners of the CRF's weights."""
