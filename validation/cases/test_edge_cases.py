"""Edge cases.

Where a diagnostic is undefined it is NaN, and the run is not assessable. These cases include each
departure from R's posterior.
"""

from fractions import Fraction
from math import inf, nan

import numpy as np

import chainqual as cq
from chainqual import diagnostics

from .. import comparison as c
from .. import inputs, r, reference, studies
from ..evidence import Family, Source
from ..reference import mixing

family = Family("EDG", position=100)
SPECIFIED = {"source": Source.SPECIFICATION}
HEALTHY = inputs.normal(1, (4, 501))


def assess(x, *plan):
    return cq.assess(cq.read_draws({"x": x}), studies.plan(*plan))


def reasons(assessment):
    return " ".join(dict.fromkeys(f.reason for f in assessment.findings if f.failed))


def other_values(x):
    """What the plots and the worked calculation show."""
    worked = diagnostics.worked_rhat(x)
    rhats = [worked.split.rhat, worked.bulk.rhat, worked.folded.rhat]
    return [*rhats, *diagnostics.autocorrelation(x, range(4)).ravel()]


def worked_steps(x):
    worked = diagnostics.worked_rhat(x)
    return [value for form in (worked.split, worked.bulk) for value in (*form.means, form.within)]


def summarised_diagnostics(x):
    return cq.summary(x).loc[:, "rhat":].to_numpy()


@family.oq(1, "DIA-08")
def test_non_finite(record):
    """One draw that is NaN or infinite.

    Objective: every statistic is NaN, even where the draw is the middle one that splitting leaves
    out, and the reason names its position.
    Input: 4 normal chains of 501 draws, with draw 1 or 251 of chain 2 replaced.
    """
    for name, value in {"NaN": nan, "Infinity": inf, "Minus infinity": -inf}.items():
        values = []
        for draw in (0, 250):
            x = HEALTHY.copy()
            x[1, draw] = value
            parts = cq.variance_components(x)
            values += [*c.every_diagnostic(x), *cq.summary(x).iloc[0], *other_values(x)]
            values += [parts.within, parts.between, parts.pooled, diagnostics.quantile(x, 0.5)]
            values += [diagnostics.worked_rhat(x).median, *diagnostics.ranks(x)[:, 1]]
            values += worked_steps(x)
        record.close(f"{name}: every statistic", values, nan, **SPECIFIED)
    assessment = assess(x)
    record.equal("Status", assessment.status, "not assessable", **SPECIFIED)
    record.contains("Reason", reasons(assessment), "chain 2", "draw 251", **SPECIFIED)


@family.oq(2, "DIA-08")
def test_constant(record):
    """All draws equal.

    Objective: every diagnostic is NaN, since a sampler frozen at its start looks the same. Draws
    that differ only in their last bit are not constant, though posterior takes them to be.
    Input: 4 chains of 100 draws of 0.1; then 0.1 or the next number above it, at random.
    """
    x = np.full((4, 100), 0.1)
    values = [*c.every_diagnostic(x), *summarised_diagnostics(x).flat, *other_values(x)]
    record.close("Every diagnostic", values, nan, **SPECIFIED)
    row, parts = diagnostics.summarise(x), cq.variance_components(x)
    summaries = [row["mean"], row["q2.5"], row["sd"], parts.within, parts.between, parts.pooled]
    expected = [0.1, 0.1, 0, 0, 0, 0]
    record.equal("Mean, 2.5% quantile, SD, W, B, V", summaries, expected, source=Source.CLOSED_FORM)
    record.equal("Status", assess(x).status, "not assessable", **SPECIFIED)
    (declared,) = assess(x, "[parameters]", 'constant = ["x"]').parameters
    record.equal("Its status if declared constant", declared.status, "not applicable", **SPECIFIED)

    x = np.where(inputs.bernoulli(2, x.shape, 0.3), np.nextafter(0.1, 1), 0.1)
    statistics = [*c.RHATS, *c.ESSES, *c.MCSES]
    c.against_reference(record, "R-hat, ESS and MCSE of last-bit differences", statistics, x)


