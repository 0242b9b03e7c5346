"""A finding is one criterion applied to one subject; a verdict is the worst of its findings."""

from collections.abc import Iterable
from dataclasses import dataclass
from enum import StrEnum

RUN = "run"  # the subject of a finding on the run as a whole


class Status(StrEnum):
    """The outcome of a criterion. A run as a whole is never NOT_APPLICABLE."""

    MET = "met"
    NOT_MET = "not met"
    NOT_ASSESSABLE = "not assessable"
    NOT_APPLICABLE = "not applicable"


class Criterion(StrEnum):
    RHAT = "rhat"
    ESS_BULK = "ess_bulk"
    ESS_TAIL = "ess_tail"
    MCSE = "mcse_ratio"
    CHAINS = "chains"
    QUANTITIES = "quantities"
    DIVERGENCES = "divergences"
    EBFMI = "ebfmi"
    DUPLICATE_CHAINS = "duplicate_chains"
    LEFTOVER_WARMUP = "leftover_warmup"
    STUCK_CHAIN = "stuck_chain"
    CHAIN_SHAPE = "chain_shape"
    DECISION = "decision"

    @property
    def is_minimum(self) -> bool:
        return self in (Criterion.ESS_BULK, Criterion.ESS_TAIL, Criterion.EBFMI)


@dataclass(frozen=True)
class Stretch:
    """Draws `first` to `last` of a chain, all counted from 1 after warm-up, for plots to mark."""

    chain: int
    first: int
    last: int


@dataclass(frozen=True)
class Finding:
    subject: str
    criterion: Criterion
    status: Status
    observed: float | None
    limit: float | None
    reason: str
    marginal: bool = False  # not met, but by no more than chance explains
    variables: tuple[str, ...] = ()  # the quantities that show a failure of the run, worst first
    stretches: tuple[Stretch, ...] = ()

    @property
    def failed(self) -> bool:
        return self.status in (Status.NOT_MET, Status.NOT_ASSESSABLE)


def worst(statuses: Iterable[Status]) -> Status:
    """Not met before not assessable before met; not applicable only if nothing else is there."""
    present = set(statuses)
    order = (Status.NOT_MET, Status.NOT_ASSESSABLE, Status.MET)
    return next((status for status in order if status in present), Status.NOT_APPLICABLE)
