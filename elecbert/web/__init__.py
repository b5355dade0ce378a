"""The web app. `app` answers requests, `jobs` keeps and queues uploads, and `labelling` is a job's work."""
