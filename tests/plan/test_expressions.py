import operator
import pickle
import re
import tracemalloc
from unittest import mock

import numpy as np
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

from chainqual import PlanError, assess, read_draws
from chainqual.assessment.estimands import EstimandDraws
from chainqual.assessment.variables import FitScope
from chainqual.expressions.graph import evaluate
from chainqual.expressions.parser import MAX_LENGTH, parse_expression
from chainqual.plan import default_plan
from chainqual.plan.derived import MAX_STEPS
from chainqual.plan.families import expand
from validation import r, studies

VALUES = {"a": np.array([[1.5]]), "b.c": np.array([[-2.0]]), "θ[1,2]": np.array([[0.25]])}
OPERATORS = {"+": (1, operator.add), "-": (1, operator.sub), "*": (2, operator.mul)}


def values_of(text, variables, **steps):
    """(chain, draw, element)."""
    plan = default_plan().model_copy(
        update={"derived": {name: parse_expression(step) for name, step in steps.items()}}
    )
    return evaluate([FitScope(read_draws(variables), plan).bind(parse_expression(text))])[0]


def joined(left, sign, right):
    """(text, value, strength), with only the brackets that precedence calls for."""
    strength, apply = OPERATORS[sign]
    first = left[0] if left[2] >= strength else f"({left[0]})"
    second = right[0] if right[2] > strength else f"({right[0]})"
    return f"{first} {sign}{second}", apply(left[1], right[1]), strength


leaves = st.sampled_from([(name, value.item(), 3) for name, value in VALUES.items()]) | st.builds(
    lambda number: (repr(number), number, 3), st.floats(-1e3, 1e3)
)
trees = st.recursive(leaves, lambda tree: st.builds(joined, tree, st.sampled_from("+-*"), tree))


@given(trees)
def test_a_printed_tree_reads_back_as_its_value(tree):
    assert values_of(tree[0], VALUES) == tree[1]


PIECES = [*"ap12.e+-*/^()[]:,`<=>&|! \n'_", "exp", "min(", "c(", "cumsum(", "p[", "m[", "s", "θ"]


@given(st.lists(st.sampled_from(PIECES)).map("".join))
def test_any_text_is_evaluated_or_refused(text):
    variables = {"a": np.ones((1, 2)), "p": np.ones((1, 2, 2)), "m": np.ones((1, 2, 2, 2))}
    try:
        values = values_of(text, variables, s="2 * m")
    except PlanError as refusal:
        outcome = str(refusal).endswith(".")
    else:
        outcome = values.dtype == np.float64
    assert outcome


def test_a_long_sum_is_not_nesting():
    assert values_of("+".join("a" * 4000), VALUES) == 6000


def test_an_expression_can_be_sent_to_another_process():
    expression = pickle.loads(pickle.dumps(parse_expression("(a > 1) * min(a, 3)")))
    assert expression.steps == parse_expression(expression.text).steps


@pytest.mark.parametrize(
    ("text", "models", "has_unqualified"),
    [
        ("active::lambda / control::lambda", ("active", "control"), False),
        ("weight_0.25::x - x", ("weight_0.25",), True),
        ("`low-dose`::p[1] - 2nd::`OMEGA(1,1)`", ("low-dose", "2nd"), False),
        ("a::x-a::y", ("a",), False),
        ("`inner::x`", (), True),  # as PyMC names the variables of a nested model
    ],
)
def test_a_name_may_come_from_another_model(text, models, has_unqualified):
    expression = parse_expression(text)
    assert (expression.models, expression.has_unqualified) == (models, has_unqualified)


R_VALUES, R_DRAWS = r.expressions(), r.expression_draws()
SPELLINGS = [
    lambda name: name,
    lambda name: name.replace(",", ", "),
    lambda name: re.sub(r"[\[\],]", ".", name),
]


@given(
    st.sampled_from(list(R_VALUES)),
    st.randoms(use_true_random=True),
    st.sampled_from(SPELLINGS),
    st.sampled_from([1, 30, 2**17]),
    st.sampled_from([1, 2]),
)
def test_values_are_those_of_r_however_the_draws_are_stored(text, random, spelt, block, chains):
    names = random.sample(list(R_DRAWS), len(R_DRAWS))
    draws = {spelt(name): R_DRAWS[name].reshape(chains, -1) for name in names}
    with mock.patch("chainqual.expressions.graph.BLOCK_VALUES", block):
        observed = values_of(text, draws).ravel()
    assert observed == pytest.approx(R_VALUES[text], rel=1e-12, abs=1e-12)


@given(st.lists(st.sampled_from(list(R_VALUES)), min_size=2, max_size=6))
def test_estimands_that_share_their_work_keep_the_values_of_r(texts):
    """Each is nested in a reduction of the next, so that the passes must come in order."""
    blocks = [studies.estimand(texts[0], id="e0")] + [
        studies.estimand(f"max(e{n} + 0 * p) + ({text})", id=f"e{n + 1}")
        for n, text in enumerate(texts[1:])
    ]
    plan = studies.plan(*blocks)
    (group,) = EstimandDraws(FitScope(read_draws(R_DRAWS), plan), plan).groups
    expected = np.cumsum([R_VALUES[text] for text in texts], axis=0).T
    assert group.values[0] == pytest.approx(expected, rel=1e-9, abs=1e-9)


@given(trees, st.sampled_from(["{x}^2", "2*{x}", "1 - {x}", "-{x} * a", "abs({x})*{x}"]))
def test_a_familys_value_is_one_term(tree, template):
    assume(len(tree[0]) <= 200)
    block = {"id": "e", "expression": template, "for_each": {"x": [tree[0]]}}
    (member,) = expand([block], "estimands", "expression")
    expected = values_of(template.format(x="x"), VALUES | {"x": np.array([[tree[1]]])})
    assert values_of(member["expression"], VALUES) == expected


def test_memory_does_not_grow_with_the_draws_of_an_array():
    draws = read_draws({"eta": np.zeros((4, 500, 5000))})
    plan = studies.plan(studies.estimand("mean(inv_logit(eta + 1) - inv_logit(eta))"))
    tracemalloc.start()
    EstimandDraws(FitScope(draws, plan), plan)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < draws.groups[0].values.nbytes / 8


def test_the_limits_of_steps():
    def plan(step, number):
        steps = (f's{n + 1} = "{step.format(f"s{n}")}"' for n in range(number))
        return studies.plan("[derived]", *steps, studies.estimand(f"sum(s{number})"))

    draws = {"s0": np.ones((1, 4, 2))}
    assert assess(draws, plan("{} + 1", MAX_STEPS)).estimands[0].values[0, 0] == 2 + 2 * MAX_STEPS
    with pytest.raises(PlanError, match="100 steps"):
        plan("{} + 1", MAX_STEPS + 1)
    with pytest.raises(PlanError, match=r'step "s19", c\(\) would hold more than the limit'):
        assess(draws, plan("c({0}, {0})", 60))


def test_a_far_index_is_refused_without_listing_the_gap():
    draws = dict.fromkeys(["m[1,1]", "m[999999999,999999999]"], np.ones((1, 4)))
    with pytest.raises(PlanError, match=r"m\[2,1\] is missing"):
        values_of("sum(m)", draws)


@pytest.mark.parametrize("text", ["-" * MAX_LENGTH, "a^" * 1000 + "a"], ids=["signs", "powers"])
def test_deep_nesting_is_refused_before_the_stack_ends(text):
    with pytest.raises(PlanError, match="nested"):
        parse_expression(text)
