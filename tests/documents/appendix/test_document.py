import re
from dataclasses import replace
from datetime import UTC, datetime
from functools import cache

import numpy as np
import pytest

import chainqual as cq
from chainqual.documents.appendix import appendix_document
from chainqual.documents.validation_citation import ValidationCitation
from chainqual.inputs import InputFile
from validation import inputs, sampler_files, studies
from validation.studies import estimand, healthy, plan

from . import fits


@cache
def made(fit, **options):
    return appendix_document(fit(**options))


def text(result):
    return appendix_document(result).text


def page_one(document):
    return document.text.partition(" Contents ")[0]


def rows(document, name):
    found = document.body.xpath("//table[@id=$name]/tbody/tr", name=name)
    return [[" ".join(cell.text_content().split()) for cell in row] for row in found]


def lacking(whole, *parts):
    return [part for part in parts if part not in whole]


@pytest.mark.parametrize(
    "fit",
    [
        fits.demo,
        fits.divergent,
        fits.everything_fails,
        fits.degenerate,
        fits.scales,
        fits.one_chain,
        fits.many_that_are_met,
        fits.all_withheld,
    ],
)
def test_prose_is_clean(fit):
    words = re.sub(r"doi:\S+", "", made(fit).text)
    run_together = r"[a-z0-9)]\.[A-Z]\w*|[a-z],[a-z]+| [.,;] |\.\."
    assert re.findall(rf"{run_together}|\bnan\b|\bconverged\b|± 0", words) == []


def test_a_run_that_is_met_fits_page_one():
    assert not lacking(
        page_one(made(fits.demo)),
        "Protocol MP-001 · Analysis: final",
        "Criteria met",
        "6-MP against placebo (primary)",
        "Worst of 9 model parameters",
        "P(hazard_ratio < 1) > 0.975 1 (all draws)",
        "a signal, not a proof",
    )
    assert "Findings in full" not in made(fits.demo).text


def test_page_one_shows_a_failure_although_every_estimand_is_met():
    first = page_one(made(fits.divergent))
    order = ["Criteria not met", "chains disagree", "31 of 3,200", "From the plan", "adapt_delta"]
    assert [first.index(part) for part in order] == sorted(first.index(part) for part in order)
    assert "no: criteria not met" in first
    assert "so the estimates may be unreliable" in made(fits.divergent).text


def test_a_crowded_page_one_keeps_every_headline_and_refers_onward():
    result, document = fits.everything_fails(), made(fits.everything_fails)
    assert not lacking(
        page_one(document),
        *(problem.headline for problem in result.problems),
        "in the software, the warm-up iterations per chain and the thinning interval.",
        "The plan relaxes the default criteria.",
        "From the plan: Double the iterations.",
        "Section 1 continues this page",
    )
    everything = [
        *(p.detail for p in result.problems),
        *result.advice,
        *(n.text for n in result.notes if n.topic != "deviation"),
    ]
    assert not lacking(document.text, *everything)


def test_failing_estimands_come_before_the_others_on_page_one():
    variables = {
        f"r{k}": fits.shifted(k, 200) if k == 29 else healthy(k, draws=200) for k in range(30)
    }
    document = appendix_document(fits.as_estimands(variables, rule=""))
    assert re.search(r"Criteria r29 .* further estimands", page_one(document))
    assert len(rows(document, "all-estimands")) == 30


def test_a_decision_at_its_threshold_reaches_a_crowded_page_one():
    close = 'success = { when = "> 0", probability = 0.5, tolerance = 0.2 }'
    blocks = [estimand("a + 9", fits.RULE, id=f"r{k}") for k in range(16)]
    result = cq.assess({"a": healthy()}, plan(*blocks, estimand("a", close, id="last")))
    first = page_one(appendix_document(result))
    assert not lacking(
        first, "Criteria met", "continues this page", "at threshold", "indistinguishable"
    )


def test_one_unexplained_deviation_is_spelt_out_on_page_one():
    document = appendix_document(cq.assess({"a": healthy()}, plan("[sampling]\nchains = 6")))
    said = "Unexplained deviation from the plan in the number of chains: planned 6, actual 4."
    assert said in page_one(document)


