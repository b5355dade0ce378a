"""A logistic head on a teacher's hidden states, fitted to a few hundred of people's labels.

It learns what to add to the teacher's log-probabilities, so with a strong penalty it is the teacher. By cross-fitting,
no labelled post is predicted by a head that saw its label, and so the same labels can also correct the share.
"""

import numpy as np

FEWEST_LABELS = 50
_FOLDS = 10
# Chosen on the training rows of benchmarks/gold_head.py. From 0.3 to 3 it makes little difference.
_PENALTY = 1.0


def cross_fitted_probabilities(
    probabilities: np.ndarray, states: np.ndarray, target: np.ndarray, labelled: np.ndarray, labels: np.ndarray
) -> np.ndarray:
    """Better probabilities for every post. The first three arrays have a row for each; `target` is a number.

    `labels` has a row for each index in `labelled`: the part of its coders who chose each class.
    """
    from scipy.special import softmax

    offsets = np.log(probabilities.clip(1e-6))
    centred = offsets - offsets.mean(axis=1, keepdims=True)
    targets = np.eye(target.max() + 1)[target]
    features = np.column_stack([_scaled(states), _scaled(centred), targets / 2, np.ones(len(target))])
    # The penalised weights lie in the span of the labelled rows, which has far fewer dimensions than the states.
    features = features @ np.linalg.qr(features[labelled].T)[0]

    fold = np.random.default_rng(0).permutation(len(labelled)) % _FOLDS
    improved, own = np.zeros_like(offsets, dtype=float), np.empty_like(labels, dtype=float)
    for held_out in (fold == number for number in range(_FOLDS)):
        rows = labelled[~held_out]
        predicted = softmax(offsets + features @ _fit(features[rows], offsets[rows], labels[~held_out]), axis=1)
        improved += predicted / _FOLDS
        own[held_out] = predicted[labelled[held_out]]
    improved[labelled] = own
    return improved


def _scaled(columns: np.ndarray) -> np.ndarray:
    """So that each column has the same variance, and together they have 1."""
    spread = columns.std(axis=0)
    varying = columns[:, spread > 1e-6]
    return (varying - varying.mean(axis=0)) / varying.std(axis=0) / np.sqrt(max(varying.shape[1], 1))


def _fit(features: np.ndarray, offsets: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """scikit-learn's logistic regression takes no offsets."""
    from scipy.optimize import minimize
    from scipy.special import log_softmax

    shape = features.shape[1], labels.shape[1]

    def loss(weights: np.ndarray) -> tuple[float, np.ndarray]:
        log_p = log_softmax(offsets + features @ weights.reshape(shape), axis=1)
        gradient = (features.T @ (np.exp(log_p) - labels)).ravel() + _PENALTY * weights
        return _PENALTY * weights @ weights / 2 - np.sum(labels * log_p), gradient

    return minimize(loss, np.zeros(np.prod(shape)), jac=True, method="L-BFGS-B").x.reshape(shape)
