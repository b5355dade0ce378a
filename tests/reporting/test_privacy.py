import re
from pathlib import Path

import pyarrow as pa
import pytest
from helpers import ELECTION

import elecbert
from elecbert.election.definition import Election
from elecbert.estimation.options import ShareSettings
from elecbert.estimation.vote_share import classified_posts
from elecbert.reporting.evidence import corpus
from elecbert.reporting.evidence.gathering import gather
from elecbert.reporting.evidence.vocabulary import masked_posts


def evidence_of(rows, election=None):
    rows = [{"label": "positive"} | row for row in rows]
    return gather(classified_posts(rows, election and Election.load(election), None, {}), ShareSettings(), [])


def words_of(rows):
    return {word for post in masked_posts(evidence_of(rows).corpus, None) for word in post.shown_words}


def many(count, text="zorblax rally {n}", author="u{n}", **columns):
    row = {"text": text, **columns} | ({"author": author} if author else {})
    return [{key: value.format(n=n) for key, value in row.items()} for n in range(count)]


@pytest.mark.parametrize(
    ("rows", "shown"),
    [
        (many(5), {"zorblax", "rally"}),
        (many(4), set()),
        (many(60, author="one"), set()),
        (many(60, "RT @first{n}: zorblax rally https://t.co/{n}"), set()),
        (many(60, "RT @one: zorblax rally {n}"), set()),
        (many(60, "@friend{n} ZORBLAX rally!"), set()),
        (many(30, is_retweet="true"), {"rally"}),
        (many(30, author=None), {"rally"}),
        (many(50, author=None), {"zorblax", "rally"}),
        (many(60, "zorblax rally", author=None), set()),
        (many(5, '<p class="post">rally<br>{n}</p> <span style="bold">5550199</span> &lt;div&gt;'), {"rally"}),
    ],
)
def test_a_word_needs_several_people_who_wrote_it_themselves(rows, shown):
    assert words_of(rows) == shown


def test_a_name_is_masked_though_its_owner_is_not_in_the_sample(monkeypatch):
    monkeypatch.setattr(corpus, "SAMPLE_ROWS", 20)
    rows = [*many(300, "okafor zorblax {n}", name="Somebody"), {"text": "", "author": "x", "name": "Zoe Okafor"}]
    assert words_of(rows) == {"zorblax"}


def test_a_region_needs_several_authors_or_many_texts():
    def regions(*groups):
        return evidence_of([row | {"target": "Smith"} for group in groups for row in group], ELECTION).regions_shown

    home = many(30, author="one", region="12 Elm Row")
    assert regions(many(5, region="North"), many(4, region="South"), home, many(9, region="555-0199")) == {"North"}
    assert regions(many(50, author=None, region="North"), many(30, author=None, region="12 Elm Row")) == {"North"}
    assert regions(many(5, author=None, region="Ohio"), many(9, "same", None, region="Utah")) == {"Ohio"}


def test_a_region_that_holds_somebodys_name_is_not_shown_unless_it_is_official():
    regions = ("Maud Quill", "c/o maud quill", "Ohio", "North", "South", "East Quill", "West")
    rows = [row for region in regions for row in many(9, target="Smith", provinsi=region, nickname="Ohio")]
    rows[0]["nickname"] = "Maud Quill"
    posts = classified_posts(
        [row | {"label": "positive"} for row in rows],
        Election.load(ELECTION | {"country": "ID"}),
        None,
        {"region_column": "provinsi"},
    )
    assert gather(posts, ShareSettings(), []).regions_shown == {"North", "South", "East Quill", "West"}
    ohio = evidence_of(many(9, target="Smith", region="Ohio", nickname="Ohio"), ELECTION)
    assert ohio.regions_shown == {"Ohio"}


def test_with_no_election_a_target_that_may_be_a_person_is_not_shown():
    rows = [
        *many(5, target="Smith"),
        *many(4, target="Rare"),
        *many(9, "one text", target="Viral"),
        *(row for target in ("@nell", "nosy_nell", "zed99", "Maud Quill", "lurker") for row in many(9, target=target)),
        *many(9, "@Kit no {n}", target="kit"),
        {"text": "", "author": "lurker", "nickname": "Maud Quill"},
    ]
    assert list(evidence_of(rows).colours) == ["Smith"]


def test_nothing_private_is_in_the_page_or_beside_it():
    rows = many(
        12,
        "Smith is great, says Maud Quill to @nosy_nell on 555.010.9999, and I agree {n}",
        "poster{n}",
        id="tweet77{n}",
        region="North",
        label="positive",
        label_source="coder@example.org",
    )
    rows[0] |= {"region": "12 Elm Row", "text": "Jones, my neighbour Okafor", "label": "neutral"}
    table = pa.Table.from_pylist([row | {"user": {"name": "Maud Quill"}} for row in rows])
    prior = Path("secret/polls.csv")
    prior.parent.mkdir()
    prior.write_text("region,candidate,votes\nNorth,Smith,5\nNorth,Jones,4\n")
    report = elecbert.report(table, "out", election=ELECTION, prior=prior)
    files = [Path(report.page), *(Path(report.figures, name) for name in report.files)]
    written = re.sub('base64,[^"]*', "", "".join(path.read_text(encoding="utf-8") for path in files))
    assert not re.findall(
        "maud|quill|nosy|okafor|elm row|poster[0-9]|tweet77|coder@|010.9999|secret|I agree", written, re.I
    )
    for said in (">great<", "North", "could point to a person: 1 of 2", "The prior comes from polls.csv"):
        assert said in written
