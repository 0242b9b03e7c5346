"""Expressions.

An estimand is an expression over the parameters, evaluated for each draw.
"""

import math
from dataclasses import replace

import mpmath
import numpy as np

import chainqual as cq
from chainqual.documents.sap import sap_document
from chainqual.draws import Draws, VariableGroup

from .. import inputs, sampler_files, studies
from ..evidence import Family, Source

family = Family("EXP", position=400)


def values_of(text, draws, *tables):
    """The draws of an estimand, (chain, draw)."""
    return cq.assess(draws, studies.plan(*tables, studies.estimand(text))).estimands[-1].values


def value(text, **variables):
    draws = {name: np.full((1, 4), number, float) for name, number in variables.items()}
    return float(values_of(text, draws)[0, 0])


@family.oq(1, "PLN-01")
def test_precedence(record):
    """Operators bind as in R and Stan.

    Objective: a power binds before a sign and from the right, a product before a sum, and a
    comparison gives 0 or 1.
    Input: short expressions in a = 2 and b = 3.
    """
    arithmetic = {"-a^2": -4, "a^b^a": 512, "a^-1": 0.5, "a**b": 8, "1 + a * b": 7, "+a - -b": 5}
    from_the_left = {"a - b - 1": -2, "12 / a / b": 2, "12 / a * b": 18, "(1 + a) * b": 9}
    comparisons = {"a < b": 1, "a >= b": 0, "a + 1 == b": 1, "a != 2": 0, "a <= 2": 1, "a > 2": 0}
    logic = {"a < b & b < a": 0, "a < b || b < a && b < a": 1, "(a < b) * 1.5e1 + .5": 15.5}
    for expected in (arithmetic, from_the_left, comparisons, logic):
        observed = [value(text, a=2, b=3) for text in expected]
        record.equal(", ".join(expected), observed, [*expected.values()], source=Source.CLOSED_FORM)


@family.oq(2, "PLN-01")
def test_functions(record):
    """Each function has its usual meaning.

    Objective: every function and every other name for one agrees with mpmath.
    Input: x = 0.3.
    """
    x = mpmath.mpf(0.3)
    by_spellings = {
        "abs(-x) min(x,1,2) max(x,0) pmin(1,x) pmax(0,x) fmin(1,x) fmax(0,x)": x,
        "ifelse(x>0,x,1) ifelse(x<0,1,x)": x,
        "sqrt(x) pow(x,0.5)": mpmath.sqrt(x),
        "square(x)": x * x,
        "exp(x)": mpmath.exp(x),
        "expm1(x)": mpmath.expm1(x),
        "log(x)": mpmath.log(x),
        "log1p(x)": mpmath.log(1 + x),
        "log2(x)": mpmath.log(x, 2),
        "log10(x)": mpmath.log(x, 10),
        "gamma(x) tgamma(x)": mpmath.gamma(x),
        "lgamma(x)": mpmath.loggamma(x),
        "tanh(x)": mpmath.tanh(x),
        "atanh(x)": mpmath.atanh(x),
        "logit(x) qlogis(x)": mpmath.log(x / (1 - x)),
        "inv_logit(x) plogis(x)": 1 / (1 + mpmath.exp(-x)),
        "pnorm(x) Phi(x)": mpmath.ncdf(x),
        "pnorm(x,1,2)": mpmath.ncdf(x, 1, 2),
        "qnorm(x) inv_Phi(x)": mpmath.sqrt(2) * mpmath.erfinv(2 * x - 1),
    }
    expected = {text: float(y) for texts, y in by_spellings.items() for text in texts.split()}
    observed = [value(text, x=0.3) for text in expected]
    record.close(
        "All functions", observed, [*expected.values()], rel=1e-14, source=Source.CLOSED_FORM
    )
    hiding = ["x < 1", "x != 1", "x | 1", "min(x, 1)", "max(1, x)", "ifelse(x, 1, 2)"]
    observed = [value(text, x=math.nan) for text in hiding]
    record.close("NaN stays NaN in tests", observed, math.nan, source=Source.SPECIFICATION)


