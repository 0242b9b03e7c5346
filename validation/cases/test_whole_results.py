"""The results in full.

Every key of results.json and every cell of results.csv is worked out again from the draws, the plan
and the run record. In these runs no two values or limits are alike, and each criterion is met
somewhere and missed somewhere else. Only sentences are left to the other families.
"""

import csv
import hashlib
import io
import json
import re

import numpy as np

from .. import expected, inputs
from ..evidence import Family, Source
from ..expected import Fit, Quantity, heading, settings, worst
from ..page.cells import holds, numbers_in
from ..sampler_files import stan_text, write
from ..studies import command, write_table, write_toml

family = Family("RES", position=590)
COLUMNS = "variable kind chains draws mean sd median q2.5 q97.5 rhat rhat_bulk rhat_folded "
COLUMNS += (
    "rhat_split rhat_classic ess_bulk ess_tail mcse_mean mcse_sd mcse_ratio rarer_count status"
)
OF_STAN = {"acceptance": "accept_stat__", "step_size": "stepsize__", "tree_depth": "treedepth__"}
OF_STAN |= {"divergent": "divergent__", "energy": "energy__"}


def whole(record, what):
    return record.each(what, source=Source.REFERENCE, rel=1e-9)


def hold(each, arguments, results, rows=None):
    """`check` prints these results and rows, and its exit status follows from them."""
    run = command("check", *arguments, "--format", "json")
    found = json.loads(run.stdout)
    each.equal("results.json", found, results)
    each.equal("Exit status", run.exit_code, int(results["status"] != "met"))
    if rows:
        hold_rows(each, arguments, rows)
    return found


def hold_rows(each, arguments, rows):
    header, *body = csv.reader(io.StringIO(command("check", *arguments, "--format", "csv").stdout))
    cells = [[float(c) if re.match(r"-?\d", c) else c or None for c in row] for row in body]
    columns = [*(key for key in ("model", "imputation") if key in rows[0]), *COLUMNS.split()]
    each.equal("results.csv", [header, *cells], [columns, *([*map(r.get, columns)] for r in rows)])


def rule(when, **keys):
    return {"when": when, **keys}


def stan_fit(folder):
    """Five chains of 7 rows of warm-up and 161 draws. Returns the draws and the statistics."""
    shape, last = (5, 168), np.eye(5, 1, -4)
    order = np.arange(840).reshape(shape)
    stored = {
        "lp__": -20 + inputs.ar1(1, shape, 0.45),
        "a": 1 + inputs.normal(2, shape),
        "y_rep[1]": inputs.normal(3, shape) + 9 * last,
        "b": 2 + 3 * inputs.ar1(4, shape, 0.6),
        "k": np.full(shape, 7.0),
        "m[1,1]": np.ones(shape),
        "m[2,1]": inputs.normal(5, shape) + 0.3 * last,
        "z": inputs.bernoulli(6, shape, 0.3),
        "s": inputs.exponential(7, shape),
        "w": inputs.ar1(8, shape, 0.2) * (1 + 0.3 * last),
    }
    sampler = {
        "acceptance": inputs.uniform(9, shape),
        "step_size": inputs.uniform(10, shape) / 4,
        "tree_depth": 2 + inputs.integers(11, shape, 6),
        "divergent": 1 * np.isin(order, [6, 7, 200, 201, 400, 839]),
        "energy": np.vstack(
            [inputs.ar1(12 + k, (1, 168), r) for k, r in enumerate((0, 0.8, 0.2, 0.7, 0.4))]
        ),
    }
    header = {"num_warmup": 14, "num_samples": 322, "thin": 2, "max_depth": 6, "delta": 0.85}
    rows = np.dstack([stored["lp__"], *sampler.values(), *list(stored.values())[1:]]).tolist()
    dotted = [re.sub(r"[\[,]", ".", name).rstrip("]") for name in stored]
    columns = ["lp__", *OF_STAN.values(), *dotted[1:]]
    for number, own in enumerate(rows, 1):
        text = stan_text(own, columns, 7, id=number, seed=90 + number % 2, **header)
        write(folder / "fit" / f"out_{number}.csv", text)
    x = {name: values[:, 7:] for name, values in stored.items()}
    sampler = {name: values[:, 7:] for name, values in sampler.items()}
    return x, sampler | {"max_depth_hit": sampler["tree_depth"] >= 6}


