"""A wide or long table, from any format, arranged into chains. Their structure is never guessed."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from chainqual.draws import Draws, VariableGroup
from chainqual.formatting import listing
from chainqual.grouping import grouped
from chainqual.readers import columns
from chainqual.readers.combine import check_equal_lengths
from chainqual.readers.numbering import with_spacing
from chainqual.readers.source import Source
from chainqual.readers.variables import fit_from_groups, set_aside

Floats = NDArray[np.float64]
Indices = NDArray[np.intp]

_ROW_NAMES = "of row names"
_FRACTION = re.compile(r"[+-]?(\d*[.,]\d*[1-9]\d*([deDE][+-]?\d+)?|\d[.,]?\d*[deDE]-\d+)")


@dataclass(frozen=True, eq=False)
class Table:
    """A table's cells, before any meaning is given to its rows."""

    source: Source
    layout: columns.Layout
    numbers: Floats  # (row, layout.numbers)
    labels: Mapping[int, NDArray[Any]]  # the text of each of layout.labels
    lines: Indices  # where each row stands in the file
    unit: str  # "line" or "row"
    notes: tuple[str, ...] = ()

    def place(self, row: int | np.intp, column: str) -> str:
        return f"{self.unit} {self.lines[row]}, column {column}"

    def column(self, name: str) -> Floats:
        return self.numbers[:, self.layout.number_names.index(name)]


def read_table(table: Table, format: str) -> Draws:
    if not len(table.numbers):
        raise table.source.error("there is a header but no draws. Check that the export finished.")
    layout = table.layout
    chain, chains = _chains(table)
    for at in layout.remarks:
        _check_remarks(table, at, chain)
    variable, variables = _categories(table, layout.variable)
    if len(variables) * len(chains) > len(table.numbers):
        raise table.source.error(
            "not every variable has draws in every chain. Check the columns that name them."
        )
    series = variable * len(chains) + chain  # the rows of one variable in one chain
    counters = _counters(table, series)
    iteration = counters[0] if counters else None
    row_names = _row_counters(table, series, ordered=iteration is not None)
    order = _order(table, series, iteration)
    frequency = next(filter(columns.is_frequency, layout.number_names), None)
    structure = [*counters, *row_names, *filter(None, [frequency])]
    kept = [at for at, name in enumerate(layout.number_names) if name not in structure]
    if frequency:
        counts = _frequencies(table, frequency)[order]
        if iteration:
            _check_not_expanded(table, iteration, kept, order, counts)
        order = np.repeat(order, counts)
    numbering = table.column(iteration) if iteration and not frequency else None

    sizes = np.bincount(series[order], minlength=len(variables) * len(chains))
    rows = _rows_by_variable(table, order, sizes.reshape(-1, len(chains)), variables, chains)
    if layout.value is None:
        groups = [_wide_group(table, kept, rows[""], numbering)]
    else:
        groups = _long_groups(table, kept, rows, numbering)

    draws = fit_from_groups(table.source, format, groups, chains)
    unused = [layout.header[at] for at in (*layout.ignored, *layout.remarks)]
    unused += [*counters[1:], *row_names]
    unused = [name for name in unused if name not in (".draw", _ROW_NAMES)]
    notes = [*table.notes, *set_aside("Columns", unused), *draws.notes]
    if frequency:
        notes.append(f"Each row was repeated as often as {frequency} says, and is counted so.")
    numberings = () if numbering is None else (numbering[own] for own in rows.values())
    return with_spacing(replace(draws, notes=tuple(notes)), numberings)


def group_by_iterations(stored: Mapping[str, tuple[Floats, Floats]]) -> list[VariableGroup]:
    """Group variables, each given as its iterations and its (chain, draw) values."""
    together = grouped((iterations.tobytes(), name) for name, (iterations, _) in stored.items())
    return [
        VariableGroup(
            tuple(names),
            np.stack([stored[name][1] for name in names]).transpose(1, 2, 0),
            stored[names[0]][0],
        )
        for names in together.values()
    ]


def natural_key(text: str) -> list[tuple[str, int, str]]:
    """Sorts chain 10 after chain 9."""
    pieces = re.findall(r"(\D*)0*(\d*)", text.lower())
    return [(letters, len(digits), digits) for letters, digits in pieces]


def _coded(texts: Sequence[str]) -> tuple[Indices, list[str]]:
    """As pandas' `factorize`, but importing that takes longer than checking a small fit."""
    place_of = {text: place for place, text in enumerate(dict.fromkeys(texts))}
    return np.fromiter(map(place_of.__getitem__, texts), np.intp, len(texts)), list(place_of)


