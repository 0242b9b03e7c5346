"""Statistics of the checks for coupled, interleaved and resampled draws.

Like the other blind-spot checks, these are this package's own. Each is held to a closed form and to
literal loops, and is tried on the faults that it must find and on healthy draws that resemble them.
"""

import math
from functools import partial

import numpy as np
import pytest

from chainqual.diagnostics.blind_spots import coupling, interleaving, resampling
from chainqual.diagnostics.blocks import map_columns

from .. import blind_spot_definitions as reference
from .. import inputs
from ..evidence import Family, Source
from ..simulation import faulty, healthy

family = Family("FDS", position=522)

CLOSED = {"rel": 1e-12, "source": Source.CLOSED_FORM}
DEFINED = {"rel": 1e-9, "abs": 1e-9, "source": Source.REFERENCE}
TRUTH = {"source": Source.KNOWN_TRUTH}
LIMIT = 3.3 * math.log(10)  # the limit on evidence, as a surprise
SLOW = partial(inputs.ar1, rho=0.8)


def as_lists(x):
    return x.transpose(2, 0, 1).tolist()


def interleaved(x):
    return map_columns(interleaving.examine, np.atleast_3d(x))["surprise"]


def surprises(x):
    """Of the whole run, by each of the three checks."""
    of_order = interleaved(x).max() - math.log(x.shape[2])
    return [coupling.within(x).surprise, of_order, resampling.of_rows(x).surprise]


@family.oq(1, "CRI-09")
def test_coupling_in_closed_form(record):
    """Two chains whose every step agrees, in a pattern that matches no rotation of itself.

    Objective: the sum of products is set against its spread over all rotations.
    Input: two chains of 32 draws. Their 31 steps rise at the squares modulo 31, and otherwise fall.
    """
    record.step("The sum of products is 31, and −1 in each of the 30 other rotations.")
    record.step("Its mean is 1/31 and its variance 30·32²/31², so z = √30.")
    record.step("With four scopes, the chance is 4·erfc(√15).")
    steps = np.where(np.isin(np.arange(31), np.arange(1, 31) ** 2 % 31), 1.0, -1.0)
    chain = np.cumulative_sum(steps, include_initial=True)[:, None]
    observed = [coupling.within(np.array([chain, sign * chain])).surprise for sign in (1, -1)]
    expected = -math.log(4 * math.erfc(math.sqrt(15)))
    record.close("Together and opposite", observed, [expected] * 2, **CLOSED)


@family.oq(2, "CRI-09")
@pytest.mark.parametrize("size", [(2, 50, 3), (4, 65, 2)])
def test_coupling_against_the_definition(record, size):
    """Chains coupled in many ways, within a fit and between two.

    Objective: the surprise of the run and of each variable equal their definitions.
    Input: short chains coupled at 0, 0.6 or −0.95, all or two of them; whole numbers made from
    those; and chains that share a long warm-up.
    """
    runs = [
        faulty.coupled(seed, size, correlation, chains)
        for seed, correlation in enumerate([0.0001, 0.6, -0.95])
        for chains in (faulty.ALL, slice(2))
    ]
    runs += [np.round(runs[-1]), faulty.warm_up(9, size, draws=20)]
    found = [coupling.within(x) for x in runs]
    defined = [reference.coupling(as_lists(x)) for x in runs]
    for one, other in [(runs[0], runs[1]), (runs[2], runs[3][::-1]), (runs[0], runs[2])]:
        found.append(coupling.between(one, other))
        defined.append(reference.coupling(as_lists(one), as_lists(other)))
    observed = [[each.surprise, *each.by_variable] for each in found]
    record.close("Surprise", observed, [[run, *each] for run, each in defined], **DEFINED)


@family.oq(3, "CRI-09")
def test_coupling_is_found_and_placed(record):
    """Coupling that is slight but general, or strong but confined.

    Objective: it is found, and the chains and variables concerned are named.
    Input: 64 chains × 500 draws coupled at 0.05; 16 autocorrelated chains × 500 draws, of which the
    third and fourth are coupled at −0.6 in one variable of 50; and 2 chains × 50 draws coupled at
    0.8 in 16 variables.
    """
    confined = SLOW(1, (16, 500, 50))
    confined[..., 7] = faulty.coupled(2, (16, 500), -0.6, slice(2, 4), SLOW)
    runs = [faulty.coupled(3, (64, 500, 1), 0.05), confined, faulty.coupled(4, (2, 50, 16), 0.8)]
    found = [coupling.within(x) for x in runs]
    record.at_least("Surprise", [each.surprise for each in found], LIMIT, **TRUTH)
    record.equal("Chains, from 0", found[1].pairs, [[2, 3]], **TRUTH)
    record.equal("Variables, from 0", np.flatnonzero(found[1].by_variable > LIMIT), [7], **TRUTH)


