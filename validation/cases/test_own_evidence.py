"""The validation itself.

An appendix may call the software qualified only if this very system was, and a library counts as
checked only if its files were compared with a record.
"""

import base64
import hashlib
import json
import platform
from dataclasses import replace
from importlib import metadata

import pytest

from chainqual import OutputError, clock, identity
from chainqual.documents.validation_citation import read_validation
from chainqual.environment import describe_system, required_libraries
from chainqual.qualification.deviations import Conclusion, Deviation, conclude
from chainqual.qualification.library_files import check_library
from chainqual.qualification.qualify import Qualification
from chainqual.writers.folder import OutputFolder

from ..evidence import Family, Source
from ..studies import DEMO, command

family = Family("VAL", position=790)
SPEC = Source.SPECIFICATION
PDFS = {"validation-report.pdf": b"%PDF report", "validation-summary.pdf": b"%PDF summary"}
CODE = {"made_up/__init__.py": b"", "made_up/sums.py": b"HALF = 0.5\n"}


@pytest.fixture(scope="module")
def system():
    return describe_system()


@pytest.fixture
def site(tmp_path, monkeypatch):
    folder = tmp_path / "lib" / "python3" / "site-packages"
    folder.mkdir(parents=True)
    monkeypatch.syspath_prepend(folder)
    return folder


def evidence(folder, system, *deviations):
    """The folder of a validation, with stand-ins for its PDFs."""
    build = identity.__version__, identity.build_hash()
    run = Qualification(clock.now(), *build, deviations, system, None, (), (), ())
    files = PDFS | {"validation-results.json": run.to_json()}
    OutputFolder(folder, "validate").write(files, {}, [])
    return folder


def write(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content)


def install(site, files, name="made_up", installer="pip", requires=()):
    """A library as the Python packaging specifications lay it out. Returns its RECORD."""
    lines = [f"Name: {name}", "Version: 1.0", *(f"Requires-Dist: {each}" for each in requires)]
    digests = {file: hashlib.sha256(content).digest() for file, content in files.items()}
    rows = [
        f"{file},sha256={base64.urlsafe_b64encode(digest).decode().rstrip('=')},"
        for file, digest in digests.items()
    ]
    notes = {"METADATA": "\n".join(lines), "INSTALLER": installer, "RECORD": "\n".join(rows)}
    write(site, files | {f"{name}-1.0.dist-info/{n}": text.encode() for n, text in notes.items()})
    return site / f"{name}-1.0.dist-info" / "RECORD"


def found():
    """The conclusion that the made-up library leads to, and its files that differ."""
    library = check_library("made-up")
    faults = [f"{file.name} {file.result}" for file in library.faults]
    return [str(conclude(library.deviations())), library.result, *faults]


@family.oq(1, "VAL-01")
def test_the_same_system(record, system, tmp_path):
    """A qualified validation of this system is cited.

    Objective: the system on record is this one, with the libraries that only other libraries need.
    Input: the folder of a validation of this system.
    """
    citation = read_validation(evidence(tmp_path, system))
    report = hashlib.sha256(PDFS["validation-report.pdf"]).hexdigest()
    record.equal("Hash cited", citation.report.sha256, report, source=Source.INPUT)
    record.contains("Python", system.python, platform.python_version(), source=Source.INPUT)
    record.contains("Platform", system.operating_system, platform.platform(), source=Source.INPUT)
    record.contains("Pango", system.pango, "1.", source=SPEC)
    listed = {library.name: library.installed for library in system.libraries}
    for name in ("numpy", "pydyf", "pydantic-core"):
        record.equal(name, listed.get(name), metadata.version(name), source=Source.INPUT)


@family.oq(2, "VAL-01")
def test_another_system(record, system, tmp_path):
    """A validation of another system is refused, and the difference named.

    Objective: no part of the platform and no library, direct or not, may differ.
    Input: validations that differ from this system in one part each.
    """
    parts = {"python": "Python", "operating_system": "system", "processor": "processor"}
    others = {
        f"{name} was 0.1 and is now {getattr(system, key)}": replace(system, **{key: "0.1"})
        for key, name in (parts | {"pango": "Pango"}).items()
    }
    by_name = {library.name: library for library in system.libraries}
    for name in ("numpy", "pydyf"):
        older = by_name | {name: replace(by_name[name], installed="0.1")}
        words = f"{name} was 0.1 and is now {metadata.version(name)}"
        others[words] = replace(system, libraries=tuple(older.values()))
    gone = replace(by_name.pop("scipy"), name="made-up", installed="0.1")
    for words in ("scipy was absent", "made-up was 0.1 and is now absent"):
        others[words] = replace(system, libraries=(*by_name.values(), gone))
    for number, (words, other) in enumerate(others.items()):
        with record.refused(f"Another {words.split()[0]}", OutputError, words):
            read_validation(evidence(tmp_path / str(number), other))


