"""Fits the reader's costs, tagger and trust, and measures it. See docs/fitting.md."""
