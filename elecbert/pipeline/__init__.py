"""`run` and `demo`: the stages in order, over a study folder."""
