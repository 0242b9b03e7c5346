"""Studies of several models.

Each fit is judged under its own part of one plan, and the study takes the worst status.
"""

import csv
import hashlib
import io
import json
import shutil

import numpy as np

import chainqual as cq
from chainqual.documents.appendix import appendix_document

from .. import batches, reference, studies, trials
from ..evidence import Family, Source
from ..pdf_pages import read_pages, squeezed
from ..studies import command, estimand

family = Family("STU", position=580)
SPEC, TRUTH = Source.SPECIFICATION, Source.KNOWN_TRUTH
FINAL = studies.run('analysis = "final"')


def statuses(result):
    return {fit["model"]: fit["status"] for fit in result.to_dict()["fits"]}


@family.oq(1, "STU-01")
def test_each_model_has_its_own_result(record, tmp_path):
    """Every fit is read from its own file and judged on its own estimands.

    Objective: no result stands under another model's name, though ids hold dots.
    Input: six models with different means, three of them a grid; code and a stray file too.
    """
    given, arguments = trials.fits(), trials.write(tmp_path)
    for name in ("primary.R", "weight_0.75.csv"):
        (tmp_path / "fits" / name).write_text("x <- 1")
    run = command("check", *arguments, "--format", "json")
    results = json.loads(run.stdout)
    record.equal("Exit status, status", [run.exit_code, results["status"]], [0, "met"], source=SPEC)
    record.equal("Order", [fit["model"] for fit in results["fits"]], [*given], source=Source.INPUT)
    rows = [fit["quantities"][0] for fit in results["fits"]]
    names = [row["variable"] for row in rows]
    record.equal("Estimands", names, [*["difference"] * 5, "change"], source=Source.INPUT)
    draws = [(2 if id == "score" else 1) * fit["b"] for id, fit in given.items()]
    expected = [[x.mean(), reference.rhat(x)] for x in draws]
    observed = [[row["mean"], row["rhat"]] for row in rows]
    record.close("Mean, R-hat", observed, expected, rel=1e-10, source=Source.REFERENCE)
    holds = [fit["decisions"][0]["success"] for fit in results["fits"][:5]]
    record.equal("The rule holds", holds, [True, False, False, True, True], source=TRUTH)
    record.equal("Unused", results["unused"], ["primary.R", "weight_0.75.csv"], source=Source.INPUT)
    table = csv.DictReader(io.StringIO(command("check", *arguments, "--format", "csv").stdout))
    means = [(r["model"], float(r["mean"])) for r in table if r["kind"] == "estimand"]
    record.equal(
        "results.csv", means, [*zip(given, np.array(observed)[:, 0], strict=True)], source=SPEC
    )
    alone = json.loads(
        command("check", *arguments, "--model", "weight_0.25", "--format", "json").stdout
    )
    record.equal("With --model", alone == results["fits"][3], True, source=Source.INVARIANCE)


@family.oq(2, "STU-01", "CRI-02")
def test_the_worst_fit_decides(record):
    """A study is met only if every planned fit is.

    Objective: a failing or missing sensitivity fit counts; one that is not run for a stated
    reason, or not planned at this analysis, does not.
    Input: the six models, with one fit shifted in a chain, or left out.
    """
    plan, given = trials.plan(), trials.fits()
    shifted = given | {"weight_1": {"b": given["weight_1"]["b"] + np.eye(4, 1)}}
    partial = {id: fit for id, fit in given.items() if id != "sceptical"}
    excused = studies.run('analysis = "final"', 'fits.sceptical.not_run = "It was withdrawn."')
    none_run = studies.run(*(f'fits."{id}".not_run = "No."' for id in given))
    runs = {
        "One fails": (shifted, FINAL, "weight_1", ["not met", "not met"]),
        "One missing": (partial, FINAL, "sceptical", ["not assessable", "not assessable"]),
        "No analysis named": (partial, None, "sceptical", ["not assessable", "not assessable"]),
        "Not run": (partial, excused, "sceptical", ["met", "not run"]),
        "At interim": (
            partial,
            studies.run('analysis = "interim"'),
            "sceptical",
            ["met", "not applicable"],
        ),
        "None run": ({}, none_run, "primary", ["not assessable", "not run"]),
    }
    for name, (fits, run, id, expected) in runs.items():
        result = cq.assess(fits, plan, run)
        record.equal(
            f"{name}: study, fit", [result.status, statuses(result)[id]], expected, source=SPEC
        )
    said = studies.beside_status(cq.assess(partial, plan, excused))
    record.contains("Beside the status", said, "sceptical", "It was withdrawn.", source=SPEC)
    headline = cq.assess(partial, plan, FINAL).problems[0].headline
    record.contains("Problem", headline, "no fit", "sceptical", source=SPEC)


