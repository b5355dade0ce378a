"""Cards for the Hub. They are made from the recipe and the counts alone, so they cannot hold a post."""

import json
import re
from collections import Counter
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

import yaml

from elecbert.data.labels import GIVEN, whose_labels
from elecbert.evaluation.metrics import scored_against
from elecbert.models.folder import public_name
from elecbert.models.provenance import is_by, is_by_lexicon
from elecbert.models.questions import ask
from elecbert.training.families import FAMILIES
from elecbert.training.publishing.card_edits import Card
from elecbert.training.publishing.metadata import TAGS, model_metadata
from elecbert.training.publishing.privacy import public_labeler, public_reason, public_sources
from elecbert.training.recipes.common import Recipe
from elecbert.training.recipes.sections import TransformerRecipe
from elecbert.training.results import Trained

_TEMPLATE = """\
# Election posts: {classes}

{made} with elecbert{on_sample}.

{usage}

## Data

It learned from {train_rows:,} posts ({class_counts}) with {train_sources}.{model_labelled}

{rows_read}

## Provenance

{provenance}

## Languages

{languages}

## Scores

On {validation_rows:,} held-out posts, {against}. No copy of one was in training. The same posts calibrated
the model, and chose any epoch and thresholds, so expect slightly less on new ones.

{scores}

{per_class}

## Limits

- It learns its labels' mistakes.{vader_limit}{reveals}
- {scope}{few_posts}
- Its class shares are calibrated to these posts. They may be off for another election, platform or language.
- People who post are not a sample of voters. Do not use it to profile individuals.

## Recipe

```yaml
{recipe}```
"""

_PIPELINE = """\
```python
from transformers import pipeline

classify = pipeline("text-classification", model="<this repository or folder>")
classify({}, truncation=True)
```"""
_COMMAND = "```sh\nelecbert predict posts.csv --model <this repository or folder> --out predictions.csv\n```"
_POST = "Smith won that debate"
_WHOLE = "It classifies a post as a whole, and does not know whom the feeling is aimed at."
_AIMED = "It must be told the target, and knows best the candidates that it learned from."
_LANGUAGES = "The languages of its training posts are: {}. {}"
_NO_LANGUAGES = "The languages of its training posts were not recorded."
_FEW_POSTS = 30
_PER_CLASS = {"precision": "precision", "recall": "recall", "f1": "F1"}
_TRANSFERS = "Its encoder is multilingual, so it answers in others too, but no score here measures that."
_LEAVES_OUT = "`elecbert predict` leaves out posts in others, and counts them."
_DECISION = "\n\nThat gives the likeliest class. `elecbert predict`, and the scores below, choose the class for {}."


def model_card(recipe: Recipe, trained: Trained, provenance: Mapping[str, Any]) -> Card:
    languages = provenance.get("languages", [])
    base = recipe.base_model and _plain(public_name(recipe.base_model))
    reveals = FAMILIES[recipe.family].reveals.format(**dict(recipe))
    train_sources = _plain_sources(trained.train_label_sources)
    against = scored_against(_plain_sources(trained.validation_label_sources))
    body = _TEMPLATE.format(
        classes=", ".join(map(_plain, trained.classes)),
        made=f"`{base}`, fine-tuned" if base else f"A `{recipe.family}` model, trained",
        on_sample=" on its synthetic sample, as a demonstration. Its scores are evidence of nothing"
        * trained.synthetic,
        usage=_usage(recipe, trained),
        scope=_AIMED if trained.question else _WHOLE,
        languages=_LANGUAGES.format(", ".join(languages), _TRANSFERS if provenance.get("multilingual") else _LEAVES_OUT)
        if languages
        else _NO_LANGUAGES,
        model_labelled=_model_labelled(train_sources),
        rows_read=_rows_read(trained),
        provenance="\n".join(f"- {line}" for line in _provenance(recipe, base, provenance)),
        per_class=_table(_per_class(trained)),
        few_posts=_few_posts(trained),
        train_rows=sum(train_sources.values()),
        class_counts=", ".join(f"{count:,} {_plain(name)}" for name, count in trained.train_rows.items()),
        train_sources=whose_labels(train_sources),
        validation_rows=trained.best["n"],
        against=against,
        scores=_table(trained.score_rows()),
        vader_limit=" VADER reads only English, misses sarcasm, and often disagrees with people on election posts."
        * any(map(is_by_lexicon, train_sources)),
        reveals=reveals and f"\n- {reveals}",
        recipe=yaml.safe_dump(public_settings(recipe, train_sources), sort_keys=False),
    )
    return Card.generated(model_metadata(recipe, trained, languages, against), body)


