"""Any Hugging Face sentiment, stance or emotion model as a Classifier."""

from collections.abc import Iterator, Mapping

import numpy as np
from scipy.special import expit, softmax

from elecbert.common.console import progress
from elecbert.common.errors import ElecbertError, listing
from elecbert.common.messages import Message, Option
from elecbert.data.classes import POLARITY, class_named, scale_of
from elecbert.data.labels import ZERO_SHOT, parse_class_map
from elecbert.models.classifier import Classifier
from elecbert.models.options import ModelOptions
from elecbert.models.questions import ask, entailment_index
from elecbert.models.transformer.runner import Runner

# Fewer texts are done before a faster precision would have paid for its check.
_BULK = 384


class TransformerClassifier(Classifier):
    rounds = True

    def __init__(self, name: str, options: ModelOptions) -> None:
        self.weights = name
        self._runner = Runner(name, options)
        config = self._runner.config
        if entailment_index(config.id2label) is not None:
            raise ElecbertError(f"{name} is an entailment model. Ask for it as {ZERO_SHOT}:{name}.")
        ours = getattr(config, "elecbert", {})
        outputs = [str(config.id2label[index]) for index in range(config.num_labels)]
        self.multi_label = config.problem_type == "multi_label_classification"
        if self.multi_label:
            self.classes, self.thresholds = tuple(outputs), ours.get("thresholds")
        else:
            outputs = _output_classes(name, outputs, options.class_map)
            self.classes = tuple(sorted(set(outputs), key=POLARITY.__getitem__))
        # Several outputs may make one class, as "very negative" and "negative" do.
        self._outputs_to_classes = np.equal.outer(outputs, self.classes).astype(float)
        self.identity = repr((self._runner.stamp, outputs))
        self._question = ours.get("question")
        self.reads_target = bool(self._question)
        if "class_shares" in ours:
            self.class_shares = (ours["class_shares"] @ self._outputs_to_classes).tolist()
            self.decision = ours["decision"]

    def probabilities(self, texts: list[str], targets: list[str]) -> Iterator[np.ndarray]:
        with progress("Predicting", "post", len(texts)) as bar:
            questions = ask(self._question, targets)
            for logits in self._runner.logits(texts, questions, bar.update, is_bulk=len(texts) >= _BULK):
                yield expit(logits) if self.multi_label else softmax(logits, axis=1) @ self._outputs_to_classes


def _output_classes(model: str, labels: list[str], class_map: str | Mapping[str, str | None] | None) -> list[str]:
    """The class that each output stands for. A number says nothing: models order their classes as they like."""
    stated = {label.casefold(): name for label, name in parse_class_map(class_map or {}, "class_map").items()}
    names = []
    for label in map(str, labels):
        word = label.casefold().removeprefix("very ")
        names.append(stated.get(label.casefold()) or (class_named(word) if word.isalpha() else None))
    if unknown := [label for label, name in zip(labels, names, strict=True) if name is None]:
        raise ElecbertError(
            f"{model} calls its classes {listing(labels)}, and does not say what {listing(unknown)} stands for.",
            Message(
                "Look at its model card, then say so for each, as in {}.",
                Option("class_map", f"{unknown[0]}=negative,..."),
            ),
        )
    scale = scale_of(filter(None, names))
    return [scale[POLARITY[name]] for name in names if name]
