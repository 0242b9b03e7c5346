import ast
import os
import re
import shutil
import subprocess
import sys

import pytest

import chainqual as cq
from chainqual.resources import PACKAGE, shipped_folder

LAYERS = [
    {
        "errors",
        "grouping",
        "resources",
        "formatting",
        "plain",
        "discovery",
        "findings",
        "names",
        "schema",
    },
    {"child", "clock", "environment", "identity", "inputs", "threads"},
    {"diagnostics", "expressions"},
    {"draws", "sampling"},
    {"quantities", "readers"},
    {"criteria", "supplementary", "summaries"},
    {"plan"},
    {"assessment"},
    {"writers"},
    {"documents"},
    {"batch", "demo", "qualification", "verification"},
    {"cli"},
    {"__main__", "__init__"},
]
LEVEL = {name: level for level, names in enumerate(LAYERS) for name in names}
SOURCES = sorted(PACKAGE.rglob("*.py"))


def imports(path):
    for node in ast.walk(ast.parse(path.read_bytes())):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            yield from (f"{node.module}.{alias.name}" for alias in node.names)


def test_imports_run_one_way():
    upward = [
        f"{path.relative_to(PACKAGE)} imports {name}"
        for path in SOURCES
        for own in [path.relative_to(PACKAGE).parts[0].removesuffix(".py")]
        for name in imports(path)
        if name.startswith("chainqual.") and own != "cli"
        if (other := name.split(".")[1]) != own and LEVEL.get(other, len(LAYERS)) >= LEVEL[own]
    ]
    assert upward == []


def test_the_mathematics_uses_numpy_and_scipy_only():
    paths = (PACKAGE / "diagnostics").rglob("*.py")
    used = {name.split(".")[0] for path in paths for name in imports(path)}
    assert used - sys.stdlib_module_names == {"chainqual", "numpy", "scipy"}


def test_no_template_patches_text():
    templates = shipped_folder("templates").rglob("*.html")
    assert [each.name for each in templates if re.search(rb"replace\(", each.read_bytes())] == []


NEW_CRITERION = """
from chainqual.criteria.base.statistic import StatisticCriterion

class Narrow(StatisticCriterion):
    name, key, label, position, default = "sd", "sd_max", "Posterior spread", 31, 5
    headline, remedies = "The posterior of {} is wide.", ("Enrol more patients.",)

    def ample_ess(self, limit, chains, quantities):
        return 0

CRITERIA = [Narrow()]
"""
WITH_IT = """
import numpy as np, chainqual as cq
from chainqual.cli.verdict import print_assessment
from chainqual.documents.appendix import appendix_document
from chainqual.documents.starter import starter_plan
result = cq.assess(np.random.default_rng(1).normal(size=(4, 1000)), "plan.toml")
print_assessment(result)
print(starter_plan(None), appendix_document(result).text)
"""


@pytest.mark.slow
def test_a_new_criterion_is_one_file(tmp_path):
    package = shutil.copytree(PACKAGE, tmp_path / "chainqual")
    shutil.copytree(shipped_folder("templates"), package / "templates", dirs_exist_ok=True)
    (package / "criteria" / "narrow.py").write_text(NEW_CRITERION)
    (tmp_path / "plan.toml").write_text("format = 1\nstudy.protocol = 'P'\ncriteria.sd_max = 0.5")
    command, environment = [sys.executable, "-c", WITH_IT], os.environ | {"PYTHONUTF8": "1"}
    output = subprocess.check_output(command, cwd=tmp_path, env=environment, encoding="utf-8")
    on_terminal = ["Criteria not met.", "The posterior of x is wide.", "1. Enrol more patients."]
    in_documents = ["sd_max = 5", "Posterior spread At most 0.5"]
    assert [text for text in on_terminal + in_documents if text not in output] == []


def test_one_module_reads_the_clock():
    calls = (b"datetime.now(", b"time.time(", b".today(", b".utcnow(")
    readers = [path.name for path in SOURCES if any(call in path.read_bytes() for call in calls)]
    assert readers == ["clock.py"]


@pytest.mark.parametrize(
    ("code", "absent"),
    [
        (
            "from chainqual.cli import main; main(['--help'], standalone_mode=False)",
            {"numpy", "rich", "pydantic"},
        ),
        (
            "from chainqual.cli import main; main(['check', sys.argv[1]], standalone_mode=False)",
            {"weasyprint", "matplotlib", "pytest", "h5py", "scipy.stats", "pandas"},
        ),
    ],
)
def test_heavy_libraries_load_only_when_needed(code, absent):
    command = [sys.executable, "-c", f"import sys; {code}; print(*sys.modules)", PACKAGE / "demo"]
    loaded = set(subprocess.check_output(command, text=True, encoding="utf-8").split())
    assert "chainqual.cli" in loaded
    assert not loaded & absent


def test_every_public_name_loads():
    assert all(getattr(cq, name) for name in dir(cq))
    assert not hasattr(cq, "no_such_name")


def test_arguments_of_the_wrong_kind_are_the_packages_own_errors(tmp_path):
    for call in (cq.read_plan, cq.read_run, lambda wrong: cq.write_appendix(wrong, tmp_path)):
        with pytest.raises(cq.ChainqualError):
            call({"format": 1})
