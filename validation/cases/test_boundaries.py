"""Both sides of each rule.

The smaller rules of an assessment each have a number in them, or choose among several quantities.
Each is tried just on either side of that number, and where another choice would show.
"""

import re
from dataclasses import replace

import numpy as np

import chainqual as cq
from chainqual import formatting
from chainqual.diagnostics import pareto_khat

from .. import expected, inputs, studies
from ..evidence import Family, Source
from ..expected import Fit, Quantity
from ..page.cells import holds
from ..rounding import two_digits_up
from ..studies import estimand, finding, findings, healthy, note, plan, write_toml

family = Family("BND", position=592)
SPEC, FORMULA, TRUTH = Source.SPECIFICATION, Source.CLOSED_FORM, Source.KNOWN_TRUTH
NO_CHECKS = "\n".join(["[criteria]", *(f"{name} = false" for name in expected.CHECKS)])


def advised(result, pattern=r"longer: about ([\d,]+)"):
    found = re.search(pattern, " ".join(result.advice))
    return found and int(found[1].replace(",", ""))


@family.oq(1, "EST-03")
def test_when_an_event_is_rare(record):
    """An event is rare in at most 30 draws and at most 1% of them.

    Objective: only then is it judged by the tail ESS of the elements that it uses, and no others.
    Input: events in 30 and 31 of 4,000 draws, and in 8 and 9 of 800, on either side; an array of
    which the slowest element is not used, and another is constant.
    """
    with record.each("Rare or not", source=SPEC, rel=1e-10) as each:
        for draws, most in ((1000, 30), (200, 8)):
            x = healthy(draws=draws)
            blocks = [
                estimand(f"x {sign} {np.sort(x, axis=None)[count]}", id=f"{count} {sign}")
                for count in (most, most + 1)
                for sign in ("<", ">=")
            ]
            rows = cq.assess({"x": x}, plan(NO_CHECKS, *blocks)).to_dict()["quantities"][:4]
            each.equal(f"Of {4 * draws}", [row["rhat"] is None for row in rows], [1, 1, 0, 0])
        p = np.dstack([inputs.ar1(n, (4, 200), rho) for n, rho in enumerate((0.9, 0, 0.6, 0.3, 0))])
        p[..., 4] = 1
        used = {"max(p[2:5]) > 99": [1, 2, 3], "p[4] + p[2] > 99": [1, 3], "p[1] > 99": [0]}
        blocks = (estimand(text, id=text) for text in used)
        found = cq.assess({"p": p}, plan(NO_CHECKS, *blocks)).to_dict()["probabilities"]
        sizes = [min(cq.ess(p[..., columns], "tail")) for columns in used.values()]
        each.equal("Sample sizes", [one["ess"] for one in found], sizes)


