"""The energy Bayesian fraction of missing information, in each chain and never pooled."""

from collections.abc import Sequence

from chainqual.criteria.base.criterion import Run
from chainqual.criteria.base.hamiltonian import SamplerCriterion
from chainqual.findings import Finding, Problem, Status
from chainqual.formatting import exact, listing


class Ebfmi(SamplerCriterion):
    name, key, label, position = "ebfmi", "ebfmi_min", "E-BFMI", 61
    default, decimals, is_minimum, record = 0.3, 2, True, "energy (for E-BFMI)"
    applies_to, remark = "Each chain, if Hamiltonian", "the same, in each chain"
    headline = "E-BFMI could not be checked."

    def judge_record(self, run: Run, limit: float | None) -> list[Finding]:
        return [self._judge(c.number, c.ebfmi, limit) for c in run.chains if c.ebfmi is not None]

    def _judge(self, chain: int, observed: float, limit: float | None) -> Finding:
        status, reason = self.verdict(
            observed, limit, "the chain's energy is constant or not finite"
        )
        return Finding(f"chain {chain}", self.name, status, observed, limit, reason, chain=chain)

    def problem(self, not_met: Sequence[Finding], run: Run) -> Problem:
        numbers = sorted(finding.chain or 0 for finding in not_met)
        chains = f"{'chain' if len(numbers) == 1 else 'chains'} {listing(numbers)}"
        return Problem(
            Status.NOT_MET,
            f"The sampler explored the tails inefficiently in {chains}.",
            "Uncertainty may be understated. The energy Bayesian fraction of missing information "
            f"(E-BFMI) falls to {self.shown(not_met[0])}; the minimum is "
            f"{exact(not_met[0].limit or 0)}.",
        )

    def remedy(self, run: Run) -> str:
        return "To raise E-BFMI, reparameterise, or give weakly identified scales firmer priors."


CRITERIA = [Ebfmi()]
