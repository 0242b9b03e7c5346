"""R-hat in its five forms (Vehtari, Gelman, Simpson, Carpenter and Bürkner 2021)."""

import math
from fractions import Fraction
from typing import NamedTuple

from .arithmetic import (
    as_lists,
    halves,
    is_assessable,
    is_two_values_half_each,
    mean,
    mp,
    normal_scores,
    pooled,
    variance,
)

SHORTEST_FOR_RHAT = 4


class Components(NamedTuple):
    within: object
    between: object
    pooled: object

    @property
    def ratio(self):
        return divide(self.pooled, self.within)


def divide(numerator, denominator):
    """Divide as IEEE 754 does: x/0 is infinite and 0/0 is undefined."""
    return numerator / denominator if denominator else numerator * mp.inf


def variance_components(chains):
    """W, B and V = (n − 1)/n · W + B/n."""
    n = len(chains[0])
    within = mean([variance(chain) for chain in chains])
    between = n * variance([mean(chain) for chain in chains])
    return Components(within, between, (n - 1) * within / n + between / n)


def classic(chains):
    return mp.sqrt(variance_components(chains).ratio) if len(chains) > 1 else mp.nan


def split(chains):
    return classic(halves(chains))


def bulk(chains):
    return classic(normal_scores(halves(chains)))


def fold(chains, number=float):
    """abs(x − median), in float64 by definition; `number=Fraction` shows what that rounds."""
    ordered = sorted(pooled(chains))
    middle = ordered[(len(ordered) - 1) // 2], ordered[len(ordered) // 2]
    median = number(sum(map(Fraction, middle)) / 2)
    return [[abs(number(x) - median) for x in chain] for chain in chains]


def folded(chains):
    return mp.nan if is_two_values_half_each(chains) else bulk(fold(chains))


def rank(chains):
    of_location, of_spread = bulk(chains), folded(chains)
    return of_location if mp.isnan(of_spread) else max(of_location, of_spread)


def rhat(draws, method="rank"):
    chains = as_lists(draws)
    if not is_assessable(chains, SHORTEST_FOR_RHAT):
        return math.nan
    forms = {"rank": rank, "bulk": bulk, "folded": folded, "split": split, "classic": classic}
    return float(forms[method](chains))
