"""What stands between a run and the conclusion "qualified"."""

from collections.abc import Iterable
from dataclasses import dataclass
from enum import StrEnum


class Conclusion(StrEnum):
    QUALIFIED = "qualified"
    INCOMPLETE = "incomplete"
    FAILED = "failed"


@dataclass(frozen=True)
class Deviation:
    """Something wrong (failed), or evidence that could not be had (incomplete)."""

    subject: str
    description: str
    effect: Conclusion = Conclusion.FAILED


def conclude(deviations: Iterable[Deviation]) -> Conclusion:
    """The gravest effect of any deviation; qualified only where there is none."""
    effects = {deviation.effect for deviation in deviations}
    if Conclusion.FAILED in effects:
        return Conclusion.FAILED
    return Conclusion.INCOMPLETE if effects else Conclusion.QUALIFIED
