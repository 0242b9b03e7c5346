"""Named steps in [derived], and all that can be checked of the expressions without draws."""

import re
from collections.abc import Callable, Collection, Iterable, Mapping
from typing import Annotated

from pydantic import PlainValidator

from chainqual.errors import PlanError
from chainqual.expressions.graph import Node, Rows
from chainqual.expressions.parser import Expression, Name, parse_expression
from chainqual.expressions.scope import Scope, is_comparison
from chainqual.expressions.shapes import written_shape
from chainqual.names import split_name, tight
from chainqual.plan.estimands import Estimand, Sources

MAX_STEPS = 100
_MOST_PRINTED = 20  # after that, earlier estimands are left to their own tables

_STEP_NAME = re.compile(r"[^\W\d][\w.]*")
_ANY_ROWS = Rows(1, 1)


def _steps(table: object) -> dict[str, Expression]:
    if not isinstance(table, dict):
        raise ValueError('write it as [derived], with a line like gain = "p1 - p0" for each step.')
    if len(table) > MAX_STEPS:
        raise ValueError(f"there are more than {MAX_STEPS} steps, which is the limit.")
    steps: dict[str, Expression] = {}
    for name, text in table.items():
        if not _STEP_NAME.fullmatch(name):
            raise ValueError(f'"{name}" can\'t name a step. Use letters, digits and underscores.')
        if not isinstance(text, str):
            raise ValueError(
                f'"{name}" should be an expression in quotes, like "p1 - p0" or "c(0.4, 0.6)". '
                "A name with a dot needs quotes too."
            )
        try:
            expression = parse_expression(text)
        except PlanError as problem:
            raise ValueError(f'"{name}": {problem}') from None
        for used in expression.names:
            if used.model is None and used.base in table and used.base not in steps:
                remedy = "Rename the step." if used.base == name else "Put that step first."
                raise ValueError(f'"{name}" uses "{used.base}" before it is defined. {remedy}')
        steps[name] = expression
    return steps


Derived = Annotated[Mapping[str, Expression], PlainValidator(_steps)]


class _WithoutDraws(Scope):
    def find(self, name: Name) -> Node:
        base, indices = split_name(name.text)
        if name.model is None and base in self.steps:
            return self.defined(name.text)
        earlier = self.estimands.get(tight(name.text))
        if name.model is None and earlier and is_comparison(earlier):
            return earlier
        # A bare name may be an array of the fit, even if an estimand has it for an id.
        known = indices and not name.quoted
        return Node(written_shape(name.text, indices) if known else None, _ANY_ROWS)

    def unpaired(self, operands: Mapping[str, Rows]) -> str:
        raise NotImplementedError("Without draws, all rows are alike.")


def check_expressions(
    steps: Mapping[str, Expression], estimands: Iterable[Estimand], before_signing: bool = False
) -> None:
    """Raise a PlanError for whatever would fail with any draws.

    Unless `before_signing`, p[1:2] is let pass where it could be one variable with the label 1:2.
    """
    scope = _WithoutDraws(steps)
    for name in steps:
        scope.defined(name)
    for estimand in estimands:
        expression = estimand.expression
        try:
            if estimand.id in steps and expression.text.strip() != estimand.id:
                raise PlanError("a derived step has this name too. Rename one.")
            if not (before_signing or steps or expression.has_array_function):
                expression = _with_labels(expression)
            estimand._may_be_probability = is_comparison(scope.estimand(estimand.id, expression))
            if estimand.may_be_probability and estimand.success:
                raise PlanError(
                    "a comparison is reported as a probability, and has no success rule. For a "
                    "rule, give the quantity itself, and the comparison as "
                    'success = { when = "< 1", probability = 0.975 }.'
                )
        except PlanError as problem:
            raise PlanError(f'estimand "{estimand.id}": {problem}') from None


def _with_labels(expression: Expression) -> Expression:
    def labelled(name: Name) -> Name:
        return name._replace(quoted=True) if all(split_name(name.text)[1]) else name

    steps = tuple(labelled(step) if isinstance(step, Name) else step for step in expression.steps)
    return Expression(expression.text, steps)


def trace_models(steps: Mapping[str, Expression], estimands: Iterable[Estimand]) -> None:
    """Give each estimand the models that it names, also through steps and earlier estimands."""
    of_steps: dict[str, Sources] = {}
    spanning: dict[str, Sources] = {}

    def sources_of(expression: Expression, earlier: Mapping[str, Sources]) -> Sources:
        parts = [
            Sources((name,), (name.model,))
            if name.model
            else of_steps.get(name.base) or earlier.get(tight(name.text), Sources((), (), True))
            for name in expression.names
        ]
        return Sources(
            tuple(dict.fromkeys(name for part in parts for name in part.operands)),
            tuple(dict.fromkeys(model for part in parts for model in part.models)),
            any(part.has_unqualified for part in parts),
        )

    for name, expression in steps.items():
        of_steps[name] = sources_of(expression, {})
    for estimand in estimands:
        found = estimand._sources = sources_of(
            estimand.expression, {} if estimand.model else spanning
        )
        if len(found.models) > 1:
            spanning[tight(estimand.id)] = found._replace(operands=())


def link(
    steps: Mapping[str, Expression],
    estimands: Iterable[Estimand],
    models_of: Callable[[Estimand], Collection[str]],
) -> None:
    """Give each estimand the definitions that it rests on."""
    known = dict(steps)
    places = {name: place for place, name in enumerate(known)}
    homes: dict[str, set[str]] = {}  # of the earlier estimands that belong to certain models
    for estimand in estimands:
        found: dict[str, Expression] = {}
        pending = [(estimand.expression, set(models_of(estimand)))]
        for expression, models in pending:
            for name in expression.names:
                key = name.base if name.base in steps else tight(name.text)
                own = {name.model} if name.model else models
                is_wanted = key in steps or len(found) < _MOST_PRINTED
                is_within = not homes.get(key) or homes[key] & own
                if key in known and key not in found and is_wanted and is_within:
                    found[key] = known[key]
                    pending.append((known[key], own))
        estimand._definitions = {key: found[key] for key in sorted(found, key=places.__getitem__)}
        # One that names itself shows that a variable or a step has that name, and will win.
        key = tight(estimand.id)
        own_names = (n.text for n in estimand.expression.names if len(estimand.models) < 2)
        if key not in known and key not in map(tight, own_names):
            known[key], homes[key] = estimand.expression, set(models_of(estimand))
            places[key] = len(places)
