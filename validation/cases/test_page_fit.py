"""From the files to the page: one fit.

The command is run on files, and what it writes is read back. Every cell, every number in a
sentence and every figure must be accounted for by results.json, the plan or the draws, and a
sentence that depends on the result must be there if it is true and only then. The main input is
four CmdStan chains that differ in mean and spread, with spikes, a stuck stretch, divergences, a low
E-BFMI, two deviations from the plan, and quantities of every status.
"""

import hashlib
from functools import cache

from ..evidence import Family, Source
from ..page import runs
from ..page.audit import Audit
from ..page.checking import ALL, hold_figures, hold_files, hold_report, hold_text
from ..page.expected.appendix import audit_appendix
from ..page.expected.worked_calculation import hold_worked
from ..page.reading import Written
from ..page.results import Fit
from ..page.variety import fits
from .test_own_evidence import PDFS, describe_system, evidence

family = Family("PGF", position=650)
TRUTH = Source.KNOWN_TRUTH
TITLE = "Appendix 16.1.9: Convergence appendix"


@cache
def report(option):
    written = Written("report", runs.fit(option), in_full=True)
    return written, audit_appendix(written)


@family.pq(1, "DOC-01", "DOC-09", "DOC-12", "PLN-04")
def test_tables(record):
    """The tables and the text.

    Objective: every number, status, tick and limit is that of results.json, in bold if it fails,
    and in its place in the PDF. results.csv has the same values.
    Input: the fit described above, with four estimands and four supplementary tables.
    """
    written, audit = report("--rtf")
    statuses = [each["status"] for each in written.results["quantities"]]
    expected = ["met", "not met", "not assessable", "met", "met", "not met", "met", "met"]
    expected += ["not applicable"] * 4 + ["not assessable"] * 2
    record.equal("Statuses", statuses, expected, source=TRUTH)
    deviations = [each["setting"] for each in written.results["deviations"]]
    record.equal("Deviations: 2.3 is not 2.39", deviations, ["version", "warmup"], source=TRUTH)
    hold_text(record, "The appendix", audit)
    hold_files(record, written, TITLE, ["pdf"])


@family.pq(2, "DOC-09")
def test_worked_calculation(record):
    """The worked calculation is of the draws in the files.

    Objective: each half-chain's mean and variance, W, B, V and R-hat are printed in their places.
    Input: the same report.
    """
    written, _ = report("--rtf")
    audit = Audit(written.body)
    hold_worked(audit.whole.section("methods"), Fit(written.results, written.given))
    record.at_least("Values", audit.values, 60, source=TRUTH)
    record.equal("Faults", audit.faults, [], source=Source.CLOSED_FORM)


@family.pq(3, "DOC-10")
def test_figures(record):
    """Every figure draws the draws.

    Objective: traces with their spikes, divergences and faults; each chain's ranks, density,
    autocorrelation and energy; the running R-hat, ESS and probability; and each limit.
    Input: the same report.
    """
    written, audit = report("--rtf")
    (stuck,) = (each for each in written.results["findings"] if each["criterion"] == "stuck_chain")
    stretch = {"chain": 2, "first": 151, "last": 230}
    record.equal("The stretch to be shaded", stuck["stretches"], [stretch], source=TRUTH)
    hold_figures(record, "The appendix", written, audit)


@family.pq(4, "DOC-08", "DOC-11")
def test_word_and_rtf(record):
    """The Word and RTF files show what the PDF shows.

    Objective: each paragraph and cell is the same, in the same order and with the same emphasis,
    and each image has ink where the PDF's figure has. So is each table's and figure's own file.
    Input: the same report.
    """
    hold_files(record, report("--rtf")[0], TITLE, ["docx", "rtf"])


@family.pq(5, "DOC-09", "DOC-10", "DOC-11", "DOC-12", "BLD-01")
def test_blinded(record):
    """The blinded report.

    Objective: its statuses and counts are those of results.json, the cells of single quantities
    are empty, and its trace is of ranks.
    Input: the same files, with --blinded; a run that meets the criteria; and 28 failing parameters.
    """
    written, audit = report("--blinded")
    withheld = ["likely", *(f"fixed[{k}]" for k in range(1, 5))]
    record.equal("Withheld", written.results["withheld"], withheld, source=TRUTH)
    hold_text(record, "The appendix", audit)
    hold_figures(record, "The appendix", written, audit)
    hold_files(record, written, f"{TITLE} (blinded)")
    hold_report(record, "A sound run", fits.sound("--blinded"))
    hold_report(record, "Many failures", fits.unplanned("--blinded", shift=1))


@family.pq(6, "DOC-01", "DOC-09", "DOC-10", "DOC-12", "VAL-01")
def test_sound_run(record, tmp_path, monkeypatch):
    """A final report on a run that meets its criteria.

    Objective: what the plan and the run record say is printed as they say it, and so is the
    validation that is cited.
    Input: an interim analysis with HPD intervals, every supplementary table, rules of every kind,
    amendments and earlier attempts. Its draws are far from 0, tiny, heavy-tailed or discrete.
    """
    monkeypatch.setenv("SOURCE_DATE_EPOCH", "1700000000")
    given = fits.sound("--validation", evidence(tmp_path, describe_system()))
    report_hash = hashlib.sha256(PDFS["validation-report.pdf"]).hexdigest()
    cited = ["validation-report.pdf", "2023-11-14 22:13:20 UTC", "qualified", report_hash]
    results = hold_report(record, "The appendix", given, figures=ALL, validation=cited)
    record.equal("Status", results["status"], "met", source=TRUTH)
    found = [[each["resolved"], each["at_threshold"]] for each in results["decisions"][:5]]
    expected = [[True, False]] * 3 + [[False, True], [True, False]]
    record.equal("Each rule is resolved, or at its threshold", found, expected, source=TRUTH)


@family.pq(7, "DOC-02", "DOC-09", "DOC-10", "DOC-12")
def test_other_runs(record):
    """Each sentence that depends on the run.

    Objective: it is there, with its numbers and names, exactly when it is true.
    Input: chains that differ in each way; values a hair from their limits; no plan; one chain; 62
    chains; false draws; a long run; and other inputs, options and run records.
    """
    hold_report(record, "Each way to differ", fits.patterns(), figures="-(2|3|8|1[134])-")
    hold_report(record, "A hair from each limit", fits.by_a_hair(), figures="estimand")
    hold_report(record, "No plan, in memory", fits.unplanned(), command="in memory")
    hold_report(record, "One chain", fits.one_chain(), figures="estimand")
    for name, given in fits.final_reports().items():
        hold_report(record, f"Final, with {name} run record", given)
    hold_report(record, "No parameters", fits.no_parameters())
    hold_report(record, "False draws", fits.false_draws(), figures="estimand")
    hold_report(record, "A long run", fits.long_run(), figures="estimand-1")
    hold_report(record, "62 chains", fits.many_chains(), figures="energy")
    hold_report(record, "Chains with names", fits.renumbered())
    hold_report(record, "Variables stored apart", fits.stored_apart())


@family.pq(8, "DOC-09", "DOC-12")
def test_crowded_first_page(record):
    """Nothing is lost if page one is too short.

    Objective: it keeps the status and each problem's headline, and a later section has the rest.
    Input: the main fit, with room on page one for nothing else, and then for some of each list.
    """
    for room in (0, 3600):
        hold_report(record, f"Room for {room:,} characters", runs.fit(), room=room)
