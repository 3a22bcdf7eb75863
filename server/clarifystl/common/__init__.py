"""What every other folder may use, and which itself uses none."""
