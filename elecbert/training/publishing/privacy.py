"""What must not be published: who the coders are, paths on this machine, and the handles in posts."""

import json
from collections import Counter
from collections.abc import Mapping
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc

from elecbert.common.errors import ElecbertError
from elecbert.data.labels import GIVEN, are_by_people
from elecbert.models.folder import NETWORK, without_path
from elecbert.text.contacts import CONTACT


def public_source(source: str) -> str:
    """A `label_source` or a labeler for all to see. Every person is `given`."""
    if are_by_people(pa.array([source]))[0]:
        return GIVEN
    kind, colon, name = source.strip().partition(":")
    name = without_path(name)
    return kind if " " in name else kind + colon + name  # no model is called so: somebody has added a remark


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
