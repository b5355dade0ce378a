"""Which posts count, what they weigh under an estimator, and how they are grouped."""
