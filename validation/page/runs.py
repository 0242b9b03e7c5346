"""The inputs of the documents that are written in full: rows, columns and chains all differ."""

import numpy as np

from .. import inputs, studies
from .given import Given

CHAINS, DRAWS = 4, 400
SHAPE = (CHAINS, DRAWS)
LIMITS = """
[criteria]
rhat_max = 1.02
ess_bulk_min = 310
ess_tail_min = 270
mcse_ratio_max = 0.06
divergences_max = 2
ebfmi_min = 0.25
"""
FIT_PLAN = f"""{studies.HEAD}{LIMITS}
[sampling]
software = "CmdStan"
version = "2.3"
chains = 4
warmup = 50
iterations = 400
initial_values = "Dispersed"

[parameters]
constant = ["fixed"]
exclude = ["spare"]

[reporting]
supplementary = ["geweke", "gelman_rubin", "autocorrelation", "heidelberger_welch"]

[[estimands]]
id = "sound"
role = "primary"
expression = "3 + 2 * a + c"
credible_level = 0.9
success = {{ when = "> 0.5", probability = 0.75 }}

[[estimands]]
id = "unsound"
expression = "b - 1 + c / 2"
criteria = {{ ess_tail_min = 60, mcse_ratio_max = false }}
success = {{ when = "< -0.4", probability = 0.7 }}

[[estimands]]
id = "undefined"
expression = "log(a)"

[[estimands]]
id = "likely"
expression = "c > -0.6"

[style]
sponsor = "Sponsor Ltd"
appendix = "16.1.9"
mark = "draft"
"""
RUN = 'format = 1\n[deviations]\nwarmup = "It settled early."'


def parameters():
    """The chains of b differ in mean and spread and drift, and have spikes both ways."""
    b = inputs.ar1(2, SHAPE, 0.6) * np.array([[0.6], [1.0], [1.7], [1.2]])
    b += np.array([[-0.5], [0.4], [0.0], [1.1]]) + np.linspace(-0.6, 0.6, DRAWS)
    b[0, 124], b[2, 301], b[3, 58] = 7.5, -8.25, 9.0
    stuck = inputs.ar1(3, SHAPE, 0.3) * 3 + 20
    stuck[1, 150:230] = stuck[1, 150]
    fixed = {f"fixed[{k}]": np.full(SHAPE, k + 0.25) for k in range(1, 5)}
    broken = {f"broken[{k}]": inputs.normal(5 + k, SHAPE) for k in (1, 2)}
    for values in broken.values():
        values[0, 7] = np.nan
    spare = {f"spare[{k}]": inputs.normal(10 + k, SHAPE) for k in range(1, 6)}
    a, c = inputs.ar1(1, SHAPE, 0.2), inputs.ar1(4, SHAPE, 0.45)
    return {"a": a, "b": b, "c": c, "stuck": stuck} | fixed | broken | spare


ESTIMANDS = {
    "sound": lambda x: 3 + 2 * x["a"] + x["c"],
    "unsound": lambda x: x["b"] - 1 + x["c"] / 2,
    "likely": lambda x: x["c"] > -0.6,
}


def sampler(seed=20):
    """Chain 3 has a low E-BFMI, and chain k has k − 1 divergent transitions, placed by the seed."""
    chain, draw = np.indices(SHAPE)
    energy = [
        inputs.ar1(seed + k, (1, DRAWS), rho)[0] for k, rho in enumerate((0.1, 0.4, 0.95, 0.6))
    ]
    return {
        "accept_stat__": 0.7 + 0.05 * chain + inputs.uniform(30, SHAPE) / 10,
        "stepsize__": 0.11 * (chain + 2) + seed / 1000,
        "treedepth__": np.where(draw < 5 + 2 * chain + seed % 4, 10, 2 + chain),
        "divergent__": ((draw % 90 == (20 + seed + chain) % 90) & (draw // 90 < chain)).astype(int),
        "energy__": 50 + 3 * np.array(energy),
    }


def fit(*options):
    return Given(FIT_PLAN, {"fit": sampler() | parameters()}, RUN, options, ESTIMANDS)


STUDY_PLAN = f"""{studies.HEAD}{LIMITS}
[sampling]
software = "JAGS"
chains = 4

[[models]]
id = "main"
label = "Main"
role = "primary"

[[models]]
id = "w_{{w}}"
label = "Weight {{w}}"
of = "main"
role = "sensitivity"
for_each = {{ w = [0.1, 0.3, 0.8] }}

[[models]]
id = "mi"
label = "Imputed"
of = "main"
role = "sensitivity"
imputations = 3

[[models]]
id = "lost"
label = "Lost"
of = "main"
role = "sensitivity"

[[estimands]]
id = "effect"
role = "primary"
model = "main"
expression = "b"
success = {{ when = "> 0.25", probability = 0.9 }}
"""


def study(*options):
    """The rule tips between the first two weights, and the third's chains disagree."""
    means = {"main": 2.1, "w_0.1": 0.7, "w_0.3": 2.6, "w_0.8": 3.3}
    fits = {
        id: {"b": mean + (1 + k / 7) * inputs.ar1(40 + k, SHAPE, k / 10)}
        for k, (id, mean) in enumerate(means.items())
    }
    fits["w_0.8"]["b"][2] += 1.3
    fits["mi"] = [{"b": 7 + 0.4 * inputs.ar1(50 + k, SHAPE, k / 5)} for k in (1, 2, 0)]
    return Given(STUDY_PLAN, fits, options=options)


BATCH_PLAN = f"""{studies.HEAD}{LIMITS}
{studies.estimand("mu", 'success = { when = "> 0", probability = 0.7 }')}
"""
# The mean of mu, and how far the last chain of tau is shifted; None makes tau constant.
BATCH = [
    *((mean, 0) for mean in (1.5, 1.2, 2.0, 1.7, -1.0)),
    *((1.4, 0.6), (0.52, 0), (-0.8, 2.0), (1.1, 1.1)),
    *((1.3, None), (-0.4, None)),
]


def batch():
    fits = {}
    for k, (mean, shift) in enumerate(BATCH):
        mu, tau = (inputs.ar1(seed + k, (4, 250), k / 50) for seed in (60, 80))
        tau[-1] += shift or 0
        fits[f"fit_{k:02}"] = {"mu": mu + mean, "tau": 0 * tau if shift is None else tau}
    return Given(BATCH_PLAN, fits, files={"fits/fit_cut.csv": "chain,mu,tau\n1,0.5"})


SAP_PLAN = f"""{studies.HEAD}
[sampling]
software = "CmdStan"
version = "2.36"
chains = 3
warmup = 70
iterations = 120
thin = 2
seeds = 1963

[criteria]
rhat_max = 1.04
ess_bulk_min = 75
ess_tail_min = 90
mcse_ratio_max = 0.11
divergences_max = 2
ebfmi_min = 0.35

[parameters]
count = 7

{studies.estimand("b", "credible_level = 0.8", 'success = { when = "> 0.25", probability = 0.9 }')}
"""


def sap():
    return Given(SAP_PLAN, options=("--rtf",))
