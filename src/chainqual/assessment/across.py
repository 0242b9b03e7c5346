"""Estimands that span models. Of each fit, only what they name is kept."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations, product

import numpy as np

from chainqual.assessment.estimands import EstimandDraws, about, smallest_tail_ess
from chainqual.assessment.fit import Assessment
from chainqual.assessment.judging import judge_subjects
from chainqual.assessment.subjects import Subjects
from chainqual.assessment.variables import FitScope, stored_apart
from chainqual.criteria import CRITERIA
from chainqual.criteria.base.checks import Check
from chainqual.criteria.base.criterion import Scope as CriterionScope
from chainqual.criteria.coupled_chains import CoupledFits, JoinedFits
from chainqual.criteria.source_fits import SourceFits
from chainqual.diagnostics.arguments import Floats
from chainqual.draws import Chain, Draws
from chainqual.errors import PlanError
from chainqual.expressions.graph import Node, Rows, Stored, evaluate
from chainqual.expressions.parser import Name
from chainqual.expressions.scope import Scope, is_comparison
from chainqual.formatting import count, listing
from chainqual.grouping import grouped
from chainqual.plan import Estimand, Plan, RunRecord

# For the check on coupling:
_MOST_ELEMENTS = 8  # of an array, beside its mean
_MOST_PAIRS = 25  # of one estimand's operands in two fits; beyond, they are paired in order


@dataclass(frozen=True)
class _Kept:
    operands: Mapping[Name, Node]
    stored_with: Mapping[Name, Rows | None]
    tail_sizes: Mapping[Node, float]  # of the variables behind an operand that was computed
    chains: Sequence[Chain]
    lone_elements: bool
    overruled: Collection[str]


class Across:
    """Give it each fit while that is in memory, and then let it judge."""

    def __init__(self, plan: Plan, present: Collection[str]) -> None:
        self._study = plan
        self._plan = plan.across_models(present)
        self._kept: dict[str, _Kept] = {}

    def keep(self, draws: Draws, own: Plan) -> None:
        """`own` is the plan of the fit's model."""
        model = own.model_id
        wanted = {each.id for each in self._plan.estimands if model in each.models}
        if not wanted:
            return
        scope, of_model = FitScope(draws, own), {each.id for each in own.estimands}
        nodes: dict[Name, Node] = {}
        overruled: list[str] = []
        for estimand in self._study.estimands:
            with about(estimand, own):
                if estimand.id in of_model:
                    scope.estimand(estimand.id, estimand.expression)
                elif estimand.id in wanted:
                    names = [name for name in estimand.operands if name.model == model]
                    nodes |= scope.operands(names, estimand.expression)
                    overruled += scope.overruled(estimand.definitions)
        operands = {
            name: _copied(node, values)
            for (name, node), values in zip(nodes.items(), evaluate([*nodes.values()]), strict=True)
        }
        # A probability may turn out to need these, when the variables are gone.
        known: dict[Node, float] = {}
        tail_sizes = {
            operands[name]: smallest_tail_ess(node, known)
            for name, node in nodes.items()
            if node.operands and self._has_probabilities
        }
        rows = {name: node.rows for name, node in nodes.items()}
        self._kept[model] = _Kept(
            operands, rows, tail_sizes, draws.chains, scope.lone_elements, overruled
        )

    def judge(
        self, fits: Mapping[str, Assessment], record: RunRecord, blinded: bool
    ) -> Assessment | None:
        plan = self._plan
        if not plan.estimands:
            return None
        for estimand in plan.estimands:
            with about(estimand, plan):
                self._check_pairing(estimand)
        tail_sizes = {n: size for fit in self._kept.values() for n, size in fit.tail_sizes.items()}
        computed = EstimandDraws(_StudyScope(plan, self._kept), plan, tail_sizes)
        first = self._kept[plan.estimands[0].models[0]]
        chains = tuple(
            Chain(str(number), chain.draws, 0, chain.draws)
            for number, chain in enumerate(first.chains, 1)
        )
        draws = Draws(tuple(computed.groups), chains, "several fits")
        coupled = CoupledFits(list(self._joined()))
        # The sampler has been judged in each fit. The checks need one number of chains throughout.
        with_checks = len({len(group.values) for group in computed.groups}) == 1
        criteria = [
            coupled if name == coupled.name else each
            for name, each in CRITERIA.items()
            if each.scope is not CriterionScope.RUN
            or name in (coupled.name, "withheld")
            or (with_checks and isinstance(each, Check))
        ]
        joined = (fits[id] for estimand in plan.estimands for id in estimand.models)
        criteria.append(SourceFits({fit.mention: fit.status for fit in joined}))
        return judge_subjects(Subjects(draws, plan, record, blinded, computed), criteria)

    @property
    def _has_probabilities(self) -> bool:
        return any(estimand.may_be_probability for estimand in self._plan.estimands)

    def _check_pairing(self, estimand: Estimand) -> None:
        sizes: dict[tuple[int, int], str] = {}
        for model in estimand.models:
            kept = self._kept[model].stored_with
            stored = {name: rows for name in estimand.operands if (rows := kept.get(name))}
            if len(set(stored.values())) > 1:
                raise PlanError(stored_apart(listing(stored)))
            sizes |= {(rows.chains, rows.draws): model for rows in stored.values()}
        if len(sizes) > 1:
            raise PlanError(_of_other_sizes({model: size for size, model in sizes.items()}))

    def _joined(self) -> Iterator[JoinedFits]:
        pairs: dict[tuple[str, ...], dict[tuple[Name, Name], None]] = {}
        for estimand in self._plan.estimands:
            drawn = (n for n in estimand.operands if self._kept[str(n.model)].operands[n].rows)
            by_model = grouped((str(name.model), name) for name in drawn)
            for one, other in combinations(sorted(by_model), 2):
                ours, theirs = by_model[one], by_model[other]
                few = len(ours) * len(theirs) <= _MOST_PAIRS
                found = product(ours, theirs) if few else zip(ours, theirs, strict=False)
                pairs.setdefault((one, other), {}).update(dict.fromkeys(found))
        for (one, other), names in pairs.items():
            fits = self._kept[one], self._kept[other]
            operands = [(fits[0].operands[a], fits[1].operands[b]) for a, b in names]
            yield JoinedFits(
                (one, other),
                (fits[0].chains, fits[1].chains),
                [(_sample(a), _sample(b)) for a, b in operands],
            )


