"""The three steps of `verify`: outputs, inputs, numbers."""

from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from chainqual import identity
from chainqual.assessment import assess
from chainqual.errors import ChainqualError, DrawsError, OutputError
from chainqual.readers import fit_files, read_draws
from chainqual.report.manifest import MANIFEST, DamagedManifestError, Manifest, read_manifest
from chainqual.verification.checks import Check, Outcome
from chainqual.verification.hashes import check_inputs, check_outputs
from chainqual.verification.numbers import check_numbers

_RESULTS = ("results.json", "results.csv")


def verify(
    directory: Path, draws: Sequence[Path] = (), plan: Path | None = None, run: Path | None = None
) -> list[Check]:
    """Check all that can be checked with the inputs given, and say what could not."""
    try:
        manifest = read_manifest(directory)
    except DamagedManifestError:
        remark = "changed since it was written, so nothing can be checked against it"
        return [Check(Outcome.DIFFERS, MANIFEST, remark)]
    has_results = any(record.name in _RESULTS for record in manifest.outputs)
    if draws and not has_results:
        raise OutputError(
            f"{directory}: this is the output of `{manifest.command}`, whose numbers `verify` "
            "does not recompute. Leave out the draws."
        )
    checks = [Check(Outcome.SAME, MANIFEST), *check_outputs(directory, manifest)]
    given = {
        "draws": _draws_files(draws),
        "plan": [plan] if plan else [],
        "run": [run] if run else [],
    }
    for role in dict.fromkeys([*given, *(record.role for record in manifest.inputs)]):
        records = [record for record in manifest.inputs if record.role == role]
        if role == "draws" and not records:
            continue  # they were handed over in memory, so only their numbers can be compared
        found, given[role] = check_inputs(role, given.get(role, []), records)
        checks += found
    if has_results:
        checks += _recompute(directory, manifest, given)
    return checks


def _draws_files(paths: Sequence[Path]) -> list[Path]:
    try:
        return fit_files(paths) if paths else []
    except DrawsError:
        # A file that is damaged past recognition must still be named as different.
        if all(path.is_file() for path in paths):
            return list(paths)
        raise


def _recompute(
    directory: Path, manifest: Manifest, given: Mapping[str, Sequence[Path]]
) -> Iterator[Check]:
    needed = {"draws", *(record.role for record in manifest.inputs)}
    wanted = {"draws": "DRAWS", "plan": "--plan", "run": "--run"}
    if missing := [flag for role, flag in wanted.items() if role in needed and not given[role]]:
        remark = f"give {' and '.join(missing)} to recompute them"
        yield Check(Outcome.NOT_CHECKED, "the numbers", remark)
        return
    options = manifest.options
    try:
        draws = read_draws(given["draws"], warmup=options["warmup"], same_data=options["same_data"])
        plan, run = (next(iter(given[role]), None) for role in ("plan", "run"))
        result = assess(draws, plan, run, blinded=options["blinded"])
    except ChainqualError as error:
        yield Check(Outcome.DIFFERS, "the numbers", f"they can't be recomputed: {error}")
        return
    for name in _RESULTS:
        if (directory / name).is_file():
            yield from check_numbers(name, (directory / name).read_bytes(), result)
    if manifest.build_hash != identity.build_hash():
        remark = f"another build wrote the output (chainqual {manifest.software['chainqual']})"
        yield Check(Outcome.NOT_CHECKED, "the build", remark)
