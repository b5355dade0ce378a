import json
from pathlib import Path

import pytest
from helpers import write

from elecbert import ElecbertError
from elecbert.election.definition import Election
from elecbert.election.results.prior import own_prior, read_prior

ELECTION = Election.load(
    {"date": "2030-11-05", "candidates": {"Ina Varnell": {"party": "Democratic"}, "Tom Oduya": {"party": "Republican"}}}
)

# In each, Varnell has 60 % of the two.
PRIORS = {
    "polls of several match-ups, cycles and areas": """\
question_id,cycle,state,pollster,sample_size,end_date,answer,candidate_name,candidate_party,pct
1,2030,,Aster,900,10/20/30,Varnell,Ina R. Varnell,DEM,52
1,2030,,Aster,900,10/20/30,Oduya,Tom Oduya,REP,38
1,2030,,Aster,900,10/20/30,Lunde,Pia Lunde,LIB,3
2,2030,,Aster,900,10/20/30,Malo,Rex Malo,DEM,30
2,2030,,Aster,900,10/20/30,Oduya,Tom Oduya,REP,60
3,2030,,Birch,800,10/21/30,Varnell,Ina R. Varnell,DEM,56
3,2030,,Birch,800,10/21/30,Oduya,Tom Oduya,REP,34
4,2030,Maine,Birch,800,10/21/30,Varnell,Ina R. Varnell,DEM,45
4,2030,Maine,Birch,800,10/21/30,Oduya,Tom Oduya,REP,45
5,2030,Maine CD-2,Birch,800,10/21/30,Varnell,Ina R. Varnell,DEM,10
5,2030,Maine CD-2,Birch,800,10/21/30,Oduya,Tom Oduya,REP,80
6,2030,,Birch,800,11/20/30,Varnell,Ina R. Varnell,DEM,10
6,2030,,Birch,800,11/20/30,Oduya,Tom Oduya,REP,80
7,2026,,Birch,800,10/21/26,Varnell,Ina R. Varnell,DEM,10
7,2026,,Birch,800,10/21/26,Oduya,Tom Oduya,REP,80
""",
    "polls with a column each": "Pollster,Sample size,Varnell,Oduya,Lead\nA,900,52,38,14\nB,800,56,34,22\n",
    "polls among results, averages, subgroups and later polls": """\
Pollster,Fieldwork,Population,Varnell,Oduya
2030 general election,5 Nov 2030,,10%,80%
Poll average,,,20%,70%
Aster,1–3 Oct 2030,Likely Voters,52%,38%[a]
Aster,1–3 Oct 2030,Likely Voters - Democrat,95%,2%
Birch,"October 28 – November 3, 2030",Likely Voters,56%,34%
Birch,"November 4–9, 2030",Likely Voters,10%,80%
""",
    "the last general election, with its fusion lines": """\
cycle,stage,state,candidate_name,ballot_party,votes
2026,general,New York,Rex Malo,DEM,500
2026,general,New York,Rex Malo,WFP,100
2026,general,New York,Una Holt,REP,400
2026,general,New York,Tom Oduya,W,9
2026,primary,New York,Pia Lunde,DEM,70
2022,general,New York,Pia Lunde,DEM,10
2030,general,New York,Ina Varnell,DEM,10
""",
    "many people of each party": """\
district,name,party,votes
1,Rex Malo,Democrat,30
1,Una Holt,Republican,10
2,Pia Lunde,Democrat,20
2,Edda Imre,Democrat,10
2,Noor Aziz,Republican,30
""",
}


@pytest.mark.parametrize("content", PRIORS.values(), ids=PRIORS)
def test_priors_as_publishers_write_them(content):
    assert read_prior(ELECTION, write("prior.csv", content)).national == pytest.approx([0.6, 0.4])


@pytest.mark.parametrize("blank", ["", "–", "NA"])
def test_a_poll_with_no_number_for_a_candidate_is_left_out_and_counted(blank, capsys):
    prior = write("prior.csv", PRIORS["polls with a column each"] + f"C,700,{blank},60,1\n")
    assert read_prior(ELECTION, prior).national == pytest.approx([0.6, 0.4])
    assert "without 1 that lack a number" in capsys.readouterr().err


def test_polls_on_two_scales_are_refused():
    with pytest.raises(ElecbertError, match="shares of 1 and some of 100"):
        read_prior(ELECTION, write("prior.csv", "Pollster,Varnell,Oduya\nA,52,38\nB,0.56,0.34\n"))


def test_the_area_that_is_the_whole_electorate_can_be_chosen():
    prior = write("prior.csv", "Pollster,Area,Varnell,Oduya\nA,GB,52,38\nB,GB,56,34\nC,UK,10,80\n")
    with pytest.raises(ElecbertError, match="prior_where"):
        read_prior(ELECTION, prior)
    assert read_prior(ELECTION, prior, where="Area=GB").national == pytest.approx([0.6, 0.4])


