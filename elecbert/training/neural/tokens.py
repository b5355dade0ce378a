"""The token ids of the training posts: made once, and mapped from a file, so that they need not fit in memory."""

import tempfile
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import IO, Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from tokenizers import Tokenizer, models, normalizers, pre_tokenizers

from elecbert.common.console import progress
from elecbert.models.questions import ask
from elecbert.models.transformer.encoder import Encoder, Tokens

_WHOLE_POSTS = 2048
_POSTS_THAT_SHARE_WORDS = 65_536
# BERT splits at punctuation as it does at spaces. Doing so first leaves fewer and shorter distinct words.
_PUNCTUATION = "#@:/.,!?'\"-"


class TokenStore:
    def __init__(self, rows: pa.Table, encoder: Encoder, folder: Path, max_tokens: int | None = None) -> None:
        """For each `text` and `target`. The files in `folder` have no names, so not even a crash leaves them behind."""
        folder.mkdir(parents=True, exist_ok=True)
        lengths = [np.zeros(1, np.int64)]
        with ExitStack() as stack, progress("Tokenising", "post", len(rows)) as bar:
            files: dict[str, IO[bytes]] = defaultdict(lambda: stack.enter_context(tempfile.TemporaryFile(dir=folder)))
            for piece in _pieces(rows, encoder, min(max_tokens or encoder.max_tokens, encoder.max_tokens)):
                for name, values in piece.items():
                    files[name].write(values.flatten().to_numpy().astype(np.int32).data)
                lengths.append(piece["input_ids"].value_lengths().to_numpy())
                bar.update(len(lengths[-1]))
            # As plain arrays, which are quicker to slice. A map outlasts its file.
            self._flat = {name: np.asarray(np.memmap(file, np.int32, "r")) for name, file in files.items()}
        self._bounds = np.concatenate(lengths).cumsum()

    def __len__(self) -> int:
        return len(self._bounds) - 1

    @property
    def lengths(self) -> np.ndarray:
        return np.diff(self._bounds)

    def take(self, posts: np.ndarray) -> Tokens:
        spans = list(map(slice, self._bounds[posts].tolist(), self._bounds[posts + 1].tolist()))
        return {name: [flat[span] for span in spans] for name, flat in self._flat.items()}  # type: ignore[misc]


def _pieces(rows: pa.Table, encoder: Encoder, max_tokens: int) -> Iterator[dict[str, pa.ListArray]]:
    by_word = not encoder.question and _reads_words_apart(encoder.tokenizer)
    size = _POSTS_THAT_SHARE_WORDS if by_word else _WHOLE_POSTS
    for start in range(0, len(rows), size):
        texts, targets = (rows[name].slice(start, size).to_pylist() for name in ("text", "target"))
        if by_word:
            yield {"input_ids": _word_by_word(encoder.preparation(texts), encoder.tokenizer, max_tokens)}
        else:
            tokens = encoder.tokenize(texts, ask(encoder.question, targets), max_tokens)
            yield {name: pa.array(values, pa.list_(pa.int32())) for name, values in tokens.items()}


def _reads_words_apart(tokenizer: Any) -> bool:
    """Whether it is BERT's kind, where a word has the same tokens whatever stands beyond the spaces around it."""
    backend = getattr(tokenizer, "backend_tokenizer", None)
    return (
        backend is not None
        and isinstance(backend.model, models.WordPiece)
        and isinstance(backend.normalizer, normalizers.BertNormalizer)
        and isinstance(backend.pre_tokenizer, pre_tokenizers.BertPreTokenizer)
        and not any(letter.isspace() or letter in _PUNCTUATION for letter in "".join(tokenizer.get_added_vocab()))
        and tokenizer("")["input_ids"] == [tokenizer.cls_token_id, tokenizer.sep_token_id]
        and tokenizer.truncation_side == "right"
    )


def _word_by_word(texts: Sequence[str], tokenizer: Any, max_tokens: int) -> pa.ListArray:
    """What the tokenizer gives for each text, from asking it about each distinct word once."""
    backend: Tokenizer = tokenizer.backend_tokenizer
    backend.no_truncation()
    backend.no_padding()
    spaced = pa.array(texts, pa.large_string())
    for symbol in _PUNCTUATION:
        spaced = pc.replace_substring(spaced, symbol, f" {symbol} ")
    posts = pc.split_pattern(spaced, " ")
    words = posts.flatten().dictionary_encode()
    encodings = backend.encode_batch_fast(words.dictionary.to_pylist(), add_special_tokens=False)
    of_words = pa.array([one.ids for one in encodings], pa.list_(pa.int32())).take(words.indices)
    whole = pa.ListArray.from_arrays(of_words.offsets.take(posts.offsets), of_words.values)
    cut = pc.list_slice(whole, 0, max_tokens - 2)
    bounds = cut.offsets.to_numpy()
    places = np.repeat(bounds, 2)[1:-1]  # each post's start and end
    ids = np.insert(cut.values.to_numpy(), places, np.tile([tokenizer.cls_token_id, tokenizer.sep_token_id], len(cut)))
    return pa.ListArray.from_arrays(bounds + 2 * np.arange(len(bounds)), ids)
