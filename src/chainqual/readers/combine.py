"""One fit from the files that hold its chains, once they are shown to belong together."""

from collections.abc import Callable, Sequence
from dataclasses import fields, replace
from pathlib import PureWindowsPath
from typing import Any

import numpy as np
from numpy.typing import NDArray

from chainqual.draws import Draws, SamplerStatistics, Settings, VariableGroup
from chainqual.errors import DrawsError
from chainqual.formatting import listing
from chainqual.readers.variables import stored_iterations

_STATISTICS = tuple(field.name for field in fields(SamplerStatistics))
_ONE_FIT = "Give the chains of one fit only."


def combine(parts: Sequence[Draws], same_data: bool) -> Draws:
    """Join what was read from each file, in order."""
    first = parts[0]
    for part in parts[1:]:
        _check_same_model(first, part)
        if not same_data:
            _check_same_data(first, part)
    _check_chain_labels(parts)
    check_equal_lengths([(_file(part), part.chains[0].draws) for part in parts])
    return replace(
        first,
        groups=tuple(_join_group(group, parts) for group in first.groups),
        chains=tuple(chain for part in parts for chain in part.chains),
        sampler=SamplerStatistics(**{name: _join_statistic(name, parts) for name in _STATISTICS}),
        settings=_join_settings([part.settings for part in parts]),
        notes=tuple(dict.fromkeys(note for part in parts for note in part.notes)),
        missing_chains=tuple(
            number
            for number in first.missing_chains
            if all(number in part.missing_chains for part in parts)
        ),
        signs_of_hmc=tuple(dict.fromkeys(sign for part in parts for sign in part.signs_of_hmc)),
        pure_hmc=all(part.pure_hmc for part in parts),
        fixed=tuple(name for name in first.fixed if all(name in part.fixed for part in parts)),
        same_data=same_data,
        marks_warmup=any(part.marks_warmup for part in parts),
    )


def check_equal_lengths(lengths: Sequence[tuple[str, int]], where: str = "") -> None:
    """Refuse chains of unequal length, naming one chain of each length."""
    examples = {length: chain for chain, length in reversed(lengths)}
    if len(examples) > 1:
        found = [f"{chain} has {n}" for chain, n in lengths if examples[n] == chain]
        raise DrawsError(
            f"{where}{'the' if where else 'The'} chains differ in length: {listing(found)} draws. "
            "Chains are never trimmed to match; rerun or export again the incomplete ones."
        )


def drop_rows(draws: Draws, rows: int) -> Draws:
    """Set aside the first rows of each chain as warm-up."""
    dropped = stored_iterations(draws.groups)[:rows]

    def shorten(group: VariableGroup) -> VariableGroup:
        if group.iterations is None:
            return replace(group, values=group.values[:, rows:])
        start = rows if len(draws.groups) == 1 else np.isin(group.iterations, dropped).sum()
        return VariableGroup(group.names, group.values[:, start:], group.iterations[start:])

    return replace(
        draws,
        groups=tuple(map(shorten, draws.groups)),
        chains=tuple(replace(c, warmup_dropped=rows, draws=c.draws - rows) for c in draws.chains),
        sampler=draws.sampler[:, rows:],
    )


def base_name(path: str) -> str:
    """The last part of a path from any system. The rest can hold a user's name."""
    return PureWindowsPath(path).name


def _file(part: Draws) -> str:
    return str(part.chains[0].file)


