"""A study's coders: drawing their sample, workbooks, agreement, and when to stop."""
