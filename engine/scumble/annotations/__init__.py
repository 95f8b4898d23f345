"""Labels as other programs keep them: shapes with class names."""