@family.oq(3, "VAL-01")
def test_not_qualified(record, system, tmp_path, monkeypatch):
    """A failed, incomplete or altered validation, or one of another build, is never cited.

    Objective: `report` refuses it, and writes nothing.
    Input: a failed and an incomplete validation, one edited to “qualified”, one for each replaced
    PDF, and one of another build.
    """
    fault = Deviation("OQ-EQU-01", "A check failed.")
    folders = {
        '"failed"': evidence(tmp_path / "a", system, fault),
        '"incomplete"': evidence(tmp_path / "b", system, Deviation("", "", Conclusion.INCOMPLETE)),
        "results.json: the file differs": evidence(tmp_path / "c", system, fault),
    }
    results = tmp_path / "c" / "validation-results.json"
    results.write_bytes(results.read_bytes().replace(b'"failed"', b'"qualified"'))
    for name in PDFS:
        folders[f"{name}: the file differs"] = evidence(tmp_path / name, system)
        write(tmp_path / name, {name: b"%PDF another"})
    with monkeypatch.context() as patch:
        patch.setattr(identity, "build_hash", lambda: "0" * 64)
        folders["of build 000000000000"] = evidence(tmp_path / "d", system)
    for words, folder in folders.items():
        result = command("report", DEMO, "--validation", folder, "-o", tmp_path / "out")
        record.contains("Refusal", result.output, words, source=SPEC)
        outcome = [result.exit_code, (tmp_path / "out").exists()]
        record.equal("Exit status, and output written", outcome, [2, False], source=SPEC)


@family.oq(4, "VAL-02")
def test_libraries_of_libraries(record, site):
    """The libraries are followed through one another.

    Objective: a library that another needs is listed, and one that is missing or too old is found.
    Input: made-up libraries with requirements, an extra, and a requirement for another platform.
    """
    install(site, {}, "made_a", requires=["made-b[more]>=1", "made-x; sys_platform == 'none'"])
    install(site, {}, "made_b", requires=["made-c>=2; extra == 'more'", "made-y; extra == 'other'"])
    install(site, {}, "made_c", requires=["made-d", "made-b"])
    observed = [
        (each.name, each.installed, each.satisfied) for each in required_libraries("made-a")
    ]
    expected = [("made-b", "1.0", True), ("made-c", "1.0", False), ("made-d", None, False)]
    record.equal("Name, version, allowed", observed, expected, source=Source.INPUT)


@family.oq(5, "VAL-02")
def test_files_of_a_library(record, site):
    """A library's changed, missing and added files are found.

    Objective: each fails the validation and is named.
    Input: a made-up library with pip's record, before and after three changes.
    """
    install(site, CODE | {"made_up/table.dat": b"1"})
    record.equal("As installed", found(), ["qualified", "passed"], source=SPEC)
    write(site, {"made_up/sums.py": b"HALF = 0.6\n", "made_up/inner/added.py": b""})
    (site / "made_up/table.dat").unlink()
    files = ["inner/added.py unexpected", "sums.py changed", "table.dat missing"]
    expected = ["failed", "failed", *(f"made_up/{file}" for file in files)]
    record.equal("After the changes", found(), expected, source=SPEC)


@family.oq(6, "VAL-02")
def test_a_library_from_conda(record, site, tmp_path):
    """A library from conda is held to conda's record.

    Objective: a file that conda rewrote on installing passes, and a later change does not.
    Input: a made-up library whose own RECORD is out of date, as conda leaves it.
    """
    install(site, CODE, installer="conda")
    record.equal("Without conda's record", found(), ["incomplete", "not checked"], source=SPEC)
    files = CODE | {"made_up/sums.py": b"HALF = 1 / 2\n"}
    write(site, files)
    paths = [
        {
            "_path": f"lib/python3/site-packages/{file}",
            "sha256": "0" * 64,
            "sha256_in_prefix": hashlib.sha256(content).hexdigest(),
        }
        for file, content in (files | {"made_up-1.0.dist-info/METADATA": b""}).items()
    ]
    conda = json.dumps({"paths_data": {"paths": paths}}).encode()
    write(tmp_path, {"conda-meta/made-up-base-1.0-0.json": conda})
    record.equal("With it", found(), ["qualified", "passed"], source=SPEC)
    write(site, CODE)
    record.equal("Changed", found(), ["failed", "failed", "made_up/sums.py changed"], source=SPEC)


@family.oq(7, "VAL-02")
def test_what_cannot_be_checked(record, site, tmp_path, monkeypatch):
    """A library that cannot be checked is never passed.

    Objective: it is shown as not checked, and leaves the validation incomplete.
    Input: a library with no record, with a hash left out, installed as editable, and hidden by a
    copy.
    """
    expected = ["incomplete", "not checked"]
    install(site, CODE).unlink()
    record.equal("No record", found(), expected, source=SPEC)
    install(site, CODE).write_text("made_up/__init__.py,,\nmade_up/sums.py,,")
    record.equal("No hashes", found(), expected, source=SPEC)
    origin = install(site, CODE).with_name("direct_url.json")
    origin.write_text('{"dir_info": {"editable": true}}')
    record.equal("Editable", found(), expected, source=SPEC)
    origin.unlink()
    write(tmp_path / "copy", CODE)
    monkeypatch.syspath_prepend(tmp_path / "copy")
    record.equal("Hidden by a copy", found(), expected, source=SPEC)
