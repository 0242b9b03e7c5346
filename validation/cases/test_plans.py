"""Plans and run records.

The plan fixes the criteria before the data exist, and its fingerprint ties the documents to it.
"""

import hashlib
import re
from dataclasses import replace

import chainqual as cq

from .. import studies
from ..evidence import Family, Source
from ..studies import estimand

family = Family("PLAN", position=410)
SPEC = Source.SPECIFICATION


@family.oq(1, "PLN-02")
def test_mistakes(record):
    """A mistake in a plan is refused, never replaced by a default.

    Objective: the message names the key and the remedy.
    Input: plans with one mistake each.
    """
    mistakes = {
        "[criteria]\nrhat_mx = 1.05": ("line 5", 'Did you mean "rhat_max"'),
        "[parameters]\nrhat_max = 1.05": ("[parameters.criteria]",),
        "[criteria]\nrhat_max = 0": ("greater than 1",),
        "[criteria]\ness_bulk_min = true": ("should be a number",),
        "[criteria]\nrhat_max = nan": ("finite",),
        "[sampling]\nchains = 4\niterations = 2000\nthin = 2\ndraws = 8000": ("keep 4,000 draws",),
    }
    for text, parts in mistakes.items():
        with record.refused(text.replace("\n", " "), cq.PlanError, "plan.toml", *parts):
            studies.plan(text)
    with record.refused("blind = true in a run record", cq.PlanError, 'Did you mean "blinded"'):
        studies.run("blind = true")
    with record.refused("format = 2", cq.PlanError, "Upgrade"):
        studies.whole_plan("format = 2\nnew_key = 1")


@family.oq(2, "PLN-03")
def test_fingerprint(record):
    """The fingerprint is the SHA-256 of the plan's values.

    Objective: it ignores layout and house style, and changes with a value.
    Input: one plan written in two ways, and the same plan with another limit.
    """
    canonical = '{"criteria":{"ess_bulk_min":500},"format":1,"study":{"protocol":"P-1"}}'
    record.step(f"The values as canonical JSON: {canonical}")
    expected = hashlib.sha256(canonical.encode()).hexdigest()
    plain = studies.plan("[criteria]\ness_bulk_min = 500")
    restyled = studies.whole_plan(
        "\ufeff# final\r\ncriteria.ess_bulk_min = 5e2\r\nformat = 1\r\n[parameters]\r\n"
        "[style]\r\nmark = 'final'\r\n[study]\r\nprotocol = 'P-1'\r\n"
    )
    changed = studies.plan("[criteria]\ness_bulk_min = 501")
    record.equal("As written", plain.fingerprint, expected, source=Source.CLOSED_FORM)
    record.equal("Restyled", restyled.fingerprint, expected, source=Source.CLOSED_FORM)
    record.equal("Same with 501", changed.fingerprint == expected, False, source=SPEC)
    signed = studies.run(f'plan_fingerprint = "{expected}"')
    draws = {"a": studies.healthy()}
    record.equal("Signed plan", cq.assess(draws, plain, signed).status, "met", source=SPEC)
    with record.refused("Another plan than the signed one", cq.PlanError, "signed SAP"):
        cq.assess(draws, changed, signed)


@family.oq(3, "PLN-02", "CRI-03")
def test_family(record):
    """One block can stand for a family of estimands.

    Objective: each member gets its own name, label and draws.
    Input: p[1] and p[2], centred on 10 and 20, and a block with for_each.
    """
    draws = {"p[1]": 10 + studies.healthy(1), "p[2]": 20 + studies.healthy(2)}
    lists = 'for_each = { k = "1:2", basket = ["Ewing", "Lipo"] }'
    plan = studies.plan(studies.estimand("p[{k}]", lists, 'label = "Rate in {basket}"', id="rate"))
    members = cq.assess(draws, plan).estimands
    names = [(member.name, member.label) for member in members]
    expected = [("rate[1]", "Rate in Ewing"), ("rate[2]", "Rate in Lipo")]
    record.equal("Members", names, expected, source=SPEC)
    observed = [member.values for member in members]
    record.close("Draws", observed, [*draws.values()], source=Source.INPUT)


