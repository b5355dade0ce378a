"""Gold labels: drawing a sample for people, reading it back, and removing the classifier's bias with it."""
