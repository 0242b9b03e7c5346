"""Named columns of (chain, draw) values as a fit, with the sampler's columns set apart."""

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from chainqual.draws import Chain, Draws, VariableGroup
from chainqual.formatting import listing
from chainqual.readers import samplers
from chainqual.readers.source import Source

NOT_MCMC = (
    "Convergence diagnostics apply only to Markov chains; give the output of an MCMC run instead."
)

# Every run of Stan has one of these lengths of trajectory, so a note on it would say nothing.
_ROUTINE = ("n_leapfrog__", "int_time__")
_APPROXIMATE = "written by a variational or Laplace approximation"
_NOT_FROM_MCMC = {
    "log_p__": _APPROXIMATE,
    "log_g__": _APPROXIMATE,
    "log_q__": _APPROXIMATE,
    "lp_approx__": _APPROXIMATE,
    "converged__": "written by an optimiser",
    ".log_weight": "the weights of importance sampling",
}


def fit_from_groups(
    source: Source,
    format: str,
    groups: Sequence[VariableGroup],
    labels: Sequence[str] = (),
    statistics: Mapping[str, NDArray[Any] | None] | None = None,
) -> Draws:
    """A fit whose every row is a draw. Chains without `labels` are numbered from 1.

    `statistics` are those that the input keeps apart from the variables, each as (chain, draw),
    or None if it was not loaded.
    """
    _check_names(source, [name for group in groups for name in group.names])
    apart = dict(statistics or {})
    columns = _candidates(groups)
    marked = list(filter(samplers.is_reserved, columns))
    unmarked = samplers.unmarked_statistics(columns, [*marked, *apart])
    of_sampler = {name: columns.pop(name) for name in (*unmarked, *marked) if name in columns}
    kept = tuple(own for group in groups if (own := group.without(of_sampler)).names)
    if not kept:
        raise source.error("there is no variable to assess. Export the model's parameters too.")
    if not all(group.values.size for group in groups):
        raise source.error("there are no draws. Check that the sampler finished.")
    rows = len(stored_iterations(groups))
    labels = labels or [str(chain + 1) for chain in range(len(kept[0].values))]
    everything = {**apart, **of_sampler}
    loaded = {name: values for name, values in everything.items() if values is not None}
    sampler, used = samplers.sampler_statistics(source, loaded)
    if any(loaded[name].shape != (len(labels), rows) for name in used):
        raise source.error(
            "the sampler's columns are missing at some iterations. Export them for every draw."
        )
    unused = [name for name in everything if name not in used and name not in _ROUTINE]
    return Draws(
        groups=kept,
        chains=tuple(Chain(label, rows, 0, rows) for label in labels),
        format=format,
        sampler=sampler,
        notes=(
            *_listed(
                "Columns read as the sampler's statistics", [n for n in unmarked if n in used]
            ),
            *_listed("The sampler's statistics that were set aside", unused),
        ),
        signs_of_hmc=samplers.signs_of_hmc(columns, everything),
        pure_hmc=samplers.is_pure_hmc([*columns, *everything]),
    )


def stored_iterations(groups: Sequence[VariableGroup]) -> NDArray[np.float64]:
    """The iterations at which anything was stored; for a single group, simply its rows."""
    if len(groups) == 1:
        return np.arange(groups[0].values.shape[1], dtype=np.float64)
    return np.unique(np.concatenate([g.iterations for g in groups if g.iterations is not None]))


def set_aside(what: str, names: Sequence[str]) -> tuple[str, ...]:
    """The note that accounts for columns or groups that are not variables, if there are any."""
    return (f"{what} not assessed: {listing(names, 12)}.",) if names else ()


def _listed(what: str, names: Sequence[str]) -> tuple[str, ...]:
    return (f"{what}: {listing(names, 50)}.",) if names else ()


def _candidates(groups: Sequence[VariableGroup]) -> dict[str, NDArray[np.float64]]:
    return {
        name: group.values[:, :, column]
        for group in groups
        for column, name in enumerate(group.names)
        if samplers.may_matter(name)
    }


def _check_names(source: Source, names: Sequence[str]) -> None:
    counts = Counter(names)
    if len(counts) < len(names):
        repeated = [name for name, count in counts.items() if count > 1]
        raise source.error(
            f"more than one variable is named {listing(repeated)}. Give each its own name."
        )
    for name, meaning in _NOT_FROM_MCMC.items():
        if name in counts:
            raise source.error(f"this is not MCMC output: {name} is {meaning}. {NOT_MCMC}")
