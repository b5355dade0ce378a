import csv
import datetime
import json
import re
import subprocess
import sys
from base64 import b64decode
from concurrent.futures import ThreadPoolExecutor
from html import unescape
from pathlib import Path
from xml.etree import ElementTree

import pytest
import tiny
from helpers import ELECTION, read, write, write_csv

import elecbert
from elecbert import ElecbertError, synthetic

WORDS = {"negative": "awful liar", "neutral": "visits monday", "positive": "great honest"}


def posts(smith=(10, 5, 45), jones=(30, 5, 15)):
    """So many negative, neutral and positive posts about each."""
    rows = [
        {"text": f"{name} {WORDS[label]} {number}", "label": label}
        for name, counts in (("Smith", smith), ("Jones", jones))
        for label, count in zip(WORDS, counts, strict=True)
        for number in range(count)
    ]
    return [row | {"id": f"p{at}"} for at, row in enumerate(rows)]


def page_of(report):
    return Path(report.page).read_text(encoding="utf-8")


def numbers(report, name):
    with Path(report.figures, f"{name}.csv").open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def drawn(report, name):
    """The texts of a figure, which must be sound XML."""
    return [node.text for node in ElementTree.parse(Path(report.figures, f"{name}.svg")).iterfind(".//{*}text")]


def everything(report):
    return page_of(report) + "".join(Path(report.figures, name).read_text(encoding="utf-8") for name in report.files)


def test_the_page_and_its_files_say_what_voteshare_says():
    rows = [
        row
        | {"created_at": f"2031-05-{at % 3 + 10}", "region": ("North", "South")[at % 2], "label_source": "vader"}
        | {"author": f"u{at}"}
        for at, row in enumerate(posts())
    ]
    asked = {"results": {"Smith": 60, "Jones": 40}, "prior": {"Smith": 45, "Jones": 55}, "gold": posts()[::3]}
    report = elecbert.report(rows, "out", election=ELECTION, **asked)
    share = elecbert.voteshare(rows, ELECTION, by=["day", "region"], **asked)
    assert report.voteshare == share
    assert report.finding == f"Smith leads Jones by {share.lead:.1f} points among the people who posted."
    for said in ("Posters are not voters", "VADER's labels", "corrected by people's labels", "its own gold labels"):
        assert said in unescape(page_of(report))

    assert {row["candidate"]: float(row["share"]) for row in numbers(report, "shares")} == pytest.approx(share.shares)
    same_way = next(row for row in numbers(report, "choices") if row["choice"] == "one author, one vote")
    assert float(same_way["share"]) == pytest.approx(share.shares["Smith"])
    assert sum(int(row["gold labels"]) for row in numbers(report, "regions")[::2]) == share.gold.labels
    assert f"{share.forecast.shares['Jones']:.1f}%" in drawn(report, "forecast")
    assert {row["day"] for row in numbers(report, "support-over-time")} == {"2031-05-10", "2031-05-11"}
    assert {"North", "South"} <= {text.strip("* ") for text in drawn(report, "regions")}
    assert [(row["left out because"], row["rows"]) for row in numbers(report, "left-out")] == [
        ("posted after 2031-05-11", "36")
    ]
    assert {row["word"] for row in numbers(report, "top-words") if row["class"] == "negative"} == {"awful", "liar"}

    figures = {path.stem: path.read_bytes() for path in Path(report.figures).glob("*.svg")}
    assert {b64decode(data) for data in re.findall('base64,([^"]*)', page_of(report))} == {*figures.values()}
    assert all(numbers(report, name) for name in figures)
    by_candidate = {"shares", "baselines", "choices", "gold", "regions", "volume"}
    by_candidate |= {"forecast", "forecast-weights", "support-over-time", "volume-over-time"}
    assert {name for name, svg in figures.items() if b"#0072b2" in svg} == by_candidate
    assert not re.search(r'<script|(src|href)="(?!data:|#)|url\(', page_of(report))
    assert "default-src 'none'" in page_of(report)


def test_a_gap_inside_the_interval_is_no_lead_and_counts_are_enough(cli):
    write("counts.csv", "candidate,positive,neutral,negative\nSmith,11,0,9\nJones,10,3,10\n")
    write("election.yaml", json.dumps(ELECTION))
    done = cli("report", "counts.csv", "--election", "election.yaml", "--out", "page.html", "--pdf", "--json").json()
    assert done["finding"] == "Smith and Jones are too close to call among the people who posted."
    assert done["voteshare"]["shares"]["Smith"] == pytest.approx(52.5)
    assert Path("page-figures/shares.pdf").read_bytes().startswith(b"%PDF")
    assert "--election" in cli("report", "counts.csv").err


