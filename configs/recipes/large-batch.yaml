# The paper's model and epochs for millions of posts on a GPU. Neither its speed nor its scores have been measured.
exact: true
targets: false
batch_size: 256
learning_rate: 6e-5
warmup: 0.06
rebalance: weights
compile: true
