"""A pandas DataFrame, and the typed tables that are read through one."""

from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from chainqual.draws import Draws
from chainqual.readers.columns import layout_of
from chainqual.readers.source import Source
from chainqual.readers.table import Table, read_table
from chainqual.readers.text import parse_cells


def read_frame(source: Source, frame: pd.DataFrame, format: str) -> Draws:
    source.check_size(*frame.shape)
    frame = _with_index_as_columns(frame)
    kinds = [getattr(dtype, "kind", "O") for dtype in frame.dtypes]
    first_row = [
        "" if kind in "biuf" or frame.empty else _texts(frame.iloc[:1, at])[0]
        for at, kind in enumerate(kinds)
    ]
    layout = layout_of(source, [str(name) for name in frame.columns], first_row)
    if all(kinds[at] in "biuf" for at in layout.numbers):
        numbers = frame.iloc[:, list(layout.numbers)].to_numpy(np.float64, na_value=np.nan)
    else:
        numbers = np.column_stack([_numbers(source, frame.iloc[:, at]) for at in layout.numbers])
    labels = {at: _texts(frame.iloc[:, at]) for at in layout.labels}
    lines = np.arange(1, len(frame) + 1)
    return read_table(Table(source, layout, numbers, labels, lines, "row"), format)


def _with_index_as_columns(frame: pd.DataFrame) -> pd.DataFrame:
    """An index may hold the chain and iteration, or show that chains were stacked."""
    index = frame.index
    if isinstance(index, pd.RangeIndex) and index.name is None:
        return frame
    names = ["" if name is None or name in frame.columns else name for name in index.names]
    levels = pd.DataFrame({at: index.get_level_values(at) for at in range(index.nlevels)})
    return pd.concat([levels.set_axis(names, axis=1), frame.reset_index(drop=True)], axis=1)


def _numbers(source: Source, column: pd.Series[Any]) -> NDArray[np.float64]:
    if column.dtype.kind in "biuf" or column.empty:
        return column.to_numpy(np.float64, na_value=np.nan)
    cells = ",".join(text.replace(",", "?") for text in _texts(column))
    return parse_cells(source, cells, len(column), lambda at: f"row {at + 1}, column {column.name}")


def _texts(column: pd.Series[Any]) -> NDArray[np.object_]:
    texts: NDArray[np.object_] = column.astype(str).to_numpy(object, na_value="NA")
    return texts
