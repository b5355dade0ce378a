import pytest
from helpers import ELECTION, write

import elecbert
from elecbert.data.formats import grid

TEXTS = ["Smith and Jones are great", "the Blues are great", "Jones is bad"]
PARTIES = ELECTION | {"candidates": {"Reds": ["smith"], "Blues": ["jones", "blues"]}}


@pytest.fixture(params=[1, 2, 100], ids=lambda rows: f"batches of {rows}")
def labelled(request, monkeypatch):
    monkeypatch.setattr(grid, "BATCH_ROWS", request.param)
    return elecbert.label(TEXTS, "labelled.csv", election=ELECTION).out


def test_targets_that_other_aliases_found_are_found_again(labelled):
    again = elecbert.voteshare(labelled, PARTIES)
    assert again.counts == elecbert.voteshare(elecbert.label(TEXTS).table, PARTIES).counts
    targets = elecbert.predict(labelled, "vader", election=PARTIES).table["target"]
    assert targets.to_pylist() == ["Reds", "Blues", "Blues", "Blues"]


def test_wide_folds_a_posts_rows_and_keeps_each_ones_label(labelled):
    rows = elecbert.label(labelled).table.to_pylist()
    rows[1]["label"] = "negative"
    wide = elecbert.label(rows, election=ELECTION, wide=True).table
    assert wide["label_Smith"].to_pylist() == ["positive", None, None]
    assert wide["label_Jones"].to_pylist() == ["negative", None, "negative"]
    assert elecbert.label(labelled, election=ELECTION, wide=True).table["text"].to_pylist() == TEXTS


def test_a_post_that_names_two_is_scored_once(labelled):
    assert elecbert.evaluate(labelled, "vader").n == 3


def test_own_targets_stay_and_posts_without_one_are_searched():
    files = [write("a.csv", "text,candidate\nSmith is bad,Jones\n"), write("b.csv", "text\nSmith is great\n")]
    counts = elecbert.voteshare(elecbert.label(files).table, ELECTION).counts
    assert (counts["Jones"]["negative"], counts["Smith"]["negative"], counts["Smith"]["positive"]) == (1, 0, 1)


@pytest.mark.parametrize("labels", [("positive", "negative"), ("favor", "favor")])
def test_labels_for_targets_outlive_a_change_of_aliases(labels):
    rows = elecbert.label(TEXTS[:1], election=ELECTION).table.to_pylist()
    rows = [row | {"label": label, "label_source": "Ann"} for row, label in zip(rows, labels, strict=True)]
    more = ELECTION | {"candidates": {"Smith": ["smith", "smithy"], "Jones": ["jones"]}}
    again = elecbert.label(rows, election=more).table
    assert (again["target"].to_pylist(), again["label"].to_pylist()) == (["Smith", "Jones"], list(labels))


def test_targets_stored_by_the_last_release_stand():
    election = ELECTION | {"candidates": {"Ann Smith": [], "Bo Jones": []}}
    row = {
        "text": "RT @BoJones: Ann Smith",
        "target": "Bo Jones",
        "target_source": "aliases-e48ef1df",
        "label": "negative",
    }
    assert elecbert.label([row], election=election).table["target"].to_pylist() == ["Bo Jones"]