@family.oq(2, "CRI-08", "CRI-01")
def test_the_length_for_several_failures(record, tmp_path):
    """The advised length is the longest that any failure needs, and the worst is named first.

    Objective: whichever criterion and quantity that is, each under its own limit; a blinded length
    is the present one times a power of two; and a slow sampler is first told to change its model.
    Input: two estimands and three parameters, under limits that let each govern in turn.
    """
    rhos = {"q1": 0.3, "q2": 0.7, "q3": 0.5}
    x = {name: inputs.ar1(seed, (3, 200), rho) for seed, (name, rho) in enumerate(rhos.items())}
    rules = [{"when": "> 0", "probability": t, "tolerance": 0.02} for t in (0.47, 0.9)]
    rules.append({"when": "> 1", "probability": 0.13, "tolerance": 0.01})
    loose = {"rhat_max": 1.2, "ess_bulk_min": 160, "ess_tail_min": 250, "mcse_ratio_max": 0.06}
    loose |= dict.fromkeys(expected.CHECKS, False) | {"decision": False}
    variants = [  # the limits of the run, of the parameters and of the second estimand
        ({}, {}, {}),
        ({"ess_tail_min": 900}, {"ess_tail_min": 500}, {}),
        ({}, {"ess_bulk_min": 700, "rhat_max": False}, {"rhat_max": 1.05}),
        ({"mcse_ratio_max": 0.04}, {}, {"mcse_ratio_max": 0.02}),
        ({"rhat_max": 1.02}, {"rhat_max": 1.002}, {"ess_bulk_min": 400}),
        ({"rhat_max": 1.03}, {"rhat_max": 1.2}, {"ess_bulk_min": 400, "rhat_max": 1.008}),
        ({"decision": True}, {}, {}),
    ]
    with record.each("Lengths and names", source=FORMULA) as each:
        for number, (of_run, of_parameters, own) in enumerate(variants, 1):
            blocks = [
                {"id": "q4", "expression": "q1 + q3", "success": rules},
                {"id": "q5", "expression": "-q1", "criteria": own},
            ]
            written = {"format": 1, "study": {"protocol": "P"}, "criteria": loose | of_run}
            written |= {"parameters": {"criteria": of_parameters}, "estimands": blocks}
            derived = x["q1"] + x["q3"], -x["q1"]
            quantities = [*map(Quantity, ("q4", "q5"), derived, blocks, strict=True)]
            fit = Fit(
                [*quantities, *map(Quantity, x, x.values(), strict=True)],
                loose | of_run,
                of_parameters,
            )
            path = write_toml(tmp_path / "plan.toml", written)
            result, blinded = (cq.assess(x, path, blinded=choice) for choice in (False, True))
            each.equal(f"Plan {number}", advised(result), two_digits_up(fit.length()))
            doubled = 200 * 2 ** np.ceil(np.log2(fit.length(blinded=True) / 200))
            each.equal(f"Plan {number}, blinded", advised(blinded), doubled)
            for problem in blinded.problems:  # which is worst would say something of an effect
                named = re.findall(r"q\d", problem.headline)
                in_order = sorted(named, key=["q4", "q5", *x].index)
                each.equal("Blinded order", named, ... if "ESS" in problem.detail else in_order)
            failed = fit.failures()
            for names in (["rhat"], ["ess_bulk", "ess_tail"], ["mcse_ratio"]):
                own = sorted((f for f in failed if f["criterion"] in names), key=expected.shortfall)
                named = list(dict.fromkeys(one["subject"] for one in own[::-1]))
                said = [
                    [re.findall(r"q\d", one.headline), {*re.findall(r"q\d|bulk|tail", one.detail)}]
                    for one in result.problems
                    if own and holds(one.detail, [own[-1]["observed"], own[-1]["limit"]])
                ]
                worst = {*named[: names != ["mcse_ratio"]]}
                worst |= {
                    part for one in own[-1:] for part in re.findall("bulk|tail", one["criterion"])
                }
                each.equal(names, said, [[named[: 3 if named[4:] else 4], worst]] if own else [])

    with record.each("Slow below 0.02 per draw, if ten times as long", source=SPEC) as each:
        for rho, factor, is_slow in ((0.975, 10.5, True), (0.975, 9.5, False), (0.97, 10.5, False)):
            y = inputs.ar1(1, (4, 1000), rho)
            share = min(cq.ess(y), cq.ess(y, "tail")) / y.size
            each.equal(
                "ESS per draw", 0.01 < share < 0.02 if rho > 0.97 else 0.02 < share < 0.03, True
            )
            least = factor * cq.ess(y) / 1.25
            limits = f"rhat_max = false\ness_tail_min = false\ness_bulk_min = {least}"
            result = cq.assess({"a": healthy(draws=1000), "y": y}, plan(NO_CHECKS, limits))
            each.equal(factor, "draws of y move very slowly" in " ".join(result.advice), is_slow)


@family.oq(3, "CRI-08", "CRI-01")
def test_marginal_among_many(record):
    """Whether an R-hat is marginal depends on how many quantities are assessed.

    Objective: estimands count and excluded parameters do not; a clear failure is the one named.
    Input: one variable that chance explains among N quantities, but not among N − 1.
    """
    x = healthy(11, 5, 200) + 0.36 * np.eye(5, 1)
    rhat, size = cq.rhat(x), min(cq.ess(x), cq.ess(x, "tail"))
    enough = next(n for n in range(1, 40) if expected.settling_ess(rhat, 5, n) >= size)
    record.step(f"R-hat is {rhat:.4f} and the smaller ESS {size:.0f}, so N = {enough}.")
    draws = {"a": x, "y": healthy(19, 5, 200), "b": inputs.normal(14, (5, 200, enough - 2))}
    tables = NO_CHECKS, "rhat_max = 1.001", "[parameters]\nexclude = 'y'"
    results = [cq.assess(draws, plan(*tables, more)) for more in ("", estimand("y"))]
    observed = [finding(result, "rhat", "a").marginal for result in results]
    record.equal("Among N − 1, and N", observed, [False, True], source=FORMULA)
    headline = (
        cq.assess(draws | {"c": healthy(15, 5, 200) + np.eye(5, 1)}, results[1].plan)
        .problems[0]
        .headline
    )
    record.equal("Named", headline.endswith(" c."), True, source=SPEC)


