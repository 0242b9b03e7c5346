"""Which parameters a reader should see first."""

import math
from collections.abc import Iterable, Sequence

from chainqual.assessment.criteria import Verdict
from chainqual.assessment.findings import Criterion, Finding, Status

_ORDER = [Status.NOT_MET, Status.NOT_ASSESSABLE, Status.MET, Status.NOT_APPLICABLE]


def shortfall(finding: Finding) -> float:
    """How near a value is to failing its limit, or how far past it: 1 at the limit."""
    if finding.observed is None or math.isnan(finding.observed) or not finding.limit:
        return 0
    if finding.criterion is Criterion.RHAT:
        return (finding.observed - 1) / (finding.limit - 1)
    ratio = finding.observed / finding.limit
    return 1 / max(ratio, 1e-300) if finding.criterion.is_minimum else ratio


def worst_first(verdicts: Iterable[Verdict], of_run: Sequence[Finding]) -> list[Verdict]:
    """A quantity that best shows a failure of the run leads, so that the failure is plotted."""
    leading = {finding.variables[0] for finding in of_run if finding.failed and finding.variables}
    return sorted(
        verdicts,
        key=lambda verdict: (
            verdict.quantity.name not in leading,
            _ORDER.index(verdict.status),
            -max(map(shortfall, verdict.findings)),
        ),
    )
