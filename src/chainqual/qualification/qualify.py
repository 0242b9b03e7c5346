"""One validation run: gathering the evidence, and the conclusion that follows from it."""

import tempfile
from collections.abc import Callable
from dataclasses import asdict, dataclass, replace
from datetime import datetime
from pathlib import Path

from chainqual import clock, identity
from chainqual.documents.validation_citation import FORMAT
from chainqual.environment import System, describe_system
from chainqual.qualification.cases import Case, read_cases
from chainqual.qualification.code_coverage import Coverage, read_coverage
from chainqual.qualification.deviations import Conclusion, Deviation, conclude
from chainqual.qualification.installation import (
    Installation,
    check_installation,
    unmet_requirements,
)
from chainqual.qualification.redaction import describe
from chainqual.qualification.runner import Progress, run_cases
from chainqual.qualification.traceability import Requirement, trace
from chainqual.writers.serialise import to_json


@dataclass(frozen=True)
class Qualification:
    """A part that could not be determined is None or empty, and a deviation says why."""

    time: datetime
    version: str
    build: str | None
    deviations: tuple[Deviation, ...]
    system: System | None
    installation: Installation | None
    requirements: tuple[Requirement, ...]
    cases: tuple[Case, ...]
    coverage: tuple[Coverage, ...]

    @property
    def status(self) -> Conclusion:
        return conclude(self.deviations)

    def with_deviation(self, deviation: Deviation) -> Qualification:
        return replace(self, deviations=(*self.deviations, deviation))

    def to_json(self) -> bytes:
        """The content of validation-results.json. Figures are in the report only."""
        cases = tuple(replace(case, exhibits=case.workings) for case in self.cases)
        content = asdict(replace(self, cases=cases))
        for case in content["cases"]:
            case["family"] = case["family"]["title"]
        time = f"{self.time:%Y-%m-%dT%H:%M:%SZ}"
        return to_json({"format": FORMAT, "status": self.status} | content | {"time": time})


def qualify(suite: Path, progress: Progress) -> Qualification:
    """Check this installation and run a suite's cases on it.

    Parameters
    ----------
    suite
        A folder with requirements.toml and cases/.
    progress
        Called with the numbers of tests finished and planned, as the first grows.
    """
    started = clock.now()
    deviations: list[Deviation] = []

    def attempt[T](subject: str, step: Callable[[], T]) -> T | None:
        # A broken installation is a finding, and the other steps still have evidence to give.
        try:
            return step()
        except Exception as error:
            description = f"This part of the run could not be completed. {describe(error)}"
            deviations.append(Deviation(subject, description))
            return None

    build = attempt("Build hash", identity.build_hash)
    system = attempt("Libraries", describe_system)
    installation = attempt("Installation", check_installation)
    with tempfile.TemporaryDirectory(prefix="chainqual-", ignore_cleanup_errors=True) as folder:
        scratch = Path(folder).resolve()
        run = attempt("Cases", lambda: read_cases(run_cases(suite, scratch, progress)))
        coverage = attempt("Coverage", lambda: read_coverage(scratch))
    cases, of_cases = run or ((), [])
    requirements, gaps = attempt("Traceability", lambda: trace(suite, cases)) or ((), [])
    of_files = installation.deviations() if installation else []
    of_libraries = unmet_requirements(system) if system else []
    found = (*of_files, *of_libraries, *of_cases, *gaps, *deviations)
    version = identity.__version__
    return Qualification(
        started, version, build, found, system, installation, requirements, cases, coverage or ()
    )
