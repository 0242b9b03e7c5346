"""Studies of several models."""

import numpy as np

from ... import studies
from ...studies import estimand
from .. import runs
from ..expected.values import CHECKS
from ..given import Given
from .fits import normal, quoting
from .texts import HEAD, STEPS, model, rule

MODELS = """
[criteria]
rhat_max = 1.03
ess_tail_min = 300

[[models]]
id = "tip_{d}"
label = "Shift of {d}"
prior = "Centred on {d}"
of = "active"
role = "sensitivity"
for_each = { d = [100001, 99999, 100000, 100002, 100003, 99998] }

[[models]]
id = "active"
label = "Active arm"
role = "co-primary"
prior = "Vague"
sampling = { software = "CmdStan" }
criteria = { divergences_max = 6, ebfmi_min = false }

[[models]]
id = "control"
prior = "From history."
parameters = { count = 2, constant = ["z"] }

[[models]]
id = "pooled"
label = "With imputed scores"
of = "active"
role = "supplementary"
imputations = 4
criteria = { rhat_max = 1.01 }

[[models]]
id = "later"
label = "At the end"
role = "secondary"
analyses = ["final"]

[[models]]
id = "other"
label = "Another scale"
role = "secondary"
sampling = { thin = 5 }
criteria = { ess_bulk_min = 500 }
parameters = { criteria = { ess_tail_min = 250 } }
"""
ESTIMANDS = """
[[estimands]]
id = "tiny"
label = "A tiny rate"
model = ["control", "other"]
expression = "t"

[[estimands]]
id = "effect"
label = "Effect of the dose"
role = "primary"
summary = "Mean difference"
model = "active"
expression = "a"
credible_level = 0.9
success = [
    { when = "> 0", probability = 0.8, name = "Any" },
    { when = "> 1.5", probability_below = 0.9, purpose = "futility" },
]

[[estimands]]
id = "gain"
label = "Gain over control"
role = "primary"
expression = "active::a - control::a"
success = { when = "> 0", probability = 0.6 }

[[estimands]]
id = "final_score"
model = "later"
expression = "a"
"""
_RUN = """format = 1
analysis = "interim"
[fits.active]
code = ["code/model.stan", "code/fit.R"]
data = ["data/trial.csv"]
deviations = { warmup = "As short as it could be." }
attempts = [{ description = "Too few draws." }]
[fits.other]
sampling = { thin = 4, software = "JAGS", seeds = [21, 22, 23, 24] }
deviations = { thin = "It mixed well." }
attempts = [
    { date = 2026-03-09, description = "Cut short.", outcome = "No draws." },
    { description = "Lost." },
]
code = ["code/other.jags"]
[fits.tip_100003]
not_run = "It had tipped."
"""


def _stan(seed, mean):
    x = normal(seed + 9, runs.SHAPE)
    return runs.sampler(seed) | {"a": mean + x + x**2 / 8}


def mixed(*options):
    """Roles of all kinds, Stan beside JAGS, failing imputations and an estimand across models."""
    means = {"active": 2, "tip_99998": 1.9, "tip_99999": 0.2, "tip_100000": 1.7}
    means |= {"tip_100001": 2.4, "tip_100002": 3.6}
    fits = {id: _stan(100 + 11 * k, mean) for k, (id, mean) in enumerate(means.items())}
    fits["tip_100001"]["divergent__"][0, [5, 200]] = 1
    fits["tip_100002"]["a"][1, 9] = np.nan
    fits["pooled"] = [_stan(170 + 11 * k, 1.8 + k / 9) for k in range(4)]
    for k, shift in ((0, 0.45), (2, 0.8)):
        fits["pooled"][k]["a"][k] += shift
        fits["pooled"][k]["divergent__"][1] = 0
    for seed, id in ((290, "control"), (295, "other")):
        a, t = (normal(seed + k, runs.SHAPE) for k in (0, 1))
        fits[id] = {"a": a, "t": (seed + t) / 2**24 + 1}
    fits["control"]["z"] = normal(292, runs.SHAPE) + np.array([[0], [1], [0], [0]])
    further = [estimand(f"a + {k}", 'model = "other"\n', id=f"plus_{k}") for k in range(1, 6)]
    estimands = {f"plus_{k}": lambda x, k=k: x["a"] + k for k in range(1, 6)}
    estimands["gain"] = lambda x: x["active"]["a"] - x["control"]["a"]
    paths = ("code/model.stan", "code/fit.R", "data/trial.csv", "code/other.jags", "fits/old.txt")
    general = '[sampling]\nsoftware = "JAGS"\nchains = 4\n[reporting]\ninterval = "hpd"\n'
    general += 'supplementary = ["gelman_rubin"]\n'
    plan = "".join([HEAD, general, MODELS, STEPS, ESTIMANDS, *further])
    return Given(plan, fits, quoting(plan) + _RUN, options, estimands, {p: p for p in paths})


def sound(*options):
    """A grid along which nothing tips, and three models without roles. Two are given in full."""
    ids = ("w_-1", "w_2.5", "first", "second", "third")
    tables = [
        "[sampling]\nchains = 5\n",
        model("w_{w}", 'of = "first"', "for_each = { w = [-1, 2.5] }"),
        *map(model, ids[2:]),
        estimand("x", 'model = "first"', rule("between -1 and 1.5", 0.6)),
        estimand("x > 1", 'model = ["first", "third"]', id="above"),
        estimand("first::x > third::x", id="larger"),
    ]
    fits = {id: {"x": normal(200 + k, (5, 200))} for k, id in enumerate(ids)}
    estimands = {
        "larger": lambda x: x["first"]["x"] > x["third"]["x"],
        "above": lambda x: x["x"] > 1,
    }
    return Given("\n".join([studies.HEAD, *tables]), fits, "", options, estimands)


def sparse():
    """One Stan fit without its sampler's record, and many estimands of a model without a fit."""
    tables = [
        '[sampling]\nsoftware = "Stan"\n',
        *map(model, ("whole", "bare", "lost")),
        *(estimand("x", 'model = "lost"', id=f"e{k}") for k in range(27)),
    ]
    fits = {"whole": _stan(300, 0), "bare": {"x": normal(310)}}
    return Given("\n".join([studies.HEAD, *tables]), fits)


def long_grid():
    """More models than one forest plot holds."""
    grid = list(range(42))
    off = ("ess_bulk_min", "ess_tail_min", "mcse_ratio_max", "decision", *CHECKS)
    tables = [
        "[criteria]\nrhat_max = 3",
        *(f"{key} = false" for key in off),
        model(
            "g_{k}", 'label = "Weight {k}"', 'role = "sensitivity"', f"for_each = {{ k = {grid} }}"
        ),
        estimand("x", 'model = "g_{k}"', rule("> 2", 0.5)),
    ]
    fits = {f"g_{k}": {"x": k / 10 + normal(500 + k, (2, 20))} for k in grid}
    return Given("\n".join([studies.HEAD, *tables]), fits)
