"""The published metrics: translation, detection and questions."""
