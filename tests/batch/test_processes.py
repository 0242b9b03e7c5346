import os
import pickle
import subprocess
import sys
import time

import psutil
import pytest

from chainqual.batch.checkpoint import CHECKPOINT
from chainqual.batch.fits import Fit
from chainqual.batch.outcome import Job, assess_fit
from chainqual.batch.processes import on_processes
from validation import studies
from validation.batches import read_rows


class FatalFit(Fit):
    """Ends the worker that receives it, as running out of memory would."""

    def __reduce__(self):
        return os._exit, (1,)


def workers():
    children = psutil.Process().children()
    return [each for each in children if "chainqual.batch.outcome" in each.cmdline()]


def test_any_expression_can_be_sent_to_a_worker(make_fit):
    plan = studies.plan(studies.estimand("ifelse(mu > 0 & tau < 1, max(mu, tau), min(mu, tau))"))
    job, fit = Job(plan), make_fit()
    sent = pickle.loads(pickle.dumps(job))
    assert sent.digest() == job.digest()
    assert assess_fit(sent, fit).estimands[0]["mean"] == assess_fit(job, fit).estimands[0]["mean"]


def test_a_killed_worker_loses_no_fit(job, make_fit):
    fits = [make_fit(f"{n}.csv", seed=n) for n in range(4)]
    outcomes = on_processes(job, fits)
    first = next(outcomes)
    (worker,) = workers()
    worker.kill()
    found = sorted((outcome.fit, outcome.status) for outcome in [first, *outcomes])
    assert found == [(fit.name, "met") for fit in fits]
    assert workers() == []


@pytest.mark.slow
def test_a_fit_that_kills_every_worker_is_counted_and_stops_no_other(job, make_fit):
    outcomes = {o.fit: o for o in on_processes(job, [FatalFit("fatal", ""), make_fit()])}
    assert (outcomes["fatal"].status, outcomes["fit.csv"].status) == ("unreadable", "met")
    assert "died" in outcomes["fatal"].reason


def test_each_worker_uses_one_thread_and_none_outlives_the_batch(job, make_fit, monkeypatch):
    monkeypatch.setenv("CHAINQUAL_THREADS", "8")
    outcomes = on_processes(job, [make_fit(f"{n}.csv", seed=n) for n in range(2)])
    next(outcomes)
    assert [worker.environ()["CHAINQUAL_THREADS"] for worker in workers()] == ["1", "1"]
    outcomes.close()
    assert workers() == []


@pytest.mark.slow
def test_a_killed_run_leaves_no_output_or_worker_and_resumes(tmp_path, make_fit):
    names = [make_fit(f"{n}.csv", seed=n).name for n in range(100)]
    command = [sys.executable, "-m", "chainqual", "batch", "*.csv", "-o", "out"]
    checkpoint, environment = tmp_path / "out" / CHECKPOINT, os.environ | {"CHAINQUAL_THREADS": "2"}
    with subprocess.Popen(command, cwd=tmp_path, env=environment) as run:
        while run.poll() is None and not (checkpoint.exists() and checkpoint.stat().st_size > 2000):
            time.sleep(0.01)
        children = psutil.Process(run.pid).children()
        run.kill()
    _, alive = psutil.wait_procs(children, timeout=30)
    assert [worker for worker in alive if worker.status() != psutil.STATUS_ZOMBIE] == []
    assert list(checkpoint.parent.iterdir()) == [checkpoint]
    again = subprocess.run(command, cwd=tmp_path, env=environment, capture_output=True, text=True)
    assert "Resuming" in again.stderr
    assert [row["fit"] for row in read_rows(tmp_path / "out")] == names
