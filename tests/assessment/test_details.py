import numpy as np
import pytest

import chainqual as cq
from validation import inputs
from validation.studies import healthy


@pytest.mark.parametrize(("chains", "compared"), [(1, "halves of the chain"), (4, "chains")])
def test_a_disagreement_names_what_was_compared(chains, compared):
    drifting = healthy()[:chains] + np.linspace(0, 3, healthy().shape[1])
    problems = cq.assess({"a": drifting}).problems
    assert problems[0].headline == f"The {compared} disagree about a."
    assert not any(problem.detail.startswith(problem.headline[:-1]) for problem in problems)


def test_a_heavy_tail_is_found_in_a_long_and_sticky_run():
    sticky = np.repeat(inputs.cauchy(1, (4, 100)), 1000, axis=1) + healthy(draws=100_000) / 100
    (detail,) = cq.assess({"a": sticky}).worst_parameters
    assert 3 * sticky.size / detail.statistics["ess_tail"] ** 0.5 > 50_000
    assert detail.posterior.heavy_tailed
