"""Excel: its sheets as tables, and added columns in a copy."""
