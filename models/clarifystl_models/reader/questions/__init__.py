"""Holes and rival frames become questions; an answer becomes an edit of the sentence."""
