"""What a user could pick instead, at its best settings."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import datasets
import numpy as np
import torch
import transformers

from elecbert.models.transformer.encoder import Encoder
from elecbert.models.transformer.hardware import best_device
from elecbert.training.data.rows import Rows, TrainingData
from elecbert.training.recipes.sections import TransformerRecipe

# From texts and their targets to the names of their classes.
Predict = Callable[[list[str], list[str]], list[str]]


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


def pipeline(model: Path, *, sorts: bool = False, dtype: torch.dtype = torch.float32) -> Predict:
    classify = transformers.pipeline("text-classification", str(model), batch_size=32, truncation=True, dtype=dtype)

    def predict(texts: list[str], targets: list[str]) -> list[str]:
        order = np.argsort(list(map(len, texts))) if sorts else np.arange(len(texts))
        answers = classify([{"text": texts[row], "text_pair": targets[row]} for row in order])
        return [answers[place]["label"] for place in order.argsort()]

    return predict


def onnx_int8(model: Path) -> Predict:
    """With attention fused, and posts sorted by their tokens."""
    import onnx
    import onnxruntime
    from onnxruntime.quantization import quantize_dynamic
    from onnxruntime.transformers.optimizer import optimize_model

    tokenizer = transformers.AutoTokenizer.from_pretrained(model)
    bert = transformers.AutoModelForSequenceClassification.from_pretrained(model, attn_implementation="eager")
    names, plain, small = ["input_ids", "attention_mask", "token_type_ids"], model / "fp32.onnx", model / "int8.onnx"
    if not small.exists():
        example = tokenizer(["a b", "c"], ["d", "e"], padding=True, return_tensors="pt")
        axes = {name: {0: "posts", 1: "tokens"} for name in names}
        torch.onnx.export(
            bert, tuple(example[name] for name in names), plain, input_names=names, dynamic_axes=axes, dynamo=False
        )
        fused = optimize_model(
            str(plain), "bert", bert.config.num_attention_heads, bert.config.hidden_size, opt_level=0
        )
        assert fused.get_fused_operator_statistics()["Attention"] == bert.config.num_hidden_layers
        fused.save_model_to_file(str(plain))
        quantize_dynamic(plain, small, per_channel=True, extra_options={"DefaultTensorType": onnx.TensorProto.FLOAT})
    options = onnxruntime.SessionOptions()
    options.add_session_config_entry("session.force_spinning_stop", "1")  # or it would slow whoever's turn is next
    session = onnxruntime.InferenceSession(small, options)

    def predict(texts: list[str], targets: list[str]) -> list[str]:
        tokens, chosen = tokenizer(texts, targets, truncation=True), np.empty(len(texts), dtype=int)
        for batch in np.array_split(np.argsort(list(map(len, tokens["input_ids"]))), -(-len(texts) // 8)):
            inputs = tokenizer.pad({name: [tokens[name][row] for row in batch] for name in names}, return_tensors="np")
            chosen[batch] = session.run(None, dict(inputs))[0].argmax(axis=1)
        return [bert.config.id2label[index] for index in chosen]

    return predict
