import datetime

import pytest
from helpers import ROOT, write

from elecbert import ElecbertError
from elecbert.common.config import CONFIGS
from elecbert.election.definition import Election
from elecbert.election.results.result import read_result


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
        ("date: 2020-11-03\ncandidates: {A: [Bo*]}", "too many words"),
        ("date: 2020-11-03\ncandidates: {A: [Núñez], B: [nunez]}", "alias of both"),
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
    example = (ROOT / "docs/reference/elections.md").read_text(encoding="utf-8").split("```yaml")[1].split("```")[0]
    assert Election.load(write("election.yaml", example)).regions["Texas"].seats == 38


@pytest.mark.parametrize("path", sorted((CONFIGS / "elections").iterdir()), ids=lambda path: path.stem)
def test_shipped_elections_load_by_name_with_a_result(path):
    assert 94 < read_result(Election.load(path.stem)).national.sum() < 100.001
