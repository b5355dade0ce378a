"""From observations to an archive's files.

Posts, authors and texts are numbered in the order in which they first come. A hash of a name or a text would not do,
nor would a number in the order of such hashes: a dictionary undoes both.
"""

import json
from dataclasses import asdict, replace
from typing import Any

import numpy as np
import pyarrow as pa

from elecbert.data.classes import SENTIMENT
from elecbert.data.row_counts import RowCounts
from elecbert.data.tables import text_hashes
from elecbert.estimation.archive import layout
from elecbert.estimation.archive.groupings import BY, TOPIC, public_categories, public_regions, public_topics
from elecbert.estimation.counting.excluded_authors import are_among
from elecbert.estimation.gold.labels import Gold
from elecbert.estimation.inputs.categories import Categories
from elecbert.estimation.inputs.columns import NO_DAY
from elecbert.estimation.inputs.observations import Observations
from elecbert.estimation.options import ShareSettings
from elecbert.estimation.specification import Specification
from elecbert.study.arguments import stored
from elecbert.text.copies import copy_groups
from elecbert.training.publishing.privacy import public_reason, public_source, public_sources

# The settings that are copied. One that is not listed may hold names, and is never written.
_SETTINGS = "method since until drop_retweets drop_copies by compare width post_weight gap drift".split()


def archive_files(
    observations: Observations, settings: ShareSettings, spec: Specification, ids: pa.ChunkedArray
) -> dict[str, bytes]:
    """`ids` has an entry, or null, for each row of the input."""
    ratings, blanks = (spec.gold.ratings, spec.gold.blanks) if spec.gold else ([], [])
    gold_ids = text_hashes([*(one.post_id or "" for one in ratings), *(post_id for post_id, _ in blanks)])
    posts, gold_posts = _numbered_together(observations.post_id, gold_ids)
    texts, gold_texts = _numbered_together(observations.wording, np.array([one.wording for one in ratings], np.uint64))
    regions = public_regions(observations, spec)
    categories = {name: public_categories(one) for name, one in observations.categories.items()}
    mentions = {
        "id": ids.take(observations.row),
        "post": posts,
        "target": _named(observations.candidate, observations.names),
        "label": _named(observations.side, SENTIMENT),
        "author": in_order_of_appearance(observations.author),
        "text": texts,
        "copy_group": _copy_groups(observations),
        "day": pa.array(observations.day.astype(np.int32), pa.date32(), mask=observations.day == NO_DAY),
        "region": _named(observations.region, regions),
        **{name: pa.array(getattr(observations, name)).cast(kind) for name, kind in layout.COPIED.items()},
    }
    mentions |= {BY + name: _named(one.code, one.names) for name, one in categories.items()}
    mentions |= {TOPIC + name: is_on for name, is_on in (observations.topics or {}).items()}
    if excluded := spec.rule.excluded_authors:
        mentions["is_excluded"] = are_among(observations.author_hashes, excluded)[observations.author]
    if sample := observations.teacher_sample:
        for field, (name, kind) in layout.OF_TEACHER.items():
            mentions[name] = pa.array(getattr(sample, field), from_pandas=True).cast(kind)
    manifest = json.dumps(_manifest(observations, settings, spec, categories), indent=2, ensure_ascii=False) + "\n"
    files = {layout.MANIFEST: manifest.encode(), layout.MENTIONS: layout.as_csv(pa.table(mentions))}
    if spec.gold:
        files[layout.GOLD] = layout.as_csv(_gold(spec.gold, gold_posts, gold_texts, observations.names))
    return files


def in_order_of_appearance(keys: np.ndarray) -> np.ndarray:
    """
    >>> in_order_of_appearance(np.array([70, 5, 70, 12]))
    array([0, 1, 0, 2])
    """
    return np.asarray(pa.array(keys).dictionary_encode().indices, np.int64)


def _numbered_together(own: np.ndarray, others: np.ndarray) -> list[np.ndarray]:
    return np.split(in_order_of_appearance(np.concatenate([own, others])), [len(own)])


def _named(numbers: np.ndarray, names: Any) -> pa.Array:
    return pa.array(names, pa.string()).take(pa.array(numbers, pa.int64(), mask=numbers < 0))


def _copy_groups(observations: Observations) -> pa.Array:
    """Of the rows that are searched for reworded copies, and null for the others."""
    sample = observations.text_sample
    groups = np.full(max(observations.row.max(), sample.rows.max(initial=0)) + 1, -1)
    order = np.argsort(sample.rows)
    groups[sample.rows[order]] = in_order_of_appearance(copy_groups(sample.texts.take(order)))
    return pa.array(groups[observations.row], mask=groups[observations.row] < 0)


def _gold(gold: Gold, posts: np.ndarray, texts: np.ndarray, names: list[str]) -> pa.Table:
    """A row for each label that a coder or a model gave, and for each row of the sample that has none."""
    typed = dict.fromkeys(one.seed for one in gold.ratings if one.seed and not one.seed.isdecimal())
    seeds = {seed: f"sample {number}" for number, seed in enumerate(typed, 1)}
    labelled = [
        {
            "target": None if one.candidate is None else names[one.candidate],
            "label": SENTIMENT[one.side],
            "model": one.model or None,
            "text": text if one.wording else None,
            "file": one.source,
            "seed": seeds.get(one.seed, one.seed) or None,
            "inclusion_probability": one.probability,
            "drawn_from": None if np.isnan(one.drawn_from) else one.drawn_from,
        }
        for one, text in zip(gold.ratings, texts.tolist(), strict=True)
    ]
    blank = [{"target": names[candidate] if candidate >= 0 else None} for _, candidate in gold.blanks]
    schema = pa.schema((name, layout.TYPES[name]) for name in labelled[0])
    return pa.Table.from_pylist(labelled + blank, schema).add_column(0, "post", pa.array(posts))


def _manifest(
    observations: Observations, settings: ShareSettings, spec: Specification, categories: dict[str, Categories]
) -> dict[str, Any]:
    sources, gold = observations.sources, spec.gold
    return {
        "format_version": layout.FORMAT_VERSION,
        "election": spec.election.model_dump(mode="json", exclude={"prior", "results"}),
        "settings": {key: value for key, value in settings.as_settings().items() if key in _SETTINGS}
        | ({"topics": public_topics(spec.topics)} if spec.topics else {}),
        "categories": {
            name: {"column": one.column, "names": one.names, "are_bins": one.are_bins}
            for name, one in categories.items()
        },
        "result": stored(spec.result),
        "prior": stored(spec.prior),
        "mentions": len(observations),
        "based_on": observations.based_on,
        "row_counts": asdict(_public_counts(observations.row_counts)),
        "label_sources": public_sources(observations.label_sources),
        # Each classifier's measured error goes by its posts' languages, which cannot be told without their texts.
        "sources": [
            {
                "name": name and public_source(name),
                "errors": [{"posts": n, "measured": one and asdict(one)} for one, n in error.errors.items()],
            }
            for name, error in zip(sources.names, sources.errors, strict=True)
        ],
        "gold": gold and {"provenance": gold.provenance, "stands_for_copies": gold.stands_for_copies},
    }


def _public_counts(counts: RowCounts) -> RowCounts:
    return replace(
        counts,
        columns={},
        rejects=None,
        left_out={public_reason(reason): count for reason, count in counts.left_out.items()},
        left_out_by_candidate={public_reason(reason): by for reason, by in counts.left_out_by_candidate.items()},
    )
