"""TF-IDF under scikit-learn and XGBoost."""
