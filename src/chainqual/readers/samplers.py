"""The samplers' names for their statistics, and what those statistics show of the sampler."""

import re
from collections.abc import Collection, Iterable, Mapping
from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from chainqual.draws import SamplerStatistics
from chainqual.readers.source import Source

# Each name, with the field of SamplerStatistics that it fills, if any. Where two names could fill
# one field, the first has it. docs/formats.md says what each sampler's were checked against.
NAMES: dict[str, dict[str, str | None]] = {
    "Stan": {  # less their two underscores; so too in RStan, rstanarm and brms
        "divergent": "divergent",
        "n_divergent": "divergent",
        "energy": "energy",
        "treedepth": "tree_depth",
        "stepsize": "step_size",
        "accept_stat": "acceptance",
        **dict.fromkeys(["n_leapfrog", "int_time"]),
    },
    "ArviZ": {  # what it renames the others' to
        "diverging": "divergent",
        "energy": "energy",
        "tree_depth": "tree_depth",
        "reached_max_tree_depth": "max_depth_hit",
        "step_size": "step_size",
        "acceptance_rate": "acceptance",
        **dict.fromkeys(["n_steps", "energy_error", "max_energy_error", "step_size_nom"]),
    },
    "PyMC": {
        "diverging": "divergent",
        "divergences": "divergent",  # a running count
        "depth": "tree_depth",
        "reached_max_treedepth": "max_depth_hit",
        "mean_tree_accept": "acceptance",
        **dict.fromkeys(["tree_size", "step_size_bar", "index_in_trajectory", "path_length"]),
        **dict.fromkeys(["largest_eigval", "smallest_eigval", "process_time_diff"]),
        **dict.fromkeys(["perf_counter_diff", "perf_counter_start"]),
    },
    "nutpie": {
        "diverging": "divergent",
        "maxdepth_reached": "max_depth_hit",
        **dict.fromkeys(["mean_tree_accept_sym", "tuning"]),
    },
    "NumPyro": {
        "diverging": "divergent",
        "adapt_state.step_size": "step_size",
        "accept_prob": "acceptance",
        **dict.fromkeys(["num_steps", "mean_accept_prob", "trajectory_length"]),
    },
    "BlackJAX": {
        "is_divergent": "divergent",
        "energy": "energy",
        "num_trajectory_expansions": "tree_depth",
        "acceptance_rate": "acceptance",
        **dict.fromkeys(["num_integration_steps", "is_turning", "is_accepted"]),
    },
    "Turing": {
        "numerical_error": "divergent",
        "hamiltonian_energy": "energy",
        "tree_depth": "tree_depth",
        "step_size": "step_size",
        "acceptance_rate": "acceptance",
        **dict.fromkeys(["hamiltonian_energy_error", "max_hamiltonian_energy_error", "n_steps"]),
        **dict.fromkeys(["nom_step_size", "is_accept", "is_adapt"]),
    },
}
STAN_ALGORITHMS = {"nuts": "NUTS", "static": "static HMC", "hmc": "static HMC"}  # by engine
# PyMC's other steps, by a statistic that only they record.
_OTHER_STEPS = {"scaling": "Metropolis", "pjump": "Metropolis", "nstepout": "Slice"}

# These patterns match a name's key. A SAS transport file cuts `divergent__` to eight letters.
_FLAG = re.compile(r"(is|has|n|num)?diverg(en|ent|ing|ed|ences?)(transitions?)?|numericalerror")
_UNMISTAKABLE = re.compile(
    r".*hamiltonian.*|nleapfrog|maxenergyerror|reachedmaxtreedepth|maxdepthreached|meantreeaccept"
    r"|indexintrajectory|numtrajectoryexpansions|numintegrationsteps"
)
_SUGGESTIVE = re.compile(r"treedepth|n(um)?steps|energyerror")
_HAMILTONIAN_IF_A_STATISTIC = re.compile(r"energy|depth|.*stepsize.*|inttime|treesize|isturning")
# These match the name itself. rstanarm calls lp__ log-posterior, and make.names() log.posterior.
_STAN_DENSITY = re.compile(r"lp__|log[-.]posterior", re.IGNORECASE)
_GROUP = re.compile(r"^x?[\W_]*(sample[\W_]?stats|hmc_state)[\W_]+", re.IGNORECASE)
_STAN_HMC = {"divergent__", "treedepth__", "n_leapfrog__", "int_time__", "stepsize__"}


@lru_cache(maxsize=4096)
def _key(name: str) -> str:
    """The name without its case, punctuation or group, or a compound step's index."""
    return re.sub(r"\[\d+\]__$|[\W_]+", "", _GROUP.sub("", name).lower())


_KEYS = [{_key(name): field for name, field in names.items()} for names in NAMES.values()]
_FIELDS = {key: field for keys in _KEYS for key, field in keys.items()}
_PRECEDENCE = {key: place for place, key in enumerate(_FIELDS)}


def field_of(name: str) -> str | None:
    """The field of SamplerStatistics that a statistic of this name fills."""
    return "divergent" if _FLAG.fullmatch(key := _key(name)) else _FIELDS.get(key)


