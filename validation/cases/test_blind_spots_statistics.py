"""Statistics of the blind-spot checks.

Each of the first four checks measures surprise: minus the natural logarithm of the chance that a
healthy variable shows as much. They are this package's own, so no other software offers values to
compare. Each is held to closed forms, and to literal loops that share its definition but no code.
"""

import math
from functools import partial

import numpy as np
import pytest
from scipy import special

from chainqual.diagnostics.blind_spots import duplicates, shape, stuck, warmup
from chainqual.diagnostics.blocks import map_columns

from .. import blind_spot_definitions as reference
from .. import inputs
from ..evidence import Family, Source
from ..simulation import faulty, healthy

family = Family("BSS", position=520)

CLOSED = Source.CLOSED_FORM
DETAILS = {
    duplicates: ("first", "last", "original", "offset"),
    warmup: ("first", "last"),
    stuck: ("first", "last", "usual"),
    shape: ("first", "last", "region", "visits", "others"),
}
# Round this cycle, each sequence of four rises and falls occurs once (a de Bruijn sequence).
EVERY_PATTERN = [1 if bit == "1" else -1 for bit in "0000100110101111"]


def examined(check, x, **arguments):
    """(variable, chain, surprise and details), with details only where there is surprise."""
    columns = map_columns(partial(check.examine, **arguments), np.atleast_3d(x))
    table = np.stack([columns[name].T for name in ("surprise", *DETAILS[check])], axis=-1)
    return np.where(table[..., :1] == 0, 0, table)


def compare(record, what, check, x, **arguments):
    define = getattr(reference, check.__name__.rpartition(".")[2])
    observed = examined(check, x, **arguments)
    expected = np.zeros_like(observed)
    for variable, chains in enumerate(np.atleast_3d(x).transpose(2, 0, 1).tolist()):
        for chain, row in define(chains, **arguments).items():
            expected[variable, chain] = row
    record.close(what, observed, expected, rel=1e-9, abs=1e-9, source=Source.REFERENCE)
    return expected[..., 0]


def aligned(*by_chain):
    """For each chain, the (original, offset) pairs that it is set against."""
    return [duplicates.Alignments(*np.array(pairs, int).reshape(-1, 2).T) for pairs in by_chain]


def pairs_of(x):
    return [list(zip(*found, strict=True)) for found in duplicates.alignments(x)]


def walk(moves):
    return np.cumulative_sum(np.resize(EVERY_PATTERN, moves), include_initial=True).astype(float)


def with_holds(lengths, draws, chains=2):
    """Distinct draws, but for holds of the given lengths from the start of the first chain on."""
    held = np.repeat(-1.0 - np.arange(len(lengths)), lengths)
    return np.append(held, np.arange(chains * draws - len(held))).reshape(chains, draws)


@family.oq(1, "CRI-05")
def test_copy_in_closed_form(record):
    """A copy in which every move is an even bet.

    Objective: the surprise of a copy is the information in its moves, less the log of the number
    of places searched; and 24 shared moves are the fewest that count.
    Input: two equal chains of 36 draws, whose rises and falls go through every pattern of four
    equally often; the same cut to 25 and to 24 draws; and a steady fall and a zigzag.
    """
    record.step("Of 35 moves, 32 follow three others, and each has frequency 1/2 after them.")
    record.step("The pair, or either chain with itself, could match from 36 × 36 pairs of draws.")
    record.step("Surprise = 32·ln 2 − ln(3 × 1296) = 13.92.")

    def of_copy(chain):
        x = np.array([chain, chain])
        return examined(duplicates, x, alignments=aligned([], [(0, 0)]))[0, 1]

    expected = [32 * math.log(2) - math.log(3 * 1296), 1, 36, 0, 0]
    record.close("Surprise and place", of_copy(walk(35)), expected, rel=1e-12, source=CLOSED)
    record.at_least("24 moves", of_copy(walk(24))[0], 1, source=Source.SPECIFICATION)
    record.equal("23 moves", of_copy(walk(23))[0], 0, source=Source.SPECIFICATION)
    predictable = [of_copy(-np.arange(200.0))[0], of_copy(np.arange(200.0) % 2)[0]]
    record.equal("A fall; a zigzag", predictable, [0, 0], source=CLOSED)


