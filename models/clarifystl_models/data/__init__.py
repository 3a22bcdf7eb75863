"""Builds the labelled sentences that the learned parts are trained and tested on."""
