import numpy as np

from elecbert.training.head import cross_fitted_probabilities

RANDOM = np.random.default_rng(0)
LABELS = np.eye(3)[RANDOM.integers(3, size=500)]
UNSURE, ONE_TARGET, LABELLED = np.full((500, 3), 1 / 3), np.zeros(500, int), np.arange(200)


def accuracies(states):
    learned = cross_fitted_probabilities(UNSURE, states, ONE_TARGET, LABELLED, LABELS[LABELLED])
    is_right = learned.argmax(axis=1) == LABELS.argmax(axis=1)
    return is_right[:200].mean(), is_right[200:].mean()


def test_it_learns_what_the_states_hold_and_the_probabilities_lack():
    assert min(accuracies(LABELS @ RANDOM.normal(size=(3, 40)) + RANDOM.normal(size=(500, 40)))) > 0.9


def test_the_labelled_posts_seem_no_better_predicted_than_the_rest():
    assert max(accuracies(RANDOM.normal(size=(500, 2000)))) < 0.43