@family.oq(3, "PLN-01", "CRI-03")
def test_names(record):
    """Names are the sampler's own.

    Objective: indices, dots, reserved words and quoted names each find the right variable.
    Input: five variables with awkward names, and an estimand that weights them differently.
    """
    names = ["theta[1,2]", "b.Intercept", "lambda", "OMEGA(1,1)", "p[Ewing sarcoma]"]
    draws = {name: studies.healthy(seed) for seed, name in enumerate(names)}
    text = "theta[1, 2] + 2*b.Intercept + 4*lambda + 8*`OMEGA(1,1)` + 16*p[Ewing sarcoma]"
    result = cq.assess(draws, studies.plan(studies.estimand(text)))
    expected = sum(2**power * values for power, values in enumerate(draws.values()))
    record.close("Draws", result.estimands[0].values, expected, source=Source.CLOSED_FORM)


@family.oq(4, "PLN-01")
def test_refusals(record):
    """An expression that can't be evaluated is refused.

    Objective: no mistake in an expression leads to a result.
    Input: draws of log_hr and theta[1], theta[2], and one mistake at a time.
    """
    draws = {name: studies.healthy() for name in ("log_hr", "theta[1]", "theta[2]")}
    mistakes = {
        "exp(loghr)": 'Did you mean "log_hr"',
        "zzz": 'plan.toml: estimand "effect": the draws have no variable "zzz". They hold log_hr,',
        "theta": "theta is an array of 2 elements",
        "mean(log_hr)": "never over draws",
        "pmax(log_hr)": "at least 2 arguments",
        "exp(log_hr": "character 11",
    }
    for text, message in mistakes.items():
        with record.refused(text, cq.PlanError, message):
            cq.assess(draws, studies.plan(studies.estimand(text)))
    written = {"format": 1, "study": {"protocol": "P-1"}}
    written["estimands"] = [{"id": "effect", "expression": "zzz"}]
    with record.refused("zzz in a plan without a file", cq.PlanError, "The plan: estimand"):
        cq.assess(draws, cq.Plan.model_validate(written))


@family.oq(5, "PLN-01")
def test_variables_of_different_iterations(record):
    """Draws from different iterations are never paired.

    Objective: an expression may use variables from one set of iterations only.
    Input: a and b, with 500 and 400 draws per chain, stored at different iterations.
    """
    values = {"a": studies.healthy(1), "b": studies.healthy(2, draws=400)}
    groups = tuple(VariableGroup((name,), x[..., None]) for name, x in values.items())
    draws = Draws(groups, cq.read_draws(values["a"]).chains, "CODA")
    apart = studies.plan(studies.estimand("2 * b", id="twice_b"), studies.estimand("-a"))
    observed = np.hstack([detail.values for detail in cq.assess(draws, apart).estimands])
    expected = np.hstack([2 * values["b"], -values["a"]])
    record.close("Each alone", observed, expected, source=Source.CLOSED_FORM)
    with record.refused("a - b", cq.PlanError, "a and b", "same iterations"):
        cq.assess(draws, studies.plan(studies.estimand("a - b")))


@family.oq(6, "PLN-01")
def test_values_of_a_family(record):
    """A family's value enters its expression as one term.

    Objective: a negative number or a sum keeps its meaning beside any operator, and a value that
    is part of a name, an index or an operator stays as it is written.
    Input: a = 3, b = 5 and beta2 = 7, p = (11, 13).
    """
    draws = {name: np.full((1, 4), x) for name, x in {"a": 3.0, "b": 5.0, "beta2": 7.0}.items()}
    draws["p"] = np.full((1, 4, 2), [11.0, 13.0])
    expected = {
        ("{x}^2 * b", "-2"): 20,
        ("2 * {x}", '"a + b"'): 16,
        ("{x} * b", "0.1234567890625"): 0.1234567890625 * 5,
        ("1 - {x}", '"a - b"'): 3,
        ("beta{x} + p[{x}]", "2"): 20,
        ("sum(p[1:{x}])", "2"): 24,
        ("a {x} b", '"-"'): -2,
        ("max({x})", '"a, b"'): 5,
    }
    for (text, x), number in expected.items():
        plan = studies.plan(studies.estimand(text, f"for_each = {{ x = [{x}] }}"))
        observed = cq.assess(draws, plan).estimands[0].values
        record.close(f"{text} for {x}", observed, number, source=Source.CLOSED_FORM)


