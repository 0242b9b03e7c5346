"""Stan CSV, from CmdStan and its interfaces or from RStan's `sample_file`: a chain to a file."""

import re
from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import takewhile

import numpy as np
from numpy.typing import NDArray

from chainqual.draws import Draws, Settings, VariableGroup
from chainqual.readers.combine import base_name, drop_rows
from chainqual.readers.samplers import STAN_ALGORITHMS
from chainqual.readers.source import MAX_FILES, Source
from chainqual.readers.text import Line, parse_rows, plain_number, read_lines, resembles_number
from chainqual.readers.variables import NOT_MCMC, fit_from_groups

_COMMENT = ("#", '"#')
_PADDING = '",; \t\n'
_SETTING = re.compile(r"#\s*(\w+)\s*(?:=\s*(.*))?")
_RSTAN_NAMES = {
    "chain_id": "id",
    "warmup": "num_warmup",
    "adapt_engaged": "engaged",
    "adapt_delta": "delta",
    "max_treedepth": "max_depth",
}
_OPTIONS = {
    "delta": "adapt_delta",
    "engaged": "adapt_engaged",
    "max_depth": "max_depth",
    "int_time": "int_time",
    "metric": "metric",
    "metric_file": "metric_file",
    "stepsize": "stepsize",
    "stepsize_jitter": "stepsize_jitter",
    "init": "init",
}
_BOOLEANS = {"0": "false", "1": "true"}
_RERUN = "Copy the file again, or rerun the chain."


@dataclass
class _Body:
    """What the lines below the column names show, apart from their numbers."""

    rows: int = 0
    last_line: int = 0
    rows_before_adaptation_ended: int | None = None
    finished: bool = False

    def rows_of(self, lines: Iterator[Line]) -> Iterator[Line]:
        for number, line in lines:
            if not line.startswith(_COMMENT):
                if line.strip(_PADDING):
                    self.rows, self.last_line, self.finished = self.rows + 1, number, False
                    yield number, line.rstrip()
            elif "Adaptation terminated" in line:
                self.rows_before_adaptation_ended = self.rows
            elif "seconds" in line:
                self.finished = "(Total)" in line or line.endswith("\n")


def is_stan(head: str) -> bool:
    return bool(re.search(r"^\W*(stan_version_major|method *= *sample\b)", head, re.MULTILINE))


def is_chain(head: str) -> bool:
    """Whether the start of a Stan CSV file shows it to be MCMC draws."""
    header, names_line = _preamble(enumerate(head.splitlines()))
    return _why_not_draws(header, _cells(names_line, _separator(names_line))) is None


def chain_id(head: str) -> str | None:
    return _preamble(enumerate(head.splitlines()))[0].get("id")


def read_cmdstan(source: Source) -> Draws:
    lines = enumerate(read_lines(_with_legible_comments(source)), 1)
    header, names_line = _preamble(lines)
    columns = _cells(names_line, _separator(names_line))
    if reason := _why_not_draws(header, columns):
        raise source.error(reason)
    if not columns:
        raise source.error(f"the file is cut off before its column names. {_RERUN}")
    if any(map(resembles_number, columns)):
        raise source.error(f"the row of column names is missing. {_RERUN}")
    settings, body = _settings(source, header), _Body()
    warmup_rows, draw_rows = _promised_rows(source, header)
    rows = body.rows_of(lines if _is_plain(names_line) else _as_plain(lines, names_line))
    values = parse_rows(source, rows, columns, warmup_rows + draw_rows)
    deque(rows, maxlen=0)  # the rest of the file
    _account_for_rows(source, body, warmup_rows, draw_rows)
    draws = fit_from_groups(source, f"{settings.software} CSV", [_group(columns, values)])
    draws = drop_rows(draws, warmup_rows)

    sampler, max_depth = draws.sampler, _stated(header, "max_depth")
    if sampler.tree_depth is not None and max_depth is not None:
        sampler = replace(sampler, max_depth_hit=sampler.tree_depth >= max_depth)
    label, others = _place_in_run(source, header)
    chain = replace(
        draws.chains[0],
        label=label,
        seed=_stated(header, "seed"),
        stream=_stated(header, "id") if header.get("num_chains", "1") == "1" else None,
    )
    return replace(
        draws,
        chains=(chain,),
        sampler=sampler,
        settings=settings,
        missing_chains=others,
        signs_of_hmc=("Stan's header", *draws.signs_of_hmc),
        pure_hmc=draws.pure_hmc or settings.algorithm is not None,
        marks_warmup=True,
    )