@family.oq(3, "DIA-08")
def test_frozen_halves(record):
    """Each half-chain constant, but not at one value.

    Objective: W is exactly 0, so R-hat is infinite and not some large number made by rounding.
    Input: 2 chains of 100 draws, whose halves stand at 0.1 and 0.7, and at 0.3 and 1.9; then 2
    chains that stand at 0.1 and 0.7 throughout.
    """
    x = r.draws("frozen halves")
    split_forms = [c.RANK, c.BULK, c.FOLDED, c.SPLIT]
    record.close("Rank, bulk, folded and split", c.observed(split_forms, x), inf, **SPECIFIED)
    c.against_reference(record, "Classic R-hat", [c.CLASSIC], x)
    record.equal("Status", assess(x).status, "not met", **SPECIFIED)
    x = np.repeat([[0.1], [0.7]], 100, axis=1)
    forms = [c.RANK, c.BULK, c.SPLIT, c.CLASSIC]
    record.close("Whole chains: all forms but folded", c.observed(forms, x), inf, **SPECIFIED)


@family.oq(4, "DIA-08")
def test_two_values_half_each(record):
    """Two values, half each.

    Objective: all draws are equally far from the centre, so what measures spread is NaN, even
    where rounding makes the distances differ. Rank R-hat is then bulk R-hat.
    Input: 4 chains of 100 draws, 200 of 0.1 and 200 of 0.8 in random order; then with one draw
    changed to the other value or to a third; and 3 chains of 99 with 148 and 149 of the two.
    """
    order = inputs.uniform(3, (4, 100))
    x = np.where(order < np.median(order), 0.1, 0.8)
    of_spread = [c.FOLDED, c.ESS_SD, c.MCSE_SD]
    row = diagnostics.summarise(x)
    values = [*c.observed(of_spread, x), row["rhat_folded"], row["mcse_sd"]]
    values.append(diagnostics.worked_rhat(x).folded.rhat)
    record.close("Folded R-hat, and ESS and MCSE of the SD", values, nan, **SPECIFIED)
    rank, bulk = [cq.rhat(x), row["rhat"]], c.BULK.define(x)
    record.close("Rank R-hat is bulk R-hat", rank, bulk, rel=c.TOLERANCE, source=Source.REFERENCE)

    lowest, highest = order == order.min(), order == order.max()
    for one_draw, value in [(lowest, 0.8), (lowest, 0.2), (lowest, -1), (highest, 2)]:
        y, what = np.where(one_draw, value, x), f"One {x[one_draw][0]} made {value}"
        c.against_reference(record, f"{what}: the three exist", of_spread, y)
    odd = order[:3, :99]
    y = np.where(odd < np.median(odd), 0.1, 0.8)
    c.against_reference(record, "An odd number: folded R-hat exists", [c.FOLDED], y)


@family.oq(5, "DIA-05", "DIA-08")
def test_discrete(record):
    """Discrete draws whose upper quantile is their largest value.

    Objective: x ≤ q is then always true and posterior has no tail ESS. With x < q it exists and
    does not depend on the coding. For two values, the rarer one is counted.
    Input: 4 chains of 250 draws of 0 or 1 with probabilities 0.3 and 0.02; counts from 0 to 5.
    """
    events = {name: r.draws(name) for name in ("common event", "rare event")}
    for name, x in events.items():
        record.close(
            f"Tail ESS of the {name}, coded 0/1, 1/0 and −5/2, is the ESS of its mean",
            [cq.ess(coded, method="tail") for coded in (x, 1 - x, 7 * x - 5)],
            r.value(name, "ess_mean"),
            rel=c.TOLERANCE,
            source=Source.POSTERIOR,
        )
    counts = r.draws("tied")[:, :100]
    statistics = [c.ESS_TAIL, *c.QUANTILE_ESSES, *c.QUANTILE_MCSES]
    c.against_reference(
        record, "Counts: tail ESS, and ESS and MCSE of quantiles", statistics, counts
    )

    rare = events["rare event"]
    observed = [diagnostics.summarise(x)["rarer_count"] for x in (rare, 1 - rare)]
    record.close(
        "Count of the rarer value, either coding", observed, rare.sum(), source=Source.INPUT
    )
    observed = [diagnostics.summarise(x)["rarer_count"] for x in (counts, counts % 3, 0 * counts)]
    record.close("No such count for six, three or one value", observed, nan, **SPECIFIED)


