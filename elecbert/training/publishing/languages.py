"""What a model records about the languages that it can read."""

from typing import Any

import pyarrow as pa

from elecbert.common.process_settings import logging_errors_only
from elecbert.models.folder import config_of
from elecbert.text.other_languages import languages_of
from elecbert.training.recipes.common import Recipe

# "Government" and "president" in three scripts. A vocabulary made for one language spells them letter by letter.
_PROBES = ("правительство президент", "الحكومة الرئيس", "सरकार राष्ट्रपति")
_CHARACTERS_PER_TOKEN = 2.5


def language_record(recipe: Recipe, texts: pa.ChunkedArray) -> dict[str, Any]:
    """A model that starts from one of ours keeps that one's languages too."""
    base = recipe.base_model
    own, inherited = languages_of(texts), config_of(base).get("elecbert", {}).get("languages", []) if base else []
    return {"languages": list(dict.fromkeys(own + inherited)), "multilingual": bool(base and is_multilingual(base))}


def is_multilingual(encoder: str) -> bool:
    """Whether it was pretrained on many languages, so that what it learns in one carries over to others."""
    from transformers import AutoTokenizer

    with logging_errors_only("transformers"):
        tokenizer = AutoTokenizer.from_pretrained(encoder, trust_remote_code=False)

    def reads(probe: str) -> bool:
        tokens = tokenizer.encode(probe, add_special_tokens=False)
        return tokenizer.unk_token_id not in tokens and 0 < len(tokens) <= len(probe) / _CHARACTERS_PER_TOKEN

    return sum(map(reads, _PROBES)) >= 2
