"""New posts from X and YouTube."""
