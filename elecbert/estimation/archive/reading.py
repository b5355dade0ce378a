"""From an archive's files to its share, by the code that gave the study's."""

import json
import os
import zipfile
import zlib
from collections import Counter
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any, Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from elecbert.common.errors import ElecbertError, listing
from elecbert.common.messages import Message, Option
from elecbert.data.classes import SENTIMENT
from elecbert.data.parsing.strings import name_key
from elecbert.data.row_counts import RowCounts
from elecbert.data.tables import text_hashes
from elecbert.election.definition import Election
from elecbert.election.results.prior import Prior
from elecbert.election.results.result import Result
from elecbert.estimation.archive import layout
from elecbert.estimation.archive.groupings import BY, TOPIC
from elecbert.estimation.classifier_error import MeasuredError, SourceError
from elecbert.estimation.counting.excluded_authors import stored_hashes
from elecbert.estimation.estimators import DEFAULT_METHOD, get_estimator
from elecbert.estimation.gold.labels import Gold, Rating
from elecbert.estimation.inputs.categories import Categories
from elecbert.estimation.inputs.classifiers import Sources, TeacherSample
from elecbert.estimation.inputs.columns import NO_DAY
from elecbert.estimation.inputs.groupings import columns_among
from elecbert.estimation.inputs.observations import NO_REGION, Observations
from elecbert.estimation.inputs.text_sample import TextSample
from elecbert.estimation.options import ShareSettings
from elecbert.estimation.results.share import VoteShare
from elecbert.estimation.share_analysis import ShareAnalysis
from elecbert.estimation.specification import Specification
from elecbert.study.arguments import restored

# These would be matched with the posts' text, names or other columns, unless they are False.
_NEED_THE_POSTS = "election about gold gold_model gold_encoding exclude_authors weight_column topics".split()


