"""Disclosure control: a word, region, group or target is shown only if several different people used it."""

import re
from collections.abc import Collection, Mapping
from itertools import pairwise

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from elecbert.data.columns.names import ACCOUNT_WORDS, OTHER_POST_WORDS
from elecbert.data.labels import GIVEN, are_by_people
from elecbert.election.definition import Election
from elecbert.election.regions.gazetteer import Gazetteer
from elecbert.estimation.counting.groups import group_name, split
from elecbert.estimation.inputs.categories import NO_CATEGORY, Categories, words_of
from elecbert.estimation.inputs.columns import authors
from elecbert.estimation.inputs.groupings import factors
from elecbert.estimation.inputs.observations import NO_REGION, Observations, are_repeats, numbered, with_candidate
from elecbert.reporting.privacy.masking import without_addresses
from elecbert.reporting.privacy.name_index import NameIndex, name_parts

SEVERAL = 5
# Texts with no known author may all be one person's, so it takes this many to stand for one.
TEXTS_AN_AUTHOR = 10

_YES_NO_OR_SMALL = re.compile(r"true|false|yes|no|\d{1,2}", re.IGNORECASE)
_OF_PEOPLE = frozenset("owner channel person speaker coder annotator respondent display full first last real".split())
_LIKE_A_HANDLE = re.compile(r"@|^\S*(_|\w\.\w\w|[^\W\d]\d)\S*$")


def are_several(authors: int, anonymous_texts: int, *, is_public: bool) -> bool:
    """A dictionary word or an official region is public: it tells little of anyone, so a text counts as an author."""
    return authors + anonymous_texts / (1 if is_public else TEXTS_AN_AUTHOR) >= SEVERAL


def regions_to_show(
    observations: Observations, rows: np.ndarray, election: Election, official: Collection[str], names: NameIndex
) -> set[str]:
    """A post's region may be free text. `official` regions are those of a result or a prior."""
    if observations.based_on == "counts":
        return set(observations.regions)
    rows = rows[observations.region[rows] != NO_REGION]
    sizes = _sizes(observations, rows, observations.region[rows], len(observations.regions))
    gazetteer = Gazetteer(election)

    def may_be_shown(name: str, authors: int, texts: int) -> bool:
        if authors + texts < SEVERAL or without_addresses([name]) != [name]:
            return False
        is_public = name in official or gazetteer.located(name) == name
        return are_several(authors, texts, is_public=is_public) and (is_public or not _holds_a_name(name, names))

    return {name for name, size in zip(observations.regions, sizes, strict=True) if may_be_shown(name, *size)}


def _holds_a_name(region: str, names: NameIndex) -> bool:
    parts = name_parts(pa.array([region]))[0].as_py()
    return bool(names.full_names_among({region.lower(), "".join(parts), *map("".join, pairwise(parts))} - {""}))


def groups_to_show(
    observations: Observations, rows: np.ndarray, by: str, regions: Collection[str], sample: pa.Table
) -> set[str]:
    """The groups all of whose values may be shown. `regions` are those that may."""
    allowed: dict[str, Collection[str]] = {"region": regions}
    for name in observations.categories.keys() & factors(by):
        allowed[name] = _values_to_show(observations, rows, observations.categories[name], sample)
    return {
        group_name(values)
        for values, _ in split(observations, rows, by)
        if all(name not in allowed or value in allowed[name] for name, value in zip(factors(by), values, strict=True))
    }


def _values_to_show(observations: Observations, rows: np.ndarray, column: Categories, sample: pa.Table) -> set[str]:
    """Not an account's name, however many people's posts have it, as those who reply to it do."""
    if column.are_bins or all(map(_YES_NO_OR_SMALL.fullmatch, column.names)):
        return set(column.names)
    if _names_accounts(column.column):
        return set()
    rows = rows[column.code[rows] != NO_CATEGORY]
    sizes = _sizes(observations, rows, column.code[rows], len(column.names))
    are_authors = np.isin(authors(pa.table({"author": column.names}))[0], observations.author_hashes)
    handles = set(re.findall(r"@(\w+)", " ".join(sample["text"].to_pylist()).lower()))
    are_accounts = are_authors | [value.lower() in handles for value in column.names]
    # A platform may also be an account, but a column that is mostly accounts is of accounts throughout.
    if are_accounts.mean() > 0.5 and len(column.names) > SEVERAL:
        return set()
    return {
        value
        for value, size, is_author in zip(column.names, sizes, are_authors, strict=True)
        if are_several(*size, is_public=False)
        and (value.isdigit() or not is_author)
        and "@" not in value
        and without_addresses([value]) == [value]
    }


def _names_accounts(column: str) -> bool:
    """`reply_to` and `user.screen_name` do. `user_type` and `party_name` do not."""
    *rest, last = [word for word in words_of(column) if word not in ("to", "of", "str", "original")] or [""]
    of_people = ACCOUNT_WORDS | OTHER_POST_WORDS | _OF_PEOPLE
    if last in ("name", "names", "id", "title"):
        return not rest or not of_people.isdisjoint(rest)
    return last in of_people or last.removesuffix("s") in of_people


def targets_to_show(
    targets: Collection[str], observations: Observations, rows: np.ndarray, sample: pa.Table, names: NameIndex
) -> set[str]:
    """With no election to name the candidates, a `target` may be whom a post replies to."""
    copies = are_repeats(with_candidate(observations.wording[rows], observations.candidate[rows]))
    rows = rows[~(copies & observations.has_text[rows])]
    sizes = _sizes(observations, rows, observations.candidate[rows], len(observations.names))
    return {
        target
        for target in targets
        if are_several(*sizes[observations.names.index(target)], is_public=False)
        and not _is_a_person(target, sample, names)
    }


def _is_a_person(target: str, sample: pa.Table, names: NameIndex) -> bool:
    texts = sample["text"].filter(pc.equal(sample["target"], target))
    as_a_handle = pc.sum(pc.match_substring(texts, f"@{target}", ignore_case=True), min_count=0).as_py()
    joined = "".join(name_parts(pa.array([target]))[0].as_py())
    return bool(
        _LIKE_A_HANDLE.search(target)
        or without_addresses([target]) != [target]
        or 2 * as_a_handle > len(texts)
        or (joined and names.full_names_among([joined]))
    )


def _sizes(observations: Observations, rows: np.ndarray, group: np.ndarray, groups: int) -> list[tuple[int, int]]:
    """For each group, its known authors, and its different texts that have none."""

    def distinct(values: np.ndarray, where: np.ndarray) -> list[int]:
        pairs = np.unique(values[where].astype(np.int64) * groups + group[where])
        return np.bincount(pairs % groups, minlength=groups).tolist()

    has_author, author = observations.has_author[rows], observations.author[rows]
    text = np.where(observations.has_text[rows], observations.wording[rows], author.astype(np.uint64))
    text[~has_author] = numbered(text[~has_author])
    return list(zip(distinct(author, has_author), distinct(text, ~has_author), strict=True))


def without_coders(sources: Mapping[str, int]) -> dict[str, int]:
    """Counts of `label_source`, which holds a coder's name or e-mail address where a person gave the label."""
    public: dict[str, int] = {}
    for (source, count), is_a_person in zip(
        sources.items(), are_by_people(pa.array(sources, pa.string())), strict=True
    ):
        name = GIVEN if is_a_person else source
        public[name] = public.get(name, 0) + count
    return public
