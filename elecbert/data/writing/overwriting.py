"""An output replaces only what can be made again: an earlier output that nobody has put work into."""

import re
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from elecbert.common.errors import ElecbertError
from elecbert.common.messages import Message, Option
from elecbert.data.classes import VALENCE, class_named, spelling_key
from elecbert.data.columns.names import usual_names
from elecbert.data.formats.files import format_of, was_saved_again
from elecbert.data.indicators import SOURCE_COLUMN
from elecbert.data.labels import PROBABILITY_PREFIX, are_by_people
from elecbert.data.outputs import is_output, opened
from elecbert.data.parsing.strings import name_key
from elecbert.data.reader import PostReader
from elecbert.data.sources import sources_of
from elecbert.data.tables import as_text, is_blank, text_hashes

_CODERS_COLUMN = re.compile(r"(?:label|coder|annotator|rater)(?:[ _]?\d+|_.+)?", re.IGNORECASE)


def refuse_to_lose(path: Path, posts: PostReader) -> None:
    """`posts` are those of the new output. Labels that they have too will be written again."""
    if not (path.is_file() and path.stat().st_size):
        return
    if not is_output(path):
        raise refusal(path, "is no output of elecbert's")
    with opened(path) as file:
        is_saved_again = was_saved_again(file, format_of(path.name)[0])
    if is_saved_again:
        raise refusal(path, "has been saved by another program since elecbert wrote it, and may hold somebody's work")
    try:
        theirs = _peoples_labels(earlier_output(path))
    except ElecbertError:
        raise refusal(path, "has been changed since elecbert wrote it") from None
    if len(theirs) and len(lost := np.setdiff1d(theirs, _peoples_labels(posts.again()))):
        raise refusal(path, f"holds {len(lost):,} labels by people that the input does not have")


def earlier_output(path: Path) -> PostReader:
    return PostReader([replace(one, is_announced=False) for one in sources_of(path, {})], {}, every_row=True)


def refusal(path: Path, why: str) -> ElecbertError:
    return ElecbertError(
        f"{path} {why}.", Message("Write to another name, or give {} to replace it.", Option("overwrite", True))
    )


def _peoples_labels(batches: Iterable[pa.Table]) -> np.ndarray:
    """A hash of each label together with its post's text, in whichever column it stands."""
    found = [np.zeros(0, np.uint64)]
    for table in batches:
        for name in filter(_may_hold_labels, table.column_names):
            cells = as_text(table[name])
            rows = ~np.asarray(is_blank(cells)) & _are_peoples(table, name)
            spellings = pc.unique(cells := cells.filter(rows))
            emotion = key if (key := name_key(name.removeprefix("original_"))) in VALENCE else ""
            labels = [emotion + (class_named(one) or spelling_key(one)) for one in spellings.to_pylist()]
            labels_of_rows = pa.array(labels, pa.string()).take(pc.index_in(cells, spellings))
            found.append(np.unique(text_hashes(table["text"].filter(rows), labels_of_rows)))
    return np.unique(np.concatenate(found))


def _may_hold_labels(name: str) -> bool:
    own = name.removeprefix("original_")
    if own.startswith((PROBABILITY_PREFIX, "label_source")):
        return False
    return bool(_CODERS_COLUMN.fullmatch(own)) or name_key(own) in usual_names({}, "label") | VALENCE.keys()


def _are_peoples(table: pa.Table, name: str) -> np.ndarray:
    prefix = "original_" * name.startswith("original_")
    own = name.removeprefix(prefix)
    if name_key(own) in VALENCE:
        sources = [prefix + SOURCE_COLUMN]
    elif own == "label" or (own.startswith("label_") and not own[6:].isdigit()):
        sources = [f"{prefix}label_source{own[5:]}", f"{prefix}label_source"]
    else:
        sources = []
    source = next((one for one in sources if one in table.column_names), None)
    return are_by_people(as_text(table[source]).fill_null("")) if source else np.ones(len(table), bool)
