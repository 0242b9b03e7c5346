"""The parts of a study together.

Where a study has several grids, estimands, rules or imputations, each result must come from its own
and the plan's options must reach every one.
"""

import gzip
import re
import shutil
from dataclasses import replace

import numpy as np
from scipy import stats

import chainqual as cq

from .. import expected, inputs, studies
from ..evidence import Family, Source
from ..page.cells import holds
from ..reference import further
from ..rounding import two_digits_up
from ..sampler_files import write, write_coda
from ..studies import estimand, finding, findings, healthy, plan, run, write_table

family = Family("PRT", position=588)
SPEC, FORMULA, TRUTH = Source.SPECIFICATION, Source.CLOSED_FORM, Source.KNOWN_TRUTH
LOOSE = "[criteria]\nrhat_max = 1.5\ness_bulk_min = 5\ness_tail_min = 5\nmcse_ratio_max = 0.9"
SHAPE = (2, 50)


def models(*ids):
    return "\n".join(f'[[models]]\nid = "{id}"' for id in ids)


def centred(seed, mean=0.0, shape=SHAPE):
    x = inputs.normal(seed, shape)
    return x - x.mean() + mean


def rules(*events):
    return (
        "success = [" + ", ".join(f'{{ when = "{e}", probability = {t} }}' for e, t in events) + "]"
    )


@family.oq(1, "STU-01", "STU-04")
def test_where_each_fit_is(record, tmp_path):
    """Each model gets the fit that bears its id, or that the run record names.

    Objective: no other fit stands in for it, in a study or alone, and one fit is never used twice.
    Input: fits with means of 1 to 6 as files, packed files, subfolders and objects of a workspace.
    """

    def put(name, mean):
        return write_table(write(tmp_path / name, ""), {"b": centred(mean, mean)})

    def means(given, planned, *lines, **options):
        recorded = write(tmp_path / "run.toml", "\n".join(["format = 1", *lines]))
        results = cq.assess(given, planned, recorded, **options).to_dict()
        fits = [
            own for fit in results.get("fits", [results]) for own in fit.get("imputations", [fit])
        ]
        return [
            round(fit["quantities"][0]["mean"], 6) if "quantities" in fit else None for fit in fits
        ]

    folder, three, two = tmp_path / "fits", plan(models("a", "a.1", "ab")), plan(models("a", "b"))
    for mean, name in enumerate(("fits/A.CSV", "fits/a.1/draws.csv", "x/ab.csv", "x/b.csv"), 1):
        put(name, mean)
    (folder / "ab.csv.gz").write_bytes(gzip.compress((tmp_path / "x" / "ab.csv").read_bytes()))
    write(folder / "a.log", "Done")
    with record.each("Means", source=Source.INPUT) as each:
        each.equal("By id", means(folder, three), [1, 2, 3])
        each.equal("Alone", means(folder, three, model="a.1"), [2])
        each.equal("Alone, by its folder", means(folder / "a.1", three, model="ab"), [2])
        elsewhere = r"fits.a.draws = 'x\b.csv'"
        each.equal("Recorded", means(folder, three, elsewhere), [4, 2, 3])
        each.equal("Recorded, alone", means(folder, three, elsewhere, model="a"), [4])
        each.equal(
            "Given",
            means({"a": folder / "a.1"}, two, elsewhere, "fits.b.draws = 'x/ab.csv'"),
            [2, 3],
        )
        each.equal("Missing", means(folder, two), [1, None])
        each.equal("The only model", means(tmp_path / "x" / "b.csv", plan(models("a"))), [4])
        for mean, name in enumerate(("mi/imp9/d.csv", "mi/imp10.csv", "mi/imp11/d.csv"), 4):
            put(name, mean)
        write(tmp_path / "mi" / "fit.R", "")
        each.equal(
            "Imputations", means(tmp_path / "mi", plan(models("mi"), "imputations = 3")), [4, 5, 6]
        )

        draws = cq.read_draws({"b": centred(1, 0, (4, 50))})
        stacked = replace(draws, settings=replace(draws.settings, warmup=(5, 5, 6, 7)))
        found = cq.assess(stacked, plan("[sampling]\nwarmup = 5", models("mi"), "imputations = 2"))
        deviations = found.to_dict()["fits"][0]["deviations"]
        each.equal("Stacked, with their settings", [row["actual"] for row in deviations], [[6, 7]])

        workspace = studies.DATA / "r_objects" / "laid_out.rds"
        objects = "fits.a.object = 'one_nimble_chain'", "fits.b.object = 'axes'"
        first = round(1.1 + 6.5 / 1024, 6)
        each.equal("Objects", means(workspace, two, *objects), [first, round(first + 0.5, 6)])
        observed = means(workspace, two, *objects, model="a", object="axes")
        each.equal("--object overrides the record", observed, [round(first + 0.5, 6)])
        write_coda(folder, centred(5, 5)[..., None], ["b"], "xindex.txt", "xchain{}.txt")
        recorded = write(tmp_path / "run.toml", "format = 1\nfits.b.draws = 'fits/xindex.txt'")
        each.equal("Unused", cq.assess(folder, two, recorded).unused, ["a.1", "a.log", "ab.csv.gz"])
        x, k = centred(1), np.ones(SHAPE)
        for what, a, b in (
            ("Constants", {"k": k}, {"k": k}),
            ("One variable", {"b": x, "c": centred(2)}, {"b": x, "c": centred(3)}),
            ("One draw", {"b": x}, {"b": x + np.eye(2, 50, 49)}),
        ):
            each.equal(f"{what} in common", len(means({"a": a, "b": b}, two)), 2)

    long = centred(1, 0, (2, 220))
    late = plan("analyses = ['early', 'late']", models("a", "b"), "analyses = 'late'")
    shutil.copy(folder / "A.CSV", tmp_path / "x" / "b.txt")
    with record.each("Refusals", source=SPEC) as each:
        for words, given, planned, line, options in (
            ('no fit of the model "b"', folder, two, "", {"model": "b"}),
            ('no model "c"', folder, two, "", {"model": "c"}),
            ('no model "c"', {"a": x, "c": -x}, two, "", {}),
            ("not to have been run", folder, two, "fits.a.not_run = 'No.'", {"model": "a"}),
            ("planned for late", x, late, "analysis = 'early'", {"model": "b"}),
            ("no such file", tmp_path / "fist", two, "", {}),
            ("The plan has 2 models", workspace, two, "fits.a.same_data = true", {}),
            ("--model", folder / "A.CSV", two, "", {}),
            ("--object needs --model", workspace, two, "", {"object": "axes"}),
            ('[fits."a"]', {"a": workspace}, two, "", {}),
            ("could each be", tmp_path / "x", two, "", {}),
            ("thinn", folder, two, "deviations.thinn = 'To save space.'", {}),
            ("declared as 3", folder, two, "fits.a.sampling.chains = 3", {}),
            (
                "2 seeds for 3 chains",
                folder,
                two,
                "sampling.seeds = [1, 2]\nfits.a.sampling.chains = 3",
                {},
            ),
            ("The same draws", {"a": {"b": long}, "b": {"b": long[:, 9:]}}, two, "", {}),
            ("The same draws", {"a": {"b": x, "k": k}, "b": {"c": x[::-1]}}, two, "", {}),
        ):
            with each.refused(cq.ChainqualError, words):
                means(given, planned, line, **options)


