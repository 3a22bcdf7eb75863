"""Fits the reader's costs and trust, and measures it. See docs/fitting.md."""
