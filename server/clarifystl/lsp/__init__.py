"""The language server: a thin shell over the loop, and the only place that knows LSP."""
