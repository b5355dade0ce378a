"""CSV, TSV and plain text.

The standard library's strict parser reads each row. Where it fails, only the row's first line is in doubt,
and the lines after it are read again, so that one stray quote cannot swallow the posts that follow.
"""

import csv
import io
import re
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager
from itertools import chain, islice
from typing import TextIO

import pyarrow as pa

from elecbert.common.errors import ElecbertError
from elecbert.common.process_settings import TemporarySetting, swapped
from elecbert.data.formats.grid import tables_from_rows
from elecbert.data.formats.header import Header, Row, find_header
from elecbert.data.formats.regular import regular_tables
from elecbert.data.options import HEADER_SEARCH_ROWS, MAX_LINE_CHARACTERS, MAX_POST_CHARACTERS, Request
from elecbert.data.parsing.kinds import DATA_KINDS, kind_of
from elecbert.data.parsing.strings import name_key

type Opener = Callable[[str | None], TextIO]  # takes `newline`, as `open` does

_SEPARATORS = ",;\t|"
# Decoded text never holds a lone surrogate, so these two cannot clash with a post.
_NO_SEPARATOR, _HIDDEN_RETURN = "\ud800", "\ud801"
_COMMENT = re.compile(r"#+(?:\s|$)|##")  # and not a post that starts with a hashtag


def lines_of(open_text: Opener) -> Iterator[str]:
    with open_text(_newline(open_text)) as file:
        yield from _lines(file)


def _newline(open_text: Opener) -> str:
    """For `open`. A carriage return ends a line only in a file whose lines mostly end so."""
    with open_text("") as file:
        opening = file.read(1 << 16)
    outside_quotes = re.sub(r'"[^"]*"', "", opening)
    feeds = outside_quotes.count("\n")
    returns = len(re.findall(r"\r(?![\r\n])", outside_quotes))
    first_end = re.search(r"\r+\n|[\r\n]", outside_quotes)
    by_return = first_end is not None and first_end[0] == "\r" and returns > 2 * feeds
    return "" if by_return else "\n"


def _lines(file: TextIO) -> Iterator[str]:
    while line := file.readline(MAX_LINE_CHARACTERS):
        if len(line) == MAX_LINE_CHARACTERS:
            raise ElecbertError(f"a line is longer than the limit of {MAX_LINE_CHARACTERS:,} characters.")
        yield line


def read_delimited(open_text: Opener, request: Request) -> Iterator[pa.Table]:
    return _long_fields.during_each(_delimited_tables(open_text, request))


@TemporarySetting
def _long_fields() -> AbstractContextManager[None]:
    return swapped(csv.field_size_limit, max(csv.field_size_limit(), 2 * MAX_POST_CHARACTERS))


def _delimited_tables(open_text: Opener, request: Request) -> Iterator[pa.Table]:
    with open_text(newline := _newline(open_text)) as file:
        lines = _lines(file)
        comments, opening = _opening(lines, request)
        separator, header, first_line = _layout(opening, request)
        # Typed by hand, with a space after each separator. Elsewhere such a space belongs to the post.
        header_line = "".join(opening[first_line - 1 : first_line])
        spaced = 0 < header_line.count(separator) == header_line.count(f"{separator} ")
        unread: Iterable[str] = opening[first_line:]
        first_line += comments
        if newline and not spaced:
            rest, lines_read = yield from regular_tables(file, lines, "".join(unread), separator, header)
            unread, first_line = io.StringIO(rest, newline), first_line + lines_read
        rows = _rows(chain(unread, lines), first_line, separator, spaced, header, request)
        yield from tables_from_rows(header, rows)


def _opening(lines: Iterator[str], request: Request) -> tuple[int, list[str]]:
    """How many comment lines were passed over, and the lines after them. The last comment may be the header."""
    comments, opening = 0, list(islice(lines, 2))
    while "header_rows" not in request.options and len(opening) == 2 and all(map(_COMMENT.match, opening)):
        comments, opening = comments + 1, [opening[1], *islice(lines, 1)]
    return comments, [*opening, *islice(lines, 10 * HEADER_SEARCH_ROWS)]


def read_text(open_text: Opener, request: Request) -> Iterator[pa.Table]:
    """One post a line, unless it is a spreadsheet's "tab-delimited text"."""
    separator, header, _ = _layout(list(islice(lines_of(open_text), HEADER_SEARCH_ROWS)), request)
    if (separator == "\t" and header.known) or "header_rows" in request.options:
        return read_delimited(open_text, request)
    rows = ([line.rstrip("\r\n")] for line in lines_of(open_text) if line.strip())
    return tables_from_rows(Header(["text"], 0, 1), rows)


def _layout(lines: list[str], request: Request) -> tuple[str, Header, int]:
    """The separator that best explains the opening lines, the header, and the line on which data starts."""
    layouts = []
    for separator in _SEPARATORS:
        shortened = (_hide_returns(line[:MAX_POST_CHARACTERS]) for line in lines)
        reader = csv.reader(shortened, delimiter=separator, skipinitialspace=True)
        rows, ends = [], [0]
        try:
            for row in islice(reader, HEADER_SEARCH_ROWS):
                rows.append(row)
                ends.append(reader.line_num)
        except csv.Error:
            pass  # the rows so far are enough to tell
        header = find_header(rows, request)
        width = len(header.cells)
        agreeing = sum(len(row) == width for row in rows[header.end :]) if width > 1 else 0
        layout = (separator if width > 1 else _NO_SEPARATOR, header, ends[min(header.end, len(rows))])
        # With no header to go by, commas that some lines have are the posts' own.
        if not any(header.cells) and 2 * agreeing <= len(rows) - header.end:
            layout, agreeing, width = (_NO_SEPARATOR, Header([""], 0, 0), 0), 0, 1
        layouts.append(((header.known, agreeing, width), layout))
    return max(layouts, key=lambda entry: entry[0])[1]


