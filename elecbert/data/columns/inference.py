"""The role of each column, from the user's choices, and else from names and values together."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field

import pyarrow as pa

from elecbert.common.errors import ElecbertError, listing
from elecbert.common.messages import Message, Option
from elecbert.data.columns import roles
from elecbert.data.columns.choice import BY_NAME, BY_USER, Choice, choice_of
from elecbert.data.columns.names import ABOVE_A_COMMENT, COMMENT_WORDS, ROLES, TEXT_WORDS, chosen_names
from elecbert.data.columns.nested import cells_at
from elecbert.data.columns.sample import Column, columns_of, sample_rows
from elecbert.data.columns.text import choose_text, with_html_noted
from elecbert.data.columns.times import choose_date
from elecbert.data.options import ReadOptions
from elecbert.data.parsing.kinds import DATA_KINDS
from elecbert.data.parsing.strings import name_key

_BY_CONTENT: dict[str, Callable[[list[Column]], Choice | None]] = {
    "created_at": choose_date,
    "author": roles.choose_author,
    "id": roles.choose_id,
    "lang": roles.choose_language,
    "location": roles.choose_location,
}
_ADDED_BY_A_CLASSIFIER = {"label_source", "prediction", "emotion_source", "normalised_source"}


@dataclass
class Roles:
    choices: dict[str, Choice] = field(default_factory=dict)
    # Roles that no column fills, whatever the file's columns are called.
    unfilled: set[str] = field(default_factory=set)
    notes: list[Message] = field(default_factory=list)


def are_output_columns(names: Iterable[str]) -> bool:
    """Whether these are the columns of a table that elecbert wrote."""
    names = set(names)
    return {"text", "post_id"} <= names and not names.isdisjoint(_ADDED_BY_A_CLASSIFIER)


def are_sample_columns(names: Iterable[str]) -> bool:
    return {"id", "label", "inclusion_probability"} <= set(names)


def infer_roles(
    table: pa.Table, options: ReadOptions, *, labels: bool, trusts_names: bool = False, is_standard: bool = False
) -> Roles:
    """`labels` says whether to look for a label column. In a standard table, a role has its own name or no column."""
    rows = sample_rows(table)
    columns, found = columns_of(rows), Roles()
    free = list(columns)

    def settle(role: str, choice: Choice | None) -> None:
        if choice:
            found.choices[role] = choice
            free[:] = [column for column in free if column not in choice.columns]
        else:
            found.unfilled.add(role)

    def is_open(role: str) -> bool:
        return role not in found.choices and role not in found.unfilled

    for role, wanted in chosen_names(options).items():
        settle(role, _chosen(rows, columns, role, wanted, options) if wanted else None)
    if "label" in found.choices and found.choices["label"].name != "label" and "label" in table.column_names:
        settle("label_source", None)  # it is the source of the labels that were set aside
    for role in filter(is_open, ROLES if is_standard else ()):
        if role != "label" or labels:
            settle(role, choice_of(next((column for column in free if column.name == role), None), BY_NAME))
    # Inferring these again could change an export's or an output's texts or ids.
    metadata = table.schema.metadata or {}
    if b"platform" in metadata or are_output_columns(table.column_names):
        for role in filter(is_open, ("text", "id", "author", "created_at", "lang", "location")):
            if role in table.column_names or role == "id":
                settle(role, choice_of(next((column for column in free if column.name == role), None), BY_NAME))
    for role in filter(is_open, ROLES):
        if role not in ("text", "label", *_BY_CONTENT):
            settle(role, choice_of(next(iter(roles.by_name(free, role)), None), BY_NAME))
    if labels and is_open("label"):
        settle("label", _label(free, found, has_header=b"headerless" not in metadata))
    if is_open("text"):
        # Beside sheets that name their text, one that does not is likelier a codebook than more posts.
        named = [column for column in free if b"is_unlike_other_sheets" not in metadata or column.words & TEXT_WORDS]
        settle("text", choose_text(named, trusts_names=trusts_names))
    for role in filter(is_open, _BY_CONTENT):
        settle(role, next(filter(None, map(_BY_CONTENT[role], _own_columns(free, found.choices.get("text")))), None))
    return found


def _own_columns(columns: list[Column], text: Choice | None) -> list[list[Column]]:
    """Where to look for a post's author and date, in order. A comment's row often has those of the post above it."""
    if not (text and text.columns[0].words & COMMENT_WORDS):
        return [columns]
    own = [column for column in columns if column.words & COMMENT_WORDS]
    return [own, [column for column in columns if column in own or not _is_above_a_comment(column)]]


def _is_above_a_comment(column: Column) -> bool:
    is_commenters = {"author", "channel"} <= column.words  # as YouTube calls an account
    return bool(column.words & ABOVE_A_COMMENT) and column.variety < 0.5 and not is_commenters


def _label(columns: list[Column], found: Roles, *, has_header: bool) -> Choice | None:
    label = roles.choose_label(columns, has_header=has_header)
    if label and (sign := roles.sign_of_automatic_sentiment(label.columns[0], columns)):
        advice = Message("If people set it, give {}.", Option("label_column", label.name))
        template = "{!r} is not used as labels: {}, it is taken for a program's own sentiment. {}"
        found.notes.append(Message(template, label.name, sign, advice))
        return None
    if not label and (classes := roles.of_classes(columns)):
        template = "{!r} holds classes, and is not used as labels. If people set it, give {}."
        found.notes.append(Message(template, classes.name, Option("label_column", classes.name)))
    return label


def _chosen(rows: pa.Table, columns: list[Column], role: str, wanted: str, options: ReadOptions) -> Choice:
    option = Option(f"{role}_column")
    choice = None
    if column := _called(rows, columns, wanted, options):
        choice = Choice((column,), BY_USER)
    for combined in ("+", "or"):
        parts = [_called(rows, columns, part, options) for part in wanted.split(f" {combined} ")]
        if not choice and all(parts):
            choice = Choice(tuple(filter(None, parts)), BY_USER, combined)
    if not choice:
        raise ElecbertError(
            f"{_where(rows.schema)} has no column {wanted!r}. Its columns are {listing(one.name for one in columns)}.",
            Message("Give {} one of those.", option),
            Message("To choose a column by its letter, also give {} (0 for no header).", Option("header_rows")),
        )
    if role != "text":
        return choice
    column = choice.columns[0]
    inner = [one.name for one in columns if one.name.startswith(f"{column.name}.")]
    if inner and not column.values:
        raise ElecbertError(
            f"{wanted!r} holds objects, not text.", Message("Give {} one of {}.", option, listing(inner))
        )
    return with_html_noted(choice)


def _called(rows: pa.Table, columns: list[Column], wanted: str, options: ReadOptions) -> Column | None:
    """By its name or path, else by its letter, else by its name in any spelling."""
    letter = wanted.upper().encode() if "header_rows" in options else b""
    names = [wanted, *(one.name for one in rows.schema if (one.metadata or {}).get(b"letter") == letter)]
    matches = [column for name in names for column in columns if column.name == name]
    matches += [column for column in columns if column.key == name_key(wanted) != ""]
    if matches:
        return matches[0]
    # A path that ends at an object or passes through a list.
    first, *keys = [wanted] if wanted in rows.column_names else wanted.split(".")
    if first in rows.column_names:
        cells = cells_at(rows, (first, *keys)).fill_null("").to_pylist()
        if any(cells) or not keys:
            return Column((first, *keys), cells, is_encoded=True)
    return None


def no_text_column(table: pa.Table) -> ElecbertError:
    columns = columns_of(sample_rows(table))
    has_prose = any(column.share(*DATA_KINDS) < 0.5 and column.share("prose") for column in columns)
    lacks = "column that looks like the text" if has_prose else "column of prose, so it seems to hold no posts"
    of_sheet = [Message("Choose the sheet with {}.", Option("sheet"))] * (b"sheet" in (table.schema.metadata or {}))
    return ElecbertError(
        f"{_where(table.schema)} has no {lacks}. Its columns are {listing(column.name for column in columns)}.",
        Message("Choose one with {}.", Option("text_column")),
        Message("If there is no header, give {} and the column's letter.", Option("header_rows", 0)),
        *of_sheet,
    )


def _where(schema: pa.Schema) -> str:
    sheet = (schema.metadata or {}).get(b"sheet")
    return f"the sheet {sheet.decode()!r}" if sheet else "it"
