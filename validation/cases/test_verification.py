"""Verification.

`verify` ties a folder of outputs to its manifest, its inputs and a fresh calculation.
"""

import csv
import hashlib
import json
import re
import shutil
from functools import partial

import chainqual as cq
from chainqual.documents.results import results_csv, results_json
from chainqual.writers.folder import OutputFolder

from .. import studies
from ..evidence import Family, Source
from ..sampler_files import lines, placed, stan_text, write
from ..studies import command, healthy, write_table

family = Family("VER", position=710)
SPEC = Source.SPECIFICATION
NOT_COMPARED = "problems advice notes caveat reason input file label unused format"


def filed(folder, falsify=lambda results: None):
    """Write results and their manifest, and return the command that verifies them."""
    draws = write_table(folder / "draws.csv", {"a": healthy(draws=200)})
    plan = folder / "plan.toml"
    rule = 'success = { when = "> 1", probability = 0.9 }'
    plan.write_text(studies.HEAD + studies.estimand("exp(a)", rule))
    result = cq.assess(draws, plan)
    results = json.loads(results_json(result))
    falsify(results)
    OutputFolder(folder / "out", "report", overwrite=True).write(
        {"results.json": json.dumps(results).encode(), "results.csv": results_csv(result)},
        {"warmup": None, "same_data": False, "blinded": False},
        [("draws", result.source.inputs[0]), ("plan", result.plan.file)],
    )
    return "verify", folder / "out", draws, "--plan", plan


def outcome(result):
    """The exit status, and the subject of each line that reports a difference."""
    differing = [line for line in result.stdout.splitlines() if line.startswith("differs")]
    return result.exit_code, sorted({line.split()[1].removesuffix(":") for line in differing})


@family.oq(1, "DOC-06")
def test_a_changed_file_is_named(record, tmp_path):
    """One changed byte of any file is detected and named.

    Objective: `verify` exits with 0 for untouched files, and otherwise with 1.
    Input: results, manifest, draws and plan, with the last digit 9 of one made an 8.
    """
    arguments = filed(tmp_path)
    untouched = command(*arguments)
    record.equal("Untouched: status, files", outcome(untouched), [0, []], source=SPEC)
    record.contains("Its last line", untouched.stdout.splitlines()[-1], "Verified.", source=SPEC)
    for name in (
        "out/results.csv",
        "out/results.json",
        "out/manifest.json",
        "draws.csv",
        "plan.toml",
    ):
        path = tmp_path / name
        original = path.read_bytes()
        path.write_bytes(b"8".join(original.rsplit(b"9", 1)))
        status, named = outcome(command(*arguments))
        record.equal(
            f"{path.name}: status, named", [status, path.name in named], [1, True], source=SPEC
        )
        path.write_bytes(original)
    last_lines = command(*arguments[:2]).stdout.splitlines()[-3:]
    record.contains("Without inputs", " ".join(last_lines), "give DRAWS and --plan", source=SPEC)


@family.oq(2, "DOC-06")
def test_numbers_are_recomputed(record, tmp_path):
    """A wrong result is detected even if the manifest matches it.

    Objective: numbers must agree to a relative 1e-8, and statuses exactly.
    Input: results.json altered before its manifest was written.
    """

    def scaled(key, factor):
        return lambda results: results["quantities"][1].update(
            {key: results["quantities"][1][key] * factor}
        )

    changes = {
        "Tail ESS × (1 + 1e-10)": (scaled("ess_tail", 1 + 1e-10), [0, []]),
        "Tail ESS × (1 + 1e-7)": (scaled("ess_tail", 1 + 1e-7), [1, ["results.json"]]),
        "R-hat × (1 + 1e-7)": (scaled("rhat", 1 + 1e-7), [1, ["results.json"]]),
        "Another status": (lambda results: results.update(status="x"), [1, ["results.json"]]),
        "A finding left out": (lambda results: results["findings"].pop(), [1, ["results.json"]]),
    }
    for name, (falsify, expected) in changes.items():
        record.equal(name, outcome(command(*filed(tmp_path, falsify))), expected, source=SPEC)


def sign(folder, change=lambda manifest: None):
    """Make the manifest match the files again, as anyone who can alter them could."""
    manifest = json.loads((folder / "manifest.json").read_bytes())
    for file in manifest["outputs"]:
        file["sha256"] = hashlib.sha256((folder / file["name"]).read_bytes()).hexdigest()
    change(manifest)
    content = json.dumps(manifest | {"manifest_sha256": "0" * 64}).encode()
    signed = content.replace(b"0" * 64, hashlib.sha256(content).hexdigest().encode())
    (folder / "manifest.json").write_bytes(signed)


