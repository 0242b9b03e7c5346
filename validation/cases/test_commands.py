"""The command line.

Scripts act on the exit status, so it must never mistake one outcome for another.
"""

import csv
import errno
import hashlib
import io
import json
import re
from unittest.mock import Mock

import numpy as np

import chainqual as cq

from .. import inputs, studies
from ..evidence import Family, Source
from ..page.cells import holds
from ..sampler_files import placed, stan_text, write
from ..studies import DATA, command, healthy, write_table, write_toml

family = Family("CMD", position=700)
SPEC = Source.SPECIFICATION


@family.oq(1, "CLI-01")
def test_exit_status(record, tmp_path):
    """The exit status tells the three outcomes apart.

    Objective: 0 is met, 1 is not met or not assessable, and 2 could not run.
    Input: tables of healthy, shifted and constant draws, and three mistakes.
    """
    good = write_table(tmp_path / "good.csv", {"a": healthy()})
    shifted = write_table(tmp_path / "shifted.csv", {"a": healthy() + np.arange(4)[:, None]})
    constant = write_table(tmp_path / "constant.csv", {"a": np.ones((4, 50))})
    unknown = tmp_path / "plan.toml"
    unknown.write_text(studies.HEAD + studies.estimand("b"))
    runs = {
        "Healthy": (["check", good], 0),
        "Shifted": (["check", shifted], 1),
        "Constant": (["check", constant], 1),
        "A missing file": (["check", tmp_path / "none.csv"], 2),
        "An unknown option": (["check", good, "--rhat"], 2),
        "A report with an unknown name": (
            ["report", good, "--plan", unknown, "-o", tmp_path / "o"],
            2,
        ),
    }
    for name, (arguments, status) in runs.items():
        record.equal(name, command(*arguments).exit_code, status, source=SPEC)
    record.equal("Output folder made", (tmp_path / "o").exists(), False, source=SPEC)


@family.pq(2, "CLI-01", "DIA-07", "RDR-01")
def test_check_prints_the_numbers_of_posterior(record):
    """`check` prints the numbers that R's posterior gives.

    Objective: from CmdStan's files to CSV and JSON, nothing is lost or rounded.
    Input: the 6-MP run, which has saved warm-up and thinning.
    """

    def table(text):
        return list(csv.DictReader(io.StringIO(text)))

    def numbers(rows, columns):
        return [[float(row[column]) for column in columns] for row in rows]

    stored = DATA / "stan_warmup_thin"
    observed = table(command("check", studies.DEMO, "--format", "csv").stdout)
    columns = ["mean", "sd", "rhat", "ess_bulk", "ess_tail", "mcse_mean"]
    record.close(
        "Seven statistics of nine variables",
        numbers(observed, [*columns, "rhat_split"]),
        numbers(table((stored / "expected.csv").read_text()), [*columns, "rhat_basic"]),
        rel=1e-10,
        source=Source.POSTERIOR,
    )
    chains = json.loads(command("check", studies.DEMO, "--format", "json").stdout)["chains"]
    columns = ["chain", "draws", "divergences", "max_treedepth_hits", "ebfmi"]
    expected = numbers(table((stored / "hmc.csv").read_text()), columns)
    record.close("Chains", numbers(chains, columns), expected, rel=1e-10, source=Source.PEER)


@family.oq(3, "BLD-01", "CLI-01")
def test_blinded_terminal(record, tmp_path):
    """A blinded `check` prints the same whatever the effect.

    Objective: neither the output, in any format, nor the exit status depends on the decision.
    Input: an effect at −4, −2 and 4 SD, for which the trial succeeds, is undecided and fails.
    """
    plan = tmp_path / "plan.toml"
    rule = 'success = { when = "< 0", probability = 0.975 }'
    plan.write_text(studies.HEAD + studies.estimand("a", rule))
    seen = {"table": set(), "csv": set(), "json": set()}
    for shift in (-4, -2, 4):
        x = healthy() + shift
        draws = write_table(tmp_path / "draws.csv", {"a": x, "success": x < 0})
        for form, outputs in seen.items():
            result = command("check", draws, "--plan", plan, "--blinded", "--format", form)
            outputs.add((result.exit_code, result.output))
    for form, outputs in seen.items():
        statuses = [status for status, _ in outputs]
        record.equal(
            f"{form}: status of each distinct output", statuses, [0], source=Source.INVARIANCE
        )


