"""results.json, joined to the plan and the draws that it was made from."""

import csv
import io
import json
import math
import re
from functools import cached_property

from .cells import STATUSES
from .given import is_primary, title

HEADLINE = ("rhat", "ess_bulk", "ess_tail")
# By topic, how the notes are told that do not qualify the status.
_ON_PAGE_ONE = {
    "deviation": "^Deviation|confirm",
    "study": "folder",
    "heavy tail": "",
    "tree depth": "",
    "decision": r"P\(",
    "sampler": "imputations",
}


def read_table(content):
    return list(csv.DictReader(io.StringIO(content.decode("utf-8-sig"))))


def cell_of(value):
    """A value of results.json as a CSV file has it."""
    return "" if value is None else value if isinstance(value, str) else json.dumps(value)


def hold_row(audit, what, found, values):
    """A row of a CSV file has these values, and its other cells are empty."""
    for column in found | values:
        audit.expect(f"{what}, {column}", found.get(column, ""), cell_of(values.get(column)))


def texts_in(value, keys=("headline", "detail", "advice", "text", "reason", "label", "caveat")):
    """The sentences and labels of a result, none of which may be printed unchecked."""
    if isinstance(value, list):
        return {text for each in value for text in texts_in(each)}
    if not isinstance(value, dict):
        return set()
    own = (value[key] for key in keys if value.get(key) and "chain" not in value)
    found = {text for each in own for text in ([each] if isinstance(each, str) else each)}
    return found | texts_in(list(value.values()))


class Quantity(dict):
    """A row of `quantities`, with what else its fit holds of it."""

    def __init__(self, row, fit):
        super().__init__(row)
        self.fit, self.name, self.is_estimand = fit, row["variable"], row["kind"] == "estimand"
        own = [f for f in fit["findings"] if (f["subject"], f["kind"]) == (self.name, row["kind"])]
        self.findings = [_with_infinity(finding) for finding in own]
        self.by_criterion = {finding["criterion"]: finding for finding in self.findings}
        if self.by_criterion["rhat"]["observed"] == math.inf:
            self.update(dict.fromkeys(("rhat", "rhat_bulk", "rhat_folded"), math.inf))
        self.planned = {"id": self.name, "success": []}
        if self.is_estimand:
            (self.planned,) = (each for each in fit.plan.estimands if each["id"] == self.name)
        self.title, self.is_primary = title(self.planned), is_primary(self.planned)
        self.posterior = self.row_of("posteriors")
        self.probability = next(iter(self._of_estimand("probabilities")), None)
        self.decisions = self._of_estimand("decisions")
        self.rules = [rule for rule in self.planned["success"] if fit.applies(rule)]

    def row_of(self, key):
        own = self.name, self["kind"]
        return next((r for r in self.fit.get(key, ()) if (r["variable"], r["kind"]) == own), None)

    def _of_estimand(self, key):
        found = self.fit.get(key, ()) if self.is_estimand else ()
        return [each for each in found if each["estimand"] == self.name]

    def limit(self, criterion):
        return self.by_criterion[criterion]["limit"]

    @property
    def varies(self):
        return bool(self["sd"])

    @cached_property
    def draws(self):
        if not self.is_estimand:
            return self.fit.variables[self.name]
        compute = self.fit.given.estimands.get(self.name)
        x = self.fit.variables
        return 1.0 * (compute(x) if compute else x[self.planned["expression"]])

    @property
    def stretches(self):
        """Where a check on the run found a fault in it."""
        shown = (f for f in self.fit.checks if self.name in f.get("variables", ()))
        return [stretch for finding in shown for stretch in finding["stretches"]]


def _with_infinity(finding):
    return finding | {"observed": math.inf} if " is infinite" in finding["reason"] else finding


class Fit(dict):
    """The result of one fit, of one imputation, or of the estimands across models."""

    def __init__(self, results, given):
        super().__init__(results)
        self.given, self.id, self.number = given, results.get("model"), results.get("imputation")
        self.model, self.plan = given.plan.models.get(self.id), given.plan.of_model(self.id)
        self.is_across = "fits" in results
        self.variables = given.fits if self.is_across else given.fits[self.id or "fit"]
        if self.number:
            self.variables = self.variables[self.number - 1]
        self.checks = [finding for finding in self["findings"] if finding["kind"] == "run"]
        self.quantities = [Quantity(row, self) for row in self["quantities"]]
        self.estimands = [each for each in self.quantities if each.is_estimand]
        self.parameters = [each for each in self.quantities if not each.is_estimand]
        self.imputations = [Fit(each, given) for each in self.get("imputations", ())]
        if self.is_across:
            self["status"] = min((f["status"] for f in self["findings"]), key=STATUSES.index)
            computed = [each.name for each in self.estimands]
            self["withheld"] = [e["id"] for e in self.plan.estimands if e["id"] not in computed]

    def anchor(self, name):
        return "-".join(str(part) for part in (self.id, self.number, name) if part)

    @property
    def named(self):
        """The end of a caption."""
        imputation = ["imputation", self.number] if self.number else []
        return [title(self.model), *imputation] if self.model else []

    @property
    def record(self):
        """What the run record says of this fit alone."""
        return self.given.run.get("fits", {}).get(self.id, {})

    def applies(self, rule):
        analysis = self.given.run.get("analysis")
        return not analysis or rule.get("analysis", analysis) == analysis

    @cached_property
    def worst(self):
        """Itself, or the imputation with the worst status and then the largest R-hat."""

        def badness(fit):
            rhats = [each["rhat"] or 0 for each in fit.quantities]
            return STATUSES.index(fit["status"]), -fit.get("extremes", {}).get("rhat", max(rhats))

        return min(self.imputations, key=badness, default=self)

    @property
    def plotted(self):
        """The parameters whose posterior is given, the worst first."""
        by_name = {each.name: each for each in self.parameters}
        return [by_name[p["variable"]] for p in self["posteriors"] if p["kind"] == "parameter"]

    @property
    def is_hamiltonian(self):
        """Or may be."""
        (found,) = [f for f in self.checks if f["criterion"] == "divergences"] or [None]
        return not found or found["status"] != "not applicable" or "switch" in found["reason"]

    @property
    def divergences(self):
        chains = [chain for fit in self.imputations or [self] for chain in fit["chains"]]
        return sum(chain["divergences"] for chain in chains) if "ebfmi" in chains[0] else None

    def extremes(self, quantities=None):
        """For R-hat and each ESS, the finding with the worst status and then the worst value."""
        found = {}
        for name in HEADLINE:
            own = [each.by_criterion[name] for each in quantities or self.quantities]
            sign = -1 if name == "rhat" else 1
            found[name] = min(
                own,
                key=lambda f: (
                    f["observed"] is None,
                    STATUSES.index(f["status"]),
                    sign * (f["observed"] or 0),
                ),
            )
            if self["blinded"]:
                found[name] = found[name] | {"observed": self["extremes"][name]}
        return found

    def notes(self, place):
        return [note["text"] for note in self.get("notes", ()) if place_of(note) == place]


def place_of(note):
    """What qualifies the status stands beside it, and what concerns single values with them."""
    if note["topic"] in ("plan entry", "capped ESS", "two-valued"):
        return "details"
    cue = _ON_PAGE_ONE.get(note["topic"])
    return "page one" if cue is not None and re.search(cue, note["text"]) else "beside"
