# One of the emotion paper's three networks. Its preparation drops negations along with other stop words.
family: cnn-bilstm
task: emotions
prepare: [symbols, lower, stop-words, slang]
languages: [id, en]
keep_negations: false
augment: true
rebalance: weights
batch_size: 128
learning_rate: 1e-3
schedule: linear
epochs: 50
patience: 20
precision: fp32
