"""The checks that the cases on documents are made of."""

from ..evidence import Record, Source
from . import copies, printed
from .expected.appendix import audit_appendix
from .reading import Written

SAME = Source.INVARIANCE


def hold_text(record, name, audit):
    record.equal(f"{name}: faults among {audit.values:,} values", audit.faults, [], source=SAME)


def hold_figures(record, name, written, audit):
    """One check for all of a document's figures."""
    faults, values = [], 0
    for id, check in audit.figures.items():
        own = Record()
        try:
            check(own, written.figure(id))
        except (AssertionError, ValueError) as fault:
            faults.append(f"{id}: {fault}")
        values += sum(each["values"] for each in own.checks)
    what = f"{name}: faults among {values:,} values of {len(audit.figures)} figures"
    record.equal(what, faults, [], source=Source.INPUT)


def hold_report(record, name, given, *, figures=False, validation=None, **options):
    """A convergence appendix that is not typeset. Returns its results.json."""
    written = Written(options.pop("command", "report"), given, **options)
    audit = audit_appendix(written, validation)
    hold_text(record, name, audit)
    if figures:
        hold_figures(record, name, written, audit)
    return written.results


def hold_files(record, written, title, formats=("pdf", "docx")):
    """Each of these files shows the filled template, under the right header and footer."""
    checks = {"pdf": printed.hold_pdf, "docx": copies.hold_word, "rtf": copies.hold_rtf}
    for extension in formats:
        checks[extension](record, written, [*written.running, title])
