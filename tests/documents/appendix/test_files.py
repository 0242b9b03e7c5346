import io
import json
from dataclasses import asdict

import docx
import pytest

import chainqual as cq
from chainqual.documents.appendix import FILE_NAMES, appendix_document, build_appendix
from chainqual.environment import describe_system
from chainqual.writers.folder import OutputFolder
from chainqual.writers.fonts import BUNDLED
from validation.pdf_pages import read_pages, squeezed
from validation.pdf_profile import violations
from validation.studies import healthy, plan

from . import fits


def assert_well_laid_out(result, content):
    assert violations(content) == []
    first, second, *_ = read_pages(content)
    assert squeezed(f"Criteria {result.status}") in first.text
    assert "Contents" in second.text, "the verdict runs over page one"


def test_the_example_study_is_written_whole(tmp_path):
    result = fits.demo()
    paths = cq.write_appendix(result, str(tmp_path / "new"))
    assert tuple(path.name for path in paths) == FILE_NAMES
    pdf, word, _, _, manifest = (path.read_bytes() for path in paths)
    assert_well_laid_out(result, pdf)
    assert "Criteria met" in "".join(docx.Document(io.BytesIO(word)).element.itertext())
    manifest = json.loads(manifest)
    assert manifest["options"] == {"warmup": None, "same_data": False, "blinded": False}
    assert [file["role"] for file in manifest["inputs"]] == [*["draws"] * 4, "plan", "run"]


def test_an_earlier_appendix_is_kept(tmp_path):
    (tmp_path / "results.csv").write_text("earlier")
    with pytest.raises(cq.OutputError, match=r"results\.csv"):
        cq.write_appendix(fits.one_estimand(), tmp_path)
    assert [path.read_text() for path in tmp_path.iterdir()] == ["earlier"]


def test_a_folder_without_a_validation_report_is_refused(tmp_path):
    with pytest.raises(cq.OutputError, match=r"manifest\.json"):
        build_appendix(fits.one_estimand(), tmp_path)


def test_a_font_and_a_validation_report_are_recorded_as_inputs(tmp_path):
    system = asdict(describe_system())
    results = json.dumps({"status": "qualified", "time": "2027-01-02T00:00:00Z", "system": system})
    evidence = {f"validation-{name}.pdf": b"%PDF" for name in ("report", "summary")}
    evidence["validation-results.json"] = results.encode()
    OutputFolder(tmp_path, "validate").write(evidence, {}, [])
    style = f"[style]\nfonts = '{BUNDLED / 'DejaVuSans.ttf'}'"
    result = cq.assess({"a": healthy() > 0}, plan(style), blinded=True)
    appendix = build_appendix(result, tmp_path)
    assert [role for role, _ in appendix.inputs] == ["plan", "font", "validation", "validation"]
    word = docx.Document(io.BytesIO(appendix.files["convergence-appendix.docx"]))
    printed = "".join(word.element.itertext())
    assert all(file.sha256 in printed for _, file in appendix.inputs[:3])


@pytest.mark.slow
def test_the_same_inputs_give_the_same_bytes(monkeypatch):
    monkeypatch.setenv("SOURCE_DATE_EPOCH", "1800000000")
    assert build_appendix(fits.divergent()).files == build_appendix(fits.divergent()).files


@pytest.mark.slow
@pytest.mark.parametrize("name", fits.EXTREMES)
def test_layouts_hold(name):
    result = fits.EXTREMES[name]()
    document = appendix_document(result)
    pdf, word = document.files("appendix").values()
    assert_well_laid_out(result, pdf)
    assert docx.Document(io.BytesIO(word)).tables
