"""The election file, whom posts name, regions, and tables of results."""
