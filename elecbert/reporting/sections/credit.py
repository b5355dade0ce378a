"""Who classified the posts, and how well that classifier is known to do."""

from collections.abc import Iterator

from elecbert.data.labels import GIVEN, whose_labels
from elecbert.evaluation.metrics import scored_against
from elecbert.models.provenance import is_by_lexicon, without_digest
from elecbert.reporting.evidence.classifiers import Classifiers
from elecbert.reporting.evidence.gathering import Evidence
from elecbert.reporting.privacy.disclosure import without_coders
from elecbert.reporting.sections.training import leak

_ABOUT_VADER = "VADER is a word list. It scores the tone of a post, not whom it backs, and often differs from people."


def credit(evidence: Evidence, classifiers: Classifiers) -> Iterator[str]:
    if evidence.observations.based_on == "counts":
        yield "The numbers come from a table of counts, which does not say who classified the posts."
        return
    sources = without_coders(evidence.sources)
    yield _source(evidence, sources, classifiers) + f" {_ABOUT_VADER}" * any(map(is_by_lexicon, sources))
    if classifiers.models and not classifiers.maker:
        names = " or ".join(classifiers.public_names.values())
        yield f"They do not come from {names}, whose scores say nothing of them."
    elif score := _score(classifiers):
        yield score


def _source(evidence: Evidence, sources: dict[str, int], classifiers: Classifiers) -> str:
    if evidence.observations.based_on == "label" and sources:
        return f"The classes are {whose_labels(sources)}."
    is_checked = _score(classifiers) or (evidence.share and evidence.share.gold)
    unchecked = " Nothing here checks them against people's labels." * (not is_checked)
    if classifiers.is_confirmed and (trained := classifiers.trained):
        taught = whose_labels(without_coders(trained.train_label_sources))
        kept = ", or those labels where a post has one" * (len(sources) > 1)
        sides = " A post takes the side of its likeliest emotion." * trained.multi_label
        return f"The classes are the predictions of a model ({trained.family}) trained on {taught}{kept}.{sides}"
    if sources:
        names = [
            ("people" if source == GIVEN else without_digest(source)) + f" ({count:,})" * (len(sources) > 1)
            for source, count in sources.items()
        ]
        return f"The classes are the predictions of {' and '.join(names)}.{unchecked}"
    if not classifiers.maker:
        return f"The file does not say who classified the posts.{unchecked}"
    name = classifiers.public_names[classifiers.maker]
    if classifiers.is_confirmed:
        return f"The classes are the predictions of {name}.{unchecked}"
    return f"The file does not say who classified the posts. It may have been {name}, but nothing confirms it."


def _score(classifiers: Classifiers) -> str:
    if not (maker := classifiers.maker):
        return ""
    name = classifiers.public_names[maker]
    if tested := classifiers.tested:
        posts, score, labels = f"{tested.n:,} test", tested.models[maker]["macro_f1"], tested.label_sources
    elif trained := classifiers.trained:
        posts = f"{trained.best['n']:,} {'synthetic ' * trained.synthetic}validation"
        score, labels = trained.best["macro_f1"], trained.validation_label_sources
    else:
        return ""
    whose = "the model's" if classifiers.is_confirmed else f"{name}'s"
    sentences = [
        f"On {posts} posts {whose} macro-F1 is {score:.2f}, {scored_against(without_coders(labels))}.",
        leak(classifiers, maker),
        "That counts only if it made these predictions." * (not classifiers.is_confirmed),
    ]
    return " ".join(filter(None, sentences))
