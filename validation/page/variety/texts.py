"""Parts of plans and run records."""

HEAD = """format = 1
version = "2.1"
amendments = [
    { version = "2.0", date = 2026-02-03, description = "A second dose" },
    { version = "2.1", description = "Longer chains" },
]

[study]
protocol = "P-2"
title = "A trial of two doses"
analyses = ["interim", "final"]
"""
SUPPLEMENTS = """
[reporting]
interval = "hpd"
supplementary = [
    "multivariate_psrf", "heidelberger_welch", "raftery_lewis", "autocorrelation", "gelman_rubin",
    "geweke",
]
"""
STEPS = '[if_not_met]\nsteps = ["Double the draws.", "Ask the committee."]\n'
DESCRIBED = """
[derived]
half = "a / 2"

[[estimands]]
id = "level"
label = "Level at baseline"
expression = "far"
credible_level = 0.975
success = { when = "between 50000.1 and 50002", probability = 0.2 }

[[estimands]]
id = "effect"
label = "Effect of the dose"
role = "primary"
treatment = "The dose against placebo"
population = "Adults"
variable = "Change in score"
summary = "Difference in means"
intercurrent_events = [
    { event = "Rescue", strategy = "hypothetical" },
    { event = "Death", strategy = "composite" },
]
expression = "half - 2"
credible_level = 0.8
success = [
    { when = ">= -1.5", probability_below = 0.3, purpose = "futility", analysis = "interim" },
    { when = "< -1.5", probability = 0.975, analysis = "final" },
    { when = "< 9", probability = 0.95 },
    { when = "> -2", probability = 0.5, tolerance = 0.2 },
    { when = "> 9", probability_below = 0.1, name = "Harm" },
]

[[estimands]]
id = "sure"
role = "secondary"
expression = "a < 20"

[[estimands]]
id = "count"
label = "Number of events"
expression = "n"
criteria = { rhat_max = false, ess_bulk_min = 450, decision = false }
success = { when = "<= 1", probability = 0.4, ties_are_real = true }
"""
ATTEMPTS = """
[[attempts]]
date = 2026-03-08
description = "Too short a warm-up."
outcome = "It drifted."

[[attempts]]
description = "The disk was full."
"""
FINAL = '[style]\nmark = "final"\ncite_methods = true\nsap_appendix = "C"\n'


def rule(when, probability):
    return f'success = {{ when = "{when}", probability = {probability} }}'


def model(id, *lines):
    return "\n".join(["[[models]]", f'id = "{id}"', *lines, ""])
