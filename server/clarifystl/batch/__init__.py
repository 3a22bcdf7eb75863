"""Whole files at a time, as in CI: cached readings, worker processes, progress and baselines."""
