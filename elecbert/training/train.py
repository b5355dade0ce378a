"""`elecbert train` and scripts/finetune.py."""

import os
import time
from collections.abc import Sequence
from contextlib import nullcontext
from pathlib import Path
from typing import Any

import numpy as np
from xxhash import xxh3_128_hexdigest

from elecbert import synthetic
from elecbert.config import Recipe
from elecbert.console import is_main_process, note
from elecbert.election import Election, ElectionLike
from elecbert.errors import ElecbertError, plain_errors
from elecbert.evaluation.metrics import majority_baseline, scored_against
from elecbert.files import PathLike, exclusive
from elecbert.models.folder import weights_stamp
from elecbert.models.options import ChatOptions
from elecbert.posts.options import split_options
from elecbert.posts.sources import PostsLike
from elecbert.posts.table import Posts
from elecbert.training.card import model_card
from elecbert.training.data import TrainingData, read_training_data
from elecbert.training.hub import check_access, publish
from elecbert.training.run_folder import RunFolder, Trained

DEFAULT_OUT = "runs/model"


@plain_errors()
def train(
    data: PostsLike = None,
    out: PathLike = DEFAULT_OUT,
    *,
    config: PathLike | None = None,
    election: ElectionLike | None = None,
    about: str | Sequence[str] | None = None,
    overwrite: bool = False,
    reuse: bool = False,
    push_to_hub: str | None = None,
    public: bool = False,
    **settings: Any,
) -> Trained:
    """Fine-tune an encoder. `settings` are keys of the recipe, which override `config`, and reading options.

    With `reuse`, a model in `out` from the same data and recipe is the answer, and nothing is trained.
    """
    options, overrides = split_options(settings)
    chat, overrides = ChatOptions.among(overrides)
    recipe = Recipe.load(config, **overrides)
    folder = RunFolder(Path(out).expanduser())
    # A run killed while tidying up has left both a model and its checkpoints.
    reuse = reuse or (folder.checkpoints.exists() and not overwrite)
    folder.check_free(overwrite=overwrite or reuse)
    if data is None:
        note("No --data: training on the bundled synthetic sample. Its scores are evidence of nothing.")
    posts = Posts(
        synthetic.POSTS if data is None else data,
        options,
        election=Election.load(election) if election else None,
        about=about,
        judgements=["label"],
        out=folder.path.resolve(),
    )
    processes = os.environ.get("WORLD_SIZE", "1")
    rows = read_training_data(
        posts, recipe, chat.caching_in(folder.path.resolve().parent), chat.cache or folder.checkpoints
    )
    if push_to_hub:
        check_access(push_to_hub, public=public)

    fingerprint = xxh3_128_hexdigest(repr((recipe, rows.digest, weights_stamp(recipe.model), processes)).encode())
    trained = folder.finished(fingerprint) if reuse else None
    if trained:
        note(f"{out} already holds the model from this data and recipe.")
    else:
        folder.check_free(overwrite=overwrite)
        trained = _fine_tune(rows, recipe, folder, fingerprint, posts)
    if is_main_process():
        folder.clear_checkpoints()
        if push_to_hub:
            trained.url = publish(folder.path, push_to_hub, public=public).url
    return trained


def _fine_tune(rows: TrainingData, recipe: Recipe, folder: RunFolder, fingerprint: str, posts: Posts) -> Trained:
    # Imported late, so that a mistake in the input is reported before torch has loaded.
    from accelerate import PartialState
    from transformers import set_seed

    from elecbert.models.hardware import best_device, resolve_precision, use_every_core
    from elecbert.training.checkpoints import newest_checkpoint
    from elecbert.training.head import load_student
    from elecbert.training.trainer import FineTuner

    started = time.monotonic()
    processes = PartialState(
        cpu=best_device().type == "cpu" or os.environ.get("ACCELERATE_USE_CPU", "").lower() == "true"
    )
    use_every_core()
    if recipe.batch_size % processes.num_processes:
        raise ElecbertError(
            f"--batch-size {recipe.batch_size} cannot be shared among {processes.num_processes} processes."
        )
    recipe = recipe.model_copy(
        update={"precision": resolve_precision(recipe.precision, processes.device, favour_speed=True)}
    )
    set_seed(recipe.seed)
    encoder = load_student(recipe, rows.classes, reads_target=rows.reads_target)

    def by_class(labels: np.ndarray) -> dict[str, int]:
        return dict(zip(rows.classes, np.bincount(labels).tolist(), strict=True))

    with exclusive(folder.checkpoints, folder.path) if processes.is_main_process else nullcontext():
        checkpoint = newest_checkpoint(folder.checkpoints, fingerprint)
        tuner = FineTuner(encoder, rows, recipe, folder.checkpoints)
        note(
            f"Fine-tuning {recipe.model} on {len(rows.train.labels):,} posts ({len(tuner.examples):,} examples after "
            f"rebalancing: {recipe.rebalance}), {tuner.args.max_steps:,} steps, {processes.device.type}, "
            f"{recipe.precision}, {'unpadded' if encoder.unpadded else 'padded'}.\n"
            f"Validating on {len(rows.validation.labels):,} posts, {scored_against(rows.validation.sources)}."
        )
        epochs, best = tuner.fit(checkpoint)
        trained = Trained(
            **vars(posts.tally),
            model=str(folder.path),
            classes=list(rows.classes),
            train_rows=by_class(rows.train.labels),
            rebalanced_rows=by_class(tuner.examples.label),
            train_label_sources=rows.train.sources,
            validation_label_sources=rows.validation.sources,
            epochs=epochs,
            best=best,
            majority=majority_baseline(rows.validation.labels, rows.classes),
            synthetic=synthetic.holds(text.as_py() for text in rows.train.texts),
            question=encoder.question,
            class_shares=rows.train.class_shares().tolist(),
            processes=processes.num_processes,
            unpadded=encoder.unpadded,
            seconds=round(time.monotonic() - started, 1),
        )
        if processes.is_main_process:
            folder.save(encoder, recipe, trained, model_card(recipe, trained), fingerprint)
        processes.wait_for_everyone()
    return trained
