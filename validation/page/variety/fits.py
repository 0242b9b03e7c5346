"""Single fits."""

import tempfile
from dataclasses import replace
from pathlib import Path

import numpy as np
from scipy import optimize

import chainqual as cq

from ... import inputs, sampler_files, studies
from ...studies import estimand
from .. import runs
from ..given import Given
from .texts import ATTEMPTS, DESCRIBED, FINAL, HEAD, STEPS, SUPPLEMENTS, rule

_SOUND_RUN = f"""format = 1
analysis = "interim"
data_cutoff = 2026-03-01
[sampling]
software = "JAGS"
version = "4.3.2"
thin = 3
seeds = [1011, 1012, 1013, 1014]
[deviations]
thin = "To save space."
chains = "One more was lost."
{ATTEMPTS}"""


def normal(seed, shape=(4, 250)):
    return inputs.normal(seed, shape)


def quoting(plan):
    """The line of a run record that quotes a plan's fingerprint."""
    return f'plan_fingerprint = "{studies.whole_plan(plan).fingerprint}"\n'


def sound(*options):
    """It meets its criteria, with values far from 0, tiny, discrete and heavy-tailed."""
    sampling = '[sampling]\nsoftware = "JAGS"\nchains = 4\nthin = 2\nwarmup = 5000\n'
    scope = '[parameters]\nexclude = ["spare", "gone"]\ncriteria = { ess_tail_min = 350 }\n'
    plan = HEAD + sampling + scope + SUPPLEMENTS + STEPS + DESCRIBED + FINAL
    variables = {"a": normal(1), "far": 50000 + normal(2), "n": inputs.integers(3, (4, 250), 5)}
    variables |= {"heavy": 1 + inputs.cauchy(4, (4, 250)) / 2**30, "spare": normal(5)}
    estimands = {"effect": lambda x: x["a"] / 2 - 2, "sure": lambda x: x["a"] < 20}
    options = ("--warmup", 0, "--same-data", *options)
    return Given(plan, {"fit": variables}, quoting(plan) + _SOUND_RUN, options, estimands)


def _disagreeing(shape=(4, 301)):
    """By the way in which its chains differ."""
    chain, draw = np.indices(shape)
    return {
        "regions": normal(10, shape) - 6.0 * (chain == 1),
        "slow": inputs.ar1(11, shape, 0.98) * 40_000,
        "narrow": normal(12, shape) * np.where(chain == 2, 0.3, 1),
        "drifting": normal(13, shape) - draw / 200,
        "shifted": normal(14, shape) + 0.55 * (chain == 3),
    }


def unplanned(*options, shift=0):
    """No plan, an odd length, and more parameters than a table lists."""
    last = shift * np.array([[0], [0], [0], [1]])
    further = {f"u[{k}]": k * (normal(20 + k, (4, 301)) + last) for k in range(1, 19)}
    further |= {f"hole[{k}]": np.nan * further["u[1]"] for k in range(1, 1 + 5 * shift)}
    return Given(fits={"fit": _disagreeing() | further}, options=options)


def patterns():
    """An estimand for each way in which chains differ, and those on which a caveat bears."""
    x, shape = _disagreeing(), (4, 301)
    chain, p = np.indices(shape)[0], normal(15, shape)
    x |= {"p": p, "q": p + x["shifted"] / 16, "frozen": 1.0 * chain, "fixed": 0.0 * chain + 3}
    x |= {"sticky": inputs.ar1(7, shape, 0.6), "chance": inputs.ar1(8, shape, 0.4)}
    x |= {"holed": np.where(chain, p, np.nan)}
    x |= {"halted": np.where(chain == 2, 0.5, p)}
    own = {"sticky": 1.05, "chance": 1.0015, "shifted": 1.2}
    tables = [
        "[criteria]\nstuck_chain = false",
        "[parameters]\ncriteria = { rhat_max = 1.06, ess_bulk_min = 200, ess_tail_min = 150 }",
        '[reporting]\nsupplementary = ["heidelberger_welch", "geweke", "multivariate_psrf"]',
        STEPS,
        *(estimand(name, id=name) for name in (*_disagreeing(), "halted", "fixed")),
        *(estimand(n, f"criteria = {{ rhat_max = {own[n]} }}", id=f"of_{n}") for n in own),
        estimand("q - p", rule("> 0", 0.55), id="gap"),
        estimand("holed", rule("> 0", 0.5), id="of_holed"),
        estimand("p", "criteria = { rhat_max = false }", rule("> 9", 0.999), id="never"),
        estimand("p > 2.9", id="rare"),
    ]
    estimands = {"gap": lambda x: x["q"] - x["p"], "rare": lambda x: x["p"] > 2.9}
    return Given("\n".join([studies.HEAD, *tables]), {"fit": x}, "format = 1", (), estimands)


def false_draws():
    """Leftover warm-up in two chains, one that is stuck, and two that have a low E-BFMI."""
    x, y, sampler = normal(41, runs.SHAPE), normal(42, runs.SHAPE), runs.sampler(3)
    x[1, :6] += 14 - np.arange(6)
    x[3, :9] -= 17 - np.arange(9)
    x[0, 200:290] = x[0, 200]
    sampler["energy__"][0] = 50 + inputs.ar1(43, (1, 400), 0.88)[0]
    plan = f"{studies.HEAD}[criteria]\ndivergences_max = false\n{estimand('x')}"
    variables = sampler | {"lp__": -y, "x": x, "y": normal(44, runs.SHAPE)}
    return Given(plan, {"fit": variables})


