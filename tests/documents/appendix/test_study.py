import math
import re

import numpy as np
import pytest

import chainqual as cq
from chainqual.documents.appendix import appendix_document
from chainqual.documents.sap import sap_document
from validation import pdf_profile, studies, trials
from validation.pdf_pages import read_pages, squeezed
from validation.studies import estimand, healthy

RULE = 'success = { when = "> 0", probability = 0.9 }'
SMALL = (4, 150)


def spoilt(values):
    fits = trials.imputations(1, 3, shape=SMALL)
    fits[1]["b"] = values
    return {"mi": fits}


def grid(values, *lines):
    model = f'[[models]]\nid = "m{{k}}"\nfor_each = {{ k = {values} }}'
    return studies.plan(model, *lines, estimand("b", 'model = "m{k}"', RULE))


ODD_STUDIES = {
    "an imputation with a NaN": lambda: (
        spoilt(np.where(np.eye(*SMALL), math.nan, healthy(5, *SMALL))),
        trials.imputed_plan(3, rule=RULE),
    ),
    "a frozen imputation": lambda: (spoilt(np.ones(SMALL)), trials.imputed_plan(3, rule=RULE)),
    "a short imputation": lambda: (spoilt(healthy(5, 4, 8)), trials.imputed_plan(3, rule=RULE)),
    "nothing to assess": lambda: (
        {"a": trials.fit(1, 0, SMALL)},
        studies.plan('[[models]]\nid = "a"\nparameters.exclude = "*"'),
    ),
    "no fit at all": lambda: ({}, trials.plan()),
    "a grid with a frozen and a broken fit": lambda: (
        {"m1": {"b": np.ones(SMALL)}, "m2": {"b": np.full(SMALL, math.inf)}},
        grid([1, 2, 3]),
    ),
}


@pytest.mark.parametrize("blinded", [False, True])
@pytest.mark.parametrize("name", ODD_STUDIES)
def test_an_odd_study_fails_and_is_still_documented(name, blinded):
    result = cq.assess(*ODD_STUDIES[name](), blinded=blinded)
    assert result.status != "met"
    assert result.to_dict()["status"] == result.status
    document = appendix_document(result)
    assert f"Criteria {result.status}" in document.text
    assert len(document.drawings) == len(document.pictures)


def test_a_grid_of_words_has_no_tipping_point():
    fits = {f"m{k}": trials.fit(seed, 3 * seed - 3) for seed, k in enumerate("ab")}
    result = cq.assess(fits, grid('["a", "b"]'))
    assert (result.status, result.tipping) == ("met", [])


def test_without_roles_only_the_first_two_healthy_models_are_in_detail():
    fits = {f"m{k}": trials.fit(k, 3) for k in range(1, 5)}
    body = appendix_document(cq.assess(fits, grid('"1:4"'))).body
    in_detail, in_brief = (
        re.findall(r"m\d", " ".join(body.xpath(f"{h}//text()"))) for h in ("h1", "h2")
    )
    assert (in_detail, in_brief) == (["m1", "m2"], ["m3", "m4"])


def test_a_models_label_stays_text():
    label = "<b>$x_{k}$ & " + "long " * 30 + "{k}"
    plan = studies.plan(
        f'[[models]]\nid = "m{{k}}"\nlabel = "{label}"\nfor_each.k = [1, 2]',
        estimand("b", 'model = "m{k}"'),
    )
    document = appendix_document(cq.assess({"m1": trials.fit(1, 0), "m2": trials.fit(2, 0)}, plan))
    assert document.body.xpath("//b") == []
    names = [text for (text, *_), _, _ in document.drawings[0].labels if "long" in text]
    assert [(name[:8], name[-6:]) for name in names] == [
        ("<b>$x_1$", "long 1"),
        ("<b>$x_2$", "long 2"),
    ]


@pytest.mark.slow
def test_twelve_healthy_models_are_short_enough_to_file(tmp_path):
    text = trials.PLAN.replace("[0, 0.25, 1]", "[0, 0.1, 0.2, 0.3, 0.4, 0.6, 0.7, 0.9, 1]")
    plan = trials.plan(text.replace("chains = 4", "chains = 4\niterations = 1000"))
    fits = {m.id: trials.fit(seed, 3, (4, 1000)) for seed, m in enumerate(plan.models)}
    result = cq.assess(fits, plan)
    assert (len(result.fits), result.status) == (12, "met")
    for document, most in ((sap_document(plan)[0], 15), (appendix_document(result), 35)):
        path = tmp_path / "appendix.pdf"
        path.write_bytes(document.files("appendix", ["pdf"])[path.name])
        assert len(read_pages(path.read_bytes())) <= most
        assert pdf_profile.violations(path) == []


@pytest.mark.slow
def test_page_one_of_many_models_names_those_that_fail(tmp_path):
    fits = {f"m{k}": trials.fit(k, 3) for k in range(1, 60)}
    fits["m58"]["b"][0] += 1
    path = tmp_path / "appendix.pdf"
    document = appendix_document(cq.assess(fits, grid('"1:60"', '[sampling]\nsoftware = "JAGS"')))
    path.write_bytes(document.files("appendix", ["pdf"])[path.name])
    first, second, *_ = (page.text for page in read_pages(path.read_bytes()))
    assert all(squeezed(part) in first for part in ("not met for “m58”", "no fit of “m60”"))
    assert "Contents" in second
    assert pdf_profile.violations(path) == []


def test_a_fit_in_summary_gives_each_deviation_with_both_values():
    sampling = "[sampling]\nchains = 3\nwarmup = 70\nthin = 7"
    run = studies.run("[sampling]\nwarmup = 60\nthin = 6")
    fits = {f"m{k}": trials.fit(k, 3) for k in range(1, 4)}
    body = appendix_document(cq.assess(fits, grid('"1:3"', sampling), run)).body
    found = [row.xpath("td/text()") for row in body.xpath("//table[@id='m3-deviations']/tbody/tr")]
    assert [row[1:3] for row in found] == [["3", "4"], ["70", "60"], ["7", "6"]]
