"""What the app keeps beside the study folders: which studies there are, and the jobs that run on them."""
