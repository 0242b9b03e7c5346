"""Divergent transitions of Hamiltonian Monte Carlo, over all chains."""

from collections.abc import Iterator, Sequence

from chainqual.criteria.base.criterion import REPARAMETERISE, SWITCHED_OFF, Run, or_false
from chainqual.criteria.base.hamiltonian import SamplerCriterion
from chainqual.findings import Finding, Note, Problem, Standing, Status
from chainqual.formatting import count, exact, listing
from chainqual.schema import Whole

_HIGHEST_USEFUL_TARGET = 0.999


class Divergences(SamplerCriterion):
    name, key, label, position = "divergences", "divergences_max", "Divergent transitions", 60
    default, setting, record = 0, or_false(Whole), "divergences"
    applies_to, remark = "The run, if Hamiltonian", "Hamiltonian Monte Carlo only"
    headline = "Divergences could not be checked."

    def judge_record(self, run: Run, limit: float | None) -> list[Finding]:
        if run.draws.sampler.divergent is None:
            return []
        total = int(run.draws.sampler.divergent.sum())
        reason = f"{count(total, 'transition')} diverged; the limit is {exact(limit or 0)}."
        status = self.status(total, limit)
        return [self.on_run(status, SWITCHED_OFF if limit is None else reason, total, limit)]

    def requirement(self, limit: float) -> str:
        return super().requirement(limit) if limit else "None allowed"

    def problem(self, not_met: Sequence[Finding], run: Run) -> Problem:
        steps = count(sum(chain.draws for chain in run.draws.chains), "transition")
        return Problem(
            Status.NOT_MET,
            f"The sampler diverged in {self.shown(not_met[0])} of {steps}.",
            f"The limit is {exact(not_met[0].limit or 0)}. Divergences indicate regions of the "
            "posterior that were not explored, so any estimate may be biased, even if its own "
            "criteria are met.",
        )

    def remedy(self, run: Run) -> str:
        target = run.draws.settings.options.get("adapt_delta")
        if isinstance(target, float) and target >= _HIGHEST_USEFUL_TARGET:
            return f"The target acceptance rate is {exact(target)} already, so {REPARAMETERISE}."
        now = f", now {exact(target)}" if isinstance(target, float) else ""
        return (
            f"Raise the target acceptance rate (adapt_delta or target_accept{now}) towards 1. "
            f"If divergences remain, {REPARAMETERISE}."
        )

    def notes(self, findings: Sequence[Finding], run: Run) -> Iterator[Note]:
        sampler = run.sampler
        if findings[0].status is Status.NOT_CHECKED:
            text = "The sampler is unknown, and divergences were not checked."
            yield Note("unchecked", text, Standing.BESIDE_STATUS)
        elif sampler.other_kind and sampler.signs:
            text = (
                f"Divergences were not checked because of {sampler.other_kind}, despite "
                f"{listing(sampler.signs, 2)}."
            )
            yield Note("unchecked", text, Standing.BESIDE_STATUS)
        if hits := sum(chain.max_treedepth_hits or 0 for chain in run.chains):
            yield Note(
                "tree depth",
                f"{count(hits, 'transition')} reached the maximum tree depth. This "
                "reduces the efficiency of the sampler, but not its validity.",
            )


CRITERIA = [Divergences()]
