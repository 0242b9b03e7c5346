"""The numbers that a verdict states.

Page one and the readings of the figures give values, chains and lengths in sentences. Each is
recomputed here from the draws, on runs in which a wrong choice would give another number.
"""

import re
from dataclasses import replace

import numpy as np
from scipy import stats

import chainqual as cq

from .. import inputs, studies, trials
from ..evidence import Family, Source
from ..page.cells import holds
from ..rounding import two_digits_up
from ..studies import estimand, finding, healthy, plan

family = Family("NUM", position=565)
FORMULA, SPEC = Source.CLOSED_FORM, Source.SPECIFICATION
Z = stats.norm.ppf(0.995)
OFF = dict.fromkeys(("rhat_max", "ess_bulk_min", "ess_tail_min", "mcse_ratio_max"), "false")


def limits(**chosen):
    """Only these of the four limits on a quantity."""
    return "\n".join(["[criteria]", *(f"{key} = {x}" for key, x in (OFF | chosen).items())])


def problem(result, words):
    (found,) = (f"{p.headline} {p.detail}" for p in result.problems if words in p.headline)
    return found


def advised(result, pattern=r"longer: about ([\d,]+)"):
    return int(re.search(pattern, " ".join(result.advice))[1].replace(",", ""))


def states(record, what, text, values):
    record.equal(
        f"{what}: “{text}” has {np.round(values, 4).tolist()}",
        holds(text, values),
        True,
        source=FORMULA,
    )


@family.oq(1, "CRI-01")
def test_values_at_their_limits(record):
    """A value at its limit passes, and one a hair beyond it does not.

    Objective: this holds for each minimum and maximum, and the reason says on which side it is.
    Input: one run, with each limit set to the observed value and to the next float beyond it.
    """
    draws = {"a": healthy(1) + np.array([[0.2], [0], [0], [0]])}
    draws = studies.with_sampler(draws, energy=healthy(2), divergent=healthy(3) > 9)
    first = cq.assess(draws, plan(estimand("a")))
    for name in ("rhat_max", "mcse_ratio_max", "ess_bulk_min", "ess_tail_min", "ebfmi_min"):
        criterion, is_minimum = name[:-4], name.endswith("min")
        value = min(f.observed for f in studies.findings(first, criterion))
        results = (
            cq.assess(draws, plan(limits(**{name: float(limit)}), estimand("a")))
            for limit in (value, np.nextafter(value, np.inf if is_minimum else 0))
        )
        at, beyond = (
            min(studies.findings(r, criterion), key=lambda f: f.observed) for r in results
        )
        record.equal(name, [at.status, beyond.status], ["met", "not met"], source=SPEC)
        sides = ("at or above", "below the") if is_minimum else ("within the", "above the limit")
        record.equal(
            "Reasons", [sides[0] in at.reason, sides[1] in beyond.reason], [True] * 2, source=SPEC
        )


@family.oq(2, "CRI-01", "CRI-08")
def test_the_worst_value_and_the_length(record):
    """Each problem quotes the worst value, and the advised length is that for the worst.

    Objective: the length is 1.25 times what would just meet a limit on ESS or MCSE, and for R-hat
    that at which the χ² approximation settles it.
    Input: three estimands with autocorrelations of 0.5, 0.85 and 0.6, under one limit at a time.
    """
    draws = {
        n: inputs.ar1(k, (4, 300), rho)
        for k, (n, rho) in enumerate({"a": 0.5, "b": 0.85, "c": 0.6}.items())
    }
    tables = ['[parameters]\nexclude = ["*"]', *(estimand(name, id=f"e_{name}") for name in draws)]
    bulk, tail, mean = (cq.ess(draws["b"], kind) for kind in ("bulk", "tail", "mean"))
    rhat = max(map(cq.rhat, draws.values()))
    settling = stats.chi2.isf(0.05 / 6, 7) / 7 * 8 / (1.001**2 - 1) / min(bulk, tail)
    for chosen, words, values, factor in (
        ({"ess_bulk_min": 900}, "information", [bulk, 900], 1.25 * 900 / bulk),
        ({"ess_tail_min": 1100}, "information", [tail, 1100], 1.25 * 1100 / tail),
        ({"mcse_ratio_max": 0.02}, "imprecise", [mean**-0.5, 0.02], 1.25 / mean / 0.02**2),
        ({"rhat_max": 1.001}, "disagree", [rhat, 1.001], settling),
        ({"rhat_max": 1.001, "ess_bulk_min": 900}, "information", [bulk, 900], settling),
    ):
        result = cq.assess(draws, plan(limits(**chosen), *tables))
        states(record, "Problem", problem(result, words), values)
        record.equal("Length", advised(result), two_digits_up(300 * factor), source=FORMULA)
        states(record, "Advice", result.advice[-1], [advised(result) / 300, 300])
    observed = [result.extremes[name].observed for name in ("rhat", "ess_bulk", "ess_tail")]
    record.close(
        "The worst values", observed, [rhat, bulk, tail], rel=1e-12, source=Source.INVARIANCE
    )
    for chosen, nearness in (
        ({"rhat_max": 1.001}, cq.rhat),
        ({"ess_bulk_min": 900}, lambda x: -cq.ess(x)),
    ):
        ranked = [
            each.name for each in cq.assess(draws, plan(limits(**chosen))).parameters_worst_first
        ]
        expected = sorted(draws, key=lambda name: -nearness(draws[name]))
        record.equal("Parameters, the worst first", ranked, expected, source=Source.INVARIANCE)


