"""The trained parts: two detectors and a translator. `folder` and `findings` need no torch."""
