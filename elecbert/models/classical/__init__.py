"""Linear models, naive Bayes and boosted trees over n-grams."""
