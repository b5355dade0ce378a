import numpy as np
import pyarrow as pa
from hypothesis import given
from hypothesis import strategies as st

from elecbert.data.tables import text_hashes
from elecbert.inference.cache import PredictionCache


def counting_memo(settings="same", folder=None):
    scored = []

    def score(texts):
        for text in texts:
            scored.append(text)
            yield np.array([[int(text), -int(text)]])

    return PredictionCache(score, 2, settings, folder), scored


@given(st.lists(st.lists(st.integers(0, 40), max_size=20), max_size=12))
def test_each_distinct_text_is_scored_once_and_every_row_gets_its_own(batches):
    memo, scored = counting_memo()
    for batch in batches:
        assert memo(list(map(str, batch))).tolist() == [[number, -number] for number in batch]
    assert sorted(map(int, scored)) == sorted({number for batch in batches for number in batch})


def test_a_later_run_reuses_whole_pieces_under_the_same_settings_only(tmp_path):
    counting_memo(folder=tmp_path)[0](["1", "2", "3"])
    piece = next(tmp_path.glob("*/*.npy"))
    piece.write_bytes(piece.read_bytes()[:-5])

    memo, scored = counting_memo(folder=tmp_path)
    assert memo(["3", "2", "1", "4"])[:, 0].tolist() == [3, 2, 1, 4]
    assert len(scored) == 2

    memo, scored = counting_memo("changed", tmp_path)
    memo(["1", "2"])
    assert len(scored) == 2


@given(st.lists(st.text(max_size=5)))
def test_a_column_hashes_as_its_texts_do(texts):
    assert text_hashes(pa.chunked_array([texts, texts], pa.string())).tolist() == text_hashes(texts * 2).tolist()
