"""The data of a replication archive: all that a share is computed from, with no text and no names."""
