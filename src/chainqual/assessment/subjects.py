"""What is assessed: the estimands, and the parameters that the plan does not exclude."""

from dataclasses import replace
from functools import cached_property

from chainqual.assessment.estimands import EstimandDraws
from chainqual.assessment.variables import FitScope
from chainqual.draws import Draws
from chainqual.findings import Kind
from chainqual.names import matching
from chainqual.plan import Estimand, Plan, RunRecord
from chainqual.quantities.decision import decide
from chainqual.quantities.quantity import Quantity, measure


class Subjects:
    """The quantities of a fit, measured but not yet judged.

    Estimands across models come `computed`, and have no parameters.
    """

    def __init__(
        self,
        draws: Draws,
        plan: Plan,
        record: RunRecord,
        blinded: bool,
        computed: EstimandDraws | None = None,
    ) -> None:
        self.draws, self.plan, self.record, self.blinded = draws, plan, record, blinded
        exclusions = matching(plan.parameters.exclude, draws.names)
        allowances = matching(plan.parameters.constant, draws.names)
        excluded = set[str]().union(*exclusions.values())
        self.excluded = tuple(name for name in draws.names if name in excluded)
        self.declared_constant = set[str]().union(*allowances.values())
        self.unmatched = [text for text, names in (exclusions | allowances).items() if not names]

        self.computed = computed or EstimandDraws(FitScope(draws, plan), plan)
        of_estimands = self.computed.groups
        own = () if computed else draws.groups
        of_parameters = [kept for group in own if (kept := group.without(excluded)).names]
        measured = {q.name: q for group in of_estimands for q in measure(group, Kind.ESTIMAND)}
        limits = plan.parameter_limits(len(draws.chains))
        every = [self._estimand(measured[each.id], each) for each in plan.estimands] + [
            self._parameter(quantity)
            for group in of_parameters
            for quantity in measure(group, Kind.PARAMETER, limits=limits, hpd=plan.reporting.hpd)
        ]
        # A quantity with two values at most could record whether the trial succeeds.
        self.withheld = [
            q for q in every if blinded and (q.constant or (q.finite and q.two_valued))
        ]
        hidden = set(self.withheld)
        self.quantities = [quantity for quantity in every if quantity not in hidden]
        idle = [quantity for quantity in every if quantity in hidden or not quantity.varies]
        self.groups = [
            kept
            for kind, groups in ((Kind.ESTIMAND, of_estimands), (Kind.PARAMETER, of_parameters))
            for group in groups
            if (kept := group.without({q.name for q in idle if q.kind is kind})).names
        ]

    def _estimand(self, quantity: Quantity, estimand: Estimand) -> Quantity:
        limits = self.plan.estimand_limits(estimand, quantity.chains)
        rules = [rule for rule in estimand.success if rule.applies_at(self.record.analysis)]
        quantity = replace(
            quantity,
            limits=limits,
            label=estimand.label,
            credible_level=estimand.credible_level,
            hpd=self.plan.reporting.hpd,
            decisions=tuple(
                decide(quantity.name, quantity.values, quantity.statistics, rule)
                for rule in ([] if self.blinded else rules)
            ),
        )
        return self.computed.as_reported(quantity)

    def _parameter(self, quantity: Quantity) -> Quantity:
        if not quantity.constant:
            return quantity
        if quantity.name in self.declared_constant:
            return replace(quantity, why_constant="Constant, as the plan allows.")
        if quantity.name in self._marked_as_fixed:
            return replace(quantity, why_constant="Fixed, as the input states.")
        if self._moves_as_a_whole:
            why = "Fixed: each step moves all parameters together, and every chain moves."
            return replace(quantity, why_constant=why)
        return quantity

    @cached_property
    def _marked_as_fixed(self) -> set[str]:
        return set(self.draws.fixed)

    @cached_property
    def _moves_as_a_whole(self) -> bool:
        """If so, no parameter can be frozen. Generated quantities vary even in a frozen chain."""
        draws = self.draws
        if not draws.pure_hmc:
            return False
        densities = [draws[name][..., None] for name in ("lp__", "log-posterior") if name in draws]
        values = densities[0] if densities else draws.groups[0].values
        return bool((values.max(axis=1) > values.min(axis=1)).any(axis=1).all())