@family.oq(4, "CLI-01")
def test_a_failure_is_never_a_verdict(record, tmp_path, monkeypatch):
    """Whatever stops a command gives the exit status 2, and each option reaches the reader.

    Objective: a script can't take a crash, an interruption or a full disk for "not met".
    Input: files that need --same-data and --object; then five kinds of failure while reading.
    """
    rows = placed()[0].tolist()
    chains = [write(tmp_path / f"{n}.csv", stan_text(rows, data=n)) for n in "12"]
    with record.each("Exit status", source=SPEC) as each:
        for paths, options, stated in (
            (chains, ["--same-data"], {"same_data": True}),
            (
                [DATA / "r_fits" / "two_fits.RData"],
                ["--object", "results$primary"],
                {"same_data": False, "object": "results$primary"},
            ),
        ):
            each.equal(f"Without {options[0]}", command("check", *paths).exit_code, 2)
            run = command("check", *paths, *options, "--format", "json")
            expected = [1, {"format": ..., "warmup_option": None, **stated}]
            each.equal(options[0], [run.exit_code, json.loads(run.stdout)["input"]], expected)
        frozen = write_table(tmp_path / "frozen.csv", {"a": np.eye(2, 1) + np.zeros(20)})
        as_csv, as_json = (
            command("check", frozen, "--format", form).stdout for form in ("csv", "json")
        )
        rhats = [next(csv.DictReader(io.StringIO(as_csv))), json.loads(as_json)["quantities"][0]]
        each.equal("An infinite R-hat", [row["rhat"] for row in rhats], ["inf", None])
        with each.refused(cq.DrawsError, "--same-data"):
            cq.assess(chains)
        full = OSError(errno.ENOSPC, "No space left")
        for failure in (ZeroDivisionError, MemoryError, KeyboardInterrupt, BrokenPipeError, full):
            with monkeypatch.context() as patch:
                patch.setattr(hashlib, "sha256", Mock(side_effect=failure))
                each.equal(failure, command("check", chains[0]).exit_code, 2)


def line_of(text, name):
    """The first row of a table that starts with this name, without the name."""
    (row, *_) = re.findall(rf"^ *{re.escape(name)}  +(.*)", text, re.MULTILINE)
    return row


