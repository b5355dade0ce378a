# Multi-label emotions with a transformer.
task: emotions
model: MoritzLaurer/deberta-v3-base-zeroshot-v2.0
frozen_layers: 4
max_length: 128
learning_rate: 1e-4
warmup: 0.06
epochs: 2
rebalance: none
validation_share: 0.1
