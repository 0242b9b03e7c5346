"""HPD intervals, Heidelberger–Welch, Raftery–Lewis, the multivariate PSRF and nested R-hat.

Unlike the other modules, this one was written with sight of the package's code. It shares none of
it, and takes other routes to the eigenvalue and to all but the smallest p-values.
"""

import math
from collections import Counter
from fractions import Fraction
from itertools import accumulate, count, pairwise

from .arithmetic import as_lists, covariance, deviations, mean, mp, pooled, quantile, sd, variance
from .classical import spectrum_at_zero


def hpd(draws, level):
    ordered = sorted(pooled(as_lists(draws)))
    gaps = max(1, min(len(ordered) - 1, round(level * len(ordered))))
    return min(zip(ordered, ordered[gaps:], strict=False), key=lambda ends: ends[1] - ends[0])


def cramer_von_mises_tail(x):
    """Smirnov's alternating series of integrals, each between two zeros of the sine."""

    def term(k):
        lowest = (2 * k - 1) * mp.pi  # its factor stands outside, as quad's tolerance is absolute

        def integrand(angle):  # t = (2k − cos²θ)π takes away the poles at both ends
            t = (2 * k - mp.cos(angle) ** 2) * mp.pi
            sine = mp.sin(mp.pi * min(mp.sin(angle), mp.cos(angle)) ** 2)
            return 2 * mp.sin(2 * angle) * mp.exp(-x * (t**2 - lowest**2) / 2) / mp.sqrt(t * sine)

        integral = mp.quad(integrand, [0, 0.3, mp.pi / 2], method="gauss-legendre")
        return mp.exp(-x * lowest**2 / 2) * integral

    total = 0
    with mp.workdps(20):
        for k in count(1):
            total -= (-1) ** k * (size := term(k))
            if size < 1e-18 * total:
                return float(total)


def heidelberger_welch(chain):
    """The p-value, and if a start passes: that start, the half-width, the mean and the SD."""
    values, n = [float(x) for x in chain], len(chain)
    density = spectrum_at_zero(values[math.ceil(Fraction(n, 2)) - 1 :])
    for tenths in range(5):
        start = math.ceil(1 + Fraction(tenths * n, 10))
        kept = values[start - 1 :]
        bridge = mp.fsum(accumulate(deviations(kept)), squared=True)
        p_value = cramer_von_mises_tail(bridge / (len(kept) ** 2 * density))
        if p_value > 0.05:
            half_width = 1.96 * mp.sqrt(spectrum_at_zero(kept) / len(kept))
            return p_value, start, float(half_width), float(mean(kept)), float(sd(kept))
    return p_value, *[math.nan] * 4


def second_order_bic(z):
    triples = Counter(zip(z, z[1:], z[2:], strict=False))
    firsts, lasts = Counter(pairwise(z[:-1])), Counter(pairwise(z[1:]))
    middles = Counter(z[1:-1])
    g2 = 2 * mp.fsum(
        seen * mp.log(mp.mpf(seen) * middles[b] / (firsts[a, b] * lasts[b, c]))
        for (a, b, c), seen in triples.items()
    )
    return g2 - 2 * mp.log(len(z) - 2)


def raftery_lewis(chain, q=0.025, r=0.005, s=0.95, epsilon=0.001):
    """The burn-in, the total, the minimum and the dependence factor."""
    phi = mp.sqrt(2) * mp.erfinv(s)
    minimum = mp.ceil(q * (1 - q) * phi**2 / r**2)
    cut = quantile(chain, q)
    z = [int(x <= cut) for x in chain]
    k = next(k for k in count(1) if second_order_bic(z[::k]) < 0)
    moves = Counter(pairwise(z[::k]))
    alpha = mp.mpf(moves[0, 1]) / (moves[0, 0] + moves[0, 1])
    beta = mp.mpf(moves[1, 0]) / (moves[1, 0] + moves[1, 1])
    closeness = epsilon * (alpha + beta) / max(alpha, beta)
    burn_in = k * mp.ceil(mp.log(closeness) / mp.log(abs(1 - alpha - beta)))
    kept = k * mp.ceil((2 - alpha - beta) * alpha * beta * phi**2 / ((alpha + beta) ** 3 * r**2))
    return tuple(map(float, (burn_in, burn_in + kept, minimum, (burn_in + kept) / minimum)))


def multivariate_psrf(variables):
    """Of a list of variables, each (chain, draw), none of which is linear in the others."""
    variables = [as_lists(each) for each in variables]
    m, n = len(variables[0]), len(variables[0][0])
    means = [[mean(chain) for chain in each] for each in variables]
    w = mp.matrix(
        [[mean(list(map(covariance, x, y, strict=True))) for x in variables] for y in variables]
    )
    b_over_n = mp.matrix([[covariance(x, y) for x in means] for y in means])
    largest = max(value.real for value in mp.eig(w**-1 * b_over_n)[0])
    return float(mp.sqrt(mp.mpf(n - 1) / n + (1 + mp.one / m) * largest))


def nested_rhat(draws, labels):
    def spread(values):
        return variance(values) if len(values) > 1 else 0

    chains = as_lists(draws)
    groups = [
        [chain for chain, own in zip(chains, labels, strict=True) if own == label]
        for label in set(labels)
    ]
    between = variance([mean(pooled(group)) for group in groups])
    within = [spread(list(map(mean, group))) + mean(list(map(spread, group))) for group in groups]
    return float(mp.sqrt(1 + between / mean(within)))
