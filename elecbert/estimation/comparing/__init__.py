"""Parts of the posts set against each other: groups, topics, and the time before and after a date."""