ESTIMANDS = [
    {
        "id": "ratio",
        "expression": "exp(a / 4)",
        "credible_level": 0.9,
        "criteria": {"rhat_max": 1.03, "mcse_ratio_max": 0.02},
        "success": [
            rule("> 1", probability=0.7, name="clear", analysis="final"),
            rule("> 1", probability=0.5, name="clear", analysis="interim"),
            rule("<= 1.3", probability_below=0.52, purpose="futility"),
            rule("between 1 and 1.6", probability=0.66, tolerance=0.06),
            rule("< 99", probability=0.98),
        ],
    },
    {"id": "above", "expression": "b > 3"},
    {
        "id": "b",
        "expression": "b - y_rep[1] / 90",
        "criteria": {"ess_bulk_min": 150, "ess_tail_min": False, "decision": False},
        "success": [rule(">= 2", probability=0.51), rule("< -4", probability_below=0.2)],
    },
    {"id": "rare", "expression": "a + w > 4.6"},
    {"id": "never", "expression": "s < -b^2"},
]


@family.oq(1, "CRI-12", "CRI-01", "CRI-02", "CRI-03", "CRI-07", "PLN-04", "EST-03", "BLD-01")
def test_one_fit(record, tmp_path):
    """One fit, from CmdStan's files to its results.

    Objective: each number, name, limit and status is in its place, open and blinded, and each
    finding's reason quotes its own value and limit.
    Input: 5 chains of 161 draws of ten variables, under a plan with five estimands, seven rules and
    limits at three levels, and a run record.
    """
    x, sampler = stan_fit(tmp_path)
    criteria = {"rhat_max": 1.015, "ess_tail_min": 380, "mcse_ratio_max": 0.06}
    criteria |= {"divergences_max": 5, "ebfmi_min": 0.5, "chain_shape": False}
    own = {"rhat_max": 1.006, "ess_bulk_min": 350}
    planned = {"software": "CmdStan", "chains": 5, "warmup": 20, "iterations": 322, "seeds": 91}
    planned |= {"initial_values": "Dispersed"}
    options = {"adapt_delta": 0.9, "max_depth": 6, "metric": "dense_e"}
    plan = {
        "format": 1,
        "version": "2.1",
        "study": {"protocol": "P-7", "title": "Größe", "analyses": ["interim", "final"]},
        "sampling": planned | {"settings": options},
        "criteria": criteria,
        "parameters": {"exclude": ["y_rep"], "constant": ["k"], "criteria": own},
        "estimands": ESTIMANDS,
    }
    attempts = [
        {"description": "First", "outcome": "Diverged", "date": "2026-03-08"},
        {"description": "Second", "outcome": None, "date": None},
    ]
    declared, reasons = (
        {"initial_values": "Zero", "version": "2.39"},
        {"warmup": "Time", "thin": "Space"},
    )
    run = {"format": 1, "analysis": "final", "data_cutoff": "2026-03-01", "sampling": declared}
    run |= {"deviations": reasons, "attempts": [attempts[0], {"description": "Second"}]}
    arguments = [tmp_path / "fit", "--plan", write_toml(tmp_path / "plan.toml", plan)]
    arguments += ["--run", write_toml(tmp_path / "run.toml", run)]

    a, b, s, w, excluded = *(x[name] for name in "absw"), x.pop("y_rep[1]")
    computed = [(np.exp(a / 4), ()), (b > 3, [b]), (b - excluded / 90, ())]
    computed += [(a + w > 4.6, [a, w]), (s < -(b**2), [s, b])]
    quantities = [
        Quantity(block["id"], values, block, behind)
        for block, (values, behind) in zip(ESTIMANDS, computed, strict=True)
    ]
    fit = Fit(
        [*quantities, *map(Quantity, x, x.values(), strict=True)], criteria, own, "final", sampler
    )
    seeds = [91, 90, 91, 90, 91]
    read = {"software": "CmdStan", "version": "2.39.0", "algorithm": "NUTS", "chains": 5, "thin": 2}
    read |= {"warmup": 14, "iterations": 322, "draws": 805, "seeds": seeds}
    read |= {"adapt_delta": 0.85, "max_depth": 6}
    account = {
        **settings(planned | options | {"draws": 805}, read, declared, reasons),
        "chains": [
            {"chain": n, "label": str(n), "file": f"out_{n}.csv", "seed": seeds[n - 1], "stream": n}
            | {"rows_read": 168, "warmup_dropped": 7, "draws": 161, **statistics}
            for n, statistics in enumerate(fit.of_chains(), 1)
        ],
        "attempts": attempts,
        "excluded": ["y_rep[1]"],
        "input": {"format": "CmdStan CSV", "warmup_option": None, "same_data": False},
    }
    with whole(record, "Open") as each:
        results = heading(plan, run, "not met") | account | fit.results()
        found = hold(each, arguments, results, results["quantities"])
        for one in found["findings"]:
            if one["status"] in ("met", "not met") and one["criterion"] not in expected.CHECKS:
                each.equal(
                    one["reason"], holds(one["reason"], [one["observed"], one["limit"]]), True
                )
        reasons = [one["reason"] for one in found["findings"] if one["criterion"] == "decision"]
        for one, reason in zip(found["decisions"][:4], reasons, strict=False):
            observed = [holds(reason, [99, *one["interval"]]), "excludes" in reason]
            each.equal(reason, observed, [True, one["resolved"]])
        notes = {note["topic"]: note["text"] for note in found["notes"]}
        relaxed = [
            1.015,
            1.01,
            380,
            500,
            0.06,
            0.05,
            5,
            0,
            350,
            500,
            1.03,
            1.01,
            150,
            500,
            0.06,
            0.0136,
        ]
        each.equal("Relaxed", sorted(map(float, numbers_in(notes["criteria"]))), sorted(relaxed))
        each.equal("Deep trees", holds(notes["tree depth"], [sampler["max_depth_hit"].sum()]), True)
    with whole(record, "Blinded") as each:
        results = heading(plan, run, "not met", True) | account | fit.results(blinded=True)
        hidden = hold(each, [*arguments, "--blinded"], results, results["quantities"])
        sentences = [one["reason"] for one in hidden["findings"] if one["kind"] != "run"]
        each.equal("Numbers in reasons", set(numbers_in(" ".join(sentences))) - {"1"}, set())
        topics = {note["topic"] for note in hidden["notes"]}
        each.equal("Notes", topics, {"criteria", "deviation", "tree depth", "scope"})
    outcomes = {(one["criterion"], one["status"], one["marginal"]) for one in found["findings"]}
    both = {name for name, *_ in outcomes if {(name, "met", 0), (name, "not met", 0)} <= outcomes}
    wanted = {"rhat", "ess_bulk", "ess_tail", "mcse_ratio", "decision", "ebfmi"}
    record.equal("Both met and not met", both, wanted, source=Source.KNOWN_TRUTH)


