import json
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

import chainqual as cq
from validation.studies import HEAD, estimand, plan, run, whole_plan


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("[sampeling]", 'line 4: unknown key "sampeling". Did you mean "sampling"?'),
        ("zzz = 1", "The keys here are protocol, title, analyses."),
        ("[criteria]\nmade_from_draws = true", "It belongs above every table."),
        ("[criteria]\nRHAT_MAX = 1.1", 'Did you mean "rhat_max"?'),
        ("[criteria]\nrhat_max = '1.01'", "should be a number, without quotes"),
        ("[criteria]\nstuck_chain = 0", "should be true or false"),
        ("[style]\npaper = 'b5'", "'letter' or 'a4'"),
        ("[[estimands]]\nid = 'a'", '"estimands[1].expression" is missing'),
        ("[[estimands]]\nid = 'a'\nexpresion = 'a'", 'Did you mean "expression"?'),
        (estimand("a[{k}]", "for_each.k = '1:999999999'"), "1 to 1,000 values"),
        ("x = " + "[" * 5000, "nested too deeply"),
    ],
    ids=lambda value: value[:40],
)
def test_the_words_of_a_refusal(text, message):
    with pytest.raises(cq.PlanError, match=rf"^plan\.toml.*{re.escape(message)}"):
        plan(text)


def test_a_file_that_is_missing_or_not_utf8(tmp_path):
    with pytest.raises(cq.PlanError, match="No such file"):
        cq.read_plan(tmp_path / "plan.toml")
    (tmp_path / "plan.toml").write_bytes(HEAD.encode("utf-16"))
    with pytest.raises(cq.PlanError, match="Save it as UTF-8"):
        cq.read_plan(tmp_path / "plan.toml")


def test_values_as_people_write_them(tmp_path):
    text = HEAD + "[style]\npaper = 'A4'\nfonts = 'extra.ttf'\n[sampling.settings]\njitter = true\n"
    text += estimand(
        "a",
        "intercurrent_events = { event = 'Death', strategy = 'While-on-treatment' }",
        "success = { when = '≥ −0.5', probability = 0.9 }",
    )
    (tmp_path / "plan.toml").write_text(text, encoding="utf-8")
    read = cq.read_plan(str(tmp_path / "plan.toml"))
    assert (read.style.paper, read.style.fonts) == ("a4", (tmp_path / "extra.ttf",))
    assert read.sampling.settings == {"jitter": "true"}
    assert read.estimands[0].intercurrent_events[0].strategy == "while on treatment"
    assert read.estimands[0].success[0].statement("a") == "P(a >= -0.5) > 0.9"
    assert run("data_cutoff = 2026-03-01").data_cutoff == "2026-03-01"


LINES = [
    "format = 1",
    "study.protocol = 'P'",
    "sampling.chains = 4",
    "sampling.thin = 2",
    "criteria.rhat_max = 1.02",
    "# a comment",
    "style.mark = 'draft'",
]


@given(st.permutations(LINES), st.sampled_from(["\n", "\r\n", "\n\n"]))
def test_the_fingerprint_ignores_layout(lines, line_end):
    assert (
        whole_plan(line_end.join(lines)).fingerprint == whole_plan("\n".join(LINES[:5])).fingerprint
    )


keys = st.sampled_from(
    [
        *(
            "version",
            "amendments",
            "study.title",
            "sampling",
            "sampling.seeds",
            "sampling.settings",
        ),
        *("criteria.rhat_max", "criteria.divergences_max", "parameters.exclude", "style.fonts"),
        *("estimands", "if_not_met.steps"),
    ]
)
values = st.recursive(
    (st.integers() | st.booleans() | st.text("a<1{k}:")).map(json.dumps) | st.floats().map(repr),
    lambda inner: (
        st.lists(inner, max_size=2).map(lambda items: f"[{', '.join(items)}]")
        | st.dictionaries(
            st.sampled_from(["id", "expression", "for_each", "k", "success"]), inner
        ).map(lambda table: "{" + ", ".join(f"{key} = {item}" for key, item in table.items()) + "}")
    ),
    max_leaves=6,
)


@given(keys, values)
def test_any_value_is_accepted_or_refused_with_the_file_named(key, value):
    try:
        outcome = (
            len(whole_plan(f"format = 1\nstudy.protocol = 'P'\n{key} = {value}").fingerprint) == 64
        )
    except cq.PlanError as refusal:
        outcome = str(refusal).startswith("plan.toml")
    assert outcome
