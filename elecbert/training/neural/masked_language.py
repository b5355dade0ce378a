"""Continued masked-language training on the user's own posts, before fine-tuning (Gururangan et al., 2020)."""

from pathlib import Path
from typing import Any

import datasets
import numpy as np
import pyarrow as pa
import transformers
from torch import Tensor
from torch.nn.functional import cross_entropy

from elecbert.common.console import note
from elecbert.common.errors import ElecbertError
from elecbert.common.messages import Message, Option
from elecbert.models.transformer.encoder import Encoder
from elecbert.models.transformer.pretrained import load_weights
from elecbert.training.data.rows import TrainingData
from elecbert.training.neural.arguments import masked_language_arguments
from elecbert.training.neural.checkpoints import Checkpoints, newest_checkpoint
from elecbert.training.neural.collation import IGNORED
from elecbert.training.neural.tokens import TokenStore
from elecbert.training.neural.trainer import Progress
from elecbert.training.recipes.sections import TransformerRecipe


def continue_pretraining(
    encoder: Encoder, data: TrainingData, recipe: TransformerRecipe, folder: Path, fingerprint: str
) -> None:
    """Changes the encoder's weights, except those that are frozen. It reads no validation post, nor a copy of one."""
    model, arguments = _with_language_head(encoder, recipe), masked_language_arguments(recipe, folder)
    batch_size = arguments.per_device_train_batch_size * arguments.world_size * recipe.gradient_accumulation
    generator = np.random.default_rng(recipe.seed)
    texts = _distinct_posts(data, arguments.max_steps * batch_size, generator)
    tokens = TokenStore(
        pa.table({"text": texts, "target": pa.repeat("", len(texts))}), encoder, folder, recipe.max_length
    )
    # Posts of like length make a batch, which then has hardly any padding.
    posts = np.resize(np.arange(len(texts)), arguments.max_steps * batch_size)
    posts = generator.permutation(posts[tokens.lengths[posts].argsort(kind="stable")].reshape(-1, batch_size)).ravel()
    dataset = datasets.Dataset(pa.table({"post": posts, "seed": np.arange(len(posts)) + 1}), fingerprint="posts")

    def collate(rows: list[dict[str, int]]) -> dict[str, Tensor]:
        """With a seed of its own, so that a resumed run masks the same tokens."""
        masker = transformers.DataCollatorForLanguageModeling(encoder.tokenizer, seed=rows[0]["seed"])
        batch = tokens.take(np.array([row["post"] for row in rows]))["input_ids"]
        return masker([{"input_ids": list(map(int, ids))} for ids in batch])

    note(f"Masked-language training: {arguments.max_steps:,} steps, which read {len(texts):,} distinct posts.")
    trainer = _MaskedLanguageTrainer(model, arguments, collate, dataset, callbacks=[Checkpoints(), Progress()])
    trainer.remove_callback(transformers.PrinterCallback)
    checkpoint = newest_checkpoint(folder, fingerprint)
    trainer.train(resume_from_checkpoint=checkpoint and str(checkpoint))
    encoder.model.base_model.load_state_dict(model.base_model.state_dict(), strict=False)  # it has no pooler


def _with_language_head(encoder: Encoder, recipe: TransformerRecipe) -> Any:
    if type(encoder.model.config) in transformers.MODEL_FOR_MASKED_LM_MAPPING:
        model, is_whole = load_weights(transformers.AutoModelForMaskedLM, recipe.model)
        if is_whole:
            own = dict(encoder.model.base_model.named_parameters())
            for name, parameter in model.base_model.named_parameters():
                parameter.requires_grad_(own[name].requires_grad)
            return model
    raise ElecbertError(
        Message("{} needs a model with a masked-language head, and {} has none.", Option("mlm_steps"), recipe.model),
        Message("Start from a pretrained encoder, as with {}.", Option("model", "FacebookAI/roberta-base")),
    )


def _distinct_posts(data: TrainingData, most: int, generator: np.random.Generator) -> pa.ChunkedArray:
    """One of each group of copies, or the model would learn the most retweeted posts by heart."""
    texts = pa.chunked_array([*data.train.texts.chunks, *data.unlabelled.texts.chunks])
    first = np.unique(np.concatenate([data.train.groups, data.unlabelled.groups]), return_index=True)[1]
    return texts.take(generator.permutation(first)[:most])


class _MaskedLanguageTrainer(transformers.Trainer):
    def compute_loss(self, model: Any, inputs: dict[str, Tensor], **_: Any) -> Tensor:
        """Only the masked tokens reach the head, which in a multilingual model is more work than the encoder."""
        labels = inputs.pop("labels")
        is_masked = labels != IGNORED

        def keep_masked(module: Any, arguments: Any, output: Any) -> None:
            output.last_hidden_state = output.last_hidden_state[is_masked][None]

        with self.model.base_model.register_forward_hook(keep_masked):
            logits = model(**inputs).logits[0]
        return cross_entropy(logits.float(), labels[is_masked], reduction="sum") / max(len(logits), 1)
