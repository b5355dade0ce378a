"""A dictionary of topics, and which posts are on each. Its terms are matched as a candidate's aliases are."""

import os
import re
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from string import digits
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from elecbert.common.config import CONFIGS, read_yaml, validate
from elecbert.common.errors import ElecbertError, listing
from elecbert.common.files import PathLike
from elecbert.data.options import Request, refuse_row
from elecbert.data.parsing.strings import name_key
from elecbert.data.sources import sources_of
from elecbert.data.tables import as_text
from elecbert.election.definition import Candidate
from elecbert.election.names.aliases import Contestant, aliases_of
from elecbert.election.names.mentions import Matcher

# A file, the name of a shipped dictionary, or a mapping from each topic to its terms.
type TopicsLike = PathLike | Mapping[str, Any] | None
type Topics = dict[str, list[str]]

MOST_TOPICS = 200
_TOPIC_HEADINGS = {"topic", "topics", "issue", "issues", "category", "theme"}
_TERM_WORDS = ("term", "keyword", "word", "phrase", "pattern", "synonym", "hashtag")
_TERM_HEADINGS = {"alias", "aliases", *_TERM_WORDS, *(f"{one}s" for one in _TERM_WORDS)}
_SEARCH_SYNTAX = re.compile(r"[][\\^]|\?\w|\w\(|\s(?:AND|NOT)\s.*[a-z]|[a-z].*\s(?:AND|NOT)\s")
_TABLES = {".csv", ".tsv", ".xlsx", ".parquet"}
_FORM = "Give each topic its terms, as in: economy: [jobs, inflation, tax*]"


def read_topics(source: TopicsLike) -> Topics:
    origin = "the topics" if isinstance(source, Mapping) else str(source)
    written: Any = _in_file(source) if isinstance(source, str | os.PathLike) else source
    if isinstance(written, Mapping) and isinstance(written.get("topics"), Mapping):
        written = written["topics"]
    if not (isinstance(written, Mapping) and written):
        raise ElecbertError(f"There are no topics in {origin}.", _FORM)
    if len(written) > MOST_TOPICS:
        raise ElecbertError(f"There are {len(written):,} topics in {origin}, and the limit is {MOST_TOPICS}.")
    topics: Topics = {}
    spellings: dict[str, str] = {}
    for name, given in written.items():
        if isinstance(given, Mapping):
            given = [term for key, some in given.items() if name_key(key) in _TERM_HEADINGS for term in _terms(some)]
        terms = validate(Candidate, {"aliases": _terms(given)}, f"{origin}, under {name}").aliases
        if not (terms and str(name).strip()):
            raise ElecbertError(f"In {origin}, the topic {name!r} has no terms.", _FORM)
        if pattern := next(filter(_SEARCH_SYNTAX.search, terms), None):
            raise ElecbertError(
                f"In {origin}, {pattern!r} under {name!r} is a pattern or a query, and would be matched as words.",
                "List each word or phrase. The only wildcard is *, as in tax*.",
            )
        spelling = spellings.setdefault(name_key(str(name)) or str(name), " ".join(str(name).split()))
        topics.setdefault(spelling, []).extend(terms)
    return topics


def _terms(given: Any) -> list[Any]:
    """`a|b` and `a OR b` are two terms, as they are in a search."""
    if isinstance(given, str):
        given = re.split(r"[,;\n]", given)
    if not isinstance(given, Iterable):
        return []
    parts = [part for one in given for part in (re.split(r"\||\sOR\s", one) if isinstance(one, str) else [one])]
    return [part for part in parts if not isinstance(part, str) or part.strip()]


def _in_file(name: PathLike) -> Any:
    if not (path := Path(name).expanduser()).is_file():
        shipped = {one.stem: one for one in sorted((CONFIGS / "topics").glob("*.yaml"))}
        if str(name).lower() not in shipped:
            raise ElecbertError(f"'{name}' is neither a file nor one of the shipped topics: {listing(shipped)}.")
        path = shipped[str(name).lower()]
    if _TABLES.isdisjoint(map(str.lower, path.suffixes)):
        return _with_no_term_cut(read_yaml(path), path)
    topics: Topics = {}
    for table in sources_of(path, {})[0].tables(
        Request({}, _TOPIC_HEADINGS | _TERM_HEADINGS, _TOPIC_HEADINGS, refuse_row)
    ):
        for topic, terms in _in_table(table, path):
            topics.setdefault(topic, []).extend(terms)
    return topics


def _with_no_term_cut(written: Any, path: Path) -> Any:
    """YAML takes an unquoted hashtag for a comment, which leaves an empty item or a last comma."""
    for name, given in written.items() if isinstance(written, Mapping) else ():
        if _with_no_term_cut(given, path) and ("" in given if isinstance(given, list) else str(given).endswith(",")):
            raise ElecbertError(f"In {path}, a term is missing under {name!r}.", 'Quote hashtags, as in "#jobs".')
    return written


def _in_table(table: pa.Table, path: Path) -> Iterator[tuple[str, list[str]]]:
    """A topic left empty is the one above it, as under a merged cell. Its terms may be in several columns."""
    columns = [
        (name_key(name).rstrip(digits), as_text(column).fill_null("").to_pylist())
        for name, column in zip(table.column_names, table.columns, strict=True)
    ]
    names, terms = ([cells for key, cells in columns if key in keys] for keys in (_TOPIC_HEADINGS, _TERM_HEADINGS))
    if not (names and terms):
        raise ElecbertError(f"{path} needs the columns `topic` and `term`, and has {listing(table.column_names)}.")
    topic = ""
    for name, *written in zip(names[0], *terms, strict=True):
        found = _terms("\n".join(written))
        if (topic := name.strip() or topic) or found:
            yield topic, found


class TopicMatcher:
    def __init__(self, topics: Topics) -> None:
        rules = (aliases_of({"": Contestant(terms, None, exact=True)}, None)[""] for terms in topics.values())
        self._matcher = Matcher(rules)

    def __call__(self, texts: pa.ChunkedArray) -> np.ndarray:
        """A row for each text and a column for each topic."""
        distinct = pc.unique(texts := texts.fill_null(""))
        return self._matcher(distinct)[np.asarray(pc.index_in(texts, distinct))]
