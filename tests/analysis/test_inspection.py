import json

import numpy as np
import pyarrow as pa
import pytest
import yaml
from helpers import write, write_csv

import elecbert
from elecbert.analysis.sketches import DistinctCount, Reservoir, TopCounts
from elecbert.data.tables import text_hashes

ELECTION = {"date": "2030-05-05", "candidates": {"Inara Varnell": [], "CRUX": [], "Oduay": []}}
POSTS = [
    {"text": text, "author": author, "created_at": day, "lang": lang}
    for text, author, day, lang in [
        ("Varnell and Crux met today", "edda", "2030-05-01", "en"),
        ("Varnell and Crux met today", "edda", "2030-05-02", "en-GB"),
        ("RT @InaraVarnell: vote for Oduya", "edda", "2030-05-03", "en"),
        ("I like Inara \x1b[2J a lot", "noor", "2030-05-06", "in"),
    ]
]


def test_what_is_counted():
    found = elecbert.inspect(POSTS, ELECTION)
    assert (found.rows, found.retweets, found.copies) == (4, 1, 1)
    assert (found.first_day, found.last_day, found.after_election_day) == ("2030-05-01", "2030-05-06", 1)
    assert (found.authors, found.top_authors) == (2, {"edda": 3, "noor": 1})
    assert found.languages == {"en": 75, "id": 25}
    assert found.mentions == {"Inara Varnell": 2, "CRUX": 2, "Oduay": 0}
    assert (found.naming_several, found.naming_nobody) == (2, 2)
    uses = found.aliases["Inara Varnell"]
    assert (uses["Inara Varnell"].posts, uses["Varnell"].posts, uses["Varnell"].examples) == (0, 2, [POSTS[0]["text"]])
    assert found.suggested_aliases == {"Inara Varnell": ["Inara"], "CRUX": [], "Oduay": ["Oduya"]}
    assert "Oduay: Oduya +1" in found.brief()


def test_the_printed_aliases_can_be_pasted():
    pasted = yaml.safe_load("candidates:" + str(elecbert.inspect(POSTS, ELECTION)).split("candidates:")[1])
    again = elecbert.inspect(POSTS, ELECTION | pasted)
    assert again.mentions == {"Inara Varnell": 3, "CRUX": 2, "Oduay": 1}
    assert "\x1b" not in str(again)


def test_a_post_with_a_row_for_each_target_counts_once():
    found = elecbert.inspect(elecbert.label(POSTS, election=ELECTION).table, ELECTION)
    assert (found.rows, found.posts, found.copies, found.naming_several) == (6, 4, 1, 2)


def test_languages_are_identified_where_no_column_gives_them():
    found = elecbert.inspect(["This is what they want", "Ich finde diese Kandidatin wirklich gut", "ok", "Go!"])
    assert found.languages == {"und": 50, "en": 25, "de": 25}
    assert "Dates: none" in found.brief()


def test_the_command(cli):
    write("e.yaml", json.dumps(ELECTION))
    found = json.loads(cli("inspect", write_csv("posts.csv", POSTS), "--election", "e.yaml", "--json").out)
    assert (found["rows"], found["mentions"]["CRUX"], found["suggested_aliases"]["Oduay"]) == (4, 2, ["Oduya"])
    assert found["columns"].items() >= {"text": "text", "author": "author"}.items()
    assert found["column_reasons"]["text"]


def test_summaries_stay_near_the_truth_past_their_size():
    values = pa.chunked_array([[str(n if n % 4 else 0) for n in range(40_000)]])
    distinct, top, sample, in_one_batch = DistinctCount(2000), TopCounts(100), Reservoir(500), Reservoir(500)
    for start in range(0, len(values), 3000):
        batch = values[start : start + 3000]
        distinct.add(text_hashes(batch)), top.add(batch), sample.add(batch)
    in_one_batch.add(values)
    assert distinct.total() == pytest.approx(30_000, rel=0.07)
    assert top.most_common(1) == {"0": 10_000}
    assert sample.texts == in_one_batch.texts
    assert np.mean(np.asarray(sample.texts.cast(pa.int64()))) == pytest.approx(15_000, rel=0.1)
