import re
from html import unescape
from pathlib import Path

import elecbert

ELECTION = {"date": "2031-05-11", "candidates": {"<b>Smith</b>": ["smith"], "Jones": []}}


def test_it_takes_the_stage_before_with_its_election_and_shows_in_a_notebook():
    labelled = elecbert.label(["smith is great", "jones is awful", "jones is good"], election=ELECTION)
    report = elecbert.report(labelled, "out")
    assert report.voteshare.shares == elecbert.voteshare(labelled).shares

    html = report._repr_html_()
    assert "<b>" not in html
    summary = unescape(html.partition("<iframe")[0])
    assert all(sentence in summary for sentence in (report.finding, *report.cautions))
    assert unescape(re.search('srcdoc="([^"]*)"', html)[1]) == Path(report.page).read_text(encoding="utf-8")
