"""Stan's fits: RStan's stanfit, which brms and rstanarm hold too, and CmdStanR's objects."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from chainqual.draws import Draws, Settings, VariableGroup
from chainqual.formatting import listing
from chainqual.readers.combine import base_name, by_chain, drop_rows
from chainqual.readers.formats.r.chains import read_chains, stack_columns
from chainqual.readers.formats.r.values import RValue
from chainqual.readers.numbering import with_missing_chains
from chainqual.readers.samplers import STAN_ALGORITHMS
from chainqual.readers.source import Source
from chainqual.readers.variables import NOT_MCMC, set_aside

# Each option as the CSV reader names it, with its names in R.
_OPTIONS = {
    "adapt_delta": ("adapt_delta", "delta"),
    "adapt_engaged": ("adapt_engaged", "engaged"),
    "max_depth": ("max_treedepth", "max_depth"),
    "int_time": ("int_time",),
    "metric": ("metric",),
    "stepsize": ("stepsize", "step_size"),
    "stepsize_jitter": ("stepsize_jitter",),
}
_OTHER_METHODS = {
    "CmdStanVB": "variational",
    "CmdStanMLE": "optimize",
    "CmdStanLaplace": "laplace",
    "CmdStanPathfinder": "pathfinder",
    "CmdStanGQ": "generate_quantities",
}
_SAVE_OBJECT = 'In R, save it with: fit$save_object("fit.rds")'

Arguments = Mapping[str, RValue]


def has_draws(stanfit: RValue) -> bool:
    return bool(stanfit["sim"]["samples"].elements)


def check_sampled(source: Source, method: str) -> None:
    if method not in ("", "sampling", "sample", "hmc", "nuts"):
        raise source.error(f"this is not MCMC output: it comes from {method}. {NOT_MCMC}")


def read_stanfit(source: Source, fit: RValue, hidden: str = "") -> Draws:
    """`hidden` marks the names of variables that the package keeps from its user."""
    sim = fit["sim"]
    samples, names = sim["samples"].elements, sim["fnames_oi"].strings
    runs = list(map(_arguments, fit["stan_args"].elements, samples, strict=False))
    for run in runs:
        check_sampled(source, _text(run, "method"))
        check_sampled(source, _text(run, "algorithm").lower())
    chains = stack_columns(source, "R stanfit", [(names, chain.elements) for chain in samples])
    if unshown := [name for name in names if hidden and hidden in name]:
        shown = VariableGroup(chains.names, chains.values).without(set(unshown))
        chains = replace(chains, names=shown.names, values=shown.values)
    (warmup_rows,) = {int(rows) for rows in sim["warmup2"].numbers}
    stored = [chain.attribute("sampler_params") for chain in samples]
    statistics = {}
    if any(own.elements for own in stored):
        record = stack_columns(source, "", [(own.names, own.elements) for own in stored])
        # brms may keep the draws of the warm-up without their statistics.
        lacking = warmup_rows if record.values.shape[1] < chains.values.shape[1] else 0
        statistics = {n: np.pad(v, [(0, 0), (lacking, 0)]) for n, v in record.columns.items()}
    draws = drop_rows(chains.as_fit(source, statistics), warmup_rows)
    if draws.chains[0].draws < 1:
        raise source.error("there are no draws after warm-up. Rerun with iter above warmup.")
    total, warmup = sim["iter"].count, sim["warmup"].count
    settings = Settings(
        software="RStan",
        model=base_name(fit["model_name"].text) or None,
        warmup=warmup,
        iterations=None if total is None or warmup is None else total - warmup,
        thin=sim["thin"].count,
    )
    draws = replace(
        draws, settings=settings, notes=(*draws.notes, *set_aside("Variables", unshown))
    )
    return _with_runs(draws, runs, "a stanfit object")


def read_cmdstanr(source: Source, fit: RValue) -> Draws:
    kind = fit.classes[0].removesuffix("_CSV")
    check_sampled(source, _OTHER_METHODS.get(kind, ""))
    private = fit[".__enclos_env__"]["private"]
    metadata = private["metadata_"]
    check_sampled(source, metadata["algorithm"].text)
    if not private["draws_"]:
        raise source.error(
            "this CmdStanR fit was saved before its draws were loaded, so it only points to its "
            f"CSV files. Give those files, or the fit with its draws. {_SAVE_OBJECT}"
        )
    chains = read_chains(source, private["draws_"])
    loaded, every = set(chains.names), (metadata["variables"] or metadata["model_params"]).strings
    if lacking := [name for name in every if name not in loaded]:
        raise source.error(
            f"this CmdStanR fit was saved before the draws of {listing(lacking)} were loaded. "
            f"{_SAVE_OBJECT}"
        )
    stored = private["sampler_diagnostics_"]
    statistics = read_chains(source, stored).columns if stored else {}
    draws = replace(chains, format="R CmdStanR fit").as_fit(source, statistics)
    saved = private["warmup_draws_"]
    rows = read_chains(source, saved).values.shape[1] if saved else 0
    version = (metadata[f"stan_version_{part}"].text for part in ("major", "minor", "patch"))
    draws = replace(
        draws,
        chains=tuple(chain.after(rows) for chain in draws.chains),
        settings=Settings(
            software="CmdStan",
            version=".".join(filter(None, version)) or None,
            model=metadata["model_name"].text or None,
            warmup=metadata["iter_warmup"].count,
            iterations=metadata["iter_sampling"].count,
            thin=metadata["thin"].count,
        ),
    )
    runs = [_of_chain(metadata, at, len(draws.chains)) for at in range(len(draws.chains))]
    draws = _with_runs(draws, runs, "a CmdStanR fit")
    # A chain that failed is left out of the draws, and may have been the last.
    asked = {int(number) for number in fit["runset"]["args"]["chain_ids"].numbers}
    failed = asked - {int(number) for number in metadata["id"].numbers}
    return replace(draws, missing_chains=tuple(sorted({*draws.missing_chains, *failed})))


def _arguments(given: RValue, chain: RValue) -> Arguments:
    """Those that the sampler used, defaults included, over those that it was given."""
    used = chain.attribute("args")
    parts = (given, given["control"], used, used["control"])
    return {name: value for part in parts for name, value in part.members() if value.text}


def _of_chain(metadata: RValue, chain: int, chains: int) -> Arguments:
    """CmdStanR keeps one value of a setting, or one for each chain."""
    return {
        "chain_id" if name == "id" else name: (
            RValue(value.kind, value.parts[chain:]) if len(value.numbers) == chains else value
        )
        for name, value in metadata.members()
    }


def _with_runs(draws: Draws, runs: Sequence[Arguments], sign: str) -> Draws:
    """Add what each chain's arguments say."""
    runs = runs if len(runs) == len(draws.chains) else [{}] * len(draws.chains)
    ids = [_count(run, "chain_id") for run in runs]
    distinct = len(set(ids) - {None}) == len(ids)  # not so in fits that were joined
    chains = tuple(
        replace(
            chain,
            label=str(own) if distinct else chain.label,
            seed=_count(run, "random_seed", "seed"),
            stream=own if _count(run, "num_chains") in (None, 1) else None,
        )
        for chain, run, own in zip(draws.chains, runs, ids, strict=True)
    )
    options = {name: [_option(name, run) for run in runs] for name in _OPTIONS}
    engines = dict.fromkeys(STAN_ALGORITHMS.get(_engine(run)) for run in runs)
    settings = replace(
        draws.settings,
        algorithm=", ".join(filter(None, engines)) or None,
        options={name: by_chain(own) for name, own in options.items() if None not in own},
    )
    sampler, depths = draws.sampler, options["max_depth"]
    if sampler.tree_depth is not None and None not in depths:
        sampler = replace(sampler, max_depth_hit=sampler.tree_depth >= np.array(depths)[:, None])
    draws = replace(
        draws,
        chains=chains,
        sampler=sampler,
        settings=settings,
        signs_of_hmc=(sign, *draws.signs_of_hmc),
        pure_hmc=draws.pure_hmc or None not in engines,
        marks_warmup=True,
    )
    return with_missing_chains(draws, list(map(str, dict.fromkeys(ids))))


def _engine(run: Arguments) -> str:
    stated = (_text(run, name).partition("(")[0] for name in ("sampler_t", "engine", "algorithm"))
    return next(filter(None, stated), "").lower()


def _option(name: str, run: Arguments) -> float | str | None:
    text = _text(run, *_OPTIONS[name])
    if not text or name == "metric":
        return text or None
    if name == "adapt_engaged":
        return {"0": "false", "1": "true"}.get(text, text.lower())
    return float(text)


def _text(run: Arguments, *names: str) -> str:
    return next((run[name].text for name in names if name in run), "")


def _count(run: Arguments, *names: str) -> int | None:
    return next((run[name].count for name in names if name in run), None)
