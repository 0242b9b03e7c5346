from pathlib import Path

import pytest

from validation.pdf_profile import violations

REPORTS = sorted((Path(__file__).parents[1] / "reports").glob("*.pdf"))


@pytest.mark.slow
@pytest.mark.parametrize("path", REPORTS, ids=lambda path: path.name)
def test_the_example_documents_meet_the_pdf_profile(path):
    assert violations(path) == []