@family.oq(2, "STU-05")
def test_several_grids_and_rules(record):
    """Each grid has a tipping point for each rule of each estimand.

    Objective: its axis is its first key of distinct numbers, in numerical order, and a value
    without a fit is passed over.
    Input: a grid of 20, 5, 10, −1 and 7 beside three other keys; one of two values; one without
    numbers; and one with a single fit.
    """
    grids = {
        "g{w}": "{ arm = ['a', 'b', 'c', 'd', 'e'], n = [1, 1, 2, 3, 4], "
        "w = [20, 5, 10, -1, 7], v = '1:5' }",
        "h{v}": "{ v = [2.0, 0.25] }",
        "t{arm}": "{ arm = ['a', 'b'] }",
        "u{v}": "{ v = [1, 2] }",
    }
    blocks = [f"{models(id)}\nfor_each = {values}" for id, values in grids.items()]
    blocks.append(estimand("b", f"model = {[*grids]}", rules(("> 0", 0.5), ("> 20", 0.6)), id="up"))
    blocks.append(estimand("-b", "model = 'g{w}'", rules(("> -50", 0.5)), id="down"))
    means = {
        "g-1": -10,
        "g5": 10,
        "g10": 30,
        "g20": 60,
        "h0.25": 10,
        "h2": -10,
        "ta": -10,
        "tb": 10,
        "u1": 10,
    }
    fits = {id: {"b": centred(seed, mean)} for seed, (id, mean) in enumerate(means.items())}
    found = cq.assess(fits, plan(LOOSE, *blocks)).to_dict()["tipping"]
    wanted = [
        ("g{w}", "w", "up", "P(up > 0) > 0.5", [[-1, 5]], [], ...),
        ("g{w}", "w", "up", "P(up > 20) > 0.6", [[5, 10]], [], ...),
        ("g{w}", "w", "down", "P(down > -50) > 0.5", [[10, 20]], [], ...),
        ("h{v}", "v", "up", "P(up > 0) > 0.5", [[0.25, 2]], [], ...),
        ("h{v}", "v", "up", "P(up > 20) > 0.6", [], [], ...),
    ]
    keys = ("grid", "key", "estimand", "rule", "between", "open_at", "reason")
    with record.each("Tipping points", source=TRUTH) as each:
        each.equal("tipping", found, [dict(zip(keys, row, strict=True)) for row in wanted])
        fits["g5"] = fits["g5"] | {"k": np.ones(SHAPE)}
        near = centred(20) - np.median(centred(20))
        wide = plan(
            LOOSE,
            *blocks[:-2],
            estimand("b", "model = 'g{w}'", rules(("> 0", "0.5, tolerance = 0.3"))),
        )
        result = cq.assess(fits | {"g10": {"b": near}}, wide)
        observed = [
            result.fits["g10"].status,
            *map(result.to_dict()["tipping"][0].get, ("between", "open_at")),
        ]
        each.equal("Not assessable, and at its threshold", observed, ["met", [[-1, 20]], [5, 10]])
        few = cq.assess({id: fits[id] for id in ("g-1", "g10")}, plan(LOOSE, *blocks))
        each.equal("Without a fit", few.tipping[0].absent, [5, 7, 20])
        each.contains("Words", found[1]["reason"], "holds at w = 10", "no fit at w = 7")


