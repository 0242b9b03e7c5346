"""Does a chain stay at one value for unusually long?"""

from collections.abc import Mapping

import numpy as np

from chainqual.criteria.base.checks import Fault, VariableCheck, clauses, span
from chainqual.criteria.base.criterion import REPARAMETERISE
from chainqual.diagnostics.blind_spots import stuck
from chainqual.diagnostics.blocks import Columns
from chainqual.formatting import count


class StuckChain(VariableCheck):
    name, label, position, fewest_draws = "stuck_chain", "Stuck chain", 81, 20
    when_met = "No chain was found to repeat exactly the same value for unusually long."
    headline = "The sampler became stuck."
    meaning = "A chain stays at one value for far longer than the sampler otherwise does."
    remedies = (f"Let the sampler take smaller steps where it stuck, or {REPARAMETERISE}.",)
    examine_block = staticmethod(stuck.examine)

    def tests(self, columns: Columns) -> int:
        """Variables that are updated together repeat together, and so make a single test."""
        return len(np.unique(columns["repeats"], axis=0))

    def describe(self, faults: Mapping[int, Fault], chains: int) -> str:
        usual = max(fault["usual"] for fault in faults.values())
        holds = clauses([_hold(chain, fault) for chain, fault in faults.items()])
        return f"{holds} Comparable stays last at most {count(usual, 'draw')}."


def _hold(chain: int, fault: Fault) -> str:
    first, last = fault["first"], fault["last"]
    length = count(last - first + 1, "draw")
    return f"chain {chain} is stuck at one value for {length} ({span(first, last)})"


CRITERIA = [StuckChain()]
