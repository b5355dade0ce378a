"""Samples of distinct texts, by a teacher or by people, where a few texts are most of the posts."""

from dataclasses import replace

import numpy as np
import pyarrow as pa
import pytest
from helpers import ELECTION, write_csv

import elecbert
from elecbert import ElecbertError
from elecbert.election.definition import Election
from elecbert.estimation.counting.votes import Votes
from elecbert.estimation.gold.copies import as_first_part, with_copies
from elecbert.estimation.gold.sampling import _draw, draw_sample
from elecbert.estimation.inputs.classifiers import TeacherSample
from elecbert.estimation.inputs.reading import read_observations
from elecbert.estimation.stats.ppi import LabelledSample
from elecbert.estimation.stats.sampling import inclusion_probabilities, sequential_poisson_order
from elecbert.estimation.vote_share import classified_posts

RANDOM = np.random.default_rng(0)
TEXTS = 3000
COPIES = np.maximum(900 // np.arange(1, TEXTS + 1), 1)
TEXT = np.repeat(np.arange(TEXTS), COPIES)
TRUTH = RANDOM.random(TEXTS) < 0.6
TEACHER = (0.15 + 0.55 * TRUTH + RANDOM.normal(0, 0.15, TEXTS)).clip(0.01, 0.99)
STUDENT = (TEACHER - 0.2 + RANDOM.normal(0, 0.1, TEXTS)).clip(0.01, 0.99)


def posts(p_favor, **columns):
    return pa.table(
        {
            "id": [f"post{n}" for n in range(len(TEXT))],
            "text": [f"RT @someone: opinion {n}" for n in TEXT],
            "target": ["Smith"] * len(TEXT),
            "region": np.where(TEXT % 40, "North", "South"),
            "prediction": np.where(p_favor[TEXT] > 0.5, "favor", "against"),
            "p_favor": p_favor[TEXT],
            "p_against": 1 - p_favor[TEXT],
        }
        | {name: pa.array(values[TEXT], from_pandas=True) for name, values in columns.items()}
    )


FOUND = read_observations(classified_posts(posts(TEACHER), Election.load(ELECTION), None, {}))
EVERY = np.arange(len(TEXT))
KEYS = FOUND.text_keys(np.cumsum(COPIES) - 1)


def weights_of(n, seed):
    drawn, weights = sequential_poisson_order(KEYS, COPIES, seed)[:n], np.zeros(TEXTS)
    weights[drawn] = 1 / inclusion_probabilities(COPIES, n)[drawn]
    return weights


def taught(weights, student=None):
    """As after a quick run or, with a student, a full one that held a third of the sample out."""
    is_read, nothing = weights > 0, np.full(TEXTS, np.nan)
    p_for = np.where(is_read, TEACHER, nothing if student is None else student)[TEXT]
    held_out = (nothing if student is None else np.where(is_read & (np.arange(TEXTS) % 3 == 0), student, np.nan))[TEXT]
    found = replace(
        FOUND,
        side=np.where(np.isnan(p_for), -1, 2 * (p_for > 0.5)),
        p_for=np.nan_to_num(p_for),
        p_against=np.nan_to_num(1 - p_for),
        teacher_sample=TeacherSample(weights[TEXT], is_read[TEXT], 1 - held_out, held_out),
    )
    return Votes(found, "authors", EVERY)


def check(estimates, truth):
    assert np.mean([one.values[0] for one in estimates]) == pytest.approx(truth, abs=0.006)
    assert np.mean([one.sampling_intervals[0, 0] < truth < one.sampling_intervals[0, 1] for one in estimates]) >= 0.92
    return np.mean([np.ptp(one.sampling_intervals[0]) for one in estimates])


def test_a_sample_gives_the_teachers_share_and_a_biased_student_only_narrows_it():
    samples = [weights_of(200, seed) for seed in range(120)]
    alone = check([taught(weights).shares() for weights in samples], TEACHER[TEXT].mean())
    assert check([taught(weights, STUDENT).shares() for weights in samples], TEACHER[TEXT].mean()) < alone
    assert taught(samples[0], STUDENT).as_classified().values[0] < TEACHER[TEXT].mean() - 0.05


def test_the_first_part_of_a_gold_sample_covers_and_is_helped_by_the_teachers():
    fits = []
    for seed in range(120):
        votes = taught(weights_of(450, seed))
        at, probability, _ = (one[:150] for one in _draw(votes, 1000, seed, []))
        stated = LabelledSample(at, ~TRUTH[TEXT[at]], TRUTH[TEXT[at]], probability)
        gold = with_copies(as_first_part(stated, np.zeros(150), votes), votes)
        assert votes.observations.teacher_sample.is_taught[gold.at].all()
        fits.append(votes.ppi(gold, two_phase=True))
    truth = TRUTH[TEXT].mean()
    assert check([one.shares for one in fits], truth) < 0.85 * check([one.labels_alone for one in fits], truth)


def labelled(table):
    rows = table.to_pylist()
    return [row | {"label": "favor" if TRUTH[int(row["text"].split()[-1])] else "against"} for row in rows]


def test_each_text_is_asked_about_once_and_stands_for_its_copies():
    table = posts(STUDENT)
    gold = labelled(draw_sample(table, n=200, election=ELECTION).table)
    assert len({row["text"] for row in gold}) == 200
    assert max(row["copies"] for row in gold) == 900
    result = elecbert.voteshare(table, ELECTION, gold=gold)
    assert result.gold.labels == 200
    assert result.intervals["Smith"][0] < 100 * TRUTH[TEXT].mean() < result.intervals["Smith"][1]

    def without(*columns):
        return [{key: value for key, value in row.items() if key not in columns} for row in gold]

    as_rows = elecbert.voteshare(table, ELECTION, gold=without("copies")).gold.labels_alone
    assert as_rows.shares == pytest.approx(result.gold.labels_alone.shares)
    assert np.ptp(as_rows.intervals["Smith"]) > np.ptp(result.gold.labels_alone.intervals["Smith"])
    with pytest.raises(ElecbertError, match="Put back the columns"):
        elecbert.voteshare(table, ELECTION, gold=without("copies", "inclusion_probability"))


def test_samples_are_pooled_however_they_were_shared_out():
    table = posts(STUDENT)
    small, large = (labelled(draw_sample(table, n=n, election=ELECTION).table) for n in (100, 300))
    whole = elecbert.voteshare(table, ELECTION, gold=large)
    for parts in ([small, large], [large[:150], large[150:]]):
        files = [write_csv(f"{number}.csv", rows) for number, rows in enumerate(parts)]
        assert elecbert.voteshare(table, ELECTION, gold=files).shares == pytest.approx(whole.shares)
    with pytest.raises(ElecbertError, match="11% of what counts, and it has no gold label"):
        elecbert.voteshare(table, ELECTION, gold=[row for row in large if row["copies"] < 900])


def as_written(weights, source="zero-shot:mine"):
    is_read = weights > 0
    return posts(
        np.where(is_read, TEACHER, STUDENT),
        label=np.where(is_read, np.where(TEACHER > 0.5, "favor", "against"), None),
        label_source=np.where(is_read, "zero-shot:mine", None),
        prediction_source=np.where(is_read, source, "model:student"),
        teacher_sampling_weight=weights,
    )


def test_a_thin_group_follows_the_student_and_another_models_predictions_are_left_alone():
    result = elecbert.voteshare(as_written(weights_of(200, 0)), ELECTION, by="region")
    assert result.teacher_sample.texts == 200
    assert result.teacher_sample.student.shares["Smith"] < result.shares["Smith"] - 5
    assert not result.groups["South"].thin
    assert elecbert.voteshare(as_written(weights_of(200, 0), "model:student"), ELECTION).teacher_sample is None


def test_gold_labels_that_are_only_partly_the_teachers_posts_do_not_take_it_for_the_student():
    table = as_written(weights_of(200, 0))
    within, beyond = (labelled(draw_sample(table, n=n, election=ELECTION).table) for n in (150, 400))
    assert elecbert.voteshare(table, ELECTION, gold=within).gold.uses_classifier
    assert not elecbert.voteshare(table, ELECTION, gold=beyond).gold.uses_classifier