@family.oq(3, "CRI-07", "CRI-08")
def test_an_open_decision(record):
    """An open decision states its probability and interval, and two lengths.

    Objective: the first is four times what would resolve it, and the second 1.25 times what brings
    any interval that holds the threshold within the tolerance.
    Input: probabilities of 0.91 and 0.22, against thresholds of 0.9 and 0.2.
    """
    x = healthy(1)
    for threshold, share in ((0.9, 0.91), (0.2, 0.22)):
        margin = np.quantile(x, share)
        rule = f'success = {{ when = "< {margin}", probability = {threshold} }}'
        result = cq.assess({"a": x}, plan(estimand("a", rule)))
        n, rarer = cq.ess(1.0 * (x < margin), "mean"), min(threshold, 1 - threshold)
        interval = sorted(np.roots([n + Z**2, -2 * n * share - Z**2, n * share**2]))
        states(record, "Problem", problem(result, "decision"), [share, 99, *interval, threshold])
        resolving = np.ceil(500 / n * Z**2 * rarer * (1 - rarer) / (share - threshold) ** 2)
        record.equal("Length", advised(result), two_digits_up(4 * resolving), source=FORMULA)
        widest, width = 1.04 * rarer, 0.04 * rarer
        square = [width**2, Z**2 * (2 * width**2 - widest * (1 - widest)), Z**4 * (width**2 - 0.25)]
        expected = two_digits_up(1.25 * np.ceil(500 / n * max(np.roots(square))))
        record.equal("At the most", advised(result, r"open, ([\d,]+)"), expected, source=FORMULA)


@family.oq(4, "CRI-04")
def test_the_samplers_problems(record):
    """The sampler's problems count its transitions and name its chains.

    Objective: the totals are over all chains, and E-BFMI is that of the lowest.
    Input: 7 divergences and 11 deep trees in 4 chains of 500, of which 2 and 4 have a low E-BFMI.
    """
    energy = np.vstack([inputs.ar1(k, (1, 500), rho) for k, rho in enumerate((0, 0.9, 0.2, 0.97))])
    order = np.arange(2000).reshape(500, 4).T
    draws = studies.with_sampler(
        {"a": healthy()}, energy=energy, divergent=order < 7, max_depth_hit=order < 11
    )
    result = cq.assess(draws, plan("[criteria]\ndivergences_max = 3\nebfmi_min = 0.4"))
    states(record, "Divergences", problem(result, "diverged"), [7, 2000, 3])
    states(record, "Their finding", finding(result, "divergences").reason, [7, 3])
    lowest = np.sum(np.diff(energy[3]) ** 2) / np.sum((energy[3] - energy[3].mean()) ** 2)
    states(record, "E-BFMI", problem(result, "tails"), [2, 4, lowest, 0.4])
    states(record, "Deep trees", studies.note(result, "tree depth"), [11])
    record.equal(
        "Their statuses", {str(p.status) for p in result.problems}, {"not met"}, source=SPEC
    )


