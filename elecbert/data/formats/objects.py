"""Python objects, and Hub data sets, as tables."""

from collections.abc import Iterator, Mapping
from typing import Any

import pyarrow as pa

from elecbert.common.errors import ElecbertError, first_line
from elecbert.common.process_settings import logging_errors_only
from elecbert.data.formats.records import column_of, tables_from_records
from elecbert.data.formats.wrappers import Unwrapper
from elecbert.data.options import BATCH_ROWS, Request
from elecbert.data.tables import table_of


def read_object(posts: Any, request: Request) -> Iterator[pa.Table]:
    library = type(posts).__module__.partition(".")[0]
    if library == "datasets":
        yield from _data_set_tables(posts)
    elif pandas_index(posts) is not None:
        posts = posts if posts.ndim == 2 else posts.to_frame("text")
        for start in range(0, len(posts), BATCH_ROWS):
            yield table_of([_series_column(*item) for item in posts.iloc[start : start + BATCH_ROWS].items()])
    elif isinstance(posts, pa.Table) or hasattr(posts, "columns"):
        table = pa.table(posts)
        yield from (table.slice(start, BATCH_ROWS) for start in range(0, len(table), BATCH_ROWS))
    else:
        value = dict(posts) if isinstance(posts, Mapping) else list(posts)
        yield from tables_from_records(Unwrapper(request).records(value, "the list", "alone"))


def pandas_index(posts: Any) -> Any:
    """A DataFrame's index, or that of a Series of texts. A record in a Series may hold several posts."""
    if type(posts).__module__.partition(".")[0] != "pandas" or not hasattr(posts, "iloc"):
        return None
    return posts.index if posts.ndim == 2 or all(isinstance(one, str) for one in posts.dropna()) else None


def _series_column(name: object, series: Any) -> tuple[pa.Field, pa.Array]:
    if series.dtype == object:
        return column_of(str(name), series.where(series.notna(), None).tolist())
    array = pa.array(series)
    return pa.field(str(name), array.type), array


def _data_set_tables(data: Any) -> Iterator[pa.Table]:
    if isinstance(data, Mapping):
        for split, part in data.items():
            for table in _data_set_tables(part):
                named = len(data) == 1 or "split" in table.column_names
                yield table if named else table.append_column("split", pa.repeat(str(split), len(table)))
        return
    for table in data.with_format("arrow").iter(BATCH_ROWS):
        for index, name in enumerate(table.column_names):
            if class_names := getattr((data.features or {}).get(name), "names", None):
                codes = table[name].to_pylist()
                labels = [class_names[code] if code is not None and code >= 0 else None for code in codes]
                table = table.set_column(index, name, pa.array(labels, pa.string()))
        yield table


def read_hub_data_set(name: str, request: Request) -> Iterator[pa.Table]:
    import datasets

    try:
        with logging_errors_only("datasets"):
            data = datasets.load_dataset(name, split=request.options.get("split"))
    except (OSError, ValueError, RuntimeError) as error:
        raise ElecbertError(f"it is no file, and the Hub did not give it as a data set: {first_line(error)}") from None
    yield from _data_set_tables(data)
