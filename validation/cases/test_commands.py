"""The command line.

Scripts act on the exit status, so it must never mistake one outcome for another.
"""

import csv
import errno
import hashlib
import io
import json
from unittest.mock import Mock

import numpy as np

import chainqual as cq

from .. import studies
from ..evidence import Family, Source
from ..sampler_files import placed, stan_text, write
from ..studies import DATA, command, healthy, write_table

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
