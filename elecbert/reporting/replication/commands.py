"""The command that repeats a call, fit to be passed around: it has no path, address or list of accounts.

A file goes by its own name and its hash. Gold labels and lists of accounts get plain names instead, because their files
are often named after people.
"""

import json
import os
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from elecbert.common.command_line import command_line
from elecbert.common.config import CONFIGS
from elecbert.common.files import sha256_of
from elecbert.data.filters import parse_where
from elecbert.data.sources import Source
from elecbert.estimation.gold.labels import public_model_name
from elecbert.models.loading import name_of
from elecbert.training.publishing.privacy import HIDDEN, is_public, public_labeler

STUDY = "study"
ELECTION_FILE, RECIPE_FILE, TOPICS_FILE = "election.yaml", "recipe.yaml", "topics.yaml"

# The options that name files, each with the name for what was given as no file.
_FILES = {
    "election": ELECTION_FILE,
    "config": RECIPE_FILE,
    "gold": "gold.csv",
    "exclude_authors": "excluded-authors.txt",
    "prior": "prior.csv",
    "results": "results.csv",
    "topics": TOPICS_FILE,
    "test": "test.csv",
    "prompt": "prompt.txt",
    "lexicon": "lexicon.csv",
}
_RENAMED = ("gold", "exclude_authors")
# These belong to the machine or to the page, and change no number.
_UNRECORDED = ("cache", "rejects", "concurrency", "device")
# Flags with no `--no-` form.
_SWITCHES = ("quick", "overwrite", "drop_retweets", "by", "topics", "compare")
_HUB_NAME = re.compile(r"\w[\w.-]*/\w[\w.-]*")


@dataclass
class Commands:
    """Commands in order, and the name and SHA-256 of each file in them. What was no file has no hash."""

    lines: list[str] = field(default_factory=list)
    files: list[dict[str, Any]] = field(default_factory=list)

    def add(self, command: str, inputs: Sequence[str], options: Mapping[str, Any]) -> None:
        """`options` are keyword arguments of the function of that name."""
        switches = _SWITCHES + ("drop_copies",) * (command != "run")  # there it is the recipe's
        public = {
            name: self._public(name, value)
            for name, value in options.items()
            if value is not None and name not in _UNRECORDED and (value is not False or name not in switches)
        }
        if (line := command_line(command, inputs, public)) not in self.lines[-1:]:
            self.lines.append(line)

    def name_posts(self, sources: Sequence[Source], hashes: Sequence[str | None] | None = None) -> list[str]:
        """`hashes` saves reading the files again."""
        names: list[str] = []
        for source, digest in zip(
            sources, hashes or [sha256_of(one.path) if one.path else None for one in sources], strict=True
        ):
            is_named = source.path or _HUB_NAME.fullmatch(source.name)
            name = Path(source.name).name if source.path else source.name
            names.append(self._listed(name if is_named else "posts.csv", digest, taken=names))
        return names

    def _public(self, name: str, value: Any) -> Any:
        if isinstance(value, bool):
            return value
        if name in _FILES:
            return list(self._name_files(name, value))
        if name in ("model", "labeler"):
            return [public_labeler(name_of(one)) for one in (value if isinstance(value, list | tuple) else [value])]
        if name.endswith("where"):
            conditions = parse_where(value).conditions
            return [str(one if name != "where" or is_public(one) else replace(one, value=HIDDEN)) for one in conditions]
        if name == "endpoint":
            return HIDDEN
        if name == "gold_model":
            return public_model_name(value)
        if name == "label_map" and isinstance(value, Mapping):
            return ",".join(f"{spelling}={meaning or ''}" for spelling, meaning in value.items())
        return json.dumps(value) if isinstance(value, Mapping) else value

    def _name_files(self, option: str, value: Any) -> Iterator[str]:
        usual = Path(_FILES[option])
        paths = list(map(_path_of, value if isinstance(value, list | tuple) else [value]))
        if isinstance(value, str) and option not in _RENAMED and _is_shipped(value) and not Path(value).is_file():
            yield value  # even if a folder, such as the study's, has the same name
        elif all(paths):
            for path in filter(None, paths):
                name = usual.stem + path.suffix if option in _RENAMED else path.name
                yield self._listed(name, sha256_of(path) if path.is_file() else None)
        else:
            yield self._listed(usual.name, None)

    def _listed(self, name: str, digest: str | None, taken: Sequence[str] = ()) -> str:
        """Different files with one name are put in numbered folders."""
        known, number, free = {one["name"]: one["sha256"] for one in self.files}, 1, name
        while free in taken or known.get(free, digest) != digest:
            free = f"{(number := number + 1)}/{name}"
        if free not in known:
            self.files.append({"name": free, "sha256": digest})
        return free


def _path_of(value: Any) -> Path | None:
    path = value.path if isinstance(value, Source) else value
    if not isinstance(path, str | os.PathLike):
        return None
    return found if os.path.exists(found := Path(path).expanduser()) else None  # noqa: PTH110, which raises on a long name


def _is_shipped(name: str) -> bool:
    return name.lower() in {path.stem for path in CONFIGS.glob("*/*.yaml")}
