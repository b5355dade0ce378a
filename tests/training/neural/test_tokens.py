import tempfile
from pathlib import Path

import numpy as np
import pyarrow as pa
import pytest
import tiny
import transformers
from hypothesis import given, settings
from hypothesis import strategies as st

from elecbert.models.questions import ask
from elecbert.models.transformer.encoder import Encoder
from elecbert.training.neural.tokens import TokenStore

VOCABULARY = "[CLS] [PAD] [SEP] [UNK] [MASK] a b e σ ς 中 ! ' # ##a ##b ##e ##σ ##ς ab".split()
PIECES = [*"aAbéΣ中!'#😀 \t\n\xa0\u200b\u0301\x00", " ", " ", "[SEP]", "a b", "#a", "b" * 101]
TEXTS = st.lists(st.lists(st.sampled_from(PIECES)).map("".join), max_size=6)
MODEL = tiny.model("bert", ["negative", "positive"])


@pytest.mark.parametrize(("question", "added"), [(None, []), (None, ["a b"]), (None, ["#a"]), ("{target}", [])])
@settings(max_examples=30)
@given(texts=TEXTS, max_tokens=st.sampled_from([None, 4, 7]))
def test_stored_tokens_are_the_tokenizers_own(question, added, texts, max_tokens):
    tokenizer = transformers.BertTokenizer(vocab={word: index for index, word in enumerate(VOCABULARY)})
    tokenizer.add_tokens(added)
    encoder, targets = Encoder(MODEL, tokenizer), ["a"] * len(texts)
    encoder.question = question
    expected = encoder.tokenize(texts[::-1], ask(question, targets), max_tokens) if texts else {}
    with tempfile.TemporaryDirectory() as folder:
        store = TokenStore(pa.table({"text": texts, "target": targets}), encoder, Path(folder), max_tokens)
        assert not list(Path(folder).iterdir())
    stored = store.take(np.arange(len(store))[::-1])
    assert {name: [ids.tolist() for ids in values] for name, values in stored.items()} == expected
