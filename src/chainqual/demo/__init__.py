"""The two examples: a single fit, and a whole study. docs/development.md credits their data."""

from collections.abc import Mapping
from pathlib import Path

from chainqual.assessment import Result, assess
from chainqual.documents import appendix, sap
from chainqual.errors import OutputError
from chainqual.writers.folder import ChangedOutputError, OutputFolder

_HERE = Path(__file__).parent
_STUDY = _HERE / "study"


def write_demo(directory: Path, *, overwrite: bool = False) -> tuple[Result, list[str]]:
    """Write both appendices beside their inputs; return the assessment and the main names."""
    draws = sorted(_HERE.glob("output_*.csv"))
    sources = {name: _HERE / name for name in ("plan.toml", "run.toml")}
    sources |= {f"model/{name}": _HERE / name for name in ("weibull.stan", "data.json")}
    sources |= {f"draws/{path.name}": path for path in draws}
    result, documents = _write(directory, sources, draws, overwrite)
    return result, [*documents, "plan.toml", "run.toml", "draws"]


def write_study_demo(directory: Path, *, overwrite: bool = False) -> tuple[Result, list[str]]:
    """As `write_demo`, for a study of nine models."""
    files = (path for path in sorted(_STUDY.rglob("*")) if path.is_file())
    sources = {path.relative_to(_STUDY).as_posix(): path for path in files}
    result, documents = _write(directory, sources, [_STUDY / "fits"], overwrite)
    return result, [*documents, "plan.toml", "run.toml", "fits", "code", "data"]


def _write(
    directory: Path, sources: Mapping[str, Path], draws: list[Path], overwrite: bool
) -> tuple[Result, list[str]]:
    names = [*sources, *sap.FILE_NAMES[:-1], *appendix.FILE_NAMES]
    # An untouched demo is replaced unasked. Its plan is a starting point, so may have been edited.
    folder = OutputFolder(directory, "demo", overwrite=True, discard_changes=overwrite)
    try:
        folder.check(names, sources.values())
    except ChangedOutputError as change:
        raise OutputError(
            f"{change.path} has been changed since the demo wrote it. Choose another folder with "
            "-o, or add --overwrite to discard the change."
        ) from None

    result = assess(draws, sources["plan.toml"], sources["run.toml"])
    written = appendix.build_appendix(result)
    documents = sap.sap_document(result.plan)[0].files(sap.STEM) | written.files
    copies = {name: path.read_bytes() for name, path in sources.items()}
    folder.write(copies | documents, written.options, written.inputs)
    return result, list(documents)