def compared(result):
    return {s.name: (str(s.origin), str(s.agreement)) for s in result.settings}


@family.pq(4, "PLN-04")
def test_deviations(record):
    """Each deviation from the plan is reported.

    Objective: a deviation has its reason from the run record, or is called unexplained.
    Input: the 6-MP run (CmdStan 2.39.0, 4 chains, 1,000 + 2,000 iterations, thinning 3, seed
    1963, adapt_delta 0.8), under a plan that differs in three settings.
    """
    plan = studies.plan(
        '[sampling]\nsoftware = "cmdstan 2.39"\nchains = 4\nwarmup = 500\niterations = 2000',
        "thin = 3\nseeds = 7\nsettings = { adapt_delta = 0.9, max_depth = 10 }",
    )
    result = cq.assess(studies.DEMO_DRAWS, plan, studies.run('deviations.warmup = "Slow start"'))
    keys = ("setting", "planned", "actual", "reason")
    observed = [[entry[key] for key in keys] for entry in result.to_dict()["deviations"]]
    expected = [
        ["warmup", 500, 1000, "Slow start"],
        ["seeds", 7, 1963, None],
        ["adapt_delta", 0.9, 0.8, None],
    ]
    record.equal("Deviations", observed, expected, source=Source.INPUT)
    unexplained = studies.note(result, "deviation").count("Unexplained")
    record.equal("Called unexplained", unexplained, 2, source=SPEC)
    with record.refused("Thinning declared as 2", cq.PlanError, "the draws show 3"):
        cq.assess(studies.DEMO_DRAWS, plan, studies.run("sampling.thin = 2"))


@family.oq(5, "PLN-04")
def test_facts_that_are_not_stated(record):
    """An unknown fact is never assumed to match.

    Objective: each setting is read, declared or not stated, and a shortened run shows even so.
    Input: an array of 4 × 500 draws, which states no settings, under a plan of 2,000 iterations.
    """
    plan = studies.plan("[sampling]\nchains = 4\nwarmup = 1000\niterations = 2000\nseeds = 7")
    result = cq.assess({"a": studies.healthy()}, plan, studies.run("sampling.seeds = [7, 7]"))
    expected = {
        "chains": ("read from the files", "as planned"),
        "warmup": ("not stated", "not confirmed"),
        "seeds": ("declared", "as planned"),
        "draws": ("read from the files", "deviation"),
        "thin": ("not stated", "not in the plan"),
    }
    for name, outcome in expected.items():
        record.equal(name, compared(result)[name], outcome, source=SPEC)


def rule(keys):
    return estimand("a", f"success = {{ when = '< 1', {keys} }}")


def models(*blocks):
    return "\n".join(
        f'[[models]]\nid = "{id}"\n{lines}' for id, lines in zip("ab", blocks, strict=False)
    )


