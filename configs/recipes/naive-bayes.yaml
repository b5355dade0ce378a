# One of ElecBERT's baselines: TF-IDF over words, with SMOTE.
family: naive-bayes
prepare: [lower, tokens]
rebalance: smote
