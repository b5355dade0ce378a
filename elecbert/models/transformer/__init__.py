"""Fine-tuned encoders, and the quick ways to run them."""