@family.oq(5, "CRI-04")
def test_every_name_of_a_sampler(record):
    """Each name that marks a sampler's kind is recognised by itself.

    Objective: a Hamiltonian sampler without its record is not assessable; only another kind is
    excused.
    Input: healthy draws, with one name at a time in the plan.
    """
    names = {
        ("software", "not assessable"): "Stan brms RBesT OncoBayes2 multinma rethinking psborrow2 "
        "Torsten greta Pyro PyMC Bambi nutpie BlackJAX Turing TensorFlow TFP adnuts AdvancedHMC",
        ("algorithm", "not assessable"): "NUTS HMC Hamiltonian U-turn leapfrog hybrid-Monte-Carlo",
        ("software", "not applicable"): "JAGS WinBUGS gemtc MCMCglmm MCMCpack Stata emcee",
        ("algorithm", "not applicable"): "Gibbs Metropolis Hastings slice random-walk conjugate "
        "Langevin differential-evolution affine-invariant MH RWM MALA DE-MC",
        ("software", "not checked"): "standard Stanford instant distance manufacturing",
        ("settings", "not assessable"): "adapt_delta target_accept max_treedepth step_size "
        "n_leapfrog int_time metric dense_mass",
    }
    draws = cq.read_draws({"a": healthy(chains=2, draws=12)})
    for (key, expected), words in names.items():
        lines = {
            w: f"settings.{w} = 1" if key == "settings" else f'{key} = "{w}"' for w in words.split()
        }
        results = {word: cq.assess(draws, plan("[sampling]", line)) for word, line in lines.items()}
        others = [
            word for word, r in results.items() if finding(r, "divergences").status != expected
        ]
        record.equal(f"Of {len(lines)}, by {key}: other than {expected}", others, [], source=SPEC)


@family.oq(6, "CRI-08")
def test_how_the_chains_differ(record):
    """The reading names the chain that differs most in location, spread and drift, and by how much.

    Objective: each is measured on normal scores, against the other chains.
    Input: 5 chains of 301 draws: the second is low, the fourth narrow, and the third falls.
    """
    x = healthy(1, 5, 301) * np.array([[1], [1], [1], [0.5], [1.3]])
    x[1] -= 0.6
    x[2] -= np.linspace(-0.7, 0.7, 301)
    z = stats.norm.ppf(stats.rankdata(x) / (x.size + 1)).reshape(x.shape)
    variances = z.var(axis=1, ddof=1)
    expected = [
        *(2, (z[1].mean() - np.delete(z, 1, axis=0).mean()) / variances.mean() ** 0.5),
        *(4, (variances[3] / np.delete(variances, 3).mean()) ** 0.5),
        *(3, (z[2, 151:].mean() - z[2, :150].mean()) / variances.mean() ** 0.5),
    ]
    found = cq.assess({"a": x}).worst_parameters[0].disagreement
    observed = [v for e in (found.location, found.spread, found.drift) for v in (e.chain, e.value)]
    record.close("Chains and sizes", observed, expected, rel=1e-10, source=FORMULA)


@family.oq(7, "DIA-07", "DIA-06")
def test_the_credible_interval(record):
    """An estimand's interval is at its own level, and each MCSE is that of its own summary.

    Objective: results.json holds the values of the single functions under the right keys.
    Input: skewed draws, at levels of 80% and 99%.
    """
    x = inputs.exponential(1, (4, 500))
    for level, tails in ((0.8, (0.1, 0.9)), (0.99, (0.005, 0.995))):
        result = cq.assess({"a": x}, plan(estimand("a", f"credible_level = {level}")))
        expected = {"level": level, "mean": x.mean(), "sd": x.std(ddof=1)}
        expected |= {"mcse_mean": cq.mcse(x), "mcse_sd": cq.mcse(x, "sd")}
        for key, p in zip(("median", "lower", "upper"), (0.5, *tails), strict=True):
            expected |= {key: np.quantile(x, p), f"mcse_{key}": cq.mcse(x, "quantile", prob=p)}
        observed = [result.to_dict()["posteriors"][0][key] for key in expected]
        record.close(
            f"At {level}", observed, list(expected.values()), rel=1e-12, source=Source.INVARIANCE
        )


@family.oq(8, "CRI-09")
def test_a_fault_among_variables_of_two_lengths(record):
    """Coupled chains are flagged whichever variables show it.

    Objective: the worst of the two sets decides, and its evidence allows for there being two.
    Input: a sound variable of 500 draws a chain, and one of 250 whose chains share their noise.
    """
    coupled = healthy(2, 4, 250) + healthy(3, 1, 250)
    (sound,), (faulty,) = (cq.read_draws(x).groups for x in ({"a": healthy()}, {"b": coupled}))
    alone = finding(cq.assess({"b": coupled}), "coupled_chains").observed
    for groups in ((sound, faulty), (faulty, sound)):
        draws = replace(cq.read_draws({"a": healthy()}), groups=groups)
        found = finding(cq.assess(draws), "coupled_chains")
        record.equal("Status", [found.status, found.variables], ["not met", ["b"]], source=SPEC)
        record.close("Evidence", found.observed, alone - np.log10(2), rel=1e-12, source=FORMULA)


