"""The files that `report` writes."""

import os
from pathlib import Path
from typing import NamedTuple

from chainqual.assessment import Result
from chainqual.documents.appendix.document import appendix_document
from chainqual.documents.results import results_csv, results_json
from chainqual.documents.validation_citation import read_validation
from chainqual.errors import OutputError
from chainqual.inputs import InputFile
from chainqual.writers.folder import OutputFolder
from chainqual.writers.manifest import MANIFEST

Folder = str | os.PathLike[str]

_CONTENT = ("convergence-appendix.pdf", "convergence-appendix.docx", "results.json", "results.csv")
FILE_NAMES = (*_CONTENT, MANIFEST)


class Appendix(NamedTuple):
    """Every file but the manifest, and the options and inputs that the manifest records."""

    files: dict[str, bytes]
    options: dict[str, object]
    inputs: list[tuple[str, InputFile]]


def build_appendix(result: Result, validation: Folder | None = None, rtf: bool = False) -> Appendix:
    """The appendix in memory. The arguments are those of `write_appendix`."""
    citation = None if validation is None else read_validation(Path(validation))
    document = appendix_document(result, citation)
    results = {"results.json": results_json(result), "results.csv": results_csv(result)}
    cited = [("validation", file) for file in citation.inputs] if citation else []
    return Appendix(
        files=document.files("convergence-appendix", rtf=rtf) | results,
        options={**result.options, "blinded": result.blinded, **({"rtf": True} if rtf else {})},
        inputs=[*result.inputs, *document.inputs, *cited],
    )


def write_appendix(
    result: Result,
    directory: Folder,
    *,
    overwrite: bool = False,
    validation: Folder | None = None,
    rtf: bool = False,
) -> list[Path]:
    """Write the convergence appendix as PDF and Word, with its results and a manifest.

    Parameters
    ----------
    result
        What `assess` returned. If it is blinded, so is every file.
    directory
        Made if it is missing. The files appear all together or not at all.
    overwrite
        Replace an earlier appendix in that folder.
    validation
        The output folder of `chainqual validate` for this build, for the appendix to cite.
    rtf
        Write it as RTF too, and each table and figure as a file of its own in rtf/.

    Returns
    -------
    list of Path
        The files written.

    Raises
    ------
    OutputError
        If a file exists or can't be written, the validation report can't be cited, or no font
        has one of the characters.
    """
    if not isinstance(result, Result):
        raise OutputError("The appendix needs an assessment. Get one from assess.")
    folder = OutputFolder(Path(directory), "report", overwrite)
    folder.check(FILE_NAMES, [file.path for _, file in result.inputs])
    return folder.write(*build_appendix(result, validation, rtf))
