"""The report: one page, and each of its figures as a file."""
