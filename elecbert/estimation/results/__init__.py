"""What `voteshare` returns: its fields, its errors against a result, and its text, table and notebook forms."""
