"""Every post, person and place here is made up."""

import csv
import html
import io
import json
import re
import shlex
import shutil
import zipfile
from dataclasses import asdict
from importlib import import_module
from pathlib import Path

import pytest
import tiny
from helpers import ELECTION, ROOT, read, write, write_csv
from hypothesis import given
from hypothesis import strategies as st

import elecbert
from elecbert import ElecbertError
from elecbert.common.command_line import command_line
from elecbert.data.tables import text_hashes
from elecbert.estimation.gold.sampling import draw_sample
from elecbert.models.folder import weights_digest
from elecbert.reporting.replication.commands import Commands
from elecbert.training.publishing.revisions import revision_of

ROWS = tiny.aimed_posts(600, seed=9000)
TRUTH = {(row["text"], row["target"]): row["label"] for row in ROWS}
TEXTS = [row["text"] for row in ROWS[::2]] + ["RT @quillfan: smith love the plan"] * 60
POSTS = [
    {
        "id": (f"{9000 + n}", f"https://x.com/quill{n % 250}/status/{9000 + n}", f"quill{n % 250}-{n}", "")[n % 4],
        "text": text,
        "author": f"quill{n % 250}" * bool(n % 9),
        "date": f"2031-05-{1 + n % 12:02}",
        "region": ("North", "Under the Quillbridge")[n % 2],
        "location": "12 Quill Lane",
        "platform": ("web", "app")[n % 2],
        "replies to": f"quill{n % 3}",
    }
    for n, text in enumerate(TEXTS)
]
CONTEST = ELECTION | {"prior": {"Smith": 1, "Jones": 1}, "results": {"Smith": 6, "Jones": 4}}


@pytest.fixture(autouse=True)
def _no_drawing(monkeypatch):
    """Charts would take most of the time, and have their own tests."""
    monkeypatch.setattr(import_module("elecbert.reporting.report"), "render", lambda *_: {"svg": b""})


def unzipped(path="replication.zip"):
    with zipfile.ZipFile(path) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def numbers(value, path=""):
    if isinstance(value, dict | list):
        items = value.items() if isinstance(value, dict) else enumerate(value)
        return {key: one for name, inner in items for key, one in numbers(inner, f"{path}/{name}").items()}
    return {path: value}


def assert_same(archived, own):
    """All but the names of columns and of what matched nothing, which an archive lacks."""
    first, second = (numbers(asdict(one) | {"columns": 0, "unmatched": 0}) for one in (archived, own))
    assert first == pytest.approx(second, abs=1e-4)


def exported(study="out", **options):
    """The archive alone gives the study's result, and holds nothing private."""
    result, own = elecbert.export(study, **options), elecbert.voteshare(study, **options)
    shutil.move(study, "gone")
    assert_same(elecbert.voteshare("replication.zip"), own)
    shutil.move("gone", study)
    assert json.loads(unzipped()["voteshare.json"])["shares"] == pytest.approx(own.shares)

    content = b"".join([Path("replication.zip").read_bytes(), *unzipped().values()]).lower()
    hashes = text_hashes([*TEXTS, *(post["author"] for post in POSTS)]).tolist()
    private = [*TEXTS, "quill", "row-", "/tmp", str(Path.cwd()), *map(str, hashes), *(f"{one:x}" for one in hashes)]
    assert not [one for one in private if one.lower().encode() in content]
    return result


def section(title, page="out/report.html"):
    text = re.search(f"<h2>{title}</h2>(.*?)</section>", Path(page).read_text(encoding="utf-8"), re.DOTALL)[1]
    return html.unescape(re.sub("<.*?>", " ", text))