GAP = {"id": "gap", "expression": "main::effect - other::b", "credible_level": 0.8}
GAP |= {"criteria": {"ess_tail_min": 44}, "success": [rule("> 0", probability=0.6)]}
EFFECT = {"id": "effect", "model": "main", "expression": "2 * b", "criteria": {"ess_bulk_min": 33}}
EFFECT |= {"success": [rule("> 0", probability=0.7), rule("> 9", probability=0.8, analysis="late")]}
SCALE = {"id": "scale", "model": ["other", "w_{w}"], "expression": "log(s)"}
LARGER = {"id": "larger", "expression": "main::b > other::b"}
STUDY = {
    "format": 1,
    "study": {"protocol": "P-8", "analyses": ["early", "late"]},
    "sampling": {"software": "JAGS", "algorithm": "Gibbs", "chains": 2, "warmup": 500}
    | {"settings": {"glm": "on", "adapt": 100}},
    "criteria": {"rhat_max": 1.2, "ess_bulk_min": 21, "ess_tail_min": 22, "mcse_ratio_max": 0.3},
    "parameters": {"exclude": ["y"], "criteria": {"ess_tail_min": 23, "rhat_max": 1.21}},
    "estimands": [EFFECT, SCALE, GAP, LARGER],
    "models": [
        {"id": "main", "label": "Main", "role": "primary", "prior": "Vague"}
        | {"criteria": {"ess_tail_min": 24, "stuck_chain": False}}
        | {"parameters": {"criteria": {"rhat_max": 1.25}}}
        | {"sampling": {"warmup": 600, "settings": {"adapt": 200}}},
        {"id": "w_{w}", "of": "heir", "prior": "Weight {w}", "for_each": {"w": [0.5, 2, 3]}}
        | {"criteria": {"mcse_ratio_max": 0.04, "rhat_max": 1.31}},
        {"id": "heir", "of": "main", "role": "sensitivity", "sampling": {"chains": 3}}
        | {"criteria": {"rhat_max": 1.3, "ess_tail_min": 25}}
        | {"parameters": {"exclude": ["u"], "criteria": {"rhat_max": 1.26}}},
        {"id": "other", "sampling": {"software": "SAS"}},
        {"id": "late", "analyses": ["late"], "of": "main"},
    ],
}


