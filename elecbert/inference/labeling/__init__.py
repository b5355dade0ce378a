"""Weak labels for posts that have none."""
