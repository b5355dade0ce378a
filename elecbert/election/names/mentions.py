"""Which texts name a candidate. Each alias becomes an RE2 pattern over folded text."""

import re
import unicodedata
from collections.abc import Iterable, Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from elecbert.data.parsing.strings import LINK
from elecbert.election.names.aliases import Alias
from elecbert.election.names.folding import LETTERS, MAY_CHANGE, SMALL_LETTERS, UNSPACED, fold, folded

# The account in `RT @someone:` is the speaker. Some collectors drop the @, and some people the colon.
SPEAKER = r"^[\s\"]*(?:(?:RT|rt)(?: ?@[\w.-]*\w(?:@[\w.-]*\w)?:?| \w+:) *)+"
_NOT_SAID = f"{SPEAKER}|{LINK}"

_WORD = f"[0-9_{LETTERS}]"
_START, _END = f"(?:^|[^0-9_{LETTERS}])", f"(?:$|[^0-9_{LETTERS}])"
_APOSTROPHE = "['’‘`]?"
_GAP = r"[\s._'`\x{2000}-\x{2019}\x{202F}\x{3000}{own}-]*"
# Arabic and Hebrew write "and", "for" and the like as part of the next word.
_CLITICS = {"[\u0620-\u064a]": "[وف]?[بلك]?", "[\u05d0-\u05ea]": "ו?[בלמשכ]?"}
_SPELLED_OUT = str.maketrans({"ä": "ae", "ö": "oe", "ü": "ue", "ø": "oe", "å": "aa", "đ": "dj", "Ö": "Oe", "Ü": "Ue"})
_ROWS_AT_ONCE = 10_000  # folding takes several times the memory of the text


class Matcher:
    """Looks for several groups of aliases at once."""

    def __init__(self, groups: Iterable[Sequence[Alias]]) -> None:
        groups = list(groups)
        self._patterns = ["|".join(map(_pattern, group)) for group in groups]
        words = {_letters(_words(text)[0]) for group in groups for alias in group for text in _spellings(alias)}
        self._hides_a_name = rf"(?:\b(?:RT|rt) ?\S*|{LINK})(?i:{'|'.join(sorted(words))})"

    def __call__(self, texts: pa.Array | pa.ChunkedArray) -> np.ndarray:
        """A row for each text and a column for each group.

        Rewriting a text is far slower than matching it, so only the few that need it are rewritten.
        """
        texts = texts.fill_null("")
        needs_rewriting = np.asarray(pc.match_substring_regex(texts, f"{MAY_CHANGE}|{self._hides_a_name}"))
        found = np.zeros((len(texts), len(self._patterns)), bool)
        found[~needs_rewriting] = self._matches(texts.filter(~needs_rewriting))
        rows, others = np.flatnonzero(needs_rewriting), texts.filter(needs_rewriting)
        for start in range(0, len(rows), _ROWS_AT_ONCE):
            batch = folded(others[start : start + _ROWS_AT_ONCE])
            hiding = pc.match_substring_regex(batch, self._hides_a_name)
            batch = pc.replace_with_mask(batch, hiding, what_is_said(batch.filter(hiding)))
            found[rows[start : start + _ROWS_AT_ONCE]] = self._matches(batch)
        return found

    def _matches(self, texts: pa.Array | pa.ChunkedArray) -> np.ndarray:
        return np.column_stack([np.asarray(pc.match_substring_regex(texts, one)) for one in self._patterns])


def what_is_said(texts: pa.Array | pa.ChunkedArray) -> pa.Array:
    """The texts without their links, and without the account that a retweet repeats."""
    return pc.replace_substring_regex(texts, _NOT_SAID, " ")


def _spellings(alias: Alias) -> list[str]:
    text = unicodedata.normalize("NFC", alias.text)
    spellings = [fold(text), fold(text.translate(_SPELLED_OUT))]  # Söder is also Soeder
    if re.search(f"[{UNSPACED}]", text):
        spellings.append(fold(unicodedata.normalize("NFD", text)))
    return list(dict.fromkeys([*spellings, *map(fold, alias.inflections)]))