class Archive:
    def __init__(self, files: Mapping[str, bytes]) -> None:
        self._manifest = json.loads(files[layout.MANIFEST])
        if (version := self._manifest["format_version"]) > layout.FORMAT_VERSION:
            raise ElecbertError(
                f"This archive is in format {version}, and this release reads up to {layout.FORMAT_VERSION}. "
                "Upgrade elecbert."
            )
        self.election = Election.load(self._manifest["election"])
        mentions = layout.from_csv(files[layout.MENTIONS], [BY + name for name in self._manifest["categories"]])
        self._observations, self._settings = self._read_mentions(mentions), dict(self._manifest["settings"])
        for key, kind in (("result", Result), ("prior", Prior)):
            if self._manifest[key]:
                self._settings["results" if kind is Result else key] = restored(kind, self._manifest[key])
        if self._manifest["gold"]:
            self._settings["gold"] = self._read_gold(layout.from_csv(files[layout.GOLD]))
        if "is_excluded" in mentions.column_names:
            authors = pc.unique(mentions["author"].filter(mentions["is_excluded"])).to_pylist()
            nobody = len(mentions)  # so that a list which matched no post is still a list
            self._settings["exclude_authors"] = stored_hashes(frozenset([*authors, nobody]))

    @classmethod
    def find(cls, posts: Any) -> Self | None:
        """The archive that `posts` names, alone or as a list of one, if it names one."""
        only = posts[0] if isinstance(posts, list | tuple) and len(posts) == 1 else posts
        if not (isinstance(only, os.PathLike) or isinstance(posts, str)):
            return None
        path = Path(only).expanduser()
        try:
            return cls(files) if (files := layout.data_files(path)) else None
        except zipfile.BadZipFile, zlib.error, ValueError, LookupError, TypeError:
            raise ElecbertError(f"{path} is damaged.", "Get another copy, or export its study again.") from None

    def voteshare(self, **options: Any) -> VoteShare:
        """With the study's settings, except for `options`."""
        given, reading = ShareSettings.split(options)
        for name, value in options.items():
            if (name in _NEED_THE_POSTS or name in reading) and value is not None and value is not False:
                raise ElecbertError(
                    Message("An archive has no text or names, so {} cannot be applied to it.", Option(name)),
                    "Leave it out, or give the study.",
                )
        own = dict(self._settings)
        if "gold" in given or not get_estimator((own | given).get("method", DEFAULT_METHOD)).uses_classes:
            own = {key: value for key, value in own.items() if key not in ("gold", "width")}
        if given.get("prior") is False:
            own = {key: value for key, value in own.items() if key not in ("post_weight", "gap", "drift")}
        spec = ShareSettings.among(own | given)[0].specification(self.election, {})
        return ShareAnalysis(self._grouped(spec), spec).summarise()

    def _grouped(self, spec: Specification) -> Observations:
        """With only the groupings that reading the posts would have given."""
        found, columns = self._observations, columns_among(spec.by, has_topics=bool(spec.topics))
        kept = {name_key(key): one for name, one in found.categories.items() for key in (one.column, name)}
        if lacking := [name for name in columns if name_key(name) not in kept]:
            raise ElecbertError(
                f"The archive has no column {listing(lacking)}.",
                Message("Export the study with {}.", Option("by", lacking[0])),
            )
        if not spec.needs_regions:
            found = replace(found, regions=[], region=np.full(len(found), NO_REGION))
        categories = {name: found.categories.get(name) or kept[name_key(name)] for name in columns}
        return replace(found, categories=categories, topics=found.topics if spec.topics else None)

    def _read_mentions(self, table: pa.Table) -> Observations:
        manifest, names = self._manifest, self.election.names
        regions = sorted(pc.unique(table["region"].drop_null()).to_pylist())
        sources = Sources([one["name"] for one in manifest["sources"]])
        sources.errors = [_source_error(one["errors"]) for one in manifest["sources"]]
        teacher = {
            field: np.asarray(table[name])
            for field, (name, _) in layout.OF_TEACHER.items()
            if name in table.column_names
        }
        candidate, author = _places(table["target"], names), np.asarray(table["author"])
        if (
            len(table) != manifest["mentions"]
            or candidate.min() < 0
            or not 0 <= author.min() <= author.max() < len(table)
        ):
            raise ValueError("a mention is missing, or lacks its candidate or author")
        copied: dict[str, Any] = {name: np.asarray(table[name]) for name in layout.COPIED}
        return Observations(
            names=names,
            based_on=manifest["based_on"],
            row_counts=RowCounts(**manifest["row_counts"]),
            label_sources=manifest["label_sources"],
            text_sample=_text_sample(table),
            regions=regions,
            categories={
                name: Categories(**one, code=_places(table[BY + name], one["names"]))
                for name, one in manifest["categories"].items()
            },
            topics={name: np.asarray(table[TOPIC + name]) for name in manifest["settings"].get("topics", ())} or None,
            sources=sources,
            teacher_sample=TeacherSample(**teacher) if teacher else None,
            author_hashes=np.arange(author.max() + 1, dtype=np.uint64),
            candidate=candidate,
            side=_places(table["label"], SENTIMENT),
            frequency=np.ones(len(table)),
            post_id=_keys(table["post"], "post"),
            wording=_keys(table["text"], "text"),
            author=author,
            day=np.asarray(table["day"].cast(pa.int32()).fill_null(NO_DAY)),
            region=_places(table["region"], regions),
            **copied,
        )

    def _read_gold(self, table: pa.Table) -> Gold:
        ratings, blanks, about = [], [], self._manifest["gold"]
        candidates, wordings = _places(table["target"], self.election.names), _keys(table["text"], "text")
        for row, candidate, wording in zip(table.to_pylist(), candidates.tolist(), wordings.tolist(), strict=True):
            if row["label"] is None:
                blanks.append((f"post {row['post']}", candidate))
                continue
            rating = Rating(
                source=row["file"],
                post_id=f"post {row['post']}",
                candidate=candidate if candidate >= 0 else None,
                wording=0 if row["text"] is None else wording,
                side=SENTIMENT.index(row["label"]),
                probability=row["inclusion_probability"],
                drawn_from=row["drawn_from"] or np.nan,
                seed=row["seed"] or "",
                model=row["model"] or "",
            )
            ratings.append(rating)
        return Gold(ratings, blanks, [], about["stands_for_copies"])


def _places(values: pa.ChunkedArray, names: Any) -> np.ndarray:
    """-1 for a null."""
    places = pc.index_in(values, pa.array(names, pa.string()))
    if places.null_count != values.null_count:
        raise ValueError("a value is none of the names")
    return np.asarray(places.fill_null(-1))


def _keys(numbers: pa.ChunkedArray, kind: str) -> np.ndarray:
    """Hashes again, because keys are combined by adding them."""
    return text_hashes(pc.binary_join_element_wise(kind, numbers.cast(pa.string()), " "))


def _text_sample(table: pa.Table) -> TextSample:
    """A group's number stands in for the text of each of its copies."""
    sampled, sample = table.select(["row", "copy_group"]).drop_null(), TextSample()
    sample.rows, first = np.unique(np.asarray(sampled["row"]), return_index=True)
    sample.texts = sampled["copy_group"].take(first).cast(pa.string())
    return sample


def _source_error(errors: list[dict[str, Any]]) -> SourceError:
    def measured(one: dict[str, Any]) -> MeasuredError:
        return replace(MeasuredError(**one), languages=tuple(one["languages"]))

    return SourceError(Counter({one["measured"] and measured(one["measured"]): one["posts"] for one in errors}))
