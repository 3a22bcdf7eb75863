"""PDF: from what is drawn on a page to lines, tables and paragraphs."""
