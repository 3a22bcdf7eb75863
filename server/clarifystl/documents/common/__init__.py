"""What the formats share: text with its source, blocks, tables, notes and limits."""