def _hide_returns(line: str) -> str:
    return line.rstrip("\r\n").replace("\r", _HIDDEN_RETURN) + "\n"


def _rows(
    lines: Iterator[str], line_number: int, separator: str, spaced: bool, header: Header, request: Request
) -> Iterator[Row]:
    width, has_short_rows = len(header.cells), False
    taken: list[str] = []  # the lines of the row being read
    returned: deque[str] = deque()

    def feed() -> Iterator[str]:
        while returned:
            taken.append(returned.popleft())
            yield taken[-1]
        for line in lines:
            taken.append(line)
            yield line

    while True:
        problem = None
        try:
            for row in csv.reader(feed(), delimiter=separator, strict=True, skipinitialspace=spaced):
                if len(taken) > 1 and _are_rows_of_their_own(taken, separator, width):
                    yield from (_split(line, separator) for line in taken)
                elif len(row) == width:
                    # Some programs write an empty post in a single column as "".
                    if "".join(row).strip() or (width == 1 and '"' in taken[0]):
                        yield row
                elif not "".join(row).strip():
                    pass
                elif fitted := _fit(row, width):
                    yield fitted
                # With no line end, the one short row of a file was cut off.
                elif _is_short(row, header, request) and (has_short_rows or taken[-1].endswith(("\n", "\r"))):
                    has_short_rows = True
                    yield row + [""] * (width - len(row))
                else:
                    problem = f"it has {len(row)} fields and the header has {width}"
                    break
                line_number += len(taken)
                taken.clear()
        except csv.Error as error:
            if "field limit" in str(error) and len(taken) == 1:
                raise ElecbertError(
                    f"line {line_number + 1} is longer than the limit of {MAX_POST_CHARACTERS:,} characters a post."
                ) from None
            problem = "its quotes do not pair up"
            if "end of data" in str(error) and _is_cut_off(taken, separator, width):
                request.reject(f"line {line_number + 1}", "the file ends inside it", "".join(taken))
                return
        else:
            if problem is None:
                return
            if len(taken) > 1 and not _fit(_split(taken[0], separator), width):
                # The quotes paired up, so all of these lines are the one row.
                request.reject(f"line {line_number + 1}", problem, "".join(taken))
                line_number += len(taken)
                taken.clear()
                continue
        line_number += 1
        if repaired := _repaired(taken[0], separator, width):
            yield repaired
        else:
            request.reject(f"line {line_number}", problem, taken[0])
        returned.extendleft(reversed(taken[1:]))
        taken.clear()


def _is_short(row: Row, header: Header, request: Request) -> bool:
    """Whether a row only lacks its last fields, and is not the rest of a post that an unquoted line break split."""
    named = [at for at, cell in enumerate(header.cells) if name_key(cell) in request.essential]
    needed = next(iter(named or [at for at, kind in enumerate(header.kinds) if kind == "prose"]), 0)
    if not needed < len(row) < len(header.cells) or (len(row) == 1 and len(header.cells) > 3):
        return False
    kinds = zip(map(kind_of, row), header.kinds, strict=False)
    return all(kind in DATA_KINDS or kind == "empty" for kind, usual in kinds if usual in DATA_KINDS)


def _is_cut_off(lines: list[str], separator: str, width: int) -> bool:
    """Whether the file's last lines are one row whose quotes never close, with no whole row among them."""
    whole = sum(len(_split(line, separator)) == width for line in lines[1:])
    return not lines[-1].endswith(("\n", "\r")) and 2 * whole < len(lines)


def _are_rows_of_their_own(lines: list[str], separator: str, width: int) -> bool:
    """Tab-separated files often quote nothing. Two stray quotes then look like one post over many lines."""
    return separator == "\t" and all(
        len(cells := _split(line, "\t")) == width and cells[0].strip('"') for line in lines
    )


def _fit(row: Row, width: int) -> Row | None:
    return row[:width] if len(row) >= width and not "".join(row[width:]).strip() else None


def _split(line: str, separator: str) -> Row:
    return line.rstrip("\r\n").split(separator)


def _repaired(line: str, separator: str, width: int) -> Row | None:
    """A line whose only fault is a bare carriage return, or quotes that are part of the text."""
    for row in _readings(line, separator):
        if fitted := _fit(row, width):
            return fitted
    return None


def _readings(line: str, separator: str) -> Iterable[Row]:
    try:
        row = next(csv.reader([_hide_returns(line)], delimiter=separator, strict=True))
        yield [cell.replace(_HIDDEN_RETURN, "\r") for cell in row]
    except csv.Error:
        pass
    # A file that quotes its fields and breaks off inside one is cut short, not unquoted.
    if separator != "," or line.count('"') % 2 == 0:
        yield [re.sub(r'^"([^"]*)"$', r"\1", cell) for cell in _split(line, separator)]
