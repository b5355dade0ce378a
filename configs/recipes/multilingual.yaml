# For posts that people labelled, in any of XLM-R's hundred languages or a mix of them.
model: FacebookAI/xlm-roberta-base
prepare: [links]
frozen_layers: 3
max_length: 128
learning_rate: 4e-5
head_learning_rate: 5e-4
warmup: 0.06
epochs: 3
rebalance: none
validation_share: 0.1
decision: macro-f1
