import pyarrow as pa
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from elecbert.text.language import language_of
from elecbert.text.other_languages import are_in_other_languages, languages_of

POSTS = {
    "en": "I will not vote for Varnell because she never keeps a promise",
    "es": "No pienso votar por Varnell porque nunca cumple lo que promete a la gente",
    "de": "Ich werde Varnell nicht wählen, weil sie ihre Versprechen nie hält",
    "tl": "Hindi ko iboboto si Varnell dahil hindi niya tinutupad ang mga pangako niya",
    "id": "Saya tidak akan memilih Varnell karena dia tidak pernah menepati janjinya",
    "ru": "Я не буду голосовать за Варнелл, она никогда не держит слово",
    "ja": "バーネルには投票しません",
}


def others(texts, languages, tags=None):
    return are_in_other_languages(pa.array(texts, pa.string()), languages, tags and pa.array(tags)).tolist()


@pytest.mark.parametrize("language", POSTS)
def test_only_posts_in_the_known_language_are_kept(language):
    assert language_of(POSTS[language]) == language
    assert others(POSTS.values(), [language]) == [code != language for code in POSTS]


@pytest.mark.parametrize(
    ("text", "language"),
    [
        ("Varnell 2030!!! 🔥🔥", "en"),
        ("Giuseppina Oduyanova", "en"),
        ("@ina #VarnellPresidenta https://example.org/elecciones-generales", "en"),
        ("Varnell slams Oduya tax plan", "en"),
        ("Grabe si Varnell, she is the best talaga sa lahat ng kandidato", "en"),
        ("Grabe si Varnell, she is the best talaga sa lahat ng kandidato", "tl"),
        ("Kerajaan Varnell gagal menunaikan janji pilihan raya kerana rasuah", "id"),
        ("Aku ora arep milih Varnell amarga dheweke ora tau netepi janjine", "id"),
        ("", "en"),
        (None, "en"),
    ],
)
def test_short_mixed_and_closely_related_posts_are_kept(text, language):
    assert others([text], [language]) == [False]


def test_a_tag_is_trusted_for_a_known_language_and_checked_for_another():
    texts = [POSTS["es"], POSTS["es"], POSTS["en"], "qué pena", "qué pena", "Varnell"]
    assert others(texts, ["en"], ["EN-gb", None, "es", "es", "und", "de"]) == [False, True, False, True, False, False]
    assert others([POSTS["en"]], ["id"], ["in"]) == [False]


@pytest.mark.parametrize(
    ("counts", "languages"),
    [
        ({"tl": 120, "en": 80}, ["tl", "en"]),
        ({"en": 194, "es": 3, "de": 3}, ["en"]),
        ({"en": 180, "es": 20}, ["en", "es"]),
        ({}, []),
    ],
)
def test_stray_posts_do_not_add_a_language(counts, languages):
    texts = [POSTS[code] for code, count in counts.items() for _ in range(count)]
    assert languages_of(pa.array(texts, pa.string())) == languages


def test_posts_that_are_too_short_have_no_language():
    assert languages_of(pa.array(["👍", "ok", "Varnell", POSTS["es"]])) == []


@settings(max_examples=25, derandomize=True, deadline=None)
@given(
    st.lists(st.none() | st.text("aé я語#@1 \n😀") | st.sampled_from(list(POSTS.values())), max_size=8),
    st.integers(0, 8),
)
def test_a_posts_verdict_does_not_depend_on_its_batch(texts, cut):
    chunked = pa.chunked_array([texts[:cut], texts[cut:]], pa.large_string())
    assert are_in_other_languages(chunked, ["en"]).tolist() == [others([text], ["en"])[0] for text in texts]