@family.oq(6, "PLN-02", "STU-02")
def test_every_kind_of_mistake(record, tmp_path):
    """Each table refuses an unknown key, and each value is held to its type and range.

    Objective: a value just outside its range is refused under its key, and one just inside is read.
    Input: plans and run records with one value each, and plans with one inconsistency each.
    """
    ranges = {  # what is read, and what is refused
        "[criteria]\nrhat_max": ("1.0001 false", "1 true '1.1' inf"),
        "[criteria]\ness_tail_min": ("0.5 false", "0 -1 true"),
        "[criteria]\nmcse_ratio_max": ("1e-9", "0 nan"),
        "[criteria]\nebfmi_min": ("0.01", "0"),
        "[criteria]\ndivergences_max": ("0 false", "-1 0.5 true"),
        "[criteria]\nstuck_chain": ("true false", "0 'false'"),
        "[parameters]\ncount": ("1", "0 1.5"),
        "[parameters]\nexclude": ("'a' []", "'' [1]"),
        "[sampling]\nwarmup": ("0", "-1 '5' 5.0 true"),
        **{
            f"[sampling]\n{key}": ("1", "0 1.5")
            for key in ("chains", "iterations", "thin", "draws")
        },
        "[sampling]\nseeds": ("-1 [1,2]", "1.5 ['1'] true"),
        "[sampling]\nsettings.x": ("1 'a' true", "[1] nan"),
        "[sampling]\niterations = 3\nthin": ("3", "4"),
        "[sampling]\nchains = 3\nseeds": ("[1] [1,2,3]", "[1,2] [1,2,3,4]"),
        "[sampling]\nchains = 2\niterations = 10\nthin = 3\ndraws": ("6 8", "4 7 10"),
        "[sampling]\nchains = 2\niterations = 10\ndraws": ("20", "10"),
        "[reporting]\ninterval": ("'HPD'", "'central'"),
        "[reporting]\nsupplementary": ("'Geweke'", "'gewecke'"),
        models("imputations"): ("2 10000", "1 10001"),
        estimand("a", "credible_level"): ("0.001 0.999", "0 1 95 '0.9'"),
        **{
            estimand("a", "success.when = '< 1'", f"success.{key}"): ("0.001 0.999", "0 1")
            for key in ("probability", "probability_below", "probability = 0.9\nsuccess.tolerance")
        },
    }
    with record.each("Ranges", source=SPEC) as each:
        for start, (good, bad) in ranges.items():
            for value in good.split():
                each.equal(start, studies.plan(f"{start} = {value}").basis, "plan")
            for value in bad.split():
                with each.refused(cq.PlanError, "plan.toml", re.split(r"[\n.]", start)[-1]):
                    studies.plan(f"{start} = {value}")
        for line in ("blinded = 1", "fits.a.warmup_rows = -1", "fits.a.same_data = 'no'"):
            with each.refused(cq.PlanError, "run.toml"):
                studies.run(line)
        for text in ("", "format = true", "format = '1'", "format = 0"):
            with each.refused(cq.PlanError, "format = 1"):
                studies.whole_plan(f"{text}\nstudy.protocol = 'P'")
        (tmp_path / "plan.toml").write_text(f"{studies.HEAD}title = 'é'", "cp1252")
        with each.refused(cq.PlanError, "UTF-8"):
            cq.read_plan(tmp_path / "plan.toml")
        with each.refused(cq.PlanError, "protocol"):
            studies.whole_plan("format = 1\n[study]")

    tables = ["", "[sampling]", "[criteria]", "[parameters]", "[parameters.criteria]", "[style]"]
    tables += ["[reporting]", "[if_not_met]", "[[amendments]]", estimand("a"), models("")]
    at_two, across = "analyses = ['x', 'y']\n", estimand("a::v - b::v")
    at_y = "success = { when = '< 1', probability = 0.9, analysis = 'y' }"
    mistakes = {
        **{f"{table}\nzzz = 1": "zzz" for table in tables},
        "[zzz]": "zzz",
        rule("probability = 0.9, zzz = 1"): "zzz",
        rule("probability = 0.9, purpose = 'harm'"): "purpose",
        "[parameters]\ncriteria.mcse_ratio_max = 0.1": "mcse_ratio_max",
        estimand("a", "criteria.ebfmi_min = 0.2"): "[criteria]",
        estimand("a", "criteria.stuck_chain = false"): "stuck_chain",
        "[criteria]\nrhat_max = 1,01": "line 5",
        "[sampling]\nsettings.thin = 3": "belongs in [sampling]",
        "[estimands]\nid = 'a'": "double brackets",
        "[[estimands]]\nid = 'a'": "expression",
        "[[estimands]]\nid = 'a'\nexpression = 1": "in quotes",
        estimand("1 + 1"): "names no parameter",
        estimand("a < 1", "success = { when = '> 0', probability = 0.9 }"): "no success rule",
        estimand("a < 1", id="won")
        + "\n"
        + rule("probability = 0.9").replace("'a'", "'won'"): "no success rule",
        f"{estimand('a')}\n{estimand('b')}": 'the id "effect"',
        estimand("a", "intercurrent_events = { event = 'x', strategy = 'y' }"): "hypothetical",
        estimand(
            "a", f"success = [{2 * '''{name = 'x', when = '< 1', probability = 0.9},'''}]"
        ): "one name",
        estimand("a", "for_each = [1]"): "for_each",
        estimand("a", "for_each.k = [1]"): "must use {k}",
        estimand("a[{k}]", "for_each = { k = [1], j = [1, 2] }"): "one length",
        **{
            estimand("a[{k}]", f"for_each.k = {k}"): "1 to 1,000" for k in ("'0:1000'", "'2:1'", [])
        },
        estimand("a[{k}]", "for_each.k = [1, true]"): "numbers or short texts",
        f"{estimand('a[{k}]', '''for_each.k = '1:1000' ''')}\n{estimand('b')}": "more than 1,000",
        "[derived]\n'a b' = 'c'": "name a step",
        "[derived]\na = 'b +'": '"a"',
        "\n".join(["[derived]", *(f"s{n} = 'a'" for n in range(101))]): "100 steps",
        "#" * 1_000_000: "larger than the limit",
        models("of = 'c'"): 'no model "c"',
        at_two + models("analyses = 'x'"): 'at the analysis "y"',
        at_two
        + models("analyses = 'x'", "analyses = 'y'")
        + f"\n{across}": "never run at the same",
        at_two + models("analyses = 'x'", "") + f"\n{across}\n{at_y}": "is not run",
        models("sampling.iterations = 50", "sampling.iterations = 60")
        + f"\n{across}": "same numbers",
        models("", "") + "\n" + estimand("a::v", "model = 'b'"): 'Leave out its "model"',
        models("", "") + "\n" + estimand("a::v - c::v"): 'no model "c"',
    }
    with record.each("Mistakes", source=SPEC) as each:
        for text, words in mistakes.items():
            with each.refused(cq.PlanError, "plan.toml", words):
                studies.plan(text)
        for table in ("", "[sampling]", "[[attempts]]", "[fits.a]"):
            with each.refused(cq.PlanError, "run.toml", "zzz"):
                studies.run(table, "zzz = 1")


