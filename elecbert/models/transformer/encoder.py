"""A Hugging Face sequence classifier with its tokenizer: from texts to token ids, and from those to logits."""

import copy
from collections.abc import Callable, Mapping, Sequence
from itertools import zip_longest
from pathlib import Path
from typing import Any, Self

import numpy as np
import torch
import transformers
from torch import Tensor, nn

from elecbert.common.errors import ElecbertError
from elecbert.models.transformer.half import half_layers
from elecbert.models.transformer.hardware import DTYPES, autocast
from elecbert.models.transformer.int8 import quantized_layers
from elecbert.models.transformer.layers import Layer
from elecbert.models.transformer.pretrained import load_tokenizer, load_weights
from elecbert.models.transformer.runtime import neural_runtime
from elecbert.models.transformer.unpadded import is_covered, unpadded_logits
from elecbert.text.preparation import Preparation

# `input_ids` for each post and, where the model tells a post from its question by them, `token_type_ids`.
type Tokens = Mapping[str, Sequence[Sequence[int]]]

# Tokens in a batch at prediction: a CPU is fastest while activations stay in its cache.
_CPU_BATCH_TOKENS = 2048
_GPU_BATCH_TOKENS = 16_384
# int8 makes more temporary tensors, and glibc would map larger ones anew each time.
_INT8_BATCH_TOKENS = 1024


