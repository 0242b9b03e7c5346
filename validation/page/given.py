"""What a command is given, and what its plan says."""

import json
import tomllib
from dataclasses import dataclass, field
from functools import cached_property

from .. import sampler_files, studies

WARMUP = 30


@dataclass(frozen=True)
class Given:
    """`fits` has the variables of each fit by its name, or a list of them for imputations.

    The one fit of a plan without models is named "fit". One with the sampler's own columns is
    written as CmdStan 2.39 writes it, with its warm-up, and any other as a table.
    """

    plan_text: str = ""
    fits: dict = field(default_factory=dict)
    run_text: str = ""
    options: tuple = ()
    estimands: dict = field(default_factory=dict)  # the draws of each, from its fit's variables
    files: dict = field(default_factory=dict)  # texts by path, which may be those of a fit
    remarks: tuple = ()  # of the reader, which results.json lacks

    @cached_property
    def plan(self):
        return Plan(_read(self.plan_text))

    @cached_property
    def run(self):
        return _read(self.run_text)

    @cached_property
    def fingerprint(self):
        """Other cases hold it to its definition."""
        return studies.whole_plan(self.plan_text).fingerprint if self.plan_text else None

    def option(self, name):
        return self.options[self.options.index(name) + 1] if name in self.options else None

    def write(self, folder, command):
        """Write the inputs, and give the arguments that name them."""
        for name, fit in self.fits.items():
            if isinstance(fit, list):
                for number, each in enumerate(fit, 1):
                    _write_fit(folder / "fits" / name / f"imputation_{number}", each)
            elif not any(path.startswith(f"fits/{name}") for path in self.files):
                _write_fit(folder / "fits" / name, fit)
        for name, text in self.files.items():
            sampler_files.write(folder / name, text)
        texts = {"plan": self.plan_text, "run": self.run_text}
        paths = {
            f"--{name}": sampler_files.write(folder / f"{name}.toml", text)
            for name, text in texts.items()
            if text
        }
        if command == "plan":
            return [paths["--plan"], *self.options]
        is_study = command == "report" and self.plan.models
        fits = [folder / "fits"] if is_study else sorted((folder / "fits").iterdir())
        return [*fits, *(part for pair in paths.items() for part in pair), *self.options]


def _read(text):
    """With dates as text."""
    return json.loads(json.dumps(tomllib.loads(text), default=str))


def _write_fit(path, variables):
    path.parent.mkdir(parents=True, exist_ok=True)
    if "energy__" not in variables:
        studies.write_table(path.with_name(f"{path.name}.csv"), variables)
        return
    names = [name.replace("[", ".").removesuffix("]") for name in variables]
    for chain in range(len(variables["energy__"])):
        rows = list(zip(*(x[chain].tolist() for x in variables.values()), strict=True))
        seed = int(1000 * variables["energy__"][0, 0])
        text = sampler_files.stan_text(
            rows[-WARMUP:] + rows, names, WARMUP, id=chain + 1, seed=seed, init=1.5
        )
        sampler_files.write(path / f"chain_{chain + 1}.csv", text)


def title(block):
    return block.get("label", block["id"])


def as_one(models, text):
    """A text of the last of a grid's models, with the values of all of them."""
    *others, last = (str(model["value"]) for model in models)
    return text.replace(last, f"{', '.join(others)} or {last}") if others else text


def is_primary(block):
    return block.get("role") in ("primary", "co-primary")


def _listed(value):
    return value if isinstance(value, list) else [value]


class Plan(dict):
    """As docs/plan.md and docs/studies.md describe it. A missing table is an empty one."""

    def __missing__(self, key):
        return {}

    @cached_property
    def models(self):
        """By id, with each grid of one key spelt out."""
        found = {}
        for block in self.get("models", ()):
            ((key, values),) = block.get("for_each", {"": [None]}).items()
            for value in values:
                texts = {
                    k: v.format(**{key: value}) for k, v in block.items() if isinstance(v, str)
                }
                found[texts["id"]] = block | texts | {"grid": block["id"], "value": value}
        return found

    @cached_property
    def estimands(self):
        blocks = self.get("estimands", ())
        return [each | {"success": _listed(each.get("success", []))} for each in blocks]

    def _line(self, id):
        """The models that it takes after, and then itself."""
        model = self.models[id]
        return [*(self._line(model["of"]) if "of" in model else ()), model]

    def leads(self, id):
        """Whether a model counts as primary."""
        return is_primary(self.models[id]) or not {"role", "of"} & set(self.models[id])

    def folded(self, ids):
        """The ids of each grid with labels, or of one model, by their shared title."""
        grids = {}
        for id in (id for id in self.models if id in ids):
            model = self.models[id]
            grids.setdefault(model["grid"] if "label" in model else id, []).append(model)
        return {as_one(own, title(own[-1])): [m["id"] for m in own] for own in grids.values()}

    def models_of(self, estimand):
        if "::" in estimand["expression"]:
            return []
        homes = set(_listed(estimand.get("model", list(self.models))))
        return [
            id
            for id in self.models
            if homes & {m[k] for m in self._line(id) for k in ("id", "grid")}
        ]

    def of_model(self, id):
        """With what the model inherits. Without an id, that of the estimands across models."""
        if not self.models:
            return self
        line = self._line(id) if id else []
        own, varied = Plan(self, models=[]), id and not self.leads(id)
        for key in ("sampling", "criteria", "parameters"):
            own[key] = {k: v for each in (self, *line) for k, v in each.get(key, {}).items()}
        own["estimands"] = [
            each | {"role": line[-1].get("role")} if varied and is_primary(each) else each
            for each in self.estimands
            if (id in self.models_of(each) if id else not self.models_of(each))
        ]
        return own

    def defaults(self, chains):
        least = max(400, 100 * chains)
        limits = {"rhat_max": 1.01, "ess_bulk_min": least, "ess_tail_min": least}
        return limits | {"mcse_ratio_max": 0.05, "divergences_max": 0, "ebfmi_min": 0.3}

    def limits(self, chains, block=None):
        """Those of the run, or of an estimand or the parameters. False is one that is off."""
        return self.defaults(chains) | self["criteria"] | (block or {}).get("criteria", {})
