"""The study folder: a manifest, a lock, the posts read once, people's labels, and each stage's output."""
