import pytest
from helpers import ELECTION

from elecbert.election.definition import Election
from elecbert.reporting.privacy.masking import Mask


@pytest.mark.parametrize(
    ("text", "masked"),
    [
        ("@annsmith, not @AnnSmithFan.", "@annsmith, not @…."),
        ("cc @nell.bsky.social,@@tom-7 and u/kit", "cc @…,@… and @…"),
        ("write to nell.q+x@example.org or +1 (555) 010-9999", "write to @… or [number]"),
        ("see https://example.org/nell and x.com/nell/status/1", "see [link] and [link]"),
        ("twitch.tv/nell, HTTPS://X.COM/Nell and/or @राहुल", "[link] [link] and/or @…"),
        ("MAUD QUILL's view, not Maud's", "@…'s view, not Maud's"),
        (
            "Smith got 81,268,908 votes @ 9 on 2031-05-11 &amp; the rest",
            "Smith got 81,268,908 votes @ 9 on 2031-05-11 & the rest",
        ),
    ],
)
def test_private_people_are_masked_and_the_rest_stays(text, masked):
    assert Mask(Election.load(ELECTION), ["Maud Quill", "smith", "The", "9"], ["the"])(text) == masked