def _with_legible_comments(source: Source) -> Source:
    """Stan copies paths into its header in the system's own encoding."""
    opening = re.match(rb"(?:#[^\n]*+\n)*+", source.content)
    if opening is None or opening[0].isascii():
        return source
    legible = opening[0].decode("utf-8", "backslashreplace").replace("\\x", "%").encode()
    return replace(source, content=legible + source.content[opening.end() :])


def _place_in_run(source: Source, header: dict[str, str]) -> tuple[str, tuple[int, ...]]:
    """The chain's id, and those of the others that the header promises.

    With num_chains above 1 every header gives the first id, and the file's name ends in its own.
    """
    first, count = _stated(header, "id") or 0, min(_stated(header, "num_chains") or 1, MAX_FILES)
    ids = range(first, first + count)
    own = re.search(r"_([0-9]{1,9})\.csv", source.name)
    if count > 1 and own and int(own[1]) in ids:
        return own[1], tuple(other for other in ids if other != int(own[1]))
    return header.get("id", "1"), ()


def _preamble(lines: Iterator[Line]) -> tuple[dict[str, str], str]:
    """The settings in the opening comments, and the line of column names that follows them."""
    comments = []
    for _, line in lines:
        if line.startswith(_COMMENT):
            comments.append(line)
        elif comments and re.search("[,;\t]", line.strip(_PADDING)):
            return _header(comments), line
    return _header(comments), ""


def _is_plain(names_line: str) -> bool:
    return not re.search(r'[;\t"]|,\s*$', names_line)


def _as_plain(lines: Iterator[Line], names_line: str) -> Iterator[Line]:
    """The lines of a file that a spreadsheet has saved, as Stan wrote them."""
    separator = _separator(names_line)
    for number, line in lines:
        if line.startswith(_COMMENT):
            yield number, line
        else:
            yield number, ",".join(cell.replace(",", ".") for cell in _cells(line, separator))


def _separator(names_line: str) -> str:
    return next((mark for mark in "\t;" if mark in names_line), ",")


def _cells(line: str, separator: str) -> list[str]:
    line = line.rstrip(_PADDING)
    return [cell.strip('" ') for cell in line.split(separator)] if line else []


def _group(columns: list[str], values: NDArray[np.float64]) -> VariableGroup:
    """lp__ is moved next to the model's variables, so that they need not be copied to join it."""
    names = list(map(_bracketed, columns))
    sampler = sum(1 for _ in takewhile(lambda name: name.endswith("__"), names))
    names[:sampler] = names[1:sampler] + names[:sampler][:1]
    values[:, :sampler] = np.roll(values[:, :sampler], -1, axis=1)
    return VariableGroup(tuple(names), values[None])


def _header(comments: list[str]) -> dict[str, str]:
    header, section = {}, ""
    for comment in comments:
        if setting := _SETTING.fullmatch(comment.strip(_PADDING)):
            key, value = setting.groups()
            if value is None:
                section = key
            else:  # `file` occurs under both `data` and `output`
                key = f"{section}_file" if key == "file" else key
                header[key] = value.removesuffix("(Default)").strip()
    return _from_rstan(header) if "chain_id" in header else header


def _from_rstan(header: dict[str, str]) -> dict[str, str]:
    header = {_RSTAN_NAMES.get(key, key): value for key, value in header.items()}
    engine, _, metric = header.get("sampler_t", "").lower().rstrip(")").partition("(")
    total, warmup = _stated(header, "iter"), _stated(header, "num_warmup")
    if total is not None and warmup is not None:
        header["num_samples"] = str(total - warmup)
    method = "sample" if engine else "optimizing or vb"
    stated = {"method": method, "algorithm": engine, "engine": engine, "metric": metric}
    # The version in the header is Stan's, and RStan's own can differ.
    header = {key: value for key, value in header.items() if not key.startswith("stan_version")}
    return {"software": "RStan", "save_warmup": "1"} | header | stated