def study(folder, blinded):
    """Writes the study. Returns its arguments, and the results and rows to expect."""
    run = {
        "format": 1,
        "analysis": "early",
        "blinded": blinded,
        "attempts": [{"description": "All"}],
    }
    run["sampling"] = {
        "software": "JAGS",
        "version": "4.3",
        "warmup": 450,
        "settings": {"glm": "on"},
    }
    run["deviations"] = {"warmup": "General", "glm": "Module"}
    run["fits"] = {
        "main": {"code": ["b/m.jags", "a/m.jags"], "data": ["d.csv"], "warmup_rows": 0}
        | {"sampling": {"warmup": 650}, "deviations": {"warmup": "Own"}},
        "other": {"same_data": True, "attempts": [{"description": "Own"}], "warmup_rows": 9},
        "w_3": {"not_run": "Too heavy."},
    }
    hashed = [
        {
            "role": role,
            "file": name.split("/")[-1],
            "sha256": hashlib.sha256(name.encode()).hexdigest(),
        }
        for role, name in (("code", "b/m.jags"), ("code", "a/m.jags"), ("data", "d.csv"))
        if write(folder / name, name)
    ]
    of_main = STUDY["criteria"] | {"ess_tail_min": 24, "stuck_chain": False}
    own = {"ess_tail_min": 23, "rhat_max": 1.25}
    planned = {"software": "JAGS", "algorithm": "Gibbs", "chains": 2, "warmup": 600}
    planned |= {"glm": "on", "adapt": 200}
    declared = {"software": "JAGS", "version": "4.3", "glm": "on"}
    usual = {"label": None, "role": None, "prior": None, "provenance": [], "chains": 3, "rows": 4}
    usual |= {
        "criteria": of_main | {"rhat_max": 1.3, "ess_tail_min": 25},
        "own": own | {"rhat_max": 1.26},
        "excluded": ["u"],
    }
    usual |= {
        "planned": planned | {"chains": 3},
        "declared": declared,
        "reasons": run["deviations"],
    }
    usual |= {"blocks": [EFFECT], "attempts": ["All"], "sampler": "not applicable"}
    weighted = usual | {"blocks": [EFFECT, SCALE]}
    weighted["criteria"] = usual["criteria"] | {"mcse_ratio_max": 0.04, "rhat_max": 1.31}
    models = {
        "main": usual
        | {"label": "Main", "role": "primary", "prior": "Vague", "provenance": hashed}
        | {
            "chains": 2,
            "rows": 0,
            "criteria": of_main,
            "excluded": ["y"],
            "planned": planned,
            "own": own,
        }
        | {"declared": declared | {"warmup": 650}, "reasons": {"warmup": "Own", "glm": "Module"}},
        "w_0.5": weighted | {"prior": "Weight 0.5"},
        "w_2": weighted | {"prior": "Weight 2"},
        "heir": usual | {"role": "sensitivity"},
        "other": usual
        | {"chains": 2, "rows": 9, "criteria": STUDY["criteria"], "own": own | {"rhat_max": 1.21}}
        | {
            "excluded": ["y"],
            "blocks": [SCALE],
            "attempts": ["All", "Own"],
            "sampler": "not checked",
        }
        | {"planned": {"software": "SAS", "chains": 2, "warmup": 500}}
        | {"declared": {"warmup": 450}, "reasons": {"warmup": "General"}},
    }
    write(folder / "fits" / "notes.txt", "None")
    write_table(folder / "fits" / "late.csv", {"b": inputs.normal(99, (2, 60))})
    fits, b = {}, {}
    for seed, (id, model) in enumerate(models.items(), 1):
        chains, rows = model["chains"], model["rows"]
        noise = np.moveaxis(inputs.normal(seed, (chains, 60 + rows, 4)), 2, 0)
        stored = {"b": 6 - seed + noise[0], "y": noise[1], "s": np.exp(noise[2]), "u": noise[3]}
        write_table(folder / "fits" / f"{id}.csv", stored)
        x = {name: values[:, rows:] for name, values in stored.items()}
        b[id], computed = x["b"], {"effect": 2 * x["b"], "scale": np.log(x["s"])}
        quantities = [Quantity(each["id"], computed[each["id"]], each) for each in model["blocks"]]
        quantities += [Quantity(name, x[name]) for name in x if name not in model["excluded"]]
        fit = Fit(quantities, model["criteria"], model["own"], "early", model["sampler"])
        read = {"chains": chains, "draws": 60 * chains}
        fits[id] = {
            "model": id,
            **{key: model[key] for key in ("label", "role", "prior", "provenance", "excluded")},
            **heading(STUDY, run, ..., blinded),
            **fit.results(blinded),
            **settings(model["planned"], read, model["declared"], model["reasons"]),
            "chains": [
                {"chain": n, "label": str(n), "file": f"{id}.csv", "seed": None, "stream": None}
                | {"rows_read": 60 + rows, "warmup_dropped": rows, "draws": 60}
                for n in range(1, chains + 1)
            ],
            "attempts": [
                {"description": d, "outcome": None, "date": None} for d in model["attempts"]
            ],
            "input": {"format": "text table", "warmup_option": rows, "same_data": id == "other"},
        }
    fits["w_3"] = {"model": "w_3", "status": "not run", "reason": "Too heavy."}
    fits["late"] = {"model": "late", "status": "not applicable", "reason": ...}
    fits = [fits[id] for id in ("main", "w_0.5", "w_2", "w_3", "heir", "other", "late")]
    spanning = [Quantity("gap", 2 * b["main"] - b["other"], GAP)]
    spanning.append(Quantity("larger", b["main"] > b["other"], LARGER, (b["main"], b["other"])))
    across = Fit(spanning, STUDY["criteria"]).results(blinded)
    grid = {"grid": "w_{w}", "key": "w", "estimand": "effect", "rule": "P(effect > 0) > 0.7"}
    results = {
        **heading(STUDY, run, "not met", blinded),
        **{key: across[key] for key in ("quantities", "findings", "decisions", "posteriors")},
        "probabilities": across.get("probabilities", []),
        "tipping": [] if blinded else [grid | {"between": [], "open_at": [0.5, 2], "reason": ...}],
        "unused": ["notes.txt", "late.csv"],
        "fits": fits,
    }
    rows = [{"model": None, "imputation": None, **row} for row in across["quantities"]]
    rows += [{"model": fit["model"], **row} for fit in fits for row in fit.get("quantities", [fit])]
    options = ["--plan", write_toml(folder / "plan.toml", STUDY), "--warmup", 4]
    options += ["--run", write_toml(folder / "run.toml", run)]
    return [folder / "fits", *options], results, rows