@family.oq(4, "CRI-09", "CRI-06")
def test_coupling_between_fits(record):
    """Two models that were run with the same seeds.

    Objective: coupling is found between chains of equal number or of any, and not otherwise.
    Input: two fits of 4 chains × 1,000 draws. Chains of equal number correlate at 0.2; or the
    first of one and the third of the other at 0.4; or none does.
    """
    one, other = SLOW(5, (4, 1000, 1)), SLOW(6, (4, 1000, 1))
    crossed = other.copy()
    crossed[2] = 0.4 * one[0] + math.sqrt(0.84) * other[2]
    found = [coupling.between(one, x) for x in (0.2 * one + math.sqrt(0.96) * other, crossed)]
    record.at_least("Coupled", [each.surprise for each in found], LIMIT, **TRUTH)
    record.equal("Chains, from 0", found[1].pairs, [[0, 2]], **TRUTH)
    record.at_most("Independent", coupling.between(one, other).surprise, LIMIT, **TRUTH)


@family.oq(5, "CRI-09")
def test_interleaving_in_closed_form(record):
    """Three strands of 0 and 1, of which one changes only halfway.

    Objective: a strand's memory is held to Bernstein's bound.
    Input: 3 chains × 64 draws, end to end. The first strand is 1 for its first 32 rounds and 0 for
    the rest; the second is the same a quarter of a turn later; the third is 0.
    """
    record.step("The quartiles are 0, 0 and 1, so 0 scores −1 and 1 scores 2. The range is 3.")
    record.step("Two strands lie 1.5 from their levels: the squares sum to 288.")
    record.step("Each changes in 2 of its 64 steps round the circle: the memory is 270 + 288/63.")
    record.step("Neighbouring rows agree as often as not, but at lag 2 one round later: 9/288.")
    record.step("With twice that taken off, the bound is 2·exp(−x²/(2·(288²/192 + 3x))).")
    rows = np.zeros((64, 3))
    rows[:32, 0] = rows[16:48, 1] = 1
    excess = 270 + 288 / 63 - 2 * 9
    expected = excess**2 / (2 * (288**2 / 192 + 3 * excess)) - math.log(2 * 4)
    record.close("Surprise", interleaved(rows.reshape(3, 64)), [expected], **CLOSED)


@family.oq(6, "CRI-09")
@pytest.mark.parametrize("size", [(2, 200), (3, 131), (4, 50), (7, 100)])
def test_interleaving_against_the_definition(record, size):
    """Rows of many kinds, in order and interleaved.

    Objective: the surprise equals its definition.
    Input: chains of four sizes that are shifted, narrowed, far apart, autocorrelated, antithetic,
    Metropolis, 0/1, oscillating or constant, or that flip between two values.
    """
    kinds = [faulty.shifted, faulty.narrow, SLOW, partial(inputs.ar1, rho=-0.8), healthy.flipping]
    kinds += [healthy.random_walk, healthy.oscillating, partial(inputs.bernoulli, probability=0.1)]
    ordered = [kind(seed, (*size, 1)) for seed, kind in enumerate(kinds)]
    levels = np.zeros((*size, 1)) + np.arange(size[0])[:, None, None]
    x = np.dstack([*ordered, ordered[2] + 3 * levels, levels, 0 * levels])
    x = np.dstack([x, x.swapaxes(0, 1).reshape(x.shape)])
    expected = [reference.interleaving(chains) for chains in as_lists(x)]
    record.close("Surprise", interleaved(x), expected, **DEFINED)


@family.oq(7, "CRI-09")
def test_interleaving_is_found(record):
    """Interleaved chains that differ or agree, in any number.

    Objective: each run is found, whether or not the number of chains divides their length.
    Input: 2, 3, 4, 7 and 64 chains × 1,000 draws that are shifted, narrowed, autocorrelated or
    Metropolis.
    """
    found = [
        interleaved(faulty.interleaved(chains, (chains, 1000), kind))
        for chains in (2, 3, 4, 7, 64)
        for kind in (faulty.shifted, faulty.narrow, SLOW, healthy.random_walk)
    ]
    record.at_least("Surprise", np.ravel(found), LIMIT, **TRUTH)


@family.oq(8, "CRI-09")
def test_resampling_in_closed_form(record):
    """Twelve rows that all recur, with few near misses.

    Objective: recurrences are set against near misses by the binomial test, at odds of 2 to 1.
    Input: 2 chains × 100 draws from the powers 1, 2, 4, ..., 2¹¹; and from 1, 2, ..., 12.
    """
    record.step("Only the least gap could be a step of a grid, so there is one near miss.")
    record.step("The chance of 12 or more recurrences in 13 events is (13 + 2)·2¹²/3¹³.")
    k = inputs.integers(8, (2, 100, 1), 12)
    observed = [resampling.of_rows(x).surprise for x in (2**k, k + 1)]
    record.close("Surprise", observed, [-math.log(15 * 2**12 / 3**13), 0], **CLOSED)


