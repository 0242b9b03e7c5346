"""Installation qualification: each installed file against the hash that the installer recorded."""

import base64
import csv
import hashlib
from dataclasses import dataclass
from importlib import metadata
from pathlib import Path, PurePosixPath
from typing import Literal

from chainqual.identity import shipped_files
from chainqual.qualification.deviations import Conclusion, Deviation
from chainqual.resources import PACKAGE

Result = Literal["unchanged", "changed", "missing", "unexpected"]

_FAULTS = {
    "changed": "The file's content differs from its recorded hash.",
    "missing": "The file was installed, and is now missing or unreadable.",
    "unexpected": "The file is in the package's folder, but was not installed with it.",
}


@dataclass(frozen=True)
class InstalledFile:
    name: str
    recorded: str | None
    observed: str | None
    result: Result

    @property
    def folder(self) -> str:
        return self.name.rpartition("/")[0]


@dataclass(frozen=True)
class Installation:
    """A development run uses source files, for which no hashes are recorded."""

    development: bool
    files: tuple[InstalledFile, ...] = ()

    @property
    def faults(self) -> list[InstalledFile]:
        return [file for file in self.files if file.result != "unchanged"]

    def deviations(self) -> list[Deviation]:
        if self.development:
            description = (
                "This is a development run: chainqual runs from its source folder, as in an "
                "editable install, so there are no recorded hashes to check its files against."
            )
            return [Deviation("Installation", description, Conclusion.INCOMPLETE)]
        return [Deviation(file.name, _FAULTS[file.result]) for file in self.faults]


def check_installation() -> Installation:
    """Compare the running package with the RECORD file of its distribution."""
    distribution = metadata.distribution("chainqual")
    root = Path(str(distribution.locate_file("")))
    if (root / "chainqual").resolve() != PACKAGE:
        return Installation(development=True)
    # Distribution.files leaves out deleted files on Python 3.12 and later.
    record = distribution.read_text("RECORD")
    if not record:
        raise FileNotFoundError("the installer's RECORD of hashes is missing or empty")
    present = {f"chainqual/{name}" for name in shipped_files()}
    return Installation(development=False, files=compare_with_record(record, root, present))


def compare_with_record(record: str, root: Path, present: set[str]) -> tuple[InstalledFile, ...]:
    """The files that a RECORD lists, and those `present` under `root` that it does not."""
    hashes = {row[0]: row[1] for row in csv.reader(record.splitlines()) if row and row[1]}
    files = [
        _recorded_file(name, root / name, entry)
        for name, entry in hashes.items()
        # `pip install --target` records the launcher at a place where it does not put it.
        if not name.startswith("..") or (root / name).exists()
    ]
    files += [
        InstalledFile(name, None, _digest(root / name, "sha256"), "unexpected")
        for name in present - hashes.keys()
    ]
    return tuple(sorted(files, key=lambda file: file.name))


def _recorded_file(name: str, path: Path, entry: str) -> InstalledFile:
    algorithm, _, encoded = entry.partition("=")
    recorded = base64.urlsafe_b64decode(encoded + "==").hex()
    observed = _digest(path, algorithm)
    result: Result = "unchanged" if observed == recorded else "changed" if observed else "missing"
    if name.startswith("..") or Path(name).is_absolute():
        name = "/".join(PurePosixPath(name).parts[-2:])
    return InstalledFile(name, recorded, observed, result)


def _digest(path: Path, algorithm: str) -> str | None:
    try:
        return hashlib.new(algorithm, path.read_bytes()).hexdigest()
    except OSError:
        return None
