"""Icons, theme and the demo's strokes."""
