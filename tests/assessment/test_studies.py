"""Studies as people really save them, and get them wrong."""

from unittest.mock import Mock

import pytest

import chainqual as cq
from chainqual.readers.formats.r import fits as r_fits
from validation import studies, trials

TWO = studies.plan('[[models]]\nid = "a"', '[[models]]\nid = "b"')
WORKSPACE = studies.DATA / "r_fits" / "two_fits.RData"


def test_a_workspace_is_parsed_once_for_a_study_and_not_kept_after_it(monkeypatch):
    parse = Mock(wraps=r_fits.parse)
    monkeypatch.setattr(r_fits, "parse", parse)
    run = studies.run("fits.a.object = 'results$primary'", "fits.b.object = 'results$sceptical'")
    for studies_so_far in (1, 2):
        cq.assess(WORKSPACE, TWO, run)
        assert parse.call_count == studies_so_far


def test_the_remedy_for_several_fits_in_a_file_suits_a_study():
    with pytest.raises(cq.DrawsError, match=r'object = "..." under \[fits."a"\][^-]*$'):
        cq.assess({"a": WORKSPACE}, TWO)
    with pytest.raises(cq.DrawsError, match=r"holds 2 fits.*Give a file or a subfolder for each"):
        cq.assess({"mi": WORKSPACE}, trials.imputed_plan(2))
