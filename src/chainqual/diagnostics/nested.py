"""Nested R-hat (Margossian et al.), for many short chains in groups called superchains."""

from collections.abc import Hashable, Iterable

import numpy as np
from numpy.typing import ArrayLike

from chainqual.diagnostics.arguments import Floats, Indices, Statistic, checked_chains
from chainqual.diagnostics.blocks import Chains, map_blocks, usable
from chainqual.diagnostics.moments import centred, mean_square, rescale, sample_variance
from chainqual.errors import DrawsError
from chainqual.grouping import grouped


def nested_rhat(x: ArrayLike, superchains: Iterable[Hashable]) -> Statistic:
    """√(1 + B/W) between and within superchains, as posterior's `rhat_nested` gives it.

    Parameters
    ----------
    x : array_like
        Draws after warm-up, of shape (chain, draw, ...). One draw for each chain is enough.
    superchains : sequence
        A label for each chain. The chains of a superchain start from the same values, and every
        superchain has equally many.

    Returns
    -------
    float or ndarray
        NaN for a single superchain, for superchains of a single draw, and for draws that are
        constant or not all finite.
    """
    array = checked_chains(x, more_chains_than_draws=True)
    m, n, *trailing = array.shape
    members = _members(superchains, m)
    groups, size = members.shape

    def of_block(block: Floats) -> Floats:
        if groups == 1 or size * n == 1:
            return np.full(len(block), np.nan)
        deviations, means = centred(Chains(rescale(usable(block, 1))[0].reshape(len(block), m, n)))
        means = means[:, members]
        within = mean_square(deviations).mean(axis=-1) if n > 1 else 0
        among_chains = sample_variance(means).mean(axis=-1) if size > 1 else 0
        ratio: Floats = sample_variance(means.mean(axis=-1)) / (among_chains + within)
        return np.sqrt(1 + ratio)

    result: Statistic = map_blocks(of_block, array.reshape(1, m * n, *trailing))
    return result


def _members(superchains: Iterable[Hashable], chains: int) -> Indices:
    """The chains of each superchain: (superchain, member)."""
    labels = list(superchains) if isinstance(superchains, Iterable) else []
    if len(labels) != chains or not all(isinstance(label, Hashable) for label in labels):
        raise DrawsError(
            f"superchains must hold one label for each of the {chains:,} chains, such as "
            "[1, 1, 2, 2] for four. The axis order of the draws must be (chain, draw, ...)."
        )
    members = grouped((label, chain) for chain, label in enumerate(labels))
    if len(sizes := {len(each) for each in members.values()}) > 1:
        raise DrawsError(
            f"The superchains have from {min(sizes)} to {max(sizes)} chains. Nested R-hat needs "
            "equally many in each."
        )
    return np.array(list(members.values()))
