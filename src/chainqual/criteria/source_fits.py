"""Do the fits that an estimand across models is computed from meet their own criteria?"""

from collections.abc import Iterator, Mapping

from chainqual.criteria.base.criterion import Criterion, Run
from chainqual.findings import Finding, Status, worst
from chainqual.formatting import listing


class SourceFits(Criterion):
    name, label, position, shown_blinded = "source_fits", "Fits that are joined", 53, True
    headline = "They rest on a fit that does not meet the criteria."
    remedies = ()  # each fit has its own

    def __init__(self, statuses: Mapping[str, Status]) -> None:
        """The status of each of those fits, by how a sentence names it."""
        self.statuses = statuses

    def judge(self, run: Run) -> Iterator[Finding]:
        if failed := {name: status for name, status in self.statuses.items() if status.failed}:
            status = worst(failed.values())
            yield self.on_run(status, f"The criteria are not met for {listing(failed)}.")


CRITERIA = [SourceFits({})]
