"""Questions about the posts themselves, which need no model."""
