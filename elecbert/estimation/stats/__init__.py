"""The statistics, as plain functions of arrays. Nothing here reads a file, knows an election or prints."""
