"""Run a calculation over many variables, a cache-sized block at a time, on threads.

A block is a C-contiguous float64 array (variable, chain, draw). Every kernel in this package
takes that form, leaves it unchanged and treats each variable alone, so that no result depends on
the number of threads or on which variables share a block.
"""

import math
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from chainqual.diagnostics.arguments import Flags, Floats, Statistic, checked_chains
from chainqual.threads import thread_count

BLOCK_DRAWS = 2**17
# Work of many short steps spends longer in Python, where threads wait, than in missing the cache.
_LARGE_BLOCK = 3
# To take a number from each row, NumPy copies any rows that are shorter than its buffer.
_BUFFER = 256

# glibc would hand each block's memory back to the system and ask for it again, which doubles the
# time. It keeps up to twice the largest allocation yet freed (M_MMAP_THRESHOLD in mallopt(3)), so
# free a large one. It is never touched, and costs nothing on any platform.
np.empty(30 * 2**20, dtype=np.uint8)

Columns = Mapping[Any, NDArray[Any]]


@dataclass(frozen=True, eq=False)
class Remembering:
    """Draws that keep what has been worked out from them; see `once`."""

    known: dict[Any, Any] = field(default_factory=dict, init=False)

    def forget(self, but: Callable[[Self], Any]) -> None:
        """Free the memory of every step except one."""
        kept = but(self)
        self.known.clear()
        self.known[but] = kept


@dataclass(frozen=True, eq=False)
class Chains(Remembering):
    """A block of finite draws."""

    values: Floats  # (variable, chain, draw)


def once[Of: Remembering, Result](step: Callable[[Of], Result]) -> Callable[[Of], Result]:
    """Remember a step, so that diagnostics which are written one by one still share their work."""

    def remembered(x: Of) -> Any:
        if remembered not in x.known:
            x.known[remembered] = step(x)
        return x.known[remembered]

    return remembered


def map_columns(
    function: Callable[[Floats], Columns], x: ArrayLike, large: bool = False
) -> dict[Any, Any]:
    """Apply a function with several named results to every variable.

    Parameters
    ----------
    function : callable
        Takes a block and returns arrays of shape (variable, *own). NumPy's floating-point
        warnings are off while it runs, since NaN and infinity are results here.
    x : array_like
        Draws of shape (chain, draw, *trailing), in any memory layout.
    large : bool
        Whether blocks may outgrow the cache.

    Returns
    -------
    dict
        Arrays of shape (*own, *trailing), or Python scalars where that shape is empty.
    """
    array = checked_chains(x)
    chains, draws, *trailing = array.shape
    count = math.prod(trailing)
    variables = array.reshape(chains, draws, count).transpose(2, 0, 1)

    def run(part: slice) -> Columns:
        with np.errstate(all="ignore"):  # which restores the size of the buffer too
            np.setbufsize(_BUFFER)
            # Copying in the input's own order, and only then transposing, misses the cache less.
            gathered = variables[part].astype(np.float64)
            return function(np.ascontiguousarray(gathered))

    # With no variables, one empty block still gives the results their names and shapes.
    parts = on_threads(run, in_blocks(max(count, 1), chains * draws, large))
    return {name: _joined([part[name] for part in parts], trailing) for name in parts[0]}


def map_blocks(function: Callable[[Floats], NDArray[Any]], x: ArrayLike) -> Any:
    """`map_columns` for a function with one result."""
    return map_columns(lambda block: {"result": function(block)}, x)["result"]


def map_chains(form: Callable[[Chains], Floats], x: ArrayLike, min_draws: int) -> Statistic:
    """A diagnostic of every variable; see `usable`."""
    result: Statistic = map_blocks(lambda block: form(Chains(usable(block, min_draws))), x)
    return result


def in_blocks(count: int, draws_in_each: int, large: bool = False) -> list[slice]:
    """The places of so many variables, a block at a time. Large blocks still feed every thread."""
    threads = thread_count()
    share = count * draws_in_each / threads if large else 0
    size = math.ceil(min(max(share, BLOCK_DRAWS), _LARGE_BLOCK * BLOCK_DRAWS) / draws_in_each)
    blocks = math.ceil(count / size)
    if blocks > threads:  # as many for each, of even sizes, so that they finish together
        blocks = min(count, math.ceil(blocks / threads) * threads)
    return [slice(count * at // blocks, count * (at + 1) // blocks) for at in range(blocks)]


def on_threads[Job, Result](run: Callable[[Job], Result], jobs: Sequence[Job]) -> list[Result]:
    """The result of each job, in order."""
    threads = min(thread_count(), len(jobs))
    if threads == 1:
        return [run(job) for job in jobs]
    with ThreadPoolExecutor(threads) as pool:
        return list(pool.map(run, jobs))


def _joined(parts: list[NDArray[Any]], trailing: list[int]) -> Any:
    joined = np.concatenate(parts).transpose(*range(1, parts[0].ndim), 0)
    result = joined.reshape((*joined.shape[:-1], *trailing))
    return result if result.ndim else result.item()


def all_finite(block: Floats) -> Flags:
    """Whether each variable is free of NaN and infinity."""
    finite: Flags = np.all(np.isfinite(block), axis=(1, 2))
    return finite


def usable(block: Floats, min_draws: int) -> Floats:
    """The block, with zeros for each variable that is not finite or has too few draws.

    Every diagnostic of a constant is 0/0, so such variables come out as NaN, and no kernel has
    to allow for them.
    """
    variables, chains, draws = block.shape
    if draws < min_draws:
        return np.zeros((variables, chains, min_draws))
    finite = all_finite(block)
    return block if finite.all() else np.where(finite[:, None, None], block, 0.0)


def pool(block: Floats) -> Floats:
    """Each variable's chains end to end: (variable, draw)."""
    variables, chains, draws = block.shape
    return block.reshape(variables, chains * draws)
