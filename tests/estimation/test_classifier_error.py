import numpy as np
import pytest
from helpers import ELECTION
from hypothesis import given
from hypothesis import strategies as st

import elecbert
from elecbert.estimation.classifier_error import measured_error
from elecbert.estimation.stats.intervals import Allowance, Shares
from elecbert.models.zero_shot.checkpoints import DEFAULT_MODELS, source_name

TEACHER, PAIR, MULTILINGUAL = map(source_name, DEFAULT_MODELS["stance"].values())
ENGLISH = "this is what I think of them, and of their plan"
GERMAN = "das ist meine Meinung über diese Leute und ihren Plan für unser Land"
FINNISH = "tämä on minun mielipiteeni näistä ihmisistä ja heidän suunnitelmastaan"
RUSSIAN = "вот что я думаю об этих людях и об их плане для нашей страны"


def share(percent=54, source=TEACHER, text=ENGLISH, about_smith=2000, column="prediction", **options):
    posts = [
        {
            "id": f"{target}{n}",
            "text": f"{text} {n}",
            "target": target,
            column: "favor" if (n % 100 < percent) == (target == "Smith") else "against",
            f"{column}_source": source,
        }
        for target, size in (("Smith", about_smith), ("Jones", 4000 - about_smith))
        for n in range(size)
    ]
    return elecbert.voteshare(posts, ELECTION, **options)


def width(result):
    return np.ptp(result.intervals["Smith"])


def test_a_lead_within_the_classifiers_error_is_not_called_but_one_by_people_is():
    by_model, by_people = share(53), share(53, "Ann", column="label")
    assert by_model.sampling_intervals == by_people.intervals == by_people.sampling_intervals
    assert by_model.sampling_intervals["Smith"][0] > 50 > by_model.intervals["Smith"][0]
    assert (by_model.too_close_to_call, by_people.too_close_to_call) == (True, False)
    assert by_people.classifier_error is None
    assert not share(65).too_close_to_call


def test_the_interval_reaches_further_away_from_a_tie():
    low, high = share(63).intervals["Smith"]
    assert high - 63 > 1.5 * (63 - low)
    assert share(37).intervals["Smith"] == pytest.approx([100 - high, 100 - low])


@pytest.mark.parametrize("source", ["model:mine@0123456789ab", "zero-shot:somebody/else", "llm:any", None])
def test_a_classifier_with_no_measured_error_has_at_least_vaders(source):
    unknown = share(source=source)
    assert width(unknown) >= width(share(source="vader")) > width(share())
    assert unknown.classifier_error.measured_percent == 0
    assert "none is measured" in str(unknown)


def test_the_interval_is_wider_where_the_language_is_less_well_measured():
    widths = [width(share(source=PAIR, text=text)) for text in (ENGLISH, GERMAN, FINNISH)]
    assert widths[0] < widths[1] < widths[2] <= width(share(source=MULTILINGUAL, text=RUSSIAN))
    assert width(share(text=GERMAN)) == widths[1]
    assert measured_error(f"{TEACHER}@0123456789ab") == measured_error("zero-shot")


def test_posts_about_one_candidate_have_more_room_for_error():
    assert share(about_smith=3900).classifier_error.margin > share().classifier_error.margin


def test_the_labels_that_are_said_to_halve_the_width_do():
    result = share()
    labels = result.classifier_error.labels_to_halve
    assert f"About {labels:,} labels" in str(result)
    with_labels = 100 * np.ptp(Shares.of(np.array([0.54, 0.46]), labels).intervals[0])
    assert with_labels == pytest.approx(width(result) / 2, rel=0.03)


def test_counting_mentions_needs_no_allowance():
    result = share(method="volume")
    assert result.intervals == result.sampling_intervals


def test_the_forecast_carries_the_classifiers_error_as_far_as_it_uses_the_posts():
    forecast = share(source="vader", prior={"Smith": 50, "Jones": 50}).forecast
    widths = [
        np.ptp(one.intervals["Smith"]) - np.ptp(one.sampling_intervals["Smith"]) for one in forecast.across_weights
    ]
    assert widths[0] == 0 < widths[1] < widths[-1]
    assert forecast.shares == share(source="Ann", column="label", prior={"Smith": 50, "Jones": 50}).forecast.shares


def test_an_election_files_own_prior_gives_a_forecast_except_by_the_papers_rule():
    posts = [{"target": "Smith", "label": label} for label in ["favor", "favor", "against"] * 40]
    election = ELECTION | {"prior": {"Smith": 40, "Jones": 60}}
    assert 40 < elecbert.voteshare(posts, election, gap=8).forecast.shares["Smith"] < 66
    assert elecbert.voteshare(posts, election, prior=False).forecast is None
    assert elecbert.voteshare(posts, election, method="paper").forecast is None


@given(st.lists(st.floats(0.001, 1), min_size=2, max_size=6), st.floats(1, 1e6), st.floats(0.001, 0.3), st.floats(0, 3))
def test_an_allowance_only_widens_and_stays_within_bounds(values, size, margin, stretch):
    shares = Shares.of(np.array(values) / sum(values), size).allowing(Allowance(margin, stretch))
    (low, high), (own_low, own_high) = shares.intervals.T, shares.sampling_intervals.T
    assert ((low >= 0) & (low <= own_low + 1e-12) & (own_high <= high + 1e-12) & (high <= 1)).all()
