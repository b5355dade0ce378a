import json

import numpy as np
import pytest
from helpers import write

import elecbert
from elecbert import ElecbertError
from elecbert.election.results.prior import Prior
from elecbert.estimation.forecasting import Assumptions, forecast
from elecbert.estimation.stats.intervals import Shares

ELECTION = {
    "date": "2031-05-11",
    "candidates": {"Smith": {"party": "Democratic Party"}, "Jones": {"party": "Liberal"}},
    "regions": {"North": {"seats": 5}, "South": {"seats": 3, "aliases": ["Sud"]}},
}
PRIOR = """region,candidate,party,votes
North,Old,Democrat,210
North,Older,LIBERAL,90
Sud,Old,Democrat,48
Sud,Older,LIBERAL,52
"""


def counts(**smith_by_region):
    return [
        {"region": region, "candidate": name, "positive": percent * 10**6, "negative": 0}
        for region, smith in smith_by_region.items()
        for name, percent in (("Smith", smith), ("Jones", 100 - smith))
    ]


def run(prior=PRIOR, posts=None, election=ELECTION, **options):
    return elecbert.voteshare(posts or counts(North=50, South=68), election, prior=write("prior.csv", prior), **options)


def smith(estimates):
    return {name: one.shares["Smith"] for name, one in estimates.items()}


def test_each_region_moves_from_its_prior_and_is_weighted_by_its_earlier_votes():
    result = run()
    assert result.shares["Smith"] == 59  # support among posters is left as it is
    assert smith(result.forecast.regions) == pytest.approx({"North": 66, "South": 52})
    assert result.forecast.shares["Smith"] == pytest.approx(62.5)
    assert result.forecast.prior_names == {"Smith": ["Old"], "Jones": ["Older"]}
    assert vars(result.forecast.seats["Smith"]) == {"leading": 8, "called": 5, "possible": 8}
    assert vars(result.forecast.seats["Jones"]) == {"leading": 0, "called": 0, "possible": 3}
    ends = [one.shares["Smith"] for one in result.forecast.across_weights]
    assert (ends[0], ends[-1]) == pytest.approx((result.baselines["prior_alone"]["shares"]["Smith"], 54.5))


def test_the_result_is_scored_and_never_used():
    results = "region,candidate,votes\nNorth,Smith,6\nNorth,Jones,4\nsouth,Smith,4000\nsouth,Jones,6000\n"
    scored = run(results=write("results.csv", results))
    assert (scored.forecast.shares, scored.forecast.intervals) == (run().forecast.shares, run().forecast.intervals)
    assert (scored.forecast.by_region.mae, scored.baselines["prior_alone"]["by_region"].mae) == pytest.approx((9, 9))
    assert (scored.forecast.by_region.winners_called, scored.baselines["prior_alone"]["by_region"].winners_called) == (
        1,
        2,
    )
    assert all(heading in str(scored) for heading in ("Support among", "Forecast of", "prior alone", "regions called"))


def test_the_election_files_electorate_comes_first():
    election = ELECTION | {"regions": {"North": {"electorate": "1,000"}, "Sud": {"electorate": 3000}}}
    assert run(posts=counts(North=50, Sud=68), election=election).forecast.shares["Smith"] == pytest.approx(55.5)


def test_a_region_with_no_posts_moves_with_the_nation_and_one_with_few_nearly_so():
    assert smith(run(posts=counts(North=74.5)).forecast.regions)["South"] == pytest.approx(50)
    one_post = {"region": "South", "candidate": "Smith", "positive": 1, "negative": 0}
    assert 50 < smith(run(posts=[*counts(North=74.5), one_post]).forecast.regions)["South"] < 50.5


def test_the_assumptions_set_the_weight_and_the_interval():
    def width(**assumed):
        return np.ptp(run(**assumed).forecast.intervals["Smith"])

    assert run(gap=5, drift=5).forecast.post_weight == 0.5
    assert width(post_weight=0.5, gap=20) > width(post_weight=0.5, gap=5) > 10


def test_the_interval_covers_when_the_assumptions_hold():
    random, covered = np.random.default_rng(0), []
    for _ in range(2000):
        vote = random.normal(0.5, 0.05)
        posters = random.binomial(200, np.clip(random.normal(vote, 0.1), 0, 1)) / 200
        support = Shares.of(np.array([posters, 1 - posters]), 200.0)
        low, high = forecast(Prior(np.array([0.5, 0.5]), {}, None, {}), support, {}, Assumptions.of())[0].intervals[0]
        covered.append(low < vote < high)
    assert np.mean(covered) == pytest.approx(0.95, abs=0.015)


