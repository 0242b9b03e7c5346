"""Estimands as ICH E9(R1) describes them, each computed by an expression over the parameters."""

from collections.abc import Mapping
from typing import Annotated, Literal, NamedTuple, Self

from pydantic import BeforeValidator, PlainValidator, PrivateAttr, model_validator

from chainqual.expressions.parser import Expression, Name, parse_expression
from chainqual.plan.limits import EstimandCriteria
from chainqual.quantities.success import SuccessRule
from chainqual.schema import ONE_OR_MORE, Probability, Table, Text, Texts

Strategy = Literal[
    "treatment policy", "hypothetical", "composite", "while on treatment", "principal stratum"
]


class IntercurrentEvent(Table):
    event: Text
    strategy: Annotated[Strategy, BeforeValidator(lambda name: str(name).lower().replace("-", " "))]


def _quantity(text: object) -> Expression:
    if not isinstance(text, str):
        raise ValueError("should be text in quotes.")
    expression = parse_expression(text)
    if not expression.variables:
        raise ValueError("the expression names no parameter.")
    return expression


class Sources(NamedTuple):
    """What an expression draws on, itself or through its definitions."""

    operands: tuple[Name, ...] = ()
    models: tuple[str, ...] = ()
    has_unqualified: bool = False


class Estimand(Table):
    id: Text
    expression: Annotated[Expression, PlainValidator(_quantity)]
    model: Texts = ()
    label: Text | None = None
    role: Text | None = None
    treatment: Text | None = None
    population: Text | None = None
    variable: Text | None = None
    intercurrent_events: Annotated[tuple[IntercurrentEvent, ...], ONE_OR_MORE] = ()
    summary: Text | None = None
    credible_level: Probability = 0.95
    criteria: EstimandCriteria = EstimandCriteria.model_construct()
    success: Annotated[tuple[SuccessRule, ...], ONE_OR_MORE] = ()
    for_each: None = None  # a family is expanded before this point; listed for suggestions

    # These follow from the rest of the plan, and are set by `chainqual.plan.derived`.
    _definitions: Mapping[str, Expression] = PrivateAttr(default_factory=dict)
    _sources: Sources = PrivateAttr(Sources())
    _may_be_probability: bool = PrivateAttr(False)

    @model_validator(mode="after")
    def _rules_make_sense(self) -> Self:
        named = [(rule.name, rule.analysis) for rule in self.success if rule.name]
        if len(set(named)) < len(named):
            raise ValueError("two success rules have one name and analysis. Rename one.")
        return self

    @property
    def definitions(self) -> Mapping[str, Expression]:
        """The derived steps and earlier estimands that it rests on, in the plan's order."""
        return self._definitions

    @property
    def operands(self) -> tuple[Name, ...]:
        """Each model::name in its expression and in its derived steps."""
        return self._sources.operands

    @property
    def models(self) -> tuple[str, ...]:
        """Those that it names, itself or through its definitions."""
        return self._sources.models

    @property
    def has_unqualified(self) -> bool:
        """Whether it needs a variable whose model is not named."""
        return self._sources.has_unqualified

    @property
    def may_be_probability(self) -> bool:
        """It is a comparison or names one, though a variable of that name would win."""
        return self._may_be_probability

    @property
    def title(self) -> str:
        return self.label or self.id

    @property
    def is_primary(self) -> bool:
        return (self.role or "").casefold() in ("primary", "co-primary")
