"""A sheet from what a Python caller has: a data frame, a mapping of columns, records or an array."""

import os
from collections.abc import Mapping, Sequence
from itertools import chain
from typing import Any

from symfdiv.experiments.reading.delimited import read_sheet
from symfdiv.experiments.reading.names import matched, names_of, values_of
from symfdiv.experiments.reading.sheets import Sheet
from symfdiv.model.errors import BadInput


def sheet_of(data: Any, what: str) -> Sheet:
    """`data` is a file's name, a data frame, a mapping from names to columns, or an array with two axes."""
    if isinstance(data, Sheet):
        return data
    if isinstance(data, str | os.PathLike):
        return read_sheet(data)
    index: Sequence[str] = ()
    if hasattr(data, "iloc") and hasattr(data, "columns"):
        header, columns = list(data.columns), [data.iloc[:, n].to_numpy() for n in range(len(data.columns))]
        index = names_of(data)
    elif isinstance(data, Mapping) or hasattr(data, "columns"):
        header = list(getattr(data, "columns", data))
        index = next(filter(None, (names_of(data[name]) for name in header)), ())
        columns = [_array(values_of(data[name])) for name in header]
        for n, name in enumerate(header):
            if own := names_of(data[name]):
                columns[n] = columns[n][matched(own, index, len(own), f"the rows of column '{name}'")]
    else:
        if isinstance(data, Sequence) and data and all(map(names_of, data)):
            return sheet_of(_columns(data), what)
        array = _array(data)
        if array.ndim != 2:
            raise BadInput(f"{what} must have rows of one length, but its shape is {array.shape}")
        header, columns = list(range(1, array.shape[1] + 1)), list(array.T)
    if len({column.shape for column in columns}) != 1 or columns[0].ndim != 1 or not len(columns[0]):
        raise BadInput(f"{what} must have at least one row, and columns of one length")
    return Sheet(what, [str(name).strip() for name in header], list(map(_cells, columns)), index=index)


def _array(data: Any) -> Any:
    import numpy as np

    data = data.astype(float).filled(np.nan) if hasattr(data, "filled") else data  # a masked entry is missing
    return np.asarray(data, dtype=None if hasattr(data, "dtype") else object)


def _columns(records: Sequence[Any]) -> dict[str, list[Any]]:
    """Of rows that each name their entries."""
    rows = [dict(zip(names_of(row), values_of(row), strict=True)) for row in records]
    return {name: [row.get(name) for row in rows] for name in dict.fromkeys(chain.from_iterable(rows))}


def _cells(column: Any) -> Any:
    """Floats, where they print as the entries do."""
    if column.dtype == float or (column.dtype.kind in "biu" and abs(column.astype(float)).max() < 2**53):
        return column.astype(float)
    return list(map(str, column))