def test_the_sample_says_that_it_is_synthetic_and_torch_stays_unloaded():
    elecbert.label(read(synthetic.POSTS, "text")[:20], "labelled.csv")
    code = "import sys, elecbert.cli; elecbert.cli.main(); assert not {'torch', 'matplotlib.pyplot'} & set(sys.modules)"
    done = subprocess.run([sys.executable, "-c", code, "report", "labelled.csv"], capture_output=True, text=True)
    assert done.returncode == 0
    assert re.fullmatch("Columns: .*\n", done.stderr)
    assert done.stdout.startswith("Synthetic sample: Of 20 classified posts")
    assert synthetic.CAUTION in Path("report.html").read_text(encoding="utf-8")


@pytest.mark.filterwarnings("error")
def test_markup_formulas_and_any_script_stay_text():
    targets = ["=1+1", "$5 & $6 <i>", "习近平\x01"]
    rows = [
        {"text": f"<script a>alert({n}) выборы 选举", "target": t, "label": "favor", "author": f"u{n}"}
        for n, t in enumerate(targets * 5)
    ]
    report = elecbert.report(rows, "out", title="<b>mine</b>", quotes=True)
    assert not re.search("<(script|i>|b>)", page_of(report))
    assert "<script a>alert(" in unescape(page_of(report))
    assert {"=1+1", "$5 & $6 <i>", "习近平"} <= {*drawn(report, "volume")}
    assert {"выборы", "选举"} <= {*drawn(report, "word-clouds")}
    assert numbers(report, "volume")[0]["candidate"] == "'=1+1"


def test_no_author_or_private_handle_appears_in_the_quotes_that_were_asked_for():
    text = "RT @nosy_nell: @AnnSmith is great, says Maud Quill to zed99 {}"
    authors = ["Maud Quill", "zed99", "lurker"]
    rows = [{"text": text.format(n), "author": author, "label": "positive"} for n, author in enumerate(authors)]
    report = elecbert.report(rows, "out", election=ELECTION, about="Smith", quotes=True)
    assert "RT @…: @AnnSmith is great, says @… to @…" in page_of(report)
    assert not re.search("nosy|maud|quill|zed99|lurker", re.sub('base64,[^"]*', "", everything(report)), re.IGNORECASE)


@pytest.mark.parametrize(
    ("rows", "election", "said"),
    [
        (posts((0, 3, 0), (0, 3, 0)), ELECTION, "No post takes a side"),
        (posts((1, 1, 1), (0, 0, 0)), "us2020", "about no candidate"),
        (posts((1, 0, 0), (1, 0, 0)), ELECTION | {"candidates": {"Smith": []}}, "at least two candidates"),
        ([{"text": "Smith!", "anger": 1, "joy": 0}], ELECTION, "100% show anger"),
        ([{"text": "!", "label": "positive", "trust": 0.4, "love": "much"}], None, "100% are positive"),
    ],
)
def test_posts_that_give_no_share_still_get_a_page_that_says_why(rows, election, said):
    report = elecbert.report(rows, "out", election=election)
    assert report.voteshare is None
    assert said in page_of(report)


def test_years_of_days_and_many_regions_and_candidates_make_a_small_page():
    election = {"date": "2031-05-11", "candidates": {f"Party {n}": [f"p{n}x"] for n in range(12)}}
    days = [datetime.date(2028, 1, 1) + datetime.timedelta(n) for n in range(1000)] + [datetime.date(1, 1, 1)]
    rows = [
        {"target": f"Party {at % 12}", "label": "positive", "created_at": str(day), "region": f"Ward {at % 500}"}
        | {"author": f"u{at}"}
        for at, day in enumerate(days * 3)
    ]
    report = elecbert.report(rows, "out", election=election)
    assert Path(report.page).stat().st_size < 1_000_000
    assert len(numbers(report, "regions")) == 500 * 12
    assert numbers(report, "support-over-time")[0]["week"] == "week of 0001-01-01"
    assert "27 Dec 2027" in drawn(report, "support-over-time")


