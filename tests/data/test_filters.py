import pyarrow as pa
import pytest

from elecbert.common.errors import ElecbertError
from elecbert.data.filters import parse_where, rows_where

TABLE = pa.table(
    {
        "n": [0, 1, 2, 3],
        "Région": [" Québec", "QUEBEC", "Ontario", None],
        "round": [1.0, 2.0, 2.0, None],
        "verified": [True, False, True, False],
        "link": ["a=b", "", "2.0", "x"],
    }
)


@pytest.mark.parametrize(
    ("where", "rows"),
    [
        (None, [0, 1, 2, 3]),
        ("region = quebec ", [0, 1]),
        ("region!=quebec", [2, 3]),
        ("region=", [3]),
        (["region=ontario", "RÉGION=Quebec"], [0, 1, 2]),
        (["region!=ontario", "region!=quebec"], [3]),
        (["region=quebec", "round=2"], [1]),
        ("verified=TRUE", [0, 2]),
        ("link=a=b", [0]),
        ({"link": 2}, [2]),
        ({"verified": False, "n": [1.0, 2]}, [1]),
        ({"round": None}, [3]),
    ],
)
def test_rows_are_chosen_however_the_value_is_written(where, rows):
    assert rows_where(TABLE, parse_where(where, "where"))["n"].to_pylist() == rows


def test_an_empty_table_stays_empty():
    assert len(rows_where(TABLE.slice(0, 0), parse_where("n=1"))) == 0


def test_an_unknown_column_lists_the_columns():
    with pytest.raises(ElecbertError, match=r"prior_where`: there is no column 'state'.*Région"):
        rows_where(TABLE, parse_where("state=Ohio", "prior_where"))


@pytest.mark.parametrize("where", ["region", "=2", "!=2", [2]])
def test_a_condition_needs_a_column_and_a_sign(where):
    with pytest.raises(ElecbertError, match="where` takes COLUMN=VALUE"):
        parse_where(where, "where")
