"""Tiny validation suites, written with the real case API."""

import shutil
import textwrap

from chainqual.resources import shipped_folder

REQUIREMENTS = '[REQ-01]\nrisk = "high"\ntext = "Sums are right."\n'
PASSING = 'record.close("Sum", 0.1 + 0.2, 0.3, rel=1e-15, source=Source.CLOSED_FORM)'


def case(number, body=PASSING, requirements=("REQ-01",), stage="oq"):
    return f'''
@family.{stage}({number}, *{requirements!r})
def test_{number}(record, tmp_path):
    """Case {number}.

    Objective: to add
    two numbers.
    Input: two numbers.
    """
{textwrap.indent(textwrap.dedent(body), "    ")}
'''


def module(*cases, code="SUM", position=1):
    return f'''"""Family {code}.

An introduction.
"""
import os, sys, pytest
from ..evidence import Family, Source
family = Family({code!r}, {position})
{"".join(cases)}'''


def write_suite(folder, requirements=REQUIREMENTS, **modules):
    (folder / "cases").mkdir(parents=True)
    (folder / "r").mkdir()
    for name in ("evidence.py", "conftest.py", "peer_differences.toml", "r/versions.csv"):
        shutil.copy(shipped_folder("validation") / name, folder / name)
    files = {"__init__.py": "", "cases/__init__.py": "", "requirements.toml": requirements}
    files |= {f"cases/{name}.py": text for name, text in modules.items()}
    for name, text in files.items():
        (folder / name).write_text(text, encoding="utf-8")
    return folder
