"""Print the arithmetic of a tiny case, from the reference implementation alone."""

from .reference.arithmetic import as_lists, halves, mean, normal_scores, pooled, ranks, variance
from .reference.mixing import fold, variance_components


def _listed(values, form="g"):
    return ", ".join(f"{float(x):{form}}" for x in values).replace("-", "−")


def _fixed(x):
    return _listed([round(float(x), 6) + 0.0], ".6f")


def _show(record, name, heading, chains):
    parts = halves(chains)
    scores, n = normal_scores(parts), len(parts[0])
    record.table(
        f"{name} R-hat: normal scores z = Φ⁻¹((rank − 3/8)/({len(pooled(parts))} + 1/4))",
        ["Half-chain", heading, "Ranks", "z", "Mean of z", "Variance of z"],
        [
            [i, _listed(x), _listed(r), _listed(z, ".4f"), _fixed(mean(z)), _fixed(variance(z))]
            for i, (x, r, z) in enumerate(zip(parts, ranks(parts), scores, strict=True), start=1)
        ],
    )
    w, b, v = variance_components(scores)
    record.step(f"W, the mean of the variances of z, is {_fixed(w)}.")
    record.step(f"B, {n} times the variance of the means of z, is {_fixed(b)}.")
    record.step(f"V = {n - 1}/{n} × W + B/{n} = {_fixed(v)}.")
    record.step(f"{name} R-hat = √(V/W) = {_fixed((v / w) ** 0.5)}.")


def show_bulk(record, draws):
    _show(record, "Bulk", "Draws", as_lists(draws))


def show_folded(record, draws):
    _show(record, "Folded", "Distance from median", fold(as_lists(draws)))