@family.oq(4, "CRI-05", "CRI-08")
def test_the_warm_up_to_drop(record):
    """The advised warm-up is four times the longest opening seen.

    Objective: at least a tenth and at most half of a chain, on top of any that was dropped; and a
    rerun where the files mark their own warm-up.
    Input: chains of 200 draws, of which the second and third open far out for up to 30 draws.
    """
    with record.each("Rows to drop", source=FORMULA) as each:
        for seen, dropped, more in ((2, None, 20), (9, None, 36), (9, 15, 36), (30, None, 100)):
            x = healthy(draws=200 + (dropped or 0))
            kept = x[:, dropped:]
            kept[2, : seen + 1], kept[1, :3] = [*np.linspace(60, 30, seen), 0], [-60, -50, 0]
            result = cq.assess({"a": x}, warmup=dropped)
            observed = advised(result, r"(\d+) more draws"), advised(result, r"--warmup (\d+)")
            each.equal(f"{seen} seen, {dropped} dropped", observed, [more, more + (dropped or 0)])
        result = cq.assess(replace(cq.read_draws({"a": x}), marks_warmup=True))
        each.equal(
            "Marked",
            [advised(result, r"(\d+) more draws"), advised(result, r"up (\d+)")],
            [100, None],
        )


@family.oq(5, "CRI-03", "CRI-05", "CRI-09")
def test_what_the_checks_examine(record):
    """The checks examine each assessed quantity under its own name, and no other.

    Objective: a fault counts in an estimand alone, but not in a parameter that is excluded; its
    evidence is the same beside constant and undefined variables; its stretches are in results.json,
    and the variable that shows it gets a closer look.
    Input: a stuck and a coupled variable, among constant, undefined, slow and healthy ones.
    """
    sound = {f"slow{n}": inputs.ar1(n, (4, 200), 0.7 + n / 50) for n in range(1, 6)}
    stuck, coupled = healthy(6, 4, 200), healthy(7, 4, 200) + healthy(8, 1, 200)
    stuck[2, 100:125] = 0.1
    odd = {"constant": 0 * stuck, "missing": np.where(np.eye(4, 200), np.nan, coupled)}
    odd["infinite"], odd["below"] = (
        np.where(np.eye(4, 200), end, stuck) for end in (np.inf, -np.inf)
    )
    stretches = {"stuck_chain": [{"chain": 3, "first": 101, "last": 125}], "coupled_chains": []}

    def of(check, draws, *tables, **options):
        results = cq.assess(draws, plan(*tables), **options).to_dict()
        return next(one for one in results["findings"] if one["criterion"] == check), results

    with record.each("Findings", source=TRUTH, rel=1e-9) as each:
        for check, x in (("stuck_chain", stuck), ("coupled_chains", coupled)):
            alone, results = of(check, sound | {"x": x})
            wanted = {"status": "not met", "variables": ["x"], "stretches": stretches[check]}
            each.equal(check, alone, dict.fromkeys(alone, ...) | wanted)
            each.equal("Looked at first", results["posteriors"][0]["variable"], "x")
            each.equal("Among others", of(check, odd | sound | {"x": x})[0], alone)
            excluded = "[parameters]\nexclude = 'x'"
            each.equal("Excluded", of(check, {"x": x} | sound, excluded)[0]["status"], "met")
            found, _ = of(check, odd | {"x": x} | sound, excluded, estimand("x", id="e"))
            each.equal("As an estimand", found, alone | {"variables": ["e"], "reason": ...})
            found, _ = of(check, sound | {"x": x}, blinded=True)
            each.equal("Blinded", found, alone | {"observed": None, "reason": ..., "stretches": []})

    names = [
        "b",
        "b_sd",
        "B",
        "b[1]",
        "b[11]",
        "ab[1]",
        "m[1,2]",
        "m[2,1]",
        "m[1,11]",
        "c?",
        "cd",
        "n[1, 2]",
    ]
    draws = {name: healthy(chains=1, draws=4) for name in names}
    with record.each("Names excluded", source=SPEC) as each:
        for pattern, matched in {
            "b": "b b[1] b[11]",
            "b[1]": "b[1]",
            "b*": "b b_sd b[1] b[11]",
            "*b": "b b[1] b[11] ab[1]",
            "m[ *, 1 ]": "m[2,1]",
            "m[1,*]": "m[1,2] m[1,11]",
            "c?*": "c?",
            "n[1,2]": "n[1, 2]",
        }.items():
            result = cq.assess(draws, plan(f"[parameters]\nexclude = ['zz', '{pattern}']"))
            each.equal(pattern, " ".join(result.to_dict()["excluded"]), matched)