@family.oq(3, "STU-02")
def test_what_a_model_inherits(record):
    """A model takes the plan's settings, then those of the model that it varies, then its own.

    Objective: other software inherits no algorithm, which would excuse its divergences, and an
    inherited estimand is not primary.
    Input: a Gibbs plan with a stricter primary model, its heir, and a model in brms.
    """
    plan = studies.plan(
        '[sampling]\nsoftware = "JAGS"\nalgorithm = "Gibbs"\nchains = 4',
        "[criteria]\nrhat_max = 1.02",
        '[[models]]\nid = "a"\ncriteria.ess_bulk_min = 500\nparameters.exclude = "s"',
        '[[models]]\nid = "b"\nof = "a"\ncriteria.rhat_max = 1.03',
        '[[models]]\nid = "c"\nsampling = { software = "brms", chains = 2 }',
        estimand("b", 'model = "a"', 'role = "primary"'),
    )
    given = {"a": trials.fit(1, 0), "b": trials.fit(2, 0), "c": trials.fit(3, 0, (2, 800))}
    fits = cq.assess(given, plan, studies.run('sampling.software = "JAGS"')).fits.values()
    limits = [[f.limit for f in fit.parameters[0].findings[:2]] for fit in fits]
    record.equal("Limits", limits, [[1.02, 500], [1.03, 500], [1.02, 400]], source=SPEC)
    record.equal("Excluded", [fit.excluded for fit in fits], [["s"], ["s"], []], source=SPEC)
    primary = [[each.is_primary for each in fit.plan.estimands] for fit in fits]
    record.equal("Primary estimands", primary, [[True], [False], []], source=SPEC)
    record.equal(
        "Statuses", [fit.status for fit in fits], ["met", "met", "not assessable"], source=SPEC
    )


@family.oq(4, "STU-02", "PLN-02")
def test_studies_that_no_fits_could_satisfy(record):
    """A plan that could be signed but never met is refused.

    Objective: each message names the cause.
    Input: plans with one slip each.
    """

    def models(*blocks):
        return "\n".join(f'[[models]]\nid = "{id}"\n{lines}' for id, lines in blocks)

    two, at_final = models(("a", ""), ("b", "")), models(("a", 'analyses = "final"'), ("b", ""))
    interim_rule = 'success = { when = "> 0", probability = 0.9, analysis = "interim" }'
    slips = {
        'no model "c"': two + estimand("x", 'model = "c"').join(["\n", ""]),
        'Give it a "model"': f"{two}\n{estimand('x')}",
        "no [[models]]": estimand("x", 'model = "a"'),
        "circle through a and b": models(("a", 'of = "b"'), ("b", 'of = "a"')),
        "two models have the id": models(("a", ""), ("A", "")),
        "names the model's file": models(("a/b", "")),
        'the analysis "fnal"': models(("a", 'analyses = "fnal"')),
        "is not run": f"{at_final}\n" + estimand("x", 'model = "a"', interim_rule),
        "4 seeds for 2 chains": "[sampling]\nseeds = [1, 2, 3, 4]\n"
        + models(("a", "sampling.chains = 2")),
        "same numbers of chains": models(("a", "sampling.chains = 2"), ("b", "sampling.chains = 4"))
        + f"\n{estimand('a::x - b::x')}",
        "imputed model": models(("a", "imputations = 5"), ("b", ""))
        + f"\n{estimand('a::x - b::x')}",
        "less than or equal to 10000": models(("a", "imputations = 10001")),
    }
    for words, tables in slips.items():
        with record.refused(words, cq.PlanError, words):
            studies.plan('analyses = ["interim", "final"]', tables)