def is_reserved(name: str) -> bool:
    """Whether the name cannot be a parameter's. Stan reserves those that end in two underscores."""
    return name.lower() != "lp__" if name.endswith("__") else bool(_GROUP.match(name))


def is_telling(name: str) -> bool:
    """Whether a column of this name may show, by itself, that a Hamiltonian sampler wrote it."""
    return bool(_FLAG.fullmatch(key := _key(name)) or _UNMISTAKABLE.fullmatch(key))


def may_matter(name: str) -> bool:
    """Whether a column of this name could be a statistic or a sign. An array's element cannot."""
    if name.endswith("]"):
        return False
    return is_known(name) or is_reserved(name) or bool(_STAN_DENSITY.fullmatch(name))


def is_known(name: str) -> bool:
    return is_telling(name) or _key(name) in _FIELDS


def unmarked_statistics(columns: Mapping[str, NDArray[Any]], marked: Collection[str]) -> list[str]:
    """The columns that are a sampler's, although nothing marks them as such.

    `energy` or `depth` may well be a parameter. It is a statistic only beside a telling column of
    a sampler that uses the name, and only if no other column is that statistic.
    """
    taken = set(map(field_of, marked))
    if "divergent" in taken:
        return []
    telling = [name for name in columns if is_telling(name) and _can_be(name, columns[name])]
    samplers = [keys for keys in _KEYS if any(_key(name) in keys for name in telling)]
    vocabulary = {key for keys in samplers or (_KEYS if telling else []) for key in keys}
    taken |= set(map(field_of, telling))
    found = set(telling)
    for name in sorted(filter(is_known, columns), key=_precedence):
        field = field_of(name)
        beside = _key(name) in vocabulary or (telling and _SUGGESTIVE.fullmatch(_key(name)))
        if beside and _can_be(name, columns[name]) and (field is None or field not in taken):
            found.add(name)
            taken.add(field)
    return [name for name in columns if name in found]


def sampler_statistics(
    source: Source, statistics: Mapping[str, NDArray[Any]]
) -> tuple[SamplerStatistics, list[str]]:
    """The record made of statistics of (chain, draw), and the names of those that it uses."""
    fields: dict[str, Any] = {}
    used = []
    for name in sorted(statistics, key=_precedence):
        field, values = field_of(name), statistics[name]
        if _key(name) == "divergences":
            if field in fields:
                continue
            counts = np.diff(values, prepend=0)
            values = np.minimum(counts if (counts >= 0).all() else values, 1)
        if field in ("divergent", "max_depth_hit"):
            fields[field] = fields.get(field, False) | _flags(source, name, values)
        elif field and field not in fields:
            fields[field] = values.astype(np.float64)
        else:
            continue
        used.append(name)
    return SamplerStatistics(**fields), used


def signs_of_hmc(variables: Iterable[str], statistics: Iterable[str]) -> tuple[str, ...]:
    columns = [
        f"the column {name}"
        for name in variables
        if _STAN_DENSITY.fullmatch(name) or _SUGGESTIVE.fullmatch(_key(name))
    ]
    patterns = (_FLAG, _UNMISTAKABLE, _SUGGESTIVE, _HAMILTONIAN_IF_A_STATISTIC)
    records = [
        f"the statistic {name}"
        for name in statistics
        if name.lower() == "lp__" or any(pattern.fullmatch(_key(name)) for pattern in patterns)
    ]
    return (*columns, *records)


def is_pure_hmc(names: Iterable[str]) -> bool:
    """Whether these are the statistics of Stan or nutpie, which have no other kind of step."""
    lower = {name.lower() for name in names}
    from_stan = "accept_stat__" in lower or any(map(_STAN_DENSITY.fullmatch, lower))
    return (from_stan and bool(lower & _STAN_HMC)) or "maxdepthreached" in map(_key, lower)


def algorithm_of(statistics: Collection[str]) -> str | None:
    """The steps that leave such statistics, as in "NUTS and Metropolis"."""
    steps = sorted({_OTHER_STEPS[key] for key in map(_key, statistics) if key in _OTHER_STEPS})
    if "tree_depth" in map(field_of, statistics):
        steps.insert(0, "NUTS")
    elif steps and signs_of_hmc((), statistics):
        steps.insert(0, "HMC")
    return " and ".join(steps) or None


def _precedence(name: str) -> int:
    return _PRECEDENCE.get(_key(name), -1)


def _can_be(name: str, values: NDArray[Any]) -> bool:
    """A column of fractions is no flag and no depth, whatever it is called."""
    counts = field_of(name) in ("divergent", "max_depth_hit", "tree_depth")
    return not counts or np.array_equal(values, np.abs(np.floor(values)), equal_nan=True)


def _flags(source: Source, name: str, values: NDArray[Any]) -> NDArray[np.bool_]:
    if not ((values == 0) | (values == 1)).all():
        raise source.error(
            f"the sampler's flag {name} holds values other than 0 and 1. Export the sampler's "
            "statistics again; if it is a parameter, rename it."
        )
    return values.astype(bool)
