"""What the diagnostics accept, and the errors for what they do not."""

from collections.abc import Collection, Sized
from numbers import Real
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from chainqual.errors import DrawsError

Floats = NDArray[np.float64]
Flags = NDArray[np.bool_]
Indices = NDArray[np.intp]
Statistic = float | Floats  # a float for (chain, draw), otherwise an array of the trailing shape


def checked_chains(x: ArrayLike, more_chains_than_draws: bool = False) -> NDArray[Any]:
    """Real numbers of shape (chain, draw, ...), in their own type and without a copy."""
    array = _real_array(x)
    if array.ndim < 2:
        raise DrawsError(
            f"The draws have shape {array.shape}, but the axes must be (chain, draw, ...). "
            "Pass a single chain as [chain]."
        )
    chains, draws = array.shape[:2]
    if chains == 0 or draws == 0:
        raise DrawsError(f"There are no draws: the shape (chain, draw, ...) is {array.shape}.")
    if chains > draws and not more_chains_than_draws:
        raise DrawsError(
            f"There are more chains ({chains}) than draws in each ({draws}). The axis order must "
            "be (chain, draw, ...): swap the first two axes if they are (draw, chain)."
        )
    return array


def _real_array(x: Any) -> NDArray[Any]:
    if _has_masked_values(x):
        raise DrawsError(
            "Some draws are masked, and leaving draws out would distort every diagnostic. "
            "Pass the complete chains."
        )
    try:
        array = np.asarray(x)
        if array.dtype == object:  # which may hold plain numbers, or chains of unequal length
            array = np.asarray(array.tolist())
    except ValueError:
        raise DrawsError(_describe_ragged(x)) from None
    if array.dtype.kind not in "biuf":
        raise DrawsError(
            f"The draws must be real numbers, but their type is {array.dtype.type.__name__}. "
            "Convert text to numbers, give a missing draw as NaN, and split complex draws in two."
        )
    return array


def _has_masked_values(x: Any) -> bool:
    # np.asarray drops the masks of the arrays in a list, so look inside.
    if isinstance(x, (list, tuple)):
        return any(map(_has_masked_values, x))
    return isinstance(x, np.ma.MaskedArray) and np.ma.is_masked(x)


def _describe_ragged(x: Any) -> str:
    lengths = [len(chain) if isinstance(chain, Sized) else 1 for chain in x]
    if len(set(lengths)) == 1:
        return "The draws differ in shape. Every draw must hold the same variables."
    return (
        f"The chains have unequal lengths ({', '.join(map(str, lengths))} draws) and are never "
        "trimmed. Run every chain for the same number of iterations."
    )


def check_method(method: str, methods: Collection[str]) -> None:
    """Refuse a method that is not one of `methods`."""
    if method not in list(methods):
        raise DrawsError(f"Unknown method {method!r}. Choose from: {', '.join(methods)}.")


def checked_probability(prob: object) -> float:
    """`prob` as a float from 0 to 1."""
    if isinstance(prob, bool) or not isinstance(prob, Real) or not 0 <= float(prob) <= 1:
        raise DrawsError(f"A quantile needs prob, a number from 0 to 1, but prob is {prob!r}.")
    return float(prob)


def refuse_probability(prob: object, method: str) -> None:
    """Refuse a `prob` that `method` would otherwise ignore."""
    if prob is not None:
        raise DrawsError(f"prob applies to method 'quantile' only. Leave it out for {method!r}.")


def checked_count(name: str, value: object, least: int) -> int:
    """`value` as a whole number of at least `least`."""
    if isinstance(value, bool) or not isinstance(value, int | np.integer) or value < least:
        raise DrawsError(f"{name} must be a whole number of at least {least}, but is {value!r}.")
    return int(value)
