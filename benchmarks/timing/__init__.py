"""The parts of speed.py. Each has `measure(data, work)`, which yields tables."""
