"""Do the rows of each supposed chain come from all the chains in turn?"""

import math
from collections.abc import Iterable, Sequence

import numpy as np

from chainqual.criteria.base.criterion import Run
from chainqual.criteria.base.joint_checks import SURPRISE_LIMIT, JointCheck, Measured
from chainqual.diagnostics.arguments import Floats
from chainqual.diagnostics.blind_spots import coupling, interleaving
from chainqual.diagnostics.blocks import map_columns
from chainqual.findings import Finding


class InterleavedRows(JointCheck):
    name, label, position = "interleaved_rows", "Interleaved rows", 72
    fewest_chains, fewest_draws = 2, 32
    when_met = "No interleaving of the rows of different chains was found."
    headline = "The rows seem to be labelled with the wrong chains."
    meaning = "Each supposed chain mixes the true ones, which hides their disagreement."

    def measure(self, parts: Sequence[Floats], run: Run) -> Measured:
        chains, draws, _ = parts[0].shape
        # The turns run on from one chain to the next only if whole rounds were dropped.
        rest = -run.draws.chains[0].warmup_dropped % chains if draws >= 2 * chains else 0
        alone = np.hstack(
            [map_columns(interleaving.examine, x[:, rest:], large=True)["surprise"] for x in parts]
        )
        beyond_limit = alone.max() - math.log(len(alone)) > SURPRISE_LIMIT
        if beyond_limit and coupling.within(*parts).surprise > SURPRISE_LIMIT:
            alone /= chains  # coupled chains repeat one chain's chance pattern
        alone -= math.log(len(alone))
        seen = f"Rows that lie {chains} apart are related, though neighbouring rows are not."
        return Measured(float(alone.max()), f"{seen} {self.meaning}", alone)

    def advice(self, failed: Sequence[Finding], run: Run) -> Iterable[str]:
        chains = len(run.draws.chains)
        yield (
            f"Give chainqual the sampler's own output, or number the rows' chains 1 to {chains} in "
            f"turn: in R, rep(1:{chains}, length.out = nrow(draws)). No rerun is needed."
        )


CRITERIA = [InterleavedRows()]
