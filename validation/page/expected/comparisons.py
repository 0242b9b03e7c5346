"""Each estimand across the models of a study."""

import re
from functools import partial

from .. import plots
from ..cells import failed, mark, only_if
from ..given import title
from . import plan as planned
from . import quantities, values

_MOST_COMPARED, _MOST_IN_FOREST = 25, 40


def hold_comparisons(part, written, fits):
    plan, blinded = written.given.plan, written.results["blinded"]
    every = plan.estimands
    part.says("has all", _MOST_COMPARED, len(every), when=every[_MOST_COMPARED:])
    for number, estimand in enumerate(every[:_MOST_COMPARED], 1):
        id = f"compared-{number}"
        section = part.section(id)
        section.select("self::h2").reads(title(estimand))
        planned.hold_attributes(section, f"{id}-definition", plan, estimand)
        found = [each for fit in fits for each in fit.estimands if each.name == estimand["id"]]
        section.says("to compute", only_if(blinded, "withheld"), when=not found)
        if found and not blinded:
            _hold_by_model(section, id, found)
            _hold_forest(section, id, found)
            tipping = [t for t in written.results["tipping"] if t["estimand"] == estimand["id"]]
            headings = section.select("self::h3").elements
            part.audit.expect("Tipping points", len(headings), len(tipping))
            for place, (heading, each) in enumerate(zip(headings, tipping, strict=False), 1):
                _hold_tipping(section.under(heading), f"{id}-tipping-{place}", each, found)


def _hold_by_model(section, id, found):
    first = found[0]
    heading = f"Median {values.level(first.planned):g}% {values.interval_kind(first.fit.plan)}"
    for place, rule in enumerate(first.rules or [None]):
        rows = []
        for each in found:
            fit, model = each.fit, each.fit.model
            name = [title(model), *filter(None, [model.get("role")])] if model else ["several fits"]
            rows.append({0: name, heading: values.summary(each)})
            status = {"Criteria": mark(fit["status"])}
            rows[-1] |= values.decision_cells(fit, each.decisions[place]) if rule else status
        caption = [first.title, values.rule_in_full(first.name, rule) if rule else []]
        section.table(f"{id}-{place + 1}", caption).holds(rows)


def _hold_forest(section, id, found):
    drawn = [each for each in found if each.varies and not each.probability]
    first, plan = found[0], found[0].fit.given.plan
    margins = sorted({m for rule in first.rules for m in quantities.margins_of(rule)})
    starts = range(0, len(drawn), _MOST_IN_FOREST) if drawn[1:] else ()
    for number, start in enumerate(starts, 1):
        own, rows = f"{id}-forest-{number}", drawn[start : start + _MOST_IN_FOREST]
        scale = quantities.read_scale(section.section(own), "axis shows")
        check = partial(
            plots.hold_forest,
            name=first.planned.get("summary", first.title),
            ends=[scale([q.posterior[key] for key in ("lower", "upper", "median")]) for q in rows],
            marks=[[title(q.fit.model), plan.leads(q.fit.id), failed(q.fit)] for q in rows],
            margins=scale(margins),
        )
        caption = section.figure(own, check)
        caption.says("^Forest", first.title, only_if(start, "continued"))
        caption.says("primary model", "square")
        caption.says("open symbol", "does not meet", when=any(failed(each.fit) for each in found))
        caption.says("dashed line", when=margins)


def _hold_tipping(part, id, tipping, found):
    on_grid = [each for each in found if each.fit.model["grid"] == tipping["grid"]]
    on_grid.sort(key=lambda each: each.fit.model["value"])
    drawn = [each for each in on_grid if each["mean"] is not None]
    first = on_grid[0]
    place = [each["rule"] for each in first.decisions].index(tipping["rule"])
    part.select("self::h3").reads(
        [re.compile("^[^:]*:"), values.rule_in_full(first.name, first.rules[place])]
    )
    part.quotes(tipping["reason"])
    part.says("a grid of", len(on_grid), tipping["key"])
    caption = part.section(id)
    scale = quantities.read_scale(caption, "axis shows")
    grid = [each.fit.model["value"] for each in drawn]
    check = partial(
        plots.hold_tipping,
        key=tipping["key"],
        grid=scale(grid),
        decisions=[each.decisions[place] for each in drawn],
        open=[value in tipping["open_at"] for value in grid],
    )
    part.figure(id, check)
    caption.says("against", f"P({first.name} {first.rules[place]['when']})", tipping["key"])
    caption.says("band", 99)
    caption.says("open point", "not resolved", when=tipping["open_at"])