def test_planned_against_actual():
    document = made(fits.everything_fails)
    settings = {name: others for name, *others in rows(document, "settings")}
    assert settings["Chains"] == ["6", "4", "read from the files", "deviation"]
    assert settings["Software"] == ["Stan", "JAGS", "declared", "deviation"]
    assert settings["Seeds"] == ["7", "not stated", "not stated", "not confirmed"]
    assert ["Chains", "6", "4", "Only four cores were free."] in rows(document, "deviations")
    assert rows(document, "attempts") == [["1", "not stated", "First run", "Ran out of memory"]]
    assert not lacking(
        document.text, "--warmup 0 --same-data", "not assessed: twin", "no row is warm-up"
    )


def test_only_the_rules_of_this_analysis_are_applied():
    words = made(fits.everything_fails).text
    assert re.findall(r"Decision rule: (P\(.*?\))", words) == ["P(effect > 0)", "P(effect > 3)"]
    assert not lacking(words, "which indicates futility", "other than “interim” were not applied")


def test_a_decision_that_is_switched_off_still_gives_its_numbers():
    rule = 'success = { when = "> 0", probability = 0.5 }\ncriteria = { decision = false }'
    words = text(fits.as_estimands({"a": healthy()}, rule=rule))
    assert not lacking(
        words,
        "includes the threshold",
        "The plan switches this criterion off.",
        "Switched off by the plan",
    )


def test_without_a_plan_the_worst_parameter_takes_the_estimands_place():
    document = appendix_document(cq.assess({"good": healthy(), "bad": fits.shifted(2)}))
    assert "default criteria, not pre-specified" in page_one(document)
    assert re.search(r"Criteria bad .* good .* Worst of all 2", page_one(document))
    assert [row[0] for row in rows(document, "listing")] == ["bad", "good"]
    assert not lacking(document.text, "means and variances: bad", "plots: bad.", "traces (A)")


def test_page_one_gives_the_worst_defined_value_even_of_a_criterion_that_is_off():
    variables = {"fixed": np.ones((4, 500)), "good": healthy(), "bad": fits.shifted(2)}
    result = cq.assess(variables, plan("[criteria]\nrhat_max = false"))
    worst = f"model parameters {cq.rhat(variables['bad']):.3f} {cq.ess(variables['bad']):.0f}"
    assert worst in page_one(appendix_document(result))


def test_long_listings_are_capped():
    document = appendix_document(cq.assess({"theta": inputs.normal(1, (4, 200, 30))}))
    assert len(rows(document, "listing")) == 20
    assert "results.csv has all 30" in document.text


def test_chains_of_other_lengths_and_dropped_rows_are_explained():
    words = text(cq.assess(cq.read_draws(studies.DATA / "jags_ragged_monitor", warmup=10)))
    assert not lacking(words, "stored at different iterations", "the first 10 rows of each chain")


@pytest.mark.parametrize(
    ("values", "reading"),
    [
        (
            healthy(draws=2000) + np.array([[0], [0], [-0.5], [0]]),
            r"mainly in location.*−0\.[45]\d SD in location \(chain 3\)",
        ),
        (
            healthy() * np.array([[1], [3], [1], [1]]),
            r"mainly in spread.*in spread \(chain 2\)",
        ),
        (
            healthy() + np.linspace(0, 1.5, 500),
            r"The draws drift.* 0\.[78]\d SD in drift.*Classic R-hat \((0\.99|1\.00)",
        ),
        (fits.stuck(), r"It shows a fault of the run: stuck chain.*Shading marks"),
        (inputs.cauchy(1, (4, 500)), r"A tail is heavy.*central 98%"),
        (healthy(chains=1) + np.linspace(0, 1.5, 500), r"The chain rises by"),
    ],
)
def test_the_reading_is_of_this_very_result(values, reading):
    assert re.search(reading, text(fits.as_estimands({"a": values}, rule="")))


def repeats(result, caveat):
    return text(result).count(caveat) - 1


