"""From a parse to a reading: a formula, or the gaps that keep it from being one."""
