from chainqual.documents.criteria_table import criteria_rows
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