@family.oq(6, "CRI-10")
def test_when_draws_count_as_rounded(record):
    """Rounding is judged by the SD in steps, and by whether the step looks like a last digit.

    Objective: the limits are 1.25 steps, a step of 0.01, and four digits; each level of the plan
    can switch the check off; a tie on the margin is one within floating-point error.
    Input: values on grids of several steps, beside a variable of four or of many digits.
    """
    z = healthy(draws=200)
    narrow, wide = (np.rint(sd * z) for sd in (1.19, 1.27))
    record.between(
        "SDs in steps", [narrow.std(ddof=1), wide.std(ddof=1)], 1.15, 1.35, source=Source.INPUT
    )
    many, few = healthy(2, draws=200), np.rint(1000 * healthy(2, draws=200)) / 1000
    with record.each("Flagged", source=SPEC) as each:
        for name, (x, beside, flagged) in {
            "Below 1.25 steps": (narrow / 100, many, True),
            "Above": (wide / 100, many, False),
            "Steps of 0.02": (narrow / 50, many, False),
            "Negative, of five digits": (-3 * (10_010 + narrow), many, True),
            "Of four digits": (3 * (9_990 + narrow), many, False),
            "Years, beside few digits": (1_010 + narrow, few, True),
            "Years, beside five": (1_010 + narrow, few + 10, False),
            "Hundreds": (990 + narrow, few, False),
            "Tenths, beside few digits": (narrow / 10, few, True),
            "Tenths, beside many": (narrow / 10, many, False),
        }.items():
            found = findings(cq.assess({"b": beside, "x": x}, plan(NO_CHECKS)), "rounded_draws")
            each.equal(name, [one.subject for one in found], ["x"] * flagged)
        off = "criteria.rounded_draws = false"
        for tables, flagged in (
            ([estimand("x + 0.07")], ["effect", "x"]),
            ([estimand("x", off)], ["x"]),
            ([f"[parameters]\n{off}", estimand("x")], ["effect"]),
        ):
            found = findings(
                cq.assess({"x": narrow / 100}, plan(NO_CHECKS, *tables)), "rounded_draws"
            )
            each.equal("Switched off", [one.subject for one in found], flagged)
        rule = estimand("x", 'success = { when = "> 5", probability = 0.5 }')
        for offset, resolved in ((1e-7, False), (-1e-7, False), (1e-5, True), (-1e-5, True)):
            x = 5 + np.where(np.abs(z) < 0.8, offset, z)
            each.equal(
                offset, cq.assess({"x": x}, plan(NO_CHECKS, rule)).decisions[0].resolved, resolved
            )


