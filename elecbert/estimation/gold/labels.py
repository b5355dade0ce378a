"""Reading back the labels for a sample: people's, or those of a model that is declared."""

import json
import os
import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from elecbert.common.console import note
from elecbert.common.errors import ElecbertError, listing
from elecbert.common.messages import Message, Option
from elecbert.data.classes import SENTIMENT
from elecbert.data.columns.ids import are_damaged
from elecbert.data.columns.names import usual_names
from elecbert.data.labels import LabelReader, are_by_people, polarities
from elecbert.data.options import ReadOptions, Request, refuse_row
from elecbert.data.parsing.strings import name_key
from elecbert.data.sources import Source, sources_of
from elecbert.data.tables import as_text, is_blank, with_column
from elecbert.election.definition import Election
from elecbert.estimation.gold.order import refuse_sorted, refuse_sorted_by
from elecbert.estimation.inputs import columns
from elecbert.models.folder import without_path
from elecbert.study.labels import Label

PROBABILITY_COLUMN, FRAME_COLUMN, SEED_COLUMN = "inclusion_probability", "drawn_from", "seed"
# How many posts have the row's text. A file with this column has each text once, and its label is for them all.
COPIES_COLUMN = "copies"
# The model that gave a row's label. A study keeps it beside the label, so that it never passes for a person's.
MODEL_COLUMN = "gold_model"

_ID_NAMES = ("id", "idstr", "tweetid", "commentid", "statusid", "postid")
# A CSV made for a spreadsheet has an apostrophe before a long id.
_AROUND_AN_ID = "' \t\xa0"
_TARGET_NAMES = ("target", "candidate")
_DESIGN = {
    name_key(name): name
    for name in (PROBABILITY_COLUMN, FRAME_COLUMN, SEED_COLUMN, COPIES_COLUMN, MODEL_COLUMN, "post_id")
}
_CODER_COLUMN = re.compile(r"label|(label|coder|annotator|rater)(\d+|[a-z])(label)?")
_LIKE_A_CODERS = re.compile(r"label(?![ _](source|p_))", re.IGNORECASE)


@dataclass(frozen=True)
class Rating:
    """One coder's label for one post."""

    source: int
    post_id: str
    candidate: int | None  # None: whomever the post is about
    wording: int
    side: int
    probability: float
    drawn_from: float  # NaN where the file does not say
    seed: str
    model: str = ""  # empty for a person's label


@dataclass(frozen=True)
class Gold:
    ratings: list[Rating]
    blanks: list[tuple[str, int]]  # the id and the candidate, or -1, of each row with no label
    about_others: list[str]
    stands_for_copies: bool = False

    @property
    def models(self) -> list[str]:
        return sorted({rating.model for rating in self.ratings} - {""})

    @property
    def seeds(self) -> list[int]:
        """Those with which the samples were drawn, where their files say."""
        return sorted({int(rating.seed) for rating in self.ratings if rating.seed.isdecimal()})

    @property
    def called(self) -> str:
        return f"{self.provenance} gold labels" if self.models else "gold labels"

    @property
    def provenance(self) -> str:
        if not self.models:
            return "people's"
        return "model-labelled" if all(rating.model for rating in self.ratings) else "partly model-labelled"