@family.oq(3, "EST-04", "STU-01")
def test_several_estimands_across_models(record):
    """Every fit that any estimand joins counts, and no other.

    Objective: for its own status, and for shared randomness in any pair, chain, operand or element;
    the rules are those of the analysis; and the study names each failing model under its status.
    Input: four models, with an estimand of the first two and one of the last three operands.
    """
    spanning = [
        estimand("a::x - b::x", id="first"),
        estimand("b::y + c::x + mean(c::p)", id="last"),
    ]
    planned = plan(LOOSE, "[parameters]\nexclude = 'p'", models(*"abcd"), *spanning)
    shape, wide = (2, 100), (2, 100, 40)
    sound = {
        id: {
            "x": centred(n, 0, shape),
            "y": centred(10 + n, 0, shape),
            "p": inputs.normal(20 + n, wide),
        }
        for n, id in enumerate("abcd")
    }

    def outcome(criterion, **changes):
        result = cq.assess({id: fit | changes.get(id, {}) for id, fit in sound.items()}, planned)
        return result, [one.status for one in findings(result.across, criterion)]

    apart, constant = {"z": centred(30, 0, shape) + 9 * np.eye(2, 1)}, {"z": np.ones(shape)}
    noise, only_sixth = sound["b"]["y"], np.arange(40) == 5
    with record.each("Findings", source=TRUTH) as each:
        for changes, wanted in (
            ({"d": apart}, []),
            ({"a": constant}, ["not assessable"]),
            ({"a": constant, "c": apart}, ["not met"]),
        ):
            result, observed = outcome("source_fits", **changes)
            each.equal(f"With {[*changes]} failing", observed, wanted)
        observed = [(p.status, re.findall("“(.)”", p.headline)) for p in result.problems]
        each.equal("Problems", observed, [("not met", ["c"]), ("not assessable", ["a"])])
        for what, changes, wanted in (
            ("Not joined", {"a": {"x": sound["c"]["x"] + 1}, "d": {"y": noise + 1}}, "met"),
            ("The second estimand", {"c": {"x": 1 - noise}}, "not met"),
            (
                "The mean",
                {"c": {"p": sound["c"]["p"] + noise[..., None] * (np.arange(40) % 5 > 0)}},
                "not met",
            ),
            (
                "An element",
                {"c": {"p": np.where(only_sixth, noise[..., None] / 99, sound["c"]["p"])}},
                "not met",
            ),
        ):
            each.equal(what, outcome("coupled_chains", **changes)[1], [wanted])
        for seeds, wanted in (([(8, 1), (7, 2)], "not met"), ([(7, 3), (8, None)], "met")):
            fits = {id: cq.read_draws(fit) for id, fit in sound.items()}
            for id, own in (("b", [(8, None), (7, 2)]), ("c", seeds)):
                pairs = zip(fits[id].chains, own, strict=True)
                fits[id] = replace(
                    fits[id], chains=tuple(replace(c, seed=s, stream=n) for c, (s, n) in pairs)
                )
            each.equal(
                seeds, finding(cq.assess(fits, planned).across, "coupled_chains").status, wanted
            )
        stuck = np.where(np.eye(2, 1) * np.arange(100) > 60, 0.1, sound["c"]["x"])
        fits = {"a": {"x": stuck, "y": noise}, "b": {"x": 0 * stuck, "y": sound["a"]["y"]}}
        rule = "success = [{ when = '> 0', probability = 0.9, analysis = 'x' }, "
        rule += "{ when = '> 1', probability = 0.8, analysis = 'y' }]"
        own = plan(
            LOOSE, "[parameters]\nexclude = 'x'", models(*"ab"), estimand("a::x - b::x", rule)
        )
        results = cq.assess(fits, own, run("analysis = 'y'")).to_dict()
        failed = [one["criterion"] for one in results["findings"] if one["status"] == "not met"]
        each.equal(
            "A stuck estimand", [results["status"], "stuck_chain" in failed], ["not met", True]
        )
        each.equal("Rules", [one["threshold"] for one in results["decisions"]], [0.8])
        results = cq.assess(fits, own, run("blinded = true")).to_dict()
        hidden = [results["decisions"], results["posteriors"], results["quantities"][0]["mean"]]
        each.equal("Blinded by the run record", hidden, [[], [], None])


def shortest(x, level):
    ordered, width = np.sort(x, axis=None), round(level * x.size)
    first = np.argmin(ordered[width:] - ordered[:-width])
    return [ordered[first], ordered[first + width]]


