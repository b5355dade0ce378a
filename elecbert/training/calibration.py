"""Undoing what rebalancing does to the predicted class shares.

A model trained on equal classes predicts the rare ones too often, and a vote share is made of those
predictions. One scale and a bias for each class are fitted to the validation rows, which keep the real class
shares; at the optimum, mean probabilities equal those shares. Both fold into the last linear layer, so the saved
model needs nothing extra.
"""

from typing import Any, NamedTuple

import numpy as np
from scipy.optimize import minimize
from scipy.special import log_softmax

# A Gaussian prior around the textbook correction. It matters only with a handful of validation rows.
_PRIOR_STRENGTH = 0.5


class Calibration(NamedTuple):
    # One for all the classes or, for a multi-label model, one for each.
    scale: float | list[float]
    bias: list[float]

    def apply(self, logits: np.ndarray) -> np.ndarray:
        return logits * self.scale + self.bias

    def fold_into(self, layer: Any) -> None:
        weight, bias = layer.weight.data, layer.bias.data
        weight.mul_(weight.new_tensor(self.scale).view(-1, 1))
        bias.mul_(bias.new_tensor(self.scale)).add_(bias.new_tensor(self.bias))


def calibrate(logits: np.ndarray, soft_labels: np.ndarray, log_prior_ratio: np.ndarray) -> Calibration:
    """`log_prior_ratio` is the log of each class's real share over its share in training."""
    # Centred, so that the scale acts on what tells posts apart and not on the model's own lean.
    centre = logits.mean(axis=0, dtype=np.float64)
    centred = logits - centre
    textbook = np.concatenate([[0], centre + log_prior_ratio])
    weights = soft_labels.sum(axis=1, keepdims=True)

    def loss_and_gradient(parameters: np.ndarray) -> tuple[float, np.ndarray]:
        scaled = np.exp(parameters[0]) * centred
        log_probabilities = log_softmax(scaled + parameters[1:], axis=1)
        excess = weights * np.exp(log_probabilities) - soft_labels
        drift = parameters - textbook
        loss = -np.sum(soft_labels * log_probabilities) + _PRIOR_STRENGTH * drift @ drift / 2
        gradient = np.concatenate([[np.sum(excess * scaled)], excess.sum(axis=0)]) + _PRIOR_STRENGTH * drift
        return loss / len(soft_labels), gradient / len(soft_labels)

    bounds = [(-7, 7)] + [(None, None)] * logits.shape[1]
    fitted = minimize(loss_and_gradient, textbook, jac=True, method="L-BFGS-B", bounds=bounds, tol=1e-12).x
    scale = float(np.exp(fitted[0]))
    return Calibration(scale, (fitted[1:] - scale * centre).tolist())


def calibrate_each(logits: np.ndarray, soft_labels: np.ndarray, log_prior_ratios: np.ndarray) -> Calibration:
    """For a multi-label model, each of whose labels is a choice of two: absent, with a score of 0, or present."""
    pairs = np.stack([np.zeros_like(logits), logits], axis=-1)
    each = [calibrate(pairs[:, at], soft_labels[:, at], ratio) for at, ratio in enumerate(log_prior_ratios)]
    return Calibration(np.array([one.scale for one in each]).tolist(), [one.bias[1] - one.bias[0] for one in each])
