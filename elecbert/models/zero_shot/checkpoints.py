"""The entailment models that read a post when none is named, by its task, language and script."""

import unicodedata
from collections.abc import Iterable
from typing import Literal, NamedTuple, get_args

from elecbert.data.labels import ZERO_SHOT

BASE, LARGE = (f"MoritzLaurer/deberta-v3-{size}-zeroshot-v2.0" for size in ("base", "large"))
MULTILINGUAL = "MoritzLaurer/mDeBERTa-v3-base-xnli-multilingual-nli-2mil7"
_GIGABYTES = {BASE: 0.4, LARGE: 0.9, MULTILINGUAL: 0.6}

Writing = Literal["English", "Latin script", "other script"]
# Where there are two, their log-odds are averaged. docs/methods/model-results.md has the scores behind each choice.
DEFAULT_MODELS: dict[str, dict[Writing, tuple[str, ...]]] = {
    "stance": {"English": (LARGE,), "Latin script": (LARGE, MULTILINGUAL), "other script": (MULTILINGUAL,)},
    "sentiment": {"English": (BASE,), "Latin script": (LARGE, MULTILINGUAL), "other script": (MULTILINGUAL,)},
    "emotions": {"English": (BASE,), "Latin script": (MULTILINGUAL,), "other script": (MULTILINGUAL,)},
}

# English models have hardly a whole word in any letters beyond these.
_LAST_LATIN = "\u024f"
_LATIN_ADDITIONAL = range(0x1E00, 0x1F00)


def writing_of(text: str) -> Writing:
    """Too few words to tell are taken for English, unless they are in another script."""
    from elecbert.text.language import NO_LANGUAGE, language_of

    words = "".join(word for word in text[:1000].split() if not word.startswith(("@", "http")))
    letters = [] if words.isascii() else [one for one in unicodedata.normalize("NFKC", words) if one.isalpha()]
    if 3 * sum(one > _LAST_LATIN and ord(one) not in _LATIN_ADDITIONAL for one in letters) > len(letters):
        return "other script"
    return "English" if language_of(text) in ("en", NO_LANGUAGE) else "Latin script"


def source_name(models: Iterable[str]) -> str:
    return f"{ZERO_SHOT}:{'+'.join(models)}"


def default_source_names(task: str | None = None) -> set[str]:
    tasks = [task] if task else DEFAULT_MODELS
    return {source_name(models) for one in tasks for models in DEFAULT_MODELS[one].values()}


class Download(NamedTuple):
    name: str
    gigabytes: float
    is_cached: bool


def downloads(task: str, languages: Iterable[str]) -> list[Download]:
    """The models that posts in these languages may need."""
    from huggingface_hub import try_to_load_from_cache

    writings = get_args(Writing)[: 1 if set(languages) <= {"en", "und"} else None]
    names = dict.fromkeys(name for writing in writings for name in DEFAULT_MODELS[task][writing])
    return [
        Download(name, _GIGABYTES[name], isinstance(try_to_load_from_cache(name, "model.safetensors"), str))
        for name in names
        if name in _GIGABYTES
    ]