def _is_gap(character: str) -> bool:
    return character != "*" and (character in " `" or unicodedata.category(character)[0] in "PZC")


def _words(text: str) -> list[str]:
    return "".join(" " if _is_gap(character) else character for character in text.strip("*")).split() or [text]


def _pattern(alias: Alias) -> str:
    return "|".join(_spelling_pattern(text, alias.case) for text in _spellings(alias))


def _spelling_pattern(text: str, case: str) -> str:
    """An alias as whole words, as a whole handle or hashtag, or as a word inside a hashtag."""
    words = _words(text)
    is_stem = text.endswith("*")
    start, end = "" if text[0] == "*" else _START, "" if is_stem else _END
    if text[0] == "@":
        return f"{start}@(?i:{re.escape(text[1:].rstrip('*'))}){end}"
    if text[0] == "#":
        return _inside_hashtag(words, case, is_stem)
    gap = _GAP.replace("{own}", "".join(rf"\x{{{ord(one):X}}}" for one in sorted(set(text)) if _is_gap(one)))
    if case == "capitals":
        body = gap.replace(r"\s", "").join("[.-]?".join(map(re.escape, word)) for word in words)
    else:
        body = f"(?i:{gap.join(_letters(word, dotted=len(words) > 1) for word in words)})"
    if case == "capitalised":
        body = f"{re.escape(words[0][0].upper())}(?i:{gap.join(map(_letters, [words[0][1:], *words[1:]]))})"
    if re.search(f"[{UNSPACED}]", text) or not any(map(str.isalnum, text)):
        return body
    if len(text) > 3:  # with a letter before it, a shorter name is often another word
        start += next((clitic for script, clitic in _CLITICS.items() if re.match(script, text)), "")
    if end and not words[-1][-1].isdigit():
        end = f"[0-9]*{end}"  # Trump2020
    return f"{start}{body}{end}|{_inside_hashtag(words, case, is_stem)}"


def _letters(word: str, *, dotted: bool = False) -> str:
    """ORourke is also O'Rourke, and JD before a surname is also J.D. An apostrophe near the end is grammar."""
    letters = [f"[{LETTERS}]*" if letter == "*" else re.escape(letter) for letter in word]
    if dotted and len(word) == 2:
        return r"(?:\. ?)?".join(letters)
    return _APOSTROPHE.join(letters[:-2]) + "".join(letters[-2:])


def _inside_hashtag(words: list[str], case: str, is_stem: bool) -> str:
    """#Biden2020, #votebiden and #BidenHarris name Biden; #trumpet does not name Trump."""
    word = "_".join(words).replace("*", "")
    first, last = re.escape(word[0]), re.escape(word[-1])
    middle = re.escape(word[1:-1]).replace("_", "_?")
    after_capital = rf"(?:$|[^{LETTERS}]|[A-Z][{SMALL_LETTERS}])"
    if case == "capitals":
        return rf"#(?:{_WORD}*[0-9_{SMALL_LETTERS}])?{first}{middle}{last}{'' if is_stem else after_capital}"
    if len(word) < 3:
        return rf"#{re.escape(word.title()) if case == 'capitalised' else f'(?i:{re.escape(word)})'}(?:$|[^{LETTERS}])"
    head = rf"#(?:(?:{_WORD}*[0-9_])?(?i:{first})|{_WORD}*{first.upper()})"
    if case == "capitalised":
        head = f"#{_WORD}*{first.upper()}"
    elif len(word) > 4:  # a shorter one ends other words by chance
        head = f"#{_WORD}*(?i:{first})"
    tail = rf"(?:{last.lower()}(?:$|[^{SMALL_LETTERS}]|for)|{last.upper()}{after_capital})"
    if is_stem or last.lower() == last.upper():
        tail = f"(?i:{last})" + ("" if is_stem else f"(?:$|[^{LETTERS}])")
    return f"{head}(?i:{middle}){tail}"
