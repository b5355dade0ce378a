"""Each distinct text is scored once, in this run and in one that resumes after a crash.

Scores are kept under a 64-bit hash of the text, so changed data cannot meet stale scores, and in a folder named
for the settings, so changed settings cannot either. To resume is to run again and find most of them there.
"""

import json
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path

import numpy as np
from xxhash import xxh3_64_hexdigest

from elecbert.common.files import whole_file
from elecbert.data.tables import text_hashes

# Given texts, and any columns that go with them, yields their scores in order, in pieces that are worth saving.
type Scorer = Callable[..., Iterable[np.ndarray]]


class PredictionCache:
    def __init__(
        self, score: Scorer, width: int, settings: object, work_folder: Path | None, kind: type = np.float64
    ) -> None:
        self._score = score
        self._entry = np.dtype([("key", np.uint64), ("scores", kind, (width,))])
        # Sorted runs of (keys, scores), merged as they grow: 8 bytes a key, where a dict takes 100.
        self._runs: list[tuple[np.ndarray, np.ndarray]] = []
        self._folder = work_folder and work_folder / xxh3_64_hexdigest(json.dumps(settings).encode())
        for path in self._folder.glob("*.npy") if self._folder else ():
            try:
                entries = np.load(path)
            except ValueError, EOFError:
                continue
            self._keep(entries["key"], entries["scores"])

    def __call__(self, *columns: Sequence[str]) -> np.ndarray:
        """A row of scores for each row of `columns`."""
        keys, first, inverse = np.unique(text_hashes(*columns), return_index=True, return_inverse=True)
        scores = np.empty((len(keys), *self._entry["scores"].shape), self._entry["scores"].base)
        is_new = np.ones(len(keys), dtype=bool)
        for run_keys, run_scores in self._runs:
            at = np.searchsorted(run_keys, keys).clip(max=len(run_keys) - 1)
            hit = run_keys[at] == keys
            scores[hit] = run_scores[at[hit]]
            is_new &= ~hit
        new = np.flatnonzero(is_new)
        done = 0
        asked = first[new].tolist()
        for piece in self._score(*([column[row] for row in asked] for column in columns)) if asked else ():
            rows = new[done : done + len(piece)]
            done += len(piece)
            scores[rows] = piece.reshape(len(piece), -1)
            self._keep(keys[rows], scores[rows])
            self._save(keys[rows], scores[rows])
        return scores[inverse]

    def _keep(self, keys: np.ndarray, scores: np.ndarray) -> None:
        while self._runs and len(self._runs[-1][0]) <= 2 * len(keys):
            older_keys, older_scores = self._runs.pop()
            keys, scores = np.concatenate([older_keys, keys]), np.concatenate([older_scores, scores])
        order = np.argsort(keys, kind="stable")
        self._runs.append((keys[order], scores[order]))

    def _save(self, keys: np.ndarray, scores: np.ndarray) -> None:
        if self._folder:
            self._folder.mkdir(parents=True, exist_ok=True)
            entries = np.empty(len(keys), self._entry)
            entries["key"], entries["scores"] = keys, scores
            with whole_file(self._folder / f"{keys[0]:016x}.npy") as draft, draft.open("wb") as file:
                np.save(file, entries)
