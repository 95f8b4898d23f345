"""The cues that say which class a pixel looks like."""
