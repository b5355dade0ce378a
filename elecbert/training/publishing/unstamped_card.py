"""Cards from 0.3.0 do not record which text is elecbert's, so it is known by its wording."""

import re
from typing import Any

from elecbert.training.families import recipe_keys

_NAME, _COUNT = r"[\w .+/:-]*?", r"[\d,]+"
_SOURCE = rf"(?:the labels given in the data|VADER's (?:exact )?labels|labels from {_NAME})(?: \({_COUNT}\))?"
_SOURCES = rf"(?>{_SOURCE}(?= and (?:the labels|VADER's|labels from)) and )*{_SOURCE}"
_CLASSES = rf"{_NAME}(?:, {_NAME})*"
_SETTING = rf"(?:(?:{'|'.join(recipe_keys())}):[^#\n]*|- [^#\n]*)\n"
_METRICS = r"(?: (?:\d\.\d{3}|-|n/a) \|)+"
_GENERATED = [
    rf"# Election posts: {_CLASSES}",
    rf"(?:`{_NAME}`, fine-tuned|A `{_NAME}` model, trained) with elecbert"
    r"(?: on its synthetic sample, as a demonstration\. Its scores are evidence of nothing)?\.",
    r"```python\nfrom transformers import pipeline\n\n"
    r'classify = pipeline\("text-classification", model="<this repository or folder>"\)\n'
    r"classify\(.*Smith won that debate.*, truncation=True\)\n```",
    r"```sh\nelecbert predict posts\.csv --model <this repository or folder> --out predictions\.csv\n```",
    r"That gives the likeliest class\. `elecbert predict`, and the scores below, choose the class for macro-\w+\.",
    rf"It learned from {_COUNT} posts \([\w ,.+/:-]*\) with {_SOURCES}\.",
    rf"On {_COUNT} held-out posts, against {_SOURCES}(?:; agreement with (?:VADER|a model) is not accuracy)?\. "
    r"No copy of one was in training\. The same posts calibrated",
    r"the model, and chose any epoch and thresholds, so expect slightly less on new ones\.",
    rf"\|  \|.*\n(?:\| --- )+\|(?:\n\| {_NAME} \|{_METRICS})*?\n\| always {_NAME} \|{_METRICS}"
    rf"(?:\n\|   {_NAME} \|{_METRICS})*",
    r"- It learns its labels' mistakes\."
    r"(?: VADER reads only English, misses sarcasm, and often disagrees with people on election posts\.)?",
    r"- Its tokenizer lists the words that \d+ or more of the posts had, though not their order\.",
    r"- It quotes no post, but its hashed n-grams can show whether a known post was among its own\.",
    r"- It judges a post as a whole, and does not know whom the feeling is aimed at\.",
    r"- It must be told the target, and knows best the candidates that it learned from\.",
    r"- Its class shares are calibrated to these posts\. They may be off for another election, platform or language\.",
    r"- People who post are not a sample of voters\. Do not use it to profile individuals\.",
    rf"```yaml\n(?:{_SETTING})+```",
    r"# Labelled election posts",
    rf"Ids(?:, text and labels| and labels, without the text,) for {_COUNT} rows, with {_SOURCES}\. `label_source` "
    r"says whose each label is\. A label from VADER or a model is a guess, not a person's judgement\.",
]
_OWN_TAGS = ["elecbert", "elections"]
_OWN_KEYS = ("pipeline_tag", "library_name", "base_model", "configs")


def without_generated(metadata: dict[str, Any], body: str) -> tuple[dict[str, Any], str]:
    """What people added to such a card, or changed in it."""
    rest = body
    for pattern in _GENERATED:
        rest = re.sub(rf"^{pattern} *$\n?", "", rest, flags=re.MULTILINE)
    if rest == body:
        return metadata, body
    body = re.sub(r"^## (?:Labels|Scores|Limits|Recipe) *$", "", rest, flags=re.MULTILINE)
    theirs = {key: value for key, value in metadata.items() if key not in _OWN_KEYS and value != _OWN_TAGS}
    return theirs, re.sub(r"\n{3,}", "\n\n", body).strip("\n")
