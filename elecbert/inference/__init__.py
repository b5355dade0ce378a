"""Applying a classifier to a table of posts."""