@family.oq(9, "CRI-07")
def test_ties_on_either_margin(record):
    """Draws on either end of a range leave a decision open, if they could reverse it.

    Objective: the probability is stated without and with them.
    Input: 2,000 draws, of which 1,700 are inside the range and 200 on its lower or its upper end.
    """
    rule = 'success = { when = "between 0 and 1", probability = 0.9 }'
    order = stats.rankdata(healthy()).reshape(4, 500)
    for end in (0, 1):
        x = np.select([order <= 1700, order <= 1900], [order / 1701, end], order)
        found = finding(cq.assess({"a": x}, plan(estimand("a", rule))), "decision")
        record.equal(f"On {end}: status", found.status, "not met", source=SPEC)
        states(record, "Reason", found.reason, [0.85, 0.95, 0.9])


@family.oq(10, "PLN-04")
def test_the_length_of_a_run(record):
    """Rows are held to the iterations that the plan and the run record state.

    Objective: thinning may keep a last, incomplete interval or not; any other length is a
    deviation from the plan, which stands beside the status, or a refusal of the record.
    Input: chains of 100 draws, with 294 to 303 iterations thinned by 3.
    """
    draws = cq.read_draws({"a": healthy(draws=100)})

    def sampling(iterations):
        return f"[sampling]\nchains = 4\niterations = {iterations}\nthin = 3"

    for iterations, planned in ((297, 396), (298, 400), (300, 400), (302, 400), (303, 404)):
        result = cq.assess(draws, plan(sampling(iterations)))
        (found,) = (each for each in result.to_dict()["settings"] if each["setting"] == "draws")
        observed = [found["planned"], found["actual"], found["agreement"] == "deviation"]
        observed.append("Unexplained" in studies.beside_status(result))
        expected = [planned, 400, planned != 400, planned != 400]
        record.equal(f"{iterations} planned", observed, expected, source=FORMULA)
    for iterations in (295, 302):  # the first with the starting point stored too
        result = cq.assess(draws, None, studies.run(sampling(iterations)))
        record.equal(f"{iterations} declared: chains read", len(result.chains), 4, source=SPEC)
    for iterations in (294, 303):
        with record.refused(
            f"{iterations} declared", cq.ChainqualError, f"{iterations}", "100 draws"
        ):
            cq.assess(draws, None, studies.run(sampling(iterations)))


@family.oq(11, "BLD-01")
def test_blinded_problems_state_no_value(record):
    """A blinded problem gives no value of a single quantity, and an imputation keeps no ranks.

    Objective: the sentences that quote R-hat, an ESS, an MCSE or a draw in the open have no digit
    but the 1 of agreement when blinded.
    Input: a shifted chain, and a missing draw; as one fit, and as the first of two imputations.
    """
    fit = {"a": healthy() + np.array([[1], [0], [0], [0]]), "b": healthy(2)}
    fit["b"][2, 76] = np.nan
    numbers = [
        [set(re.findall(r"\d[\d.]*", each.detail)) - {"1"} != set() for each in result.problems]
        for blinded in (False, True)
        for result in [cq.assess(fit, plan(estimand("a")), blinded=blinded)]
    ]
    record.at_least("Open: problems with a value", sum(numbers[0]), 4, source=SPEC)
    record.equal("Blinded: problems with a value", sum(numbers[1]), 0, source=SPEC)
    fits = [fit, {"a": healthy(3), "b": healthy(4)}]
    result = cq.assess(fits, trials.imputed_plan(2), model="mi", blinded=True)
    kept = [each.ranks_shown is not None for each in (result, *result.imputations)]
    record.equal("Ranks: of the model, of each imputation", kept, [True, False, False], source=SPEC)


