"""Which files are documents to read: the walk of a folder, and what it leaves out."""

from clarifystl.discovery.walk import Selection, find_documents, why_unreadable

__all__ = ["Selection", "find_documents", "why_unreadable"]
