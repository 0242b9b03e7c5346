"""ArviZ's groups of labelled arrays, whether they come from a NetCDF file or from memory."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from chainqual.draws import Draws, Settings, VariableGroup
from chainqual.readers import samplers
from chainqual.readers.arrays import check_shapes, element_names, numeric_array, side_by_side
from chainqual.readers.numbering import with_missing_chains
from chainqual.readers.source import Source
from chainqual.readers.variables import NOT_MCMC, fit_from_groups, set_aside

SAMPLE_DIMS = ("chain", "draw")
_GROUPS_READ = ("posterior", "sample_stats", "warmup_posterior")
_USUAL_GROUPS = ("posterior", "sample_stats", "observed_data", "constant_data")
_FLAGS = ("divergent", "max_depth_hit")
# By ArviZ's inference_library. Each samples with NUTS unless it is told otherwise.
_SOFTWARE = {
    "pymc": "PyMC",
    "pymc3": "PyMC",
    "numpyro": "NumPyro",
    "pyro": "Pyro",
    "nutpie": "nutpie",
    "blackjax": "BlackJAX",
    "cmdstan": "CmdStan",
    "cmdstanpy": "CmdStanPy",
    "pystan": "PyStan",
    "stan": "PyStan",
    "turing": "Turing",
}
_ONLY_HMC = ("nutpie", "CmdStan", "CmdStanPy", "PyStan")
_COUNTS_FROM_0 = ("PyMC", "NumPyro", "nutpie")


@dataclass(frozen=True)
class Variable:
    """An array that is loaded only once its size has been checked."""

    dims: tuple[str, ...]
    shape: tuple[int, ...]
    load: Callable[[], Any]


@dataclass(frozen=True)
class Group:
    variables: Mapping[str, Variable]
    coordinates: Mapping[str, Variable]
    attributes: Mapping[Any, Any]

    def labels(self, dim: str, size: int) -> list[str]:
        """An axis's coordinate labels. ArviZ numbers an axis without any from 0."""
        coordinate = self.coordinates.get(dim)
        if coordinate is None or coordinate.shape[:1] != (size,):
            return list(map(str, range(size)))
        return [_text(label) for label in coordinate.load()]


def is_labelled(source: object) -> bool:
    return hasattr(source, "dims") or hasattr(source, "groups")


def read_labelled(container: Any) -> Draws:
    """An InferenceData or DataTree, or the Dataset or DataArray of a posterior alone."""
    if hasattr(container, "to_dataset") and hasattr(container, "dtype"):
        container = container.to_dataset(name=container.name or "x")
    if getattr(container, "data_vars", None):
        datasets = {"posterior": container}
    else:
        datasets = {name: container[name] for name in container}
    return read_groups(Source("The ArviZ object"), "ArviZ object", datasets, _group)


def read_groups(
    source: Source, format: str, stored: Mapping[str, Any], describe: Callable[[Any], Group]
) -> Draws:
    groups = {name: describe(stored[name]) for name in _GROUPS_READ if name in stored}
    posterior, statistics = _posterior(source, groups), groups.get("sample_stats")
    sampled = {n: v for n, v in posterior.variables.items() if set(SAMPLE_DIMS) <= set(v.dims)}
    if not sampled:
        raise source.error(
            "no variable of the posterior has the dimensions chain and draw. "
            "Save the draws before stacking or summarising them."
        )
    shapes = {name: _sample_first(variable, variable.shape) for name, variable in sampled.items()}
    check_shapes(source, shapes)
    chains, length = next(iter(shapes.values()))[:2]
    values = side_by_side([_load(source, name, variable) for name, variable in sampled.items()])
    names = [each for name, v in sampled.items() for each in _elements(posterior, name, v)]
    _check_draw_order(source, posterior.labels("draw", length))
    group = VariableGroup(tuple(names), values)
    labels = posterior.labels("chain", chains)
    records = _statistics(source, statistics, posterior, (chains, length)) if statistics else {}
    draws = fit_from_groups(source, format, [group], labels, records)

    warmup = _warmup_rows(groups)
    settings = _settings({**(statistics.attributes if statistics else {}), **posterior.attributes})
    settings = replace(settings, algorithm=samplers.algorithm_of(records))
    signs, software = draws.signs_of_hmc, settings.software
    if not signs and not settings.algorithm and software in _SOFTWARE.values():
        signs = (f"the software {software}",)
    from_0 = software in _COUNTS_FROM_0 and posterior.labels("draw", length)[0] == "0"
    draws = with_missing_chains(draws, labels, first=0 if from_0 else 1)
    unused = [name for name in stored if name.removeprefix("warmup_") not in _USUAL_GROUPS]
    unsampled = [name for name in posterior.variables if name not in sampled]
    return replace(
        draws,
        chains=tuple(chain.after(warmup) for chain in draws.chains),
        settings=settings,
        notes=(
            *draws.notes,
            *set_aside("Groups", unused),
            *set_aside("Arrays without chains and draws", unsampled),
        ),
        signs_of_hmc=signs,
        pure_hmc=draws.pure_hmc or (software in _ONLY_HMC and draws.sampler.divergent is not None),
        marks_warmup=bool(warmup or settings.warmup),
    )


