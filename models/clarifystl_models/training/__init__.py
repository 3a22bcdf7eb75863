"""Trains the learned parts."""
