"""From an outline to a frame: names, references, scope, and the holes that remain."""