@family.oq(7, "PLN-02", "PLN-03")
def test_plans_as_written(record):
    """A plan's values, its basis and its fingerprint.

    Objective: a family fills in its rules too; any value, and the order of a list, enters the
    fingerprint; only the whole fingerprint, however it is spaced, matches a signed plan.
    Input: a plan with a date, a family and a switched-off criterion, and one made from draws.
    """
    text = "[reporting]\ninterval = 'hpd'\n[parameters]\ncount = 3\n[if_not_met]\nsteps = 'A'\n"
    text += "[criteria]\nrhat_max = 1.01\ndecision = false\n[[amendments]]\nversion = '2'\n"
    text += "date = 2026-01-15\ndescription = 'é'\n[sampling]\nseeds = [2, 1]\n"
    text += estimand("a * {k}", "for_each = { k = '2:3', m = [0.5, 1.0] }", id="e{m}")
    text += "\nsuccess = [{ when = '≥ −{k}', probability = 0.9 }]"
    canonical = (
        '{"amendments":[{"date":"2026-01-15","description":"é","version":"2"}],"criteria":'
        '{"decision":false,"rhat_max":1.01},"estimands":[{"expression":"a * {k}","for_each":'
        '{"k":"2:3","m":[0.5,1]},"id":"e{m}","success":[{"probability":0.9,"when":"≥ −{k}"}]}],'
        '"format":1,"if_not_met":{"steps":"A"},"parameters":{"count":3},'
        '"reporting":{"interval":"hpd"},"sampling":{"seeds":[2,1]},"study":{"protocol":"P-1"}}'
    )
    signed, plan = hashlib.sha256(canonical.encode()).hexdigest(), studies.plan(text)
    draws = {"a": studies.healthy(chains=2, draws=20)}
    with record.each("The plan", source=SPEC) as each:
        run = studies.run(f"plan_fingerprint = '{signed[:32].upper()} {signed[32:]}'")
        results = cq.assess(draws, plan, run).to_dict()
        each.equal(
            "Plan", results["plan"], {"basis": "plan", "version": None, "fingerprint": signed}
        )
        rules = [decision["rule"].partition(" ")[2] for decision in results["decisions"]]
        each.equal("Rules", rules, [">= -2) > 0.9", ">= -3) > 0.9"])
        for fingerprint, given in ((signed[:-1], plan), (f"{signed[:-1]}x", plan), (signed, None)):
            with each.refused(cq.PlanError, "signed SAP"):
                cq.assess(draws, given, studies.run(f"plan_fingerprint = '{fingerprint}'"))
        made = studies.whole_plan(f"made_from_draws = true\n{studies.HEAD}")
        results = [
            cq.assess(draws, own, studies.run("data_cutoff = 2026-03-01")).to_dict()
            for own in (made, None)
        ]
        each.equal(
            "Basis", [own["plan"]["basis"] for own in results], ["made from draws", "defaults"]
        )
        each.equal("No plan", results[1]["plan"]["fingerprint"], None)
        each.equal("Date", results[1]["analysis"], {"name": None, "data_cutoff": "2026-03-01"})