class Encoder(nn.Module):
    def __init__(self, model: Any, tokenizer: Any, *, unpadded: bool = True) -> None:
        super().__init__()
        self.model, self.tokenizer = model, tokenizer
        self.unpadded = unpadded and is_covered(model)
        self._layers: Sequence[Layer] = ()  # in place of the model's own
        self._readings, self._autocast = 1, "fp32"
        ours = getattr(model.config, "elecbert", {})
        # The second sentence that gives a post's target, if the model was trained with one.
        self.question: str | None = ours.get("question")
        self.preparation = Preparation(**ours.get("preparation", {}))
        # Two positions are spare in models that count them from the padding id.
        embeddings = getattr(model.base_model, "embeddings", None)
        spare = 0 if getattr(getattr(embeddings, "position_embeddings", None), "padding_idx", None) is None else 2
        self.max_tokens = min(getattr(model.config, "max_position_embeddings", 512) - spare, tokenizer.model_max_length)
        if self.max_tokens < 1:  # relative positions have no limit
            self.max_tokens = 512

    @classmethod
    def load(cls, name: str, *, needs_head: bool = True, unpadded: bool | None = None, device: str = "cpu") -> Self:
        """`device` is the type of the one that it will be moved to."""
        if unpadded is None:  # it is the default only where it has been checked against the stock pass
            unpadded = device == "cpu"
        model, is_whole = load_weights(transformers.AutoModelForSequenceClassification, name)
        if needs_head and not is_whole:
            raise ElecbertError(
                f"{name} has no trained classifier head, so it would answer at random. Fine-tune it first."
            )
        return cls(model, load_tokenizer(name), unpadded=unpadded)

    @neural_runtime
    def save(self, folder: Path, provenance: dict[str, Any]) -> None:
        """To an empty folder."""
        self.tokenizer.model_max_length = self.max_tokens
        if backend := getattr(self.tokenizer, "backend_tokenizer", None):
            backend.no_truncation()  # our last call's settings would be saved with it
            backend.no_padding()
        self.tokenizer.save_pretrained(folder)
        self.model.config.elecbert = provenance | {
            "preparation": self.preparation.model_dump(),
            "tokenizer_files": sorted(path.name for path in folder.iterdir()),
        }
        self.model.save_pretrained(folder)

    @neural_runtime
    def tokenize(self, texts: Sequence[str], questions: Sequence[str] = (), max_tokens: int | None = None) -> Tokens:
        """Each text, paired with its question if it has one."""
        has_types = bool(questions) and getattr(self.model.config, "type_vocab_size", 0) > 1
        pairs = zip_longest(self.preparation(texts), questions)
        tokens = self.tokenizer(
            [(text, question) if question else text for text, question in pairs],
            truncation=True,
            max_length=min(max_tokens or self.max_tokens, self.max_tokens),
            return_attention_mask=False,
            return_token_type_ids=None if has_types else False,
        )
        return dict(tokens)

    def pad(self, tokens: Tokens) -> dict[str, Tensor]:
        lengths = np.array([len(ids) for ids in tokens["input_ids"]])
        mask = np.arange(lengths.max()) < lengths[:, None]
        if self.tokenizer.padding_side == "left" and not self.unpadded:
            mask = mask[:, ::-1].copy()
        padded = {"attention_mask": torch.from_numpy(mask).long()}
        for name, values in tokens.items():
            grid = np.full(mask.shape, (name == "input_ids" and self.tokenizer.pad_token_id) or 0)
            grid[mask] = np.concatenate(values)
            padded[name] = torch.from_numpy(grid)
        return padded

    def with_layers(self, layers: Sequence[Layer]) -> Self:
        """A copy whose unpadded pass goes through these, in place of the model's own."""
        changed = copy.copy(self)
        changed._layers = layers
        return changed

    def quantized(self) -> Self:
        """A copy that predicts in int8, for an unpadded encoder on an x86 CPU. Its first batch calibrates it."""
        return self.with_layers(quantized_layers(self.model))

    def in_precision(self, precision: str) -> Self:
        """A copy that predicts in fp32, bf16 or fp16, with the weights as they are now."""
        if precision != "fp32" and self.unpadded and self.model.device.type == "cuda":
            return self.with_layers(half_layers(self.model, DTYPES[precision]))
        changed = self.with_layers(())
        changed._autocast = precision
        return changed

    def sharing_prefixes(self, readings: int) -> Self:
        """A copy that is given each post so many times in a row, with other questions. See `prefixes`."""
        sharing = copy.copy(self)
        sharing._readings = readings
        return sharing

    def forward(self, **inputs: Any) -> Tensor:
        if self.unpadded:
            return unpadded_logits(self.model, **inputs, layers=self._layers, readings=self._readings)
        return self.model(**inputs).logits

    def logits(
        self, tokens: Tokens, on_batch: Callable[[int], object] | None = None, batch_size: int | None = None
    ) -> np.ndarray:
        """Runs posts of like length together. `on_batch` is told how many each batch held."""
        return self._outputs(tokens, None, batch_size, on_batch)

    def logits_and_states(
        self, tokens: Tokens, layer: int, batch_size: int | None = None
    ) -> tuple[np.ndarray, np.ndarray]:
        """With each post's mean hidden state after so many layers, which must be fewer than the model has."""
        outputs, classes = self._outputs(tokens, layer, batch_size), self.model.config.num_labels
        return outputs[:, :classes], outputs[:, classes:]

    @neural_runtime
    @torch.no_grad()
    def _outputs(
        self, tokens: Tokens, layer: int | None, batch_size: int | None, on_batch: Callable[[int], object] | None = None
    ) -> np.ndarray:
        """Nothing is read back until every batch is on its way, so a GPU works while the next one is padded."""
        self.eval()
        config, batches, pending = self.model.config, self._batches(tokens, batch_size), []
        with autocast(self.model.device, self._autocast):
            for batch in batches:
                inputs = self._on_device(self.pad(_rows(tokens, batch)))
                pending.append(self(**inputs) if layer is None else self._with_states(layer, inputs))
                if on_batch:
                    on_batch(len(batch))
        width = config.num_labels + (0 if layer is None else config.hidden_size)
        outputs = np.empty((len(tokens["input_ids"]), width), np.float32)
        if batches:
            outputs[np.concatenate(batches)] = torch.cat(pending).float().cpu().numpy()
        # fp16 ends at 65,504, which some models exceed on some posts.
        is_half = self._autocast != "fp32" or any(layer.half for layer in self._layers)
        if is_half and len(overflowed := np.flatnonzero(~np.isfinite(outputs).all(axis=1))):
            outputs[overflowed] = self.in_precision("fp32")._outputs(_rows(tokens, overflowed), layer, batch_size)
        return outputs

    def _on_device(self, inputs: dict[str, Tensor]) -> dict[str, Tensor]:
        device = self.model.device
        if device.type != "cuda":
            return {name: value.to(device) for name, value in inputs.items()}
        if self.unpadded:
            inputs["places"] = torch.from_numpy(np.flatnonzero(inputs["attention_mask"]))
        return {name: value.pin_memory().to(device, non_blocking=True) for name, value in inputs.items()}

    def _with_states(self, layer: int, inputs: dict[str, Any]) -> Tensor:
        mask = inputs["attention_mask"].bool()
        lengths = mask.sum(1)
        order = lengths.argsort(descending=True, stable=True)  # as in the unpadded pass
        if self.unpadded:
            outputs: list[Tensor] = []
            scores, hidden = self(**inputs, layer_outputs=outputs), outputs[layer - 1]
        else:
            output = self.model(**inputs, output_hidden_states=True)
            all_layers = output.encoder_hidden_states if self.model.config.is_encoder_decoder else output.hidden_states
            scores, hidden = output.logits, all_layers[layer][order][mask[order]]
        posts = order.repeat_interleave(lengths[order], output_size=len(hidden))
        sums = torch.zeros(len(mask), hidden.shape[1], device=mask.device).index_add_(0, posts, hidden.float())
        return torch.cat([scores.float(), sums / lengths[:, None]], dim=1)

    def _batches(self, tokens: Tokens, batch_size: int | None) -> list[np.ndarray]:
        """The rows of posts of like length, the longest first."""
        lengths = np.array([len(ids) for ids in tokens["input_ids"]])
        longest = lengths.reshape(-1, self._readings).max(axis=1).repeat(self._readings)
        order, batches = np.argsort(-longest, kind="stable"), []
        most = _GPU_BATCH_TOKENS
        if self.model.device.type == "cpu":
            most = _INT8_BATCH_TOKENS if self._layers else _CPU_BATCH_TOKENS
        while len(order):
            fitting = batch_size or most // longest[order[0]]
            batch, order = np.split(order, [max(fitting // self._readings, 1) * self._readings])
            batches.append(batch)
        return batches

    def output_layer(self) -> nn.Linear:
        layers = [
            m
            for m in self.model.modules()
            if isinstance(m, nn.Linear) and m.out_features == self.model.config.num_labels
        ]
        if not layers or layers[-1].bias is None:
            raise ElecbertError(f"A {self.model.config.model_type} model is not an encoder with a classifier head.")
        return layers[-1]


def _rows(tokens: Tokens, rows: np.ndarray) -> Tokens:
    return {name: [values[row] for row in rows.tolist()] for name, values in tokens.items()}
