import shutil
from pathlib import Path

import openpyxl
import pytest
import tiny
from helpers import ELECTION, write_csv

import elecbert
from elecbert import ElecbertError
from elecbert.estimation.coding.agreement import coder_agreement, model_agreement
from elecbert.estimation.coding.sample import start_coding
from elecbert.estimation.coding.stopping import labeling_progress
from elecbert.estimation.coding.workbooks import export_labels, hand_in, hand_out
from elecbert.reporting import report
from elecbert.study.folder import Study

POSTS = tiny.posts(500, (2, 1, 2))
POSTS += POSTS[:10] * 15  # as if retweeted
TRUTH = {row["text"]: row["label"] for row in POSTS}


@pytest.fixture(scope="module")
def made(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(report, "render", lambda _, formats: dict.fromkeys(formats, b"<svg></svg>"))
        patch.chdir(folder := tmp_path_factory.mktemp("made"))
        rows = [{"author": f"voter{n % 400}", "text": row["text"]} for n, row in enumerate(POSTS)]
        elecbert.run(write_csv("posts.csv", rows), ELECTION, "study", quick=True, labeler="vader")
        yield folder


@pytest.fixture
def study(made):
    shutil.copytree(made, ".", dirs_exist_ok=True)
    return Study("study")


def work(coding, coder, count, answer=TRUTH.get):
    coding.add_labels([(coder, item.id, answer(item.text)) for item in coding.assign(coder, count)])


def fill_in(path):
    workbook = openpyxl.load_workbook(path)
    for row in workbook["posts"].iter_rows(min_row=2):
        row[3].value = TRUTH[row[2].value]
    workbook.save(path)
    return path


def test_wherever_coders_stop_they_have_labelled_what_sample_would_have_drawn(study):
    coding = start_coding(study)
    assert start_coding(study, "posts.csv", ELECTION) == coding
    for so_far, more in [(30, 30), (130, 100)]:
        work(coding, "Ann", more)
        elecbert.sample(study, drawn := f"{so_far}.xlsx", n=so_far)
        ours, theirs = elecbert.voteshare(study), elecbert.voteshare(study, gold=fill_in(drawn))
        assert (ours.gold.labels, ours.intervals["Smith"]) == (so_far, pytest.approx(theirs.intervals["Smith"]))


def test_coders_labels_are_the_studys_gold_and_the_rule_for_stopping_goes_by_width(study, cli):
    coding = start_coding(study)
    work(coding, "Ann", 19)
    assert labeling_progress(study, 25) is None
    with study.locked():
        work(coding, "Ann", 21)
    wanted = labeling_progress(study, 5).width - 1
    early = labeling_progress(study, wanted)
    assert (early.labels, early.is_enough, early.more_labels_needed > 0) == (40, False, True)
    work(coding, "Bo", 200)
    late = labeling_progress(study, wanted)
    assert (late.is_enough, late.more_labels_needed) == (True, 0)

    export_labels(coding, study.folder / "labels.xlsx")
    for flags in ([], ["--gold", "study/labels.xlsx"]):
        share = cli("voteshare", "study", "--json", *flags).json()
        assert [share["shares"]["Smith"], *share["intervals"]["Smith"]] == pytest.approx(
            [late.shares["Smith"], *late.intervals["Smith"]]
        )
    assert not elecbert.voteshare("study", gold=False).gold
    assert elecbert.run("study", quick=True).voteshare.gold.labels == late.labels
    with pytest.raises(ElecbertError, match="already has every label"):
        hand_in(study, coding, "study/labels.xlsx", "Cy")
    other = write_csv("other.csv", [{"text": row["text"]} for row in tiny.posts(99, seed=1)])
    assert not elecbert.run(other, ELECTION, "study", quick=True, labeler="vader", overwrite=True).voteshare.gold


def test_agreement_is_of_the_coders_own_labels_and_the_model_is_scored_on_the_settled_ones(study):
    coding = start_coding(study)
    coding.configure(overlap=1)
    work(coding, "Ann", 30)
    work(coding, "Bo", 30, lambda text: "positive" if TRUTH[text] == "neutral" else TRUTH[text])
    before = coder_agreement(coding.items())
    assert before.krippendorff_alpha == pytest.approx(elecbert.voteshare(study).gold.krippendorff_alpha)
    assert [coder.agreed for coder in before.coders] == [30 - len(before.disputed)] * 2
    assert 0 < model_agreement(study, coding.items())["n"] == 30 - len(before.disputed) < 30
    for coded in before.disputed:
        coding.answer("Cy", coded.item.id, "settle", "neutral")
    assert coder_agreement(coding.items()).krippendorff_alpha == before.krippendorff_alpha
    assert elecbert.voteshare(study).gold.krippendorff_alpha is None
    scores = model_agreement(study, coding.items())
    assert (scores["n"], scores["accuracy"] > 0.8) == (30, True)


def test_workbooks_go_out_and_come_back(study, tmp_path):
    coding = start_coding(study)
    assert hand_out(coding, "Ann", 50, tmp_path / "ann.xlsx") == 50
    with pytest.raises(ElecbertError, match="has no labels"):
        hand_in(study, coding, "ann.xlsx", "Ann")
    work(coding, "Bo", 40)
    assert hand_in(study, coding, fill_in(Path("ann.xlsx").rename("posts (1).xlsx"))) == 50
    elecbert.sample(study, "cy.xlsx", n=80)
    hand_in(study, coding, fill_in("cy.xlsx"), "Cy")
    found = coder_agreement(coding.items())
    assert ({one.name: one.labelled for one in found.coders}, found.labelled) == ({"Ann": 50, "Bo": 40, "Cy": 80}, 80)
    assert elecbert.voteshare(study).shares == pytest.approx(elecbert.voteshare(study, gold="cy.xlsx").shares)

    before = elecbert.voteshare(study).gold.labels
    elecbert.sample(study, "other.xlsx", n=60, seed=1)
    for _ in range(2):
        hand_in(study, coding, fill_in("other.xlsx"), "Di")
    assert (len(study.gold_sample()), elecbert.voteshare(study).gold.labels > before) == (2, True)
    strange = write_csv("strange.csv", [{"id": "x", "target": "Smith", "label": "positive"}])
    with pytest.raises(ElecbertError, match="No gold label is for a post that counts"):
        hand_in(study, coding, strange, "Ed")
    assert len(study.gold_sample()) == 2


def test_after_a_new_alias_the_earlier_labels_count_as_the_new_sample_reaches_them(study):
    work(start_coding(study), "Ann", 100)
    wider = ELECTION | {"candidates": {"Smith": ["smith", "farm"], "Jones": ["jones"]}}
    coding = start_coding(study, election=wider)
    assert not elecbert.run(study, wider, quick=True, overwrite=True).voteshare.gold
    work(coding, "Ann", 40)
    assert elecbert.voteshare(Study("study")).gold.labels > 80
