"""Page one of a convergence appendix, and the section that completes its lists."""

import math
from itertools import takewhile

from ..cells import Judged, failed, listed, mark, only_if, reference, worst
from ..given import title
from ..results import place_of
from . import values

_BASIS = {"plan": "in the plan", "made from draws": "made from draws", "defaults": "default"}
_FRAMES = {"met": "good", "not met": "bad", "not assessable": "open"}


def hold_frame(part, status):
    frames = [each.get("class") for each in part.select("self::aside").elements]
    part.audit.expect("The verdict's frame", frames, [_FRAMES.get(status, "open")])


def basis(plan):
    name = "defaults" if not plan else "made from draws" if plan.get("made_from_draws") else "plan"
    return [_BASIS[name], only_if(name != "plan", "not pre-specified"), reference("criteria")]


def hold_title(part, plan, *lines, number=None):
    heading = part.select("self::p[@class='eyebrow' or @class='title' or @class='subtitle']")
    number = [f"Appendix {number}"] if number else []
    heading.reads(*number, *lines, *filter(None, [plan["study"].get("title")]))


def problems_in_full(part, problems):
    part.select("self::ul").reads(*(f"{each['headline']} {each['detail']}" for each in problems))


class FirstPage:
    """`fits` are those of a study, or else the one fit."""

    def __init__(self, audit, written, fits):
        self.audit, self.results, self.given = audit, written.results, written.given
        self.fits, self.is_study = fits, "fits" in written.results
        self.page = audit.whole.until("h1")
        self.panel = self.page.select("self::aside")
        self.lacking = []  # what page one has no room for
        self.later = audit.whole.section("findings", bool(written.body.xpath("*[@id='findings']")))
        self.unabridged = written.room == math.inf and not written.in_full
        plan = self.given.plan
        leading = [fit for fit in fits if not (self.is_study and fit.id) or plan.leads(fit.id)]
        self.estimands = sorted(
            (each for fit in leading for each in fit.estimands),
            key=lambda each: (not each.is_primary, each["status"] == "met"),
        )
        self.decisions = sorted(
            (
                (q, *pair)
                for q in self.estimands
                for pair in zip(q.rules, q.decisions, strict=False)
            ),
            key=lambda each: (not each[0].is_primary, each[2]["resolved"]),
        )

    def hold(self):
        self._heading()
        self._verdict()
        self._steps()
        self._notes()
        shown = self._estimands()
        self._decisions()
        self._footnote(shown)
        is_cut = bool(self.lacking)
        self.audit.expect("Page one is continued", bool(self.later), is_cut)
        self.audit.expect("It is cut needlessly", is_cut and self.unabridged, False)
        self.panel.says("continues", reference("findings"), when=is_cut)
        self.later.says("criteria are", f"are {self.results['status']}", when=is_cut, once=False)
        self.later.says("page 1", 1, when=is_cut)

    def _heading(self):
        plan, run, blinded = self.given.plan, self.given.run, self.results["blinded"]
        name = ["Convergence appendix", only_if(blinded, "blinded")]
        hold_title(self.page, plan, name, number=plan["style"].get("appendix"))
        facts = self.page.select("self::p[not(@class)][following-sibling::aside]")
        line = ["Protocol", plan["study"].get("protocol", "not stated")]
        for label, key in (("Analysis", "analysis"), ("cut-off", "data_cutoff")):
            line.append(only_if(key in run, label, str(run.get(key))))
        model = {} if self.is_study else self.fits[0].model or {}
        line.append(only_if(model, "Model:", model and title(model)))
        line += [model[key] for key in ("role", "prior") if key in model]
        facts.reads(line)

    def _verdict(self):
        results, panel, status = self.results, self.panel, self.results["status"]
        hold_frame(self.page, status)
        headline = f"Criteria {status}" + " in a blinded assessment" * results["blinded"]
        panel.select("p[@class='headline']").reads(headline)
        panel.says("assessed against", only_if(self.is_study, "Each fit"), basis(self.given.plan))
        if self.is_study:
            number = sum(bool(fit.id) for fit in self.fits)
            sizes = [number] if number > 1 else ["single"]
        else:
            sizes = [len(results["chains"]), *filter(None, [len(self.fits[0].imputations)])]
        panel.says("every criterion", sizes, when=status == "met")
        panel.quotes(*filter(None, [results["caveat"]]))
        self.page.says("a signal", 1, when=status == "met")
        self.page.says("Further caveats", reference("caveats"), when=status == "met")
        problems, items = results["problems"], panel.select("ul")
        explained = len(list(takewhile(lambda each: items.has(each["detail"]), problems)))
        whole = [f"{each['headline']} {each['detail']}" for each in problems]
        items.reads(*whole[:explained], *(each["headline"] for each in problems[explained:]))
        self._continued("self::ul[preceding-sibling::h3[1] = 'Reasons']", whole, explained)

    def _continued(self, path, lines, shown):
        """A list that page one shortens is given in full."""
        self.lacking += lines[shown:]
        self.later.select(path).reads(*(lines if lines[shown:] else ()))

    def _steps(self):
        plan, run = self.given.plan, self.given.run
        is_final, planned = (
            plan["style"].get("mark") == "final",
            plan["if_not_met"].get("steps", ()),
        )
        advice = [] if is_final else self.results["advice"]
        steps = [[only_if(step in planned, "From the plan"), step] for step in advice]
        items = self.page.select("self::ol")
        kinds = ([s for s in steps if (s[1] in planned) == own] for own in (True, False))
        shown = [s for kind in kinds for s in takewhile(lambda step: items.has(step[1]), kind)]
        items.reads(*shown)
        self.page.select("self::h3").reads(*[["next"]] * bool(shown))
        self._continued("self::ol", steps, len(shown))
        history = is_final and self.results["status"] != "met" and not self.is_study
        attempts = self.results.get("attempts", ())
        table = reference(self.fits[0].anchor("attempts") if self.fits else "")
        self.page.says("followed", len(attempts), table, when=history and attempts)
        self.page.says("lists no earlier", when=history and run and not attempts)
        unreported = only_if(planned, "the steps")
        self.page.says("No record was", unreported, when=history and not run)

    def _notes(self):
        beside, below = (
            [note["text"] for note in self.results["notes"] if place_of(note) == place]
            for place in ("beside", "page one")
        )
        self.panel.select("p").quotes(*beside)
        footnotes = self.page.select("self::p[@class='note']")
        shown = list(takewhile(footnotes.has, below))
        footnotes.quotes(*shown)
        self._continued("self::ul[preceding-sibling::h3[1] = 'Notes']", below, len(shown))

    def _has(self, heading, rows):
        """Whether a table of these rows is on page one, as it must be if there is room."""
        return rows and (self.unabridged or self.page.select(f"thead/tr/th[1][. = '{heading}']"))

    def _within(self, quantity):
        return [title(quantity.fit.model)] if self.is_study and quantity.fit.model else []

    def _estimands(self):
        """Returns those that page one has room for."""
        blinded, needed = (
            self.results["blinded"],
            self._has("Estimand", self.estimands) or not self.is_study,
        )
        table = self.page.headed("Estimand", "Subject", expected=needed)
        pairs = zip(self.estimands, table.texts(), strict=False)
        shown = [each for each, _ in takewhile(lambda p: p[1].startswith(p[0].title), pairs)]
        further = self.estimands[len(shown) :]
        if self.is_study and blinded:
            names = ({0: [each.title, *self._within(each)]} for each in shown)
            rows = [row | {1: mark(q["status"])} for row, q in zip(names, shown, strict=True)]
        else:
            rows = estimand_rows(shown, self._within)
        if not self.is_study:
            (fit,) = self.fits
            stand_ins = fit.plotted if not fit.estimands and fit.parameters[1:] else []
            if not self.unabridged:
                stand_ins = list(takewhile(lambda each: each.name in table.texts(), stand_ins))
            rows += overview_rows(fit, further, stand_ins)
        table.holds(rows)
        self.lacking += further
        every = self.later.table("all-estimands", expected=further)
        every.holds(estimand_rows(self.estimands, self._within))
        return shown

    def _decisions(self):
        rows = [
            {0: [*values.rule_in_full(each.name, rule), *self._within(each)]}
            | values.decision_cells(each.fit, decision)
            for each, rule, decision in self.decisions
        ]
        table = self.page.headed("Decision rule", expected=self._has("Decision rule", rows))
        table.holds(rows[: len(table.rows)])
        self.lacking += rows[len(table.rows) :]
        self.later.table("all-decisions", expected=rows[len(table.rows) :]).holds(rows)

    def _footnote(self, estimands):
        page, results = self.page, self.results
        hpd = values.interval_kind(self.given.plan) == "HPD"
        page.says("close to", 1)
        page.says("highest posterior", when=hpd and estimands and not results["blinded"])
        page.says("in bold", when=results["status"] != "met")
        page.says("is resolved if", when=self._has("Decision rule", self.decisions))
        withheld = dict.fromkeys(n for fit in self.fits for n in fit.get("withheld", ()))
        page.says("Withheld:", listed(withheld), when=withheld)


