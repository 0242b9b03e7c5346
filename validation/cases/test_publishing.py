"""Documents and their files.

Every document is made by one pipeline and written by one routine. A checker that shares no code
with the pipeline reads each finished PDF back.
"""

import errno
import io
import itertools
import os
import subprocess
import sys
from pathlib import Path

import docx
import pikepdf

from chainqual.documents.panels import Panel, Pen
from chainqual.errors import OutputError
from chainqual.inputs import read_input
from chainqual.plan.style import HouseStyle
from chainqual.writers.document import render
from chainqual.writers.drawing import Plot
from chainqual.writers.folder import OutputFolder
from chainqual.writers.manifest import read_manifest
from chainqual.writers.serialise import to_csv

from ..evidence import Family, Source
from ..pdf_pages import read_pages, squeezed
from ..pdf_profile import violations

family = Family("PUB", position=690)
SPEC = Source.SPECIFICATION
EARLIER = dict.fromkeys(("report.pdf", "results.csv", "rtf/table.rtf"), b"unblinded")
LATER = dict.fromkeys(("report.pdf", "results.csv"), b"blinded")


def specimen(text, paper="letter"):
    def draw(figure):
        Panel(figure, (10, 8, 153, 24), text, (0, 1), (0, 1)).line((0, 1), (0, 1), Pen())

    return render(
        Path(__file__).with_name("publishing.html"),
        {"text": text, "plot": Plot(draw, height=40)},
        title="Specimen",
        protocol=text,
        style=HouseStyle(paper=paper),
    )


def contents(folder):
    files = (path for path in folder.rglob("*") if path.is_file())
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in files}


@family.oq(1, "DOC-04")
def test_the_profile_holds(record):
    """A document with an 80-character name meets the PDF profile.

    Objective: format, fonts, sizes, margins, headers and navigation are as specified, and the
    checker notices a file in which they are not.
    Input: a specimen on A4 with a long name and values from 1e-12 to 1e12; a blank PDF.
    """
    (pdf,) = specimen("log_hazard_" * 7 + "θ_é", "a4").files("a", ["pdf"]).values()
    record.equal("Departures from the profile", violations(pdf), [], source=SPEC)
    headed = ["NameValue" in page.text for page in read_pages(pdf) if "1.00e" in page.text]
    record.at_least("Pages of the table", len(headed), 2, source=Source.INPUT)
    record.equal("Each has the table's header", all(headed), True, source=SPEC)
    blank = io.BytesIO()
    with pikepdf.new() as other:
        other.add_blank_page()
        other.save(blank)
    found = " ".join(violations(blank.getvalue()))
    record.contains("Departures of the blank PDF", found, "PDF/A-2u", "linearized", source=SPEC)


@family.oq(2, "DOC-04")
def test_text_stays_text(record):
    """Text that looks like markup is printed as it was typed.

    Objective: nothing that a user writes is run as HTML, a template, mathematics or a formula.
    Input: one such text in the header, subtitle, verdict, contents, heading, figure and table.
    """
    text = '=1+1 <b>{{ 7*7 }} $x$ [bold] "q" <img src="a.png">'
    document, typed = specimen(text), Source.INPUT
    pdf, word_file = document.files("a").values()
    record.equal("Departures from the profile", violations(pdf), [], source=SPEC)
    times = sum(page.text.count(squeezed(text)) - 1 for page in read_pages(pdf))
    record.equal("Times printed in the PDF, besides once a page", times, 6, source=typed)
    word = docx.Document(io.BytesIO(word_file))
    record.equal("Table cell in Word", word.tables[-1].cell(1, 0).text, text, source=typed)
    cell = to_csv(["name"], [{"name": "=1+1"}]).decode().split()[1]
    record.equal("CSV cell", cell, "'=1+1", source=SPEC)


@family.oq(3, "DOC-04")
def test_no_system_font(record):
    """A character that the bundled fonts lack is refused.

    Objective: no font of this computer takes their place.
    Input: a protocol named in Japanese, and no font in the plan.
    """
    with record.refused("The document", OutputError, "U+8A66", "[style] fonts"):
        specimen("試験")


@family.oq(4, "DOC-07")
def test_nothing_is_replaced_unasked(record, tmp_path):
    """An earlier report is replaced only on request, and an input never.

    Objective: a refusal changes nothing, and other files in the folder are left alone.
    Input: a folder that holds an earlier report and the draws.
    """
    draws = {"draws.csv": b"draws"}
    (tmp_path / "draws.csv").write_bytes(b"draws")
    _, source = read_input(tmp_path / "draws.csv", OutputError, 100)
    write(tmp_path, EARLIER)
    before = contents(tmp_path)
    with record.refused("Without overwrite", OutputError, "--overwrite"):
        write(tmp_path, LATER, overwrite=False)
    with record.refused("Over an input", OutputError, "is an input"):
        write(tmp_path, draws, inputs=[("draws", source)])
    record.equal("Folder unchanged", contents(tmp_path) == before, True, source=SPEC)
    write(tmp_path, LATER)
    record.equal("Only the report replaced", holds(tmp_path, LATER | draws), True, source=SPEC)