@family.oq(2, "CRI-05")
def test_copies_against_the_definition(record):
    """Whole, partial, offset and rounded copies.

    Objective: the surprise, the stretch and the chain copied equal their definitions.
    Input: 3 chains × 120 draws of normal, Metropolis, 0/1 and antithetic variables, with copies
    that are whole, partial, offset either way, or rounded in the earlier or the later chain.
    """
    size = (3, 120, 2)
    kinds = [inputs.normal, healthy.random_walk, inputs.bernoulli, partial(inputs.ar1, rho=-0.9)]
    alignments = aligned([], [(0, 0)], [(0, 0), (1, 0), (0, -1), (0, 7)])
    variants = []
    for seed, kind in enumerate(kinds):
        plain, whole, part, behind, ahead = (kind(seed, size) for _ in range(5))
        whole[1:] = whole[0]
        part[1, 3:45], part[1, 50:115] = part[0, 3:45], part[0, 50:115]
        behind[2, 7:] = np.round(behind[0, :-7])
        ahead[2, :-1] = ahead[0, 1:]
        ahead[0] = np.round(ahead[0])
        variants += [plain, whole, part, behind, ahead]
    for length in range(23, 31):  # about the shortest stretch that counts, amid opposite moves
        chain = walk(119)
        other = -chain
        other[40 : 41 + length] = chain[40 : 41 + length] - 2 * chain[40]
        other[41 + length :] += other[40 + length] + chain[40 + length]
        variants.append(np.array([chain, other, -chain])[..., None])
    compare(record, "Surprise and place", duplicates, np.dstack(variants), alignments=alignments)


@family.oq(3, "CRI-05")
def test_offsets(record):
    """The offset at which chains are compared.

    Objective: each pair of chains is compared as it stands and at the offset where the directions
    of the probes agree best, and each chain with itself at its best offset of 24 or more; the
    probes are the 16 variables that move most, or fewer in long chains.
    Input: 4 chains × 67 draws, three of them copies; a copy in the 16th or the 17th liveliest of
    400 variables; a copy in the second or third of three variables of 2 chains × 40,000 draws.
    """
    x = inputs.normal(5, (4, 67, 2))
    x[1, 45:], x[2, :-1], x[3] = x[0, :-45], x[0, 1:], x[0]
    by_chain = x.transpose(0, 2, 1).tolist()
    for copy, (observed, own) in enumerate(zip(pairs_of(x), by_chain, strict=True)):
        best = [reference.best_offset(earlier, own) for earlier in by_chain[:copy]]
        best.append(reference.best_offset(own, own, 24))
        expected = [(original, 0) for original in range(copy)]
        expected += [(original, offset) for original, offset in enumerate(best) if offset]
        record.equal(f"Chain {copy + 1}", observed, expected, source=Source.REFERENCE)

    def found(size, variable, still=0):
        x = inputs.normal(6, size)
        x[1, 9:-1, variable] = x[0, :-10, variable]
        x[:, 63, :still] = x[:, 62, :still]  # a move fewer in the first 64 draws, but not in 65
        x[:, 64, still:] = x[:, 63, still:]
        return (0, 9) in pairs_of(x)[1]

    few = [found((2, 600, 400), variable, still=3) for variable in (18, 19)]
    record.equal("Found in probes 16 and 17", few, [True, False], source=Source.SPECIFICATION)
    long = [found((2, 40_000, 3), variable) for variable in (1, 2)]
    record.equal("Found in probes 2 and 3", long, [True, False], source=Source.SPECIFICATION)


