"""Does a chain miss a tail, or spread its draws unlike the others?"""

from collections.abc import Mapping

from chainqual.criteria.base.checks import Fault, VariableCheck, clauses, span
from chainqual.diagnostics.blind_spots import shape

_PLACES = {
    "tail": "one tail of the distribution",
    "half": "one half of the distribution",
    "centre": "the centre of the distribution",
}


class ChainShape(VariableCheck):
    name, label, position = "chain_shape", "Chain of another shape", 82
    fewest_chains, fewest_draws = 2, 50
    when_met = "No chain was found to miss or favour a region more than autocorrelation explains."
    headline = "The chains did not all cover the same values."
    meaning = "A chain spreads its draws unlike the others, by more than chance explains."
    remedies = (
        "Look in the plots for a tail or a mode that not every chain reached, and rerun "
        "with longer chains from dispersed starts.",
    )
    examine_block = staticmethod(shape.examine)

    def describe(self, faults: Mapping[int, Fault], chains: int) -> str:
        said = clauses([_shape(chain, fault, chains) for chain, fault in faults.items()])
        draws = span(1, max(fault["last"] for fault in faults.values()))
        return f"{said} Over {draws}, that is more than chance explains."


def _shape(chain: int, fault: Fault, chains: int) -> str:
    place = _PLACES[shape.REGIONS[fault["region"]]]
    rest = "the other chains" if chains > 2 else f"chain {3 - chain}"
    if not fault["visits"]:
        return f"chain {chain} never enters {place}, unlike {rest}"
    often = "more" if fault["visits"] * (chains - 1) > fault["others"] else "less"
    return f"chain {chain} is in {place} {often} often than {rest}"


CRITERIA = [ChainShape()]