def read_gold(
    gold: Any,
    election: Election,
    encoding: str | None = None,
    label_map: str | Mapping[str, str | None] | None = None,
    model: str | None = None,
) -> Gold:
    """A further label for a post, in another file, sheet, row or column, is another coder's.

    `model` declares that the labels are that model's.
    """
    if isinstance(gold, Gold):
        return gold
    options: ReadOptions = {"encoding": encoding} if encoding else {}
    sources = sources_of(gold, options)
    if len({os.path.realpath(source.path or str(number)) for number, source in enumerate(sources)}) < len(sources):
        raise ElecbertError("A file of gold labels is given twice.")
    ratings, blanks, strangers, has_copies = [], [], set(), False
    drawn: dict[tuple[str, str], bool] = {}
    designs: dict[tuple[int, str], dict[tuple[str, str], float]] = defaultdict(dict)  # by file and column
    for number, source in enumerate(sources):
        for table, sides in _labelled_tables(source, options, label_map, model):
            has_copies |= all(
                columns.column_called(table, name_key(one)) for one in (COPIES_COLUMN, PROBABILITY_COLUMN)
            )
            is_labelled = np.asarray((sides >= 0).any(axis=1))
            blanks += _blanks(table.filter(~is_labelled), election)
            ids = pc.utf8_trim(_column(table, *_ID_NAMES), _AROUND_AN_ID).to_pylist()
            keys = list(zip(ids, _column(table, "text").to_pylist(), strict=True))
            for key, has_label in zip(keys, is_labelled, strict=True):
                drawn[key] = has_label or drawn.get(key, False)
            for name in (COPIES_COLUMN, PROBABILITY_COLUMN) * has_copies:
                with source.named_in_errors():
                    designs[number, name] |= zip(
                        keys, columns.numbers(_column(table, name_key(name)), name), strict=True
                    )
            with source.named_in_errors():
                rows = _rows(table.filter(is_labelled))
            for (post_id, target, wording, *draw), given in zip(rows, sides[is_labelled], strict=True):
                if target and not election.candidate_called(target):
                    strangers.add(target)
                    continue
                candidate = election.names.index(election.require_candidate(target)) if target else None
                ratings += [Rating(number, post_id, candidate, wording, side, *draw) for side in given if side >= 0]
    if not ratings:
        fix = Message("Fill in its `label` column or, if a model did, name it with {}.", Option("gold_model"))
        raise ElecbertError(
            f"{sources[0].name} has no label about {listing(election.names)}.",
            f"Its targets are {listing(sorted(strangers), 8)}." if strangers else fix,
        )
    if has_copies:
        refuse_sorted(drawn)
    for (_, name), values in designs.items():
        refuse_sorted_by(name, np.array(list(values.values())), np.array([drawn[key] for key in values], bool))
    return Gold(ratings, blanks, sorted(strangers), has_copies)


def gold_as_labels(
    gold: Any, encoding: str | None, reading: ReadOptions, model: str | None = None
) -> Iterator[tuple[str, list[Label]]]:
    """Each file's name and labels, for a study to keep. `read_gold` gives the same from them as from the file."""
    encoding = encoding or reading.get("encoding")
    options: ReadOptions = {"encoding": encoding} if encoding else {}
    for source in sources_of(gold, options):
        labels = []
        for table, sides in _labelled_tables(source, options, reading.get("label_map"), model):
            kept = [name for name in table.column_names if name_key(name) in _DESIGN]
            details = table.select(kept).rename_columns([_DESIGN[name_key(name)] for name in kept]).to_pylist()
            ids, targets, texts = (_column(table, *keys).to_pylist() for keys in (_ID_NAMES, _TARGET_NAMES, ["text"]))
            for at, given in enumerate(sides.tolist()):
                design = json.dumps(details[at] if kept else {}, default=str)
                coders = [(number, SENTIMENT[side]) for number, side in enumerate(given, 1) if side >= 0]
                for number, label in coders or [(1, "")]:
                    coder = Path(source.name).stem + f", column {number}" * (len(given) > 1)
                    labels.append(Label(ids[at], targets[at], texts[at], label or None, coder, design))
        yield source.name, labels


