"""The checks that the cases on documents are made of."""

import re

from ..evidence import Record, Source
from . import copies, printed
from .expected.appendix import audit_appendix
from .reading import Written

SAME = Source.INVARIANCE
ALL = "."


def hold_text(record, name, audit):
    record.equal(f"{name}: faults among {audit.values:,} values", audit.faults, [], source=SAME)


def hold_figures(record, name, written, audit, which=""):
    """One check for all of a document's figures, or for those whose id matches `which`."""
    faults, values = [], 0
    figures = written.figures([id for id in audit.figures if re.search(which, id)])
    for id, figure in figures.items():
        own = Record()
        try:
            audit.figures[id](own, figure)
        except (AssertionError, ValueError) as fault:
            faults.append(f"{id}: {fault}")
        values += sum(each["values"] for each in own.checks)
    what = f"{name}: faults among {values:,} values of {len(figures)} figures"
    record.equal(what, faults if values else ["nothing is drawn"], [], source=Source.INPUT)


def hold_report(record, name, given, *, figures=None, validation=None, command="report", **options):
    """A convergence appendix that is not typeset, and those of its figures that match `figures`.

    Returns its results.json.
    """
    written = Written(command, given, **options)
    audit = audit_appendix(written, validation)
    hold_text(record, name, audit)
    if figures:
        hold_figures(record, name, written, audit, figures)
    return written.results


def hold_files(record, written, title, formats=("pdf", "docx")):
    """Each of these files shows the filled template, under the right header and footer."""
    checks = {"pdf": printed.hold_pdf, "docx": copies.hold_word, "rtf": copies.hold_rtf}
    for extension in formats:
        checks[extension](record, written, [*written.running, title])
