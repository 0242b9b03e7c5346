"""Write inputs.csv. Run from the repository's root: python -m validation.r.make_inputs."""

import numpy as np

from ..inputs import ar1, bernoulli, cauchy, exponential, integers, normal, on_grid
from . import FOLDER

FULL = (4, 1000)


def families():
    last_chain = np.array([[0], [0], [0], [1]])
    return {
        "independent": normal(1, FULL),
        "shifted": normal(2, FULL) + last_chain,
        "narrow": normal(3, FULL) / (1 + 2 * last_chain),
        "tied": integers(4, FULL, 3) + integers(5, FULL, 4),
        "odd": ar1(6, (4, 999), 0.5),
    }


def other_kinds():
    return {
        "autocorrelated": ar1(7, FULL, 0.9),
        "antithetic": ar1(8, (4, 250), -0.3),
        "strongly antithetic": ar1(9, (4, 250), -0.9),
        "alternating": np.resize([1, -1], (2, 100)) + normal(10, (2, 100)) / 100,
        "Cauchy": cauchy(11, FULL),
        "heavy left tail": -np.exp(2 * normal(12, (4, 250))),
        "heavy right tail": np.exp(2 * normal(13, (3, 333))),
        "exponential": exponential(14, (2, 500)),
        "unmixed": normal(15, (4, 100)) + np.arange(4)[:, None] * 3,
        "unmixed and odd": normal(16, (3, 101)) + np.arange(3)[:, None] * 9,
        "drifting": normal(17, (4, 200)) + np.linspace(-1, 1, 200),
        "one frozen chain": normal(18, (4, 100)) * [[1], [1], [1], [0]],
        "rounded": on_grid(ar1(19, (4, 250), 0.7), bits=2),
        "bounded below": np.maximum(normal(20, (4, 100)), 0),
        "one chain": ar1(21, (1, 500), 0.6),
        "eight chains": ar1(22, (8, 100), 0.4),
        "seasonal": normal(23, (2, 400)) + 2 * np.resize([1, 0, 0, -1, 1, 0, -1], 400),
        "225 draws": normal(24, (3, 75)),
        "226 draws": normal(25, (2, 113)),
        "common event": bernoulli(26, (4, 250), 0.3),
        "rare event": bernoulli(27, (4, 250), 0.02),
    }


def short_chains():
    """Where the last lag and the final term of the ESS sum matter."""
    lengths = [12, 13, 14, 15, 16, 17, 18, 19, 20, 22, 25, 31, 40]
    return {
        f"AR({rho}) of {n}": ar1(100 * kind + n, (2 + n % 3, n), rho)
        for kind, rho in enumerate([-0.5, 0.2, 0.9], start=1)
        for n in lengths
    }


def tails():
    """Where the length of a tail, or one draw in it, decides Pareto k."""
    order = np.argsort(normal(29, (100,))).reshape(2, 50)
    spread = np.sort(normal(30, (100,)))
    return {
        "one chain of 14": normal(31, (1, 14)),
        "slow and odd": ar1(32, (3, 77), 0.98),
        "level tail but for its first": np.repeat([0, 1, 2], [80, 1, 19])[order],
        "level tail but for its last": np.append(np.minimum(spread[:-1], 0.3), 2)[order],
        "tail that opens with a tie": np.r_[[0] * 80, 1, np.arange(1, 20) ** 2][order],
    }


def departures():
    """Inputs on which the package departs from posterior or coda on purpose."""
    return {
        "frozen halves": np.repeat([[0.1, 0.7], [0.3, 1.9]], 50, axis=1),
        "11 draws": ar1(28, (4, 11), 0.9),
        "straight lines": np.arange(200) * np.array([[0.25], [-0.5]]),
    }


def main():
    stored = families() | other_kinds() | short_chains() | tails() | departures()
    lines = [
        ",".join([name, *(np.format_float_positional(x + 0.0, 6, trim="-") for x in chain)])
        for name, chains in stored.items()
        for chain in chains
    ]
    (FOLDER / "inputs.csv").write_text("\n".join(lines) + "\n", encoding="utf-8", newline="\n")


if __name__ == "__main__":
    main()
