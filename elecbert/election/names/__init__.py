"""The words that name a candidate, and finding them in posts."""