def test_a_quick_study_then_gold_labels_then_a_student(entailment):
    elecbert.run(POSTS, CONTEST, "out", quick=True, labeler=f"zero-shot:{entailment}", limit=150)
    quick = exported()
    assert quick.methods in section("Methods")
    assert f"random sample of {quick.voteshare.teacher_sample.texts} distinct posts" in quick.methods
    assert "stands for all the posts" in quick.methods
    assert "an allowance for the classifier's error" in quick.methods
    assert quick.record.models[0]["revision"] == f"weights {weights_digest(str(entailment))}"
    mentions = list(csv.DictReader(io.StringIO(unzipped()["mentions.csv"].decode())))
    assert {row["id"] for row in mentions} == {"", *(str(9000 + n) for n in range(len(POSTS)) if n % 4 < 2)}
    assert {row["region"] for row in mentions} == {"region 1", "region 2"}
    for column in ("author", "text", "post"):  # in no order that a hash could give away
        seen = list(dict.fromkeys(int(row[column]) for row in mentions))
        assert seen == list(range(len(seen)))
    for options in ({"method": "paper", "prior": False}, {"by": "week", "drop_copies": True, "until": "2031-05-12"}):
        assert_same(elecbert.voteshare("replication.zip", **options), elecbert.voteshare("out", **options))

    drawn = draw_sample("out", n=100, seed=5).table.to_pylist()
    gold = [row | {"label": TRUTH.get((row["text"], row["target"]), "favor"), "label_2": "favor"} for row in drawn]
    write_csv("Ada Quill.csv", [*gold[:-1], gold[-1] | {"label": "", "label_2": ""}])
    elecbert.run("out", quick=True, limit=150, gold="Ada Quill.csv")
    corrected = exported()
    assert "People labelled a random sample of 99 mentions" in corrected.methods
    assert "The teacher's answers were first fitted to" in corrected.methods
    assert "allowance" not in corrected.methods
    assert corrected.record.commands[1] == "elecbert run study --quick --limit 150 --gold gold.csv"
    assert {"step": "the gold sample", "seed": 5} in corrected.record.seeds
    by_model = exported(gold_model="big")
    assert "was model-labelled, by big" in by_model.methods
    assert not re.search(b"people's|people labelled", b"".join(unzipped().values()).lower())

    elecbert.run("out", model=entailment, limit=200, max_steps=2, gold=False, exclude_authors=["quill1", "quill2"])
    full = exported()
    assert "classified the other posts, and its share was corrected toward the teacher's" in full.methods
    assert "gold" not in full.methods
    assert full.voteshare.left_out["by excluded accounts"]
    assert [one["role"] for one in full.record.models].count("was fine-tuned") == 1
    assert all(one["revision"] for one in full.record.models)


def test_the_recorded_command_gives_the_same_study_and_the_same_page(cli, monkeypatch):
    Path("private").mkdir()
    posts = write_csv(
        "private/it's $5; ok.csv", [post | {"kind": "-a b" * (n % 7 > 0)} for n, post in enumerate(POSTS)]
    )
    election = write("private/e.yaml", json.dumps(CONTEST | {"regions": ["North"]}))
    options = {
        "where": {"kind": "-a b"},
        "prepare": ["lower", "links"],
        "seed": 3,
        "by": ["week", "region"],
        "prior": False,
    }
    first = elecbert.run(posts.resolve(), election.resolve(), "out", config="linear", drop_retweets=True, **options)
    assert "private" not in first.report.html
    assert "a linear model. That model was trained on" in section("Methods")
    page = Path("out/report.html").read_bytes()
    elecbert.report("out")
    assert Path("out/report.html").read_bytes() == page

    (command,) = exported().record.commands
    archive = Path("replication.zip").read_bytes()
    assert command in section("Replication record")
    monkeypatch.chdir("private")
    assert cli(*shlex.split(command)[1:]).status == 0
    assert Path("study/report.html").read_bytes() == page
    assert cli("export", "study").status == 0
    assert Path("replication.zip").read_bytes() == archive
    assert cli("voteshare", "replication.zip", "--json").json()["shares"] == pytest.approx(first.voteshare.shares)


def test_groups_topics_and_a_change_come_from_the_archive_too():
    topics = {"plans": ["plan", "@quillfan"], "praise": ["great", "love"]}
    options = {"by": ["platform,week", "platform"], "topics": topics, "compare": "2031-05-06"}
    elecbert.run(POSTS, CONTEST, "out", quick=True, labeler="vader", **options)
    result = exported()
    assert "change in each share from 2031-05-06 on, split into" in result.methods
    assert "by the VADER lexicon" in result.methods
    assert_same(
        elecbert.voteshare(result, by="month", topics=False), elecbert.voteshare("out", by="month", topics=False)
    )
    with pytest.raises(ElecbertError, match="no column 'replies to'"):
        elecbert.voteshare(result, by="replies to")

    own = elecbert.voteshare("out", by="replies to").groups
    groups = elecbert.export("out", by="replies to").voteshare.groups
    assert groups["replies to 2"].shares == pytest.approx(own["quill1"].shares)
    assert not [name for name, content in unzipped().items() if b"quill" in content]