def file_results(folder, *arguments, **options):
    """As `report` does, without the documents."""
    result = cq.assess(*arguments, **options)
    files = {"results.json": results_json(result), "results.csv": results_csv(result)}
    options = result.options | {"blinded": result.blinded}
    OutputFolder(folder, "report", overwrite=True).write(files, options, result.inputs)
    return json.loads(files["results.json"])


def differences(run):
    """The exit status, and how many values are said to differ."""
    more = re.findall(r"and ([\d,]+) more value", run.stdout)
    shown = sum(line.startswith("differs") for line in run.stdout.splitlines()) - len(more)
    return [run.exit_code, shown + sum(int(number.replace(",", "")) for number in more)]


def tolerance(key, row, value):
    """As docs/commands.md states it, for a fit of 80 draws."""
    absolute = 1e-8 * bool(re.fullmatch(r"geweke|z|pareto_k|p_value|lag_\d+", key))
    if key in ("mean", "median", "q2.5", "q97.5", "lower", "upper"):
        absolute = 1e-8 * float(row["sd"])
    statistic = row["criterion"] if key == "observed" else key
    if statistic in ("rhat", "rhat_folded") and row["kind"] == "estimand":
        absolute = 0.25 / 80
    return max(1e-8 * abs(value), absolute)


def moved(share, key, row, value):
    return value + share * tolerance(key, row, value) if isinstance(value, float) else value


def other(key, row, value):
    match value:
        case bool():
            return not value
        case int():
            return value + 1
        case None | "":
            return 1
    return value if isinstance(value, float) else f"{value}x"


def altered(value, alter, changed, key="", row=None):
    """With each value but the words passed through `alter`, and added to `changed`."""
    if key in NOT_COMPARED.split():
        return value
    if isinstance(value, dict):
        return {name: altered(item, alter, changed, name, value) for name, item in value.items()}
    if isinstance(value, list):
        return [altered(item, alter, changed, key, row) for item in value]
    changed.append((new := alter(key, row, value)) != value)
    return new


@family.oq(3, "DOC-06")
def test_every_value_is_compared(record, tmp_path):
    """Every number, name and status of both files is compared, each with its own tolerance.

    Objective: none is said to differ at 0.8 of its tolerance, and every one at 1.25 times it.
    Input: the results of a fit with a rule, a comparison, a deviation and further tables, altered
    all at once under a manifest that matches.
    """
    x = healthy(chains=2, draws=40)
    draws = write_table(tmp_path / "draws.csv", {"a": 30 * (x - x.mean()), "b": x[::-1] ** 2})
    tables = [studies.HEAD, "[reporting]\nsupplementary = ['geweke', 'autocorrelation']"]
    tables += ["[sampling]\nchains = 3", studies.estimand("a > b", id="above")]
    tables += [studies.estimand("a / 7", 'success = { when = "> 1", probability = 0.9 }')]
    plan, out = write(tmp_path / "plan.toml", "\n".join(tables)), tmp_path / "out"
    stored = file_results(out, draws, plan)
    rows = list(csv.DictReader((out / "results.csv").read_text().splitlines()))
    numeric = [{k: float(v) if re.match(r"-?\d", v) else v for k, v in row.items()} for row in rows]

    with record.each("Exit status, and values that differ", source=SPEC) as each:
        for name, alter, counts in (
            ("Within", partial(moved, 0.8), 0),
            ("Above", partial(moved, 1.25), 1),
            ("Below", partial(moved, -1.25), 1),
            ("Counts, names and statuses", other, 1),
        ):
            changed = []
            write(out / "results.json", json.dumps(altered(stored, alter, changed)))
            write(
                out / "results.csv",
                lines([rows[0], *(r.values() for r in altered(numeric, alter, changed))]),
            )
            sign(out)
            run = command("verify", out, draws, "--plan", plan)
            each.equal(name, differences(run), [counts, counts * sum(changed)])
            each.equal(f"{name}: over 50 were altered", sum(changed) > 50, True)


