# ElecBERT as published. It differs from the defaults only in using vaderSentiment's own scores.
model: google-bert/bert-base-uncased
exact: true
rebalance: smote
validation_share: 0.2
max_length: 64
batch_size: 32
learning_rate: 2e-5
epochs: 6
targets: false