@family.oq(7, "EST-02")
def test_steps_and_earlier_estimands(record):
    """Named steps and earlier estimands.

    Objective: each name has the value of its definition, a step is not reported, and the SAP
    appendix prints the chain of definitions.
    Input: p0 and p1 for three subjects; a step that is not used names a variable that is absent.
    """
    p0, p1 = (inputs.normal(seed, (4, 100, 3)) for seed in (1, 2))
    plan = studies.plan(
        "[sampling]\niterations = 5",  # too few to simulate, which saves the time
        '[derived]\nunused = "absent"\ngain = "p1 - p0"\nweighted = "gain * c(1, 2, 4)"',
        studies.estimand("mean(weighted)", id="difference"),
        studies.estimand("gain[2] / difference", id="share"),
    )
    result = cq.assess({"p0": p0, "p1": p1}, plan)
    difference = (p1 - p0) @ [1, 2, 4] / 3
    expected = {"difference": difference, "share": (p1 - p0)[..., 1] / difference}
    observed = {each.name: each.values for each in result.estimands}
    record.equal("Reported", list(observed), list(expected), source=Source.SPECIFICATION)
    for name, values in expected.items():
        record.close(name, observed[name], values, rel=1e-10, source=Source.CLOSED_FORM)
    chain = list(plan.estimand("share").definitions)
    record.equal("Chain", chain, ["gain", "weighted", "difference"], source=Source.INPUT)
    text = sap_document(plan)[0].text
    record.contains(
        "SAP appendix", text, "gain = p1 - p0", "weighted = gain * c(1, 2, 4)", source=Source.INPUT
    )


@family.oq(8, "EST-02")
def test_a_variable_wins(record):
    """A variable of the fit comes before a definition of the same name.

    Objective: the variable is used, and a note beside the status says so. There is no note on an
    estimand that is simply the variable of its own name.
    Input: the variables a and gain, and a step or an estimand named gain.
    """
    draws = {"a": studies.healthy(1), "gain": studies.healthy(2)}
    for what, definition, is_noted in (
        ("a step", '[derived]\ngain = "a + 1"', True),
        ("an estimand", studies.estimand("a + 1", id="gain"), True),
        ("itself", studies.estimand("gain", id="gain"), False),
    ):
        first = studies.estimand("-gain", id="first")
        result = cq.assess(draws, studies.plan(first, definition, studies.estimand("2 * gain")))
        observed, noted = (
            result.estimands[-1].values,
            "in place of" in studies.beside_status(result),
        )
        record.close(f"Over {what}", observed, 2 * draws["gain"], source=Source.SPECIFICATION)
        record.equal(f"Note on {what}", noted, is_noted, source=Source.SPECIFICATION)


@family.oq(9, "EST-02")
def test_mistakes_that_show_without_draws(record):
    """The SAP appendix is refused for a mistake that any draws would show.

    Objective: each message names the estimand or step, and the shapes.
    Input: plans with one mistake each, and no draws.
    """
    rule = 'success = { when = "> 0", probability = 0.9 }'
    mistakes = [
        ("", "p[2:5]", "", "p[2:5] is an array of 4 elements, but an estimand is one number"),
        ("", "theta[,1]", "", "for_each"),
        ("", "cumsum(p)", "", "for_each"),
        ("", "sum(c(1, 2) * p[2:4])", "", "of 2 elements and p[2:4] is an array of 3 elements"),
        ("", "sum(m[,] * c(1, 2))", "", "m[,] is an array with 2 indices"),
        ("", "sum(p[5:2])", "", "runs downwards"),
        ("", "sum(w * p[1:n])", "", "a range like 2:5"),
        ("", "sum(p[c(1, 3)])", "", "c(p[1], p[3])"),
        ("", "mean(p[1])", "", "never over draws"),
        ("", "mean(a, b)", "", "mean(c(a, b))"),
        ("", "which_max(p) == 0", "", "counted from 1"),
        ("", "which_max(p[1:3]) == 4", "", "3 elements"),
        ('w = "c(1, 2)"', "w[3] * a", "", "w[3] is not within w[1:2]"),
        ('w = "c(1, 2)"', "sum(w)", "", "names no parameter"),
        ('w = "c(1, 2) + c(1, 2, 3)"', "a", "", 'in the derived step "w"'),
        ('u = "v"\nv = "a"', "u", "", "Put that step first"),
        ('p = "exp(p)"', "p", "", "Rename the step"),
        ('effect = "a"', "b", "", "a derived step has this name too"),
        ('win = "a > b"', "win", rule, "has no success rule"),
        ("w = [1, 2]", "a", "", "in quotes"),
    ]
    for steps, text, line, message in mistakes:
        with record.refused(f"{text} {steps}", cq.PlanError, message):
            sap_document(studies.plan(f"[derived]\n{steps}", studies.estimand(text, line)))


