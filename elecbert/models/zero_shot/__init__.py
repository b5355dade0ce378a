"""Entailment models as classifiers."""
