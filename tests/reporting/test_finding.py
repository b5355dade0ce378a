import datetime
import re
from pathlib import Path

import pytest
import tiny
from helpers import ELECTION, read

import elecbert
from elecbert import ElecbertError
from elecbert.election.definition import Election
from elecbert.estimation.options import ShareSettings
from elecbert.estimation.vote_share import classified_posts
from elecbert.models.provenance import TRAINED_ON
from elecbert.reporting.evidence.classifiers import Classifiers
from elecbert.reporting.evidence.gathering import gather
from elecbert.reporting.glossary import Glossary
from elecbert.reporting.plotting import timeline
from elecbert.reporting.sections.data import data_section
from elecbert.reporting.sections.discussion import discussion_section
from elecbert.reporting.sections.finding import finding
from elecbert.reporting.sections.training import training_section


def evidence_of(posts, election=ELECTION):
    return gather(classified_posts(posts, election and Election.load(election), None, {}), ShareSettings(), [])


def posts(count, name="Smith", label="positive", **columns):
    rows = ({"text": f"{name} {label} {n}", "label": label, "author": f"{name}{label}{n}"} for n in range(count))
    return [row | columns for row in rows]


@pytest.mark.parametrize(
    ("more", "opening"),
    [
        ([], "Smith leads Jones by 50.0 points among the people who posted."),
        (
            posts(240, label=None),
            "Most posts (75%) were not classified. Smith leads Jones by 50.0 points among the rest.",
        ),
        (posts(90, author="bot", label="neutral"), "One account wrote most of the posts. Smith leads"),
        (posts(90, text="Smith!", label="neutral"), "Most posts are copies of one text. Smith leads"),
    ],
)
def test_what_is_wrong_with_most_posts_comes_before_the_lead(more, opening):
    evidence = evidence_of([*posts(60), *posts(20, "Jones"), *more])
    found = finding(evidence, Classifiers())
    assert found.headline.startswith(opening)
    assert found.warnings == evidence.share.cautions
    assert evidence.share.rule in found.details
    assert discussion_section(evidence).charts[0].rows[0]["posts"] == 60 + len(more)


def test_unclassified_posts_come_first_with_no_election_too():
    headline = finding(evidence_of([*posts(1), *posts(9, label=None)], None), Classifiers()).headline
    assert headline.startswith("Most posts (90%) were not classified. Of 1 classified")


def test_five_posts_give_no_leader():
    found = finding(evidence_of([*posts(4), *posts(1, "Jones", "negative")]), Classifiers())
    assert found.headline == "There is too little data to name a leader between Smith and Jones."
    assert not re.search("leads|have a leader", " ".join(found.details + found.cautions))


def test_the_page_gives_its_dates_and_columns_or_what_their_lack_turns_off():
    dated = [*posts(2, created_at="2031-01-02"), *posts(2, "Jones", created_at="2031-05-10")]
    assert "The posts are from 2 Jan 2031 to 10 May 2031." in finding(evidence_of(dated), Classifiers()).details
    bare = evidence_of([{"text": "Smith and Jones", "label": "positive"}])
    labelling = elecbert.label([{"tweet": "Smith"}])
    labelling.columns = {"text": "tweet", "created_at": "when"}
    notes = "\n".join(data_section(bare, labelling, Classifiers()).notes)
    for said in ("text from “tweet”; date from “when”", "no cut at election day", "each post counts as a person"):
        assert said in notes


def test_a_model_is_credited_only_with_its_own_predictions_and_never_tested_on_its_training_posts():
    training = tiny.posts(60)
    model = elecbert.train(training, "mine", config="linear").model
    elecbert.predict(posts(3), model, "own.csv")
    elecbert.predict(posts(3), "vader", "vaders.csv")
    unsigned = [{"text": text, "prediction": answer} for text, answer in read("own.csv", "text", "prediction")]

    def said(predictions, test=None, *, is_run=False):
        evidence = evidence_of(predictions, None)
        classifiers = Classifiers.of([model], test, None, {}).credited(evidence.sources, first_is_the_runs=is_run)
        return " ".join(finding(evidence, classifiers).cautions), bool(training_section(classifiers))

    for cautions, shows_training in (said("own.csv"), said(unsigned, is_run=True)):
        assert re.search(r"predictions of a model \(linear\).*the model's macro-F1", cautions)
        assert shows_training
    cautions, shows_training = said("vaders.csv", tiny.posts(30, seed=1))
    assert re.search("predictions of vader.*do not come from mine", cautions)
    assert not shows_training
    assert "macro-F1" not in cautions
    assert re.search("may have been mine, but nothing confirms.*only if it made", said(unsigned)[0])

    with pytest.raises(ElecbertError, match="learned from 100% of the test posts"):
        said("own.csv", training)
    Path(model, TRAINED_ON).unlink()
    assert "keeps no record" in said("own.csv", training)[0]


def test_a_term_is_explained_once_where_it_first_comes():
    glossary = Glossary()
    assert [term for term, _ in glossary.new_in("The macro-F1, with intervals")] == ["95% interval", "Macro-F1"]
    assert [term for term, _ in glossary.new_in("An interval for F1")] == ["F1"]


def test_each_of_a_few_far_apart_dates_is_labelled():
    dates = [datetime.date(*day) for day in ((1970, 1, 1), (2029, 3, 1), (2029, 3, 3), (2031, 5, 9), (2031, 5, 10))]
    axis = timeline.places(dates, 1)
    assert axis == [dates[0], None, dates[1], datetime.date(2029, 3, 2), dates[2], None, *dates[3:]]
    assert {*map(timeline.spelled, dates)} <= {*timeline.ticks(axis).values()}
