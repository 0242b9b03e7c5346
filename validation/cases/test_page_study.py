"""From the files to the page: a study.

The appendix of several models is read back as that of one fit is. The main study has a primary
model, a grid of three weights along which the decision tips and of which the last does not
converge, a model with three imputations, and a model without a fit.
"""

from functools import cache

from ..evidence import Family, Source
from ..page import runs
from ..page.checking import ALL, hold_figures, hold_files, hold_report, hold_text
from ..page.expected.appendix import audit_appendix
from ..page.reading import Written
from ..page.variety import models

family = Family("PGS", position=652)
TRUTH = Source.KNOWN_TRUTH


@cache
def report():
    written = Written("report", runs.study("--rtf"), in_full=True)
    return written, audit_appendix(written)


@family.pq(1, "DOC-08", "DOC-09", "DOC-11", "DOC-12", "STU-01")
def test_tables(record):
    """Each model's results stand under its own name.

    Objective: every number, status and tick is that of the same model in results.json, in the PDF,
    in Word and in RTF.
    Input: the study described above.
    """
    written, audit = report()
    statuses = [fit["status"] for fit in written.results["fits"]]
    expected = [*["met"] * 3, "not met", "met", "not assessable"]
    record.equal("Statuses", statuses, expected, source=TRUTH)
    hold_text(record, "The appendix", audit)
    hold_files(record, written, "Convergence appendix", ["pdf", "docx", "rtf"])


@family.pq(2, "DOC-10")
def test_figures(record):
    """The forest plot, the tipping point and each model's figures.

    Objective: each mark is where that model's result puts it, and is open if its fit fails.
    Input: the same study.
    """
    written, audit = report()
    (tipping,) = written.results["tipping"]
    found = [tipping["between"], tipping["open_at"]]
    record.equal("It tips between, and is open at", found, [[[0.1, 0.3]], [0.8]], source=TRUTH)
    hold_figures(record, "The appendix", written, audit)


@family.pq(3, "DOC-01", "DOC-09", "DOC-10", "DOC-12", "STU-01", "BLD-01")
def test_other_studies(record):
    """Studies of other kinds, whole, blinded and by model.

    Objective: each section, cell, sentence and figure is of the right model and imputation.
    Input: a study with Stan beside JAGS, settings by model, an estimand across models, a grid out
    of order, failing imputations and absent fits; a sound one, mostly without roles; one
    with few results; and a grid of 42.
    """
    results = hold_report(
        record, "The study", models.mixed(), figures="compared|pooled.*(parameter|energy)|^estim"
    )
    statuses = {fit["model"]: fit["status"] for fit in results["fits"] if fit["status"] != "met"}
    expected = {"tip_100003": "not run", "later": "not applicable", "tip_100002": "not assessable"}
    expected |= dict.fromkeys(("tip_100001", "control", "pooled"), "not met")
    record.equal("Other than met", statuses, expected, source=TRUTH)
    hold_report(record, "Blinded", models.mixed("--blinded"), figures=ALL)
    hold_report(record, "With a short page one", models.mixed(), room=1500)
    hold_report(record, "A variant", models.mixed("--model", "tip_100000"))
    hold_report(record, "A sound imputed model", runs.study("--model", "mi"))
    hold_report(record, "Few results", models.sparse())
    hold_report(record, "Sound models", models.sound(), figures="compared")
    hold_report(record, "A long grid", models.long_grid(), figures="compared")
    hold_report(record, "These, blinded", models.sound("--blinded"))
