"""Drawing, which knows nothing of elections."""
