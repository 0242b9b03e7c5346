"""The checks on the draws by themselves, without the other criteria."""

from chainqual.assessment.subjects import Subjects
from chainqual.criteria import CRITERIA
from chainqual.criteria.base.checks import Check
from chainqual.criteria.base.criterion import Run
from chainqual.draws import Draws
from chainqual.plan import plan_and_record

CHECKS = tuple(name for name, criterion in CRITERIA.items() if isinstance(criterion, Check))


def blind_spot_findings(groups, chains, names):
    """A finding for each of the checks named, in the order of `CHECKS`."""
    criteria = [CRITERIA[name] for name in CHECKS if name in names]
    draws = Draws(tuple(groups), tuple(chains), "arrays")
    varying = Subjects(draws, *plan_and_record(None, None), False).groups
    run = Run(criteria, {name: name in names or None for name in CRITERIA}, draws, varying)
    return [finding for criterion in criteria for finding in criterion.judge(run)]
