"""Transformers and the small networks, trained with the Hugging Face Trainer."""
