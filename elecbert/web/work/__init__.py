"""What is done with people's files. It runs in worker processes, so a crash affects only one job."""
