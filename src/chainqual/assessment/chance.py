"""How far R-hat strays above 1 by chance alone.

In healthy chains R-hat² − 1 is close to χ²/k · 2m/ESS, where χ² has k = 2m − 1 degrees of freedom
for m chains, less a small term that is left out here.
"""

import math

from scipy.special import chdtri

from chainqual.assessment.quantities import Quantity
from chainqual.plan.limits import default_limits

LEVEL = 0.05  # the share of healthy runs in which any R-hat is beyond what counts as chance


def chance_explains_rhat(quantity: Quantity, quantities_in_run: int) -> bool:
    # Chains that disagree lower the ESS too, so a low ESS can't be the excuse for their R-hat.
    enough = default_limits(quantity.chains).ess_bulk_min or math.inf
    needed = ess_that_settles(quantity.statistics["rhat"], quantity.chains, quantities_in_run)
    return enough <= smaller_ess(quantity) <= needed


def ess_that_settles(rhat: float, chains: int, quantities_in_run: int) -> float:
    """The ESS from which healthy runs seldom have any bulk or folded R-hat above `rhat`."""
    degrees = 2 * chains - 1
    chi_squared = float(chdtri(degrees, LEVEL / (2 * quantities_in_run)))
    return chi_squared / degrees * 2 * chains / (rhat * rhat - 1)


def smaller_ess(quantity: Quantity) -> float:
    """Tail ESS stands in for that of the folded draws, which is often below bulk ESS."""
    return min(quantity.statistics["ess_bulk"], quantity.statistics["ess_tail"])
