import json

import pytest
from helpers import ELECTION, write

import elecbert
from elecbert.election.definition import Election
from elecbert.election.regions.gazetteer import Gazetteer


def posts(smith, jones, **columns):
    return [{"target": name, "label": "positive", **columns} for name in ["Smith"] * smith + ["Jones"] * jones]


def test_a_thin_group_is_marked_and_shrunk_and_a_large_one_is_left_as_it_is():
    rows = posts(47, 150, region="North") + posts(2, 0, region="SOUTH ") + posts(1, 0, region="south")
    result = elecbert.voteshare(rows, ELECTION, by="region")
    north, south = result.groups.values()
    assert (north.shares["Smith"], north.thin, north.too_close_to_call) == (pytest.approx(4700 / 197), False, False)
    assert (south.shares["Smith"], south.thin, south.too_close_to_call) == (pytest.approx(32.5), True, True)
    assert south.intervals["Smith"] == pytest.approx([32.5, 100])
    assert "thin" in str(result)

    unshrunk = elecbert.voteshare(rows, ELECTION, by="region", method="paper").groups["SOUTH"]
    assert (unshrunk.shares["Smith"], unshrunk.thin, unshrunk.too_close_to_call) == (100, True, True)


def test_a_group_in_which_nobody_takes_a_side_says_nothing():
    rows = [*posts(1, 3, region="North"), {"target": "Smith", "label": "neutral", "region": "South"}]
    assert elecbert.voteshare(rows, ELECTION, by="region").groups["South"].intervals["Smith"] == pytest.approx([0, 100])


def test_days_and_weeks_are_in_order_and_an_author_has_a_vote_in_each():
    rows = posts(500, 0, date="2031-05-05", author="bot") + posts(0, 9, date="2031-05-04", author="bot")
    rows += posts(10, 29, date="2031-05-05", author="") + posts(0, 10, date="2031-05-11", author="")
    groups = elecbert.voteshare(rows, ELECTION, by=["day", "week"]).groups
    assert list(groups) == ["2031-05-04", "2031-05-05", "2031-05-11", "week of 2031-04-28", "week of 2031-05-05"]
    assert groups["2031-05-05"].shares["Smith"] == pytest.approx(27.5)
    assert groups["week of 2031-05-05"].shares["Smith"] == pytest.approx(22)


LOCATIONS = {
    "Austin, TX": "Texas",
    "austin, tx": "Texas",
    "Tampa,Fl. U.S.A.": "Florida",
    "Charlotte, N.C.": "North Carolina",
    "Portland OR 97201": "Oregon",
    "Sacramento, Calif.": "California",
    "NJ": "New Jersey",
    "South Florida 😎": "Florida",
    "West Virginia, USA": "West Virginia",
    "Washington, DC": "District of Columbia",
    "washington dc": "District of Columbia",
    "Kansas City, MO": "Missouri",
    "Kansas City": None,
    "Philadelphia, PA / Miami, FL": None,
    "Ohio and Texas": None,
    "London, or thereabouts": None,
    "hi": None,
    "LA": None,
    "Indianapolis Colts fan": None,
    "Toronto, Ontario": None,
}


def test_us_states_are_found_in_free_text():
    assert {text: Gazetteer(Election.load(ELECTION)).located(text) for text in LOCATIONS} == LOCATIONS


def test_a_location_stands_in_for_an_empty_region():
    rows = posts(1, 0, state="OH", location="Austin, TX") + posts(2, 0, state="", location="Austin, TX")
    result = elecbert.voteshare(rows + posts(4, 0, state="", location="Earth"), ELECTION, by="region")
    assert {name: group.posts for name, group in result.groups.items()} == {"Ohio": 1, "Texas": 2}
    assert result.flawed == {"no region": 4}


def test_elsewhere_regions_are_found_by_the_election_files_aliases():
    election = ELECTION | {"regions": {"Metro Manila": ["NCR", "Quezon City"], "Quezon": [], "Cebú": "Sugbo"}}
    places = ["quezon city, PH", "Lucena, Quezon", "Cebu", "Austin, TX"]
    rows = [row for n, place in enumerate(places, 1) for row in posts(n, 0, user_location=place)]
    result = elecbert.voteshare(rows + posts(9, 0, province="Atlantis"), election, by="region")
    assert {name: group.posts for name, group in result.groups.items()} == {"Metro Manila": 1, "Quezon": 2, "Cebú": 3}
    assert result.unmatched == {"Not known as regions": ["Atlantis"]}


def test_another_countrys_codes_are_not_taken_for_states():
    rows = [row for code in ("WA", "NSW", "VIC") for row in posts(1, 1, state=code)]
    assert list(elecbert.voteshare(rows, ELECTION, by="region").groups) == ["NSW", "VIC", "WA"]
    assert list(elecbert.voteshare(rows[:2], ELECTION | {"country": "AU"}, by="region").groups) == ["WA"]


def test_posts_from_x_can_be_grouped_by_what_it_says_of_their_authors():
    tweets = [
        {
            "id_str": str(n),
            "full_text": f"{'smith' if n % 2 else 'jones'} is great, part {n}",
            "created_at": "Thu May 01 12:00:00 +0000 2031",
            "user": {"id_str": f"7{n}", "screen_name": f"voter{n}", "verified": bool(n % 2), "followers_count": n},
        }
        for n in range(1, 81)
    ]
    labelled = elecbert.label(write("tweets.json", json.dumps(tweets)), election=ELECTION)
    groups = elecbert.voteshare(labelled, by="verified").groups
    assert sorted(round(group.shares["Smith"]) for group in groups.values()) == [0, 100]