@family.oq(5, "DOC-07")
def test_a_failure_changes_nothing(record, tmp_path, monkeypatch):
    """A failure while writing leaves the earlier report, and no part of the new one.

    Objective: outputs appear whole or not at all.
    Input: a simulated full disk at each of the five moves of a replacement, and in a new folder.
    """
    write(tmp_path, EARLIER)
    before = contents(tmp_path)
    trials = [(tmp_path, Path, "replace", step) for step in range(5)]
    intact = []
    for folder, owner, name, step in [*trials, (tmp_path / "new" / "folder", os, "fsync", 1)]:
        with monkeypatch.context() as patch:
            patch.setattr(owner, name, failing_at(step, getattr(owner, name)))
            with record.refused(f"Trial {len(intact) + 1}", OutputError, "No space left"):
                write(folder, LATER)
        intact.append(contents(tmp_path) == before and not (tmp_path / "new").exists())
    record.equal("Only the earlier report is there", intact, [True] * 6, source=SPEC)


@family.oq(6, "DOC-07")
def test_the_users_files_are_never_replaced(record, tmp_path):
    """Overwriting replaces only what the folder's manifest shows to be chainqual's own.

    Objective: nobody's work is lost to an output of the same name.
    Input: a user's own results.csv and manifest.json; and a report in which a file was edited.
    """
    for trial, name in enumerate(("results.csv", "manifest.json", "report.pdf", "rtf/table.rtf")):
        folder = tmp_path / str(trial)
        folder.mkdir()
        if edited := trial > 1:
            write(folder, EARLIER)
        (folder / name).write_bytes(b"the user's work")
        before = contents(folder)
        label = f"{'An edited' if edited else 'A foreign'} {name}"
        with record.refused(label, OutputError, "not even --overwrite"):
            write(folder, LATER)
        record.equal("Folder unchanged", contents(folder) == before, True, source=SPEC)


KILLED = """
import itertools, os, sys
from pathlib import Path
from chainqual.writers.folder import OutputFolder
folder, steps = Path(sys.argv[1]), itertools.count(1)
changes = ("os.rename", "os.remove", "os.rmdir")
sys.addaudithook(lambda event, _: event in changes and next(steps) == int(sys.argv[2])
                 and os.kill(os.getpid(), 9))
OutputFolder(folder, "report", True).write({files!r}, {{}}, [])
"""


@family.oq(7, "DOC-07")
def test_a_kill_hides_no_unblinded_file(record, tmp_path):
    """A blinded report replaces an unblinded one, and the process is killed on the way.

    Objective: no unblinded file is hidden, stands beside a blinded one, or outlasts the next run.
    Input: a real kill before each move or deletion; the earlier report has a subfolder more.
    """
    environment = os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)}
    leaks, unfinished = [], []
    for step in range(1, 100):
        folder = tmp_path / str(step)
        write(folder, EARLIER)
        command = [sys.executable, "-c", KILLED.format(files=LATER), folder, str(step)]
        if subprocess.run(command, env=environment).returncode == 0:
            break
        found = contents(folder)
        unblinded = {name for name, content in found.items() if content in EARLIER.values()}
        if unblinded - set(EARLIER) or (unblinded and found.items() & LATER.items()):
            leaks.append(step)
        write(folder, LATER)
        if not holds(folder, LATER):
            unfinished.append(step)
    record.equal("Killed at ten steps or more, then finished", 10 < step < 99, True, source=SPEC)
    record.equal("Kills that leaked", leaks, [], source=SPEC)
    record.equal("Kills that a second run did not make good", unfinished, [], source=SPEC)


def write(folder, files, *, overwrite=True, inputs=()):
    OutputFolder(folder, "report", overwrite=overwrite).write(files, {}, inputs)


def holds(folder, files):
    """Whether the folder has these files, an intact manifest, and nothing else."""
    found = contents(folder)
    del found["manifest.json"]
    return found == files and read_manifest(folder).command == "report"


def failing_at(step, function):
    calls = itertools.count()

    def call(*arguments):
        if next(calls) == step:
            raise OSError(errno.ENOSPC, "No space left on device")
        return function(*arguments)

    return call
