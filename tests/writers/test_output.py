import errno
import itertools
import os
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from chainqual.errors import OutputError
from chainqual.inputs import InputFile
from chainqual.writers.folder import OutputFolder
from chainqual.writers.output import write_file

OLD = {"report.pdf": b"old report", "rtf/tables/1.rtf": b"old table"}
NEW = {"report.pdf": b"new report", "draws/1.csv": b"new draws"}
UNRELATED = {"notes.txt": b"the user's own"}
posix = pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals and links")


def files(folder):
    found = (path for path in folder.rglob("*") if path.is_file())
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in found}


def listed(folder):
    """The files but for the manifest, which has to be there."""
    found = files(folder)
    del found["manifest.json"]
    return found


def write(folder, content, *, overwrite=True, inputs=(), **more):
    return OutputFolder(folder, "report", overwrite=overwrite, **more).write(content, {}, inputs)


def check(folder, names):
    OutputFolder(folder, "report", overwrite=True).check(names)


@pytest.fixture
def earlier(tmp_path):
    folder = tmp_path / "out"
    write(folder, OLD)
    (folder / "notes.txt").write_bytes(UNRELATED["notes.txt"])
    return folder


def test_a_missing_folder_is_made(tmp_path):
    folder = tmp_path / "a" / "b"
    assert write(folder, NEW) == [folder / name for name in (*NEW, "manifest.json")]
    assert listed(folder) == NEW


def test_earlier_files_make_way_only_when_asked_and_then_all_of_them(earlier):
    with pytest.raises(OutputError, match=r"report\.pdf already exists.*add --overwrite"):
        write(earlier, NEW, overwrite=False)
    assert listed(earlier) == OLD | UNRELATED
    write(earlier, NEW)
    assert listed(earlier) == NEW | UNRELATED
    assert len(list(earlier.iterdir())) == 4


def test_a_subfolder_with_a_file_of_the_users_stays(earlier):
    (earlier / "rtf/mine.rtf").write_bytes(b"mine")
    write(earlier, NEW)
    assert listed(earlier) == NEW | UNRELATED | {"rtf/mine.rtf": b"mine"}


def test_discarding_changes_still_spares_what_was_never_written(earlier):
    (earlier / "report.pdf").write_bytes(b"edited")
    with pytest.raises(OutputError, match=r"notes\.txt already exists, and nothing shows"):
        write(earlier, {"notes.txt": b""}, discard_changes=True)
    write(earlier, NEW, discard_changes=True)
    assert listed(earlier) == NEW | UNRELATED


@posix
@pytest.mark.parametrize("name", OLD)
@pytest.mark.parametrize("link", [Path.symlink_to, Path.hardlink_to])
def test_an_input_is_never_replaced_or_removed_however_it_is_reached(earlier, tmp_path, link, name):
    link(tmp_path / "draws.csv", earlier / name)
    with pytest.raises(OutputError, match="is an input"):
        write(earlier, NEW, inputs=[("draws", InputFile("", "", 0, tmp_path / "draws.csv"))])
    assert listed(earlier) == OLD | UNRELATED


@posix
def test_a_named_link_is_replaced_and_not_written_through(earlier):
    (earlier / "plan.toml").symlink_to(earlier / "notes.txt")
    write_file(earlier / "plan.toml", b"plan", overwrite=True)
    assert listed(earlier) == OLD | UNRELATED | {"plan.toml": b"plan"}


def test_what_stands_in_the_way_is_named(earlier, monkeypatch):
    with pytest.raises(OutputError, match=r"notes\.txt: this is not a folder"):
        check(earlier / "notes.txt" / "out", NEW)
    with pytest.raises(OutputError, match="a folder has this name"):
        check(earlier.parent, ["out"])
    monkeypatch.setattr(os, "access", lambda *_: False)
    with pytest.raises(OutputError, match="no permission"):
        check(earlier, NEW)


@pytest.mark.parametrize("name", ["../a", "/a", "C:a", r"a\..\..\b", ""])
def test_a_name_cannot_leave_the_folder(tmp_path, name):
    with pytest.raises(ValueError, match="leaves its folder"):
        check(tmp_path, [name])


def full_disk_at(step, patch):
    """Make one flush or rename fail, counted from 0."""
    calls = itertools.count()

    def failing(real):
        def call(*arguments):
            if next(calls) == step:
                raise OSError(errno.ENOSPC, "No space left on device")
            return real(*arguments)

        return call

    for owner, name in ((os, "fsync"), (Path, "rename"), (Path, "replace")):
        patch.setattr(owner, name, failing(getattr(owner, name)))