@family.oq(5, "CLI-02")
def test_the_terminal_shows_the_results(record, tmp_path):
    """`check` shows the numbers, statuses and sentences of results.json.

    Objective: each in its own row and column; of many parameters, the ten worst; of a study, the
    worst of each fit; and a decision is open while its fit fails.
    Input: 12 parameters of which the last two are slow, with four rules; and a study of two fits.
    """
    rhos = [0] * 10 + [0.5, 0.7]
    x = {f"v{n}": (n + 1) * (inputs.ar1(n, (4, 260), rho) + n) for n, rho in enumerate(rhos)}
    fits, flags = tmp_path / "fits", np.eye(4, 260, 20)
    write_table(write(fits / "slow.csv", ""), x | {"divergent__": flags})
    write_table(fits / "sound.csv", {"v1": healthy(30, draws=260) + 2.5})
    events = (("> 0", 0.6), ("> 4", 0.9), ("> 2", 0.5), ("> -9", 0.7))
    rules = [{"when": when, "probability": p} for when, p in events]
    blocks = [
        {"id": "e", "expression": "v1", "success": rules},
        {"id": "p", "expression": "v1 > 3"},
    ]
    blocks.append({"id": "d", "expression": "slow::v2 - sound::v1"})
    plan = {"format": 1, "study": {"protocol": "P"}, "if_not_met": {"steps": ["First"]}}
    plan |= {"estimands": blocks, "models": [{"id": "sound"}, {"id": "slow", "of": "sound"}]}
    arguments = ["check", fits, "--plan", write_toml(tmp_path / "plan.toml", plan), "--warmup", 10]
    statistics = ("rhat", "ess_bulk", "ess_tail")
    with record.each("Shown", source=Source.INVARIANCE) as each:

        def shown(*options):
            text = command(*arguments, *options).stdout
            results = json.loads(command(*arguments, *options, "--format", "json").stdout)
            flowing = " ".join(text.split())
            sentences = [f"{one['headline']} {one['detail']}" for one in results["problems"]]
            sentences += [*results["advice"], *(note["text"] for note in results["notes"])]
            each.contains("Sentences", flowing, f"Criteria {results['status']}.", *sentences)
            return text, flowing, results

        for model in ("sound", "slow"):
            text, flowing, results = shown("--model", model)
            each.equal("Size", holds(text.splitlines()[1], [4, 250, 40]), True)
            names = re.findall(r"^ *([evp]\d*)  ", text, re.MULTILINE)
            rows = {row["variable"]: row for row in results["quantities"]}
            for name in names:
                line, row = line_of(text, name), rows[name]
                numbers = [float(cell.replace(",", "")) for cell in line.split()[:5]]
                wanted = [row[key] for key in ("mean", "sd", *statistics)]
                close = np.isclose(numbers, wanted, [0.005, 0.005, 0, 0, 0], [0, 0, 5e-4, 0.5, 0.5])
                each.equal(line, [close.all(), line.split(maxsplit=5)[5]], [True, row["status"]])
            (found,) = results["probabilities"]
            said = flowing.partition("- p:")[2]
            each.equal("p", holds(said, [found["probability"], *found["interval"]]), True)
            for one in results["decisions"]:
                said = flowing.partition(f"- {one['rule']}")[2].partition(" - ")[0]
                observed = [word in said for word in ("holds", "not resolved", "open until")]
                is_open = one["resolved"] and model == "slow"
                each.equal(said, observed, [one["success"], not one["resolved"], is_open])
                estimate = [one["probability"], one["mcse"]] * bool(one["contrary_draws"])
                observed = [holds(said, [*estimate, *one["interval"]]), "every draw" in said]
                each.equal(said, observed, [True, not estimate])
        each.equal("The worst first", [len(names), *names[:4]], [12, "e", "p", "v11", "v10"])
        each.contains("Checks", flowing, "Not met: Divergent transitions -")
        failing = sum(row["status"] == "not met" for row in results["quantities"][2:])
        each.contains("Counted", flowing, f"{12 - failing} met and {failing} not met")
        text, flowing, results = shown()
        each.equal("Across", holds(line_of(text, "d"), [results["quantities"][0]["mean"]]), True)
        each.equal("Decisions", re.findall(r"(\w+): P\(e", flowing), ["sound"] * 4 + ["slow"] * 4)
        for fit, divergences in zip(results["fits"], ([], [4]), strict=True):
            rhat, bulk, tail = ([row[key] for row in fit["quantities"]] for key in statistics)
            line = line_of(text, fit["model"])
            wanted = [round(max(rhat), 3), round(min(bulk)), round(min(tail)), *divergences]
            observed = [holds(line, wanted), line.endswith(f"  {fit['status']}")]
            each.equal(line, observed, [True, True])


@family.oq(6, "CRI-01")
def test_a_starter_plan(record, tmp_path):
    """The plan that `init` writes has the default criteria, and says where it came from.

    Objective: one made from draws describes their run, and never passes as pre-specified.
    Input: no draws, for a run of 4 chains; and a run of 5 chains.
    """
    path = tmp_path / "plan.toml"
    with record.each("Starter plans", source=SPEC) as each:
        for chains, basis in ((4, "plan"), (5, "made from draws")):
            draws = write_table(tmp_path / "draws.csv", {"a": healthy(chains=chains, draws=30)})
            command("init", *[draws] * (chains == 5), "-o", path, "--overwrite")
            results, default = (cq.assess(draws, own).to_dict() for own in (path, None))
            limits = [[one["limit"] for one in own["findings"]] for own in (results, default)]
            each.equal(basis, [results["plan"]["basis"], limits[0]], [basis, limits[1]])
        planned = {row["setting"]: row["planned"] for row in results["settings"]}
        each.equal("Chains, deviations", [planned["chains"], results["deviations"]], [5, []])
