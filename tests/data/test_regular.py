import csv
import io
from unittest.mock import patch

import pyarrow as pa
from helpers import write
from hypothesis import given, settings
from hypothesis import strategies as st

from elecbert.data.formats import regular
from elecbert.data.options import Request
from elecbert.data.sources import sources_of

CELLS = st.text('ab ,;\t"\n\r\ufeffé😀', max_size=4)
ROWS = st.lists(st.lists(CELLS, min_size=3, max_size=3) | st.just(["id", "text", "label"]) | st.just([]), max_size=30)
FAULTS = st.sampled_from(["", '1,"open,x\n', "too,few\n", '1,"a"b,c\n', '1,5" tall,x\n', "1,a\rb,c\n"])


def read_in_blocks(path, characters):
    broken = []
    request = Request({}, {"id", "text", "label"}, {"text"}, lambda *row: broken.append(row))
    with patch.object(regular, "BLOCK_CHARACTERS", characters):
        tables = list(sources_of(path, {})[0].tables(request))
    return pa.concat_tables(tables).to_pylist(), broken, len(tables)


@settings(max_examples=40)
@given(ROWS, FAULTS, ROWS, st.sampled_from(",;\t"), st.sampled_from(["\n", "\r\n"]), st.integers(10, 60))
def test_the_quick_way_gives_the_same_rows_and_faults(before, fault, after, separator, ending, characters):
    content = io.StringIO()
    writer = csv.writer(content, delimiter=separator, lineterminator=ending)
    writer.writerows([["id", "text", "label"], *[["1", "opening rows", "x"]] * 605, *before])
    content.write(fault.replace(",", separator))
    writer.writerows(after)
    path = write("posts.csv", content.getvalue())
    *quick, batches = read_in_blocks(path, characters)
    *plain, one = read_in_blocks(path, 10**6)
    assert quick == plain
    assert batches > one


@settings(max_examples=40)
@given(
    st.lists(CELLS | st.sampled_from(["text", "a\x1fb"]), max_size=30),
    st.sampled_from(["", '"open\n', "a, b\n", "end"]),
)
def test_the_quick_way_reads_a_single_column_alike(posts, last):
    content = io.StringIO()
    csv.writer(content).writerows([post] for post in ["text", *["opening rows"] * 700, *posts])
    path = write("posts.csv", content.getvalue() + last)
    (*quick, batches), (*plain, one) = read_in_blocks(path, 40), read_in_blocks(path, 10**6)
    assert quick == plain
    assert batches > one
