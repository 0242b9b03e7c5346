"""A criterion on what Hamiltonian Monte Carlo records of itself."""

from abc import abstractmethod
from collections.abc import Iterable, Sequence

from chainqual.criteria.base.criterion import SWITCHED_OFF, Run, Threshold
from chainqual.findings import Finding, Problem, Status
from chainqual.formatting import listing

_EXPORT = (
    "Give the draws together with the sampler's divergences and energy: Stan's own CSV files, the "
    'whole fit saved from R, or NetCDF with sample_stats (in NumPyro, extra_fields=["energy"]).'
)
_IF_OTHER = (
    ' If the sampler was not Hamiltonian, state its algorithm, such as "Gibbs", in the run record.'
)
_IF_NONE = " If it records none, set divergences_max and ebfmi_min to false in the plan."


class SamplerCriterion(Threshold):
    basis, shown_blinded = "Common practice", True
    record: str  # what the input must hold

    @abstractmethod
    def judge_record(self, run: Run, limit: float | None) -> list[Finding]:
        """No findings if the input lacks the record."""

    @abstractmethod
    def problem(self, not_met: Sequence[Finding], run: Run) -> Problem: ...

    @abstractmethod
    def remedy(self, run: Run) -> str: ...

    def judge(self, run: Run) -> list[Finding]:
        limit, sampler = run.limits[self.name], run.sampler
        if findings := self.judge_record(run, limit):
            return findings
        if limit is None:
            status, reason = Status.NOT_APPLICABLE, SWITCHED_OFF
        elif sampler.hamiltonian:
            status = Status.NOT_ASSESSABLE
            reason = (
                f"The sampler counts as Hamiltonian, because of {listing(sampler.signs, 2)}, but "
                f"its record of {self.record} is not in the input."
            )
        elif sampler.other_kind:
            status = Status.NOT_APPLICABLE
            reason = f"The sampler is not Hamiltonian, according to {sampler.other_kind}."
        else:
            status = Status.NOT_CHECKED
            reason = f"The sampler is unknown, and the input holds no record of {self.record}."
        return [self.on_run(status, reason, limit=limit)]

    def problems(self, failed: Sequence[Finding], run: Run) -> Iterable[Problem]:
        if not_met := [finding for finding in failed if finding.status is Status.NOT_MET]:
            yield self.problem(not_met, run)
        if failed[-1].status is Status.NOT_ASSESSABLE:
            yield Problem(Status.NOT_ASSESSABLE, self.headline, failed[-1].reason)

    def advice(self, failed: Sequence[Finding], run: Run) -> Iterable[str]:
        if failed[0].status is Status.NOT_MET:
            yield self.remedy(run)
        if failed[-1].status is Status.NOT_ASSESSABLE:
            yield _EXPORT + _IF_OTHER * run.sampler.can_be_overruled + _IF_NONE
