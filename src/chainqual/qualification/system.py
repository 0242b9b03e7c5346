"""The platform and the libraries that a run qualifies."""

import platform
from dataclasses import dataclass
from importlib import metadata

from packaging.requirements import Requirement

from chainqual.qualification.deviations import Deviation


@dataclass(frozen=True)
class Library:
    name: str
    required: str
    installed: str | None
    satisfied: bool


@dataclass(frozen=True)
class System:
    """Neither the host's name nor the user's is kept."""

    operating_system: str
    processor: str
    python: str
    libraries: tuple[Library, ...]

    def deviations(self) -> list[Deviation]:
        return [
            Deviation(
                library.name,
                f"chainqual requires {library.name}{library.required}; "
                f"{library.installed or 'no version'} is installed.",
            )
            for library in self.libraries
            if not library.satisfied
        ]


def describe_system() -> System:
    """This machine, and each required library's version against the versions allowed."""
    requirements = map(Requirement, metadata.requires("chainqual") or [])
    needed = [each for each in requirements if not each.marker or each.marker.evaluate()]
    return System(
        operating_system=platform.platform(),
        processor=platform.machine(),
        python=f"{platform.python_implementation()} {platform.python_version()}",
        libraries=tuple(map(check_library, sorted(needed, key=lambda each: each.name))),
    )


def check_library(requirement: Requirement) -> Library:
    """Whether the installed version, if there is one, meets a requirement."""
    try:
        installed = metadata.version(requirement.name)
    except metadata.PackageNotFoundError:
        return Library(requirement.name, str(requirement.specifier), None, satisfied=False)
    satisfied = requirement.specifier.contains(installed, prereleases=True)
    return Library(requirement.name, str(requirement.specifier), installed, satisfied)
