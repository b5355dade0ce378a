"""Finding the known columns under their usual names, and giving them their standard ones."""

import json
import re
from collections.abc import Mapping
from typing import cast

import pyarrow as pa
import pyarrow.compute as pc

from elecbert.data.options import ReadOptions
from elecbert.data.parsing.strings import name_key
from elecbert.data.tables import HOLDS_JSON, as_text, is_blank, unused_name, with_column
from elecbert.errors import ElecbertError, listing

# Best first. Names in one group are equally good, so finding two of them is ambiguous.
_USUAL_NAMES = {
    "text": (
        "text",
        "fulltext",
        "textoriginal",
        "tweet tweettext tweetcontent tweetbody content rawcontent textdisplay comment commenttext commentbody body "
        "message post posttext postcontent caption sentence komentar teks",
        "tweets comments posts",
    ),
    "label": ("label", "sentiment stance sentimen sentimentlabel class", "labels"),
    "target": ("target", "candidate"),
    "id": ("id", "idstr", "tweetid", "commentid", "statusid"),
    "author": (
        *("author", "authorchannelid", "userscreenname", "screenname", "handle", "username", "user"),
        *("authorid", "userid", "authorname", "authordisplayname"),
    ),
    "created_at": ("createdat", "publishedat", "datetime", "timestamp", "date", "created", "postedat"),
    "lang": ("lang", "language", "tweetlanguage"),
    "region": ("region", "state", "province"),
    "prediction": ("prediction",),
    "label_source": ("labelsource",),
    "post_id": ("postid",),
}
_GROUPS = {column: [group.split() for group in groups] for column, groups in _USUAL_NAMES.items()}
# Such a column holds the posts, or just as often how many there are.
MAY_BE_COUNTS = frozenset(_GROUPS["text"][-1])
_ENDS_LIKE_TEXT = re.compile(r"[\s_.-](text|tweets?)$", re.IGNORECASE)


def _chosen(options: ReadOptions) -> dict[str, str]:
    given = cast(Mapping[str, str], options)
    return {column: given[f"{column}_column"] for column in _GROUPS if f"{column}_column" in given}


def usual_names(options: ReadOptions, *columns: str) -> set[str]:
    """The `name_key`s under which `columns`, or all known columns, may appear."""
    chosen = _chosen(options)
    return {
        key
        for column in columns or _GROUPS
        for group in (*_GROUPS[column], [name_key(chosen.get(column, ""))])
        for key in group
        if key
    }


def find_columns(table: pa.Table, options: ReadOptions, *, labels: bool) -> dict[str, str]:
    """{standard name: the file's name} for the known columns that it has."""
    found = {column: _find_chosen(table.schema, column, name, options) for column, name in _chosen(options).items()}
    names = [name for name in table.column_names if not _only_sounds_right(table, name)]
    for column in _GROUPS:
        if column not in found and (labels or column != "label"):
            free = [name for name in names if name not in found.values()]
            found[column] = _find_usual(free, column)
    return {column: name for column, name in found.items() if name}


def _only_sounds_right(table: pa.Table, name: str) -> bool:
    """A number of `comments`, or a list of `labels` such as Bluesky's moderation tags."""
    if name_key(name) in MAY_BE_COUNTS:
        return not pc.any(pc.match_substring_regex(as_text(table[name]), r"[^\d\s.,kKM]")).as_py()
    return name == "labels" and (table.field(name).metadata == HOLDS_JSON or pa.types.is_nested(table[name].type))


def _find_chosen(schema: pa.Schema, column: str, wanted: str, options: ReadOptions) -> str | None:
    if not wanted:
        return None
    matches = [name for name in schema.names if name == wanted]
    if not matches and "header_rows" in options:
        matches = [field.name for field in schema if (field.metadata or {}).get(b"letter") == wanted.upper().encode()]
    matches = matches or [name for name in schema.names if name_key(name) == name_key(wanted)]
    if not matches:
        raise ElecbertError(
            f"{_where(schema)} has no column {wanted!r} for --{column.replace('_', '-')}-column. Its columns are "
            f"{listing(schema.names)}. To choose a column by its letter, also give --header-rows (0 for no header)."
        )
    return matches[0]


def _find_usual(names: list[str], column: str) -> str | None:
    for group in _GROUPS[column]:
        matches = [name for name in names if name_key(name) in group]
        if column == "text" and not matches and group is _GROUPS["text"][-1]:
            matches = list(filter(_ENDS_LIKE_TEXT.search, names))
        if column in ("text", "label") and f"{column}_2" in names and matches == [column]:
            matches.append(f"{column}_2")  # the header has the name twice
        elif column in matches:
            return column
        if len(matches) > 1 and column in ("text", "label"):
            raise ElecbertError(
                f"any of {listing(matches)} could be the {column}. Choose one with --{column}-column. "
                f"The columns are {listing(names)}."
            )
        if matches:
            return matches[0]
    return None


def no_text_column(schema: pa.Schema) -> ElecbertError:
    return ElecbertError(
        f"{_where(schema)} has no column that looks like the text. Its columns are {listing(schema.names)}. "
        "Choose one with --text-column. If there is no header, give --header-rows 0 and the column's letter"
        + (", and choose the sheet with --sheet." if b"sheet" in (schema.metadata or {}) else ".")
    )


def _where(schema: pa.Schema) -> str:
    sheet = (schema.metadata or {}).get(b"sheet")
    return f"the sheet {sheet.decode()!r}" if sheet else "it"


def with_standard_names(table: pa.Table, found: Mapping[str, str], options: ReadOptions) -> pa.Table:
    """Adds each known column under its standard name. The file's own stays, unless it differs only in case."""
    values = {
        column: table[name] if column == "created_at" else _known_column(table, name) for column, name in found.items()
    }
    if found.get("text", "").lower() == "text" and "text_column" not in options:
        values["text"] = _uncut(table, values["text"])
    for column, name in _chosen(options).items():
        if column in table.column_names and found.get(column) != column and (name or column != "text"):
            table = table.rename_columns({column: unused_name(f"original_{column}", table.column_names)})
    for column, name in found.items():
        if name != column and name_key(name) == name_key(column) and column not in table.column_names:
            table = table.rename_columns({name: column})
        table = with_column(table, column, values[column])
    return table.replace_schema_metadata(None)


def _known_column(table: pa.Table, name: str) -> pa.ChunkedArray:
    column = as_text(table[name])
    if table.field(name).metadata == HOLDS_JSON:  # plain strings among nested values are quoted
        texts = [json.loads(text) if text and text[0] == '"' else text for text in column.to_pylist()]
        return pa.chunked_array([texts], pa.string())
    return column


def _uncut(table: pa.Table, text: pa.ChunkedArray) -> pa.ChunkedArray:
    """Twitter's `full_text` in the rows where `text` is only the beginning of it."""
    for name in table.column_names:
        if name_key(name) == "fulltext":
            full = as_text(table[name])
            is_cut = pc.or_(is_blank(text), pc.match_substring_regex(text.fill_null(""), r"(…|\.\.\.)( \S+)?$"))
            return pc.if_else(pc.and_(is_cut, pc.invert(is_blank(full))), full, text)
    return text
