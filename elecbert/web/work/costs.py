"""What an estimate will download and how long it will take, before it starts."""

from pathlib import Path
from typing import Any

from elecbert.data.labels import ZERO_SHOT
from elecbert.models.registry import kind_of
from elecbert.models.zero_shot.checkpoints import downloads
from elecbert.pipeline.plan import DEFAULT_RECIPE
from elecbert.text.language import NO_LANGUAGE
from elecbert.training.recipes.loading import load_recipe

_ENGLISH_PERCENT = 90
# Seconds of one core, from "The student" in docs/methods/model-results.md.
_TEACHER_READS, _STUDENT_READS, _STUDENT_LEARNS = 0.48, 0.03, 0.3
_TO_LOAD = 20
_READ_IF_QUICK, _READ_FOR_A_STUDENT = 400, 2000
# These two are allowances, and were not measured. Other languages take more tokens, and often a second model.
_OTHER_LANGUAGES_TAKE, _MOST_USEFUL_CORES = 2, 8


def downloads_for(teacher: str, languages: dict[str, float]) -> dict[str, list[dict[str, Any]]]:
    """The models on the Hub that an estimate needs, for posts with these percentages of each language."""
    from huggingface_hub import try_to_load_from_cache

    def described(name: str) -> dict[str, Any]:
        return {"name": name, "is_cached": Path(name).is_dir() or bool(try_to_load_from_cache(name, "config.json"))}

    kind = kind_of(teacher)
    teachers = [described(kind.argument_of(teacher))] if kind.has_weights and teacher != ZERO_SHOT else []
    if teacher == ZERO_SHOT:
        teachers = [one._asdict() for one in downloads("stance", languages)]
    is_english = _english_percent(languages) >= _ENGLISH_PERCENT
    student = load_recipe(DEFAULT_RECIPE if is_english else "student-multilingual").base_model
    return {"teacher": teachers, "student": [described(str(student))]}


def expected_seconds(teacher: str, languages: dict[str, float], mentions: int, cores: int) -> dict[str, int] | None:
    """On a recent processor with nothing else to do. Only the default teacher has been timed."""
    if teacher != ZERO_SHOT or not mentions:
        return None
    english = _english_percent(languages) / 100
    pace = (english + _OTHER_LANGUAGES_TAKE * (1 - english)) / min(cores, _MOST_USEFUL_CORES)
    work = {
        "quick": _TEACHER_READS * min(mentions, _READ_IF_QUICK),
        "student": (_TEACHER_READS + _STUDENT_LEARNS) * min(mentions, _READ_FOR_A_STUDENT) + _STUDENT_READS * mentions,
    }
    return {kind: round(_TO_LOAD + pace * seconds) for kind, seconds in work.items()}


def _english_percent(languages: dict[str, float]) -> float:
    return languages.get("en", 0) + languages.get(NO_LANGUAGE, 0)
