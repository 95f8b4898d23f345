"""Max-margin learning of the CRF's weights."""