def test_no_address_key_coder_or_filtered_name_is_recorded(chat, monkeypatch):
    monkeypatch.setenv("ELECBERT_LLM_KEY", "quill-key")
    chat.reply = lambda _: "favor"
    posts = [post | {"label": "favor" * (n < 9), "label_source": "Ada Quill"} for n, post in enumerate(POSTS[:40])]
    options = {"labeler": "llm:/srv/quill/big.gguf", "endpoint": chat.url, "where": "author!=quill3"}
    page = elecbert.run(posts, ELECTION, "out", quick=True, **options).report.html
    record = elecbert.export("out", ids=False).record
    assert "--labeler llm:big.gguf --endpoint HIDDEN --where 'author!=HIDDEN'" in record.commands[0]
    for content in (page.encode(), *unzipped().values()):
        assert not re.search(rb"(?i)quill(?!bridge)|127\.0\.0\.1", content)
    assert not any(row["id"] for row in csv.DictReader(io.StringIO(unzipped()["mentions.csv"].decode())))


def test_a_study_from_the_last_release_says_what_it_does_not_know():
    shutil.copytree(ROOT / "tests/study/run-0.3.0", "old")
    result = exported("old")
    assert (result.record.commands, result.record.versions["elecbert"]) == ([], "0.3.0")
    assert result.record.seeds == [{"step": "the split and the training", "seed": 42}]
    assert "did not record its command or the hashes of its inputs" in unzipped()["README.md"].decode()
    assert not [text for text in read("old/labelled.parquet", "text") if text.encode() in unzipped()["mentions.csv"]]


def test_an_archive_may_be_unpacked_and_what_it_cannot_do_is_refused():
    shutil.copytree(ROOT / "tests/study/run-0.3.0", "old")
    with pytest.raises(ElecbertError, match="is no study"):
        elecbert.export("old/labelled.parquet")
    with pytest.raises(ElecbertError, match="would be replaced"):
        elecbert.export("old", write("mine.zip", "mine"))
    elecbert.export("old")
    for options in ({"exclude_authors": ["ada"]}, {"where": "lang=en"}, {"election": "us2020"}):
        with pytest.raises(ElecbertError, match="has no text or names"):
            elecbert.voteshare("replication.zip", **options)
    files, own = unzipped(), elecbert.voteshare("old")
    shutil.unpack_archive("replication.zip", "unpacked")
    for again in ("unpacked", shutil.make_archive("repacked", "zip", base_dir="unpacked")):
        assert_same(elecbert.voteshare(again), own)
    for name, old, new, message in (
        ("elecbert-archive.json", b'"format_version": 1', b'"format_version": 2', "Upgrade"),
        ("mentions.csv", b"Smith", b"Smyth", "damaged"),
    ):
        with zipfile.ZipFile("other.zip", "w") as archive:
            for one, content in (files | {name: files[name].replace(old, new)}).items():
                archive.writestr(one, content)
        with pytest.raises(ElecbertError, match=message):
            elecbert.voteshare("other.zip")


def test_a_hub_models_revision_is_the_commit_in_the_cache(tmp_path, monkeypatch):
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_CACHE", str(tmp_path))
    write("models--ada--tiny/refs/main", "a" * 40)
    write(f"models--ada--tiny/snapshots/{'a' * 40}/config.json", "{}")
    assert (revision_of("ada/tiny"), revision_of("ada/other")) == (f"commit {'a' * 40}", None)


@given(st.text(min_size=1).filter(lambda text: not text.startswith("-")))
def test_a_shell_reads_back_any_name(text):
    assert shlex.split(command_line("run", [text], {"about": text})) == ["elecbert", "run", text, "--about", text]


def test_a_folder_named_after_a_bundled_election_is_not_its_file():
    Path("us2024").mkdir()
    commands = Commands()
    commands.add("run", ["posts.csv"], {"election": "us2024"})
    assert (commands.lines, commands.files) == (["elecbert run posts.csv --election us2024"], [])