@family.oq(5, "STU-01", "CLI-01")
def test_bad_input_writes_nothing(record, tmp_path):
    """Fits that are ambiguous, repeated or unreadable stop the command.

    Objective: one message names the model and the cause, and the exit status is 2.
    Input: the study's folder, spoilt in one way at a time.
    """
    spoilers = {
        "could each be": lambda fits: shutil.copytree(
            fits, fits / "score", ignore=lambda *_: ["score"]
        ),
        "The same draws": lambda fits: studies.write_table(
            fits / "score.csv", {k: v[::-1] for k, v in reversed(trials.fits()["primary"].items())}
        ),
        'model "weight_0"': lambda fits: (fits / "weight_0.csv").write_text("chain,b\n1,1\n1"),
        'no model "weight"': lambda fits: (fits.parent / "run.toml").write_text(
            "format = 1\n[fits.weight]"
        ),
        'in quotes: [fits."weight_0.25"]': lambda fits: (fits.parent / "run.toml").write_text(
            "format = 1\n[fits.weight_0.25]"
        ),
        "there is a fit": lambda fits: (fits.parent / "run.toml").write_text(
            'format = 1\nfits.score.not_run = "No."'
        ),
    }
    for number, (words, spoil) in enumerate(spoilers.items()):
        arguments = trials.write(tmp_path / str(number))
        spoil(arguments[0])
        run = command("report", *arguments, "-o", tmp_path / "out")
        observed = [run.exit_code, words in run.output, (tmp_path / "out").exists()]
        record.equal(
            f"{words}: exit status, said, written", observed, [2, True, False], source=SPEC
        )


@family.oq(6, "STU-03")
def test_the_run_record_places_and_identifies_a_fit(record, tmp_path):
    """The run record says where a fit is, and which code and data it comes from.

    Objective: paths are relative to the record, and code and data are hashed.
    Input: a study whose primary fit lies elsewhere, with 100 rows of warm-up.
    """
    lines = (
        '[fits.primary]\ndraws = "main.csv"\nwarmup_rows = 100\ncode = "m.jags"\ndata = ["d.xpt"]'
    )
    arguments = trials.write(tmp_path, run=lines)
    (tmp_path / "fits" / "primary.csv").rename(tmp_path / "main.csv")
    contents = {"m.jags": b"model {}", "d.xpt": b"rows"}
    for name, content in contents.items():
        (tmp_path / name).write_bytes(content)
    primary = json.loads(command("check", *arguments, "--format", "json").stdout)["fits"][0]
    expected = [
        {"role": role, "file": name, "sha256": hashlib.sha256(content).hexdigest()}
        for role, (name, content) in zip(("code", "data"), contents.items(), strict=True)
    ]
    record.equal("Provenance", primary["provenance"] == expected, True, source=Source.INPUT)
    record.equal("Prior", primary["prior"], "Robust mixture, weight 0.5", source=Source.INPUT)
    mean = trials.fits()["primary"]["b"][:, 100:].mean()
    record.close(
        "Mean", primary["quantities"][0]["mean"], mean, rel=1e-12, source=Source.CLOSED_FORM
    )


@family.oq(7, "BAT-01", "STU-02")
def test_a_batch_of_one_model_at_one_analysis(record, tmp_path):
    """A batch applies the rules of the model and the analysis that it is given.

    Objective: a final rule is not applied to interim fits, and a missing chain is reported.
    Input: two fits of the primary model, one of them without its fourth chain.
    """
    given = {"whole": trials.fit(1, 3), "short": trials.fit(2, 3, (3, 400))}
    folder, *options = trials.write(tmp_path, given, run='analysis = "interim"')
    arguments = [
        "batch",
        folder / "whole.csv",
        folder / "short.csv",
        *options,
        "-o",
        tmp_path / "out",
    ]
    record.contains("Without --model", command(*arguments).output, "--model", source=SPEC)
    command(*arguments, "--model", "primary")
    rows = batches.read_rows(tmp_path / "out")
    observed = [[row[key] for key in ("status", "failed_criteria", "rule")] for row in rows]
    expected = [["met", "", ""], ["not assessable", "chains", ""]]
    record.equal("Status, failed criteria, rule", observed, expected, source=SPEC)


