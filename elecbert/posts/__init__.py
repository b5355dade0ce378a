"""The posts table: reading it from what people have, and writing it back."""
