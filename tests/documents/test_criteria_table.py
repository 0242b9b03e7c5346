from dataclasses import astuple

from chainqual.documents.criteria_table import criteria_rows, exceptions_by_model
from validation.studies import estimand, plan


def rows(label, *tables, chains=4):
    found = criteria_rows(plan(*tables), chains)
    return [(row.requirement, row.scope, row.source) for row in found if row.label == label]


def test_the_default_grows_with_the_chains():
    expected = [("At least 800", "Every estimand and parameter", "Default")]
    assert rows("Bulk MCMC ESS", chains=8) == expected


def test_exceptions_follow_the_general_limit():
    strict = "criteria = { rhat_max = 1.005 }"
    tables = (estimand("x", strict, id="a"), estimand("x", strict, id="b"))
    assert rows("R-hat", "[parameters.criteria]\nrhat_max = 1.05", *tables) == [
        ("At most 1.01", "Every estimand and parameter, except as below", "Default"),
        ("At most 1.05", "Every parameter", "Relaxed by the plan (default: at most 1.01)"),
        ("At most 1.005", "a and b", "Tightened by the plan (default: at most 1.01)"),
    ]


def test_a_check_that_is_switched_off_is_listed():
    expected = [("Not applied", "The run", "Switched off by the plan (default: none allowed)")]
    assert rows("Stuck chain", "[criteria]\nstuck_chain = false") == expected


def test_models_share_the_exceptions_that_they_have_in_common():
    models = (
        f'[[models]]\nid = "{id}"\nsampling = {{ thin = 5, seeds = {seed} }}\n{more}'
        for id, seed, more in (("a", 1, ""), ("b", 2, "criteria.rhat_max = 1.1"))
    )
    found = exceptions_by_model(plan(*models))
    assert {names: list(map(astuple, rows)) for names, rows in found.items()} == {
        "a; b": [("Thinning interval", "5", False, False)],
        "a": [("Seeds", "1", False, False)],
        "b": [("Seeds", "2", False, False), ("R-hat", "1.1 (default 1.01)", True, True)],
    }
