"""The token ids of the training posts: made once, and mapped from a file, so that they need not fit in memory."""

import tempfile
from collections import defaultdict
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from functools import partial
from itertools import chain
from pathlib import Path
from typing import IO, Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from tokenizers import Tokenizer, models, normalizers, pre_tokenizers

from elecbert.common.console import progress
from elecbert.common.parallel import own_cores
from elecbert.models.questions import ask
from elecbert.models.transformer.encoder import Encoder, Tokens

_WHOLE_POSTS = 2048
_POSTS_THAT_SHARE_WORDS = 65_536
_WORDS_A_SEQUENCE = 256
_MOST_THREADS = 4  # each holds a few hundred megabytes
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
        spans = list(map(slice, self._bounds[posts].tolist(), self._bounds[posts + 1].tolist(), strict=True))
        return {name: [flat[span] for span in spans] for name, flat in self._flat.items()}


def _pieces(rows: pa.Table, encoder: Encoder, max_tokens: int) -> Iterator[dict[str, pa.ListArray]]:
    if not encoder.question and _reads_words_apart(encoder.tokenizer):
        encoder.tokenizer.backend_tokenizer.no_truncation()
        encoder.tokenizer.backend_tokenizer.no_padding()
        size = _POSTS_THAT_SHARE_WORDS
        pieces = (rows["text"].slice(start, size) for start in range(0, len(rows), size))
        with ThreadPoolExecutor(min(own_cores(), _MOST_THREADS)) as pool:  # Arrow lets go of the interpreter
            yield from ({"input_ids": ids} for ids in pool.map(partial(_word_by_word, encoder, max_tokens), pieces))
        return
    for start in range(0, len(rows), _WHOLE_POSTS):
        texts, targets = (rows[name].slice(start, _WHOLE_POSTS).to_pylist() for name in ("text", "target"))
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


def _word_by_word(encoder: Encoder, max_tokens: int, texts: pa.ChunkedArray) -> pa.ListArray:
    """What the tokenizer gives for each text, from asking it about each distinct word once."""
    tokenizer = encoder.tokenizer
    prepared = pa.array(encoder.preparation(texts.to_pylist())) if encoder.preparation.steps else texts.combine_chunks()
    spaced = prepared.cast(pa.large_string())
    for symbol in _PUNCTUATION:
        spaced = pc.replace_substring(spaced, symbol, f" {symbol} ")
    posts = pc.split_pattern(spaced, " ")
    words = posts.flatten().dictionary_encode()
    of_words = _tokens_of_words(words.dictionary.to_pylist(), tokenizer.backend_tokenizer).take(words.indices)
    whole = pa.ListArray.from_arrays(of_words.offsets.take(posts.offsets), of_words.values)
    cut = pc.list_slice(whole, 0, max_tokens - 2)
    bounds = cut.offsets.to_numpy()
    places = np.repeat(bounds, 2)[1:-1]  # each post's start and end
    ids = np.insert(cut.values.to_numpy(), places, np.tile([tokenizer.cls_token_id, tokenizer.sep_token_id], len(cut)))
    return pa.ListArray.from_arrays(bounds + 2 * np.arange(len(bounds)), ids)


def _tokens_of_words(words: list[str], backend: Tokenizer) -> pa.ListArray:
    """Many to a sequence, since starting a sequence costs as much as a word does."""
    sequences = [words[start : start + _WORDS_A_SEQUENCE] for start in range(0, len(words), _WORDS_A_SEQUENCE)]
    encodings = backend.encode_batch(sequences, add_special_tokens=False, is_pretokenized=True)
    sizes = [np.bincount(np.array(one.word_ids, int), minlength=_WORDS_A_SEQUENCE) for one in encodings]
    bounds = np.r_[0, np.concatenate(sizes)[: len(words)].cumsum()]
    return pa.ListArray.from_arrays(bounds, np.fromiter(chain.from_iterable(one.ids for one in encodings), np.int32))