def _why_not_draws(header: dict[str, str], columns: list[str]) -> str | None:
    method = header.get("method", "sample")
    if method == "generate_quantities":
        return (
            "this is the output of method = generate_quantities, which lacks the parameters and "
            "the sampler's record. Give the files of the MCMC run that it was made from."
        )
    if method != "sample":
        return f"this is not MCMC output: it comes from the method {method}. {NOT_MCMC}"
    if header.get("algorithm") == "fixed_param":
        return f"this is not MCMC output: its header says algorithm = fixed_param. {NOT_MCMC}"
    # Stan 2.27 runs fixed_param for a model without parameters, and still writes hmc.
    if [name for name in columns if name.endswith("__")] == ["lp__", "accept_stat__"]:
        return f"this is not MCMC output: its columns are those of fixed_param. {NOT_MCMC}"
    if _is_diagnostic_file(columns):
        return (
            "this is Stan's diagnostic file, of unconstrained positions, momenta and gradients. "
            "Give the run's output files instead."
        )
    return None


def _is_diagnostic_file(columns: list[str]) -> bool:
    names = [name for name in columns if not name.endswith("__")]
    positions = names[: len(names) // 3]
    return bool(positions) and names[len(positions) :] == [
        f"{prefix}_{name}" for prefix in "pg" for name in positions
    ]


def _promised_rows(source: Source, header: dict[str, str]) -> tuple[int, int]:
    """Stan stores iterations 0, thin, 2·thin, ... of warm-up and of sampling, so both round up."""
    thin = _count(source, header, "thin", least=1)
    saved = _boolean(header.get("save_warmup", "")) == "true"
    warmup = _count(source, header, "num_warmup") if saved else 0
    return -(-warmup // thin), -(-_count(source, header, "num_samples", least=1) // thin)


def _account_for_rows(source: Source, body: _Body, warmup: int, draws: int) -> None:
    found, place = body.rows, f"line {body.last_line}" if body.rows else ""
    promise = f"its header promises {draws} draws"
    promise += f" after {warmup} warm-up rows" if warmup else ""
    if found < warmup + draws:
        where = " inside its warm-up" if found < warmup else ""
        raise source.error(
            f"the file is cut off{where}: it has {found} rows, but {promise}. {_RERUN}", place
        )
    if found > warmup + draws or body.rows_before_adaptation_ended not in (None, warmup):
        raise source.error(
            f"its {found} rows do not fit its header, so warm-up cannot be told from draws: "
            f"{promise}. Give the file as Stan wrote it."
        )
    if not body.finished:
        raise source.error(
            f"the file is cut off: Stan's closing lines on elapsed time are missing. {_RERUN}",
            place,
        )


def _settings(source: Source, header: dict[str, str]) -> Settings:
    version = [header.get(f"stan_version_{part}") for part in ("major", "minor", "patch")]
    return Settings(
        software=header.get("software", "CmdStan"),
        version=".".join(filter(None, version)) or None,
        model=header.get("model"),
        algorithm=STAN_ALGORITHMS.get(header.get("engine", "")),
        warmup=_count(source, header, "num_warmup"),
        iterations=_count(source, header, "num_samples", least=1),
        thin=_count(source, header, "thin", least=1),
        options={
            name: _option(key, header[key]) for key, name in _OPTIONS.items() if header.get(key)
        },
        # The whole path, to compare; `combine` keeps only the base name.
        data_files=(header["data_file"],) if header.get("data_file") else (),
    )


def _option(key: str, value: str) -> float | str:
    if key == "engaged":
        return _boolean(value)
    if plain_number(value) != value or value in ("nan", "inf", "-inf"):
        return base_name(value)
    return float(value)


def _boolean(value: str) -> str:
    return _BOOLEANS.get(value, value.lower())


def _stated(header: dict[str, str], key: str) -> int | None:
    return int(header[key]) if re.fullmatch(r"-?[0-9]{1,20}", header.get(key, "")) else None


def _count(source: Source, header: dict[str, str], key: str, least: int = 0) -> int:
    count = _stated(header, key)
    if count is None or count < least:
        raise source.error(
            f"its header does not give {key} as a whole number of at least {least}, so its draws "
            "cannot be counted. Give the whole file of a run with draws, as Stan wrote it."
        )
    return count


def _bracketed(column: str) -> str:
    """`Sigma.1.2` as `Sigma[1,2]`. A colon parts the members of a tuple."""
    if "." not in column:
        return column
    members = (member.partition(".") for member in column.split(":"))
    return ":".join(f"{name}[{at.replace('.', ',')}]" if at else name for name, _, at in members)
