"""The three steps of `verify`: outputs, inputs, numbers."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from chainqual import identity
from chainqual.assessment import Result
from chainqual.assessment.assessor import judge
from chainqual.assessment.locating import Reading
from chainqual.errors import ChainqualError, DrawsError, OutputError
from chainqual.grouping import grouped
from chainqual.readers import fit_files
from chainqual.verification.checks import Check, Outcome
from chainqual.verification.hashes import check_inputs, check_outputs, unlisted
from chainqual.verification.numbers import check_numbers
from chainqual.writers.manifest import (
    MANIFEST,
    SAP_MANIFEST,
    DamagedManifestError,
    Manifest,
    read_manifest,
)

Given = dict[str, list[Path]]  # by role

_RESULTS = ("results.json", "results.csv")


def verify(
    directory: Path, draws: Sequence[Path] = (), plan: Path | None = None, run: Path | None = None
) -> list[Check]:
    """Check all that can be checked with the inputs given, and say what could not."""
    names = [name for name in (SAP_MANIFEST, MANIFEST) if (directory / name).exists()]
    manifests = {}
    for name in names or [MANIFEST]:
        try:
            manifests[name] = read_manifest(directory, name)
        except DamagedManifestError:
            remark = "changed since it was written, so nothing can be checked against it"
            return [Check(Outcome.DIFFERS, name, remark)]
    outputs = [record.name for manifest in manifests.values() for record in manifest.outputs]
    if (draws or run) and not set(outputs) & set(_RESULTS):
        raise OutputError(
            f"{directory}: this folder holds no convergence appendix, so there are no numbers to "
            "recompute. Leave out the draws and the run record."
        )
    of_plan = {"plan": [plan] if plan else []}
    given = {"draws": list(draws), **of_plan, "run": [run] if run else []}
    checks = [
        check
        for name, manifest in manifests.items()
        for check in _check(directory, name, manifest, given if name == MANIFEST else of_plan)
    ]
    return list(dict.fromkeys([*checks, *unlisted(directory, [*manifests, *outputs])]))


def _check(directory: Path, name: str, manifest: Manifest, given: Given) -> Iterator[Check]:
    yield Check(Outcome.SAME, name)
    yield from check_outputs(directory, manifest)
    if not any(record.name in _RESULTS for record in manifest.outputs):
        yield from _check_inputs(manifest, given)[0]
    elif manifest.options.get("study") or manifest.options.get("model"):
        # Which files are the inputs follows from the plan and the run record.
        result = _recomputed(manifest, given)
        found: Given = given | {"draws": []}
        if not isinstance(result, Check):
            found = grouped((role, file.path) for role, file in result.inputs)
        yield from _check_inputs(manifest, found)[0]
        yield from _check_numbers(directory, manifest, result)
    else:
        checks, in_order = _check_inputs(manifest, given | {"draws": _draws_files(given["draws"])})
        yield from checks
        yield from _check_numbers(directory, manifest, _recomputed(manifest, in_order))


def _check_inputs(manifest: Manifest, given: Given) -> tuple[list[Check], Given]:
    """The checks, and the files given in the manifest's order."""
    checks, in_order = [], dict(given)
    for role in dict.fromkeys([*given, *(record.role for record in manifest.inputs)]):
        records = [record for record in manifest.inputs if record.role == role]
        # Draws that were handed over in memory have no hash, only numbers.
        if records or role != "draws":
            found, in_order[role] = check_inputs(role, given.get(role, []), records)
            checks += found
    return checks, in_order


def _draws_files(paths: list[Path]) -> list[Path]:
    try:
        return fit_files(paths) if paths else []
    except DrawsError:
        # A file that is damaged past recognition must still be named as different.
        if all(path.is_file() for path in paths):
            return paths
        raise


def _recomputed(manifest: Manifest, given: Given) -> Result | Check:
    """The result, or why there is none."""
    needed = {"draws", *(record.role for record in manifest.inputs)}
    wanted = {"draws": "DRAWS", "plan": "--plan", "run": "--run"}
    if missing := [flag for role, flag in wanted.items() if role in needed and not given[role]]:
        remark = f"give {' and '.join(missing)} to recompute them"
        return Check(Outcome.NOT_CHECKED, "the numbers", remark)
    options = manifest.options
    reading = Reading(options["warmup"], options["same_data"], options.get("object"))
    plan, run = (next(iter(given[role]), None) for role in ("plan", "run"))
    try:
        return judge(given["draws"], plan, run, options["blinded"], options.get("model"), reading)
    except ChainqualError as error:
        return Check(Outcome.DIFFERS, "the numbers", f"they can't be recomputed: {error}")


def _check_numbers(directory: Path, manifest: Manifest, result: Result | Check) -> Iterator[Check]:
    if isinstance(result, Check):
        yield result
        return
    release = manifest.software["chainqual"]
    for name in _RESULTS:
        if (directory / name).is_file():
            yield from check_numbers(name, (directory / name).read_bytes(), result, release)
    if manifest.build_hash != identity.build_hash():
        remark = f"another build wrote the output (chainqual {release})"
        yield Check(Outcome.NOT_CHECKED, "the build", remark)
