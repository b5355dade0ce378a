# What `student` becomes when more than a tenth of the posts are not English. This encoder has no head to start from.
labeler: zero-shot
limit: 2000
model: sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2
# The embeddings of its 250,000 tokens are 82 % of the weights. Updating them would slow every step.
frozen_layers: 0
max_length: 128
batch_size: 16
learning_rate: 6e-5
head_learning_rate: 1e-3
warmup: 0.06
epochs: 3
rebalance: none
validation_share: 0.15
