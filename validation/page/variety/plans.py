"""Plans for a SAP appendix, by what is special about them."""

from ... import studies
from ...studies import estimand
from ..given import Given
from .models import ESTIMANDS, MODELS
from .texts import DESCRIBED, FINAL, HEAD, STEPS, SUPPLEMENTS, model, rule


def _of_models():
    """The primary model is not the first, and has a size, limits and estimands of its own."""
    general = '[sampling]\nsoftware = "JAGS"\nchains = 5\niterations = 20\nthin = 1\n'
    own = 'software = "CmdStan", chains = 3, iterations = 60, settings = { adapt_delta = 0.95 } }'
    models = MODELS.replace('software = "CmdStan" }', f"{own}\nparameters = {{ count = 6 }}")
    models = models.replace("thin = 5", "thin = 3, chains = 6").replace(
        "count = 2", "exclude = ['y']"
    )
    further = [
        estimand("a", 'model = "active"', f"criteria = {{ ess_bulk_min = {least} }}", id=id)
        for id, least in {"e_a": 40, "e_b": 40, "e_c": 50, "e_d": 60}.items()
    ]
    return "".join(
        [
            HEAD,
            general,
            models,
            STEPS,
            ESTIMANDS.replace("control::", "tip_99999::"),
            "\n".join(further),
        ]
    )


def _too_short():
    """With more estimands than its shells list."""
    further = [estimand("a", rule("> 0", 0.9), id=f"at_week_{k}") for k in range(9)]
    sampling = '[sampling]\nsoftware = "JAGS"\nchains = 2\niterations = 25\nthin = 3\n'
    sampling += 'seeds = [1011, 1012]\nalgorithm = "Gibbs"\ninitial_values = "Dispersed"\n'
    scope = '[parameters]\nexclude = ["y", "z[*]"]\nconstant = ["c"]\n'
    parts = ["made_from_draws = true", HEAD, sampling, scope, SUPPLEMENTS, DESCRIBED, *further]
    return "\n".join([*parts, f'{FINAL}sponsor = "Sponsor Ltd"'])


def _ample():
    """One chain, whose only loose limits are its model's. Another model states no length."""
    limits = "criteria = { rhat_max = 1.5, ess_bulk_min = 2, ess_tail_min = 3 }"
    own = model("main", "sampling = { iterations = 40 }", "parameters = { count = 2 }", limits)
    other = model("second", limits)
    steps = '[if_not_met]\nsteps = ["Run longer."]\n'
    effect = estimand("x", 'model = "main"', "criteria = { mcse_ratio_max = 0.9 }")
    return "".join([studies.HEAD, "[sampling]\nchains = 1\n", steps, own, other, effect])


def plans():
    open = estimand("x", "criteria = { decision = false }", rule("> 0", 0.999))
    scope = '[parameters]\nexclude = ["y"]\n'
    texts = {
        "Several models": _of_models(),
        "Too short": _too_short(),
        "Chains not stated": f"{studies.HEAD}{scope}[sampling]\niterations = 14",
        "A high threshold": f"{studies.HEAD}[sampling]\nchains = 2\niterations = 30\n{open}",
        "One chain": _ample(),
    }
    return {name: Given(text) for name, text in texts.items()}