@family.oq(6, "DIA-08")
def test_short_chains(record):
    """Chains too short to assess.

    Objective: R-hat needs 4 draws a chain, and ESS and MCSE need 12. Below 12, posterior's ESS
    ignores the draws.
    Input: 2 normal chains of 3, 4, 11 and 12 draws; a single draw.
    """
    x = HEALTHY[:2]
    precision = [*c.EVERY_ESS, *c.EVERY_MCSE]
    too_short = [*c.observed([*c.RHATS, *precision], x[:, :3]), *c.supplementary(x[:, :3])]
    too_short += [*summarised_diagnostics(x[:, :3]).flat, *c.every_diagnostic(x[:1, :1])]
    too_short += worked_steps(x[:, :3])
    record.close("1 or 3 draws: every diagnostic", too_short, nan, **SPECIFIED)
    c.against_reference(record, "4 draws: R-hat", c.RHATS, x[:, :4])
    eleven = x[:, :11]
    undefined = [*c.observed(precision, eleven), *cq.summary(eleven).iloc[0]["ess_bulk":]]
    undefined += [cq.stable_rhat(eleven).ess, diagnostics.pareto_khat(eleven), *cq.geweke(eleven)]
    record.close("11 draws: ESS, MCSE, Geweke z and Pareto k", undefined, nan, **SPECIFIED)
    c.against_reference(record, "12 draws: ESS and MCSE", precision, x[:, :12])
    findings = {f.criterion: f.status for f in assess(eleven).findings}
    statuses = [findings["ess_bulk"], findings["ess_tail"]]
    record.equal("11 draws: findings on ESS", statuses, ["not assessable"] * 2, **SPECIFIED)


@family.oq(7, "DIA-08")
def test_one_chain(record):
    """One chain.

    Objective: its halves are compared, but nothing that needs two chains exists, and the run is
    not assessable unless its plan asks for one chain.
    Input: 1 chain of 2,000 normal draws.
    """
    x = inputs.normal(4, (1, 2000))
    c.against_reference(record, "The four split forms", [c.RANK, c.BULK, c.FOLDED, c.SPLIT], x)
    parts = cq.variance_components(x)
    undefined = [c.CLASSIC.observe(x), parts.between, parts.pooled, parts.ratio]
    record.close("Classic R-hat, B, V and V/W", undefined, nan, **SPECIFIED)
    record.equal("Status", assess(x).status, "not assessable", **SPECIFIED)
    record.equal(
        "Status if planned", assess(x, "[sampling]", "chains = 1").status, "met", **SPECIFIED
    )


@family.oq(8, "DIA-04", "DIA-08")
def test_only_the_middle_draw_differs(record):
    """Only a middle draw differs.

    Objective: the half-chains are then all at one value, and what uses them is NaN, not infinite.
    Input: 2 chains of 25 zeros, with draw 13 of the first set to 1.
    """
    x = np.zeros((2, 25))
    x[0, 12] = 1
    split = [c.RANK, c.BULK, c.FOLDED, c.SPLIT, *c.EVERY_ESS, *c.EVERY_MCSE]
    record.close("Split forms of R-hat, ESS and MCSE", c.observed(split, x), nan, **SPECIFIED)
    c.against_reference(record, "Classic R-hat", [c.CLASSIC], x)


@family.oq(9, "DIA-01")
def test_rounding_of_the_fold(record):
    """The rounding of the fold.

    Objective: the two middle draws are equally far from the median, but rounding can part them.
    The package folds in double precision, as other programs do; this shows the size of the effect.
    Input: 20 samples of 4 × 100 and 4 of 4 × 1,000 normal draws, divided by 3 to fill every bit.
    """
    rows = []
    for n, samples, bound in [(100, 20, 1e-3), (1000, 4, 1e-4)]:
        xs = [inputs.normal(seed, (4, n)) / 3 for seed in range(100, 100 + samples)]
        observed = np.array([c.FOLDED.observe(x) for x in xs])
        rounded = np.array([reference.rhat(x, "folded") for x in xs])
        exact = np.array([float(mixing.bulk(mixing.fold(x.tolist(), Fraction))) for x in xs])
        rows.append([f"4 × {n:,}", samples, np.sum(rounded != exact), max(abs(rounded - exact))])
        what = f"4 × {n:,} against the"
        record.close(f"{what} rounded fold", observed, rounded, rel=1e-12, source=Source.REFERENCE)
        record.close(f"{what} exact fold", observed, exact, abs=bound, source=Source.REFERENCE)
    record.table("Effect on folded R-hat", ["Size", "Samples", "Changed", "Largest change"], rows)


