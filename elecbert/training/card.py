"""Cards for the Hub. They are made from the recipe and the counts alone, so they cannot hold a post."""

import json
import re
from collections.abc import Mapping
from pathlib import Path

import yaml

from elecbert.config import Recipe
from elecbert.evaluation.metrics import scored_against
from elecbert.models.folder import public_name
from elecbert.models.questions import ask
from elecbert.posts.labels import whose_labels
from elecbert.training.run_folder import Trained

_TEMPLATE = """\
---
{metadata}---

# Election posts: {classes}

`{base}`, fine-tuned with elecbert{on_sample}.

```python
from transformers import pipeline

classify = pipeline("text-classification", model="<this repository or folder>")
classify({example}, truncation=True)
```{decision}

## Labels

It learned from {train_rows:,} posts ({class_counts}) with {train_sources}.

## Scores

On {validation_rows:,} held-out posts, {against}. No copy of one was in training. The same posts chose the epoch
and calibrated the last layer, so expect slightly less on new ones.

{scores}

## Limits

- It learns its labels' mistakes.{vader_limit}
- {scope}
- Its class shares are calibrated to these posts. They may be off for another election, platform or language.
- People who post are not a sample of voters. Do not use it to profile individuals.

## Recipe

```yaml
{recipe}```
"""

_POST = "Smith won that debate"
_WHOLE = "It judges a post as a whole, and does not know whom the feeling is aimed at."
_AIMED = "It must be told the target, as `text_pair` shows, and knows best the candidates that it learned from."
_DECISION = "\n\nThat gives the likeliest class. `elecbert predict`, and the scores below, choose the class for {}."


def model_card(recipe: Recipe, trained: Trained) -> str:
    base = _plain(public_name(recipe.model))
    is_local = Path(recipe.model).exists()
    metadata = {
        "library_name": "transformers",
        "pipeline_tag": "text-classification",
        "tags": ["elecbert", "elections"],
    }
    train_sources = _plain_sources(trained.train_label_sources)
    kind, colon, name = recipe.labeler.rpartition(":")
    labeler = _plain(kind + colon + public_name(name))
    heading, *rows = trained.score_rows()
    return _TEMPLATE.format(
        metadata=yaml.safe_dump(metadata if is_local else metadata | {"base_model": base}),
        classes=", ".join(trained.classes),
        base=base,
        on_sample=" on its synthetic sample, as a demonstration. Its scores are evidence of nothing"
        * trained.synthetic,
        example=json.dumps(
            {"text": _POST, "text_pair": ask(trained.question, ["Smith"])[0]} if trained.question else _POST
        ),
        decision=_DECISION.format(recipe.decision) * (recipe.decision != "accuracy"),
        scope=_AIMED if trained.question else _WHOLE,
        train_rows=sum(trained.train_rows.values()),
        class_counts=", ".join(f"{count:,} {name}" for name, count in trained.train_rows.items()),
        train_sources=whose_labels(train_sources),
        validation_rows=trained.best["n"],
        against=scored_against(_plain_sources(trained.validation_label_sources)),
        scores="\n".join(f"| {' | '.join(row)} |" for row in (heading, ["---"] * len(heading), *rows)),
        vader_limit=" VADER reads only English, misses sarcasm, and often disagrees with people on election posts."
        * any(source.startswith("vader") for source in train_sources),
        recipe=yaml.safe_dump(recipe.model_dump() | {"model": base, "labeler": labeler}, sort_keys=False),
    )


def _plain(text: str) -> str:
    """A user's name for something, with nothing left that Markdown or HTML would act on."""
    return re.sub(r"[^\w .+/:-]|://", " ", text)[:100]


def data_set_card(file: str, sources: Mapping[str, int], *, with_text: bool) -> str:
    metadata = {"tags": ["elecbert", "elections"], "configs": [{"config_name": "default", "data_files": file}]}
    contents = "Ids, text and labels" if with_text else "Ids and labels, without the text,"
    return (
        f"---\n{yaml.safe_dump(metadata)}---\n\n# Labelled election posts\n\n"
        f"{contents} for {sum(sources.values()):,} rows, with {whose_labels(_plain_sources(sources))}. "
        "`label_source` says whose each label is. A label from VADER or a model is a guess, not a person's judgement.\n"
    )


def _plain_sources(sources: Mapping[str, int]) -> dict[str, int]:
    return {_plain(name): count for name, count in sources.items()}
