# Multi-label emotions with a transformer.
task: emotions
model: FacebookAI/roberta-base
prepare: [emoji]
frozen_layers: 0
max_length: 128
learning_rate: 5e-5
head_learning_rate: 5e-4
warmup: 0.06
epochs: 4
rebalance: none
validation_share: 0.1
