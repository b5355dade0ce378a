"""The quick way through a large delimited file: Arrow parses each block that is shown to be beyond doubt.

Arrow's parser passes over faults that `delimited` must report or repair, so only blocks with none are taken from it.
"""

import re
from collections.abc import Generator, Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import reduce
from typing import TextIO

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from elecbert.data.formats.grid import table_under
from elecbert.data.formats.header import Header
from elecbert.data.options import BATCH_ROWS, MAX_POST_CHARACTERS
from elecbert.data.tables import is_blank

BLOCK_CHARACTERS = 1 << 22
_MOST_LINES_IN_A_CELL = 1000
_MOST_COLUMNS = 100  # the pattern grows with them


def regular_tables(
    file: TextIO, lines: Iterator[str], start: str, separator: str, header: Header
) -> Generator[pa.Table, None, tuple[str, int]]:
    """Reads on from `start` until a block is irregular, or the only one. Returns that block and the lines before it.

    `lines` reads from `file` too, and is used to bring a block to the end of a row.
    """
    done = 0
    while 0 < len(header.cells) <= _MOST_COLUMNS:
        more = file.read(BLOCK_CHARACTERS)
        pieces = [start.encode(), more.encode(), next(lines, "").encode()]
        quotes = sum(_count(piece, '"') for piece in pieces)
        while quotes % 2 and len(pieces) < _MOST_LINES_IN_A_CELL:
            pieces.append(next(lines, "").encode())
            quotes += _count(pieces[-1], '"')
        content = b"".join(pieces)
        is_small = not content or (not done and len(more) < BLOCK_CHARACTERS)
        if is_small or (table := _parsed(content, separator, header)) is None:
            return content.decode(), done
        yield from (table.slice(first, BATCH_ROWS) for first in range(0, len(table), BATCH_ROWS))
        start, done = "", done + _count(content, "\n")
    return start, done


def _count(content: bytes, character: str) -> int:
    """Several times as fast as `bytes.count`."""
    return int(np.count_nonzero(np.frombuffer(content, np.uint8) == ord(character)))


def _parsed(content: bytes, separator: str, header: Header) -> pa.Table | None:
    width = len(header.cells)
    separator = separator if width > 1 else "\x1f"  # Arrow needs one, and in ASCII
    between = re.escape(separator)
    # Between two stray quotes, a tab may well be a separator.
    quoted = r'(?:"[^"\t]*")+' if separator == "\t" else '(?:"[^"]*")+'
    cell = rf'(?:{quoted}|[^"\r\n{between}]*)'
    rows = rf"\A(?:(?:{cell}(?:{between}{cell}){{{width - 1}}})?\r?\n)*\z"
    names = list(map(str, range(width)))
    # The check takes as long as the parsing, and neither holds the interpreter.
    with ThreadPoolExecutor(1) as beside:
        is_regular = beside.submit(pc.match_substring_regex, pa.scalar(content), rows)
        try:
            table = pyarrow.csv.read_csv(
                pa.BufferReader(b"\n" + content),  # Arrow would drop a byte-order mark at the very start
                pyarrow.csv.ReadOptions(column_names=names, use_threads=False, block_size=len(content) + 2),
                pyarrow.csv.ParseOptions(delimiter=separator, newlines_in_values=True),
                pyarrow.csv.ConvertOptions(column_types=dict.fromkeys(names, pa.string()), check_utf8=False),
            )
        except pa.ArrowInvalid:
            return None
    if not is_regular.result().as_py():
        return None
    if any((pc.max(pc.binary_length(column)).as_py() or 0) > MAX_POST_CHARACTERS for column in table.columns):
        return None
    # The first column alone usually shows that no row is empty or the header again.
    first = table.column(0)
    if pc.any(pc.or_(is_blank(first), pc.equal(first, header.cells[0]))).as_py():
        if width == 1:  # where "" is an empty post, and not an empty row
            return None
        is_empty = reduce(pc.and_, map(is_blank, table.columns))
        is_header = reduce(pc.and_, map(pc.equal, table.columns, header.cells, strict=False))
        table = table.filter(pc.invert(pc.or_(is_empty, is_header)))
    return table_under(header, table.columns)
