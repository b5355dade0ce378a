"""What any package may use: errors, progress, atomic files, worker processes, HTTP retries and settings."""