def _check_same_model(first: Draws, part: Draws) -> None:
    models = part.settings.model, first.settings.model
    if models[0] != models[1]:
        raise DrawsError(
            f"{_file(part)}: it comes from the model {models[0] or '(not stated)'}, but "
            f"{_file(first)} from {models[1] or '(not stated)'}. {_ONE_FIT}"
        )
    if part.names != first.names and set(part.names) != set(first.names):
        differences = [
            f"only {_file(one)} has {listing(extra, 3)}"
            for one, other in ((part, first), (first, part))
            if (extra := [name for name in one.names if name not in other])
        ]
        raise DrawsError(
            f"{_file(part)}: its variables differ from those of {_file(first)}: "
            f"{'; '.join(differences)}. {_ONE_FIT}"
        )
    if _schedule(part) != _schedule(first):
        raise DrawsError(
            f"{_file(part)}: its variables were stored at other iterations than those of "
            f"{_file(first)}. {_ONE_FIT}"
        )
    for name in _STATISTICS:
        if (getattr(part.sampler, name) is None) != (getattr(first.sampler, name) is None):
            raise DrawsError(
                f"{_file(part)}: its sampler statistics differ from those of {_file(first)}: "
                f"only one has '{name.replace('_', ' ')}'. {_ONE_FIT}"
            )


def _schedule(part: Draws) -> dict[frozenset[str], bytes]:
    """Which variables were stored when, if not all together."""
    groups = part.groups if len(part.groups) > 1 else ()
    return {frozenset(group.names): np.asarray(group.iterations).tobytes() for group in groups}


def _check_same_data(first: Draws, part: Draws) -> None:
    paths = [[PureWindowsPath(path).parts for path in p.settings.data_files] for p in (part, first)]
    if paths[0] != paths[1]:
        own, other = (path[0][-1] if path else "(none)" for path in paths)
        raise DrawsError(
            f"{_file(part)}: its header names the data file {own}, but {_file(first)} names "
            f"{other}{' in another folder' if own == other else ''}. {_ONE_FIT} "
            "If the data are identical, say so with --same-data, which the appendix records."
        )


def _check_chain_labels(parts: Sequence[Draws]) -> None:
    """Files of one chain may all call it 1. Larger files that share labels are separate fits."""
    if all(len(part.chains) == 1 for part in parts):
        return
    owners: dict[str, Draws] = {}
    for part in parts:
        for chain in part.chains:
            if (owner := owners.setdefault(chain.label, part)) is not part:
                raise DrawsError(
                    f"{_file(owner)} and {_file(part)} both hold a chain {chain.label}, so they "
                    "are two possible fits. Give one of them, or use 'chainqual batch' for many."
                )


def _join_group(group: VariableGroup, parts: Sequence[Draws]) -> VariableGroup:
    if len(parts) == 1:
        return group
    blocks = []
    for part in parts:
        own = part.group_of(group.names[0])
        column_of = {name: column for column, name in enumerate(own.names)}
        blocks.append(own.only([column_of[name] for name in group.names]).values)
    return replace(group, values=np.concatenate(blocks))


def _join_statistic(name: str, parts: Sequence[Draws]) -> NDArray[Any] | None:
    blocks = [getattr(part.sampler, name) for part in parts]
    return None if blocks[0] is None else np.concatenate(blocks)


def _join_settings(settings: Sequence[Settings]) -> Settings:
    def text(of: Callable[[Settings], str | None]) -> str | None:
        return ", ".join(dict.fromkeys(filter(None, map(of, settings)))) or None

    options = dict.fromkeys(name for each in settings for name in each.options)
    data_files = (base_name(path) for each in settings for path in each.data_files)
    return Settings(
        software=text(lambda each: each.software),
        version=text(lambda each: each.version),
        model=settings[0].model,
        algorithm=text(lambda each: each.algorithm),
        warmup=by_chain([each.warmup for each in settings]),
        iterations=by_chain([each.iterations for each in settings]),
        thin=by_chain([each.thin for each in settings]),
        options={
            name: by_chain([each.options.get(name, "not stated") for each in settings])
            for name in options
        },
        data_files=tuple(dict.fromkeys(data_files)),
    )


def by_chain(values: Sequence[object]) -> Any:
    """The value that all share, or one for each; None unless all state it."""
    if None in values:
        return None
    return values[0] if len(set(values)) == 1 else tuple(values)
