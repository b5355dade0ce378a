# A small encoder that a laptop fine-tunes in minutes.
model: sentence-transformers/all-MiniLM-L6-v2
learning_rate: 1e-4
warmup: 0.1
epochs: 3
