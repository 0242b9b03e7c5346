"""A finding is one criterion applied to one subject; a verdict is the worst of its findings."""

import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from enum import Enum, StrEnum

Limit = float | None  # True for a criterion that is simply on, and None for one that is off
Limits = Mapping[str, Limit]  # by the criterion's name


class Status(StrEnum):
    """The outcome of a criterion, worst first. A run as a whole has one of the first three."""

    NOT_MET = "not met"
    NOT_ASSESSABLE = "not assessable"
    MET = "met"
    NOT_CHECKED = "not checked"  # counts for nothing, and is said beside the run's status
    NOT_APPLICABLE = "not applicable"

    @property
    def failed(self) -> bool:
        return self in _FAILED

    @property
    def place(self) -> int:
        return _PLACES[self]


_FAILED = (Status.NOT_MET, Status.NOT_ASSESSABLE)
_PLACES = {status: place for place, status in enumerate(Status)}


def worst(statuses: Iterable[Status]) -> Status:
    return min(statuses, key=_PLACES.__getitem__, default=Status.NOT_APPLICABLE)


class Kind(StrEnum):
    """What a finding is about."""

    RUN = "run"
    ESTIMAND = "estimand"
    PARAMETER = "parameter"


@dataclass(frozen=True, order=True)
class Stretch:
    """Draws `first` to `last` of a chain, all counted from 1 after warm-up, for plots to mark."""

    chain: int
    first: int
    last: int


@dataclass(frozen=True, slots=True)
class Finding:
    subject: str
    criterion: str
    status: Status
    observed: float | None
    limit: float | None
    reason: str
    kind: Kind = Kind.RUN
    chain: int | None = None  # if the subject is one chain
    undefined: bool = False  # not assessable, because the quantity's draws give no statistic
    marginal: bool = False  # not met, but by no more than chance explains
    variables: tuple[str, ...] = ()  # the quantities that show a failure of the run, worst first
    stretches: tuple[Stretch, ...] = ()

    @property
    def failed(self) -> bool:
        return self.status in _FAILED

    @property
    def has_value(self) -> bool:
        return self.observed is not None and not math.isnan(self.observed)


@dataclass(frozen=True)
class Problem:
    """What is not met, in words that a clinician can follow."""

    status: Status
    headline: str
    detail: str


class Standing(Enum):
    """Where a note must be seen."""

    BESIDE_STATUS = "beside the status"
    PAGE_ONE = "on page one, if there is room"
    WITH_DETAILS = "with the details"


@dataclass(frozen=True)
class Note:
    """What a reader should know although it decides nothing."""

    topic: str
    text: str
    standing: Standing = Standing.PAGE_ONE
