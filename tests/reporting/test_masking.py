import json

import pyarrow as pa
import pytest
from helpers import ELECTION
from hypothesis import given, settings
from hypothesis import strategies as st

from elecbert.election.definition import Election
from elecbert.reporting.privacy.languages import Languages
from elecbert.reporting.privacy.masking import plain_text, without_addresses, without_names
from elecbert.reporting.privacy.name_columns import possible_names
from elecbert.reporting.privacy.name_index import NameIndex

CONTEST = Election.load(ELECTION)
ENGLISH = Languages([])


def masked(texts, *tables):
    index = NameIndex()
    for table in tables:
        for names in possible_names(pa.table(table)):
            index.add(names)
    return without_names(without_addresses(list(map(plain_text, texts)), CONTEST), index, CONTEST, ENGLISH)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("@annsmith, not @AnnSmithFan.", "@annsmith, not @…."),
        ("cc @nell.bsky.social,@@tom-7, ＠kit and u/kit", "cc @…,@…, @… and @…"),
        ("thanks @ nell_q, and @ annsmith", "thanks @…, and @ annsmith"),
        ("RT nell: so true RT Kit Q. Vale: yes, my art: no", "RT @…: so true RT @…: yes, my art: no"),
        ("nell[at]host[dot]example or nell (dot) q (AT) host.example!", "@… or @…!"),
        ("nell at host dot example, nell@host[.]example, nell @ host.example", "@…, @…, @…"),
        ("look at this. Meet at noon", "look at this. Meet at noon"),
        ("write to nell.q+x@example.org", "write to @…"),
        ("see https://example.org/nell and x.com/nell/status/1", "see [link] and [link]"),
        ("twitch.tv/nell, HTTPS://X.COM/Nell and/or @राहुल", "[link] [link] and/or @…"),
        (
            "81,268,908 @ 9 on 2031-05-11, 11.05.2031, 2027-2031 &amp; on…",
            "81,268,908 @ 9 on 2031-05-11, 11.05.2031, 2027-2031 & on…",
        ),
        ('<p class="x">a<BR/><a rel="me" href="/n">@<span>nell</span></a></p>b &lt;b&gt;c <img src="x', "a @… b c"),
        ("1 < 2 and a <b or c> d <3", "1 < 2 and a <b or c> d <3"),
    ],
)
def test_addresses_and_tags_go_and_the_rest_stays(text, expected):
    assert masked([text]) == [expected]


@pytest.mark.parametrize(
    "number",
    [
        *("+1 (555) 010-9999", "555.010.9999", "555-0199", "5550109999", "(555) 010 – 9999", "1-800-555-VOTE"),
        *("06 39 98 12 34", "06.39.98.12.34", "030/23125 000", "+44 (0)20 7946 0000", "0812-0000-0000"),
        *("５５５－０１０－９９９９", "٠٥٥٥٠١٠٩٩٩", "555\u00a0010\u20119999"),
    ],
)
def test_a_phone_number_is_masked_however_it_is_spelled(number):
    assert masked([f"call {number} now", f"tel:{number}!"]) == ["call [number] now", "tel:[number]!"]


@pytest.mark.parametrize(
    ("name", "text", "expected"),
    [
        ("Maud Quill", "MAUD QUILL's view, maud's, or Quill's", "@…'s view, @…'s, or @…'s"),
        ("𝓜𝓪𝓾𝓭 Quíll 🌸 | nurse", "ask maud quill, #MaudQuill #firemaudquill", "ask @…, @… @…"),
        ("maud_okafor99", "Okafor and maudokafor", "@… and @…"),
        ("Rose Baker", "rose baker said", "@… said"),
        ("Great Dane", "Great plan, great rally, a great day", "Great plan, great rally, a great day"),
        ("Will Hope", "we will hope, and hope, says Will Hope", "we will hope, and hope, says @…"),
        ("patriot1776", "a patriot, a patriot, not patriot1776", "a patriot, a patriot, not @…"),
        ("Maud Smith", "Smith and Maud Smith", "Smith and @… Smith"),
        ("山田太郎", "私は山田太郎です 選挙", "@… 選挙"),
        ("9", "at 9", "at 9"),
    ],
)
def test_a_name_is_masked_in_whole_and_in_part_but_ordinary_words_stay(name, text, expected):
    assert masked([text], {"author": [name]}) == [expected]


@pytest.mark.parametrize(
    "columns",
    [
        {"Nama Pengguna": ["Zoë Okafor"]},
        {"from": pa.array(["Zoë Okafor"]).dictionary_encode()},
        {"mentions": [", ".join(["Somebody Else"] * 6 + ["Zoë Okafor"])]},
        {"user": [{"profile": {"first": "Zoë", "last": "Okafor", "location": "Ohio"}}]},
        {"replies": [[{"by": "Zoë Okafor", "text": "Ohio"}]]},
        {"raw": [json.dumps({"n": 1, "text": 'a "b": Ohio', "user": {"displayName": "Zoë Okafor"}})]},
        {"raw": [str({"n": None, "location": "Ohio", "people": ["Zoë Okafor"]})]},
        {"sender": ["[VIP] Zoë Okafor"], "user_location": ["Ohio"], "hashtags": ["Ohio"]},
    ],
)
def test_names_are_found_in_any_column_and_at_any_depth(columns):
    assert masked(["Zoe met Okafor in Ohio"], columns) == ["@… met @… in Ohio"]


@settings(max_examples=10, deadline=None, derandomize=True)
@given(st.lists(st.text(), max_size=3), st.text("bcdfgkxzé", min_size=6, max_size=12))
def test_no_name_is_missed_whatever_comes_with_it(others, surname):
    name = f"Maud Q{surname}"
    assert masked([*others, f"by q{surname}"], {"author": others or [None]}, {"name": [name, *others]})[-1] == "by @…"
