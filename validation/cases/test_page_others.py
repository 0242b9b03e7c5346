"""From the files to the page: the SAP appendix and the batch report.

These have no results.json. The first is held to its plan and to a simulation that is repeated from
its description. The second is held to the result that each fit has by itself.
"""

from collections import Counter

import numpy as np
from scipy import stats

import chainqual as cq

from .. import inputs, reference, studies
from ..evidence import Family, Source
from ..page import runs
from ..page.checking import hold_figures, hold_files, hold_text
from ..page.expected.batch import alone, audit_batch
from ..page.expected.sap import audit_sap
from ..page.formulas import values_in
from ..page.given import Given
from ..page.reading import Written
from ..page.variety import batches, plans

family = Family("PGO", position=654)


@family.pq(1, "DOC-09", "DOC-11", "DOC-12", "PLN-05")
def test_sap_appendix(record):
    """The SAP appendix prints the plan, and the rates of its own simulation.

    Objective: each setting, limit, rate and length is in its place, in the PDF, Word and RTF.
    Input: a plan of 3 chains of 60 draws and 7 parameters, in which no two limits are alike; one
    of several models; one too short to simulate; and plans that leave things out.
    """
    written = Written("plan", runs.sap(), in_full=True)
    hold_text(record, "The appendix", audit_sap(written))
    hold_files(record, written, "Assessment of MCMC convergence", ["pdf", "docx", "rtf"])
    for name, given in plans.plans().items():
        hold_text(record, name, audit_sap(Written("plan", given)))


@family.pq(2, "DOC-09", "DOC-10", "DOC-12", "BAT-01")
def test_batch_report(record, tmp_path):
    """The batch's table and report give each fit its own result.

    Objective: each cell of batch-results.csv is that of the fit alone. Each count, share,
    percentile and worst fit is in its row and column, and each fit in its bar of the histograms.
    Input: twelve fits, of which five meet the criteria, four do not, two have a constant
    parameter and one is cut off; 26 with several estimands, copies and deviations, resumed from
    their checkpoint; and batches that are sound, without a plan, crowded or unreadable.
    """
    every = {"Twelve": runs.batch(), "26": batches.large()}
    every |= {"Sound": batches.sound(), "Unplanned": batches.unplanned()}
    every |= {"Crowded": batches.crowded(), "Unreadable": batches.unreadable()}
    for name, given in every.items():
        written = Written("batch", given, in_full=name == "Twelve", twice=name == "26")
        results = alone(given, tmp_path / name)
        audit = audit_batch(written, results)
        hold_text(record, f"{name} fits", audit)
        if name in ("Twelve", "26", "Sound"):
            hold_figures(record, f"{name} fits", written, audit)
        if written.in_full:
            counts = Counter(fit["status"] if fit else "unreadable" for fit in results.values())
            expected = {"met": 5, "not met": 4, "not assessable": 2, "unreadable": 1}
            record.equal("Statuses", dict(counts), expected, source=Source.KNOWN_TRUTH)
            hold_files(record, written, "Batch report on MCMC convergence", ["pdf"])


@family.pq(3, "DOC-12")
def test_formulas(record):
    """The formulas of the Methods define what is computed.

    Objective: each printed formula, evaluated as it stands, gives the statistic that it names.
    Input: the Methods of a SAP appendix, and 3 AR(0.5) chains of 49 draws.
    """
    rule = studies.estimand("x", 'success = { when = "> 0", probability = 0.9 }')
    written = Written("plan", Given(f"{studies.HEAD}[sampling]\niterations = 5\n{rule}"))
    x, rho = inputs.ar1(1, (3, 49), 0.5), [0.5, 0.25, 0.125]
    (decision,) = cq.assess({"x": x}, studies.plan(rule)).to_dict()["decisions"]
    known = {"m": 3, "n": 49, "S": 147, "r": 30, "b": 7, "SD": 2.5, "rho_": rho, "last": 3}
    known |= {"s_": x.std(axis=1, ddof=1), "barx_": x.mean(axis=1), "barx": x.mean()}
    known |= {"W": x.var(axis=1, ddof=1).mean(), "E_": x[0], "barE": x[0].mean()}
    known |= {"p": decision["probability"], "N": decision["ess"], "z": stats.norm.ppf(0.995)}
    known["T()"] = lambda b: b * x[:, 49 % b :].reshape(-1, b).mean(axis=1).var(ddof=1)
    found = {}
    for source in written.formulas:
        found |= values_in(source, known)
    stable, size = cq.stable_rhat(x), 147 / (1 + 2 * sum(rho))
    expected = {
        "hatR": reference.rhat(x, method="classic"),
        "z": stats.norm.ppf(29.625 / 147.25),
        "ESS": size,
        "MCSE of the mean": 2.5 / size**0.5,
        "E-BFMI": np.sum(np.diff(x[0]) ** 2) / (49 * x[0].var()),
        0: decision["mcse"],
        1: decision["interval"],
        "hatR_stable": stable.estimate,
        "ESS_stable": stable.ess,
    }
    observed, expected = (
        np.hstack([each[name] for name in expected]) for each in (found, expected)
    )
    record.close("The formulas' values", observed, expected, rel=1e-12, source=Source.INVARIANCE)