@family.oq(2, "CRI-12", "STU-01", "STU-02", "STU-03", "EST-04")
def test_a_study(record, tmp_path):
    """A study, from its folder to its results.

    Objective: each fit has its own draws, estimands, limits, settings, reasons and provenance, as
    inherited through three generations, and what spans models is judged by the study's limits.
    Input: seven models, of which one was not run and one is for a later analysis; two estimands
    across models; and a run record that speaks of all fits and of single ones. Then blinded.
    """
    for name, blinded in (("Open", False), ("Blinded", True)):
        arguments, results, rows = study(tmp_path, blinded)
        with whole(record, name) as each:
            hold(each, arguments, results, rows)
            hold(each, [*arguments, "--model", "other"], results["fits"][5])


def worst_of(parts, subject, criterion):
    found = (one for part in parts for one in part["findings"] if one["criterion"] == criterion)
    sign = -1 if criterion in ("rhat", "divergences") else 1
    own = (one for one in found if subject in (one["subject"], None))
    return min(own, key=lambda one: sign * one["observed"])


@family.oq(3, "CRI-12", "STU-04")
def test_an_imputed_model(record, tmp_path):
    """An imputed model, from its files to its results.

    Objective: each imputation has its own chains, statistics and settings; the pooled result has
    the worst finding of any, each deviation of any, and the chains of the worst.
    Input: 6 CmdStan chains for 3 imputations. The second has the largest R-hat, and the third
    divergences, another warm-up and the smallest ESS; then with the divergences allowed.
    """
    shape, of_last = (6, 60), np.repeat([0, 0, 1], 2)
    b = inputs.normal(1, shape) + 0.5 * np.eye(6, 1, -3)
    s = np.vstack([inputs.ar1(2 + k, (2, 60), rho) for k, rho in enumerate((0, 0.1, 0.5))])
    sampler = {"acceptance": inputs.uniform(9, shape), "step_size": inputs.uniform(10, shape)}
    sampler |= {"tree_depth": 8 + inputs.integers(11, shape, 3)}
    sampler |= {"divergent": np.eye(6, 60) * of_last[:, None], "energy": inputs.normal(12, shape)}
    for at, rows in enumerate(np.dstack([*sampler.values(), b, s]).tolist()):
        header = {"id": at + 1, "num_warmup": 1000 + of_last[at], "delta": 0.8 + at // 2 / 16}
        write(
            tmp_path / "mi" / f"{at + 1}.csv", stan_text(rows, [*OF_STAN.values(), *"bs"], **header)
        )
    sampler["max_depth_hit"] = sampler["tree_depth"] == 10
    block = {"id": "effect", "expression": "3 * b", "success": [rule("> -99", probability=0.5)]}
    criteria = {"rhat_max": 1.5, "ess_bulk_min": 11, "ess_tail_min": 12, "mcse_ratio_max": 0.6}
    plan = {"format": 1, "study": {"protocol": "P-9"}, "sampling": {"warmup": 1000}}
    plan |= {"models": [{"id": "mi", "imputations": 3}], "estimands": [block]}
    for allowed, chosen in ((1, 3), (2, 2)):
        plan["criteria"] = criteria | {"divergences_max": allowed}
        parts, hidden = [], []
        for number in (1, 2, 3):
            own = slice(2 * number - 2, 2 * number)
            quantities = [
                Quantity("effect", 3 * b[own], block),
                *map(Quantity, "bs", (b[own], s[own]), strict=True),
            ]
            statistics = {name: values[own] for name, values in sampler.items()}
            fit = Fit(quantities, plan["criteria"], sampler=statistics, is_imputation=True)
            read = {"software": "CmdStan", "version": "2.39.0", "algorithm": "NUTS", "chains": 2}
            read |= {"warmup": 1000 + number // 3, "iterations": 60, "thin": 1, "draws": 120}
            read |= {"seeds": 1963, "adapt_delta": 0.8 + (number - 1) / 16, "max_depth": 10}
            chains = [
                {"chain": n, "label": str(id), "file": f"{id}.csv", "seed": 1963, "stream": id}
                | {"rows_read": 60, "warmup_dropped": 0, "draws": 60, **fit.of_chains()[n - 1]}
                for n, id in enumerate(range(1, 7)[own], 1)
            ]
            parts.append(
                {
                    "model": "mi",
                    "imputation": number,
                    "chains": chains,
                    "attempts": [],
                    "excluded": [],
                }
                | {"input": {"format": "CmdStan CSV", "warmup_option": None, "same_data": False}}
                | heading(plan, {}, ...)
                | settings({"warmup": 1000}, read)
                | fit.results(closer=4 * (number == chosen))
            )
            hidden.append(parts[-1] | heading(plan, {}, ..., True) | fit.results(blinded=True))

        findings = [
            worst_of(parts, None, "divergences"),
            worst_of(parts, None, "ebfmi"),
            *[...] * 7,
        ]
        for name in ("effect", "b", "s"):
            findings += [worst_of(parts, name, each) for each in ("rhat", "ess_bulk", "ess_tail")]
            if name == "effect":
                findings.append(expected.finding(name, "estimand", "mcse_ratio", "met", ..., 0.6))
                findings.append(expected.finding(name, "estimand", "decision", "met", 1, 0.5))
        results = {key: value for key, value in parts[chosen - 1].items() if key != "imputation"}
        results |= {"label": None, "role": None, "prior": None, "provenance": [], "classical": []}
        results |= dict.fromkeys(("quantities", "decisions", "posteriors"), ...)
        results |= {"status": worst(part["status"] for part in parts), "findings": findings}
        results |= {"imputations": parts, "deviations": parts[2]["deviations"]}
        results["settings"] = [
            last if last["setting"] == "warmup" else first
            for first, last in zip(parts[0]["settings"], parts[2]["settings"], strict=True)
        ]
        arguments = [tmp_path / "mi", "--plan", write_toml(tmp_path / "plan.toml", plan)]
        with whole(record, f"With divergences_max = {allowed}") as each:
            pooled = hold(each, [*arguments, "--model", "mi"], results)["quantities"]
            rows = [{"imputation": None, **row} for row in pooled]
            rows += [{"imputation": p["imputation"], **r} for p in parts for r in p["quantities"]]
            hold_rows(each, [*arguments, "--model", "mi"], [{"model": "mi", **r} for r in rows])
    results = json.loads(command("check", *arguments, "--blinded", "--format", "json").stdout)
    with whole(record, "Blinded") as each:
        each.equal("imputations", results["fits"][0]["imputations"], hidden)
