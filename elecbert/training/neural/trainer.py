"""The Hugging Face Trainer, set up for a recipe."""

import math
from collections import defaultdict
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import torch
from accelerate import PartialState
from accelerate.utils import gather_object
from safetensors.torch import load_file, save_file
from torch.optim import AdamW
from transformers import EvalPrediction, PrinterCallback, Trainer, TrainerCallback, TrainerState, TrainingArguments

from elecbert.common.console import note, progress
from elecbert.common.errors import ElecbertError
from elecbert.common.messages import Message, Option
from elecbert.evaluation.metrics import Scores
from elecbert.models.folder import WEIGHTS
from elecbert.models.transformer.encoder import Encoder
from elecbert.models.transformer.hardware import autocast
from elecbert.training.calibration import Calibration
from elecbert.training.data.augmentation import augmented
from elecbert.training.data.rebalancing import rebalance
from elecbert.training.data.rows import Rows, TrainingData
from elecbert.training.neural.checkpoints import Checkpoints
from elecbert.training.neural.collation import (
    Collator,
    Mixer,
    ShuffledAndFilled,
    example_dataset,
    soft_cross_entropy,
    tokenized,
)
from elecbert.training.neural.fixed_shapes import FixedShapes
from elecbert.training.neural.metrics import THROUGH_EVALUATE, Epoch, describe_epoch
from elecbert.training.recipes.sections import NeuralRecipe, TransformerRecipe
from elecbert.training.validation import validate

_VALIDATION_PIECE = 16_384


class FineTuner(Trainer):
    def __init__(self, encoder: Encoder, data: TrainingData, recipe: NeuralRecipe, folder: Path) -> None:
        self.encoder, self.data, self.recipe = encoder, data, recipe
        rows = augmented(data.train, recipe.seed) if recipe.augment else data.train
        self.examples = rebalance(recipe.rebalance, rows.texts, rows.labels, recipe.seed)
        self._class_weights = self.examples.soft_labels(rows.soft_labels).sum(axis=0)
        self.steps_per_epoch = math.ceil(len(self.examples) / (recipe.batch_size * recipe.gradient_accumulation))
        tokens = tokenized(_questions(rows), encoder, recipe.max_length)
        collator = Collator(tokens, rows.soft_labels * self.examples.class_weights, encoder)
        arguments = _arguments(recipe, folder, self.steps_per_epoch, finds_unused=not encoder.unpadded)
        mixer, shapes = Mixer(encoder), None
        if _compiles(recipe):
            torch.compiler.reset()  # or an earlier run's shapes would count toward the limit
            mixer.compile(mode="reduce-overhead", dynamic=False)
            batch_size, has_pairs = arguments.per_device_train_batch_size, bool(self.examples.mix.any())
            shapes = FixedShapes(collator, batch_size, recipe.max_length, has_pairs=has_pairs)
        super().__init__(
            model=mixer,
            args=arguments,
            train_dataset=example_dataset(self.examples),
            # Whole posts, as at prediction, and each in exactly one process.
            eval_dataset=tokenized(_own_share(_questions(data.validation)), encoder),
            data_collator=shapes or collator,
            compute_metrics=self._compute_metrics,
            compute_loss_func=soft_cross_entropy,
            callbacks=[Checkpoints(), _Progress()],
        )
        self.remove_callback(PrinterCallback)

    def fit(self, checkpoint: Path | None) -> tuple[list[Epoch], Epoch]:
        """Train, and leave the best epoch's weights in the encoder, calibrated. Returns all epochs and that one."""
        state = checkpoint and TrainerState.load_from_json(checkpoint / "trainer_state.json")
        if state:
            note(f"Resuming from step {state.global_step:,} of {state.max_steps:,}.")
            self.state = state
        if not state or (state.global_step < state.max_steps and not self._is_out_of_patience()):
            self.train(resume_from_checkpoint=checkpoint and str(checkpoint))
        best = max(self._epochs(), key=self._selection_score)
        self.model.load_state_dict(load_file(Path(self.args.output_dir, f"checkpoint-{best['step']}", WEIGHTS)))
        Calibration(**best["calibration"]).fold_into(self.encoder.output_layer())
        return self._epochs(), best

    def _epochs(self) -> list[Epoch]:
        return [entry["eval_report"] for entry in self.state.log_history if "eval_report" in entry]

    def _selection_score(self, epoch: Epoch) -> float:
        return -epoch["validation_loss"] if self.recipe.patience else epoch["macro_f1"]

    def _is_out_of_patience(self) -> bool:
        scores = list(map(self._selection_score, self._epochs()))
        return bool(self.recipe.patience and scores and len(scores) - 1 - np.argmax(scores) >= self.recipe.patience)

    def create_optimizer(self, model: Any = None) -> AdamW:
        """A new head starts near zero, and at an encoder's rate it would take thousands of steps to grow."""
        head, decaying = set(self.encoder.output_layer().parameters()), self.get_decay_parameter_names(self.model)
        groups = defaultdict(list)
        for name, parameter in self.model.named_parameters():
            if parameter.requires_grad:
                rate = (parameter in head and self.recipe.head_learning_rate) or self.recipe.learning_rate
                groups[rate, self.recipe.weight_decay * (name in decaying)].append(parameter)
        settings = [{"params": some, "lr": rate, "weight_decay": decay} for (rate, decay), some in groups.items()]
        self.optimizer = AdamW(settings, fused=True)
        return self.optimizer

    def _get_train_sampler(self, train_dataset: Any = None) -> ShuffledAndFilled:
        def epoch() -> int:
            return self.state.global_step // self.steps_per_epoch

        return ShuffledAndFilled(len(self.examples), self.recipe.batch_size, self.recipe.seed, epoch)

    def evaluate(self, *_: Any, **__: Any) -> dict[str, Any]:
        """The stock loop would pad every batch in file order. This runs posts of like length together."""
        logits = self._validation_logits()
        if not np.isfinite(logits).all():
            raise ElecbertError(
                "Training diverged: the scores are no longer numbers.", Message("Lower {}.", Option("learning_rate"))
            )
        report = {
            "epoch": round(self.state.epoch, 3),
            "step": self.state.global_step,
            "train_loss": self._mean_loss_of_epoch(),
            **self.compute_metrics(EvalPrediction(logits, self.data.validation.labels)),
        }
        note(describe_epoch(report))
        metrics = {"eval_merit": self._selection_score(report), "eval_report": report}
        self.state.log_history.append(metrics | {"step": self.state.global_step})
        self.control.should_training_stop |= self._is_out_of_patience()
        self.callback_handler.on_evaluate(self.args, self.state, self.control, metrics)
        return metrics

    def _compute_metrics(self, prediction: EvalPrediction) -> Scores:
        """Scores the model as it would be saved: with the tilt from rebalancing taken out."""
        return validate(prediction.predictions, self.data, self.recipe.decision, self._class_weights, THROUGH_EVALUATE)

    def _validation_logits(self) -> np.ndarray:
        tokens = self.eval_dataset
        with progress("Validating", "post", len(tokens)) as bar, autocast(self.args.device, self.recipe.precision):
            starts = range(0, len(tokens), _VALIDATION_PIECE)
            pieces = [self.encoder.logits(tokens[start : start + _VALIDATION_PIECE], bar.update) for start in starts]
        return np.concatenate(gather_object(pieces))

    def _mean_loss_of_epoch(self) -> float:
        """The Trainer logs the mean since it last logged, which it also does at each checkpoint."""
        logged = [entry for entry in self.state.log_history if "loss" in entry]
        steps = np.array([entry["step"] for entry in logged])
        in_epoch = steps > (self.state.global_step - 1) // self.steps_per_epoch * self.steps_per_epoch
        return float(np.average([entry["loss"] for entry in logged], weights=np.diff(steps, prepend=0) * in_epoch))

    def save_model(self, output_dir: str, **_: Any) -> None:
        """Weights alone, for a checkpoint. Copied, because safetensors refuses tied ones."""
        if self.args.should_save:
            Path(output_dir).mkdir(parents=True, exist_ok=True)
            weights = {
                name: tensor.to("cpu", copy=True).contiguous() for name, tensor in self.model.state_dict().items()
            }
            save_file(weights, Path(output_dir, WEIGHTS))