def _labelled_tables(
    source: Source, options: ReadOptions, label_map: str | Mapping[str, str | None] | None, model: str | None
) -> Iterator[tuple[pa.Table, np.ndarray]]:
    """Batches, each with a polarity for each row and coder."""
    known = usual_names({}, "id", "post_id", "target", "text", "label") | {name_key(PROBABILITY_COLUMN)}
    readers: dict[str, LabelReader] = {}
    for table in source.tables(Request(options, known, _ID_NAMES, refuse_row, "gold_encoding")):
        coders = [name for name in table.column_names if _CODER_COLUMN.fullmatch(name_key(name))]
        coders = coders or [name for name in table.column_names if name_key(name) in usual_names({}, "label")][:1]
        with source.named_in_errors():
            if not coders or not columns.column_called(table, *_ID_NAMES):
                raise ElecbertError(
                    f"it needs the columns `id`, `target` and `label`. Its columns are {listing(table.column_names)}."
                )
            labels = [readers.setdefault(c, LabelReader(c, label_map)).read(as_text(table[c])) for c in coders]
        sides = np.column_stack([polarities(one) for one in labels])
        if model:
            own = columns.column_called(table, name_key(MODEL_COLUMN)) or MODEL_COLUMN
            table = with_column(table, own, pa.repeat(public_model_name(model), len(table)))
        if name := columns.column_called(table, "labelsource"):
            is_guess = ~are_by_people(as_text(table[name]).fill_null("")) & (sides >= 0).any(axis=1)
            is_guess &= np.asarray(is_blank(_column(table, name_key(MODEL_COLUMN))))
            sides[is_guess] = -1
            if is_guess.any():
                found = f"In {source.name}, {is_guess.sum():,} labels are a model's, by `{name}`, and are not used."
                note(Message("{} To use them, name the model with {}.", found, Option("gold_model")))
        unread = [name for name in table.column_names if _LIKE_A_CODERS.match(name) and name not in coders]
        if unread:
            note(f"In {source.name}, {listing(unread)} is not read. Call a further coder's column label_2.")
        yield table, sides
    with source.named_in_errors():
        for reader in readers.values():
            reader.finish()


def public_model_name(model: str) -> str:
    """It is shown in reports, so it has no path."""
    kind, colon, name = model.strip().partition(":")
    return kind + colon + without_path(name) if len(kind) > 1 and colon else without_path(model.strip())


def _column(table: pa.Table, *keys: str) -> pa.ChunkedArray:
    name = columns.column_called(table, *keys)
    return as_text(table[name]).fill_null("") if name else pa.chunked_array([[""] * len(table)], pa.string())


def _blanks(table: pa.Table, election: Election) -> list[tuple[str, int]]:
    ids = pc.utf8_trim(_column(table, *_ID_NAMES), _AROUND_AN_ID).to_pylist()
    targets = pc.utf8_trim_whitespace(_column(table, *_TARGET_NAMES)).to_pylist()
    numbers = {
        one: election.names.index(name) for one in set(targets) if one and (name := election.candidate_called(one))
    }
    return [(post_id, numbers.get(target, -1)) for post_id, target in zip(ids, targets, strict=True)]


def _rows(table: pa.Table) -> list[Any]:
    column = partial(_column, table)
    written = [pc.utf8_trim(column(*keys), _AROUND_AN_ID) for keys in (_ID_NAMES, ["postid"])]
    ids = pc.coalesce(*(pc.if_else(pc.or_(are_damaged(one), is_blank(one)), None, one) for one in written))
    if lost := written[0].filter(pc.is_null(ids)).to_pylist():
        raise ElecbertError(
            f"a labelled row has the id {lost[0]!r}, which is empty or damaged by a spreadsheet.",
            "Copy the ids from the sample again, as text.",
        )
    probabilities = np.ones(len(table))
    if name := columns.column_called(table, name_key(PROBABILITY_COLUMN)):
        probabilities = columns.numbers(table[name], name, may_be_large=False)
        if not ((probabilities > 0) & (probabilities <= 1)).all():
            raise ElecbertError(f"each labelled row needs an {name!r} above 0 and at most 1.")
    targets = pc.utf8_trim_whitespace(column(*_TARGET_NAMES)).to_pylist()
    texts = pc.replace_substring_regex(column("text"), r"^'([-=+@\s])", r"\1")
    wordings = np.where(is_blank(texts), 0, columns.wordings(pa.table({"text": texts}))[0]).tolist()
    frames = columns.numbers(column(name_key(FRAME_COLUMN)), FRAME_COLUMN).tolist()
    seeds = column(SEED_COLUMN).to_pylist()
    models = map(public_model_name, column(name_key(MODEL_COLUMN)).to_pylist())
    return list(zip(ids.to_pylist(), targets, wordings, probabilities.tolist(), frames, seeds, models, strict=True))
