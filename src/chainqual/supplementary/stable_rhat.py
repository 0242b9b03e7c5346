"""The R-hat and ESS of Vats and Knudson (2021), from batch means."""

from chainqual.diagnostics import stable_rhat
from chainqual.quantities.quantity import Quantity
from chainqual.supplementary.base import Statistic, Values, decimals, whole


def _measure(quantity: Quantity) -> Values:
    found = stable_rhat(quantity.values)
    return {"stable_rhat": float(found.estimate), "stable_ess": float(found.ess)}


_COLUMNS = [decimals("R-hat", "stable_rhat"), whole("MCMC ESS", "stable_ess")]
STATISTICS = [Statistic("stable_rhat", 30, "Stable", _measure, _COLUMNS)]