def long_run():
    """Long enough for every supplementary table, with a mean below 0 and a skewed parameter.

    Its probabilities are a draw short of 0 and of 1.
    """
    x = {
        "x": inputs.ar1(45, (3, 3800), 0.5) / 8 - 3,
        "y": 2**22 * inputs.exponential(46, (3, 3800)),
    }
    x["x"][1, :500] += 0.03
    second = np.sort(x["x"], axis=None)[-2:].mean()  # only the highest draw is above it
    events = {"below": f"< {second:.6f}", "above": f"> {second:.6f}"}
    tables = [estimand("x", rule(event, 0.9), id=id) for id, event in events.items()]
    return Given("\n".join([studies.HEAD, SUPPLEMENTS, *tables]), {"fit": x})


def by_a_hair():
    """Each limit and threshold is the value as it would be printed with its usual digits.

    So is the p-value of 0.05, in one chain.
    """
    x, sampler = inputs.ar1(9, runs.SHAPE, 0.5) * 0.01 + 123, runs.sampler()
    ess, energy = cq.ess(x, method="mean"), sampler["energy__"][2]
    limits = {
        "rhat_max": round(float(cq.rhat(x)), 3),
        "ess_bulk_min": round(float(cq.ess(x))),
        "ess_tail_min": round(float(cq.ess(x, method="tail"))),
        "mcse_ratio_max": round(float(ess**-0.5), 3),
        "ebfmi_min": round(np.mean(np.diff(energy) ** 2) / energy.var(), 2),
        "divergences_max": 6,
    }
    criteria = "".join(f"{key} = {limit}\n" for key, limit in limits.items())
    success = rule("> 123.01", f"{np.mean(x > 123.01):.4f}")
    tables = [
        f"[criteria]\n{criteria}",
        '[reporting]\nsupplementary = ["geweke"]',
        estimand("x", success),
    ]
    y, start = normal(49, runs.SHAPE), np.arange(400) < 41
    y[0] += start * optimize.brentq(lambda d: cq.geweke(y[:1] + d * start)[0] - 1.958, -2, 2)
    return Given("\n".join([studies.HEAD, *tables]), {"fit": sampler | {"x": x, "y": y}})


def one_chain(style="", run=""):
    """A plan made from draws, whose decision is open, and a parameter with two values."""
    tables = "" if style else SUPPLEMENTS
    sampling = f"[sampling]\nchains = 1\n{tables}{estimand('x', rule('> 0.7', 0.5))}\n"
    shape, draw = (1, 220), np.arange(220)
    x = {"x": normal(16, shape) + draw / 150, "y": normal(47, shape) - draw / 90}
    x["flag"] = inputs.bernoulli(17, shape, 0.3)
    x["even"] = 1.0 * (x["y"] > np.median(x["y"]))
    return Given(f"made_from_draws = true\n{studies.HEAD}{sampling}{style}", {"fit": x}, run)


def no_parameters():
    """Two chains, whose one estimand has two values, half its draws each."""
    x = normal(48, (2, 300))
    tables = '[parameters]\nexclude = ["x"]\n', estimand("x", rule("> 0.5", 0.2))
    return Given("".join([studies.HEAD, *tables]), {"fit": {"x": 1.0 * (x > np.median(x))}})


def final_reports():
    """By their run records."""
    cited = one_chain('[style]\nmark = "final"\ncite_methods = true')
    return {
        "no": one_chain(FINAL),
        "a brief": replace(cited, run_text=f"{quoting(cited.plan_text)}format = 1"),
        "a full": one_chain(FINAL, f"format = 1{ATTEMPTS}"),
    }


def many_chains():
    """More files than the provenance lists, and a chain whose energy is constant."""
    shape = (62, 124)
    x = {name: np.ones(shape, int) for name in ("accept_stat__", "stepsize__", "treedepth__")}
    x |= {"energy__": normal(18, shape), "divergent__": np.zeros(shape, int)}
    x["energy__"][40] = 2
    plan = f"{studies.HEAD}[criteria]\nduplicate_chains = false\ncoupled_chains = false\n"
    return Given(plan, {"fit": x | {"x": normal(19, shape)}})


def renumbered():
    """Chains with names of their own, too short for some checks, after a declared warm-up."""
    x = normal(6, (3, 25))
    rows = [[name, value] for name, own in zip((3, 7, 8), x.tolist(), strict=True) for value in own]
    files = {"fits/fit.csv": sampler_files.lines([["chain", "x"], *rows])}
    return Given(fits={"fit": {"x": x[:, 10:]}}, options=("--warmup", 10), files=files)


def stored_apart():
    """CODA files, in which one variable was monitored for only the second half of the run."""
    x, y = normal(7, (3, 60)), normal(8, (3, 30))
    files = {"fits/fit/CODAindex.txt": "x 1 60\ny 61 90\n"}
    for chain in range(3):
        rows = [*enumerate(x[chain].tolist(), 1), *enumerate(y[chain].tolist(), 31)]
        files[f"fits/fit/CODAchain{chain + 1}.txt"] = sampler_files.lines(rows, " ")
    given = Given(fits={"fit": {"x": x, "y": y}}, files=files)
    with tempfile.TemporaryDirectory() as folder:
        return replace(given, remarks=cq.read_draws(given.write(Path(folder), "report")).notes)