@family.oq(4, "CRI-05")
def test_warm_up_in_closed_form(record):
    """Two opening draws beyond all later ones.

    Objective: rarity, duration and distance multiply as defined.
    Input: one chain of 48 draws. It opens with 64, 64 and ten zeros. Of the 36 later draws, seven
    apart from one another are 1, 2, 2, 2, 2, 2 and 2, and the rest are 0.
    """
    record.step("The tail holds 7 visits with 7 entries, so a stay is 8/7 and rarity is (8/7)/36.")
    record.step("A second draw in the tail has chance 1 − 7/8.")
    record.step("Hill's index is ln 2, from one distinct value; 1/(1 + ln(64/2)/ln 2) = 1/6.")
    record.step("With two tails, four windows and two ways of combining: 16/1512 = 1/94.5.")
    chain = np.zeros(48)
    chain[:2], chain[14:42:4] = 64, [1, 2, 2, 2, 2, 2, 2]
    observed = examined(warmup, chain[None])[0, 0]
    record.close("Surprise and place", observed, [math.log(94.5), 1, 2], rel=1e-12, source=CLOSED)


@family.oq(5, "CRI-05")
@pytest.mark.parametrize("size", [(1, 32), (2, 63), (3, 64), (4, 150)])
def test_warm_up_against_the_definition(record, size):
    """Openings of many kinds.

    Objective: the surprise, the chains named and the length of each opening equal their
    definitions.
    Input: normal, autocorrelated, antithetic, Cauchy, Poisson, 0/1, uniform and Metropolis chains
    of four sizes, with 1 to 40 opening draws displaced by various amounts, on either side.
    """
    kinds = [inputs.normal, partial(inputs.ar1, rho=0.8), partial(inputs.ar1, rho=-0.8)]
    kinds += [inputs.cauchy, healthy.poisson, inputs.uniform, healthy.random_walk]
    kinds += [partial(inputs.bernoulli, probability=p) for p in (0.002, 0.05, 0.5)]
    openings = [(0, 1), (30, 1), (-30, 3), ((9, -4, 3, 0), 10), ((0, 50, 4, -3), 20), (3, 30)]
    openings.append(((0, -50, 0, 0), 3))
    variants = [
        faulty.warm_up(10 * seed + turn, (*size, 1), start=start, draws=draws, base=kind)
        for seed, kind in enumerate(kinds)
        for turn, (start, draws) in enumerate(openings)
    ]
    swinging = inputs.normal(7, (*size, 1))
    swinging[0, :8, 0] = 40 * (-0.8) ** np.arange(8)
    x = np.dstack([*variants, swinging])
    compare(record, f"{size[0]} × {size[1]}", warmup, np.dstack([x, np.round(x)]))


@family.oq(6, "CRI-05")
def test_holds_against_the_definition(record):
    """Stuck stretches among holds of many kinds.

    Objective: the surprise, the stretch and the longest comparable hold equal their definitions.
    Input: 3 chains × 300 draws of normal, Metropolis, Poisson, 0/1 and spike-and-slab variables,
    stuck at the start, in the middle or to the end; one stuck three times in two chains; and
    distinct draws with holds planted: two unequal ones, many equal ones, and two favoured values.
    """
    size = (3, 300, 1)
    variants = [
        faulty.stuck(1, size, start=0, share=1),
        faulty.stuck(2, size, start=0.8, share=0.2, base=partial(healthy.random_walk, step=1)),
        faulty.stuck(3, size, start=0, share=0.5, base=partial(healthy.random_walk, step=5)),
        faulty.stuck(4, size, base=healthy.poisson),
        faulty.stuck(5, size, share=0.3, base=inputs.bernoulli),
        healthy.spike_and_slab(6, size),
        inputs.normal(7, size),
        np.zeros(size),
    ]
    variants[5][0, 20:60] = 0.5
    several = inputs.normal(8, size)
    several[0, 10:35], several[0, 100:200], several[1, 250:290], several[2, 5:8] = 1, 2, 3, 4
    planted = [[280, 20, *[9] * 60], [200, *[7] * 100], [*[1] * 30, 20] * 16]
    variants += [with_holds(lengths, 300, chains=3) for lengths in planted]
    favoured = inputs.normal(9, size)
    favoured[0, :60], favoured[0, 70:110], favoured[1, :50], favoured[1, 70:110] = 1, 1, 2, 2
    compare(record, "Surprise and place", stuck, np.dstack([*variants, several, favoured]))