def _categories(table: Table, at: int | None) -> tuple[Indices, list[str]]:
    """Each row's place among the distinct labels of a column, in order of appearance."""
    if at is None:
        return np.zeros(len(table.numbers), dtype=np.intp), [""]
    codes, spellings = _coded(table.labels[at].tolist())
    merged, labels = _coded([text.strip() for text in spellings])
    for code, label in enumerate(labels):
        if label in ("", "NA", "nan", "NaN", "."):
            problem = "the cell is empty or missing. Fill it in on every row."
        elif _FRACTION.fullmatch(label):
            problem = "a fraction cannot be a label. If the column is a parameter, rename it."
        else:
            continue
        row = np.argmax(merged[codes] == code)
        raise table.source.error(problem, table.place(row, table.layout.header[at]))
    return merged[codes], labels


def _chains(table: Table) -> tuple[Indices, list[str]]:
    codes, labels = _categories(table, table.layout.chain)
    labels = [re.sub(r"^(\d+)[.,]0*$", r"\1", label) or "1" for label in labels]
    ordered = sorted(dict.fromkeys(labels), key=natural_key)
    place_of = {label: place for place, label in enumerate(ordered)}
    return np.array([place_of[label] for label in labels])[codes], ordered


def _check_remarks(table: Table, at: int, chain: Indices) -> None:
    """A column of text must be the same throughout, or only number the chains, as file names do."""
    codes, texts = _coded(table.labels[at].tolist())
    name = table.layout.header[at]
    if not all(map(columns.is_remark, texts)):
        raise table.source.error(
            "the cell holds text where a number should be. Put a number or NA in it, or remove "
            "the column if it holds no draws.",
            table.place(0, name),
        )
    alike = len({re.sub(r"\d+", "", text) for text in texts}) == 1
    chains = chain.max() + 1
    one_for_each_chain = len(texts) == chains == len(np.unique(codes * chains + chain))
    if len(texts) > 1 and not (alike and one_for_each_chain):
        raise table.source.error(
            "the column holds text that changes here, so the table may hold several fits. Give "
            "the rows of one fit; if they are of one, remove the column or code it as numbers.",
            table.place(np.argmax(codes > 0), name),
        )


def _whole(values: Floats) -> NDArray[np.bool_]:
    whole: NDArray[np.bool_] = np.isfinite(values) & (values >= 0) & (values == np.floor(values))
    return whole


def _counters(table: Table, series: Indices) -> list[str]:
    """The columns that number the draws, the one to sort by first."""
    # posterior and Stata reserve names that start with a dot or an underscore.
    names = sorted(table.layout.number_names, key=lambda name: not name.startswith((".", "_")))
    found = [name for name in names if columns.is_iteration(name)][:1]
    if found and not (whole := _whole(table.column(found[0]))).all():
        raise table.source.error(
            "an iteration must be a whole number, 0 or more. Remove summary and warm-up rows; "
            "if the column is a parameter, rename it.",
            table.place(np.argmin(whole), found[0]),
        )
    for name in names:
        if name not in found and (columns.is_iteration(name) or columns.is_draw_number(name)):
            values = table.column(name)
            # Beside another counter, a column that repeats itself is a discrete parameter.
            if _whole(values).all() and not (found and _repeats(values, series)):
                found.append(name)
    return found


def _repeats(values: Floats, series: Indices) -> bool:
    order = np.lexsort((values, series))
    return bool(((np.diff(values[order]) == 0) & (np.diff(series[order]) == 0)).any())


def _row_counters(table: Table, series: Indices, ordered: bool) -> list[str]:
    """The columns of row names. Without an iteration column they must not start again."""
    counters = {}
    for name in filter(columns.is_row_counter, table.layout.number_names):
        values = table.column(name)
        if _whole(values).all() and _counts_rows(values, series):
            counters[name] = values
    for at in table.layout.unnamed:
        filled = np.array([bool(text.strip()) for text in table.labels[at]])
        if filled.any() and any(table.layout.header[:at]):
            raise table.source.error(
                "the column has no name. Name it in the header, or remove it.",
                table.place(np.argmax(filled), str(at + 1)),
            )
        if filled.any():
            counters[_ROW_NAMES] = _row_numbers(table, at)
    if not ordered:
        order = np.argsort(series, kind="stable")
        for name, values in counters.items():
            _check_rising(table, name, values, series, order)
    return list(counters)


def _counts_rows(values: Floats, series: Indices) -> bool:
    """Whether whole numbers nearly always go up by one, or are shuffled but all different."""
    steps = np.diff(values[np.argsort(series, kind="stable")])
    consecutive = np.array_equal(np.sort(values) - values.min(), np.arange(len(values)))
    return len(values) >= 10 and (consecutive or bool(np.mean(steps == 1) > 0.8))


def _row_numbers(table: Table, at: int) -> Floats:
    names = [text.strip() for text in table.labels[at]]
    if all(_FRACTION.fullmatch(name) for name in names[:10]):
        raise table.source.error(
            "the column has no name, and holds fractions, not row names. Name it in the header.",
            table.place(0, str(at + 1)),
        )
    return np.array([float(name) if re.fullmatch(r"-?\d+", name) else np.nan for name in names])


