"""Batches.

A batch judges many fits under one plan, on worker processes. It must give each fit the result that
the fit has alone, and an interruption must neither lose a fit nor bring back an outdated result.
"""

import os
from contextlib import suppress

from click.testing import CliRunner

import chainqual as cq
from chainqual.assessment.locating import Reading
from chainqual.batch import run_batch
from chainqual.batch.checkpoint import CHECKPOINT, open_checkpoint
from chainqual.batch.fits import Fit
from chainqual.batch.outcome import Job, assess_fit
from chainqual.cli import main

from .. import studies
from ..batches import PLAN, read_rows, write_fit
from ..evidence import Family, Source

family = Family("BCH", position=760)


def _interrupt_at_two(done, total):
    if done == 2:
        raise KeyboardInterrupt


@family.pq(1, "BAT-01")
def test_interrupted_batch(record, tmp_path, monkeypatch):
    """A batch that is interrupted and resumed.

    Objective: the interruption leaves no output; the second run reuses the finished fits, counts
    each fit once, lists the unreadable one, and gives the others the results they have alone.
    Input: four fits named draws.csv in folders that are not in alphabetical order: healthy, with a
    nuisance parameter's chain shifted, cut off, and healthy. The first is given twice. The first
    run stops after two fits, and half a line is added to its checkpoint.
    """
    monkeypatch.setenv("CHAINQUAL_THREADS", "1")
    folders = enumerate("dbca", 1)
    fits = [write_fit(tmp_path / f"{at}/draws.csv", seed=n, shift=n == 2) for n, at in folders]
    fits[2].write_bytes(fits[2].read_bytes()[:-12])
    plan, output = tmp_path / "plan.toml", tmp_path / "out"
    plan.write_bytes(PLAN.encode())
    arguments = [*map(str, fits), str(fits[0])]
    options = {"scheduler": None, "overwrite": False}
    with suppress(KeyboardInterrupt):
        run_batch(
            arguments,
            Job(cq.read_plan(plan)),
            output,
            progress=_interrupt_at_two,
            say=str,
            **options,
        )
    left = [path.name for path in output.iterdir()]
    record.equal("Files after the interruption", left, [CHECKPOINT], source=Source.SPECIFICATION)
    lines = (output / CHECKPOINT).read_bytes()
    (output / CHECKPOINT).write_bytes(lines + lines[:300])

    run = CliRunner().invoke(main, ["batch", *arguments, "--plan", str(plan), "-o", str(output)])
    rows = read_rows(output)
    record.equal("Exit status", run.exit_code, 1, source=Source.SPECIFICATION)
    record.contains("Messages", run.output, "2 fits already", "2 of 4", source=Source.SPECIFICATION)
    record.equal(
        "Fit and status",
        [f"{row['fit']}: {row['status']}" for row in rows],
        ["d/draws.csv: met", "b/draws.csv: not met", "c/draws.csv: unreadable", "a/draws.csv: met"],
        source=Source.KNOWN_TRUTH,
    )
    alone = [cq.assess(fits[n], plan).to_dict() for n in (0, 1, 3)]
    columns = ("mean", "rhat", "ess_bulk", "ess_tail", "mcse_mean")
    record.close(
        "The estimand’s mean, R-hat, MCMC ESS and MCSE, and the rule’s probability",
        [[float(rows[n][name]) for name in (*columns, "probability")] for n in (0, 1, 3)],
        [
            [*(one["quantities"][0][name] for name in columns), one["decisions"][0]["probability"]]
            for one in alone
        ],
        abs=0,
        source=Source.INVARIANCE,
    )


@family.oq(2, "BAT-01")
def test_outdated_results(record, tmp_path):
    """What prevents the reuse of a result.

    Objective: a stored result is reused only for the same bytes, plan and options.
    Input: the stored result of one fit; then another limit in the plan, another --warmup, and the
    file with one digit changed but its size and date kept; and an unreadable file, repaired.
    """
    path = write_fit(tmp_path / "fit.csv")
    fit, job = Fit("fit.csv", str(path)), Job(studies.plan())
    with open_checkpoint(tmp_path, job.digest()) as checkpoint:
        checkpoint.add(assess_fit(job, fit))

    def reused(by):
        with open_checkpoint(tmp_path, by.digest()) as checkpoint:
            return "reused" if checkpoint.is_current(fit) else "redone"

    found = {
        "nothing": reused(job),
        "plan": reused(Job(studies.plan("[criteria]\nrhat_max = 1.001"))),
        "warm-up": reused(Job(job.plan, Reading(10, False))),
    }
    before = path.stat()
    path.write_bytes(path.read_bytes().replace(b"0.", b"1.", 1))
    os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))
    found["draw"] = reused(job)
    path.write_bytes(b"cut off")
    with open_checkpoint(tmp_path, job.digest()) as checkpoint:
        checkpoint.add(assess_fit(job, fit))
    write_fit(path)
    found["repair"] = reused(job)
    expected = dict.fromkeys(found, "redone") | {"nothing": "reused"}
    record.equal("The fit, by what changed", found, expected, source=Source.SPECIFICATION)