def test_a_second_report_replaces_the_first_and_nothing_else():
    first = elecbert.report(posts(), "out")
    mine = write("out/report-figures/notes.txt", "mine")
    second = elecbert.report([{"text": "hm", "label": "neutral"}], "out")
    assert "word-clouds.svg" in first.files
    assert {path.name for path in mine.parent.glob("[!.]*")} == {"notes.txt", *second.files}

    write("out/report-figures/top-words.csv", "mine")
    write("index.html", "mine")
    write("paper-figures/one.svg", "mine")
    refusals = {"out": "no report wrote", "index.html": "not a report", "paper.html": "no report's", mine: "is a file"}
    for out, reason in refusals.items():
        with pytest.raises(ElecbertError, match=reason):
            elecbert.report(posts(), out)
    with pytest.raises(ElecbertError, match="also an input"):
        elecbert.report("out/report-figures/classes.csv", "out")
    assert sum(path.read_bytes() == b"mine" for path in Path().rglob("*.*") if path.is_file()) == 4


def test_broken_rows_are_counted_and_saved_beside_the_page():
    write("posts.jsonl", "".join(f"{json.dumps(row)}\n" for row in posts()) + '{"text": oops}\n')
    report = elecbert.report("posts.jsonl", "new/out")
    assert numbers(report, "left-out")[0]["left out because"] == "broken"
    assert "oops" in Path("new/out/report.html.rejects.jsonl").read_text()


@pytest.mark.parametrize(
    ("settings", "advice"),
    [
        ({"label_column": ""}, "Run `predict`"),
        ({"prior": "us2016"}, "`election`"),
        ({"model": ["vader", "vader-exact"]}, "`test`"),
        ({"test": posts()}, "`model`"),
        ({"model": "/no/such/model"}, "no model folder"),
        ({"colour": "red"}, "Unknown option"),
    ],
)
def test_a_mistake_is_refused_before_anything_is_written(settings, advice):
    with pytest.raises(ElecbertError, match=advice):
        elecbert.report(posts(), "out", **settings)
    assert not Path("out").exists()


def test_reports_made_at_once_are_those_made_alone():
    def made(at, folder):
        return everything(elecbert.report(posts(smith=(at, 2, 3)), f"{folder}{at}"))

    with ThreadPoolExecutor(2) as threads:
        assert list(threads.map(made, range(2), "aa")) == list(map(made, range(2), "bb", strict=True))


def test_a_model_is_shown_as_trained_and_beside_others_on_a_test_file():
    trained = elecbert.train(tiny.posts(200, (3, 1, 2)), "runs/one/model", config="linear", rebalance="oversample")
    test = write_csv("test.csv", tiny.posts(60, seed=1))
    elecbert.predict(posts(), trained.model, "predictions.csv")
    report = elecbert.report("predictions.csv", "out", model=[Path(trained.model).resolve(), "vader"], test=test)
    assert {row["class"]: int(row["before"]) for row in numbers(report, "rebalancing")} == trained.train_rows
    assert {row["class"]: int(row["after"]) for row in numbers(report, "rebalancing")} == trained.rebalanced_rows
    assert (
        int(numbers(report, "validation-confusion")[0]["negative"]) == trained.best["confusion"]["negative"]["negative"]
    )
    scores = {
        row["model"]: float(row["score"]) for row in numbers(report, "test-models") if row["metric"] == "macro-F1"
    }
    assert scores["vader"] == pytest.approx(elecbert.evaluate(test, "vader").macro_f1, abs=1e-6)
    assert scores["one/model"] > 0.9
    assert "test-roc.svg" in report.files
    assert str(Path.cwd()) not in everything(report)


@pytest.mark.parametrize("models", [["vader"], ["vader", "run/model"]])
def test_a_runs_predictions_are_never_credited_to_a_model_that_is_only_compared(models):
    trained = elecbert.train(tiny.posts(60), "run/model", config="linear")
    elecbert.predict(posts(), trained.model, "run/predictions.parquet")
    report = elecbert.report("run", model=models, test=tiny.posts(30, seed=1))
    assert "the predictions of a model (linear)" in " ".join(report.cautions)
    assert [row["model"] for row in numbers(report, "test-models")][:6:3] == ["run/model", "vader"]


def test_figures_do_not_call_mentions_support():
    rows = [row | {"date": f"2031-05-1{at % 2}", "region": "North"} for at, row in enumerate(posts())]
    report = elecbert.report(rows, "out", election=ELECTION, method="volume")
    assert all("share of mentions, %" in drawn(report, name) for name in ("shares", "support-over-time", "regions"))
    assert "people who posted" not in page_of(report)
