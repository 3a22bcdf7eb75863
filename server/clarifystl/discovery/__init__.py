"""Which files are documents to read: the walk of a folder, and what it leaves out."""

from clarifystl.discovery.walk import Selection, find_documents, is_left_out, why_unreadable

__all__ = ["Selection", "find_documents", "is_left_out", "why_unreadable"]
