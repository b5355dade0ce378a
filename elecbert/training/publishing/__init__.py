"""Model cards, and uploading to the Hub."""