@pytest.mark.parametrize(
    "prior",
    [
        "candidate,votes\nSmith,600\nJones,400\nOther,70\n",
        "Last time\n\nParty;Votes\nDemocrats;6.000\nLiberals;4.000\nTotal;10.000\n",
        "pollster,candidate,percent\nA,Smith,52%\nA,Jones,38%\nA,Undecided,10%\nB,Smith,56%\nB,Jones,34%\n",
        "year,party,votes\n2023,Democrat,1\n2027,Democrat,6\n2027,Liberal,4\n2031,Democrat,9\n2031,Liberal,1\n",
        "candidate,party,votes\nSmith,Liberal,4\nNew,Democratic,6\n",
        "region,candidate,pct\nNational,Smith,60\nNational,Jones,40\nNorth,Smith,70\nNorth,Jones,30\n",
    ],
)
def test_priors_as_people_save_them(prior):
    assert run(prior).forecast.prior == pytest.approx({"Smith": 60, "Jones": 40})


def test_shipped_elections_know_their_candidates_parties():
    posts = [{"target": "Biden", "label": "positive"}]
    by_table = elecbert.voteshare(posts, "us2020", prior={"Hillary Clinton": 65853581, "Trump": 62985062}).forecast
    assert by_table.prior_names == {"Biden": ["Hillary Clinton"], "Trump": ["Trump"]}
    assert by_table.shares == elecbert.voteshare(posts, "us2020", prior="us2016").forecast.shares
    with pytest.raises(ElecbertError, match="earlier date"):
        elecbert.voteshare(posts, "us2020", prior="us2020")


@pytest.mark.parametrize(
    ("prior", "message"),
    [
        ("candidate,votes\nOld,6\nJones,4\n", "stands for 'Smith'.*'Old'.*`party`"),
        ("region,candidate,percent\nNorth,Smith,60\nNorth,Jones,40\nSouth,Smith,5\nSouth,Jones,90\n", "`electorate`"),
        ("region,candidate,votes\nNorth,Smith,5\nNorth,Jones,4\nSouth,Smyth,3\nSouth,Jones,4\n", "'Smyth' but no"),
        (PRIOR.replace("210", "n/a"), "'n/a' is not a number"),
        ("candidate,votes\nSmith,0\nJones,0\n", "no votes"),
    ],
)
def test_priors_that_cannot_be_trusted(prior, message):
    with pytest.raises(ElecbertError, match=message):
        run(prior.encode("cp1252"))


def test_a_backtest_scores_every_method_on_every_election(cli):
    write("past/election.yaml", json.dumps(ELECTION | {"results": {"Smith": 60, "Jones": 40}}))
    write("past/prior.csv", PRIOR)
    write("past/counts.csv", "candidate,positive,negative\nSmith,300,100\nJones,100,500\n")
    write("past/raw.txt", "Biden is great\nTrump is great\nTrump is wonderful\nTrump is good\n")
    plan = write(
        "past/plan.yaml",
        "Here:\n  posts: counts.csv\n  election: election.yaml\n  prior: prior.csv\n"
        "There:\n  posts: [raw.txt]\n  election: us2020\n  model: vader\n",
    )
    trials = {
        (one["election"], one["method"]): one["scored"] for one in cli("backtest", plan, "--json").json()["trials"]
    }
    assert len(trials) == 10
    assert trials["Here", "the paper's rule"]["mae"] == pytest.approx(20)
    assert trials["Here", "mention volume"]["winner_called"] is False
    assert trials["There", "one author, one vote"]["shares"]["Biden"] == 25
    assert "missed" in cli("backtest", plan).out

    done = cli("backtest", write("plan.yaml", "Here:\n  posts: gone.csv\n  election: us2020\n"))
    assert done.status == 2
    assert "Here: There is no file or folder 'gone.csv'" in done.err


def test_a_prior_for_a_few_regions_is_not_taken_for_the_nations():
    counts = [{"candidate": name, "positive": 3, "negative": 1} for name in ("Biden", "Trump")]
    prior = [
        {"region": state, **row, "votes": 5}
        for state in ("Texas", "Ohio")
        for row in ({"candidate": "Biden"}, {"candidate": "Trump"})
    ]
    with pytest.raises(ElecbertError, match="do not add up to the nation"):
        elecbert.voteshare(counts, "us2020", prior=prior)