@family.oq(10, "DIA-07", "DIA-08")
def test_summary_of_the_shortest_chains(record):
    """The summary table and the working, at the least lengths.

    Objective: they give R-hat from 4 draws a chain and ESS from 12, and a single draw has a mean,
    a rank and no SD.
    Input: 4 normal chains of 4 and of 12 draws; the one draw 5.
    """
    four, twelve = HEALTHY[:, :4], HEALTHY[:, :12]
    observed = [diagnostics.summarise(four)["rhat"], diagnostics.worked_rhat(four).split.rhat]
    observed.append(diagnostics.summarise(twelve)["ess_bulk"])
    expected = [c.RANK.define(four), c.SPLIT.define(four), c.ESS_BULK.define(twelve)]
    what = "R-hat, worked split R-hat and bulk ESS"
    record.close(what, observed, expected, rel=c.TOLERANCE, source=Source.REFERENCE)
    row = diagnostics.summarise([[5]])
    observed = [row["mean"], diagnostics.ranks([[5]]).item(), row["sd"]]
    record.close("One draw: mean, rank and SD", observed, [5, 1, nan], source=Source.CLOSED_FORM)


@family.oq(11, "DIA-07", "DIA-08")
def test_facts_of_nearly_constant_variables(record):
    """Constant and nearly constant variables, side by side.

    Objective: one differing draw makes a variable two-valued and not constant, and the mean and
    quantiles of a constant are exact whatever stands beside it.
    Input: 4 chains of 100 draws of 0.1; the same with one draw of 0, and with one of 1; 0.3; normal
    draws; then the constants 0.1, 0.2, …, 2.9.
    """
    x = np.dstack([np.full((4, 100, 4), [0.1, 0.1, 0.1, 0.3]), HEALTHY[:, :100] / 3])
    x[2, 7, 1:3] = 0, 1
    table, exact = diagnostics.summarise(x), {"source": Source.CLOSED_FORM}
    record.equal("Constant", table["constant"], [True, False, False, True, False], **exact)
    record.close("Count of the rarer value", table["rarer_count"], [nan, 1, 1, nan, nan], **exact)
    record.close("Means of the constants", table["mean"][[0, 3]], [0.1, 0.3], **exact)
    constants = np.arange(1, 30) / 10
    percentiles = diagnostics.quantile(np.full((2, 7, 29), constants), np.arange(101) / 100)
    record.close("Each percentile of a constant, less itself", percentiles - constants, 0, **exact)


@family.oq(12, "DIA-01", "DIA-09")
def test_ranks_of_close_draws(record):
    """Draws that differ in their last bits, far from the smallest.

    Objective: ranks are exact however close the draws are.
    Input: 2 chains of 50 draws, each 1 plus up to 19 times 2⁻⁵², but for one draw of 0.
    """
    x = 1 + inputs.integers(5, (2, 50), 20) * 2.0**-52
    x[1, 9] = 0
    below, tied = (
        (compare(x.ravel(), x[..., None])).sum(axis=-1) for compare in (np.less, np.equal)
    )
    record.step("A draw's rank is the number below it, plus half of one more than the number tied.")
    record.close("Ranks", diagnostics.ranks(x), below + (tied + 1) / 2, source=Source.CLOSED_FORM)


@family.oq(13, "DIA-08")
def test_non_finite_among_others(record):
    """One variable of three holds a draw that is NaN or infinite.

    Objective: its diagnostics are NaN, and those of its neighbours equal their definitions.
    Input: 4 normal chains of 101 draws of 3 variables, with draw 1 of chain 2 of the second
    replaced.
    """
    statistics = [*c.RHATS, *c.ESSES, *c.MCSES]
    x = inputs.normal(13, (4, 101, 3))
    beside = np.transpose([c.defined(statistics, x[..., place]) for place in (0, 2)])
    defined = {"rel": c.TOLERANCE, "source": Source.REFERENCE}
    for name, value in {"NaN": nan, "Infinity": inf, "Minus infinity": -inf}.items():
        x[1, 0, 1] = value
        found = c.observed(statistics, x)
        record.close(f"{name}: that variable", found[:, 1], nan, **SPECIFIED)
        record.close(f"{name}: the others", found[:, ::2], beside, **defined)
