"""Which column holds the text, the author, the date and so on."""
