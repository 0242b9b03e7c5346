"""One line of a verification."""

from dataclasses import dataclass
from enum import StrEnum


class Outcome(StrEnum):
    SAME = "same"
    DIFFERS = "differs"
    NOT_CHECKED = "not checked"


@dataclass(frozen=True)
class Check:
    outcome: Outcome
    subject: str
    remark: str = ""
