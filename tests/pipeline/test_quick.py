import csv
from pathlib import Path

import pytest
import tiny
from helpers import ELECTION, read, write_csv

import elecbert
from elecbert import ElecbertError
from elecbert.estimation.gold.sampling import draw_sample
from elecbert.models.zero_shot.entailment import EntailmentModel

ROWS = tiny.aimed_posts(600, seed=9000)
TRUTH = {(row["text"], row["target"]): row["label"] for row in ROWS}
POSTS = [{"id": f"post{n}", "text": row["text"], "author": f"voter{n}"} for n, row in enumerate(ROWS[::2])]
# One account posts far more than the rest, and many others share one post.
POSTS += [{"id": f"bot{n}", "text": f"jones great {n}", "author": "bot"} for n in range(600)]
POSTS += [{"id": f"copy{n}", "text": "RT @fan: smith love the plan", "author": f"fan{n}"} for n in range(300)]


@pytest.fixture
def asked(monkeypatch):
    """Every question that a model reads."""
    questions, read = [], EntailmentModel.read

    def counting(self, texts, targets, hypotheses):
        questions.extend(zip(texts, targets, strict=True))
        return read(self, texts, targets, hypotheses)

    monkeypatch.setattr(EntailmentModel, "read", counting)
    return questions


def test_from_a_running_share_to_gold_labels_to_a_student_reading_no_post_twice(entailment, asked):
    teacher, running = f"zero-shot:{entailment}", []
    quick = elecbert.run(POSTS, ELECTION, "out", quick=True, labeler=teacher, on_estimate=running.append)
    share = quick.voteshare
    assert (quick.train, Path("out/model").exists()) == (None, False)
    assert running[0].read == 16
    assert 200 <= running[-1].read == share.teacher_sample.texts == len(asked) < 400
    assert running[-1].shares == pytest.approx(share.shares, abs=1e-3)
    assert running[-1].intervals["Smith"] == pytest.approx(share.intervals["Smith"], abs=1e-3)
    assert sum(text.startswith("jones great ") and text[-1].isdigit() for text, _ in asked) <= 2
    assert (share.posts, share.unclassified_percent) == (2100, 0)
    assert "not classified" not in quick.report.finding
    assert "Tone toward each candidate, roughly" in quick.report.html
    tone = [
        row
        for row in csv.DictReader(Path("out/report-figures/tone.csv").read_text("utf-8-sig").splitlines())
        if row["class"] == "favor"
    ]
    assert float(tone[1]["percent"]) < 50  # half of the posts about Jones are one account's praise

    drawn = draw_sample("out", n=100).table.to_pylist()
    gold = [row | {"label": TRUTH.get((row["text"], row["target"]), "favor")} for row in drawn]
    before = read("out/predictions.parquet", "p_favor")
    taught = elecbert.run("out", quick=True, gold=gold).voteshare
    assert len(asked) == share.teacher_sample.texts
    assert read("out/predictions.parquet", "p_favor") != before
    assert taught.gold.power["Smith"] > 0.5
    assert elecbert.voteshare("out") == taught

    full = elecbert.run("out", model=entailment, limit=400, max_steps=2, gold=False).voteshare
    assert len(asked) == len(set(asked)) == 400
    assert any(read("out/predictions.parquet", "student_p_favor"))
    everything = elecbert.voteshare(elecbert.predict(POSTS, teacher, election=ELECTION))
    for one in (share, full):
        assert one.sampling_intervals["Smith"][0] < everything.shares["Smith"] < one.sampling_intervals["Smith"][1]

    weights = Path("out/model/model.safetensors").stat().st_mtime_ns
    assert elecbert.run("out", gold=gold).voteshare.gold.labels == 100
    assert Path("out/model/model.safetensors").stat().st_mtime_ns == weights
    with pytest.raises(ElecbertError, match="holds a full run"):
        elecbert.run("out", quick=True)


def test_the_command_stops_at_the_limit_which_a_later_run_does_not_inherit(cli, entailment):
    write_csv("posts.csv", [post | {"date": "2031-05-01" if n % 2 else "2031-06-01"} for n, post in enumerate(POSTS)])
    Path("e.yaml").write_text(
        "date: 2031-05-11\ncandidates: {Smith: [smith], Jones: [jones]}\nprior: {Smith: 1, Jones: 1}"
    )
    flags = ["--election", "e.yaml", "--out", "out", "--labeler", f"zero-shot:{entailment}"]
    done = cli("run", "posts.csv", *flags, "--quick", "--limit", 100, "--json")
    share = done.json()["voteshare"]
    assert "After 16 posts: " in done.err
    assert 80 <= share["teacher_sample"]["texts"] < 100  # the rest stand for posts after the election
    assert share["sensitivity"]["all dates"]["posts"] == 2100
    assert share["forecast"]["prior"] == {"Smith": 50, "Jones": 50}
    assert '"limit": 2000' in Path("out/study.json").read_text()


def test_a_quick_run_with_a_word_list_reads_every_post():
    run = elecbert.run(write_csv("posts.csv", POSTS[:200]), ELECTION, quick=True, labeler="vader", prior=False)
    assert run.out == "posts-study"
    result = run.voteshare
    assert (result.teacher_sample, result.posts) == (None, 400)


def test_a_limit_on_labelling_leaves_a_sample_that_stands_for_every_post(entailment):
    first = elecbert.label(POSTS[:600], labeler=f"zero-shot:{entailment}", limit=100, election=ELECTION)
    more = elecbert.label(first, labeler=f"zero-shot:{entailment}", limit=50)
    result = elecbert.voteshare(more)
    assert (result.teacher_sample.texts, result.posts) == (150, 1200)
    assert "teacher_sampling_weight" not in elecbert.label(more).table.column_names


def test_the_teacher_reads_nothing_if_no_post_is_within_the_dates(entailment, asked):
    posts = [post | {"date": "2031-06-01"} for post in POSTS]
    with pytest.raises(ElecbertError, match=r"posted after 2031-05-01.*widen the window"):
        elecbert.run(posts, ELECTION, "out", quick=True, labeler=f"zero-shot:{entailment}", until="2031-05-01")
    assert not asked


def test_a_quick_run_stops_where_reading_on_would_not_narrow_the_interval(entailment, asked, capsys):
    elecbert.run(POSTS[:600], ELECTION, "out", quick=True, labeler=f"zero-shot:{entailment}", method="volume")
    said = capsys.readouterr().err
    assert len(asked) == 204
    assert "read 204 distinct posts" in said
    assert "not drawn" not in said
