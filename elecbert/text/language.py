"""A post's language, and whether it is surely not English, which VADER would wrongly call neutral."""

import re
from collections.abc import Collection, Container, Iterable
from functools import cache
from typing import Any

from elecbert.data.parsing.strings import LINK

# Frequent in English and rare in other languages. They settle most posts without the identifier.
_TELLING = frozenset(
    """the and you that this with have are not they what his him from would about your who how their been were has
    but she our out why when just can't don't it's i'm if it be is of for there them than because should get got like
    can more now new one says said after over dont know think people going want need only these those into still never
    right make did does had say see gonna voting voted wins won't didn't doesn't he's all up by my its""".split()
)
_COMMON = _TELLING.union("go to vote votes president election will was her yes u ur".split())
_NOT_WORDS = re.compile(rf"{LINK}|[@#&]\w+|\brt\b|[^\w\s'\u0300-\u0eff]|\d")
_FULL_NAME = re.compile(r"(?<!\S)[A-Z][a-z]{3,} [A-Z][a-z]{3,}\b")
_LETTER = re.compile("[a-z]")  # as in S P A C E D words
# How likely English may be, relative to the likeliest language: with an English word in sight, and with none.
_ODDS_DESPITE_ENGLISH_WORDS, _ODDS = 0.002, 0.1
_FEWEST_BYTES, _ENOUGH_CHARACTERS = 15, 1000
# The identifier starts from even odds, so slang and names often look like Latin or Ligurian to it.
_RARE = 0.1
# Within each group, it cannot tell one informal post from another, or people mix them in one sentence.
_RELATIVES = [
    set(group.split()) for group in ("id ms jv", "tl bcl", "hr bs sr", "no nn da", "zh yue wuu", "ar ary arz", "zu xh")
]

NO_LANGUAGE = "und"
_NO_LANGUAGE = {"und", "zxx", "art", "mul", "qam", "qct", "qht", "qme", "qst", "nan", "na", "unk"}


def tag_is_foreign(tag: str | None) -> bool | None:
    """What a `lang` value says, or None if it is neither English nor a language's code."""
    match = re.match(r"\W*(english|[a-z]{2,3})(?![a-z])", (tag or "").lower())
    return None if not match or match[1] in _NO_LANGUAGE else match[1] not in ("en", "eng", "english")


def language_of_tag(tag: str) -> str:
    """`en` for `en-GB` or `English`. Twitter still writes the codes that Indonesian and Hebrew had until 1989."""
    code = re.split("[-_]", tag.strip().lower())[0]
    code = {"english": "en", "eng": "en", "fil": "tl", "nb": "no", "in": "id", "iw": "he"}.get(code, code)
    return code if code and code not in _NO_LANGUAGE else NO_LANGUAGE


def language_of(text: str) -> str:
    """The likeliest language, where there are enough words to tell."""
    words = plain_words(text)
    if words and 5 * len(_TELLING.intersection(words)) >= len(words):
        return "en"
    if not is_long_enough(words):
        return NO_LANGUAGE
    if (code := _identifier().classify(" ".join(words))[0]) in _widespread():
        return code
    likelihood = _likelihoods(words)
    return max(likelihood, key=likelihood.__getitem__)


def plain_words(text: str) -> list[str]:
    """Without links, handles, hashtags, numbers and full names, which are the same in every language."""
    return _NOT_WORDS.sub(" ", _FULL_NAME.sub(" ", text[:_ENOUGH_CHARACTERS]).lower()).split()


def is_long_enough(words: list[str]) -> bool:
    """In bytes, since a Chinese character says as much as several letters."""
    return len(" ".join(words).encode()) >= _FEWEST_BYTES


def odds_of(languages: Collection[str], words: list[str]) -> float:
    """How likely the words are in one of `languages`, or in none at all, relative to the likeliest language."""
    if _identifier().classify(" ".join(words))[0] in languages:  # much quicker than ranking them all
        return 1
    likelihood = _likelihoods(words)
    return max(likelihood.get(code, 0) for code in (NO_LANGUAGE, *languages)) / max(likelihood.values())


def _likelihoods(words: list[str]) -> dict[str, float]:
    """For each language, relative to the others."""
    found, widespread = dict(_identifier().rank(" ".join(words))), _widespread()
    found["en"] += found.pop("pcm")  # informal English is often taken for Nigerian Pidgin
    found[NO_LANGUAGE] = found.pop("zxx")
    return {code: value if code in widespread else _RARE * value for code, value in found.items()}


@cache
def telling_words(language: str) -> frozenset[str]:
    """Frequent words that only the language and its close relatives have. Empty if there is no list for it."""
    if language == "en":
        return _TELLING
    import stopwordsiso

    others = stopwordsiso.stopwords(stopwordsiso.langs() - with_relatives([language]))
    return frozenset(word for word in stopwordsiso.stopwords(language) - others if len(word.encode()) > 1)


def with_relatives(languages: Iterable[str]) -> set[str]:
    own = set(languages)
    return own.union(*(group for group in _RELATIVES if group & own))


@cache
def _widespread() -> frozenset[str]:
    """A published list of stop words is a fair sign that many people post in a language."""
    import stopwordsiso

    return (stopwordsiso.langs() | {NO_LANGUAGE, "sr", "mk"}) - {"la", "eo", "br"}


def is_foreign(text: str, lexicon: Container[str]) -> bool:
    text = text[:_ENOUGH_CHARACTERS]
    tokens = text.lower().split()
    if 16 * len(_TELLING.intersection(tokens)) >= len(tokens):
        return False
    text = _FULL_NAME.sub(" ", text).lower()
    words = [word for word in _NOT_WORDS.sub(" ", text).split() if word in _COMMON or not _LETTER.fullmatch(word)]
    english = sum(word in _COMMON or (len(word) > 3 and word in lexicon) for word in words)
    if 4 * english >= len(words):
        return False
    if _identifier().classify(" ".join(words))[0] == "en":  # much quicker than ranking them all
        return False
    ranking = _identifier().rank(" ".join(words))
    likelihood = dict(ranking)
    # Informal English is often taken for Nigerian Pidgin, and a string of names for no language.
    odds = max(likelihood["en"], likelihood["pcm"], likelihood["zxx"]) / ranking[0][1]
    return odds < (_ODDS_DESPITE_ENGLISH_WORDS if english or len(words) < 3 else _ODDS)


@cache
def _identifier() -> Any:
    from py3langid.langid import MODEL_FILE, LanguageIdentifier

    return LanguageIdentifier.from_model_file(MODEL_FILE, norm_probs=True)
