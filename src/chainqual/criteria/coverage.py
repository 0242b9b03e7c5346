"""Was any quantity judged? A run in which none was has met nothing."""

from collections.abc import Iterator

from chainqual.criteria.base.criterion import Criterion, Run
from chainqual.criteria.base.statistic import StatisticCriterion
from chainqual.findings import Finding, Status


class Coverage(Criterion):
    name, label, position, shown_blinded = "quantities", "Quantities assessed", 50, True
    headline = "There is nothing to judge."
    remedies = ("Let the plan's criteria apply to at least one continuous quantity.",)

    def judge(self, run: Run) -> Iterator[Finding]:
        statistics = (each for each in run.criteria if isinstance(each, StatisticCriterion))
        findings = (finding for each in statistics for finding in run.shared(each.findings))
        if all(finding.status is Status.NOT_APPLICABLE for finding in findings):
            reason = (
                "No quantity was assessed: each is excluded, declared constant or withheld, or has "
                "its criteria switched off."
            )
            yield self.on_run(Status.NOT_ASSESSABLE, reason, 0, 1)


CRITERIA = [Coverage()]