def _compiles(recipe: NeuralRecipe) -> bool:
    return isinstance(recipe, TransformerRecipe) and recipe.compile


def _questions(rows: Rows) -> pa.Table:
    return pa.table({"text": rows.texts, "target": rows.targets})


def _own_share(rows: pa.Table) -> pa.Table:
    processes = PartialState()
    start, end = (len(rows) * (processes.process_index + k) // processes.num_processes for k in (0, 1))
    return rows.slice(start, end - start)


def _arguments(recipe: NeuralRecipe, folder: Path, steps_per_epoch: int, *, finds_unused: bool) -> TrainingArguments:
    processes = PartialState()
    steps = recipe.epochs * steps_per_epoch
    is_replayed = _compiles(recipe) and processes.device.type == "cuda"
    arguments = TrainingArguments(
        output_dir=str(folder),
        per_device_train_batch_size=recipe.batch_size // processes.num_processes,
        gradient_accumulation_steps=recipe.gradient_accumulation,
        learning_rate=recipe.learning_rate,
        lr_scheduler_type="linear" if recipe.schedule == "linear" else "constant_with_warmup",
        warmup_steps=recipe.warmup,
        weight_decay=recipe.weight_decay,
        max_steps=min(steps, recipe.step_limit(processes.device.type) or steps),
        seed=recipe.seed,
        bf16=recipe.precision == "bf16",
        fp16=recipe.precision == "fp16",
        use_cpu=processes.device.type == "cpu",
        dataloader_pin_memory=processes.device.type == "cuda",
        # A replayed step is so short that collating and copying the next batch must overlap with it.
        dataloader_num_workers=int(is_replayed),
        dataloader_persistent_workers=is_replayed,
        accelerator_config={"non_blocking": is_replayed},
        ddp_find_unused_parameters=finds_unused,
        eval_strategy="epoch",
        logging_strategy="epoch",
        save_strategy="epoch",
        metric_for_best_model="merit",
        save_total_limit=3,  # the best, the newest, and one more in case the newest is half written
        logging_nan_inf_filter=False,  # it hides divergence, and waits for the GPU at every step
        remove_unused_columns=False,
        disable_tqdm=True,
        report_to="none",
    )
    # Several GPUs are used through `accelerate launch`. DataParallel would cut batches apart from their pairs.
    arguments._n_gpu = min(arguments.n_gpu, 1)
    return arguments


class _Progress(TrainerCallback):
    def on_train_begin(self, args: Any, state: Any, control: Any, **_: Any) -> None:
        self._bar = progress("Training", "step", state.max_steps, state.global_step)

    def on_step_end(self, args: Any, state: Any, control: Any, **_: Any) -> None:
        self._bar.update()

    def on_train_end(self, args: Any, state: Any, control: Any, **_: Any) -> None:
        self._bar.close()