@family.oq(7, "CRI-03", "CRI-04", "CRI-11", "BLD-01")
def test_excuses(record):
    """What excuses a constant, a missing chain or a missing record, and what does not.

    Objective: a chain moves if its log density does; the files' algorithm counts before the run
    record's, and that before the plan's; a withheld quantity fails above both 1.1 and its limit.
    Input: short runs, with one of these circumstances at a time.
    """
    x, last = healthy(1, 3, 20), np.eye(3, 1, -2)
    frozen, few = x * (1 - last), cq.read_draws({"a": x})

    def status(criterion, draws, planned="", declared="", subject=None):
        result = cq.assess(draws, plan("[sampling]", planned), studies.run(declared))
        return [one.status for one in findings(result, criterion, subject)]

    with record.each("Statuses", source=SPEC) as each:
        for others, excused in (
            ({"a": frozen, "b": x}, True),
            ({"a": frozen}, False),
            ({"a": x, "log-posterior": frozen}, False),
            ({"a": frozen, "lp__": x}, True),
        ):
            draws = replace(cq.read_draws({"k": 0 * x} | others), pure_hmc=True)
            wanted = "not applicable" if excused else "not assessable"
            each.equal(", ".join(others), status("rhat", draws, subject="k"), [wanted])
        draws = replace(
            cq.read_draws({"j": 0 * x, "k": 0 * x + last, "n": np.nan * x}), fixed=("k", "n")
        )
        wanted = ["not assessable", "not met", "not assessable"]
        each.equal("Marked as fixed, but not constant", status("rhat", draws), wanted)
        each.equal("Allowed", status("rhat", draws, "[parameters]\nconstant = ['k', 'n']"), wanted)

        for planned, declared, wanted in (
            ("chains = 3", "", []),
            ("draws = 70\niterations = 59\nthin = 3\n[criteria]", "", ["not assessable"]),
            ("draws = 57\niterations = 59\nthin = 3", "", []),
            ("chains = 2", "sampling.seeds = [1, 2, 3, 4]", ["not assessable"]),
            ("chains = 4", "deviations.warmup = 'Another matter'", ["not assessable"]),
        ):
            each.equal(planned, status("chains", few, planned, declared), wanted)

        alone = {"a": x[:1]}
        each.equal(
            "One, unplanned", status("chains", alone, "", "sampling.chains = 1"), ["not assessable"]
        )

        def stating(**settings):
            return replace(few, settings=replace(few.settings, **settings))

        for draws, planned, wanted in (
            (stating(algorithm="Slice"), "algorithm = 'NUTS'", "not applicable"),
            (stating(algorithm="NUTS"), "algorithm = 'Gibbs'", "not assessable"),
            (stating(algorithm="MCMC Bayesian Analysis"), "", "not applicable"),
            (stating(software="JAGS"), "software = 'Stan'", "not assessable"),
            (stating(software="PyMC"), "algorithm = 'Slice'", "not applicable"),
            (stating(options={"max_depth": 10.0}), "", "not assessable"),
            (replace(few, format="CODA"), "", "not applicable"),
            (studies.with_sampler({"a": x}, tree_depth=x), "algorithm = 'Gibbs'", "not assessable"),
            (studies.with_sampler({"a": x}, energy=x), "algorithm = 'Gibbs'", "not assessable"),
        ):
            each.equal(
                f"{draws.settings}, {planned}", status("divergences", draws, planned), [wanted]
            )
        stuck = studies.with_sampler({"a": x}, energy=frozen)
        each.equal("E-BFMI", status("ebfmi", stuck), ["met", "met", "not assessable"])
        each.equal(
            "Off", status("ebfmi", stuck, "[criteria]\nebfmi_min = false"), ["not applicable"] * 3
        )

        jam = np.eye(4, 1) * np.arange(200) > 99
        jammed = np.where(jam, 1.0, healthy(2, draws=200) > 0)
        draws = {"a": healthy(draws=200), "z": jammed}
        results = [cq.assess(draws, blinded=choice) for choice in (False, True)]
        results.append(
            cq.assess(
                draws | {"z": np.where(jam, 1, healthy(2, draws=200))},
                plan(estimand("a > 0", id="z")),
                blinded=True,
            )
        )
        observed = [finding(result, "stuck_chain").status for result in results]
        each.equal(
            "Stuck: open, withheld, only its namesake withheld",
            observed,
            ["not met", "met", "not met"],
        )
        order = inputs.uniform(1, (4, 200))
        flags = {share: order < 0.3 + share * np.eye(4, 1) for share in (0, 0.38, 0.4)}
        each.equal(
            "R-hat", [1.09 < cq.rhat(flags[0.38]) < 1.1, 1.1 < cq.rhat(flags[0.4]) < 1.11], [1, 1]
        )
        for share, limit, failed in (
            (0.38, 1.01, 0),
            (0.4, 1.01, 1),
            (0.4, 1.2, 0),
            (0.4, "false", 0),
        ):
            draws = {"a": healthy(draws=200), "sound": flags[0], "z": flags[share]}
            result = cq.assess(
                draws, plan(f"[parameters]\ncriteria.rhat_max = {limit}"), blinded=True
            )
            each.equal(
                [share, limit],
                [f.status for f in findings(result, "withheld")],
                ["not met"] * failed,
            )


@family.oq(8, "CRI-08", "SUP-03", "BLD-01")
def test_whom_a_note_names(record):
    """Notes, problems and advice name the quantities that they are true of.

    Objective: a heavy tail is one with k above 0.5; a remedy is for the largest R-hat; what is not
    met is told first; and a blinded report plots the ranks of a failing or the primary quantity.
    Input: variables named q1, q2 and so on, each with one trait.
    """
    z, u = healthy(draws=250), inputs.uniform(2, (4, 250))
    tails = {"q1": u**-0.45, "q2": u**-0.6}
    record.between(
        "Pareto k", list(map(pareto_khat, tails.values())), 0.4, 0.6, source=Source.INPUT
    )
    others = {"q3": u < 0.93, "q4": inputs.ar1(3, (4, 250), -0.95), "q5": 0 * z, "q6": z, "q7": z}
    tables = NO_CHECKS, "[parameters]\nconstant = ['q5', 'q6', 'q9']\nexclude = ['q7', 'q8']"
    result = cq.assess(tails | others, plan(*tables, *(estimand(name, id=name) for name in tails)))

    def named(text):
        return list(dict.fromkeys(re.findall(r"q\d", text)))

    with record.each("Names", source=TRUTH) as each:
        for topic, names in {
            "heavy tail": "q2",
            "capped ESS": "q4",
            "two-valued": "q3",
            "scope": "q7 q5",
            "plan entry": "q8 q9 q6",
        }.items():
            each.equal(topic, named(note(result, topic)), names.split())
        each.equal("Rarer value", holds(note(result, "two-valued"), [(u >= 0.93).sum()]), True)

        last, missing = np.eye(4, 1, -3), np.where(np.eye(4, 250, 6) * np.eye(4, 1, -1), np.nan, z)
        draws = {
            "q1": 0 * z,
            "q2": missing,
            "q3": z + np.linspace(0, 1, 250),
            "q4": z * (1 + 5 * last),
        }
        result = cq.assess(draws, plan(NO_CHECKS, "ess_bulk_min = false\ness_tail_min = false"))
        observed = [(problem.status, named(problem.headline)) for problem in result.problems]
        wanted = [("not met", ["q4", "q3"]), ("not assessable", ["q1"]), ("not assessable", ["q2"])]
        each.equal("Problems", observed, wanted)
        each.contains("The missing draw", result.problems[2].detail, "chain 2, draw 8")
        each.equal("Advice", named(" ".join(result.advice)), ["q4"])
        frozen = cq.assess({"q1": last + 0 * z})
        each.equal("Frozen apart", [advised(frozen), named(frozen.advice[0])], [None, ["q1"]])

        blocks = estimand("a", id="q1"), estimand("max(a, 0)", 'role = "co-primary"', id="q2")
        for b, name in ((healthy(2, draws=250) + last, "b"), (healthy(2, draws=250), "q2")):
            shown = cq.assess({"a": z, "b": b}, plan(NO_CHECKS, *blocks), blinded=True).ranks_shown
            each.equal("Ranks shown", shown.name, name)
        each.equal(
            "No ties", np.array_equal(np.sort(shown.values, None), np.arange(1, 1001) / 1001), True
        )
        each.equal("In order", shown.values[z <= 0].max() < shown.values[z > 0].min(), True)
        by_chain = [row[tied].mean() for row, tied in zip(shown.values, z <= 0, strict=True)]
        each.equal("Ties are broken at random", np.ptp(by_chain) < 0.07, True)


