"""What the benchmarks of the zero-shot teacher share."""