@family.oq(7, "CRI-05", "CRI-06")
def test_holds_at_their_limits(record):
    """Holds at each limit of the definition, and one step past it.

    Objective: a hold counts from max(10, √n) draws and from twice the next longest; up to 16 are
    set aside together; a value with 30 holds, or with other holds twice the median, is judged by
    its own holds; and the longest 400 are fitted.
    Input: chains of distinct draws with holds planted at those limits.
    """

    def at_and_past(what, *pair):
        surprise = compare(record, what, stuck, np.dstack(pair)).max(axis=-1)
        return surprise.tolist()

    flagged = [
        at_and_past("10 and 9 of 50 draws", with_holds([10], 50), with_holds([9], 50)),
        at_and_past("20 and 19 of 400 draws", with_holds([20], 400), with_holds([19], 400)),
        at_and_past("38 and 37 beside 19", with_holds([38, 19], 400), with_holds([37, 19], 400)),
        at_and_past("16 and 17 holds", with_holds([20] * 16, 400), with_holds([20] * 17, 400)),
    ]
    counted = [[surprise > 0 for surprise in pair] for pair in flagged]
    record.equal("Counted", counted, [[True, False]] * 4, source=Source.SPECIFICATION)

    def revisited(*visits, holds=(40,)):
        x = with_holds(holds, 400)
        for number, length in enumerate(visits):
            x[1, 10 * number : 10 * number + length] = x[0, 0]
        return x

    at_and_past("30 and 29 holds at a value", revisited(*[1] * 29), revisited(*[1] * 28))
    at_and_past("Other holds of mean 2 and 1.67", revisited(1, 2, 3), revisited(1, 2, 2))
    at_and_past("One other hold, of 2 and of 1", revisited(2), revisited(1))
    at_and_past("30 holds, up to 20 and 19", *(revisited(*[2] * 29, holds=[k]) for k in (20, 19)))
    among_pairs = [revisited(length, holds=[40, *[2] * 380]) for length in (4, 3)]
    at_and_past("One other hold, of 4 and of 3, among pairs", *among_pairs)
    sticky = with_holds([1938, 15, 12, 10, 8, 7, 6, 2, 1, 1], 2000, chains=1)
    compare(record, "Long holds, where the grid's smallest scale counts", stuck, sticky)
    pairs = [with_holds([42, *[2] * count], 500) for count in (399, 398)]
    at_and_past("400 and 399 holds of 2 or more", *pairs)
    only_pairs = [with_holds([first, *[2] * (420 - first // 2)], 420) for first in (42, 44)]
    at_and_past("400 and 399 holds in all", *only_pairs)


@family.oq(8, "CRI-05")
def test_shape_in_closed_form(record):
    """A tail that one of two chains never enters.

    Objective: the deviance, its degrees of freedom and the allowance for 32 comparisons.
    Input: two chains of 120 draws. One repeats 0, 1, 0, 1 and the other 0, 1, 0, 2.
    """
    record.step("The region above 1 holds 0 and 30 of the chains' draws, where 15 are expected.")
    record.step("G = 2·(120·ln(120/105) + 30·ln(30/15) + 90·ln(90/105)) = 45.89.")
    record.step("Visits do not cluster, so τ = 1, the span is 3 and ν = 2·(120/6 − 1) = 38.")
    deviance = 2 * (120 * math.log(120 / 105) + 30 * math.log(2) + 90 * math.log(90 / 105))
    expected = -math.log(32 * special.betainc(19, 0.5, 38 / (38 + deviance)))
    x = np.tile([[0.0, 1, 0, 1], [0, 1, 0, 2]], 30)
    record.close("Surprise", examined(shape, x)[0, :, 0].max(), expected, rel=1e-10, source=CLOSED)


@family.oq(9, "CRI-05")
def test_shapes_against_the_definition(record):
    """Chains of many shapes.

    Objective: the surprise, the chain, the region and the visits equal their definitions.
    Input: 3 chains × 200 draws, independent, autocorrelated, antithetic or whole numbers; one
    chain is shifted, narrowed, cut short in either tail, stuck for 100 or 101 draws, in another
    mode, or gives more weight to one of the regions. Then 2 chains × 1,000, one of them narrowed.
    """
    size = (3, 200, 1)
    kinds = [inputs.normal, *(partial(inputs.ar1, rho=rho) for rho in (-0.6, 0.6, 0.98))]
    changes = [
        lambda x: x,
        lambda x: x + 1,
        lambda x: x + 30,
        lambda x: x / 3,
        lambda x: np.where(x > 0.8, x - 1, x),
        lambda x: np.where(x < -0.8, x + 1, x),
    ]
    variants = []
    for seed, kind in enumerate(kinds):
        for turn, change in enumerate(changes):
            variants.append(kind(10 * seed + turn, size))
            variants[-1][turn % 3] = change(variants[-1][turn % 3])
    for seed, (far, every) in enumerate([(9, 11), (9, 7), (2, 6), (1.7, 4), (-9, 13), (-2, 6)]):
        variants.append(inputs.normal(50 + seed, size))
        variants[-1][0, ::every] += far
    for held in (100, 101):
        variants.append(inputs.normal(60, size))
        variants[-1][1] += 30
        variants[-1][2, :held] = 0
    x = np.dstack(variants)
    compare(record, "Surprise and place", shape, np.dstack([x, np.round(x[..., :6])]))
    compare(record, "Longer chains", shape, inputs.normal(61, (2, 1000)) / [[1], [2]])


@family.oq(10, "CRI-05")
def test_every_region(record):
    """Each region in turn.

    Objective: each region lies between the stated quantiles, and a deviance counts from 16.
    Input: the numbers 1 to 1,000 dealt to 4 chains so that the first gets most of those in a
    region, or of those outside a central one; and 2 chains × 400 draws with 12 and with 11 visits
    to a tail, all in one chain, where G is 16.8 and 15.4.
    """
    ranks = np.arange(1.0, 1001)
    tails = [10, 25, 50, 100, 250]
    favoured = [ranks <= cut for cut in tails] + [ranks > 1000 - cut for cut in tails]
    favoured += [ranks <= 500, *((ranks <= cut) | (ranks > 1000 - cut) for cut in (250, 100, 25))]
    variants = []
    for seed, region in enumerate(favoured):
        keys = inputs.uniform(seed, (2, 1000))
        dealt = ranks[np.argsort(keys[0] - 0.9 * region)]
        for part in (slice(250), slice(250, None)):
            dealt[part] = dealt[part][np.argsort(keys[1, part])]
        variants.append(dealt.reshape(4, 250))
    surprise = compare(record, "Surprise and place", shape, np.dstack(variants))
    record.at_least("Surprise of the first chain", surprise[:, 0], 1, source=Source.KNOWN_TRUTH)

    x = np.tile([0.0, 1], (2, 2, 200)).transpose(0, 2, 1)
    x[0, 1:240:20, 0] = x[0, 1:220:20, 1] = 2
    counted = examined(shape, x)[..., 0].max(axis=-1) > 0
    record.equal("Counted", counted, [True, False], source=Source.SPECIFICATION)


@family.oq(11, "CRI-05")
def test_warm_up_that_is_named_for_itself(record):
    """An opening that is named although another chain's is far more surprising.

    Objective: it is named if its own chance is at most 1 in 1,000.
    Input: two chains of 48 draws. The first opens with eight draws of 2⁴⁰, and the second with two
    of y. Of the 72 later draws, nine apart from one another are 1 or 2, and the rest are 0.
    """
    record.step("Rarity is 2 × (10/9)/72, a second draw has chance 1/10, and distance 1/log₂ y.")
    record.step("With two tails, the chance is 1 in 162 × log₂ y.")
    x = np.zeros((2, 48, 2))
    x[0, :8], x[1, :2] = 2.0**40, 2 ** (np.array([1000.5, 999.5]) / 162)
    x[0, 14:41:3], x[0, 14] = 2, 1
    named = examined(warmup, x)[:, 1, 0] > 0
    record.equal("Named at 1 in 1,000.5 and 999.5", named, [True, False], source=CLOSED)


@family.oq(12, "CRI-05")
def test_stretches_that_are_scored(record):
    """Many stretches shared with one chain.

    Objective: the 16 with most moves are scored in each variable, the earliest of equals first.
    Input: two chains that share 15 or 16 steady falls of 40 moves and then 35 irregular moves; the
    same with falls of 35 moves; and 20 equal chains.
    """

    def sharing(falls, moves):
        steps = np.zeros((2, 700))
        shared = np.r_[np.tile(np.r_[-np.ones(moves), 1], falls), np.diff(walk(35)), 1]
        steps[:, : len(shared)] = shared
        steps[1, [*np.flatnonzero(shared == 1)[:falls], len(shared) - 1]] = -1
        return np.cumulative_sum(steps, axis=-1, include_initial=True)

    x = np.dstack([sharing(falls, moves) for moves in (40, 35) for falls in (15, 16)])
    surprise = compare(record, "Falls", duplicates, x, alignments=aligned([], [(0, 0)]))
    record.equal("Found", surprise[:, 1] > 0, [True, False] * 2, source=Source.SPECIFICATION)
    equal = np.tile(walk(60), (20, 1))
    alignments = aligned(*([(original, 0) for original in range(copy)] for copy in range(20)))
    compare(record, "Equal chains", duplicates, equal, alignments=alignments)


@family.oq(13, "CRI-05", "CRI-09")
def test_coupled_chains_are_no_copies(record):
    """Chains that rise and fall together, with and without the same order of draws.

    Objective: a shared stretch is a copy only if its draws sort alike in both chains, apart from
    an eighth of its moves at each end.
    Input: two chains of 81 draws with the same 80 moves. One draw of the second is displaced by
    too little to change a move, after the 10th, 11th, 70th or 71st move.
    """
    chain = np.resize(walk(15), 81) + np.arange(81) / 1024
    x = np.tile(chain[:, None], (2, 1, 4))
    x[1, [10, 11, 70, 71], range(4)] += [0.25, 0.25, -0.25, -0.25]
    surprise = compare(record, "Surprise", duplicates, x, alignments=aligned([], [(0, 0)]))
    expected = [True, False, False, True]
    record.equal("A copy", surprise[:, 1] > 0, expected, source=Source.SPECIFICATION)


@family.oq(14, "CRI-05")
def test_recycled_column(record):
    """A column that was too short and was recycled, in a variable that is not a probe.

    Objective: the last chain is also compared at the offset where its last draws stood before.
    Input: 4 chains × 500 draws of 40 variables. The last variable repeats itself after 230 draws,
    or after 700.
    """
    for period, expected in [(230, (3, 230)), (700, (2, 200))]:
        x = inputs.normal(14, (4, 500, 40))
        x[..., -1] = np.resize(x[..., -1].ravel()[:period], (4, 500))
        found = examined(duplicates, x, alignments=duplicates.alignments(x))[-1, -1]
        record.equal(f"Original and offset, {period}", found[3:], expected, source=CLOSED)


@family.oq(15, "CRI-06")
def test_shape_of_a_chain_on_one_excursion(record):
    """A chain far from the others, which either mixes there or wanders.

    Objective: only a chain that crosses its own median often enough has a shape.
    Input: 8 chains × 160 draws. The first lies 30 SD away, and is independent or a random walk.
    """
    x = inputs.normal(15, (8, 160, 2))
    x[0, :, 1] = x[0, :, 1].cumsum()
    x[0] += 30
    surprise = compare(record, "Surprise and place", shape, x)
    record.equal("Counted", surprise[:, 0] > 0, [True, False], source=Source.SPECIFICATION)
