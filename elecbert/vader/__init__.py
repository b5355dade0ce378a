"""VADER: its exact scores, faster; its mistakes on election posts, mended; and what it cannot read."""
