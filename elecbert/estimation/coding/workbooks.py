"""Workbooks for coders who work away from the study, in the form that `sample` writes."""

import json
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

import pyarrow as pa

from elecbert.common.errors import ElecbertError
from elecbert.data.sources import PostsLike, sources_of
from elecbert.estimation.gold.codebook import write_for_coders
from elecbert.estimation.gold.labels import SEED_COLUMN, gold_as_labels
from elecbert.estimation.vote_share import voteshare
from elecbert.study.coded_items import FEWEST_GOLD_POSTS, CodedItem, labelled_rows
from elecbert.study.coding import Coding
from elecbert.study.folder import Study
from elecbert.study.labels import Label

_HOLD_SECONDS = 7 * 24 * 3600
# Enough to tell posts apart, whatever a spreadsheet has done to the rest.
_LETTERS_COMPARED = 40


def hand_out(coding: Coding, coder: str, count: int, out: Path) -> int:
    """Write the next `count` posts for `coder`, and keep them from the others for a week. Returns how many."""
    if not (assigned := set(coding.assign(coder, count, _HOLD_SECONDS))):
        raise ElecbertError("Every post of the sample has been given out.")
    write_for_coders(pa.Table.from_pylist([coded.row(None) for coded in coding.items() if coded.item in assigned]), out)
    return len(assigned)


def export_labels(coding: Coding, out: Path) -> None:
    """The coders' labels, as a file that gives the same share when it is given as `gold`."""
    if not (rows := labelled_rows(coding.items())):
        raise ElecbertError("Nobody has labelled a post yet.")
    write_for_coders(pa.Table.from_pylist(rows), out)


def hand_in(study: Study, coding: Coding, workbook: PostsLike, coder: str | None = None) -> int:
    """Add a filled-in file, and return how many labels it has.

    Rows of the coders' own sample become the labels of `coder`, or else of the coder to whom they were handed out, or
    else of one with the file's name. Any other sample is checked, and pooled with theirs.
    """
    ((name, rows),) = gold_as_labels(workbook, None, {})
    if not (labels := [row for row in rows if row.label]):
        raise ElecbertError(f"{name} has no labels. Fill in its `label` column.")
    items = coding.items()
    among = _among(items, rows)
    if own := [(coded, row) for coded, row in among if row.label]:
        coder = coder or coding.holder_of([coded.item.id for coded, _ in among]) or Path(name).stem
        given = Counter((coded.item.post_id, row.label) for coded, row in own)
        if len(own) >= FEWEST_GOLD_POSTS and given <= Counter((r["id"], r["label"]) for r in labelled_rows(items)):
            raise ElecbertError(f"The study already has every label in {name}.")
        suffix = {row.coder: row.coder.removeprefix(Path(name).stem) for row in labels}  # which of several columns
        coding.add_labels([(coder + suffix[row.coder], coded.item.id, str(row.label)) for coded, row in own])
    else:
        others = [source for source in study.gold_sample() if source.name != name]
        voteshare(study, gold=sources_of(workbook, {}))  # refuses a sample of other posts, before it is stored
        voteshare(study, gold=[*others, *sources_of(workbook, {})])
        coding.add_workbook(name, rows)
    return len(labels)


def _among(items: Sequence[CodedItem], labels: Sequence[Label]) -> list[tuple[CodedItem, Label]]:
    """Each row with its post, if they were handed out here or are the sample's first, as `sample` draws them."""
    usable = [one for at, one in enumerate(items) if one.was_assigned or at < len(labels)]
    by_key = {_key(one.item.post_id, one.item.target, one.item.text, one.design): one for one in usable}
    keys = [_key(row.post_id or "", row.target or "", row.text or "", row.details or "{}") for row in labels]
    return [(by_key[key], row) for key, row in zip(keys, labels, strict=True)] if by_key.keys() >= {*keys} else []


def _key(post_id: str, target: str, text: str, design: str) -> tuple[str, ...]:
    letters = "".join(filter(str.isalnum, text))[:_LETTERS_COMPARED]
    return post_id.strip("' "), target.strip(), letters, str(json.loads(design).get(SEED_COLUMN))
