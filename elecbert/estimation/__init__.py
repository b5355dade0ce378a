"""From judged posts to a vote share and its error."""
