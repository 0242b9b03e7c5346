"""Named columns of (chain, draw) values as a fit, with the sampler's columns set apart."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from chainqual.draws import Chain, Draws, SamplerStatistics, VariableGroup
from chainqual.formatting import listing
from chainqual.readers.source import Source

NOT_MCMC = (
    "Convergence diagnostics apply only to Markov chains; give the output of an MCMC run instead."
)

# The field of SamplerStatistics for each name of Stan's (less its two underscores) and ArviZ's.
STATISTICS = {
    "divergent": "divergent",
    "n_divergent": "divergent",
    "diverging": "divergent",  # PyMC's `divergences` is a running count
    "energy": "energy",
    "treedepth": "tree_depth",
    "tree_depth": "tree_depth",
    "depth": "tree_depth",
    "reached_max_treedepth": "max_depth_hit",
    "reached_max_tree_depth": "max_depth_hit",
    "maxdepth_reached": "max_depth_hit",
    "stepsize": "step_size",
    "step_size": "step_size",
    "accept_stat": "acceptance",
    "acceptance_rate": "acceptance",
    "mean_tree_accept": "acceptance",
}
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
    source: Source, format: str, groups: Sequence[VariableGroup], labels: Sequence[str] = ()
) -> Draws:
    """A fit whose every row is a draw. Chains without `labels` are numbered from 1."""
    bare = _bare_statistics(groups)
    if bare:
        groups = [_marked_as_samplers(group, bare) for group in groups]
    names = [name for group in groups for name in group.names]
    _check_names(source, names)
    kept = tuple(_variables_of(group) for group in groups if any(map(_is_variable, group.names)))
    if not kept:
        raise source.error("there is no variable to assess. Export the model's parameters too.")
    if not all(group.values.size for group in groups):
        raise source.error("there are no draws. Check that the sampler finished.")
    rows = len(stored_iterations(groups))
    labels = labels or [str(chain + 1) for chain in range(len(kept[0].values))]
    statistics = {
        STATISTICS[name[:-2].lower()]: group.values[:, :, column].copy()
        for group in groups
        for column, name in enumerate(group.names)
        if name.endswith("__") and name[:-2].lower() in STATISTICS
    }
    if any(values.shape[1] != rows for values in statistics.values()):
        raise source.error(
            "the sampler's columns are missing at some iterations. Export them for every draw."
        )
    return Draws(
        groups=kept,
        chains=tuple(Chain(label, rows, 0, rows) for label in labels),
        format=format,
        sampler=sampler_statistics(source, statistics),
        notes=set_aside("Columns", [*bare, *filter(_is_unfamiliar, names)]),
    )


def sampler_statistics(
    source: Source, statistics: Mapping[str, NDArray[np.float64]]
) -> SamplerStatistics:
    """The statistics, keyed by field name, with the flags checked and made Boolean."""

    def flag(field: str, meaning: str) -> NDArray[np.bool_] | None:
        if field not in statistics:
            return None
        values = statistics[field]
        if not ((values == 0) | (values == 1)).all():
            raise source.error(
                f"the flag for {meaning} holds values other than 0 and 1. "
                "Export the sampler's statistics again."
            )
        return values.astype(bool)

    return SamplerStatistics(
        divergent=flag("divergent", "divergent transitions"),
        max_depth_hit=flag("max_depth_hit", "the maximum tree depth"),
        energy=statistics.get("energy"),
        tree_depth=statistics.get("tree_depth"),
        step_size=statistics.get("step_size"),
        acceptance=statistics.get("acceptance"),
    )


def stored_iterations(groups: Sequence[VariableGroup]) -> NDArray[np.float64]:
    """The iterations at which anything was stored; for a single group, simply its rows."""
    if len(groups) == 1:
        return np.arange(groups[0].values.shape[1], dtype=np.float64)
    return np.unique(np.concatenate([g.iterations for g in groups if g.iterations is not None]))


def set_aside(what: str, names: Sequence[str]) -> tuple[str, ...]:
    """The note that accounts for columns or groups that are not variables, if there are any."""
    return (f"{what} not assessed: {listing(names, 12)}.",) if names else ()


def take_columns(values: NDArray[np.float64], columns: Sequence[int]) -> NDArray[np.float64]:
    """Those places of the last axis, without a copy if they are neighbours."""
    if columns and list(columns) == list(range(columns[0], columns[-1] + 1)):
        return values[..., columns[0] : columns[-1] + 1]
    return values.take(np.array(columns, dtype=np.intp), axis=-1)


def _bare_statistics(groups: Sequence[VariableGroup]) -> list[str]:
    """The sampler's columns, if a flag of divergences shows that they lack Stan's underscores.

    Read as a parameter, that flag would pass. Without it, `energy` or `depth` may well be one.
    """
    if any(name.lower() == "divergent__" for group in groups for name in group.names):
        return []
    found = {
        name: group.values[:, :, column]
        for group in groups
        for column, name in enumerate(group.names)
        if name.lower() in STATISTICS
    }
    flagged = any(
        STATISTICS[name.lower()] == "divergent" and np.isin(values, (0, 1)).all()
        for name, values in found.items()
    )
    return list(found) if flagged else []


def _marked_as_samplers(group: VariableGroup, bare: Sequence[str]) -> VariableGroup:
    return replace(group, names=tuple(f"{n}__" if n in bare else n for n in group.names))


def _is_variable(name: str) -> bool:
    # Stan reserves names that end in two underscores.
    return not name.endswith("__") or name.lower() == "lp__"


def _is_unfamiliar(name: str) -> bool:
    known = name[:-2].lower() in STATISTICS or name in ("n_leapfrog__", "int_time__")
    return not (_is_variable(name) or known)


def _variables_of(group: VariableGroup) -> VariableGroup:
    columns = [column for column, name in enumerate(group.names) if _is_variable(name)]
    names = tuple(group.names[column] for column in columns)
    return VariableGroup(names, take_columns(group.values, columns), group.iterations)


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
