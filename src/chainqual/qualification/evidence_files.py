"""Writing the report, its summary, their machine-readable twin and the manifest."""

from pathlib import Path

from chainqual.documents.validation_citation import REPORT, RESULTS, SUMMARY
from chainqual.errors import OutputError
from chainqual.qualification.deviations import Deviation
from chainqual.qualification.qualify import Qualification
from chainqual.qualification.redaction import describe
from chainqual.writers.folder import OutputFolder
from chainqual.writers.manifest import MANIFEST

FILE_NAMES = (SUMMARY, REPORT, RESULTS, MANIFEST)


def write_evidence(
    result: Qualification, suite: Path, folder: OutputFolder
) -> tuple[Qualification, list[str]]:
    """Write the files, and return the result as written and their names.

    An installation that cannot make its documents or manifest has failed, and the results say so.
    """
    result, files = _documents(result, suite)
    files[RESULTS] = result.to_json()
    try:
        paths = folder.write(files, {}, [])
    except OutputError:
        raise
    except Exception as error:
        result = _without(MANIFEST, result, error)
        folder.write_failure_record(result.to_json())
        return result, [RESULTS]
    return result, [path.name for path in paths]


def _documents(
    result: Qualification, suite: Path, summarised: bool = True
) -> tuple[Qualification, dict[str, bytes]]:
    try:
        # Imported here, since what it needs may be the very thing that is broken.
        from chainqual.qualification import document

        report = document.validation_report(result, suite).files(Path(REPORT).stem, ["pdf"])
    except Exception as error:
        return _without(REPORT, result, error), {}
    if not summarised:
        return result, report
    try:
        summary = document.validation_summary(result, suite, report[REPORT])
        return result, summary.files(Path(SUMMARY).stem, ["pdf"]) | report
    except Exception as error:
        # The report is made again, or it would still say "qualified".
        return _documents(_without(SUMMARY, result, error), suite, summarised=False)


def _without(name: str, result: Qualification, error: Exception) -> Qualification:
    return result.with_deviation(Deviation(name, f"The file could not be made. {describe(error)}"))