@family.oq(12, "STU-01")
def test_tipping_points(record):
    """A tipping point lies between settled neighbours, and an open value is never passed over.

    Objective: "does not tip" is said only if every value is settled.
    Input: a grid of three weights, whose probabilities are clear of the threshold or at it.
    """
    grid = '[[models]]\nid = "w{w}"\nfor_each = { w = [3, 1, 2] }'
    rule = 'success = { when = "> 0", probability = 0.9 }'
    planned = plan(grid, estimand("a", 'model = ["w1", "w2", "w3"]', rule))
    at = -np.quantile(healthy(2), 0.1)
    for means, between, open_at, words in (
        ((3, 3, 3), [], [], "does not tip: the rule holds at w = 1, 2 and 3."),
        ((0, 0, 0), [], [], "does not tip: the rule does not hold at w = 1, 2 and 3."),
        ((3, at, 3), [], [2], "The rule holds at w = 1 and 3."),
        ((3, at, 0), [[1, 3]], [2], "The rule holds at w = 1 but not at w = 3,"),
        ((0, 3, 0), [[1, 2], [2, 3]], [], "The rule holds at w = 2 but"),
    ):
        fits = {f"w{w}": {"a": healthy(w) + mean} for w, mean in enumerate(means, 1)}
        (found,) = cq.assess(fits, planned).to_dict()["tipping"]
        observed = [found["between"], found["open_at"], words in found["reason"]]
        record.equal(words, observed, [between, open_at, True], source=Source.KNOWN_TRUTH)


@family.oq(13, "EST-04")
def test_fits_coupled_in_one_element(record):
    """Two fits are not independent if any elements that an estimand joins move in step.

    Objective: this is found in arrays of equal and of unequal length, beside a constant element.
    Input: arrays of 3 and 3, and of 3 and 2, of which one pair of elements shares its noise.
    """
    models = '[[models]]\nid = "one"\n[[models]]\nid = "other"\n[parameters]\nexclude = ["p"]'
    planned = plan(models, estimand("sum(one::p) - sum(other::p)"))
    for width, shared, expected in ((3, 1, "not met"), (2, 1, "not met"), (3, 0, "met")):
        one, other = inputs.normal(1, (4, 300, 3)), inputs.normal(2, (4, 300, width))
        one[..., 0], other[..., 1] = 5, other[..., 1] + shared * one[..., 1]
        fits = {"one": {"p": one, "q": one[..., 2]}, "other": {"p": other, "q": other[..., 0]}}
        found = finding(cq.assess(fits, planned).across, "coupled_chains")
        observed = [found.status, found.observed > found.limit]
        what = f"3 and {width}, sharing {shared}: status, and evidence beyond its limit"
        record.equal(what, observed, [expected, bool(shared)], source=Source.KNOWN_TRUTH)


@family.oq(14, "DOC-02", "CRI-07", "CRI-03")
def test_what_is_said_beside_a_limit(record):
    """A problem's value stands beyond its limit, and only what is amiss is mentioned.

    Objective: a value just past its limit gets more digits; an open decision is noted even if its
    criterion is off; and a constant that the plan allows is no problem, pooled or not.
    Input: an ESS 0.01 below its limit; a probability at its threshold; constants of 2, and of 2
    and 3 in two imputations.
    """
    x = healthy()
    limit = round(cq.ess(x), 3) + 0.01
    text = problem(cq.assess({"a": x}, plan(limits(ess_bulk_min=limit))), "information")
    shown = float(re.search(r"ESS of a is ([\d,.]+)", text)[1].replace(",", ""))
    record.between("The ESS as printed", shown, limit - 0.5, limit - 1e-6, source=SPEC)
    for switch, share, noted in (("false", 0.9, True), ("false", 0.5, False), ("true", 0.9, False)):
        rule = f'success = {{ when = "< {np.quantile(x, share)}", probability = 0.9 }}'
        result = cq.assess({"a": x}, plan(f"[criteria]\ndecision = {switch}", estimand("a", rule)))
        found = bool(studies.note(result, "decision"))
        record.equal(f"Noted: {share}, with decision = {switch}", found, noted, source=SPEC)
    allowed = '[parameters]\nconstant = ["k"]'
    result = cq.assess({"a": x, "k": 0 * x + 2}, plan(allowed))
    record.equal("Status, problems", [result.status, result.problems], ["met", []], source=SPEC)
    for second in (2, 3):
        fits = [{"b": healthy(n), "k": 0 * x + k} for n, k in ((1, 2), (2, second))]
        (_, k) = cq.assess(fits, trials.imputed_plan(2, allowed), model="mi").parameters
        observed = [k.status, k.constant, bool(k.why_constant)]
        expected = ["not applicable", second == 2, second == 2]
        record.equal(f"2 and {second}: status, constant, said so", observed, expected, source=SPEC)