def estimand_rows(estimands, within=lambda _: []):
    levels = {values.level(each.planned) for each in estimands}
    rows = []
    for each in estimands:
        role = only_if(each.is_primary, each.planned["role"] if each.is_primary else "primary")
        rows.append({0: [each.title, role, *within(each)]} | values.diagnostics(each.fit, [each]))
        if not each.fit["blinded"]:
            shared = f"{min(levels):g}%" if len(levels) == 1 else ""
            heading = f"Median {shared} {values.interval_kind(each.fit.plan)}"
            rows[-1][heading] = values.summary(each, with_level=not shared)
    return rows


def overview_rows(fit, further, stand_ins=()):
    """Those beneath the estimands that are shown."""
    rows, number = [], len(fit.parameters)
    if further:
        rows.append({0: ["Worst", len(further)]} | values.diagnostics(fit, further))
    rows += [{0: each.name} | values.diagnostics(fit, [each]) for each in stand_ins]
    if number:
        name = ["Worst", number, "parameters"] if number > 1 else ["one", "parameter"]
        rows.append({0: name} | values.diagnostics(fit, fit.parameters))
    if fit["blinded"] and fit.quantities:
        status = {"Criteria": mark(worst(fit.quantities))}
        rows.append({0: ["Worst", "all"]} | values.extremes(fit) | status)
    partly = any(finding["status"] == "not checked" for finding in fit.checks)
    name = ["Checks", only_if(partly, "as far as")]
    return [*rows, {0: name, "Criteria": mark(worst(fit.checks))}]


def model_rows(plan, results, fits):
    """By id, in the plan's order."""
    by_id, rows = {fit.id: fit for fit in fits}, {}
    with_divergences = any(fit.id and fit.divergences is not None for fit in fits)
    for each in results["fits"]:
        model, fit = plan.models[each["model"]], by_id.get(each["model"])
        row = {0: title(model), "Role": model.get("role", ""), "Criteria": mark(each["status"])}
        if fit is None:
            row[2] = ["Not planned" if each["status"] == "not applicable" else "No fit"]
        elif not fit.quantities:
            row[2] = ["Nothing"]
        else:
            words = ("Largest R-hat", "Smallest bulk", "Smallest tail")
            row |= zip(words, values.extremes(fit).values(), strict=True)
            if with_divergences and fit.divergences is None:
                row["Divergent"] = "unknown" if fit.is_hamiltonian else "–"
            elif with_divergences:
                fails = any(f["criterion"] == "divergences" and failed(f) for f in fit.checks)
                row["Divergent"] = Judged(fit.divergences, fails)
        rows[each["model"]] = row
    return rows