def test_caveats_are_repeated_where_they_bite():
    sound = fits.one_estimand()
    assert repeats(sound, "a function of them fails") == repeats(sound, "is a convention") == 0
    common = 100 * healthy(2)
    hidden = cq.assess({"a": common + fits.shifted(), "b": common}, plan(estimand("a - b")))
    assert repeats(hidden, "a function of them fails") == 1
    relaxed = fits.as_estimands({"a": fits.shifted()}, "[criteria]\nrhat_max = 1.5", rule="")
    assert repeats(relaxed, "is a convention") == repeats(relaxed, "no clinical meaning") == 2
    assert made(fits.one_chain).text.count("rests on assumptions") == 2
    assert made(fits.degenerate).text.count("not a better result") > 1


def test_draws_without_diagnostics_are_explained():
    assert not lacking(
        made(fits.degenerate).text,
        "first at chain 2, draw 8",
        "no plots, since the draws are not all finite",
        "no plots, since the draws are all equal",
    )


def test_two_balanced_values_have_no_folded_column():
    words = text(cq.assess({"a": np.tile([0.0, 1.0, 1.0, 0.0], (4, 100))}))
    assert "R-hat is the bulk value" in words


def test_users_text_stays_text():
    document = made(fits.awkward_text)
    assert not lacking(document.text, *(f"Diagnostic plots: {name}." for name in fits.AWKWARD))
    assert document.body.xpath("//b | //img[@src]") == []


@pytest.mark.parametrize("quoted", [False, True])
def test_the_methods_are_cited_only_if_the_run_record_quotes_the_fingerprint(quoted):
    citing = plan("[style]\ncite_methods = true")
    run = studies.run(f'plan_fingerprint = "{citing.fingerprint}"' * quoted)
    written = text(cq.assess({"a": healthy()}, citing, run))
    assert ("on MCMC convergence of the statistical analysis plan" in written) == quoted
    assert ("Geyer" not in written) == quoted
    assert "Chains can agree and still miss part of the posterior" in written


@pytest.mark.parametrize("mark", ["draft", "final"])
def test_a_final_document_gives_no_advice(mark):
    short = cq.assess({"a": healthy(draws=50)}, plan(f'[style]\nmark = "{mark}"'))
    assert short.status == "not met"
    assert ("Run longer" in text(short)) == (mark == "draft")


def test_a_validation_report_is_cited():
    report = InputFile("validation-report.pdf", "ab" * 32, 1, studies.DATA)
    citation = ValidationCitation(datetime(2027, 1, 2, tzinfo=UTC), "qualified", report, report)
    words = appendix_document(fits.one_estimand(), citation).text
    assert not lacking(words, "validation-report.pdf of 2027-01-02 00:00:00 UTC", "ab" * 32)


def test_the_blinded_form_names_what_it_withholds():
    words = made(fits.all_withheld).text
    assert not lacking(
        words, "not assessable in a blinded assessment", "these are withheld: success"
    )
    assert "Half-chain" not in words


def test_blinded_text_of_a_failing_run_changes_only_in_its_hashes(tmp_path, monkeypatch):
    monkeypatch.setenv("SOURCE_DATE_EPOCH", "0")
    x = inputs.on_grid(np.stack([fits.stuck(), fits.shifted(2, 1000), healthy(3, draws=1000)], -1))
    planned = plan(estimand("mu", fits.RULE), estimand("theta[1]", id="other"))
    texts = set()
    for index, values in enumerate([x, x - 4, 2 * x]):
        (folder := tmp_path / str(index)).mkdir()
        draws = cq.read_draws(sampler_files.write_stan(folder, values))
        draws = replace(draws, sampler=replace(draws.sampler, energy=values[..., 2]))
        words = text(cq.assess(draws, planned, blinded=True))
        assert draws.inputs[0].sha256 in words
        texts.add(re.sub("[0-9a-f]{64}", "", words))
    assert len(texts) == 1


@pytest.mark.parametrize("blinded", [False, True])
def test_the_works_cited_are_the_works_listed(blinded):
    reporting = plan('[reporting]\nsupplementary = ["multivariate_psrf"]')
    words = text(cq.assess({"a": healthy(), "b": healthy(2)}, reporting, blinded=blinded))
    before, _, listed = words.rpartition(" References ")
    cited = set(re.findall(r"(\w+) (?:et al\.|and \w+) \(?(?:19|20)\d\d\b", before))
    assert cited == set(re.findall(r"(?:^|\. )(\w+) [A-Z]{1,2}, ", listed))
    assert ("Brooks" in cited) != blinded
