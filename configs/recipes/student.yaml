# What `run` does by default: a slow teacher labels a sample, and a small encoder learns its probabilities.
# Unless `model` is given, `student-multilingual` takes its place when more than a tenth of the posts are not English.
labeler: zero-shot
limit: 2000
model: MoritzLaurer/deberta-v3-xsmall-zeroshot-v1.1-all-33
frozen_layers: 0
max_length: 128
batch_size: 16
learning_rate: 6e-5
warmup: 0.06
epochs: 3
rebalance: none
validation_share: 0.15
