"""The criteria as a plan writes them, and how that differs from the defaults."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from pydantic import create_model

from chainqual.criteria import CRITERIA
from chainqual.criteria.base.criterion import Criterion, Scope
from chainqual.findings import Limit, Limits
from chainqual.formatting import exact
from chainqual.schema import Table

BY_KEY = {criterion.key: criterion for criterion in CRITERIA.values() if criterion.key}


class WrittenCriteria(Table):
    """Only the keys that are written count."""

    def written(self) -> Limits:
        values = ((key, value) for key, value in self if key in self.model_fields_set)
        return {BY_KEY[key].name: None if value is False else value for key, value in values}


def _table(name: str, *scopes: Scope) -> Any:
    fields: Any = {key: (c.setting, None) for key, c in BY_KEY.items() if c.scope in scopes}
    return create_model(name, __base__=WrittenCriteria, __module__=__name__, **fields)


if TYPE_CHECKING:
    ParameterCriteria = WrittenCriteria
    EstimandCriteria = WrittenCriteria
    RunCriteria = WrittenCriteria
else:
    ParameterCriteria = _table("ParameterCriteria", Scope.QUANTITY)
    EstimandCriteria = _table("EstimandCriteria", Scope.QUANTITY, Scope.ESTIMAND, Scope.RULE)
    RunCriteria = _table("RunCriteria", *Scope)


@dataclass(frozen=True)
class LimitChange:
    """A criterion that the plan sets otherwise than the default."""

    scope: str | None  # None for the whole run, "parameters", or an estimand's id
    criterion: Criterion
    value: Limit
    default: float

    @property
    def looser(self) -> bool:
        return self.criterion.is_looser(self.value, self.default)

    @property
    def subject(self) -> str:
        """Such as "R-hat for parameters"."""
        return self.criterion.label + (f" for {self.scope}" if self.scope else "")

    @property
    def setting(self) -> str:
        """Such as "1.05 (default 1.01)"."""
        if self.value is None or self.value is True:
            return f"switched {'on' if self.value else 'off'}"
        return f"{exact(self.value)} (default {exact(self.default)})"
