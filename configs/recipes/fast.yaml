# For English posts that people labelled, when minutes matter: a small encoder that already knows entailment.
model: MoritzLaurer/deberta-v3-xsmall-zeroshot-v1.1-all-33
frozen_layers: 0
learning_rate: 1.2e-4
head_learning_rate: 1e-3
warmup: 0.06
epochs: 2
rebalance: none
validation_share: 0.1
decision: macro-f1