@pytest.mark.parametrize("step", range(8))
def test_a_failure_at_any_step_leaves_the_earlier_report(earlier, monkeypatch, step):
    before = files(earlier)
    full_disk_at(step, monkeypatch)
    with pytest.raises(OutputError, match="No space left"):
        write(earlier, NEW)
    assert files(earlier) == before
    assert len(list(earlier.iterdir())) == 4


@pytest.mark.parametrize("name", [*OLD, "manifest.json"])
def test_a_file_that_is_held_open_leaves_the_earlier_report(earlier, monkeypatch, name):
    def refusing(real):
        def call(*paths, **options):
            if earlier / name in paths:
                raise OSError(errno.EACCES, "In use")
            return real(*paths, **options)

        return call

    before = files(earlier)
    for action in ("unlink", "replace"):
        monkeypatch.setattr(Path, action, refusing(getattr(Path, action)))
    with pytest.raises(OutputError, match="In use"):
        write(earlier, NEW)
    assert files(earlier) == before


@pytest.mark.parametrize("step", range(4))
def test_a_failure_leaves_no_new_folder(tmp_path, monkeypatch, step):
    full_disk_at(step, monkeypatch)
    with pytest.raises(OutputError, match="No space left"):
        write(tmp_path / "a" / "b", NEW)
    assert list(tmp_path.iterdir()) == []


STOPPED = f"""
import itertools, os, sys
from pathlib import Path
from chainqual.writers.folder import OutputFolder
folder, step, number = Path(sys.argv[1]), int(sys.argv[2]), int(sys.argv[3])
renames = itertools.count()
sys.addaudithook(lambda event, _: event == "os.rename" and next(renames) == step
                 and os.kill(os.getpid(), number))
OutputFolder(folder, "report", True).write({NEW!r}, {{}}, [])
"""


def stop(folder, step, number):
    command = [sys.executable, "-c", STOPPED, folder, str(step), str(int(number))]
    assert subprocess.run(command).returncode == -number


@posix
@pytest.mark.parametrize("step", range(5))
def test_two_kills_in_a_row_never_mix_and_the_next_run_finishes(earlier, step):
    for kill in (step, 1):
        stop(earlier, kill, signal.SIGKILL)
        seen = {name: content for name, content in files(earlier).items() if name in OLD | NEW}
        assert seen == OLD or not (earlier / "manifest.json").exists()
        assert len({content[:3] for content in seen.values()}) <= 1
    write(earlier, NEW)
    assert listed(earlier) == NEW | UNRELATED


@posix
@pytest.mark.parametrize("step", range(4))
def test_a_killed_first_run_needs_no_overwrite_to_be_repeated(tmp_path, step):
    stop(tmp_path, step, signal.SIGKILL)
    write(tmp_path, NEW, overwrite=False)
    assert listed(tmp_path) == NEW


@posix
def test_a_refusal_after_a_kill_changes_nothing(earlier):
    stop(earlier, 2, signal.SIGKILL)
    (earlier / "report.pdf").write_bytes(b"the user's copy")
    before = files(earlier)
    with pytest.raises(OutputError, match="has been changed"):
        write(earlier, NEW)
    assert files(earlier) == before


@posix
def test_a_kill_leaves_no_new_folder_and_the_next_run_tidies(tmp_path):
    stop(tmp_path / "out", 0, signal.SIGKILL)
    assert not (tmp_path / "out").exists()
    write(tmp_path / "out", OLD, overwrite=False)
    assert (listed(tmp_path / "out"), len(list(tmp_path.iterdir()))) == (OLD, 1)


@posix
def test_a_request_to_terminate_waits_for_the_last_file(earlier):
    stop(earlier, 3, signal.SIGTERM)
    assert listed(earlier) == NEW | UNRELATED


def test_ctrl_c_waits_for_the_last_file(earlier, monkeypatch):
    monkeypatch.setattr(os, "fsync", lambda _: signal.raise_signal(signal.SIGINT))
    previous = signal.signal(signal.SIGINT, signal.default_int_handler)
    with pytest.raises(KeyboardInterrupt):
        write(earlier, NEW)
    signal.signal(signal.SIGINT, previous)
    assert listed(earlier) == NEW | UNRELATED


@posix
def test_writers_at_the_same_time_leave_one_whole_set(earlier):
    sets = [dict.fromkeys(NEW, bytes([writer])) for writer in range(8)]
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda content: write(earlier, content), sets))
    assert listed(earlier) in [content | UNRELATED for content in sets]


def test_nothing_heavy_is_imported():
    code = "import sys, chainqual.writers.folder; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not {"numpy", "pydantic", "matplotlib", "jinja2"} & set(loaded)