class _StudyScope(Scope):
    def __init__(self, plan: Plan, fits: Mapping[str, _Kept]) -> None:
        super().__init__(plan.derived)
        self._fits = fits
        self.lone_elements = any(fit.lone_elements for fit in fits.values())
        self.of_fit = {name for fit in fits.values() for name in fit.overruled}

    def find(self, name: Name) -> Node:
        if name.model is None:
            return self.defined(name.text)
        return self._fits[name.model].operands[name]

    def unpaired(self, operands: Mapping[str, Rows]) -> str:
        return _of_other_sizes({text: (rows.chains, rows.draws) for text, rows in operands.items()})


def _of_other_sizes(sizes: Mapping[str, tuple[int, int]]) -> str:
    said = (
        f"{name} has {count(chains, 'chain')} of {count(draws, 'draw')}"
        for name, (chains, draws) in sizes.items()
    )
    return (
        f"fits are paired draw by draw, but {listing(said)}. Run them with the same numbers of "
        "chains and draws."
    )


def _copied(node: Node, values: Floats) -> Node:
    """The same values, with no tie to the draws that they came from."""
    if node.rows is None:
        return node
    stored = Stored(values if values.flags.owndata else values.copy(), slice(None))
    name = node.name if is_comparison(node) else ""
    return Node(node.shape, node.rows._replace(iterations=None), stored, name=name)


def _sample(operand: Node) -> Floats:
    """Its mean and, of an array, a few evenly spaced elements: (chain, draw, variable)."""
    assert operand.stored is not None
    values = operand.stored.values
    if not operand.shape:
        return values
    elements = values[..., :: -(-operand.width // _MOST_ELEMENTS)]
    with np.errstate(all="ignore"):
        return np.dstack([values.mean(axis=-1), elements])
