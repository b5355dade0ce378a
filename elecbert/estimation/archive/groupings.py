"""Regions, columns and topics in an archive. A value that may be a name, or whatever somebody typed, gets a number."""

from dataclasses import replace
from typing import Any

import numpy as np
import pyarrow as pa

from elecbert.data.filters import Condition
from elecbert.data.parsing.strings import name_key
from elecbert.election.regions.gazetteer import Gazetteer
from elecbert.estimation.inputs.categories import Categories
from elecbert.estimation.inputs.observations import Observations
from elecbert.estimation.inputs.topics import Topics
from elecbert.estimation.specification import Specification
from elecbert.training.publishing.privacy import HIDDEN, is_public

BY, TOPIC = "by:", "topic:"


def public_regions(observations: Observations, spec: Specification) -> list[str]:
    """Those that the gazetteer, the result or the prior knows keep their names."""
    gazetteer, names = Gazetteer(spec.election), list(observations.regions)
    tables: list[Any] = [gazetteer.listed, *(one.regions for one in (spec.result, spec.prior) if one)]
    official = {name_key(name) for table in tables for name in table}
    used = _as_they_come(observations.region)
    typed = [at for at in used if name_key(names[at]) not in official and gazetteer.located(names[at]) != names[at]]
    for number, at in enumerate(typed, 1):
        names[at] = f"region {number}"
    return names


def public_categories(categories: Categories) -> Categories:
    column, names = categories.column, categories.names
    if categories.are_bins or categories.is_language or all(is_public(Condition(column, name)) for name in names):
        return categories
    used = _as_they_come(categories.code)
    places = np.full(len(names) + 1, -1)  # the last is for a row with no value
    places[used] = range(len(used))
    numbers = [f"{column} {number}" for number in range(1, len(used) + 1)]
    return replace(categories, names=numbers, code=places[categories.code])


def public_topics(topics: Topics) -> Topics:
    return {name: [HIDDEN if "@" in term else term for term in terms] for name, terms in topics.items()}


def _as_they_come(codes: np.ndarray) -> list[int]:
    return pa.array(codes[codes >= 0]).unique().to_pylist()
