"""The variance ratio, and R-hat without ranks."""

from chainqual.diagnostics import variance_components
from chainqual.quantities.quantity import Quantity
from chainqual.supplementary.base import Statistic, Values, decimals


def _measure(quantity: Quantity) -> Values:
    ratio = float(variance_components(quantity.values).ratio)
    forms = {name: quantity.statistics[name] for name in ("rhat_classic", "rhat_split")}
    return {"variance_ratio": ratio, **forms}


_KEYS = {"V/W": "variance_ratio", "Classic": "rhat_classic", "Split": "rhat_split"}
_COLUMNS = [decimals(heading, key) for heading, key in _KEYS.items()]
STATISTICS = [Statistic("older_rhat", 10, "R-hat", _measure, _COLUMNS)]
