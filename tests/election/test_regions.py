import pytest
from helpers import ELECTION

from elecbert.election.definition import Election
from elecbert.election.regions.gazetteer import Gazetteer

UNSTATED, US = (Gazetteer(Election.load(ELECTION | more)) for more in ({}, {"country": "U.S.A."}))


@pytest.mark.parametrize(
    "location",
    "Berlin, DE|München, DE|Mumbai, IN|New Delhi IN|Chennai, TN|Toronto, CA|Toronto, ON, CA|Alberta, CA|Perth, WA|"
    "La Florida, Chile|Virginia Water, UK|"
    "Tbilisi, Georgia|Batumi Georgia|Florida, Uruguay|Washington, England|Paris|Birmingham|Surprise".split("|"),
)
def test_a_place_abroad_or_in_doubt_is_no_state(location):
    assert US.located(location) is None


def test_namesakes_and_large_cities_at_home():
    expected = {
        "Fresno, CA": "California",
        "LA, CA": "California",
        "Paris, TX": "Texas",
        "Dover, DE": "Delaware",
        "London, KY": "Kentucky",
        "Vancouver, WA": "Washington",
        "Athens, Georgia": "Georgia",
        "Mexico, MO": "Missouri",
        "Houston": "Texas",
        "Saint Louis, USA": "Missouri",
        "NYC": "New York",
    }
    assert {text: US.located(text) for text in expected} == expected


def test_a_region_column_of_free_text_is_read_as_locations():
    cells = ["Austin, TX", "the moon", "she/her", "Berlin, DE", "everywhere", "Houston"]
    assert UNSTATED.regions(cells) == ["Texas", None, None, None, None, "Texas"]
    assert UNSTATED.regions(["France", "Georgia", "Spain"]) == ["France", "Georgia", "Spain"]
