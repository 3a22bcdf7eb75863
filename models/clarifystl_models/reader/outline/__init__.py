"""The outline of a sentence: its conditions, demands and asides, and how they are joined."""
