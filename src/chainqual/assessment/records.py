"""The parts of a result as plain data: the format of results.json and results.csv."""

from collections.abc import Sequence
from dataclasses import asdict
from typing import Any

from chainqual.assessment.deviations import Setting
from chainqual.criteria.base.sampler import ChainSummary
from chainqual.diagnostics import SUMMARY_COLUMNS
from chainqual.draws import Draws
from chainqual.findings import Finding, Note, Status
from chainqual.inputs import InputFile
from chainqual.plan import Plan, RunRecord
from chainqual.plan.models import Model
from chainqual.quantities.decision import Decision
from chainqual.quantities.quantity import Quantity
from chainqual.supplementary import STATISTICS

Record = dict[str, Any]

FORMAT = 1

_STATISTICS = (*SUMMARY_COLUMNS, "mcse_ratio", "rarer_count")
COLUMNS = ("variable", "kind", "chains", "draws", *_STATISTICS, "status")
STUDY_COLUMNS = ("model", "imputation", *COLUMNS)
# The keys of a result that the estimands across models have at the top of a study's.
OF_ESTIMANDS = ("quantities", "findings", "decisions", "posteriors", "probabilities")
SAMPLER_COLUMNS = (
    "divergences",
    "max_treedepth_hits",
    "ebfmi",
    "step_size",
    "acceptance",
    "tree_depth",
)


def heading(status: Status, caveat: str | None, plan: Plan, run: RunRecord) -> Record:
    return {
        "format": FORMAT,
        "status": status.value,
        "blinded": caveat is not None,
        "caveat": caveat,
        "study": {"protocol": plan.study.protocol, "title": plan.study.title},
        "plan": {"basis": plan.basis, "version": plan.version, "fingerprint": plan.fingerprint},
        "analysis": {"name": run.analysis, "data_cutoff": run.data_cutoff},
    }


def of_model(
    model: Model, imputation: int | None, provenance: Sequence[tuple[str, InputFile]]
) -> Record:
    if imputation:
        return {"model": model.id, "imputation": imputation}
    files = [{"role": role, "file": file.name, "sha256": file.sha256} for role, file in provenance]
    described = {"label": model.label, "role": model.role, "prior": model.prior}
    return {"model": model.id, **described, "provenance": files}


def of_quantity(quantity: Quantity) -> Record:
    return {
        **_identity(quantity),
        "chains": quantity.chains,
        "draws": quantity.draws,
        **{name: quantity.statistics.get(name) for name in _STATISTICS},
        "status": quantity.status.value,
    }


def of_posterior(quantity: Quantity) -> Record:
    record = _identity(quantity) | asdict(quantity.posterior)
    if record.pop("hpd"):
        record["interval"] = "hpd"
    return record


def of_supplementary(quantity: Quantity) -> Record:
    parts = (statistic.measure(quantity) for statistic in STATISTICS.values())
    return _identity(quantity) | {key: value for part in parts for key, value in part.items()}


def of_probability(quantity: Quantity) -> Record:
    keys = ("probability", "mcse", "ess", "interval", "by_chain", "contrary_draws")
    return {"estimand": quantity.name, **_copied(quantity.probability, *keys)}


def _copied(source: object, *attributes: str) -> Record:
    return {name: getattr(source, name) for name in attributes}


def _identity(quantity: Quantity) -> Record:
    return {"variable": quantity.name, "kind": quantity.kind.value}


def of_note(note: Note) -> Record:
    return {"topic": note.topic, "text": note.text}


def of_input(source: Draws) -> Record:
    chosen = {"object": source.object_option} if source.object_option else {}
    options = {"warmup_option": source.warmup_option, "same_data": source.same_data}
    return {"format": source.format, **options, **chosen}


def of_finding(finding: Finding) -> Record:
    record = _copied(finding, "subject", "kind", "criterion", "status")
    record |= _copied(finding, "observed", "limit", "reason", "marginal")
    if finding.variables or finding.stretches:
        stretches = [asdict(stretch) for stretch in finding.stretches]
        record |= {"variables": finding.variables, "stretches": stretches}
    return record


def of_chain(chain: ChainSummary) -> Record:
    stored = _copied(chain, *SAMPLER_COLUMNS)
    hamiltonian = any(value is not None for value in stored.values())
    return {"chain": chain.number, **asdict(chain.source), **(stored if hamiltonian else {})}


def of_decision(decision: Decision) -> Record:
    rule = decision.rule
    return {
        "estimand": decision.estimand,
        **_copied(rule, "name", "purpose", "analysis"),
        "rule": rule.statement(decision.estimand),
        **_copied(decision, "probability", "mcse", "ess", "interval"),
        "threshold": rule.threshold,
        "tolerance": rule.half_width_tolerance,
        **_copied(decision, "by_chain", "contrary_draws", "success", "resolved"),
        **_copied(decision, "at_threshold", "draws_needed"),
    }


def of_setting(setting: Setting) -> Record:
    record = asdict(setting)
    return {"setting": record.pop("name"), **record}
