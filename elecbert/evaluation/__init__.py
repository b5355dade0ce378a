"""Scores, the same for every model."""
