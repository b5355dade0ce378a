import html

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from elecbert.data.parsing.markup import html_to_text, rich_text_to_text

TOOT = (
    '<p><span class="h-card"><a href="https://a.example/@bo">@<span>bo</span></a></span> see '
    '<a href="https://b.example/long"><span class="invisible">https://</span><span>b.example/</span>'
    '<span class="invisible">long</span></a></p><p>Vote!<br /><a href="/tags/x">#<span>Varnell</span></a></p>'
)


@pytest.mark.parametrize(
    ("markup", "text"),
    [
        (TOOT, "@bo see https://b.example/long\nVote!\n#Varnell"),
        ("<p></p>", ""),
        ("<b>Q&amp;A</b>: I <3 it, 1 < 2 <![yes]", "Q&A: I <3 it, 1 < 2 <![yes]"),
        ('<style>p {}</style>sad <img class="emoji" alt="💔"><img alt="a photo">', "sad 💔"),
    ],
)
def test_html_is_what_a_reader_saw(markup, text):
    assert html_to_text(markup) == text


@settings(derandomize=True, max_examples=50)
@given(st.text("ab <>&;#\"'é😀"))
def test_escaped_text_comes_back(text):
    assert html_to_text(f"<p>{html.escape(text)}</p>") == text.strip()


@pytest.mark.parametrize(
    "value", ["go Edda", ["go ", {"type": "bold", "text": "Edda"}], {"runs": [{"text": "go "}, {"text": "Edda"}, {}]}]
)
def test_pieces_are_joined(value):
    assert rich_text_to_text(value) == "go Edda"
