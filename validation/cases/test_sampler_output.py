"""Real sampler output.

Five CmdStan runs of models for published data, read from the files as the sampler wrote them.
The expected values were computed from the same files with R and posterior 1.6.1.
"""

import pandas as pd
import pytest

import chainqual as cq
from chainqual import diagnostics

from ..comparison import TOLERANCE
from ..evidence import Family, Source
from ..peers import stan_columns
from ..studies import DATA, DEMO

family = Family("RUN", position=150)
POSTERIOR = {"rel": TOLERANCE, "source": Source.POSTERIOR}
RUNS = {
    "stan_healthy": "Healthy meta-analysis",
    "stan_divergent": "Meta-analysis with divergences",
    "stan_warmup_thin": "Thinned survival model",
    "stan_matrix_gq": "Bivariate model",
    "stan_label_switching": "Mixture with switched labels",
}
COLUMNS = {
    "mean and SD": ["mean", "sd"],
    "rank and split R-hat": ["rhat", "rhat_split"],
    "ESS and MCSE": ["ess_bulk", "ess_tail", "mcse_mean"],
}


def expected_table(run, name):
    table = pd.read_csv(DATA / run / name, index_col=0)
    return table.rename(columns={"rhat_basic": "rhat_split"})


@family.pq(1, "DIA-01", "DIA-05", "DIA-06", "DIA-07")
@pytest.mark.parametrize("run", RUNS)
def test_summary(record, run):
    """From CmdStan's files to the summary table.

    Objective: every value that posterior gives, for every variable, is matched to ten digits.
    Input: 4 chains of 500 to 800 draws in each run, with saved warm-up, an odd length, matrices,
    constants and 0/1 quantities among them.
    """
    expected = expected_table(run, "expected.csv")
    folder = DEMO if run == "stan_warmup_thin" else DATA / run
    summary = cq.summary(cq.read_draws(sorted(folder.glob("output_*.csv"))))
    for what, columns in COLUMNS.items():
        theirs = expected[columns].to_numpy()
        ours = summary.loc[expected.index, columns].to_numpy()
        given = ~pd.isna(theirs)
        record.close(f"{RUNS[run]}: {what}", ours[given], theirs[given], **POSTERIOR)


@family.pq(2, "DIA-13")
@pytest.mark.parametrize("run", ["stan_healthy", "stan_divergent"])
def test_ebfmi(record, run):
    """E-BFMI of each chain.

    Objective: the value for each chain equals that computed in R from its definition.
    Input: the energies of the two meta-analysis runs.
    """
    observed = diagnostics.ebfmi(stan_columns(run)["energy__"])
    expected = expected_table(run, "hmc.csv")["ebfmi"]
    record.close(RUNS[run], observed, expected, rel=TOLERANCE, source=Source.PEER)
