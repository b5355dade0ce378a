"""What must not be published: who the coders are, paths on this machine, and the handles in posts."""

import json
import re
from collections import Counter
from collections.abc import Mapping
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc

from elecbert.common.errors import ElecbertError
from elecbert.data.filters import Condition
from elecbert.data.labels import GIVEN, are_by_people
from elecbert.data.parsing.strings import name_key
from elecbert.models.folder import NETWORK, public_name, without_path
from elecbert.models.registry import kind_of
from elecbert.text.contacts import CONTACT

HIDDEN = "HIDDEN"
# Any other column may hold names, places or text, so its values are not shown.
_CATEGORIES = re.compile(
    r"lang|language|platform|subreddit|type|kind|split|target|candidate|party|topic|hashtags?|keywords?|query"
    r"|country|countrycode|state|statecode|year|month|day|date|label|prediction"
)
_PLAIN_VALUE = re.compile(r"|true|false|yes|no|\d{1,4}", re.IGNORECASE)


def public_source(source: str) -> str:
    """A `label_source` or a labeler for all to see. Every person is `given`."""
    if are_by_people(pa.array([source]))[0]:
        return GIVEN
    kind, colon, name = source.strip().partition(":")
    name = without_path(name)
    return kind if " " in name else kind + colon + name  # no model is called so: somebody has added a remark


def public_labeler(labeler: str) -> str:
    """A model as a recipe or an option names it, without the path to it."""
    kind, colon, name = labeler.partition(":") if kind_of(labeler).takes_argument else ("", "", labeler)
    return kind + colon + (name and public_name(name))


def is_public(condition: Condition) -> bool:
    return bool(_CATEGORIES.fullmatch(name_key(condition.column)) or _PLAIN_VALUE.fullmatch(condition.value))


def public_reason(reason: str) -> str:
    """Why rows were left out. The reader quotes its filter there, which may name an account."""
    if not (reason.startswith("not ") and "=" in reason):
        return reason
    pairs = (part.partition("=") for part in reason.removeprefix("not ").split(", "))
    is_plain = all(equals and is_public(Condition(column, value)) for column, equals, value in pairs)
    return reason if is_plain else "not matching the filter"


def public_ids(ids: pa.ChunkedArray) -> pa.ChunkedArray:
    """A link to a post on X has its author's handle, and the number alone finds the post."""
    return pc.replace_substring_regex(ids, r"^https?://\S+/status(?:es)?/(\d+)\S*$", r"\1")


def public_sources(sources: Mapping[str, int]) -> dict[str, int]:
    public: Counter[str] = Counter()
    for source, count in sources.items():
        public[public_source(source)] += count
    return dict(public)


def public_config(path: Path) -> bytes:
    """A config.json from 0.3.0 names each coder."""
    config = json.loads(path.read_bytes())
    config["elecbert"]["label_sources"] = public_sources(config["elecbert"].get("label_sources", {}))
    if config.get("model_type") == NETWORK:
        _refuse_contacts_in_vocabulary(path.with_name("tokenizer.json"))
    return (json.dumps(config, indent=2) + "\n").encode()


def _refuse_contacts_in_vocabulary(tokenizer: Path) -> None:
    """Leaving them out now would publish another model than the one that was scored."""
    words = json.loads(tokenizer.read_bytes())["model"]["vocab"]
    if found := [word for word in words if CONTACT.search(word)]:
        raise ElecbertError(
            f"{tokenizer} lists {len(found):,} handles, addresses or numbers from the posts, such as {found[0]!r}. "
            "Train the model again: this release leaves them out."
        )
