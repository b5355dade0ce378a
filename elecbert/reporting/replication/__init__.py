"""What others need to check a study: its commands, its record, its methods, and `export`."""
