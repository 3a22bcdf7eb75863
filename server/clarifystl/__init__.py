"""ClarifySTL: English requirements to Signal Temporal Logic, asking instead of guessing."""