@family.oq(9, "DOC-02")
def test_numbers_as_printed(record):
    """Each kind of number is rounded as stated.

    Objective: three significant digits, a tenth of the spread, or all that were given; a share is 0
    or 1 only if it is; a length is rounded up.
    Input: values at which the form changes.
    """
    printed = {
        formatting.number: {0.0: "0", 0.19900454: "0.199", -109.33: "-109", 9.9996: "10.0"}
        | {123456.7: "123,457", 1234567: "1.23e6", 1.5e-5: "0.0000150", -1.5e-6: "-1.50e-6"}
        | {np.inf: "Inf", -np.inf: "-Inf", np.nan: "n/a", None: "n/a"},
        formatting.estimate: {(-109.3308, 1.28): "-109.3", (0.199, np.nan): "0.199"}
        | {(1e9 + 0.125, 0.02): "1,000,000,000.125", (0.19949, 5.0): "0.199"},
        formatting.against: {(2.5e9, 1.01): "2.50e9", (1e9 + 1, 1e9): "1,000,000,001.000"},
        formatting.probability: {0.12345678: "0.1235", 0.00001: "0.00001", 1: "1.0000"},
        formatting.percent: {0.9996: "99.96%", 0.004: "0.4%", 0.126: "13%", (0.126, 1): "12.6%"},
        formatting.exact: {1000.0: "1,000", 1.00125: "1.00125", 1234.5: "1234.5"},
        formatting.count: {1234.6: "1,235", (1, "chain"): "1 chain", (2, "fit"): "2 fits"},
        formatting.round_up: {8.1: 9, 99.5: 100, 100: 100, 100.1: 110, 1201: 1300, 1200: 1200},
        formatting.listing: {"a": "a", ("abc", 2): "a, b and c", ("abcd", 2): "a, b and 2 more"},
    }
    with record.each("Printed", source=FORMULA) as each:
        for function, texts in printed.items():
            for given, text in texts.items():
                each.equal(
                    given, function(*given) if isinstance(given, tuple) else function(given), text
                )


