"""Text as names are looked for in it: plain letters in their own case, with no accents and no fancy alphabets."""

import re
import unicodedata
from functools import cache

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

# What counts as a letter once text is folded: the scripts that space their words. With Unicode's own classes, RE2
# is many times slower.
LETTERS = r"A-Za-z\x{80}-\x{DFF}\x{10A0}-\x{177F}\x{1E00}-\x{1FFF}"
SMALL_LETTERS = r"a-z\x{3AC}-\x{3CE}\x{430}-\x{45F}\x{561}-\x{587}"
# Thai, Lao, Burmese, Khmer, Japanese, Chinese and Korean put no space after a name.
UNSPACED = "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u4e00-\u9fff\uac00-\ud7af"

# Emoji, curly quotes and the basic Cyrillic letters are outside these blocks, so most posts need no folding.
MAY_CHANGE = (
    r"[\x{80}-\x{40F}\x{450}-\x{DFF}\x{10A0}-\x{177F}\x{1C90}-\x{1FFF}\x{2100}-\x{214F}\x{249C}-\x{24E9}"
    r"\x{FB00}-\x{FDFF}\x{FE70}-\x{FFEF}\x{1D400}-\x{1D7FF}\x{1F110}-\x{1F189}]"
)
# Letters that are typed for one another in Arabic and Persian, stand-ins for an apostrophe, and invisible fillers.
_SAME = (
    dict(zip("ىیکةٱ", "ييكها", strict=True)) | dict.fromkeys("ʼʻʿʾ´", "'") | dict.fromkeys("\xad\u0640\u093c\u09bc", "")
)
# How quotes, dashes, emoji and no-break spaces begin in UTF-8 that was once read as Windows-1252.
_MISDECODED = ("â€", "â\x80", "ðŸ", "ð\x9f", "Â\xa0")
_FIRST_INDIC = 0x900  # from here on, a combining mark is a vowel and not an accent


def fold(text: str) -> str:
    return folded(pa.array([text]))[0].as_py()


def folded(texts: pa.Array | pa.ChunkedArray) -> pa.Array:
    """All texts as one array of code points, which is many times faster than `str.translate`."""
    if not len(texts):
        return pa.array([], pa.string())
    joined = "\0".join([text.replace("\0", " ") for text in texts.fill_null("").to_pylist()])
    joined = joined.replace("и\u0306", "й")
    for garbled in _MISDECODED:
        joined = joined.replace(garbled, " ") if garbled[0] in joined else joined
    points = np.frombuffer(joined.encode("utf-32-le"), np.uint32).astype(np.intp)
    is_present = np.zeros(points.max(initial=0) + 1, bool)
    is_present[points] = True
    table, of_other_length = np.arange(len(is_present), dtype=np.uint32), {}
    for character in map(chr, np.flatnonzero(is_present)):
        if len(plain := _plain(character)) == 1:
            table[ord(character)] = ord(plain)
        else:
            of_other_length[character] = plain
    joined = str(table.take(points).data, "utf-32-le")
    for character, plain in of_other_length.items():
        joined = joined.replace(character, plain)
    return pc.split_pattern(pa.array([joined]), "\0").values


@cache
def _plain(character: str) -> str:
    if character.isascii() or character in "йЙ" or character in _SAME:
        return _SAME.get(character, character)
    kind = unicodedata.category(character)
    if "LATIN" in unicodedata.name(character, ""):  # ł, ø, ß, ı and Ⓑ have no accent to take off
        from anyascii import anyascii

        return anyascii(character)
    if kind[0] == "M":
        return character if _FIRST_INDIC <= ord(character) < 0x1AB0 or "\u3099" <= character <= "\u309a" else ""
    if kind[0] == "L" or kind == "Nd" or character in "＠＃":
        parts = unicodedata.normalize("NFKD", character)
        return character if parts == character else unicodedata.normalize("NFC", "".join(map(_plain, parts)))
    return " " if re.match(r"[\x80-\u0dff\u10a0-\u177f\u1e00-\u1fff]", character) else character
