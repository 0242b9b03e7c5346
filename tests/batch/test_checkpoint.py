import shutil
from pathlib import Path

import pytest

from chainqual import OutputError, identity
from chainqual.assessment.locating import Reading
from chainqual.batch.checkpoint import CHECKPOINT, open_checkpoint
from chainqual.batch.fits import Fit
from chainqual.batch.outcome import Job, assess_fit
from chainqual.writers.serialise import to_json
from validation import studies


def store(folder, job, *fits):
    with open_checkpoint(folder, job.digest()) as checkpoint:
        for fit in fits:
            checkpoint.add(assess_fit(job, fit))


def current(folder, job, *fits):
    with open_checkpoint(folder, job.digest()) as checkpoint:
        return list(map(checkpoint.is_current, fits))


def test_a_checkpoint_cut_or_spoilt_anywhere_loses_that_line_only(tmp_path, job, make_fit):
    first, second = make_fit("1.csv"), make_fit("2.csv", seed=2)
    outcome, digest, file = assess_fit(job, second), job.digest(), tmp_path / CHECKPOINT
    store(tmp_path, job, first)
    kept = file.stat().st_size
    store(tmp_path, job, second)
    whole = file.read_bytes()
    for end in range(kept + 1, len(whole), 41):
        for damaged in (whole[:end], whole[:end] + b"\xff" + whole[end + 1 :]):
            file.write_bytes(damaged)
            with open_checkpoint(tmp_path, digest) as checkpoint:
                assert not checkpoint.is_current(second)
                checkpoint.add(outcome)
            with open_checkpoint(tmp_path, digest) as checkpoint:
                assert checkpoint.outcome(first).fit == "1.csv"
                assert to_json(vars(checkpoint.outcome(second))) == to_json(vars(outcome))


@pytest.mark.parametrize("change", ["added", "removed", "gone"])
def test_a_change_in_a_folders_files_is_seen(tmp_path, change):
    folder, job = tmp_path / "fit", Job(studies.plan())
    folder.mkdir()
    for path in studies.DEMO_DRAWS[:3]:
        shutil.copy(path, folder)
    fit = Fit("fit", str(folder))
    store(tmp_path, job, fit)
    (folder / "notes.md").write_text("This is no chain.")
    assert current(tmp_path, job, fit) == [True]
    if change == "added":
        shutil.copy(studies.DEMO_DRAWS[3], folder)
    elif change == "removed":
        (folder / "output_3.csv").unlink()
    else:
        shutil.rmtree(folder)
    assert current(tmp_path, job, fit) == [False]


def test_another_build_library_or_option_reuses_nothing(job, monkeypatch):
    digests = {
        job.digest(),
        Job(job.plan, Reading(0, False)).digest(),
        Job(job.plan, Reading(None, True)).digest(),
    }
    monkeypatch.setattr(identity, "build_hash", lambda: "0" * 64)
    digests.add(job.digest())
    monkeypatch.setattr(identity, "software_versions", lambda: {"numpy": "1"})
    assert len(digests | {job.digest()}) == 5


def test_an_unreadable_fit_is_always_tried_again(tmp_path, job, make_fit):
    fit = make_fit()
    Path(fit.location).write_text("")
    store(tmp_path, job, fit)
    assert current(tmp_path, job, fit) == [False]


def test_a_checkpoint_that_changes_under_the_run_is_refused(tmp_path, job, make_fit):
    fit = make_fit()
    store(tmp_path, job, fit)
    with open_checkpoint(tmp_path, job.digest()) as checkpoint:
        (tmp_path / CHECKPOINT).write_bytes(b"")
        with pytest.raises(OutputError, match="changed during the run"):
            checkpoint.outcome(fit)


def test_a_checkpoint_that_cannot_be_written_is_explained(tmp_path, job):
    (tmp_path / CHECKPOINT).mkdir()
    with pytest.raises(OutputError, match="repeat the command"):
        store(tmp_path, job)
