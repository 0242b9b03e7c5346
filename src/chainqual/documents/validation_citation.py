"""Citing the output of `chainqual validate` in a convergence appendix."""

import json
from collections.abc import Mapping
from dataclasses import asdict, dataclass
from datetime import datetime
from pathlib import Path
from typing import Any

from chainqual import identity
from chainqual.errors import OutputError
from chainqual.inputs import InputFile, read_input
from chainqual.writers.manifest import LARGEST_FILE, Manifest, read_manifest

FORMAT = 1
REPORT = "validation-report.pdf"
SUMMARY = "validation-summary.pdf"
RESULTS = "validation-results.json"

_REMEDY = "Run `chainqual validate` with this installation, and give the folder that it writes."
_PLATFORM = {
    "python": "Python",
    "operating_system": "the operating system",
    "processor": "the processor",
    "pango": "Pango",
}


@dataclass(frozen=True)
class ValidationCitation:
    """A validation report that is intact, is of this build and system, and says "qualified"."""

    time: datetime
    status: str
    report: InputFile
    results: InputFile

    @property
    def inputs(self) -> tuple[InputFile, ...]:
        """The files to record in the manifest of the document that cites them."""
        return self.report, self.results


def read_validation(directory: Path) -> ValidationCitation:
    """Check the output folder of `chainqual validate`, and return what an appendix cites.

    Raises
    ------
    OutputError
        If a file differs from the folder's manifest, the conclusion was not "qualified", or
        the build, Python, the platform or a library is not the one that was validated.
    """
    manifest = read_manifest(directory)
    if manifest.command != "validate":
        raise OutputError(f"{directory}: this is the output of `{manifest.command}`. {_REMEDY}")
    if manifest.build_hash != identity.build_hash():
        raise OutputError(
            f"{directory}: this validation is of build {manifest.build_hash[:12]}, but build "
            f"{identity.build_hash()[:12]} is running. {_REMEDY}"
        )
    content, results_file = _read_as_recorded(directory / RESULTS, manifest)
    results = json.loads(content)
    if results["status"] != "qualified":
        raise OutputError(
            f'{directory}: the conclusion is "{results["status"]}", and only "qualified" can be '
            f"cited. Resolve the deviations in {RESULTS} and run `chainqual validate` again."
        )
    _, report = _read_as_recorded(directory / REPORT, manifest)
    _read_as_recorded(directory / SUMMARY, manifest)
    if differences := _differences(results["system"]):
        raise OutputError(
            f"{directory}: this validation is of another system: {'; '.join(differences)}. "
            f"{_REMEDY}"
        )
    time = datetime.fromisoformat(results["time"])
    return ValidationCitation(time, results["status"], report, results_file)


def _read_as_recorded(path: Path, manifest: Manifest) -> tuple[bytes, InputFile]:
    content, file = read_input(path, OutputError, LARGEST_FILE)
    if (file.name, file.sha256) not in {(each.name, each.sha256) for each in manifest.outputs}:
        raise OutputError(f"{path}: the file differs from its hash in the manifest. {_REMEDY}")
    return content, file


def _differences(validated: Mapping[str, Any]) -> list[str]:
    from chainqual.environment import describe_system

    then, now = _versions(validated), _versions(asdict(describe_system()))
    return [
        f"{name} was {then.get(name) or 'absent'} and is now {now.get(name) or 'absent'}"
        for name in then | now
        if then.get(name) != now.get(name)
    ]


def _versions(system: Mapping[str, Any]) -> dict[str, str | None]:
    libraries = {library["name"]: library["installed"] for library in system["libraries"]}
    return {name: system[key] for key, name in _PLATFORM.items()} | libraries
