"""Word: its text as it shows, and comments on a copy."""
