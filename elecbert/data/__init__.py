"""The table of posts: reading it from what people have, and writing it back. It knows no election."""
