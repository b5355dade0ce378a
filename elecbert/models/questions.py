"""How a model is told a post's target: as a second sentence, which for an entailment model is a hypothesis."""

from collections.abc import Iterable, Mapping

from elecbert.data.classes import is_stance


def ask(question: str | None, targets: Iterable[str]) -> list[str]:
    """The second sentence for each target; empty where there is no target, or no question."""
    return [question.replace("{target}", target) if target else "" for target in targets] if question else []


def entailment_index(id2label: Mapping[int, str]) -> int | None:
    return next((index for index, label in id2label.items() if str(label).casefold().startswith("entail")), None)


def first_question(id2label: Mapping[int, str], classes: Iterable[str]) -> str:
    """What to ask a model with these outputs while it learns `classes`. Only an entailment model needs a sentence."""
    if entailment_index(id2label) is None:
        return "{target}"
    return "The author supports {target}." if is_stance(classes) else "This is positive about {target}."