def _order(table: Table, series: Indices, iteration: str | None) -> Indices:
    """The rows by variable, chain and iteration."""
    if iteration is None:
        if table.layout.ignored:
            extra = listing([table.layout.header[at] for at in table.layout.ignored])
            raise table.source.error(
                f"the table has no iteration column, and {extra} may tell its rows apart. "
                "Add a column named iteration."
            )
        return np.argsort(series, kind="stable")
    order = np.lexsort((table.column(iteration), series))
    _check_rising(table, iteration, table.column(iteration), series, order)
    return order


def _check_rising(
    table: Table, name: str, counter: Floats, series: Indices, order: Indices
) -> None:
    wrong = (np.diff(counter[order]) <= 0) & (np.diff(series[order]) == 0)
    if not wrong.any():
        return
    if table.layout.chain is None:
        message = (
            "the counter starts again or repeats, but there is no chain column, and chains are "
            "never guessed. Add a column named chain, or give one file for each chain."
        )
    else:
        message = (
            "the counter starts again or repeats within a chain. Give each chain its own label, "
            "each element of a vector its own name, and each draw its own iteration number."
        )
    raise table.source.error(message, table.place(order[1:][wrong].min(), name))


def _frequencies(table: Table, name: str) -> Indices:
    counts = table.column(name)
    valid = _whole(counts) & (counts > 0)
    if not valid.all():
        raise table.source.error(
            "a frequency must be a whole number, 1 or more. Export the draws again.",
            table.place(np.argmin(valid), name),
        )
    table.source.check_size(sum(counts.tolist()), table.numbers.shape[1])
    return counts.astype(np.intp)


def _check_not_expanded(
    table: Table, iteration: str, kept: list[int], order: Indices, counts: Indices
) -> None:
    """Stata's `expand` keeps the frequencies, and to repeat the rows again would invent draws."""
    # This holds whether a row has the first or the last iteration of those that it stands for.
    steps = np.diff(table.column(iteration)[order])
    crowded = np.flatnonzero((steps >= 0) & (steps < np.minimum(counts[:-1], counts[1:])))
    rows, following = (table.numbers[order[at]][:, kept] for at in (crowded, crowded + 1))
    if (rows == following).all(axis=1).any():
        raise table.source.error(
            "rows repeat although _frequency counts their repeats. If they have been expanded "
            "already, remove _frequency; if not, give the file that Stata saved."
        )


def _rows_by_variable(
    table: Table, order: Indices, sizes: Indices, variables: Sequence[str], chains: Sequence[str]
) -> dict[str, Indices]:
    """Each variable's rows as (chain, draw). A wide table counts as one variable with no name."""
    for at in np.flatnonzero(np.ptp(sizes, axis=1))[:1].tolist():
        where = ", variable ".join(filter(None, [table.source.name, variables[at]]))
        lengths = [(f"chain {chain}", int(n)) for chain, n in zip(chains, sizes[at], strict=True)]
        check_equal_lengths(lengths, f"{where}: ")
    pieces = np.split(order, np.cumsum(sizes.sum(axis=1))[:-1])
    return {
        name: rows.reshape(len(chains), -1) for name, rows in zip(variables, pieces, strict=True)
    }


def _wide_group(
    table: Table, kept: Sequence[int], rows: Indices, numbering: Floats | None
) -> VariableGroup:
    group = VariableGroup(tuple(table.layout.number_names), table.numbers).only(kept)
    iterations = None if numbering is None else numbering[rows[0]]
    return VariableGroup(group.names, group.values[rows], iterations)


def _long_groups(
    table: Table, kept: Sequence[int], rows: Mapping[str, Indices], numbering: Floats | None
) -> list[VariableGroup]:
    layout = table.layout
    table.source.check_size(0, len(rows))
    value = layout.numbers.index(layout.value)
    cells = {name: (own, value) for name, own in rows.items()}
    # The sampler's columns, where they stand beside the values, repeat for every variable.
    longest = max(rows.values(), key=np.size)
    cells |= {layout.number_names[at]: (longest, at) for at in kept if at != value}
    stored = {}
    for name, (own, column) in cells.items():
        if numbering is None:
            iterations, aligned = (
                np.arange(own.shape[1], dtype=np.float64),
                own.size == longest.size,
            )
        else:
            iterations = numbering[own[0]]
            shifts = numbering[longest[:, :1]] - numbering[longest[0, 0]]
            aligned = bool((numbering[own] - shifts == iterations).all())
        if not aligned:
            raise table.source.error(
                f"the draws of {name} cannot be matched with those of the other variables and "
                "chains. Give every chain the same iteration numbers, in a column named iteration."
            )
        stored[name] = iterations, table.numbers[own, column]
    return group_by_iterations(stored)