@family.oq(4, "DOC-06")
def test_inputs_and_options(record, tmp_path):
    """The inputs are known by their content, and are read with the options that were used.

    Objective: renamed or reordered files verify; one that is changed, missing or extra does not,
    even where no number changes; and what was not recomputed is never called verified outright.
    Input: fits read with --warmup, --same-data, --object, --model and --blinded; and a study.
    """
    out, x = tmp_path / "out", placed(draws=14)
    chains = [
        write(tmp_path / f"c{n}.csv", stan_text(x[n].tolist(), data=f"{n}.json", id=n))
        for n in (0, 1)
    ]
    (tmp_path / "fits").mkdir()
    table = write_table(tmp_path / "fits" / "a.csv", {"b": x[..., 0]})
    write_table(tmp_path / "fits" / "b.csv", {"b": x[..., 1]})
    plan = write(
        tmp_path / "plan.toml", f"{studies.HEAD}[[models]]\nid = 'a'\n[[models]]\nid = 'b'"
    )
    run = write(tmp_path / "run.toml", "format = 1\nfits.a.code = 'a.jags'")
    code, workspace = (
        write(tmp_path / "a.jags", "model"),
        studies.DATA / "r_fits" / "two_fits.RData",
    )
    records = ["--plan", plan, "--run", run]

    def verdict(*arguments):
        done = command("verify", out, *arguments)
        return [*outcome(done), done.stdout.endswith("Verified.\n")]

    whole, partly = [0, [], True], [0, [], False]
    with record.each(
        "Exit status, files that differ, and whether wholly verified", source=SPEC
    ) as each:
        for draws, options, given in (
            (table, {"warmup": 2}, []),
            (table, {"blinded": True}, []),
            (workspace, {"object": "results$primary"}, []),
            (table, {"plan": plan, "run": run, "model": "a"}, records),
            (table.parent, {"plan": plan, "run": run, "warmup": 1, "same_data": True}, records),
        ):
            file_results(out, draws, **options)
            each.equal(", ".join(options), verdict(draws, *given), whole)
        each.equal("Without the run record", verdict(table.parent, *records[:2]), partly)
        for path in (run, plan, code, table):
            content = path.read_bytes()
            path.write_bytes(content + b"\n")
            named = [path.name, *["results.json"] * (path == code)]  # which holds the code's hash
            each.equal(path.name, verdict(table.parent, *records), [1, named, False])
            path.write_bytes(content)

        file_results(out, chains[::-1], same_data=True)
        each.equal("In another order", verdict(*chains), whole)
        chains[0] = chains[0].rename(tmp_path / "renamed.csv")
        each.equal("Renamed", verdict(*chains), whole)
        each.equal("No draws", verdict(), partly)
        each.contains("One chain", verdict(chains[0])[1], "c1.csv", "results.json", "results.csv")
        each.contains(
            "An extra plan", verdict(*chains, "--plan", write(plan, studies.HEAD))[1], "plan.toml"
        )
        copy = write(tmp_path / "copy.csv", chains[0].read_text())
        each.contains("An extra chain", verdict(*chains, copy)[1], "copy.csv")
        each.contains(
            "Unreadable",
            verdict(chains[0], write(tmp_path / "0" / "c1.csv", ""))[1],
            "c1.csv",
            "the",
        )
        sign(out, lambda manifest: manifest.update(build_hash="1" * 64))
        each.equal("Another build", verdict(*chains), partly)
        file_results(out, chains, same_data=True)
        write(out / "notes.txt", "")
        each.equal("An unlisted file", verdict(*chains), partly)
        for name, content in (
            ("results.json", "["),
            ("results.csv", "mean\nx\n"),
            ("results.csv", ""),
        ):
            original = (out / name).read_text()
            sign(write(out / name, content).parent)
            each.equal(f"A damaged {name}", verdict(*chains), [1, [name], False])
            write(out / name, original)
        (out / "results.csv").unlink()
        each.equal("A missing output", verdict(), [1, ["results.csv"], False])

        out, inputs = tmp_path / "both", [("plan", cq.read_plan(plan).file)]
        each.equal("No manifest", command("verify", tmp_path).exit_code, 2)
        OutputFolder(out, "plan").write({"sap.pdf": b"1"}, {}, inputs)
        each.equal("A SAP appendix", verdict("--plan", plan), whole)
        each.equal("With draws", command("verify", out, table).exit_code, 2)
        file_results(out, table, write(plan, f"{studies.HEAD}# Amended"))
        write(out / "sap.pdf", "2")
        each.equal("Both", verdict(table, "--plan", plan), [1, ["plan.toml", "sap.pdf"], False])