def stated(draws, **settings):
    fit = cq.read_draws(draws)
    return replace(fit, settings=replace(fit.settings, **settings))


@family.oq(8, "PLN-04")
def test_what_counts_as_a_deviation(record):
    """Which planned settings agree with a run, and which records contradict it.

    Objective: a version covers only its own releases; a setting must agree in every chain; a length
    is a deviation only if nothing else explains it; rows must be those of the declared iterations.
    Input: 2 chains of 10 draws, with and without settings in their files.
    """
    bare = cq.read_draws({"a": studies.healthy(chains=2, draws=10)})
    options = {"max_depth": 10.0, "adapt_engaged": "true", "delta": (0.8, 0.9), "metric": "diag_e"}
    stan = {"software": "CmdStan", "version": "2.39.0", "algorithm": "static HMC", "warmup": 0}
    stan = stated(bare, **stan, iterations=29, thin=3, options=options)
    stan = replace(stan, chains=tuple(replace(c, seed=7 + n) for n, c in enumerate(stan.chains)))
    runs = [
        (stan, "software = 'cmdstan'\nversion = '2.39'\nalgorithm = 'Static-HMC'\nwarmup = 0", ""),
        (stan, "software = 'CmdStan 2.39.0'\nversion = '2'\nseeds = [7, 8]\niterations = 29", ""),
        (
            stan,
            "software = 'CmdStan 2.3'\nversion = '2.3'\nalgorithm = 'HMC'",
            "software version algorithm",
        ),
        (stan, "software = 'RStan'\nversion = '2.39.1'\nwarmup = 1", "software version warmup"),
        (stan, "software = 'Cmd'\nversion = '2.39.0.1'\nseeds = [8, 7]", "software version seeds"),
        (stan, "seeds = 7\ndraws = 21", "draws seeds"),
        (stan, "iterations = 60\nthin = 3", "iterations"),
        (stan, "iterations = 29\nthin = 1", "thin"),
        (stan, "iterations = 29\nchains = 1", "chains"),
        (stan, "settings = { max_depth = 10, adapt_engaged = true, metric = 'DIAG_E' }", ""),
        (
            stan,
            "settings = { max_depth = 11, adapt_engaged = false, delta = 0.8 }",
            "max_depth adapt_engaged delta",
        ),
        (stated(bare, software="brms"), "software = 'Stan'", ""),
        (stated(bare, software="RStan"), "software = 'rstanarm'", ""),
        (stated(bare, software="JAGS"), "software = 'rjags'", ""),
        (stated(bare, software="JAGS"), "software = 'Stan'", "software"),
        (stated(bare, software="PyMC"), "software = 'brms'", "software"),
        (stated(bare, thin=3), "iterations = 32", ""),
        (stated(bare, thin=3), "iterations = 10", "draws"),
        (stated(bare, thin=2), "iterations = 20\nthin = 3", "thin"),
        (bare, "iterations = 10", ""),
        (bare, "iterations = 9", "draws"),
    ]
    with record.each("Deviations", source=SPEC) as each:
        for draws, planned, deviating in runs:
            result = cq.assess(draws, studies.plan("[sampling]", planned))
            names = [row["setting"] for row in result.to_dict()["deviations"]]
            each.equal(planned, names, deviating.split())
            each.equal(f"{planned}: said", "deviat" in studies.beside_status(result), bool(names))
            notes = [note for note in result.notes if "deviat" in note.text.lower()]
            each.equal(f"{planned}: notes", len(notes), 1 if names[2:] else len(names))
        said = studies.note(
            cq.assess(stan, studies.plan("[sampling]\nseeds = [1963, 8]")), "deviation"
        )
        each.contains("By chain", said, "1963; 8", "7; 8")
        for iterations, planned in ((25, 18), (34, 24)):
            plan = studies.plan(f"[sampling]\niterations = {iterations}\nthin = 3\nwarmup = 5")
            result = cq.assess(bare, plan)
            each.equal(
                "Draws planned, rounded up", result.to_dict()["deviations"][0]["planned"], planned
            )
            each.contains(
                "Note", studies.note(result, "deviation"), f"planned {planned}, actual 20", "warm"
            )

    shorter, thinned = cq.read_draws(bare, warmup=3), stated(bare, thin=3)
    records = [  # what is accepted, and what is refused
        (bare, "thin = 1\niterations", "9 10", "8 11"),
        (bare, "iterations", "9 5000", "8"),
        (thinned, "iterations", "25 32", "24 33"),
        (shorter, "thin = 1\niterations", "6 7 9 10", "5 8 11"),
        (replace(shorter, warmup_option=None), "thin = 1\niterations", "7", "10"),
        (stan, "iterations", "29", "30"),
        (stan, "chains", "2", "1 3"),
        (stan, "draws", "20", "19"),
        (stan, "warmup", "0", "1"),
        (stan, "seeds", "[7,8]", "7 [7,9]"),
        (stan, "software", "'CmdStanR'", "'JAGS'"),
        (stan, "settings.max_depth", "10", "9"),
    ]
    with record.each("Run records", source=SPEC) as each:
        for draws, key, good, bad in records:
            for value in good.split():
                run = studies.run("[sampling]", f"{key} = {value}")
                each.equal(f"{key} = {value}", len(cq.assess(draws, None, run).chains), 2)
            for value in bad.split():
                with each.refused(cq.PlanError, "run.toml", "is declared as"):
                    cq.assess(draws, None, studies.run("[sampling]", f"{key} = {value}"))
        read_only = cq.assess(stan, None, studies.run("deviations.metric = 'Needed'")).to_dict()
        each.equal(
            "A reason",
            [row["setting"] for row in read_only["settings"] if row["reason"]],
            ["metric"],
        )
        ragged = cq.assess(
            studies.DATA / "jags_ragged_monitor", None, studies.run("sampling.iterations = 50")
        )
        each.equal("Nodes of several lengths", len(ragged.chains), 4)
        with each.refused(cq.PlanError, "warm_up", '"warmup"'):
            cq.assess(stan, None, studies.run("deviations.warm_up = 'x'"))
