"""What a user could pick instead, at its best settings."""

from collections.abc import Callable
from itertools import batched
from pathlib import Path
from typing import Any

import datasets
import numpy as np
import torch
import transformers
from torch.nn.attention import SDPBackend, sdpa_kernel

from elecbert.models.transformer.encoder import Encoder
from elecbert.models.transformer.hardware import DTYPES, best_device, resolve_precision
from elecbert.training.data.rows import Rows, TrainingData
from elecbert.training.recipes.sections import TransformerRecipe

# From texts and their targets to the names of their classes.
type Predict = Callable[[list[str], list[str]], list[str]]


def stock_trainer(
    encoder: Encoder,
    data: TrainingData,
    recipe: TransformerRecipe,
    folder: Path,
    *,
    grouped: bool = True,
    **settings: Any,
) -> Any:
    """Length-grouped, or else padded to one length, which is what a compiler wants."""

    def tokenized(rows: Rows) -> datasets.Dataset:
        sentences = [rows.texts.to_pylist(), *[rows.targets.to_pylist()] * data.reads_target]
        padding = False if grouped else "max_length"
        tokens = encoder.tokenizer(*sentences, truncation=True, max_length=recipe.max_length, padding=padding)
        return datasets.Dataset.from_dict({**tokens, "labels": rows.labels})

    encoder.model.num_labels = len(data.classes)  # for its own loss
    on_gpu = best_device().type != "cpu"
    arguments = transformers.TrainingArguments(
        str(folder),
        per_device_train_batch_size=recipe.batch_size,
        per_device_eval_batch_size=recipe.batch_size,
        learning_rate=recipe.learning_rate,
        num_train_epochs=recipe.epochs,
        train_sampling_strategy="group_by_length" if grouped else "random",
        optim="adamw_torch_fused",
        bf16=recipe.precision == "bf16",
        use_cpu=not on_gpu,
        logging_nan_inf_filter=False,
        dataloader_drop_last=not grouped,  # a short batch would be compiled anew
        dataloader_num_workers=int(on_gpu),
        dataloader_persistent_workers=on_gpu,
        accelerator_config={"non_blocking": on_gpu},
        disable_tqdm=True,
        report_to="none",
        **{"save_strategy": "no"} | settings,
    )
    parts = {"train_dataset": tokenized(data.train), "eval_dataset": tokenized(data.validation)}
    return transformers.Trainer(encoder.model, arguments, processing_class=encoder.tokenizer, **parts)


def fastest_dtype() -> torch.dtype:
    """bf16 where the hardware has it. Elsewhere it is emulated, and far slower than fp32."""
    return DTYPES[resolve_precision("auto", best_device(), favour_speed=True)]


def pipeline(model: Path, *, sorts: bool = False, dtype: torch.dtype = torch.float32, batch_size: int = 32) -> Predict:
    classify = transformers.pipeline(
        "text-classification", str(model), batch_size=batch_size, truncation=True, dtype=dtype
    )

    def predict(texts: list[str], targets: list[str]) -> list[str]:
        order = np.argsort(list(map(len, texts))) if sorts else np.arange(len(texts))
        answers = classify([{"text": texts[row], "text_pair": targets[row]} for row in order])
        return [answers[place]["label"] for place in order.argsort()]

    return predict


def batched_loop(model: Path, dtype: torch.dtype, batch_size: int = 512) -> Predict:
    """What a user would write on finding that the pipeline, which tokenises post by post, leaves a GPU idle."""
    tokenizer, device = transformers.AutoTokenizer.from_pretrained(model), best_device()
    classifier = transformers.AutoModelForSequenceClassification.from_pretrained(model, dtype=dtype).to(device)

    @torch.inference_mode()
    @sdpa_kernel([SDPBackend.FLASH_ATTENTION, SDPBackend.EFFICIENT_ATTENTION])  # cuDNN's plans anew for each shape
    def predict(texts: list[str], targets: list[str]) -> list[str]:
        order, chosen = np.argsort(list(map(len, texts))), []
        for rows in batched(order.tolist(), batch_size, strict=False):
            pairs = [texts[row] for row in rows], [targets[row] for row in rows]
            tokens = tokenizer(*pairs, truncation=True, padding=True)
            inputs = {name: torch.from_numpy(np.array(values)).to(device) for name, values in tokens.items()}
            chosen.append(classifier(**inputs).logits.argmax(1))
        return [
            classifier.config.id2label[index] for index in torch.cat(chosen).cpu().numpy()[order.argsort()].tolist()
        ]

    return predict
