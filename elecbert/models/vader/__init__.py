"""VADER: its exact scores, faster; its mistakes on election posts, corrected; and what it cannot read."""