@family.oq(4, "SUP-05", "STU-04", "EST-04")
def test_reporting_reaches_every_part(record):
    """HPD intervals and further tables, for each kind of quantity.

    Objective: each interval is at its estimand's level; each row of a table is of its own quantity
    and chain; the multivariate PSRF is of every assessed parameter that varies.
    Input: skewed draws with negative means, in two models, across them, and in two imputations.
    """
    tables = [
        "geweke",
        "gelman_rubin",
        "autocorrelation",
        "heidelberger_welch",
        "multivariate_psrf",
    ]
    planned = plan(
        f"[reporting]\ninterval = 'hpd'\nsupplementary = {tables}",
        "[parameters]\nexclude = 'y'\n" + models("a", "b", "mi") + "\nimputations = 2",
        estimand("-3 * x", "model = ['a', 'mi']\ncredible_level = 0.6", id="x"),
        estimand("a::x - b::x", "credible_level = 0.7"),
    )
    a, b, *imputed = ({"x": inputs.exponential(seed, (3, 60))} for seed in range(4))
    p = inputs.normal(5, (3, 60, 5)) - 2
    results = cq.assess(
        {"a": a | {"y": b["x"], "k": 0 * a["x"], "p": p}, "b": b, "mi": imputed}, planned
    ).to_dict()
    first, second, pooled = results["fits"]
    with record.each("Intervals and tables", source=FORMULA, rel=1e-9) as each:
        for found, x, level in (
            (first, -3 * a["x"], 0.6),
            (second, b["x"], 0.95),
            (results, a["x"] - b["x"], 0.7),
            (pooled, -3 * np.array([fit["x"] for fit in imputed]), 0.6),
            (pooled["imputations"][1], -3 * imputed[1]["x"], 0.6),
        ):
            observed = [
                found["posteriors"][0][k] for k in ("interval", "level", "lower", "upper", "median")
            ]
            each.equal("Interval", observed, ["hpd", level, *shortest(x, level), np.median(x)])
        known = {("x", "estimand"): -3 * a["x"], ("x", "parameter"): a["x"]}
        known |= {(f"p[{n + 1}]", "parameter"): p[..., n] for n in range(5)}
        wanted = {name: [] for name in tables}
        for who in ({key: one[key] for key in ("variable", "kind")} for one in first["posteriors"]):
            x = known[*who.values()]
            wanted["gelman_rubin"].append(who | vars(cq.gelman_rubin(x)) | {"reason": None})
            for number, chain in enumerate(x[:, None], 1):
                own, (z,) = who | {"chain": number, "reason": None}, cq.geweke(chain)
                wanted["geweke"].append(own | {"z": z, "p_value": 2 * stats.norm.sf(abs(z))})
                deviations = chain[0] - chain.mean()
                sums = np.correlate(deviations, deviations, "full")[59:]
                wanted["autocorrelation"].append(
                    own | {f"lag_{n}": sums[n] / sums[0] for n in (1, 5, 10, 50)}
                )
                test = {key: value[0] for key, value in vars(cq.heidelberger_welch(chain)).items()}
                test["half_width_over_mean"] = test["half_width"] / abs(test["mean"])
                test["half_width_over_sd"] = test["half_width"] / test["sd"]
                wanted["heidelberger_welch"].append(
                    own | {k: expected.finite(v) for k, v in test.items()}
                )
        estimate = further.multivariate_psrf([a["x"], *np.moveaxis(p, 2, 0)])
        wanted["multivariate_psrf"] = [
            {"parameters": 6, "estimate": float(estimate), "reason": None}
        ]
        each.equal("supplementary", first["supplementary"], wanted)
        each.equal("Of the mixture", "supplementary" in pooled, False)


def pool(fits, *tables, **options):
    planned = plan(*tables, models("mi"), f"imputations = {len(fits)}")
    return cq.assess(fits, planned, model="mi", **options)