@family.oq(8, "STU-05")
def test_the_tipping_point(record):
    """A decision is said to tip only between values at which it is resolved.

    Objective: a change that Monte Carlo error or a failing fit could explain is left open.
    Input: a grid of weights 0, 0.25 and 1, in several states.
    """
    given = trials.fits()
    noise = given["weight_0.25"]["b"] - trials.EFFECTS["weight_0.25"]
    close = {"b": noise - np.quantile(noise, 0.025)}
    studies_of = {
        "It tips": ({}, [[[0, 0.25]], []], "holds at w = 0.25 but not at w = 0,"),
        "Too close": (
            {"weight_0.25": close},
            [[[0, 1]], [0.25]],
            "leaves the decision open at w = 0.25",
        ),
        "Noise only": (
            {"weight_0": close, "weight_0.25": trials.fit(9, 3)},
            [[], [0]],
            "open at w = 0.",
        ),
        "No change": ({"weight_0": trials.fit(9, 3)}, [[], []], "does not tip"),
        "A fit fails": (
            {"weight_0": {"b": noise + 0.5 * np.eye(4, 1)}},
            [[], [0]],
            "criteria are not met",
        ),
    }
    for name, (changed, expected, words) in studies_of.items():
        (found,) = cq.assess(given | changed, trials.plan(), FINAL).to_dict()["tipping"]
        record.equal(
            f"{name}: between, open at",
            [found["between"], found["open_at"]],
            expected,
            source=TRUTH,
        )
        record.contains(f"{name}: in words", found["reason"], words, source=SPEC)


@family.oq(9, "STU-03", "DOC-06")
def test_a_study_verifies(record, tmp_path):
    """A study's folder verifies against its fits and code, and a change to either is named.

    Objective: page one names a missing fit, and a sensitivity fit never reads as primary.
    Input: the study without its sceptical fit; then with changed code, and another fit.
    """
    given = {id: fit for id, fit in trials.fits().items() if id != "sceptical"}
    arguments, out = (
        trials.write(tmp_path, given, run='fits.score.code = "m.jags"'),
        tmp_path / "out",
    )
    (tmp_path / "m.jags").write_text("model {}")
    runs = [command("report", *arguments, "-o", out), command("verify", out, *arguments)]
    record.equal(
        "Exit status of report, verify", [run.exit_code for run in runs], [1, 0], source=SPEC
    )
    page = read_pages((out / "convergence-appendix.pdf").read_bytes())[0].text
    record.contains("Page one", page, squeezed("no fit of “sceptical”"), source=SPEC)
    alone = appendix_document(cq.assess(given["weight_0"], trials.plan(), model="weight_0")).text
    record.equal("A sensitivity fit: says primary", "primary" in alone, False, source=SPEC)
    (tmp_path / "m.jags").write_text("model { }")
    studies.write_table(arguments[0] / "weight_1.csv", trials.fit(99, 3.5))
    lines = command("verify", out, *arguments).output.splitlines()
    differing = " ".join(line for line in lines if line.startswith("differs"))
    record.contains(
        "What differs", differing, "m.jags", "weight_1.csv", "fits[weight_1]", source=SPEC
    )


@family.oq(10, "STU-01", "DOC-01")
def test_no_decision_is_resolved_in_a_failing_run(record):
    """A decision is not shown as resolved while a fit behind it fails a criterion.

    Objective: that holds across models too, and a final document gives no advice.
    Input: two models and their difference. One has a parameter that is constant, or then does not.
    """
    rule = 'success = { when = "> 0", probability = 0.9 }'
    tables = ['[[models]]\nid = "a"\n[[models]]\nid = "b"', estimand("a::b - b::b", rule)]
    sound = {"a": trials.fit(1, 9), "b": trials.fit(2, 0)}
    frozen = sound | {"b": sound["b"] | {"s": np.ones((4, 400))}}
    for name, fits, mark, expected in [
        ("Sound", sound, "final", ["met", True, False]),
        ("Failing, final", frozen, "final", ["not assessable", False, False]),
        ("Failing, draft", frozen, "draft", ["not assessable", False, True]),
    ]:
        result = cq.assess(fits, studies.plan(*tables, f'[style]\nmark = "{mark}"'))
        text = appendix_document(result).text
        observed = [result.across.status, "✓ yes" in text, "What to do next" in text]
        record.equal(f"{name}: status, ticked, advice", observed, expected, source=SPEC)
