"""A formula under a glossary: its units, its constants and its cycles."""