def test_a_districts_polls_are_not_its_states():
    regions = read_prior(ELECTION, write("prior.csv", next(iter(PRIORS.values())))).regions
    assert {name: list(shares) for name, shares in regions.items()} == {"Maine": [0.5, 0.5]}


@pytest.mark.parametrize("unit", ["votes", "percent"])
def test_two_ballots_are_neither_added_nor_averaged(unit):
    prior = write("prior.csv", f"ballot,party,{unit}\n1,Democrat,10\n1,Republican,90\n2,Democrat,60\n2,Republican,40\n")
    with pytest.raises(ElecbertError, match="prior_where='ballot=2'"):
        read_prior(ELECTION, prior)
    assert read_prior(ELECTION, prior, where="ballot=2").national == pytest.approx([0.6, 0.4])


def test_a_poll_that_cannot_be_read_is_not_passed_over():
    with pytest.raises(ElecbertError, match="'about 56' is not a number"):
        read_prior(
            ELECTION, write("prior.csv", PRIORS["polls with a column each"].replace("56", "about 56") + "C,9,5,4,1")
        )


def test_namesakes_are_not_added():
    election = Election.load({"date": "2030-11-05", "candidates": {"Varnell": {}, "Oduya": {}}})
    with pytest.raises(ElecbertError, match="more than one person"):
        read_prior(election, write("prior.csv", "candidate,votes\nIna Varnell,4\nOduya,5\nCarl Varnell,1\n"))


TWO_BALLOTS = "ballot,party,votes\n1,DEM,1\n1,REP,9\n2,DEM,60\n2,REP,40\n"


def election_file(prior):
    Path("files").mkdir(exist_ok=True)
    candidates = "{Ina Varnell: {party: Democratic}, Tom Oduya: {party: Republican}}"
    return write("files/election.yaml", f"date: 2030-11-05\ncandidates: {candidates}\nprior: {prior}\n")


@pytest.mark.parametrize(
    ("prior", "content", "share"),
    [
        ("US2020", "", 0.5227),
        ("{Democrats: '6,000', GOP: '4,000', Other: 70}", "", 0.6),
        ("{Varnell: 54%, Oduya: 36%}", "", 0.6),
        ("last.csv", PRIORS["many people of each party"], 0.6),
        ("{file: last.csv, where: ballot=2}", TWO_BALLOTS, 0.6),
        (
            "last.yaml",
            "date: 2026-11-03\ncandidates: {Malo: {party: Democratic}, Holt: {party: Republican}}\n"
            "results: {Malo: 60, Holt: 40}\nprior: gone.csv",
            0.6,
        ),
    ],
)
def test_an_elections_own_prior_is_found_from_another_working_folder(prior, content, share, monkeypatch):
    path = election_file(prior)
    write("files/last.yaml" if "yaml" in prior else "files/last.csv", content)
    election = Election.load(path)
    before, stored = own_prior(election), json.dumps(election.model_dump(mode="json"))
    monkeypatch.chdir("files")
    after = own_prior(Election.load(json.loads(stored)))
    assert after.national == pytest.approx([share, 1 - share], abs=1e-4)
    assert repr(after) == repr(before)


def test_an_elections_own_table_keeps_its_regions():
    path = election_file("last.csv")
    table = write("files/last.csv", PRIORS["many people of each party"])
    assert repr(own_prior(Election.load(path))) == repr(read_prior(ELECTION, table))


@pytest.mark.parametrize(
    ("prior", "message"),
    [
        ("us2017", "neither a shipped election .*us2016.* nor a file"),
        ("[60, 40]", "prior: give a file"),
        ("{Varnell: most, Oduya: 40}", "'Varnell' needs its votes"),
        ("{Varnell: -60, Oduya: 40}", "Varnell"),
        ("{Varnell: 60, Lunde: 40}", "`prior` cannot be used.*stands for 'Tom Oduya'"),
        ("{file: last.csv, were: a=b}", "unknown key 'prior.were'"),
        ("last.csv", "prior: {file: ..., where: ballot=2}"),
        ("election.yaml", "`prior` cannot be used.*earlier date"),
    ],
)
def test_mistakes_in_an_elections_own_prior_are_named(prior, message):
    path = election_file(prior)
    write("files/last.csv", TWO_BALLOTS)
    with pytest.raises(ElecbertError, match=message):
        own_prior(Election.load(path))


@pytest.mark.parametrize(
    ("name", "democratic"),
    [("us2012", 53.69), ("us2016", 51.96), ("us2020", 51.11), ("us2020-parties", 51.11), ("us2024", 52.27)],
)
def test_shipped_elections_start_from_the_one_before(name, democratic):
    assert 100 * own_prior(Election.load(name)).national[0] == pytest.approx(democratic, abs=0.01)


def test_an_election_may_have_no_prior():
    assert own_prior(ELECTION) is own_prior(Election.load("ph2022")) is None
