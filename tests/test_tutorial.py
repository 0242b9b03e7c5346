import re
import shlex
import shutil

import pytest
from pdfminer.high_level import extract_text

from .installed import CHECKOUT, Installed


@pytest.mark.slow
def test_the_tutorial_from_init_to_a_verified_appendix(tmp_path):
    tutorial = (CHECKOUT / "docs" / "tutorial.md").read_text(encoding="utf-8")
    chainqual, said = Installed(CHECKOUT, tmp_path), {}
    to_edit = iter(["plan.toml", "run.toml"])
    for language, block in re.findall(r"```(\w+)\n(.*?)```", tutorial, flags=re.DOTALL):
        if language == "toml":
            with (tmp_path / next(to_edit)).open("a", encoding="utf-8") as file:
                file.write(f"\n{block}")
        if language != "sh":
            continue
        for _, *arguments in map(shlex.split, block.splitlines()):
            process = chainqual.run(*arguments)
            assert process.returncode == 0, process.stdout + process.stderr
            said[arguments[0]] = process.stdout

    assert "Unexplained deviation from the plan in the thinning" in said["check"]
    assert "Unexplained" not in said["report"]
    assert said["verify"].splitlines()[-1].startswith("Verified")
    appendix = " ".join(extract_text(tmp_path / "appendix" / "convergence-appendix.pdf").split())
    assert "Criteria met" in appendix
    assert "tipping point lies between" in appendix
    assert "validation-report.pdf" in appendix


@pytest.mark.slow
def test_the_way_from_r_to_a_verified_appendix(tmp_path):
    shutil.copy(
        CHECKOUT / "validation" / "data" / "r_fits" / "brms_cmdstanr.rds", tmp_path / "fit.rds"
    )
    chainqual = Installed(CHECKOUT, tmp_path)
    assert chainqual.run("report", "fit.rds", "-o", "appendix").returncode == 1  # 20 draws are few
    assert chainqual.run("verify", "appendix", "fit.rds").returncode == 0
    appendix = extract_text(tmp_path / "appendix" / "convergence-appendix.pdf")
    assert "brms" in appendix
    assert "b_arm" in appendix
