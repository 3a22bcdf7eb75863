"""Signal Temporal Logic: syntax, semantics and solver."""