@family.oq(10, "CRI-08")
def test_which_remedy(record):
    """The way in which chains disagree decides the remedy.

    Objective: steady chains are in separate regions from a bulk R-hat of 1.1, and then get no
    length; chains that move slowly get only a length; a target rate of 0.999 is not raised again.
    Input: one variable with each pattern, under a limit on R-hat of its own; divergent runs.
    """
    z, last, trend = healthy(draws=200), np.eye(4, 1, -3), np.linspace(-0.5, 0.5, 200)
    runs = {
        "Apart": (z + 1.2 * last, "is steady", False),
        "Nearly apart": (z + 0.95 * last, "slow mixing explains", True),
        "Apart, and one drifts": (z + (2 + 1.6 * trend) * last, "slow mixing explains", True),
        "Wider": (z * (1 + last), "slow mixing explains", True),
        "Drifting more than apart": (z + trend + 0.4 * last, "drifting", True),
        "Apart more than drifting": (z + trend + 0.7 * last, "slow mixing explains", True),
        "Slow": (inputs.ar1(1, (4, 200), 0.6) + 0.7 * last, None, True),
        "Less slow": (inputs.ar1(1, (4, 200), 0.15) + 0.7 * last, "slow mixing explains", True),
    }
    phrases = ("is steady", "slow mixing explains", "drifting")
    tables = (
        NO_CHECKS,
        "rhat_max = 9\ness_bulk_min = 1\ness_tail_min = 1",
        "[parameters.criteria]\nrhat_max = 1.01",
    )
    with record.each("Remedies", source=TRUTH) as each:
        for name, (x, words, has_length) in runs.items():
            result = cq.assess({"a": x}, plan(*tables))
            observed = [each for each in phrases if each in " ".join(result.advice)]
            each.equal(
                name, [observed, bool(advised(result))], [[words] if words else [], has_length]
            )
        draws = studies.with_sampler({"a": z}, divergent=z > 2, energy=z)
        for target in (0.998, 0.999):
            own = replace(draws, settings=replace(draws.settings, options={"adapt_delta": target}))
            said = cq.assess(own, plan(NO_CHECKS)).advice[0]
            each.equal(said, ["Raise" in said, str(target) in said], [target < 0.999, True])
        found = finding(cq.assess({"a": z}, plan(NO_CHECKS, "[sampling]\nchains = 7")), "chains")
        each.equal(
            found.reason, [found.observed, found.limit, holds(found.reason, [7, 4])], [4, 7, True]
        )


