"""What a user can say about an input file, and the limits on one."""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, TypedDict, cast

from elecbert.common.errors import ElecbertError
from elecbert.common.files import PathLike
from elecbert.common.messages import Message, Option
from elecbert.data.parsing.dates import DateOrder

BATCH_ROWS = 32_768
HEADER_SEARCH_ROWS = 60

MAX_POST_CHARACTERS = 1_000_000
MAX_LINE_CHARACTERS = 256_000_000
MAX_JSON_DEPTH = 100
MAX_WORKBOOK_BYTES = 2_000_000_000
MAX_SHEET_CELLS = 100_000_000
MAX_EMPTY_CELLS = 5_000_000  # in sheets that are nearly all empty
MAX_BROKEN_SHARE = 0.05


class ReadOptions(TypedDict, total=False):
    """Keyword arguments of every function that reads posts; the command-line flags have the same names."""

    format: str
    encoding: str
    sheet: str
    split: str
    header_rows: int
    text_column: str
    label_column: str
    target_column: str
    id_column: str
    author_column: str
    created_at_column: str
    lang_column: str
    location_column: str
    region_column: str
    where: str | Sequence[str] | Mapping[str, Any]
    label_map: str | Mapping[str, str | None]
    date_order: DateOrder
    rejects: PathLike


def split_options(settings: Mapping[str, Any]) -> tuple[ReadOptions, dict[str, Any]]:
    """The reading options among `settings`, and the rest."""
    options = {key: value for key, value in settings.items() if key in ReadOptions.__annotations__}
    return cast(ReadOptions, options), {key: value for key, value in settings.items() if key not in options}


def checked_options(options: ReadOptions) -> ReadOptions:
    """Without those that are None, which is how Python leaves an option out."""
    options = cast(ReadOptions, {key: value for key, value in options.items() if value is not None})
    if not 0 <= options.get("header_rows", 0) < HEADER_SEARCH_ROWS:
        raise ElecbertError(Message("{} must be from 0 to {}.", Option("header_rows"), HEADER_SEARCH_ROWS - 1))
    for unknown in options.keys() - ReadOptions.__annotations__.keys():
        raise ElecbertError(f"Unknown option {unknown!r}.")
    return options


@dataclass(frozen=True)
class Request:
    """What a format's reader is asked for."""

    options: ReadOptions
    # The `name_key`s by which to know the header, and those of which a table must have one.
    known: Collection[str]
    essential: Collection[str]
    # Called with the place, the reason and the content of a row that cannot be read.
    reject: Callable[[str, str, str], None]
    encoding_option: str = "encoding"
    # Called with the reason for each record that is sound but no post, such as a like or a service message.
    skip: Callable[[str], None] = lambda _reason: None


def refuse_row(place: str, reason: str, _: str) -> None:
    """A `reject` for small tables, in which every row matters."""
    raise ElecbertError(f"{place} cannot be read: {reason}.")
