"""From a table as its publisher wrote it to the returns of one contest. It loads pandas, so import it late."""
