"""Installation qualification: the installed files and libraries against what they should be."""

from dataclasses import dataclass
from importlib import metadata
from pathlib import Path

from chainqual.environment import System, required_libraries
from chainqual.identity import shipped_files
from chainqual.qualification.deviations import Conclusion, Deviation
from chainqual.qualification.file_records import InstalledFile, compare, read_record
from chainqual.qualification.library_files import LibraryFiles, check_library
from chainqual.resources import PACKAGE

_FAULTS = {
    "changed": "The file's content differs from its recorded hash.",
    "missing": "The file was installed, and is now missing or unreadable.",
    "unexpected": "The file is in the package's folder, but was not installed with it.",
}
_DEVELOPMENT = Deviation(
    "Installation",
    "This is a development run: chainqual runs from its source folder, as in an editable install, "
    "so there are no recorded hashes to check its files against.",
    Conclusion.INCOMPLETE,
)


@dataclass(frozen=True)
class Installation:
    """`files` are chainqual's own. A development run uses source files, which have no record."""

    development: bool
    files: tuple[InstalledFile, ...] = ()
    libraries: tuple[LibraryFiles, ...] = ()

    @property
    def faults(self) -> list[InstalledFile]:
        return [file for file in self.files if file.result != "unchanged"]

    def deviations(self) -> list[Deviation]:
        return [
            *[_DEVELOPMENT] * self.development,
            *(Deviation(file.name, _FAULTS[file.result]) for file in self.faults),
            *(deviation for library in self.libraries for deviation in library.deviations()),
        ]


def check_installation() -> Installation:
    """Compare the running package, and each library that it needs, with their records."""
    needed = required_libraries("chainqual")
    libraries = tuple(check_library(library.name) for library in needed if library.installed)
    distribution = metadata.distribution("chainqual")
    root = Path(str(distribution.locate_file("")))
    if (root / "chainqual").resolve() != PACKAGE:
        return Installation(development=True, libraries=libraries)
    # Distribution.files leaves out deleted files.
    record = distribution.read_text("RECORD")
    if not record:
        raise FileNotFoundError("the installer's RECORD of hashes is missing or empty")
    hashes = {
        name: recorded
        for name, recorded in read_record(record).items()
        # `pip install --target` records the launcher at a place where it does not put it.
        if recorded and (not name.startswith("..") or (root / name).exists())
    }
    present = {f"chainqual/{name}" for name in shipped_files()}
    return Installation(False, compare(hashes, root, present - hashes.keys()), libraries)


def unmet_requirements(system: System) -> list[Deviation]:
    """A deviation for each library that is missing, or of a version that is not allowed."""
    return [
        Deviation(
            library.name,
            f"chainqual or one of its libraries requires {library.name}{library.required}; "
            f"{library.installed or 'no version'} is installed.",
        )
        for library in system.libraries
        if not library.satisfied
    ]
