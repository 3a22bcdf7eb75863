"""The clarification loop, which the commands and the language server are thin shells over.

document -> requirements -> readings -> findings <-> answers (edits) -> formula -> document
"""
