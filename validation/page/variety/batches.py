"""Batches."""

import numpy as np

from ... import inputs, studies
from ...studies import estimand
from .. import runs
from ..given import Given
from .fits import normal
from .texts import DESCRIBED, HEAD, model, rule

_LARGE = """
[sampling]
chains = 2
thin = 2

[criteria]
rhat_max = 1.025
ess_bulk_min = 120
mcse_ratio_max = 0.1

[parameters]
exclude = ["spare"]
constant = ["c"]
criteria = { rhat_max = 1.04, ess_bulk_min = 100, ess_tail_min = 90 }
"""


def large():
    """Fits of one model at an interim analysis, with copies, other sizes and deviations.

    The chains disagree about a parameter in some, and only about an estimand in others.
    """
    fits = {}
    for k in range(24):
        shape = (5 if k % 4 else 2, 110)
        a, chain = inputs.ar1(300 + k, shape, k / 40) + k / 12, np.indices(shape)[0]
        fits[f"run_{k:02}"] = {
            "a": a,
            "near": a + (normal(360 + k, shape) + 0.02 * k * chain * (k % 3 == 1)) / 32,
            "far": 50000 + normal(330 + k, shape) + 0.03 * k * chain * (k % 3 == 0),
            **({"spare": normal(k, shape)} if k % 5 == 0 else {}),
        }
    fits["run_07"]["far"][0, 50] = np.nan
    fits["run_24"] = fits["run_25"] = fits["run_02"]
    tables = [model("one", 'label = "The first"'), model("two", 'of = "one"')]
    tables += [DESCRIBED[: DESCRIBED.index('[[estimands]]\nid = "sure"')]]
    tables += [estimand("near - a", rule("> 0", 0.55), id="gap"), "\n", estimand("a", id="plain")]
    run = 'format = 1\nanalysis = "interim"\n[sampling]\nthin = 3\n'
    options = ("--model", "one", "--warmup", 10, "--same-data")
    return Given("".join([HEAD, _LARGE, *tables]), fits, run, options)


def sound():
    """From Stan, with an estimand that has no rule. Two fits differ in only one chain."""
    fits = {f"run_{k}": runs.sampler(1) | {"x": normal(400, runs.SHAPE)} for k in (1, 2)}
    fits["run_2"]["x"][2] = normal(401, (400,))
    fits["run_2"]["divergent__"][2, 3] = 1
    plan = f"{studies.HEAD}[criteria]\ndivergences_max = 7\nebfmi_min = false\n{estimand('x')}"
    return Given(plan, fits)


def unplanned():
    """Nothing fails, but one fit cannot be assessed, and more are cut off than a table lists."""
    fits = {"sound": {"x": normal(410)}, "still": {"x": normal(411), "y": 0 * normal(1)}}
    return Given(fits=fits, files={f"fits/cut_{k:02}.csv": "chain,a\n1" for k in range(22)})


def crowded():
    """More estimands than a table lists, and more notes than page one does."""
    tables = [estimand(f"x + {k / 20}", rule("> 1", 0.5), id=f"e{k}") for k in range(42)]
    plan = "\n".join([studies.HEAD, '[parameters]\nconstant = ["c*"]', *tables])
    fits = {
        f"run_{k}": {"x": normal(420 + k, (2, 20)), f"c{min(k, 5)}": np.ones((2, 20))}
        for k in range(7)
    }
    return Given(plan, fits)


def unreadable():
    plan = studies.HEAD + estimand("mu", rule("> 0", 0.7))
    return Given(plan, files={"fits/cut.csv": "chain,mu\n1"})
