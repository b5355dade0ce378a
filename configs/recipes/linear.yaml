# The strongest cheap model: logistic regression on word and character n-grams.
family: linear
prepare: [lower, tokens]
word_ngrams: 2
character_ngrams: 5
alpha: 0.1
rebalance: none
validation_share: 0.1
decision: macro-f1
