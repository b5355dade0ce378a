"""The report: one page, and each of its charts as a file."""