@family.oq(10, "PLN-01", "EST-01", "EST-02")
def test_corners_of_the_language(record):
    """Expressions whose meaning could go either way, and text that is no expression.

    Objective: each has the value that R gives it or that docs/estimands.md states, or is refused.
    Input: a = 2, b = 3, and small arrays with numbers, dots and labels in their names.
    """
    numbers = {"a": 2, "b": 3, "sigma.2": 9, "q": 5, "q.1": 7, "r[low]": 2, "r[high]": 3}
    numbers |= {"m[1,x]": 1, "m[2,x]": 2, "m[1,y]": 4, "m[2,y]": 8, "t[0.5]": 6, "t[12]": 7}
    numbers |= {"n[1,y]": 1, "n[2,y]": 10, "n[1,x]": 100, "n[2,x]": 1000, "z[0]": 5, "z[1]": 6}
    numbers |= {"s[1, 1]": 3, "s[1, 2]": 4}
    numbers |= {"u[a]": 1, "u[b]": 2, "u[c]": 4, "v[b]": 1, "v[c]": 10, "v[a]": 100}
    draws = {name: np.full((1, 4), float(x)) for name, x in numbers.items()}
    steps = "[derived]\nsigma = 'sqrt(sigma.2)'\nw = 'c(1, 10) * r'\nk = 'm * 2'"
    steps += "\nlate = 'z[0:1]'\nsame = '-z'"
    expected = {
        "b >= 3": 1,
        "a == b": 0,
        "a != b": 1,
        "b != a": 1,
        "a < 2": 0,
        "a > b | a > 1": 1,
        "a > 1 | a > b & a > b": 1,
        "a - b & a": 1,
        "3 * (a > b | b > a)": 3,
        "a < b - 2": 0,
        "-a * -b": 6,
        "-a + b": 1,
        "a^-a * 8": 2,
        "2 * a^b": 16,
        "a / b * 3": 2,
        "ifelse(a - b, 10, 20)": 10,
        "pnorm(b, 3) + pnorm(a, 2, 5)": 1,
        "pnorm(a, 0, -1)": math.nan,
        "pmin(b, 9, a) + 10 * pmax(a, 1, b)": 32,
        "1 < log(-a)": math.nan,
        "1e-1 * a + 2.": 2.2,
        "sigma": 3,
        "q": 5,
        "w[high]": 30,
        "k[2, y]": 16,
        "sum(k[, y] * c(1, 10))": 168,
        "sum(cumsum(m) * c(1, 10, 100, 1000))": 15731,
        "sum(m * n)": 2184,
        "max(u - v) + 100 * max(v - u)": 9901,
        "sum(u * v)": 142,
        "sum(pmax(v, 0, u * 3) * u)": 160,
        "s[1,2] + 10 * sum(s)": 74,
        "e0 + 1": 2,
        "t[0.50] + 10 * t[12]": 76,
        "late[1] + 10 * same[1]": -55,
        "which_max(z) == 2": 1,
    }
    blocks = (studies.estimand(text, id=f"e{n}") for n, text in enumerate(expected))
    found = cq.assess(draws, studies.plan(steps, *blocks)).estimands
    with record.each("Values", source=Source.CLOSED_FORM, rel=1e-14) as each:
        for (text, number), estimand in zip(expected.items(), found, strict=True):
            each.equal(text, estimand.values[0, 0], float(number))
        for labels, number in (([50, 0, 10], 132), (["(18, 40]", "(40, 65]", "over 65"], 321)):
            arviz = cq.read_draws({f"p[{x}]": np.full((1, 4), n) for n, x in enumerate(labels, 1)})
            observed = values_of("sum(p * c(1, 10, 100))", replace(arviz, format="NetCDF"))
            each.equal("ArviZ's labels", observed[0, 0], number)
        jags = '[sampling]\nsoftware = "JAGS"'
        wide = inputs.uniform(2, (2, 30, 10_000))
        observed = values_of("max(p) + p[7]", {"p": wide}, '[parameters]\nexclude = "p"')
        each.equal(
            "In three blocks of draws",
            np.array_equal(observed, wide.max(axis=2) + wide[..., 6]),
            True,
        )
        each.equal("An array of one", values_of("mean(a)", draws, jags)[0, 0], 2)

    mistakes = {
        "": "the end",
        "a b": "character 3",
        "2a": "an operator",
        "a$b": "backticks",
        "a = b": "character 3",
        "a)": "character 2",
        "OMEGA(1,1)": "no function",
        "log(a, 2)": "at most 1",
        "pow(a)": "at least 2",
        "ifelse(a, b)": "at least 3",
        "pnorm(a, 1, 2, 3)": "at most 3",
        "0 < a < 1": "chained",
        "(" * 101 + "a" + ")" * 101: "nested",
        "a" * 10_001: "longer than",
        "a[1]": "one number",
        "z[0:1]": "an array",
        "sum(q[])": "one number",
        "m[1, x, 1]": "not within",
        "m[1, z]": "not within",
        "z[2]": "not within",
        "sum(t[0:12])": "not within",
        "sum(m * u)": "Nothing is recycled",
        "which_min(z) != 1.5": "never 1.5",
        "3 == which_min(z)": "never 3",
        "A": "no variable",
        "later": "only by those that follow it",
        "other::a": "no model",
    }
    with record.each("Refusals", source=Source.SPECIFICATION) as each:
        for text, words in mistakes.items():
            with each.refused(cq.PlanError, words):
                cq.assess(
                    draws, studies.plan(studies.estimand(text), studies.estimand("a", id="later"))
                )


