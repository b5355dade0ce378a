"""Where in a row people's names may be.

Exports call such columns anything, in any language. So every short text counts as a name, in any column or nested
field, unless its key says that it is something else. A wrong guess hides a word, and cannot show one.
"""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache

import pyarrow as pa
import pyarrow.compute as pc

from elecbert.data.parsing.strings import name_key

_NOT_NAMES = re.compile(
    r"(text|tweets?|content|body|message|comment|description|bio|hashtags?|topic|query|keywords?|lang|language"
    r"|location|place|region|state|country|city|url|link|date|time|createdat|postid|target|candidate|party)$"
    r"|^(id|idstr|title|label|prediction)$"
)
_LONGEST_NAME = 64
_SHARE_SHORT = 0.9
_STRING = r"""(?:"(?:[^"\\]|\\.)*+"|'(?:[^'\\]|\\.)*+')"""
# A key and its value if that is a string, or else an item of a list: in JSON, or as Python prints a dict.
_ENTRY = re.compile(rf"({_STRING})(\s*:\s*)?({_STRING})?")


def possible_names(table: pa.Table) -> Iterator[pa.Array]:
    """The distinct names of each column. The columns that the text, target and region came from hold none."""
    originals = [table[name] for name in ("text", "target", "region") if name in table.column_names]
    for name, column in zip(table.column_names, table.columns, strict=True):
        if name == "author" or not (any(map(column.equals, originals)) or _holds_numbers(column)):
            yield from _under(name, column.combine_chunks())


def _holds_numbers(column: pa.ChunkedArray) -> bool:
    """Quick to tell, and true of most columns of a wide file."""
    return column.type == pa.string() and not pc.any(pc.match_substring_regex(column, "[^0-9.,+-]")).as_py()


def _under(key: str, values: pa.Array) -> Iterator[pa.Array]:
    if pa.types.is_dictionary(values.type):
        yield from _under(key, values.dictionary)
    elif pa.types.is_struct(values.type):
        for field, inner in zip(values.type, values.flatten(), strict=True):
            yield from _under(field.name, inner)
    elif pa.types.is_map(values.type):
        yield from _under(key, values.items)
    elif pa.types.is_nested(values.type):
        yield from _under(key, values.flatten())
    elif values.type in (pa.string(), pa.large_string(), pa.string_view()):
        yield from _in_strings(key, values.cast(pa.string()).drop_null())


def _in_strings(key: str, values: pa.Array) -> Iterator[pa.Array]:
    is_nested = pc.or_(pc.starts_with(values, "{"), pc.starts_with(values, "["))
    if is_nested.true_count:
        yield pa.array(set(_in_nested_text(key, pc.unique(values.filter(is_nested)).to_pylist())), pa.string())
    if _may_hold_names(key):
        values = pc.unique(values)
        values = values.filter(pc.invert(pc.match_substring_regex(values, r"""^[{\[]+\s*["']""")))
        names = pc.split_pattern_regex(values, "[,;|]").flatten()
        is_short = pc.less_equal(pc.utf8_length(names), _LONGEST_NAME)
        if is_short.true_count >= _SHARE_SHORT * len(names) or key == "author":  # else it is prose
            yield names.filter(is_short)


def _in_nested_text(column: str, texts: list[str]) -> Iterator[str]:
    for first, colon, second in {entry for text in texts for entry in _ENTRY.findall(text)}:
        key, value = (first, second) if colon else (column, first)
        if value and _may_hold_names(key) and len(name := _unquoted(value)) <= _LONGEST_NAME:
            yield name


def _unquoted(string: str) -> str:
    with suppress(ValueError):
        return json.loads(string).encode(errors="replace").decode() if "\\" in string else string[1:-1]
    return string[1:-1]


@lru_cache(maxsize=4096)
def _may_hold_names(key: str) -> bool:
    return not _NOT_NAMES.search(name_key(key))
