"""Small plans, run records and fits for the cases on criteria."""

import json
import tempfile
from dataclasses import replace
from pathlib import Path

import numpy as np
from click.testing import CliRunner

import chainqual as cq
from chainqual.cli import main
from chainqual.draws import SamplerStatistics
from chainqual.findings import Standing
from chainqual.resources import PACKAGE

from . import inputs

DATA = Path(__file__).parent / "data"
DEMO = PACKAGE / "demo"
DEMO_DRAWS = sorted(DEMO.glob("output_*.csv"))
HEAD = 'format = 1\n[study]\nprotocol = "P-1"\n'


def _read(reader, name, text):
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / name
        path.write_bytes(text.encode())
        return reader(path)


def whole_plan(text):
    return _read(cq.read_plan, "plan.toml", text)


def plan(*tables):
    """A plan that holds these tables besides what is required."""
    return whole_plan(HEAD + "\n".join(tables))


def run(*lines):
    return _read(cq.read_run, "run.toml", "\n".join(["format = 1", *lines]))


def estimand(expression, *lines, id="effect"):
    return "\n".join(["[[estimands]]", f'id = "{id}"', f"expression = '{expression}'", *lines])


def healthy(seed=1, chains=4, draws=500):
    """Independent normal draws, which meet every default criterion."""
    return inputs.normal(seed, (chains, draws))


def with_sampler(variables, **statistics):
    return replace(cq.read_draws(variables), sampler=SamplerStatistics(**statistics))


def findings(result, criterion, subject=None):
    return [
        finding
        for finding in result.findings
        if finding.criterion == criterion and subject in (None, finding.subject)
    ]


def finding(result, criterion, subject=None):
    (only,) = findings(result, criterion, subject)
    return only


def statuses(result, subject):
    return {str(f.criterion): str(f.status) for f in result.findings if f.subject == subject}


def note(result, topic):
    return " ".join(note.text for note in result.notes if note.topic == topic)


def beside_status(result):
    return " ".join(n.text for n in result.notes if n.standing is Standing.BESIDE_STATUS)


def command(*arguments):
    """Run the command line in this process."""
    return CliRunner().invoke(main, [str(argument) for argument in arguments])


def write_table(path, variables):
    """A wide CSV file with a chain column, at full precision."""
    columns = list(variables.values())
    lines = [",".join(["chain", *(f'"{name}"' for name in variables)])]
    lines += [
        ",".join([str(chain + 1), *(repr(float(x[chain, draw])) for x in columns)])
        for chain, draw in np.ndindex(columns[0].shape)
    ]
    path.write_bytes("\n".join([*lines, ""]).encode())
    return path


def write_toml(path, values):
    """A dictionary as a plan or a run record, with its tables inline."""

    def pairs(table):
        return (f"{json.dumps(key)} = {text(value)}" for key, value in table.items())

    def text(value):
        if isinstance(value, dict):
            return f"{{ {', '.join(pairs(value))} }}"
        return f"[{', '.join(map(text, value))}]" if isinstance(value, list) else json.dumps(value)

    path.write_bytes("\n".join(pairs(values)).encode())
    return path