def _group(dataset: Any) -> Group:
    def variables(arrays: Any) -> dict[str, Variable]:
        # Not arrays.items(): xarray goes through every variable to make each DataArray.
        return {
            str(name): Variable(tuple(map(str, array.dims)), array.shape, array.to_numpy)
            for name, array in arrays.variables.items()
        }

    return Group(variables(dataset.data_vars), variables(dataset.coords), dataset.attrs)


def _posterior(source: Source, groups: Mapping[str, Group]) -> Group:
    if "posterior" not in groups:
        raise source.error("there is no posterior group. Save the result of the MCMC run.")
    statistics = groups["sample_stats"].variables if "sample_stats" in groups else {}
    if "log_marginal_likelihood" in statistics and "beta" in statistics:
        raise source.error(f"this is not MCMC output, but sequential Monte Carlo. {NOT_MCMC}")
    return groups["posterior"]


def _sample_first(variable: Variable, by_axis: Sequence[Any]) -> tuple[Any, ...]:
    """Something known of each axis, in the order (chain, draw, ...)."""
    first = [variable.dims.index(dim) for dim in SAMPLE_DIMS]
    return tuple(by_axis[at] for at in first + [a for a in range(len(by_axis)) if a not in first])


def _load(source: Source, name: str, variable: Variable) -> NDArray[Any]:
    array = numeric_array(source, name, variable.load())
    return array.transpose(_sample_first(variable, range(array.ndim)))


def _elements(group: Group, name: str, variable: Variable) -> list[str]:
    axes = _sample_first(variable, list(zip(variable.dims, variable.shape, strict=True)))[2:]
    labels = [group.labels(dim, size) for dim, size in axes]
    # Labels may repeat, and then they cannot name elements.
    return element_names(name, [a if len(set(a)) == len(a) else range(len(a)) for a in labels])


def _check_draw_order(source: Source, labels: Sequence[str]) -> None:
    if all(map(str.isdecimal, labels)) and (np.diff(np.array(labels, dtype=float)) <= 0).any():
        raise source.error(
            "the draw coordinate does not rise, so draws were shuffled or runs were joined. "
            "Sort by draw, and join separate runs along chain."
        )


def _statistics(
    source: Source, statistics: Group, posterior: Group, shape: tuple[int, ...]
) -> dict[str, NDArray[np.float64] | None]:
    """Every statistic by name; with its values, if they fill a field of SamplerStatistics."""
    wanted = {name: each for name, each in statistics.variables.items() if samplers.field_of(name)}
    if wanted and not _same_samples(wanted.values(), statistics, posterior, shape):
        raise source.error(
            "the chains and draws of sample_stats are not those of the posterior. "
            "Select chains and draws from the whole object, not from one group."
        )
    found: dict[str, NDArray[np.float64] | None] = dict.fromkeys(statistics.variables)
    for name, variable in wanted.items():
        check_shapes(source, {name: _sample_first(variable, variable.shape)})
        # A compound step keeps a value for each of its samplers.
        values = side_by_side([_load(source, name, variable)])
        if samplers.field_of(name) in _FLAGS or values.shape[2] == 1:
            found[name] = values.max(axis=2, initial=-np.inf)
    return found


def _same_samples(
    variables: Iterable[Variable], group: Group, posterior: Group, shape: tuple[int, ...]
) -> bool:
    axes = list(zip(SAMPLE_DIMS, shape, strict=True))
    return all(set(axes) <= set(zip(v.dims, v.shape, strict=True)) for v in variables) and all(
        group.labels(*axis) == posterior.labels(*axis) for axis in axes
    )


def _warmup_rows(groups: Mapping[str, Group]) -> int:
    variables = groups["warmup_posterior"].variables if "warmup_posterior" in groups else {}
    lengths = (v.shape[v.dims.index("draw")] for v in variables.values() if "draw" in v.dims)
    return next(lengths, 0)


def _settings(attributes: Mapping[Any, Any]) -> Settings:
    library, version, tuning = (
        _text(attributes.get(key, ""))
        for key in ("inference_library", "inference_library_version", "tuning_steps")
    )
    return Settings(
        software=_SOFTWARE.get(library.lower(), library) or None,
        version=version or None,
        warmup=int(tuning) if tuning.isdecimal() else None,
    )


def _text(label: object) -> str:
    return label.decode("utf-8", "replace") if isinstance(label, bytes) else str(label)
