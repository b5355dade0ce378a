"""Following a stream of posts: `following` gives lines, `window` judges and keeps them, `update` is the result."""
