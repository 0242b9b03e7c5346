"""The criteria on each quantity and on the sampler. The sentences are in `reasons`."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from chainqual.assessment import reasons
from chainqual.assessment.chance import chance_explains_rhat
from chainqual.assessment.decisions import Decision
from chainqual.assessment.findings import RUN, Criterion, Finding, Status, worst
from chainqual.assessment.quantities import Kind, Quantity
from chainqual.assessment.sampler import ChainSummary
from chainqual.plan import Limits


@dataclass(frozen=True, eq=False)
class Verdict:
    """A quantity, the limits that apply to it, and how it fared."""

    quantity: Quantity
    limits: Limits
    findings: tuple[Finding, ...]

    @property
    def status(self) -> Status:
        return worst(finding.status for finding in self.findings)


def judge(criterion: Criterion, observed: float, limit: float | None) -> Status:
    """The one comparison with a limit: unrounded, met at the limit, and never met by NaN."""
    if limit is None:
        return Status.NOT_APPLICABLE
    if math.isnan(observed):
        return Status.NOT_ASSESSABLE
    within = observed >= limit if criterion.is_minimum else observed <= limit
    return Status.MET if within else Status.NOT_MET


def judge_quantity(
    quantity: Quantity, limits: Limits, declared_constant: bool, quantities_in_run: int
) -> list[Finding]:
    criteria = {
        Criterion.RHAT: limits.rhat_max,
        Criterion.ESS_BULK: limits.ess_bulk_min,
        Criterion.ESS_TAIL: limits.ess_tail_min,
    }
    if quantity.kind is Kind.ESTIMAND:
        criteria[Criterion.MCSE] = limits.mcse_ratio_max
    findings = []
    for criterion, limit in criteria.items():
        observed = quantity.statistics[criterion]
        marginal = False
        if declared_constant and quantity.constant:
            status, reason = Status.NOT_APPLICABLE, reasons.DECLARED_CONSTANT
        else:
            status = judge(criterion, observed, limit)
            if criterion is Criterion.RHAT and status is Status.NOT_MET:
                marginal = chance_explains_rhat(quantity, quantities_in_run)
            reason = reasons.for_quantity(quantity, criterion, status, limit, marginal)
        findings.append(
            Finding(quantity.name, criterion, status, observed, limit, reason, marginal)
        )
    return findings


def judge_chain_count(chains: int, planned: int | None) -> list[Finding]:
    """One chain can be compared only with itself, which is enough only if the plan says so."""
    if chains > 1:
        return []
    status = Status.MET if planned == 1 else Status.NOT_ASSESSABLE
    return [Finding(RUN, Criterion.CHAINS, status, chains, planned, reasons.one_chain(status))]


def judge_sampler(
    chains: Sequence[ChainSummary], limits: Limits, hamiltonian: bool
) -> list[Finding]:
    """Divergences over all chains, and E-BFMI in each."""
    counts = [chain.divergences for chain in chains if chain.divergences is not None]
    observations: list[tuple[str, Criterion, float | None, float | None]] = [
        (RUN, Criterion.DIVERGENCES, sum(counts) if counts else None, limits.divergences_max)
    ]
    observations += [
        (chain.subject, Criterion.EBFMI, chain.ebfmi, limits.ebfmi_min)
        for chain in chains
        if chain.ebfmi is not None
    ] or [(RUN, Criterion.EBFMI, None, limits.ebfmi_min)]
    findings = []
    for subject, criterion, observed, limit in observations:
        if hamiltonian:
            status = judge(criterion, math.nan if observed is None else observed, limit)
            reason = reasons.for_sampler(criterion, status, observed, limit)
        else:
            status, reason = Status.NOT_APPLICABLE, reasons.NOT_HAMILTONIAN
        findings.append(Finding(subject, criterion, status, observed, limit, reason))
    return findings


def judge_coverage(verdicts: Sequence[Verdict]) -> list[Finding]:
    """A run in which no quantity was judged has met nothing."""
    if any(verdict.status is not Status.NOT_APPLICABLE for verdict in verdicts):
        return []
    return [Finding(RUN, Criterion.QUANTITIES, Status.NOT_ASSESSABLE, 0, 1, reasons.NOTHING_JUDGED)]


def judge_decision(quantity: Quantity, decision: Decision, limits: Limits) -> Finding:
    status = decision.status if limits.decision else Status.NOT_APPLICABLE
    reason = reasons.for_decision(quantity, decision, status)
    probability, threshold = decision.probability, decision.rule.threshold
    return Finding(quantity.name, Criterion.DECISION, status, probability, threshold, reason)
