"""Samples of distinct texts, by a teacher or by people, where a few texts are most of the posts."""

from dataclasses import replace

import numpy as np
import pyarrow as pa
import pytest
from helpers import ELECTION, write_csv

import elecbert
from elecbert import ElecbertError
from elecbert.election.definition import Election
from elecbert.estimation.classifier_error import SourceError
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


def of_a_quick_run():
    table = as_written(weights_of(200, 0)).to_pandas()
    table.loc[table.teacher_sampling_weight == 0, ["prediction", "p_favor", "p_against", "prediction_source"]] = None
    return table


def test_a_quick_runs_rows_need_the_unread_ones_but_not_the_names_of_the_sources():
    table = of_a_quick_run()
    whole = elecbert.voteshare(table, ELECTION)
    for dropped in (["label", "label_source"], ["prediction_source"]):
        assert elecbert.voteshare(table.drop(columns=dropped), ELECTION).shares == pytest.approx(whole.shares)
    retitled = table.rename(columns=lambda name: name.replace("_", " ").title())
    assert elecbert.voteshare(retitled, ELECTION).shares == pytest.approx(whole.shares)
    with pytest.raises(ElecbertError, match="only the posts that a teacher read"):
        elecbert.voteshare(table.dropna(subset="prediction"), ELECTION)


@pytest.mark.parametrize("column", ["label", "prediction"])
def test_corrections_within_the_sample_keep_their_weight_beside_one_beyond_it(column):
    table = of_a_quick_run()
    before = elecbert.voteshare(table, ELECTION).shares["Smith"]
    table.loc[table.index[(table.teacher_sampling_weight > 20) & (table.p_favor > 0.7)], "prediction"] = "against"
    corrected = elecbert.voteshare(table, ELECTION).shares["Smith"]
    assert corrected < before - 5
    table.loc[table.prediction.isna().idxmax(), column] = "favor"
    result = elecbert.voteshare(table, ELECTION)
    assert result.shares["Smith"] == pytest.approx(corrected, abs=0.1)
    assert result.teacher_sample.student is None


def test_peoples_labels_are_not_among_the_texts_that_the_teacher_read():
    table = of_a_quick_run()
    table.loc[table.index[table.prediction.isna()][-100:], "label"] = "favor"
    found = read_observations(classified_posts(table, Election.load(ELECTION), None, {}))
    assert Votes(found, "authors", EVERY).texts_read == 200


def test_the_interval_allows_for_a_mistake_on_a_viral_text():
    def interval(viral):
        texts = [*(f"opinion {n}" for n in range(600)), *viral]
        rows = [
            {"text": text, "target": ["Smith", "Jones"][n % 2 * (n < 600)], "author": f"fan{n}"}
            | {"prediction": "favor" if n < 600 else "against", "prediction_source": "zero-shot"}
            for n, text in enumerate(texts)
        ]
        return elecbert.voteshare(rows, ELECTION).intervals["Smith"]

    # The viral text is sarcastic, or else it is not, and Smith has 67 % or 33 %.
    assert interval(["RT @fan: well done"] * 300)[1] > 60
    assert interval([f"badly done {n}" for n in range(300)])[1] < 45


@pytest.mark.parametrize("column", ["id", "text"])
def test_a_sample_that_was_sorted_must_be_finished(column):
    table = posts(STUDENT)
    gold = sorted(labelled(draw_sample(table, n=100, election=ELECTION).table), key=lambda row: row[column])
    halves = [[row | {"label": None} if (n < 50) == part else row for n, row in enumerate(gold)] for part in (0, 1)]
    with pytest.raises(ElecbertError, match=f"sorted by `{column}`"):
        elecbert.voteshare(table, ELECTION, gold=halves[0])
    files = [write_csv(f"{number}.csv", rows) for number, rows in enumerate(halves)]
    assert elecbert.voteshare(table, ELECTION, gold=files).gold.labels == 100


@pytest.mark.parametrize(
    ("column", "descending"), [("copies", True), ("copies", False), ("inclusion_probability", True)]
)
def test_a_sample_that_was_sorted_by_its_copies_must_be_finished(column, descending):
    rows = [
        {"id": f"{n}-{copy}", "text": f"opinion {n}", "target": ["Smith", "Jones"][n // 2 % 2], "prediction": "favor"}
        | {"author": f"fan {n // 2 if n < 300 else n} {copy}"}
        for n in range(600)
        for copy in range(1 if n % 5 else 2 + n % 7)
    ]
    drawn = [row | {"label": "favor"} for row in draw_sample(rows, n=120, election=ELECTION).table.to_pylist()]

    def share_from_half(gold):
        return elecbert.voteshare(rows, ELECTION, gold=gold[:60] + [row | {"label": None} for row in gold[60:]])

    assert share_from_half(drawn).gold.labels == 60
    with pytest.raises(ElecbertError, match="sorted by"):
        share_from_half(sorted(drawn, key=lambda row: row[column], reverse=descending))


def test_a_group_is_thin_if_only_its_viral_texts_were_read():
    weights = weights_of(200, 0)
    votes = taught(weights)
    viral, unread = (np.flatnonzero(weights[TEXT] == weight) for weight in (1, 0))
    assert not votes.part(viral[::20]).shares().is_thin
    assert votes.part(np.union1d(viral[::20], unread[::30])).shares().is_thin


def test_a_group_is_not_called_thin_where_the_student_can_stand_for_it():
    votes = taught(weights_of(200, 0), STUDENT)
    votes.observations.sources = replace(FOUND.sources)
    votes.observations.sources.errors = [SourceError.of("zero-shot")]
    groups = [votes.part(EVERY[(TEXT % n == 1) & (COPIES[TEXT] < 10)]) for n in range(8, 60)]
    assert any(group.from_sample.shares.is_thin for group in groups)
    assert not any(group.shares().is_thin for group in groups)
