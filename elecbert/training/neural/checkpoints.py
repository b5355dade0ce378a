"""Checkpoints that can be trusted after a crash."""

import json
import shutil
import time
from pathlib import Path
from typing import Any

from accelerate import PartialState
from transformers import TrainerCallback

from elecbert.common.console import note
from elecbert.common.errors import ElecbertError
from elecbert.common.files import write_json
from elecbert.common.messages import Message, Option
from elecbert.common.processes import all_gather

SECONDS_BETWEEN_CHECKPOINTS = 300

_SEAL = "sizes.json"
_RUN = "run.json"


def newest_checkpoint(folder: Path, fingerprint: str) -> Path | None:
    """The newest whole checkpoint of this very run. The others in `folder` that cannot be resumed are removed."""
    processes = PartialState()
    if processes.is_main_process:
        is_other_run = _read(folder / _RUN) not in (None, fingerprint)
        if is_other_run:
            note("The data or the recipe is not that of the unfinished run here, so training starts afresh.")
        for checkpoint in folder.glob("checkpoint-*"):
            if is_other_run or _read(checkpoint / _SEAL) != _sizes(checkpoint):
                shutil.rmtree(checkpoint)
        write_json(folder / _RUN, fingerprint)
    processes.wait_for_everyone()
    if set(all_gather(_read(folder / _RUN) == fingerprint)) != {True}:
        raise ElecbertError(
            "The machines are not running the same job.",
            Message("Give each the same data and options, and an {} on a disk that they all share.", Option("out")),
        )
    return max(folder.glob("checkpoint-*"), key=lambda path: int(path.name.rpartition("-")[2]), default=None)


def _read(path: Path) -> Any:
    try:
        return json.loads(path.read_bytes())
    except OSError, ValueError:
        return None


def _sizes(checkpoint: Path) -> dict[str, int]:
    return {path.name: path.stat().st_size for path in checkpoint.iterdir() if _SEAL not in path.name}


class Checkpoints(TrainerCallback):
    """Saves by the clock as well as by the epoch, and seals each checkpoint with the sizes of its files."""

    def on_train_begin(self, args: Any, state: Any, control: Any, **_: Any) -> None:
        self._saved_at = time.monotonic()

    def on_step_end(self, args: Any, state: Any, control: Any, **_: Any) -> None:
        is_due = time.monotonic() - self._saved_at > SECONDS_BETWEEN_CHECKPOINTS
        if args.world_size > 1:  # the processes must agree, and asking has a cost
            is_due = state.global_step % 50 == 0 and any(all_gather(is_due))
        # The last step of an epoch is saved once it has been validated, and not before.
        is_last = state.epoch % 1 == 0 or control.should_training_stop
        control.should_save = is_due and not is_last
        control.should_log |= control.should_save

    def on_epoch_end(self, args: Any, state: Any, control: Any, **_: Any) -> None:
        control.should_log = True  # whatever `logging_steps` is, the epoch's loss must be whole

    def on_save(self, args: Any, state: Any, control: Any, **_: Any) -> None:
        PartialState().wait_for_everyone()
        if args.should_save:
            checkpoint = Path(args.output_dir, f"checkpoint-{state.global_step}")
            write_json(checkpoint / _SEAL, _sizes(checkpoint))
        self._saved_at = time.monotonic()