@family.oq(9, "CRI-09")
@pytest.mark.parametrize("variables", [1, 2, 20])
def test_resampling_against_the_definition(record, variables):
    """Rows of many kinds, as drawn and resampled.

    Objective: the surprise and the counts of rows equal their definitions.
    Input: 3 chains × 100 draws that are continuous, rounded, discrete, Metropolis or copied, as
    drawn, resampled from 4, 5, 30 or all rows, and resampled within chains; alone, and between
    two 0/1 variables.
    """
    size = (3, 100, variables)
    kinds = [inputs.normal, healthy.four_digits, healthy.difference_of_rates, healthy.poisson]
    kinds += [healthy.random_walk, faulty.duplicated, faulty.appended_to_itself]
    runs = [kind(seed, size) for seed, kind in enumerate(kinds)]
    for seed, kind in enumerate(kinds[:5]):
        runs += [faulty.resampled(seed, size, rows, base=kind) for rows in (4, 5, 30, None)]
        runs.append(faulty.resampled(seed, size, within_chains=True, base=kind))
    observed = [[r.surprise, r.recurring, r.distinct] for r in map(resampling.of_rows, runs)]
    expected = [reference.resampling(as_lists(x)) for x in runs]
    record.close("Surprise and rows", observed, expected, **DEFINED)
    in_parts = [(x[..., :1] > 0, x, x[..., -1:] > 1) for x in runs]
    found = [resampling.of_rows(*(1.0 * part for part in parts)) for parts in in_parts]
    expected = [reference.resampling(as_lists(np.dstack(parts))) for parts in in_parts]
    observed = [[each.surprise, each.recurring, each.distinct] for each in found]
    record.close("Between two indicators, in three parts", observed, expected, **DEFINED)


@family.oq(10, "CRI-09")
def test_resampling_is_found(record):
    """Rows resampled from few or many.

    Objective: each run is found.
    Input: 4 chains × 1,000 draws, resampled over all chains or within each: one variable from 100
    or all rows, and six variables of four digits from 10 or all rows.
    """
    sources = [(1, 100, inputs.normal), (1, None, inputs.normal)]
    sources += [(6, 10, healthy.four_digits), (6, None, healthy.four_digits)]
    found = [
        resampling.of_rows(faulty.resampled(10, (4, 1000, count), rows, within, kind)).surprise
        for count, rows, kind in sources
        for within in (False, True)
    ]
    record.at_least("Surprise", found, LIMIT, **TRUTH)


@family.oq(11, "CRI-06")
def test_look_alikes_are_not_found(record):
    """Healthy draws that share a pattern, have a period or repeat their values.

    Objective: none of the three checks reaches its limit.
    Input: each healthy kind of the simulation, strongly antithetic draws, logarithms of counts,
    a shared warm-up and a shared drift, in three sizes.
    """
    kinds = [*healthy.HEALTHY.values(), partial(inputs.ar1, rho=-0.99), faulty.drifting]
    kinds += [partial(faulty.warm_up, draws=40), lambda *a: np.log1p(healthy.poisson(*a, 12))]
    found = [
        surprises(kind(seed, size))
        for seed, kind in enumerate(kinds)
        for size in [(2, 500, 1), (4, 500, 3), (3, 60, 100)]
    ]
    record.at_most("Largest surprise of each check", np.max(found, axis=0), LIMIT, **TRUTH)


@family.oq(12, "CRI-09")
def test_shift_and_doubling(record):
    """The same draws at another place and scale.

    Objective: an exact shift or doubling changes no bit of any surprise.
    Input: coupled, interleaved and resampled runs, plus 2²⁰, and times 2⁻⁹⁰⁰ or 2¹⁰²¹.
    """
    size = (3, 200, 2)
    runs = [faulty.coupled(1, size, 0.5), faulty.interleaved(2, size, SLOW)]
    for number, x in enumerate([*runs, faulty.resampled(3, size)], 1):
        moved = [surprises(y) for y in (x + 2**20, x * 2.0**-900, x * 2.0**1021)]
        record.equal(f"Run {number}", moved, [surprises(x)] * 3, source=Source.SPECIFICATION)


@family.oq(13, "CRI-06")
def test_one_shared_event(record):
    """A rare event that two chains happen to show at the same draw.

    Objective: it is no evidence of coupling, wherever it falls.
    Input: 2 chains × 60 draws that are 0 but for one draw, at each place in turn.
    """
    found = [coupling.within(np.array([chain, chain])[..., None]).surprise for chain in np.eye(60)]
    record.equal("Largest surprise", max(found), 0, **TRUTH)
