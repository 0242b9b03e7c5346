"""Agreement with R's posterior package.

The stored inputs include independent, autocorrelated, antithetic, heavy-tailed, unmixed, drifting,
tied and 0/1 draws, in 1 to 8 chains of 11 to 1,000. Forty are 40 draws long or less, where
programs differ most. Each check covers every input for which posterior gives a value, and names
the one that agrees least.
"""

from .. import comparison as c
from .. import r
from ..evidence import Family, Source

family = Family("POS", position=70)
NAMES = [name for name in r.names() if name != "11 draws"]


@family.oq(1, "DIA-01", "DIA-04")
def test_rhat(record):
    """R-hat on every stored input.

    Objective: each form equals posterior's to ten digits.
    Input: the stored inputs.
    """
    record.table("Source of the stored values", ["Software", "Version"], r.versions().items())
    for statistic in c.RHATS:
        c.sweep(record, statistic.label, [statistic], r.names())


@family.oq(2, "DIA-05")
def test_ess(record):
    """Effective sample size on every stored input.

    Objective: each form equals posterior's to ten digits.
    Input: the stored inputs of 12 draws or more; quantiles at 0%, 2.5%, 50%, 97.5% and 100%.
    """
    for statistic in c.ESSES:
        c.sweep(record, statistic.label, [statistic], NAMES)
    c.sweep(record, "ESS of quantiles", c.QUANTILE_ESSES, NAMES)


@family.oq(3, "DIA-06")
def test_mcse(record):
    """Monte Carlo standard error on every stored input.

    Objective: each form equals posterior's to ten digits.
    Input: the stored inputs of 12 draws or more; quantiles at 0%, 2.5%, 50%, 97.5% and 100%.
    """
    for statistic in c.MCSES:
        c.sweep(record, statistic.label, [statistic], NAMES)
    c.sweep(record, "MCSE of quantiles", c.QUANTILE_MCSES, NAMES)


@family.oq(4, "DIA-01", "DIA-05", "DIA-06")
def test_reference_implementation(record):
    """The reference implementation agrees with posterior too.

    Objective: the two sources of expected values confirm each other, without the package.
    Input: the 21 stored inputs with an even length of 12 to 40 draws.
    """
    short = [name for name in NAMES if name.startswith("AR(") and name[-1] in "02468"]
    for what, statistics in {"R-hat": c.RHATS, "ESS": c.EVERY_ESS, "MCSE": c.EVERY_MCSE}.items():
        of_reference = [each._replace(observe=each.define) for each in statistics]
        c.sweep(record, f"Reference {what}", of_reference, short, source=Source.POSTERIOR)
