"""What keeps private people out of a report."""
