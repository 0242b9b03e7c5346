"""What an appendix was made from, and the table of results beside it."""

import platform
from importlib import metadata

from ..reading import TIME
from ..results import hold_row, read_table
from . import plan as planned

_ROLES = {"draws": "Draws", "plan": "Plan", "run": "Run record", "code": "Code", "data": "Data"}
_MOST_FILES = 60


def _files_used(written):
    """By path, the hash of each input but those of no model, or of one that is not asked for."""
    model, unused = written.given.option("--model"), written.results.get("unused", ())
    record = written.given.run.get("fits", {}).get(model, {})
    own = (
        "plan.toml",
        "run.toml",
        f"fits/{model}",
        *record.get("code", ()),
        *record.get("data", ()),
    )
    return {
        path: hash
        for path, hash in written.hashes.items()
        if path.removeprefix("fits/") not in unused and (not model or path.startswith(own))
    }


def hold_provenance(part, written, validation):
    given, manifest, results = written.given, written.manifest, written.results
    files = [each for each in manifest["inputs"] if each["role"] in _ROLES]
    of_draws = [each for each in files if each["role"] == "draws"]
    shown = [each for each in files if each not in of_draws[_MOST_FILES:]]
    used = _files_used(written)
    part.audit.expect("Inputs", sorted(each["sha256"] for each in files), sorted(used.values()))
    for each in files:
        hashes = [hash for path, hash in used.items() if path.endswith(each["name"])]
        part.audit.expect(f"The hash is of {each['name']}", each["sha256"] in hashes, True)
    rows = [
        {0: f"{label}: {each['name']}", 1: each["sha256"]}
        for role, label in _ROLES.items()
        for each in shown
        if each["role"] == role
    ]
    part.table("inputs", expected=rows).holds(rows)
    part.says("further file", len(of_draws) - _MOST_FILES, when=of_draws[_MOST_FILES:])
    part.says("in memory", when=not of_draws)
    named = ("--model", "--object", "--warmup")
    options = [f"{name} {given.option(name)}" for name in named if name in given.options]
    options += ["--same-data"] * ("--same-data" in given.options) + ["--blinded"] * results[
        "blinded"
    ]
    versions = [platform.python_version(), *map(metadata.version, ("numpy", "scipy", "pandas"))]
    facts = {"Date": TIME, "Software": [*planned.software(), *versions]}
    facts |= {"Hash": manifest["build_hash"], "Validation": validation or ["None"]}
    part.table("software").lists(facts | ({"Command": " ".join(options)} if options else {}))


def hold_table_of_results(audit, written):
    """results.csv has the rows of results.json, to the last digit."""

    def rows_of(fit):
        place = {key: fit.get(key) for key in ("model", "imputation")}
        findings = (each for each in fit.get("findings", ()) if " is infinite" in each["reason"])
        infinite = {(each["subject"], each["kind"]) for each in findings}
        rhats = dict.fromkeys(
            ("rhat", "rhat_bulk", "rhat_folded", "rhat_split", "rhat_classic"), "inf"
        )
        own = [
            place | row | (rhats if (row.get("variable"), row.get("kind")) in infinite else {})
            for row in fit.get("quantities", [{"status": fit["status"]}])
        ]
        return own + [row for each in fit.get("imputations", ()) for row in rows_of(each)]

    results, table = written.results, read_table(written.files["results.csv"])
    rows = [row for fit in (results, *results.get("fits", ())) for row in rows_of(fit)]
    audit.expect("Rows of results.csv", len(table), len(rows))
    for found, row in zip(table, rows, strict=False):
        hold_row(audit, "results.csv", found, row)
