import os
import subprocess
import sys

import pytest
from click.testing import CliRunner

import chainqual as cq
from chainqual.assessment.simulation import chains, operating, resolution
from chainqual.cli import main
from chainqual.documents.sap import sap_document
from chainqual.plan import default_plan
from chainqual.writers.manifest import read_manifest
from validation import studies
from validation.pdf_profile import violations

SHORT = "[sampling]\nchains = 4\niterations = 20"
OWN_LIMITS = "\n".join(
    studies.estimand("a", f"criteria.ess_bulk_min = {n}00", id=f"e{n}") for n in range(5, 9)
)
LARGE_PLAN = f"""format = 1
version = "2.0"
amendments = [{{ version = "2.0", date = 2026-03-01, description = "Interim analysis added" }}]
[study]
protocol = 'P "1" <b>'
title = "Étude {{{{ 7*7 }}}} of $α$"
[sampling]
iterations = 20
seeds = [11111, 2, 3, 4]
[parameters]
constant = ["Omega[1,1]"]
exclude = ["y_rep", "z*"]
[[estimands]]
id = "rate"
for_each = {{ k = "1:35" }}
expression = "p[{{k}}]"
success = [
    {{ when = "> 0.2", probability = 0.99, analysis = "interim" }},
    {{ when = "> 0.3", probability_below = 0.05, purpose = "futility" }},
]
[[estimands]]
id = "{"long_name_" * 8}"
expression = "a"
success = {{ when = "between 0.8 and 1.25", probability = 0.9 }}
criteria = {{ rhat_max = 1.005 }}
{OWN_LIMITS}
[style]
paper = "a4"
sponsor = "A & B"
sap_appendix = "B"
mark = "draft"
"""


@pytest.fixture(autouse=True)
def few_runs(monkeypatch):
    monkeypatch.setattr(chains, "MOST_RUNS", 20)
    monkeypatch.setattr(chains, "MOST_DRAWS_IN_RUN", 5_000)
    monkeypatch.setattr(operating, "RUNS_OF_FAULT", 10)
    monkeypatch.setattr(resolution, "MOST_RUNS", 10)


def text_of(plan):
    return sap_document(plan)[0].text


def test_the_example_plan():
    document, warnings = sap_document(cq.read_plan(studies.DEMO / "plan.toml"))
    text = document.text
    assert warnings == []
    assert "667 draws if the sampler stores the first iteration" in text
    assert "4 chains × 667 draws = 2,668 draws" in text
    assert "P(hazard_ratio < 1) > 0.975" in text
    assert text.index("raise adapt_delta") < text.index("Otherwise double")
    for absent in ("not stated", "assumed", "scaled down", "Not pre-specified", "converged"):
        assert absent not in text


def test_a_minimal_plan_says_what_is_missing_and_what_was_assumed():
    text = text_of(studies.plan())
    assert "does not state the number of chains or iterations, so this size is assumed" in text
    assert "The estimands are not stated" in text
    assert "a criterion is not met are not stated" in text
    assert "10 parameters 100 parameters 1,000 parameters" in text


@pytest.mark.parametrize(
    ("sampling", "words"),
    [
        ("chains = 1\niterations = 20", "the second half of the chain"),
        ("chains = 2\niterations = 100\nthin = 5", "each chain will keep 20 draws"),
        ("chains = 2\niterations = 20\nthin = 1", "There will be no thinning"),
        ("chains = 4\niterations = 5", "No simulation is shown"),
        ("chains = 1000000\niterations = 1000000000000", "The simulation was scaled down"),
    ],
)
def test_sizes(sampling, words):
    rule = studies.estimand("x", 'success = { when = "> 0", probability = 0.9 }')
    assert words in text_of(studies.plan(f"[sampling]\n{sampling}", rule))


def test_a_plan_made_from_draws_is_not_presented_as_prespecified():
    text = text_of(studies.whole_plan(f"made_from_draws = true\n{studies.HEAD}{SHORT}"))
    assert text.index("Not pre-specified") < text.index("The Bayesian analyses")


def test_looser_criteria_show_on_the_first_page():
    text = text_of(studies.plan(SHORT, "[criteria]\nrhat_max = false"))
    assert text.index("looser than the software’s defaults, or switched off") < text.index(
        "Contents"
    )


def test_a_large_plan_keeps_its_text():
    text = text_of(studies.whole_plan(LARGE_PLAN))
    for words in ("Étude {{ 7*7 }} of $α$", "rate[35] = p[35]", "Interim analysis added"):
        assert words in text
    assert "11111, 2, 3, 4" in text
    assert "further sets of limits are left out" in text


def test_the_command(tmp_path):
    plan = tmp_path / "plan.toml"
    plan.write_text(studies.HEAD + SHORT)
    arguments = ["plan", str(plan), "-o", str(tmp_path / "out")]
    first, second = (CliRunner().invoke(main, arguments) for _ in range(2))
    assert (first.exit_code, first.stdout) == (0, "")
    assert "Warning: The planned 4 chains of 20 draws cannot plausibly" in first.stderr
    manifest = read_manifest(tmp_path / "out", "sap-manifest.json")
    assert manifest.command == "plan"
    assert [file.name for file in (*manifest.inputs, *manifest.outputs)] == [
        "plan.toml",
        "sap-appendix.pdf",
        "sap-appendix.docx",
    ]
    assert second.exit_code == 2
    assert "--overwrite" in second.stderr


def test_the_defaults_are_no_plan(tmp_path):
    with pytest.raises(cq.PlanError, match="needs a plan"):
        cq.write_sap_appendix(default_plan(), tmp_path)


@pytest.mark.slow
def test_a_large_plan_meets_the_profile():
    assert violations(sap_document(studies.whole_plan(LARGE_PLAN))[0].files("a")["a.pdf"]) == []


@pytest.mark.slow
def test_the_bytes_depend_on_neither_threads_nor_place(tmp_path):
    outputs = []
    for threads, zone in (("1", "UTC"), ("3", "Asia/Tokyo")):
        folder = tmp_path / threads
        settings = {"SOURCE_DATE_EPOCH": "1800000000", "CHAINQUAL_THREADS": threads, "TZ": zone}
        command = [sys.executable, "-m", "chainqual", "plan", studies.DEMO / "plan.toml"]
        subprocess.run([*command, "-o", folder], env=os.environ | settings, check=True)
        outputs.append({path.name: path.read_bytes() for path in folder.iterdir()})
    assert len(outputs[0]) == 3
    assert outputs[0] == outputs[1]
    assert violations(outputs[0]["sap-appendix.pdf"]) == []
