"""The Markdown companion of a file that is only read."""
