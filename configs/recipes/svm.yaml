# One of ElecBERT's baselines: TF-IDF over words, with SMOTE.
family: svm
prepare: [lower, tokens]
rebalance: smote
