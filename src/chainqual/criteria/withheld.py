"""Do the chains plainly disagree on a quantity that blinding withholds?

The usual criteria would reveal how often an indicator of success is 1. This one names nothing.
"""

from collections.abc import Iterator

from chainqual.criteria.base.criterion import Criterion, Run
from chainqual.findings import Finding, Status
from chainqual.quantities.disagreement import PLAINLY_APART


class Withheld(Criterion):
    name, label, position, shown_blinded = "withheld", "Withheld quantities", 51, True
    headline = "The chains disagree about a withheld quantity."
    remedies = (
        "Have the unblinded statistician check the run, and follow the advice given there.",
    )

    def judge(self, run: Run) -> Iterator[Finding]:
        for quantity in run.withheld:
            limit = quantity.limits["rhat"]
            if limit and quantity.statistics["rhat"] > max(limit, PLAINLY_APART):
                reason = f"A quantity with two values has an R-hat above {PLAINLY_APART}."
                yield self.on_run(Status.NOT_MET, reason, limit=PLAINLY_APART)
                return


CRITERIA = [Withheld()]
