"""Following a stream of posts: `following` gives lines, `window` classifies and keeps them, `update` is the result."""