@family.pq(5, "DOC-06")
def test_the_first_release(record, tmp_path):
    """A folder that release 0.1.0 wrote still verifies, and only if it is right.

    Objective: what that release stored is compared, and results of a later format are refused.
    Input: its results for a plan that uses every key of format 1, open and blinded; then with one
    value altered.
    """
    folder = shutil.copytree(studies.DATA / "release-0.1.0", tmp_path / "filed")
    out, stored = folder / "output", (folder / "output" / "results.json").read_bytes()
    arguments = [
        out,
        folder / "draws.csv",
        "--plan",
        folder / "plan.toml",
        "--run",
        folder / "run.toml",
    ]

    def row(results, key, **where):
        return next(row for row in results[key] if where.items() <= row.items())

    changes = [
        (lambda r: None, [0, 0]),
        (lambda r: row(r, "findings", criterion="duplicate_chains").update(status="x"), [1, 1]),
        (lambda r: row(r, "findings", criterion="stuck_chain").update(observed=9), [1, 1]),
        (lambda r: row(r, "settings", setting="warmup").update(actual=9), [1, 1]),
        (lambda r: row(r, "posteriors").update(lower=9), [1, 1]),
        (
            lambda r: r["findings"].pop(),
            [1, 1],
        ),
        (lambda r: r.update(format=2), [2, 0]),
    ]
    with record.each("Exit status, and values that differ", source=SPEC) as each:
        for number, (change, expected) in enumerate(changes, 1):
            change(results := json.loads(stored))
            sign(write(out / "results.json", json.dumps(results)).parent)
            each.equal(f"Change {number}", differences(command("verify", *arguments)), expected)
        sign(write(out / "results.json", stored.decode()).parent)
        # Four quantities have 17 numbers each in the file, and the constant has 7.
        each.contains("Counted", command("verify", *arguments).stdout, "results.csv: 75 numbers")

        for name in ("results.json", "results.csv"):
            shutil.copy(folder / "blinded" / name, out)
        sign(out, lambda manifest: manifest["options"].update(blinded=True))
        each.equal("Blinded", differences(command("verify", *arguments)), [0, 0])
        results = json.loads((out / "results.json").read_bytes())
        results["quantities"][0]["rhat_bulk"] += 1e-6
        sign(write(out / "results.json", json.dumps(results)).parent)
        each.equal("Blinded, and altered", differences(command("verify", *arguments)), [1, 1])


@family.oq(6, "DOC-06", "STU-03", "BLD-01")
def test_every_part_of_a_study(record, tmp_path):
    """Each imputation's file and each value of a study is compared, and a blinded one stays blind.

    Objective: files of one name are told apart by their folders; the tolerance on R-hat is that of
    the smallest fit; no recomputed value of a blinded folder is printed.
    Input: a grid of two models of 80 and 160 draws, and a model of two imputations.
    """
    names = ("w1/d.csv", "w2/d.csv", "mi/1/d.csv", "mi/2/d.csv")
    for seed, name in enumerate(names):
        x = 9 * (seed % 2) + healthy(seed, 2, 80 if seed == 1 else 40)
        write_table(write(tmp_path / "fits" / name, ""), {"b": x})
    models = (
        "[[models]]\nid = 'w{w}'\nfor_each.w = [1, 2]\n[[models]]\nid = 'mi'\nimputations = 2\n"
    )
    rule = "model = ['w{w}', 'mi']\nsuccess = { when = '> 4', probability = 0.6 }"
    plan = write(tmp_path / "plan.toml", studies.HEAD + models + studies.estimand("b", rule))
    out, fits = tmp_path / "out", tmp_path / "fits"
    with record.each("Exit status, and what differs", source=SPEC) as each:
        stored = file_results(out, fits, plan)
        listed = [
            file["name"] for file in json.loads((out / "manifest.json").read_bytes())["inputs"]
        ]
        each.equal("Inputs", sorted(listed), sorted([*names, "plan.toml"]))
        for alter, counts in ((partial(moved, 0.8), 0), (partial(moved, 1.25), 1), (other, 1)):
            changed = []
            sign(write(out / "results.json", json.dumps(altered(stored, alter, changed))).parent)
            run = command("verify", out, fits, "--plan", plan)
            each.equal("Values", differences(run), [counts, counts * sum(changed)])
        stored["fits"].append(stored["fits"][0])
        sign(write(out / "results.json", json.dumps(stored)).parent)
        each.equal(
            "A fit too many", differences(command("verify", out, fits, "--plan", plan)), [1, 1]
        )
        file_results(out, fits, plan, blinded=True)
        write_table(fits / names[3], {"b": healthy(9, 2, 40)})
        run = command("verify", out, fits, "--plan", plan)
        each.equal("The last imputation", outcome(run), [1, [names[3], "results.json"]])
        each.equal("Values given away", re.findall(r"recomputed [^:\n]*\d", run.stdout), [])
