"""How to train: the keys that every family has, a section for each family, and loading them."""