def _model_labelled(sources: Mapping[str, int]) -> str:
    count = sum(count for source, count in sources.items() if source != GIVEN)
    return f" Of those, {count:,} are model-labelled." * bool(count)


def _rows_read(trained: Trained) -> str:
    reasons = [f"{_plain(public_reason(reason))} ({count:,})" for reason, count in trained.left_out.items()]
    read = f"Training read {trained.rows_read:,} rows" + f", and left out: {'; '.join(reasons)}" * bool(reasons)
    return f"{read}. The posts are not published with the model."


def _provenance(recipe: Recipe, base: str | None, provenance: Mapping[str, Any]) -> Iterator[str]:
    if base:
        yield f"Base model: `{base}`, at {provenance.get('base_revision') or 'a revision that was not recorded'}."
    else:
        yield "Base model: none."
    if isinstance(recipe, TransformerRecipe) and recipe.mlm_steps:
        yield f"First came {recipe.mlm_steps:,} steps of masked-language training on the posts, with or without labels."
    yield f"Seed: {recipe.seed}."
    if release := provenance.get("release"):
        yield f"Trained with elecbert {release}."


def _posts_by_class(trained: Trained) -> dict[str, int]:
    """Of the held-out posts."""
    scored = trained.best["per_class"]
    return {name: one["tp"] + one["fn"] if trained.multi_label else one["n"] for name, one in scored.items()}


def _per_class(trained: Trained) -> list[list[str]]:
    rows = [
        [name, *(f"{trained.best['per_class'][name][key]:.3f}" for key in _PER_CLASS), str(posts)]
        for name, posts in _posts_by_class(trained).items()
    ]
    return [["class", *_PER_CLASS.values(), "held-out posts"], *rows]


def _few_posts(trained: Trained) -> str:
    posts = _posts_by_class(trained)
    few = ", ".join(_plain(name) for name in trained.classes if posts.get(name, 0) < _FEW_POSTS)
    return few and f"\n- These classes have under {_FEW_POSTS} held-out posts, so their scores say little: {few}."


def _table(rows: list[list[str]]) -> str:
    heading, *body = rows
    return "\n".join(f"| {' | '.join(map(_plain, row))} |" for row in (heading, ["---"] * len(heading), *body))


def public_settings(recipe: Recipe, sources: Mapping[str, int] | None = None) -> dict[str, Any]:
    """A recipe without the paths in it. Its labeler is left out if that gave none of the labels from `sources`."""
    without_paths = {
        "model": recipe.base_model and _plain(public_name(recipe.base_model)),
        "labeler": _plain(public_labeler(recipe.labeler)),
        "lexicon": recipe.lexicon and _plain(Path(recipe.lexicon).name),
        "label_columns": list(map(_plain, recipe.label_columns)),
    }
    is_used = sources is None or any(is_by(source, recipe.labeler) for source in sources)
    unused = () if is_used else ("labeler", "limit", "exact")
    settings = recipe.model_dump(mode="json", exclude=set(unused))
    return {key: without_paths.get(key) or value for key, value in settings.items()}


def _usage(recipe: Recipe, trained: Trained) -> str:
    """A plain pipeline knows nothing of other families, text preparation or thresholds."""
    if not isinstance(recipe, TransformerRecipe) or recipe.prepare or trained.multi_label:
        return _COMMAND
    example = {"text": _POST, "text_pair": ask(trained.question, ["Smith"])[0]} if trained.question else _POST
    return _PIPELINE.format(json.dumps(example)) + _DECISION.format(recipe.decision) * (recipe.decision != "accuracy")


def _plain(text: str) -> str:
    """A user's name for something, with nothing left that Markdown or HTML would act on."""
    return re.sub(r"[^\w .+/:-]|://", " ", text)[:100]


def data_set_card(file: str, sources: Mapping[str, int], *, with_text: bool) -> Card:
    metadata = {"tags": TAGS, "configs": [{"config_name": "default", "data_files": file}]}
    contents = "Ids, text and labels" if with_text else "Ids and labels, without the text,"
    body = (
        "# Labelled election posts\n\n"
        f"{contents} for {sum(sources.values()):,} rows, with {whose_labels(_plain_sources(sources))}. "
        "`label_source` is `given` for a person's label. One from VADER or a model is a guess."
    )
    return Card.generated(metadata, body)


def _plain_sources(sources: Mapping[str, int]) -> dict[str, int]:
    plain: Counter[str] = Counter()
    for name, count in public_sources(sources).items():
        plain[_plain(name)] += count
    return plain
