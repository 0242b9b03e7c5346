"""Arrays of (chain, draw, ...), alone or by name."""

import math
from collections.abc import Iterable, Mapping, Sequence
from itertools import product
from typing import Any

import numpy as np
from numpy.typing import NDArray

from chainqual.draws import Draws, VariableGroup
from chainqual.readers.source import Source
from chainqual.readers.variables import fit_from_groups


def read_arrays(arrays: Mapping[Any, Any]) -> Draws:
    """Elements are numbered from 1, as in R and Stan."""
    source = Source("The draws")
    if not arrays:
        raise source.error("there is no variable. Give at least one array of (chain, draw, ...).")
    named = {str(name): numeric_array(source, str(name), array) for name, array in arrays.items()}
    check_shapes(source, {name: array.shape for name, array in named.items()})
    names = [
        element
        for name, array in named.items()
        for element in element_names(name, [range(1, size + 1) for size in array.shape[2:]])
    ]
    group = VariableGroup(tuple(names), side_by_side(list(named.values())))
    return fit_from_groups(source, "arrays", [group])


def numeric_array(source: Source, name: str, values: Any) -> NDArray[Any]:
    """The values as an array of real numbers, with masked ones as NaN."""
    try:
        array = np.asarray(values)
    except ValueError:
        raise source.error(
            f"the chains of {name} differ in length or shape. Chains are never trimmed to match; "
            "give an array of (chain, draw, ...)."
        ) from None
    if array.dtype.kind not in "biuf":
        raise source.error(
            f"{name} does not hold real numbers. Give an array of (chain, draw, ...) of numbers."
        )
    return np.where(np.ma.getmask(values), np.nan, array) if np.ma.is_masked(values) else array


def check_shapes(source: Source, shapes: Mapping[str, tuple[int, ...]]) -> None:
    """All must start with the same (chain, draw), and together be within the limits."""
    first, expected = next(iter(shapes.items()))
    for name, shape in shapes.items():
        if len(shape) < 2:
            raise source.error(
                f"{name} has no chain axis. The axis order is (chain, draw, ...); "
                "give a single chain as x[None]."
            )
        if shape[:2] != expected[:2]:
            raise source.error(
                f"{name} has {shape[0]} chains of {shape[1]} draws, but {first} has "
                f"{expected[0]} of {expected[1]}. Give the variables of one fit."
            )
    columns = sum(math.prod(shape[2:]) for shape in shapes.values())
    source.check_size(expected[0] * expected[1], columns)


def element_names(name: str, labels: Sequence[Iterable[object]]) -> list[str]:
    """`name[a,b]` for every combination of the axes' labels, the last varying fastest."""
    if not labels:
        return [name]
    return [f"{name}[{','.join(index)}]" for index in product(*(map(str, axis) for axis in labels))]


def side_by_side(arrays: Sequence[NDArray[Any]]) -> NDArray[np.float64]:
    """Arrays of (chain, draw, ...) as one of (chain, draw, variable); a lone one is not copied."""
    flat = [array.reshape(*array.shape[:2], math.prod(array.shape[2:])) for array in arrays]
    if len(flat) == 1:
        return flat[0].astype(np.float64, copy=False)
    return np.concatenate(flat, axis=2, dtype=np.float64)
