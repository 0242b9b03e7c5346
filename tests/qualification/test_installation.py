import hashlib
from importlib import metadata

import pytest

from chainqual.environment import Library, System
from chainqual.qualification import installation
from chainqual.qualification.deviations import conclude
from chainqual.qualification.installation import unmet_requirements
from chainqual.qualification.library_files import LibraryFiles

# SHA-256 of b"abc" (FIPS 180-2), as RECORD writes it
ABC = "sha256=ungWv48Bz-pBQUDeXa4iI7ADYaOWF3qctBD_YfIAFa0,3"
RECORD = f"""\
chainqual/a.py,{ABC}
"chainqual/templates/b,c.html",{ABC}
chainqual/__pycache__/a.cpython-311.pyc,,
chainqual-1.dist-info/RECORD,,
../bin/chainqual,{ABC}
"""


@pytest.fixture
def site(tmp_path, monkeypatch):
    site = tmp_path.resolve() / "site"
    for name in ("chainqual/a.py", "chainqual/templates/b,c.html", "../bin/chainqual"):
        (site / name).parent.mkdir(parents=True, exist_ok=True)
        (site / name).write_bytes(b"abc")
    (site / "chainqual-1.dist-info").mkdir()
    (site / "chainqual-1.dist-info/RECORD").write_text(RECORD)
    package, distribution = (
        site / "chainqual",
        metadata.Distribution.at(site / "chainqual-1.dist-info"),
    )
    monkeypatch.setattr(metadata, "distribution", lambda name: distribution)
    monkeypatch.setattr(installation, "PACKAGE", package)
    monkeypatch.setattr(installation, "required_libraries", lambda root: ())
    monkeypatch.setattr(
        installation,
        "shipped_files",
        lambda: [p.relative_to(package).as_posix() for p in package.rglob("*") if p.is_file()],
    )
    return site


def faults():
    found = installation.check_installation()
    assert conclude(found.deviations()) == ("failed" if found.faults else "qualified")
    return {file.name: file.result for file in found.faults}


def test_an_untouched_installation_has_no_fault(site):
    files = installation.check_installation().files
    assert [file.name.split("/")[0] for file in files] == ["bin", "chainqual", "chainqual"]
    assert {file.recorded for file in files} == {hashlib.sha256(b"abc").hexdigest()}
    assert faults() == {}


def test_changed_missing_and_unexpected_files_are_named(site):
    (site / "chainqual/a.py").write_bytes(b"abd")
    (site / "../bin/chainqual").write_bytes(b"")
    (site / "chainqual/templates/b,c.html").unlink()
    (site / "chainqual/conftest.py").touch()
    assert faults() == {
        "bin/chainqual": "changed",
        "chainqual/a.py": "changed",
        "chainqual/conftest.py": "unexpected",
        "chainqual/templates/b,c.html": "missing",
    }


def test_a_file_whose_hash_is_struck_from_the_record_is_unexpected(site):
    (site / "chainqual-1.dist-info/RECORD").write_text(RECORD.replace(ABC, ",", 1))
    assert faults() == {"chainqual/a.py": "unexpected"}


def test_a_launcher_that_the_installer_put_elsewhere_is_no_fault(site):
    (site / "../bin/chainqual").unlink()
    assert faults() == {}


def test_a_missing_record_is_not_an_empty_list_of_faults(site):
    (site / "chainqual-1.dist-info/RECORD").unlink()
    with pytest.raises(FileNotFoundError, match="RECORD"):
        installation.check_installation()


def test_running_from_another_folder_than_the_recorded_one_is_a_development_run(site, monkeypatch):
    monkeypatch.setattr(installation, "PACKAGE", site.parent / "src" / "chainqual")
    found = installation.check_installation()
    assert found.development
    assert conclude(found.deviations()) == "incomplete"


@pytest.mark.parametrize(("satisfied", "conclusion"), [(True, "qualified"), (False, "failed")])
def test_a_library_must_be_present_in_an_allowed_version(satisfied, conclusion):
    system = System("", "", "", "", (Library("a", ">=1", "1", satisfied),))
    assert conclude(unmet_requirements(system)) == conclusion


def test_a_librarys_fault_is_a_deviation_of_the_installation(site, monkeypatch):
    unchecked = LibraryFiles("a", None, 0, (), "No record.")
    libraries = Library("a", "", "1", True), Library("absent", "", None, False)
    monkeypatch.setattr(installation, "required_libraries", lambda root: libraries)
    monkeypatch.setattr(installation, "check_library", {"a": unchecked}.get)
    (deviation,) = installation.check_installation().deviations()
    assert (deviation.subject, deviation.effect) == ("a", "incomplete")
