# For sentiment that people labelled: the top half of an entailment model learns from them.
model: MoritzLaurer/deberta-v3-base-zeroshot-v2.0
frozen_layers: 6
max_length: 128
learning_rate: 8e-5
warmup: 0.06
epochs: 3
cpu_max_steps: 500
rebalance: none
validation_share: 0.1
decision: macro-f1
