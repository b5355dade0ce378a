"""Training a neural family, in one process or several."""

from pathlib import Path

import numpy as np
from scipy.special import logit
from transformers import set_seed

from elecbert.common.console import note
from elecbert.common.errors import ElecbertError
from elecbert.common.processes import distributed_state
from elecbert.evaluation.metrics import scored_against
from elecbert.models.transformer.hardware import resolve_precision
from elecbert.models.transformer.runtime import forked_random_state, neural_runtime
from elecbert.text.preparation import Preparation
from elecbert.training.data.rows import TrainingData
from elecbert.training.neural.checkpoints import newest_checkpoint
from elecbert.training.neural.initialization import load_pretrained, new_network
from elecbert.training.neural.trainer import FineTuner
from elecbert.training.recipes.common import Recipe
from elecbert.training.results import FittedModel


@neural_runtime
@forked_random_state()
def train_neural(
    data: TrainingData, recipe: Recipe, preparation: Preparation, checkpoints: Path, fingerprint: str
) -> FittedModel:
    processes = distributed_state()
    if recipe.batch_size % processes.num_processes:
        raise ElecbertError(
            f"--batch-size {recipe.batch_size} cannot be shared among {processes.num_processes} processes."
        )
    recipe = recipe.model_copy(
        update={"precision": resolve_precision(recipe.precision, processes.device, favour_speed=True)}
    )
    set_seed(recipe.seed)
    if recipe.family == "transformer":
        doing = f"Fine-tuning {recipe.model}"
        # Most of a post's many labels are absent, and a head at zero would spend its first steps learning just that.
        is_skewed = data.multi_label and recipe.rebalance == "none"
        biases = logit(data.train.class_shares()[:, 1].clip(1e-3, 1 - 1e-3)) if is_skewed else 0
        encoder = load_pretrained(recipe, data.classes, reads_target=data.reads_target, biases=biases)
    else:
        doing, encoder = f"Training a {recipe.family}", new_network(recipe, data, preparation)
    encoder.preparation = preparation

    checkpoint = newest_checkpoint(checkpoints, f"{fingerprint} {recipe.step_limit(processes.device.type)}")
    tuner = FineTuner(encoder, data, recipe, checkpoints)
    note(
        f"{doing} on {len(data.train.labels):,} posts ({len(tuner.examples):,} examples after "
        f"{'augmenting and ' * recipe.augment}rebalancing: {recipe.rebalance}), {tuner.args.max_steps:,} steps, "
        f"{processes.device.type}, {recipe.precision}, {'unpadded' if encoder.unpadded else 'padded'}.\n"
        f"Validating on {len(data.validation.labels):,} posts, {scored_against(data.validation.sources)}."
    )
    if not recipe.max_steps and tuner.args.max_steps == recipe.step_limit(processes.device.type):
        note(f"On a CPU this recipe stops at {recipe.cpu_max_steps:,} steps. Give --epochs to train for whole epochs.")
    epochs, best = tuner.fit(checkpoint)
    processes.wait_for_everyone()  # before the first clears away the checkpoint that the others are loading
    labels = tuner.examples.label
    report = {
        "epochs": epochs,
        "best": best,
        "rebalanced_rows": data.by_class(labels.sum(axis=0) if data.multi_label else np.bincount(labels)),
        "question": encoder.question,
        "processes": processes.num_processes,
        "unpadded": encoder.unpadded,
    }
    return FittedModel(recipe, report, encoder.save)
