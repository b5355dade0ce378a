import datetime

import pyarrow as pa
import pytest
from helpers import ROOT, write

from elecbert import ElecbertError
from elecbert.config import CONFIGS
from elecbert.election.definition import Election
from elecbert.election.results.result import read_result


@pytest.mark.parametrize(
    ("text", "names"),
    [
        ("BIDEN's plan, or Trump’s?", ["Biden", "Trump"]),
        ("anti-Trump", ["Trump"]),
        ("@joebiden hello", ["Biden"]),
        ("#Biden2020 #donaldtrump", ["Biden", "Trump"]),
        ("#VoteBiden #TRUMP2020", ["Biden", "Trump"]),
        ("#TrumpVirus #bidenharris2020", ["Biden", "Trump"]),
        ("#nevertrump #bidenforpresident", ["Biden", "Trump"]),
        ("Trump2020", ["Trump"]),
        ("a trumpet, #trumpet, #TRUMPET, #strumpet, trumpé", []),
        ("@JoeBidenFan @TrumpWarRoom", []),
        ("https://example.org/trump-news", []),
        (None, []),
    ],
)
def test_whom_a_post_names(text, names):
    election = Election.load("us2020")
    named = election.named_in(pa.array([text], pa.string()))[0]
    assert [name for name, is_named in zip(election.names, named, strict=True) if is_named] == names


@pytest.mark.parametrize(
    ("alias", "naming", "not_naming"),
    [
        ("López Obrador", "viva LOPEZ OBRADOR", "López"),
        ("O'Neil", "O’Neil wins", "Neil"),
        ("a.b (c)", "for a.b (c)!", "axb c"),
        ("Путин", "за #Путин2024", "распутина"),
        ("trump", "我支持Trump當選", "trumpé"),
        ("#maga", "#MAGA2020", "maga"),
        ("賴清德", "我支持賴清德當選", "清德"),
    ],
)
def test_aliases_are_text_not_patterns(alias, naming, not_naming):
    election = Election.load({"date": "2020-01-01", "candidates": {"One": [alias]}})
    assert election.named_in(pa.array([naming, not_naming]))[:, 0].tolist() == [True, False]


def test_a_file_as_people_type_it():
    content = "\ufeffDate: 3 November 2020\r\n\r\nCandidates:\r\n\tYes:\xa0yes, sí\r\n\tNo:\r\n"
    content += "Results:\r\n  yes: 51,4%\r\n  NO: 46.9 %\r\n"
    election = Election.load(write("referendum.yaml", content))
    assert election.date == datetime.date(2020, 11, 3)
    assert election.aliases == {"Yes": ("yes", "sí"), "No": ("No",)}
    assert read_result(election).national.tolist() == pytest.approx([51.4, 46.9])


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("date: 03/11/2020\ncandidates: {A: [a]}", "day or the month first"),
        ("date: 2020-11-03\ncandidates: {A: [@a]}", "line 2.*quote"),
        ("date: 2020-11-03\ncandidates:\n  A:\n    - #a", "hashtag needs quotes"),
        ("date: 2020-11-03\ncandidates: {A: [a], B: [A]}", "alias of both"),
        ("date: 2020-11-03\ncandidates: {A: [a], A: [b]}", "given twice"),
        ("date: 2020-11-03\ncandidats: {A: [a]}", "unknown key 'candidats'"),
        ("- a list", "the file"),
        ("date: 2020-11-03\ncandidates: {A: [a]}\ntimezone: Eastern", "not a time zone"),
        ("date: 2020-11-03\ncandidates: {A: [a]}\nregions: {North: 9}", "seats: 9"),
        ("date: 2020-11-03\ncandidates: {A: [a]}\nregions: {North: [hill], South: [Hill]}", "alias of both"),
    ],
)
def test_mistakes_are_named(content, message):
    with pytest.raises(ElecbertError, match=message):
        Election.load(write("election.yaml", content))


def test_the_manuals_example_loads():
    example = (ROOT / "docs/elections.md").read_text(encoding="utf-8").split("```yaml")[1].split("```")[0]
    assert Election.load(write("election.yaml", example)).regions["Texas"].seats == 38


@pytest.mark.parametrize("path", sorted((CONFIGS / "elections").iterdir()), ids=lambda path: path.stem)
def test_shipped_elections_load_by_name_with_a_result(path):
    assert 94 < read_result(Election.load(path.stem)).national.sum() < 100.001
