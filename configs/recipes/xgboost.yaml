# One of ElecBERT's baselines: TF-IDF over words, with SMOTE.
family: xgboost
prepare: [lower, tokens]
rebalance: smote
min_posts: 10