@family.oq(11, "PLN-01", "EST-01")
def test_arrays_of_different_iterations(record, tmp_path):
    """Arrays among nodes that were stored at different iterations.

    Objective: each element is taken from its own node, and equal numbers of draws at other
    iterations are not paired, in an array or between models.
    Input: CODA files of two nodes at iterations 1 to 4, and of five at 5 to 8; and an array of
    3,000 in 5 chains, which is evaluated two chains at a time.
    """
    names = ["a", "g[1]", "p[2]", "b", "p[1]", "p[3]", "g[2]"]
    x = sampler_files.placed(draws=4, variables=7)
    sampler_files.write_coda(tmp_path, x, names)
    for path in tmp_path.glob("*chain*"):
        rows = [row.split() for row in path.read_text().splitlines()]
        moved = ([int(at) + 4 * (n >= 8), value] for n, (at, value) in enumerate(rows))
        sampler_files.write(path, sampler_files.lines(moved, " "))
    of = dict(zip(names, np.moveaxis(x, 2, 0), strict=True))
    with record.each("Stored apart", source=Source.INPUT, rel=1e-14) as each:
        for text, expected in {
            "a + 10 * g[1]": of["a"] + 10 * of["g[1]"],
            "p[2] + 10 * g[2]": of["p[2]"] + 10 * of["g[2]"],
            "sum(p * c(1, 10, 100)) - b": of["p[1]"] + 10 * of["p[2]"] + 100 * of["p[3]"] - of["b"],
        }.items():
            each.equal(text, values_of(text, tmp_path), expected)
        for text in ("sum(g)", "g[1] + p[2]", "sum(c(a, b))"):
            with each.refused(cq.PlanError, "same iterations"):
                values_of(text, tmp_path)
        blocks = studies.estimand("sum(g[1:1])", id="e1"), studies.estimand("sum(p)", id="e2")
        fit = cq.read_draws(tmp_path)
        result = cq.assess(cq.read_draws(tmp_path, warmup=1), studies.plan(*blocks))
        wanted = [of["g[1]"][:, 1:], of["p[1]"] + of["p[2]"] + of["p[3]"]]
        each.equal("Two sums, of 3 and 4 draws", [q.values for q in result.estimands], wanted)
        each.equal("Summarised in order", list(cq.summary(fit).index), names)
        models = '[[models]]\nid = "one"\n[[models]]\nid = "other"'
        with each.refused(cq.PlanError, "same iterations"):
            plan = studies.plan(models, studies.estimand("one::a + one::b - other::a"))
            cq.assess({"one": tmp_path, "other": {"a": of["b"]}}, plan)
        p = inputs.uniform(1, (5, 20, 3000))
        observed = values_of(
            "sum((p - mean(p))^2) + max(p[2:3])", {"p": p}, '[parameters]\nexclude = "p"'
        )
        each.equal(
            "In blocks",
            observed.round(9),
            (3000 * p.var(axis=2) + p[..., 1:3].max(axis=2)).round(9),
        )
