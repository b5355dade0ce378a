"""People's edits to a card outlive the model that it was written for.

A card ends in a comment with a short hash of each line and each metadata entry that elecbert wrote. Whatever differs
from those is a person's, and is made again in the next card. An edit of a line that has changed since, such as a
score, would be out of date in its place, so it goes under a heading that says so.
"""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from difflib import SequenceMatcher
from typing import Any, Self

import yaml
from xxhash import xxh32_hexdigest

from elecbert.training.publishing.unstamped_card import without_generated

NOTES = "## Notes from an earlier card"
_SCORES = "model-index"
_STAMP = "<!-- elecbert tells your edits from its own text by this line: {} / {} -->"
_STAMPED = re.compile(_STAMP.format("([0-9a-f ]*)", r"([\w= -]*)"))
_FRONT_MATTER = re.compile(r"\s*---\n(.*?)^---[ \t]*$\n?", re.DOTALL | re.MULTILINE)


@dataclass
class Card:
    metadata: dict[str, Any]
    lines: list[str]
    # The hashes of what elecbert wrote.
    own_lines: list[str]
    own_metadata: dict[str, str]
    comments: tuple[str, ...] = ()  # in the metadata
    # False for a card that people wrote from scratch.
    has_generated_text: bool = True

    @classmethod
    def generated(cls, metadata: dict[str, Any], body: str) -> Self:
        lines = body.strip().split("\n")
        return cls(metadata, lines, _hashes(lines), {key: _hash(value) for key, value in metadata.items()})

    @classmethod
    def parse(cls, content: bytes) -> Self:
        text = content.decode("utf-8-sig", errors="surrogateescape").replace("\r\n", "\n")
        metadata, comments, body = _split(text)
        if stamp := _STAMPED.search(body):
            lines = (body[: stamp.start()].strip("\n") + body[stamp.end() :]).strip("\n").split("\n")
            own_metadata = dict(entry.partition("=")[::2] for entry in stamp[2].split())
            return cls(metadata, lines, stamp[1].split(), own_metadata, comments)
        their_metadata, theirs = without_generated(metadata, body)
        if theirs.split() == body.split():
            return cls(metadata, body.strip("\n").split("\n"), [], {}, comments, has_generated_text=False)
        return cls(their_metadata, theirs.split("\n"), [], {}, comments)

    def __bytes__(self) -> bytes:
        front = "\n".join([*self.comments, yaml.safe_dump(self.metadata, allow_unicode=True, sort_keys=False)])
        stamp = _STAMP.format(" ".join(self.own_lines), " ".join(map("=".join, self.own_metadata.items())))
        body = "\n".join(self.lines).strip("\n")
        parts = [f"---\n{front}---"] * bool(self.metadata) + [body] + [stamp] * bool(self.own_lines)
        return ("\n\n".join(parts) + "\n").encode(errors="surrogateescape")

    @property
    def is_edited(self) -> bool:
        return bool(self._added_lines() or self._changed_metadata())

    def with_edits_of(self, earlier: Card, known: Card | None = None) -> Card:
        """This card, edited as `earlier` was. Edits that `known` has too are this card's own to keep or withdraw."""
        known = known or self
        changed = {
            key: value
            for key, value in earlier._changed_metadata().items()
            if value not in (self.metadata.get(key), known.metadata.get(key))
        }
        lines, notes = self._with_lines_of(earlier, self._added_lines() | known._added_lines())
        if _SCORES in changed and earlier.own_metadata.get(_SCORES) != self.own_metadata.get(_SCORES):
            notes += ["", "```yaml", *yaml.safe_dump({_SCORES: changed.pop(_SCORES)}).splitlines(), "```"]
        if notes:
            lines += ["", NOTES] * (NOTES not in lines) + notes
        removed = earlier.own_metadata.keys() - earlier.metadata.keys()
        metadata = {key: value for key, value in (self.metadata | changed).items() if key not in removed}
        comments = tuple(dict.fromkeys(self.comments + earlier.comments))
        return Card(metadata, lines, self.own_lines, self.own_metadata, comments)

    def _added_lines(self) -> set[str]:
        return {line for line in self.lines if _has_words([line]) and _hash(line.rstrip()) not in self.own_lines}

    def _changed_metadata(self) -> dict[str, Any]:
        return {key: value for key, value in self.metadata.items() if _hash(value) != self.own_metadata.get(key)}

    def _with_lines_of(self, earlier: Card, known: set[str]) -> tuple[list[str], list[str]]:
        """The edited lines, and the edits that have no place among them."""
        # For each line that elecbert wrote before: where it or its successor is now, and whether it is unchanged.
        places, unchanged = [], set()
        for change, start, end, new_start, new_end in _diff(earlier.own_lines, self.lines):
            places += [min(new_start + offset, new_end) for offset in range(end - start)]
            unchanged |= set(range(start, end)) if change == "equal" else set()
        places.append(len(self.lines))

        inserted: list[list[str]] = [[] for _ in range(len(self.lines) + 1)]
        deleted, notes = set(), []
        for change, start, end, their_start, their_end in _diff(earlier.own_lines, earlier.lines):
            edit = earlier.lines[their_start:their_end]
            theirs = [line for line in edit if line not in known]
            if change == "equal" or (theirs != edit and not _has_words(theirs)):
                continue
            if earlier.own_lines and unchanged.issuperset(range(start, end)):
                deleted |= set(places[start:end])
                inserted[places[start]] += theirs
            elif _has_words(theirs):
                notes += ["", *theirs]
        lines = [line for at, own in enumerate(self.lines) for line in inserted[at] + [own] * (at not in deleted)]
        return lines + inserted[-1], notes


def _split(text: str) -> tuple[dict[str, Any], tuple[str, ...], str]:
    """The metadata, the comments in it, and the body. Metadata that is not valid YAML is kept as text."""
    front = _FRONT_MATTER.match(text)
    try:
        metadata = front and yaml.safe_load(front[1])
    except yaml.YAMLError:
        metadata = None
    if not (front and isinstance(metadata, dict)):
        return {}, (), text
    return metadata, tuple(re.findall(r"^#.*", front[1], re.MULTILINE)), text[front.end() :]


def _diff(hashes: list[str], lines: list[str]) -> Iterable[tuple[str, int, int, int, int]]:
    return SequenceMatcher(None, hashes, _hashes(lines), autojunk=False).get_opcodes()


def _has_words(lines: list[str]) -> bool:
    return any(map(str.isalnum, "".join(lines)))


def _hashes(lines: list[str]) -> list[str]:
    return [_hash(line.rstrip()) for line in lines]


def _hash(value: Any) -> str:
    return xxh32_hexdigest(ascii(value if isinstance(value, str) else yaml.safe_dump(value)).encode())[:6]
