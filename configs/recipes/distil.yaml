# With --labeler MODEL: a six-layer encoder learns that model's probabilities, to read posts in its place.
model: sentence-transformers/all-MiniLM-L6-v2
frozen_layers: 0
max_length: 128
learning_rate: 1.5e-4
head_learning_rate: 1e-3
warmup: 0.06
epochs: 4
rebalance: none
validation_share: 0.05
