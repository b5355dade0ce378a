# For labelled posts that are not in English: the top half of a multilingual entailment model learns from them.
model: MoritzLaurer/mDeBERTa-v3-base-mnli-xnli
frozen_layers: 6
max_length: 96
learning_rate: 1e-4
warmup: 0.06
epochs: 3
max_steps: 500
rebalance: none
validation_share: 0.1
decision: macro-f1
