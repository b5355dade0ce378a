# The self-training paper as published, which drops negations along with other short and common words.
family: naive-bayes
drop_copies: true
prepare: [tags, lower, tokens, length, lemmas, stop-words]
languages: [en, tl]
keep_negations: false
word_ngrams: 3
min_posts: 1
rebalance: none
search: true
self_training: true
hidden_share: 0.3
