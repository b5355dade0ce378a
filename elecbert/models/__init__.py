"""Classifiers: one protocol, and the models behind it."""