@family.oq(11, "CRI-08", "CRI-05", "CRI-07", "BLD-01")
def test_the_right_one_of_several(record):
    """Where several quantities, rules or chains qualify, each sentence takes the right one.

    Objective: the number is the largest or smallest of all, whichever comes first or last, and a
    blinded report tells nothing by its order or its rounding.
    Input: pairs that differ in one respect, in both orders.
    """
    z, u, last = healthy(draws=200), inputs.uniform(2, (4, 200)), np.eye(4, 1, -3)
    only_rhat = NO_CHECKS, "ess_bulk_min = false\ness_tail_min = false\nmcse_ratio_max = false"
    stuck = {"b": healthy(3, draws=200), "a": healthy(4, draws=200)}
    stuck["b"][0, 50:150], stuck["a"][1, 50:65], stuck["a"][2, 100:115] = 0.1, 0.2, 0.3
    slow = {"q1": inputs.ar1(1, (4, 200), 0.99), "q2": inputs.ar1(2, (4, 200), 0.5)}
    blocks = [
        estimand("z", f"success = {{ when = '> {n}', {rule}, tolerance = 0.001 }}", id=f"e{n}")
        for n in (0, 1)
        for rule in [f"probability = {(z > n).mean() + 0.02:.3f}"]
    ]
    with record.each("In either order", source=TRUTH) as each:
        for step in (1, -1):

            def assess(draws, *tables, step=step, **options):
                return cq.assess(dict([*draws.items()][::step]), plan(*tables), **options)

            said = note(assess({"a": u < 0.1, "b": u < 0.4}), "two-valued")
            each.equal(said, holds(said, [(u < 0.1).sum()]), True)
            said = assess(slow, NO_CHECKS, "rhat_max = false").advice[0]
            each.contains("Slowest", said, "q1", "slowly")
            for blinded, names in ((False, "ba"), (True, "ab")):
                result = assess(stuck, blinded=blinded)
                each.equal("Stuck", finding(result, "stuck_chain").variables, [*names])
            result = assess({"q1": z + last, "q2": z + 2 * last}, *only_rhat, blinded=True)
            each.equal(
                "Blinded", [q.name for q in result.parameters_worst_first], ["q1", "q2"][::step]
            )
            both, *alone = (
                cq.assess({"z": z}, plan(*only_rhat, "rhat_max = false", *own))
                for own in (blocks[::step], blocks[:1], blocks[1:])
            )
            each.equal("Length", advised(both), max(map(advised, alone)))
            pattern = r"open, ([\d,]+)"
            lengths = [advised(result, pattern) for result in alone]
            each.equal("Last resort", advised(both, pattern), max(lengths))

    with record.each("Beside others", source=TRUTH) as each:
        result = cq.assess(slow | stuck | {"k": 0 * z, "n": np.nan * z, "z": z})
        each.equal("Plotted", [q.name for q in result.worst_parameters], ["b", "q1", ..., ...])
        each.equal("Marked", [bool(q.marks) for q in result.worst_parameters][:2], [1, 0])
        result = cq.assess(slow | {"k": 0 * z, "n": np.nan * z}, plan(NO_CHECKS))
        each.equal("Plotted", len(result.worst_parameters), 2)
        sound = {f"z{n}": inputs.ar1(n, (4, 200), 0.8) for n in range(4)}
        result = cq.assess(sound | {"q4": inputs.ar1(3, (4, 200), -0.95)}, plan(NO_CHECKS))
        each.contains("Capped, but not plotted", note(result, "capped ESS"), "q4")
        draws = {"k": 0 * z, "n": np.nan * z, "j": 0 * z, "i": 0 * z, "z": z}
        each.equal("Plotted", [q.name for q in cq.assess(draws).worst_parameters], ["z"])

        held = np.repeat(healthy(5, draws=100), 2, axis=1)
        held[3, 20:120] = 0.1
        said = finding(cq.assess({"b": stuck["b"], "held": held}), "stuck_chain").reason
        each.contains("The longest usual stay", said, "at most 2 draws")
        early = replace(cq.read_draws({"y": z[:, 50:]}).groups[0], iterations=np.arange(150.0))
        fit = cq.read_draws(stuck)
        result = cq.assess(replace(fit, groups=(early, *fit.groups)), plan(estimand("y")))
        each.equal("In the third group", finding(result, "stuck_chain").variables, [*"ba"])
        tables = NO_CHECKS, "[parameters]\nexclude = 'z'"
        found = cq.assess({"x": np.rint(z) / 10, "z": z}, plan(*tables))
        each.equal("Digits, also of the excluded", findings(found, "rounded_draws"), [])
        own = ("criteria.rhat_max = 1.1", "criteria.rhat_max = false", "criteria.rhat_max = 1.2")
        blocks = (estimand("z", line, id=f" e{n} ") for n, line in enumerate(own))
        said = note(cq.assess({"z": z}, plan(*blocks)), "criteria")
        each.contains("Relaxed", said, "switched off", "e0, e1 and e2")
        draws = {"z": z}, plan("[sampling]\nalgorithm = 'NUTS'")
        record_of_run = studies.run("sampling.algorithm = 'Gibbs'", "deviations.thin = 'A'")
        result = cq.assess(*draws, record_of_run)
        listed = [setting.name for setting in result.settings if setting.needs_listing]
        each.equal("As run", [result.is_hamiltonian, listed], [False, ["algorithm", "thin"]])
        found = cq.assess({"x": inputs.cauchy(1, (4, 2000))}).parameters[0].posterior
        each.equal("Spread", found.spread, (found.upper - found.lower) / 2)

        energy = np.where(last, 0, slow["q1"])
        draws = studies.with_sampler(slow, divergent=u < 0.01, energy=energy)
        result = cq.assess(draws, plan(NO_CHECKS, "rhat_max = false"), warmup=20)
        observed = [problem.status for problem in result.problems]
        each.equal("Problems", observed, [*["not met"] * 3, "not assessable"])
        said = result.problems[0].headline
        each.equal(said, holds(said, [(u[:, 20:] < 0.01).sum(), 720]), True)

        x = z + 0.3 * last
        for offset, status, shown in ((-1e-6, "not met", 1), (1e-6, "met", 0)):
            limit = cq.rhat(x) + offset
            own = estimand("z + 9 * y", "criteria.rhat_max = false")
            tables = *only_rhat, f"rhat_max = {limit}"
            result = cq.assess({"x": x}, plan(*tables), blinded=True)
            observed = [result.status, result.to_dict()["extremes"]["rhat"] > limit]
            each.equal("Rounded, on its side of the limit", observed, [status, shown])
        draws = {"x": x, "z": z, "y": last + 0 * z}
        result = cq.assess(draws, plan(*tables, "[parameters]\nexclude = 'y'", own), blinded=True)
        each.equal("Of those judged", result.to_dict()["extremes"]["rhat"] < 1.1, True)

        x = np.where(np.abs(inputs.ar1(5, (4, 200), 0.95)) > 1.5, 3, 1) * z
        needed = expected.settling_ess(1.001, 4, 1) / min(cq.ess(x), cq.ess(x, "tail")) * 200
        result = cq.assess({"x": x}, plan(*only_rhat, "rhat_max = 1.001"))
        observed = [cq.ess(x, "tail") < 0.8 * cq.ess(x), advised(result)]
        each.equal("By the smaller ESS", observed, [True, two_digits_up(needed)])
        for limit, pattern in ((1.5, "agreement"), (1.01, "spread")):
            x = z * np.array([[1], [1.9], [0.45], [1]])
            found = cq.assess({"x": x}, plan(NO_CHECKS, f"rhat_max = {limit}")).parameters[0]
            observed = [found.disagreement.pattern, found.disagreement.spread.chain]
            each.equal("Under its own limit", observed, [pattern, 3])