@family.oq(5, "STU-04", "CRI-07", "CRI-10", "BLD-01")
def test_what_is_pooled_with_what(record):
    """Each rule and variable is pooled with its own, with equal weight, under its own limits.

    Objective: whatever the order of the columns and the length of the chains; ties, undefined
    values and withheld quantities count in whichever imputation they are.
    Input: 3 imputations of 50, 150 and 50 draws a chain, with two estimands and three rules.
    """
    b = [centred(1, 0.2), 2 * centred(2, 0.9, (2, 150)), centred(3, -0.4)]
    c = [centred(4, 10), centred(5, 30, (2, 150)), centred(6, 20)]
    fits = [{"b": b[0], "c": c[0]}, {"c": c[1], "b": b[1]}, {"b": b[2], "c": c[2]}]
    one = estimand("b", rules(("> 0", 0.6), ("< 1", 0.7)), "criteria.decision = false", id="one")
    other = estimand("c", rules(("> 25", 0.4)), "criteria.mcse_ratio_max = 0.5", id="other")
    results = pool(fits, LOOSE, one, other).to_dict()
    with record.each("Pooled values", source=FORMULA, rel=1e-10) as each:
        for row, x in zip(results["quantities"], (b, c, b, c), strict=True):
            mean = np.mean([own.mean() for own in x])
            variance = np.mean([np.mean((own - mean) ** 2) for own in x]) * 500 / 499
            wanted = [
                mean,
                variance**0.5,
                max(map(cq.rhat, x)),
                stats.sem([own.mean() for own in x]),
            ]
            each.equal(
                row["variable"], [row[k] for k in ("mean", "sd", "rhat", "mcse_mean")], wanted
            )
        stretched = np.concatenate([np.repeat(x, 300 // x.size) for x in b])
        each.equal("Median", results["posteriors"][0]["median"], np.median(stretched))
        events = [[x > 0 for x in b], [x < 1 for x in b], [x > 25 for x in c]]
        for found, own, threshold in zip(
            results["decisions"], events, (0.6, 0.7, 0.4), strict=True
        ):
            p, inside = np.mean([x.mean() for x in own]), sum(x.sum() for x in own)
            wanted = [p, threshold, p > threshold, min(inside, 500 - inside), [], None]
            keys = (
                "probability",
                "threshold",
                "success",
                "contrary_draws",
                "by_chain",
                "draws_needed",
            )
            each.equal(found["rule"], [found[key] for key in keys], wanted)
        pooled = ("mcse_ratio", "decision")
        observed = [
            (f["subject"], f["status"], f["limit"])
            for f in results["findings"]
            if f["criterion"] in pooled
        ]
        wanted = [
            ("one", "met", 0.9),
            ("one", "not applicable", 0.6),
            ("one", "not applicable", 0.7),
        ]
        each.equal(
            "Findings", observed, [*wanted, ("other", "not met", 0.5), ("other", "not met", 0.4)]
        )

        x = [np.abs(centred(seed)) + 0.1 for seed in (1, 2, 3)]
        x[2][:, ::3] = 0
        result = pool([{"b": own} for own in x], LOOSE, estimand("b", rules(("> 0", 0.95))))
        each.equal(
            "Ties in the last",
            holds(finding(result, "decision").reason, [1 - 0.34 / 3, 1, 0.95]),
            True,
        )
        sound = [{"b": centred(seed), "c": centred(seed + 5)} for seed in range(4)]
        for last, status in (
            (np.nan * x[0], "not assessable"),
            (x[0] + 9 * np.eye(2, 1), "not met"),
        ):
            result = pool(
                [sound[0], sound[1] | {"c": 0 * last}, sound[2], sound[3] | {"c": last}], LOOSE
            )
            observed = [row["status"] for row in result.to_dict()["quantities"]]
            each.equal("Failing in the last", [result.status, *observed], [status, "met", status])
            each.equal("Its problem", result.problems[0].status, status)
            said = f"{result.problems[0].headline} {result.problems[0].detail}"
            each.equal(said, holds(said, [2, 4, 2, 4, *[4] * (status == "not met")]), True)
        each.contains("Reason", finding(result, "rhat", "c").reason, "imputation 4")
        results = pool([*sound[:3], sound[3] | {"c": x[0] > 1}], LOOSE, blinded=True).to_dict()
        each.equal(
            "Withheld in the last", [results["withheld"], len(results["quantities"])], [["c"], 1]
        )
        each.equal(
            "Its imputations", {f["quantities"][0]["mean"] for f in results["imputations"]}, {None}
        )


def remedy(estimates, errors, target, draws):
    """The draws, or else the imputations, that bring the variance to two thirds of the target's."""
    number, of_chains, allowed = len(estimates), np.mean(np.square(errors)), target**2 / 1.5
    variance = max(np.var(estimates, ddof=1), of_chains) / number
    between = variance - of_chains / number
    if between <= allowed / 2:
        return "longer", two_digits_up(draws * (variance - between) / (allowed - between))
    return "imputations", two_digits_up(number * variance / allowed)


@family.oq(6, "STU-04", "CRI-08")
def test_the_remedy_for_a_pooled_error(record):
    """Longer chains are advised while the imputations take at most half of the variance allowed.

    Objective: the amount is that for the estimand furthest from its limit. For a decision, the
    interval must narrow to half its distance from the threshold, or to the tolerance.
    Input: 4 imputations whose means differ by a little more than their chains explain.
    """
    x = np.array([centred(seed) for seed in range(4)])
    errors, means = list(map(cq.mcse, x)), np.array([0, 7, -3, 4])
    means = means * np.sqrt(1.2 * np.mean(np.square(errors)) / means.var(ddof=1))
    x += means[:, None, None]
    fits, sd = [{"b": own, "c": centred(9 + n, n)} for n, own in enumerate(x)], x.std(ddof=1)

    def advised(*tables):
        found = re.findall(
            r"(longer|imputations): about ([\d,]+)", " ".join(pool(fits, *tables).advice)
        )
        return [(kind, int(number.replace(",", ""))) for kind, number in found]

    with record.each("Advice", source=FORMULA) as each:
        between = (np.var(means, ddof=1) - np.mean(np.square(errors))) / 4
        for kind, share in (("longer", 0.47), ("imputations", 0.53)):
            limit = np.sqrt(1.5 * between / share) / sd
            wanted = remedy(means, errors, limit * sd, 50)
            blocks = (
                estimand("c", "criteria.mcse_ratio_max = 0.42", id="c"),
                estimand("b", f"criteria.mcse_ratio_max = {limit}"),
            )
            each.equal(share, advised(LOOSE, *blocks), [(kind, wanted[1])])
        shares = (x > 0).mean(axis=(1, 2))
        errors = [
            np.sqrt(p * (1 - p) / cq.ess(1.0 * (own > 0), "mean"))
            for p, own in zip(shares, x, strict=True)
        ]
        for threshold, tolerance in ((0.42, 0.01), (0.52, 0.03), (0.52, 0.15)):
            block = estimand(
                "b",
                f"success = {{ when = '> 0', probability = {threshold}, tolerance = {tolerance} }}",
            )
            (found,) = pool(fits, LOOSE, block).to_dict()["decisions"]
            distance = max(abs(shares.mean() - threshold) / 2, tolerance)
            target = found["mcse"] * min(0.9, 2 * distance / np.ptp(found["interval"]))
            each.equal(
                [threshold, tolerance], advised(LOOSE, block), [remedy(shares, errors, target, 50)]
            )
        second = estimand("b", rules(("> 0", 0.1), ("> 0", 0.52)))
        wanted = advised(LOOSE, estimand("b", rules(("> 0", 0.52))))
        each.equal("The second rule", advised(LOOSE, second), wanted or "some advice")
        off = estimand(
            "b", "criteria = { decision = false, mcse_ratio_max = 0.03 }", rules(("> 0", 0.52))
        )
        each.equal(
            "A rule that is off",
            advised(LOOSE, off),
            [remedy(means, list(map(cq.mcse, x)), 0.03 * sd, 50)],
        )
        clear = estimand("b", rules(("> -9", 0.999)))
        lower = pool(fits, LOOSE, clear).decisions[0].interval[0]
        factor = 1.5 * ((1 - lower) / 0.001) ** 2
        each.equal(
            "No contrary draw", advised(LOOSE, clear), [("longer", two_digits_up(50 * factor))]
        )
        each.equal("While a chain fails, one length", len(advised(estimand("b"))), 1)

        for part, shared in ((0.12, False), (0.3, True)):
            common = part**0.5 * healthy(20, 2, 400)
            y = np.array([common + (1 - part) ** 0.5 * healthy(seed, 2, 400) for seed in range(4)])
            ratio = 4 * y.mean(axis=0).var() / y.var(axis=(1, 2)).mean()
            both = [{"b": own, "c": healthy(30 + n, 2, 400)} for n, own in enumerate(y)]
            result = pool(both, LOOSE, estimand("b"))
            observed = [ratio > 1.5, "same random" in studies.note(result, "sampler")]
            each.equal("Shared random numbers: above 1.5, noted", observed, [shared] * 2)


@family.oq(7, "STU-02", "PLN-04")
def test_what_is_inherited(record):
    """The settings, switches and estimands that a model takes from those above it.

    Objective: other software drops the version, algorithm and settings, and another length the
    draws; a criterion can be switched on again, or set to 0; the record's general settings hold
    only where a model plans as the study does.
    Input: a plan and a run record with every setting, and five models that each depart from them.
    """
    general = {"software": "JAGS", "version": "4", "algorithm": "Gibbs", "chains": 2}
    general |= {"iterations": 50, "draws": 100, "seeds": [1, 2], "initial_values": "Wide"}
    lines = [f"{key} = {value!r}" for key, value in general.items()] + ["settings.glm = 1"]
    own = {
        "same": "sampling = { software = 'jags', chains = 2 }\nanalyses = ['FINAL']",
        "sas": "sampling.software = 'SAS'\ncriteria = { stuck_chain = true, divergences_max = 0 }",
        "thinned": "sampling = { iterations = 100, thin = 2, seeds = [3, 4] }",
        "heir": "of = 'same'\nsampling.settings = { glm = 2, dic = 3 }\nanalyses = ['final', 'x']",
        "short": "sampling.iterations = 40",
    }
    planned = plan(
        "analyses = ['Final', 'x']\n[criteria]\nstuck_chain = false\ndivergences_max = false",
        "\n".join(["[sampling]", *lines]),
        *(f"{models(id)}\n{text}" for id, text in own.items()),
        estimand("same::b", id="alone"),
        estimand(
            "b", "model = 'same'\nsuccess = { when = '> 0', probability = 0.9, analysis = 'x' }"
        ),
    )
    recorded = run(
        "analysis = 'final'", "fits.short.sampling.software = 'rjags'", "[sampling]", *lines
    )
    fits = {id: {"b": centred(n)} for n, id in enumerate(own)} | {
        "short": {"b": centred(9, 0, (2, 40))}
    }
    fits["sas"] = studies.with_sampler(fits["sas"], divergent=np.eye(2, 50) > 0)
    found = {fit["model"]: fit for fit in cq.assess(fits, planned, recorded).to_dict()["fits"]}
    general |= {"glm": 1}
    of_software = dict.fromkeys(["version", "algorithm", "glm"])
    with record.each("Planned and actual settings", source=SPEC) as each:
        for id, (changed, not_recorded) in {
            "same": ({"software": "jags"}, {"software": None}),
            "sas": (of_software | {"software": "SAS"}, of_software | {"software": None}),
            "thinned": (
                {"iterations": 100, "thin": 2, "seeds": [3, 4]},
                {"iterations": None, "seeds": None},
            ),
            "heir": ({"software": "jags", "glm": 2, "dic": 3}, {"software": None, "glm": None}),
            "short": (
                {"iterations": 40, "draws": 80},
                of_software | {"software": "rjags", "iterations": None, "draws": 80},
            ),
        }.items():
            for key, wanted in (("planned", general | changed), ("actual", general | not_recorded)):
                observed = {row["setting"]: row[key] for row in found[id]["settings"] if row[key]}
                each.equal(f"{id}, {key}", observed, {k: v for k, v in wanted.items() if v})
        for id, statuses in {"same": ["not applicable"] * 2, "sas": ["not met", "met"]}.items():
            named = ("divergences", "stuck_chain")
            each.equal(
                id,
                [f["status"] for f in found[id]["findings"] if f["criterion"] in named],
                statuses,
            )
        names = [[row["variable"] for row in found[id]["quantities"]] for id in ("same", "heir")]
        each.equal("Estimands", names, [["alone", "effect", "b"], ["effect", "b"]])
        fits = {"a": {"x": centred(1), "y": centred(3)}, "low-dose": {"x": centred(2)}}
        planned = plan("[derived]\ny = '9 * x'", models(*fits), estimand("a::y - `low-dose`::y"))
        result = cq.assess(fits, planned)
        each.equal(
            "A variable, and a step",
            result.across.estimands[0].values,
            fits["a"]["y"] - 9 * centred(2),
        )
        jags = plan(
            "[sampling]\nsoftware = 'SAS'",
            models("a", "b"),
            "sampling.software = 'JAGS'",
            estimand("a::x - mean(b::x)"),
        )
        values = cq.assess({"a": fits["a"], "b": fits["low-dose"]}, jags).across.estimands[0].values
        each.equal("JAGS's array of one", values, centred(1) - centred(2))
        each.contains("Noted", studies.beside_status(result), "in place of", ": y.")


@family.oq(8, "STU-01", "STU-04", "CRI-08")
def test_whom_a_study_names(record):
    """A study's problems, advice and notes name the models and imputations that they are true of.

    Objective: the plan's steps come first, if a fit fails; a pooled result tells the problems of
    its worst imputation, and the notes of all.
    Input: six models, of which two fail, two were not run and one is missing; and 3 imputations.
    """
    ids, steps = [f"m{n}" for n in range(1, 7)], "[if_not_met]\nsteps = ['First', 'Second']"
    sound = {id: {"b": centred(n)} for n, id in enumerate(ids[:3])}
    fits = sound | {"m2": sound["m2"] | {"q1": np.ones(SHAPE), "y": centred(8)}}
    fits["m3"] = sound["m3"] | {"q2": np.full(SHAPE, np.nan)}
    across = [estimand(f"m1::b - {id}::b", id=f"q{id[1]}") for id in ("m2", "m5", "m6")]
    planned = plan(LOOSE, steps, "[parameters]\nexclude = 'y'", models(*ids), *across[1:])
    recorded = run("fits.m4.not_run = 'q7'", "fits.m5.not_run = 'q8'")
    results = cq.assess(fits, planned, recorded).to_dict()

    def named(*texts):
        return [" ".join(dict.fromkeys(re.findall(r"\b[mqy]\d?\b|First|Second", t))) for t in texts]

    with record.each("Names", source=TRUTH) as each:
        observed = [named(one["headline"], one["detail"]) for one in results["problems"]]
        each.equal("Problems", observed, [["m2 m3", "m2 q1"], ["m6", ""]])
        each.equal("Advice", named(*results["advice"]), ["First", "Second", "m2", "m3", "m6"])
        observed = named(*(note["text"] for note in results["notes"]))
        each.equal(
            "Notes", [text for text in observed if text], ["m4 q7", "m5 q8", "q5 q6", "m2 y"]
        )
        each.equal(
            "None fails", named(*cq.assess(sound, planned, recorded).to_dict()["advice"]), ["m6"]
        )

        each.equal(
            "One fit",
            cq.assess(fits["m2"], plan(LOOSE, steps)).to_dict()["advice"][:2],
            ["First", "Second"],
        )

        order = np.arange(100).reshape(SHAPE)
        variables = [{"b": centred(n), "c": centred(n + 3)} for n in range(3)]
        variables[0]["b"] += 0.5 * np.eye(2, 1)
        variables[1]["c"] += 1.0 * np.eye(2, 1)
        variables[2]["b"] += 0.7 * np.eye(2, 1)
        imputed = [
            studies.with_sampler(
                own, divergent=order < n, energy=centred(9), max_depth_hit=order < 7 * (n == 1)
            )
            for n, own in enumerate(variables)
        ]
        result = pool(imputed, LOOSE.replace("1.5", "1.03"), "divergences_max = 5", estimand("b"))
        said = [f"{problem.headline} {problem.detail}" for problem in result.problems]
        each.equal(
            said,
            [holds(said[0], [3, 3, 1, 2, 3, 2]), holds(said[1], [cq.rhat(variables[1]["c"])])],
            [1, 1],
        )
        each.equal("Advice", result.advice, result.imputations[1].advice)
        each.equal("Deep trees", holds(studies.note(result, "tree depth"), [7]), True)
        each.equal(
            "Divergences: most, all",
            [finding(result, "divergences").observed, result.divergences],
            [2, 3],
        )
        each.equal("Worst first", [q.name for q in result.parameters_worst_first], ["c", "b"])


@family.oq(9, "STU-01", "STU-02", "STU-04", "EST-04", "BLD-01")
def test_what_is_true_of_one_part_only(record):
    """What is true of one imputation, pair of fits or ancestor counts, wherever that stands.

    Objective: also when it is neither the first, the last nor the worst.
    Input: 3 imputations of which the second is odd and the third worst; an estimand of three
    models beside others; a model with three ancestors.
    """
    order, apart = np.arange(100).reshape(SHAPE), np.eye(2, 1)
    sound = [{"b": centred(n) + 0.4 * n * apart, "c": centred(n + 3)} for n in range(3)]

    def odd(c, *tables, **options):
        return pool([sound[0], sound[1] | {"c": c}, sound[2]], LOOSE, *tables, **options)

    with record.each("Imputations", source=TRUTH) as each:
        result = odd(order % 3 == 0, blinded=True)
        each.equal("Withheld", result.to_dict()["withheld"], ["c"])
        ranks = result.ranks_shown.values
        each.equal("Ranks", ranks.argsort(None), sound[2]["b"].argsort(None))
        each.equal("Worst", result.worst_fit.imputation, 3)
        result = odd(0 * order, "[parameters]\nconstant = 'c'")
        each.contains("Noted", studies.note(result, "scope"), "“c”")
        result = odd((-1) ** order + centred(7) / 9)
        each.contains("Capped", studies.note(result, "capped ESS"), " c ")
        result = odd(np.where(order == 5, np.inf, centred(7)))
        each.equal("Finite", [q.finite for q in result.parameters], [True, False])
        x = [np.abs(centred(seed)) + 0.1 for seed in (1, 2, 3)]
        x[1][:, ::3] = 0
        result = pool([{"b": own} for own in x], LOOSE, estimand("b", rules(("> 0", 0.95))))
        each.equal("Ties", np.round(result.decisions[0].tie_range, 3), [0.887, 1])

        draws = cq.read_draws({"b": centred(1, 0, (6, 50))})
        own = dict.fromkeys(("thin", "warmup", "iterations"), (1, 1, 2, 2, 3, 3))
        stacked = replace(draws, settings=replace(draws.settings, **own))
        tables = models("mi"), "imputations = 3"
        second = cq.assess(stacked, plan(*tables), model="mi").imputations[1]
        each.equal("Settings", [s.actual for s in second.settings if s.name in own], [2, 2, 2])
        with each.refused(cq.DrawsError, "3 imputations"):
            cq.assess(draws, plan("[sampling]\nchains = 1", *tables))

    shape = (2, 100)
    fits = {
        id: {"x": centred(n, 0, shape), "y": centred(n + 3, 0, shape)} for n, id in enumerate("abc")
    }

    def across(changes, *expressions, **options):
        blocks = (estimand(text, id=f"e{n}") for n, text in enumerate(expressions))
        changed = {id: fit | changes.get(id, {}) for id, fit in fits.items()}
        return cq.assess(changed, plan(LOOSE, models(*"abc"), *blocks), **options)

    with record.each("Across models", source=TRUTH, rel=1e-9) as each:
        coupled, twice = {"c": {"x": fits["a"]["x"] + 1}}, ("a::x + c::x", "a::y + c::y")
        for expressions in (["a::x + b::x + c::x"], twice, twice[::-1]):
            found = finding(across(coupled, *expressions).across, "coupled_chains")
            each.equal(expressions, found.status, "not met")
        alone, among = (
            finding(across(coupled, *own).across, "coupled_chains").observed
            for own in (twice[:1], [twice[0], "b::y + c::y"])
        )
        each.equal("Evidence, allowing for two pairs", among, alone - np.log10(2))
        result = across({"a": {"x": fits["a"]["x"] + 9 * apart}}, "a::x > b::x + 4", blinded=True)
        each.equal("Withheld", finding(result.across, "withheld").status, "not met")
        result = across({"b": {"x": fits["b"]["x"] + 9 * apart}}, blinded=True)
        each.equal("Ranks", [bool(fit.ranks_shown) for fit in result.fits.values()], [0, 1, 0])
        steps = "[derived]\nd = 'x + y'"
        blocks = estimand("a::d - b::d", id="e"), estimand("a::d > b::d + 99", id="p")
        results = cq.assess(fits, plan(LOOSE, steps, models(*"abc"), *blocks)).to_dict()
        size = min(cq.ess(fits[id][name], "tail") for id in "ab" for name in "xy")
        each.equal("A rare event, beside a difference", results["probabilities"][0]["ess"], size)
        strict = estimand("a::x - b::x", "criteria.ess_bulk_min = 9999")
        planned = plan(LOOSE, "[if_not_met]\nsteps = 'First'", models(*"abc"), strict)
        each.equal("Steps", cq.assess(fits, planned).to_dict()["advice"][0], "First")
        none = cq.assess({}, planned, run(*(f"fits.{id}.not_run = 'No.'" for id in "abc")))
        each.equal("No model was run", none.status, "not assessable")
        with each.refused(cq.PlanError, "success"):
            plan(models(*"ab"), estimand("a::x > b::x", rules(("> 0", 0.5))))
        blocks = estimand("y", id="e1"), estimand("x", id="e2")
        result = cq.assess(fits["a"], plan("[derived]\ny = '9 * x'", *blocks))
        each.contains("Overruled in the first", studies.beside_status(result), ": y.")

    planned = plan(
        "analyses = ['End', 'End 2']\n[sampling]\nchains = 2\niterations = 100\ndraws = 200",
        "settings.adapt_engaged = true",
        models("a") + "\nparameters.exclude = 'y'\nrole = 'PRIMARY'\nanalyses = ['end', 'end 2']",
        models("b") + "\nof = 'a'\nsampling.thin = 2",
        models("c") + "\nof = 'b'\nrole = 'sensitivity'",
        estimand("x", "role = 'primary'", id="e1"),
        estimand("x", "role = 'secondary'", id="e2"),
        "success = { when = '> 0', probability = 0.9, analysis = 'End' }",
    )
    result = cq.assess(fits, planned, run("analysis = 'END 2'"))
    with record.each("Ancestors", source=SPEC) as each:
        roles = [[e.role for e in fit.plan.estimands] for fit in result.fits.values()]
        each.equal("Roles", roles, [[r, "secondary"] for r in ("primary", None, "sensitivity")])
        found = result.to_dict()["fits"][2]
        each.equal("Excluded, and rules", [found["excluded"], found["decisions"]], [["y"], []])
        settings = {row["setting"]: row["planned"] for row in found["settings"]}
        each.equal("Planned", [settings["draws"], settings["adapt_engaged"]], [100, "true"])


@family.oq(10, "STU-04", "SUP-05")
def test_no_part_speaks_for_the_others(record):
    """Pooled parameters are ordered over all imputations, and a frozen chain gets no verdict.

    Objective: the order is not that of the worst imputation alone; Heidelberger and Welch's test
    calls a chain that it cannot judge neither stationary nor not.
    Input: two imputations with R-hat falling as b, d, c in the first, and only c raised in the
    second; and a fit whose second chain is constant.
    """
    first, second = ({name: centred(3 * n + k) for k, name in enumerate("bcd")} for n in (0, 1))
    for variables, name, shift in ((first, "b", 3), (first, "d", 1), (second, "c", 2)):
        variables[name] += shift * np.eye(2, 1)
    ranked = pool([first, second], "[criteria]\ness_bulk_min = false\ness_tail_min = false")
    order = [quantity.name for quantity in ranked.parameters_worst_first]
    record.equal("Worst first", order, ["b", "c", "d"], source=TRUTH)
    asked = plan("[reporting]\nsupplementary = 'heidelberger_welch'")
    rows = cq.assess({"b": centred(1) * np.eye(2, 1)}, asked).to_dict()["supplementary"]
    undefined = [row["stationary"] is None for row in rows["heidelberger_welch"]]
    record.equal("Without a verdict", undefined, [False, True], source=SPEC)
