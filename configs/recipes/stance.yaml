# For stance that people labelled: the top third of the zero-shot teacher learns from them.
model: MoritzLaurer/deberta-v3-large-zeroshot-v2.0
frozen_layers: 16
max_length: 128
batch_size: 16
learning_rate: 5e-5
warmup: 0.06
epochs: 3
cpu_max_steps: 300
rebalance: none
validation_share: 0.1
decision: macro-f1
