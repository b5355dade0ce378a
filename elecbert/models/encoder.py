"""A Hugging Face sequence classifier with its tokenizer: loading it, and getting logits from token ids."""

import logging
from collections.abc import Iterator, Sequence
from pathlib import Path
from pickle import UnpicklingError
from typing import Any, Self

import huggingface_hub.utils
import numpy as np
import torch
import transformers
from safetensors import SafetensorError
from torch import Tensor, nn

from elecbert.classes import POLARITY, class_named
from elecbert.errors import ElecbertError, first_line
from elecbert.models.folder import check_format
from elecbert.models.unpadded import is_covered, unpadded_logits

TokenIds = Sequence[Sequence[int]]

# Tokens in a batch at prediction: a CPU is fastest while activations stay in its cache.
_BATCH_TOKENS = {"cpu": 2048}
_GPU_BATCH_TOKENS = 16_384


class Encoder(nn.Module):
    def __init__(self, model: Any, tokenizer: Any, *, unpadded: bool = True) -> None:
        super().__init__()
        self.model, self.tokenizer = model, tokenizer
        self.unpadded = unpadded and is_covered(model)
        # Two positions are spare in models that count them from the padding id.
        embeddings = getattr(model.base_model, "embeddings", None)
        spare = 0 if getattr(getattr(embeddings, "position_embeddings", None), "padding_idx", None) is None else 2
        self.max_tokens = min(getattr(model.config, "max_position_embeddings", 512) - spare, tokenizer.model_max_length)
        if self.max_tokens < 1:  # relative positions have no limit
            self.max_tokens = 512

    @classmethod
    def load(cls, name: str, *, classes: Sequence[str] | None = None, unpadded: bool = True) -> Self:
        """With `classes`, for fine-tuning on them; without, a model that is already a classifier."""
        _silence_libraries()
        if not Path(name).is_dir() and (name.startswith((".", "/", "~")) or Path(name).exists() or name.count("/") > 1):
            raise ElecbertError(f"There is no model folder '{name}'.")
        try:
            config = transformers.AutoConfig.from_pretrained(name, trust_remote_code=False)
            check_format(config.to_dict(), name)
            their_sides = [POLARITY.get(class_named(str(label)) or "") for _, label in sorted(config.id2label.items())]
            if classes:
                config.id2label = dict(enumerate(classes))
                config.label2id = {label: index for index, label in enumerate(classes)}
                config.problem_type = "single_label_classification"
            tokenizer = transformers.AutoTokenizer.from_pretrained(name, trust_remote_code=False)
            model, report = transformers.AutoModelForSequenceClassification.from_pretrained(
                name,
                config=config,
                dtype=torch.float32,
                # Named here because a folder's config could otherwise ask for a kernel from the Hub.
                attn_implementation=None,
                ignore_mismatched_sizes=bool(classes),
                output_loading_info=True,
                trust_remote_code=False,
            )
        except (OSError, ValueError, RuntimeError, SafetensorError, UnpicklingError) as error:
            raise ElecbertError(_why_not_loaded(name, error)) from error
        if report["missing_keys"] and not classes:
            raise ElecbertError(
                f"{name} has no trained classifier head, so it would answer at random. Fine-tune it first."
            )
        if len(tokenizer) <= len(tokenizer.all_special_ids):  # transformers makes an empty one without a word
            raise ElecbertError(f"{name} has no tokenizer files.")
        encoder = cls(model, tokenizer, unpadded=unpadded)
        if classes:
            head = encoder.output_layer()
            if their_sides != [POLARITY[name] for name in classes]:  # it would start out confidently wrong
                nn.init.normal_(head.weight, std=getattr(config, "initializer_range", 0.02))
                nn.init.zeros_(head.bias)
        return encoder

    def tokenize(self, texts: Sequence[str], max_tokens: int | None = None) -> list[list[int]]:
        limit = min(max_tokens or self.max_tokens, self.max_tokens)
        return self.tokenizer(
            list(texts), truncation=True, max_length=limit, return_attention_mask=False, return_token_type_ids=False
        )["input_ids"]

    def pad(self, token_ids: TokenIds) -> dict[str, Tensor]:
        lengths = np.array([len(ids) for ids in token_ids])
        mask = np.arange(lengths.max()) < lengths[:, None]
        if self.tokenizer.padding_side == "left" and not self.unpadded:
            mask = mask[:, ::-1].copy()
        input_ids = np.full(mask.shape, self.tokenizer.pad_token_id or 0)
        input_ids[mask] = np.concatenate(token_ids)
        return {"input_ids": torch.from_numpy(input_ids), "attention_mask": torch.from_numpy(mask).long()}

    def forward(self, input_ids: Tensor, attention_mask: Tensor) -> Tensor:
        if self.unpadded:
            return unpadded_logits(self.model, input_ids, attention_mask)
        return self.model(input_ids=input_ids, attention_mask=attention_mask).logits

    @torch.no_grad()
    def sorted_logits(
        self, token_ids: TokenIds, batch_size: int | None = None
    ) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        """(positions, logits) for batches of posts of like length, longest first."""
        self.eval()
        device = self.model.device
        order = np.argsort([-len(ids) for ids in token_ids], kind="stable")
        while len(order):
            fitting = _BATCH_TOKENS.get(device.type, _GPU_BATCH_TOKENS) // len(token_ids[order[0]])
            batch, order = np.split(order, [batch_size or max(fitting, 1)])
            inputs = self.pad([token_ids[index] for index in batch])
            yield batch, self(**{key: value.to(device) for key, value in inputs.items()}).float().cpu().numpy()

    def output_layer(self) -> nn.Linear:
        layers = [
            m
            for m in self.model.modules()
            if isinstance(m, nn.Linear) and m.out_features == self.model.config.num_labels
        ]
        if not layers or layers[-1].bias is None:
            raise ElecbertError(f"A {self.model.config.model_type} model is not an encoder with a classifier head.")
        return layers[-1]


def _silence_libraries() -> None:
    transformers.logging.set_verbosity_error()
    shows_downloads = not huggingface_hub.utils.are_progress_bars_disabled()
    transformers.logging.disable_progress_bar()
    if shows_downloads:  # that call turned these off too
        huggingface_hub.utils.enable_progress_bars()
    logging.getLogger("huggingface_hub").setLevel(logging.ERROR)


def _why_not_loaded(name: str, error: BaseException) -> str:
    if "trust_remote_code" in str(error):
        return f"{name} needs code of its own to load, and elecbert never runs code from a model."
    if Path(name).is_dir():
        if not Path(name, "config.json").is_file():
            return f"{name} is not a finished model folder: it has no config.json."
        return f"Cannot load the model in {name}: {first_line(error)}"
    if "connect" in str(error).lower():
        return f"{name!r} is no folder, and the Hub cannot be reached or refuses it. Check the name and the network."
    return f"{name!r} is no folder, nor a model on the Hub. Check the name; a private model needs HF_TOKEN."
