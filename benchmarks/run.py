"""Time chainqual beside its peers, on Linux, and print a Markdown table.

    python benchmarks/run.py PEERS_FOLDER [ROW ...]

Run it with the Python that has chainqual, on an otherwise idle machine. A time is the median wall
time of the repeats; scaling and batch run once. A ratio is the fastest peer's time divided by
chainqual's, on all cores and on one. Draws are 4 chains of 1,000 unless stated. Peers missing from
the folder are installed there, with pip or micromamba.
"""

import argparse
import statistics
import sys
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import formats
import workloads
from peers import Peers
from timing import (
    CHAINQUAL,
    Command,
    Line,
    Lines,
    compile_chainqual,
    duration,
    execute,
    on_one_core,
    print_table,
    wall_time,
)

WORKERS = Path(__file__).parent / "workers"
HEADINGS = ("Work", "chainqual", "On one core", "Peers", "Result", "On one core", "Target")
LIBRARIES = ("arviz-stats", "arviz", "posterior")


@dataclass(frozen=True)
class Bench:
    peers: Peers
    repeats: int
    scratch: Path

    def in_memory(
        self, task: str, draws: workloads.Draws, layout: str, peers: Sequence[str] = LIBRARIES
    ) -> dict[str, float]:
        """Each library's seconds for a task on an array, without imports or reading."""
        path = self.scratch / "draws.bin"
        draws.tofile(path)
        rest: Command = [task, path, len(draws), self.repeats, layout]
        commands = ours([sys.executable, WORKERS / "in_memory.py", "chainqual", *rest])
        for name in peers:
            script = WORKERS / ("in_memory.R" if name == "posterior" else "in_memory.py")
            commands[name] = [self.peers.program(name), script, name, *rest]
        return {name: statistics.median(numbers(command)) for name, command in commands.items()}

    def processes(self, **commands: Command) -> dict[str, float]:
        """Each command's seconds from start to exit. They take turns, after a round to warm up."""
        rounds = [
            {name: wall_time(command) for name, command in commands.items()}
            for _ in range(1 + self.repeats)
        ]
        return {name: statistics.median(times[name] for times in rounds[1:]) for name in commands}


def numbers(command: Command) -> list[float]:
    return [float(word) for word in execute(command).split()]


def ours(command: Command) -> dict[str, Command]:
    return {"chainqual": command, "one_core": on_one_core(command)}


def compared(work: str, times: dict[str, float], target: str) -> Line:
    own = times.pop("chainqual"), times.pop("one_core")
    peers = "; ".join(f"{name} {duration(seconds)}" for name, seconds in times.items())
    ratios = (f"{min(times.values()) / seconds:.2f}×" for seconds in own)
    return work, *map(duration, own), peers, *ratios, target


def many_variables(task: str, target: str, bench: Bench) -> Lines:
    times = bench.in_memory(task, workloads.draws(1000), "C order")
    yield compared(f"`{task}`, 1,000 variables", times, target)


def never_slower(
    work: str, bench: Bench, variables: int = 100, layout: str = "C order", **options
) -> Lines:
    draws = workloads.draws(variables, **options)
    for task in ("rhat", "summary"):
        yield compared(f"`{task}`, {work}", bench.in_memory(task, draws, layout), "≥ 1×")


def layouts(bench: Bench) -> Lines:
    for layout in ("Fortran order", "variable first", "strided"):
        yield from never_slower(f"100 variables, {layout}", bench, layout=layout)


def stan_files(bench: Bench, variables: int) -> list[Path]:
    return sorted(formats.write_stan(workloads.draws(variables), bench.scratch).iterdir())


def check(variables: int, target: str, bench: Bench) -> Lines:
    files = stan_files(bench, variables)
    times = bench.processes(
        **ours([CHAINQUAL, "check", *files]),
        stansummary=[bench.peers.program("cmdstan"), *files],
    )
    yield compared(f"`check`, whole process, {variables:,} variables", times, target)


def small_check(bench: Bench) -> Lines:
    times = replace(bench, repeats=3 * bench.repeats).processes(
        **ours([CHAINQUAL, "check", *stan_files(bench, 20)]),
        numpy=[sys.executable, "-c", "import numpy"],
    )
    own, unit = (times["chainqual"], times["one_core"]), times["numpy"]
    work = "`check`, whole process, 20 variables, in imports of NumPy"
    units = (f"{seconds / unit:.2f}" for seconds in own)
    yield work, *map(duration, own), f"`import numpy` {duration(unit)}", *units, "≤ 4.5"


def report(bench: Bench) -> Lines:
    files = stan_files(bench, 200)
    plan = workloads.write_plan(bench.scratch / "plan.toml", 10)
    output, script = bench.scratch / "appendix", WORKERS / "arviz_report.py"
    times = bench.processes(
        **ours([CHAINQUAL, "report", *files, "--plan", plan, "-o", output, "--overwrite"]),
        arviz=[bench.peers.program("arviz"), script, bench.scratch / "arviz.pdf", 10, *files],
    )
    yield compared("`report`, whole process, 10 estimands and 200 parameters", times, "≥ 1.5×")


def scaling(bench: Bench) -> Lines:
    for variables in (1000, 10_000, 100_000):
        seconds, extra = numbers([sys.executable, WORKERS / "scaling.py", variables])
        result = (
            f"{duration(seconds / variables)} a variable; {extra / 1e9:.2f} GB beyond the input"
        )
        yield alone(f"`summary`, {variables:,} variables", seconds, result, "linear; ≤ 0.5 GB")


def alone(work: str, seconds: float, result: str, target: str) -> Line:
    return work, duration(seconds), "", "", result, "", target


def start_up(bench: Bench) -> Lines:
    times = bench.processes(chainqual=[CHAINQUAL, "--help"])
    yield alone("`--help`, whole process", times["chainqual"], "", "≤ 0.3 s")


def batch_command(fits: int, bench: Bench) -> Command:
    """Without the output folder, since a second run into the same one would resume the first."""
    workloads.write_many_fits(bench.scratch, fits, formats.write_stan)
    plan = workloads.write_plan(bench.scratch / "plan.toml", 1)
    return [CHAINQUAL, "batch", bench.scratch / "fit_*", "--plan", plan, "-o"]


def batch(bench: Bench, fits: int = 1000) -> Lines:
    """The peer reads, judges and writes nothing: its time is that of one summary, for each fit."""
    commands = ours(batch_command(fits, bench))
    times = {name: wall_time([*each, bench.scratch / name]) for name, each in commands.items()}
    one_fit = bench.in_memory("summary", workloads.draws(20), "C order", ["arviz-stats"])
    times["arviz-stats' arithmetic"] = fits * one_fit["arviz-stats"]
    yield compared(f"`batch`, {fits:,} fits of 20 variables", times, "≥ 4×")


def batch_memory(bench: Bench, fits: int = 10_000) -> Lines:
    command = [*batch_command(fits, bench), bench.scratch / "batch"]
    seconds, peak = numbers([sys.executable, WORKERS / "peak_memory.py", *command])
    result = f"{peak / 1e9:.2f} GB in the largest process"
    yield alone(f"`batch`, {fits:,} fits of 20 variables", seconds, result, "≤ 0.5 GB")


ROWS: dict[str, Callable[[Bench], Lines]] = {
    "rhat": partial(many_variables, "rhat", "≥ 15×; 12× on one core"),
    "summary": partial(many_variables, "summary", "≥ 20×; 14× on one core"),
    "check": partial(check, 1000, "≥ 4×"),
    "check-small": small_check,
    "report": report,
    "batch": batch,
    "check-large": partial(check, 10_000, "≥ 6×"),
    "single": partial(never_slower, "one variable", variables=1),
    "ties": partial(never_slower, "100 variables with ties", kind="tied"),
    "binary": partial(never_slower, "100 variables of 0/1 draws", kind="0/1"),
    "slow": partial(never_slower, "100 AR(0.99) variables", kind="AR(0.99)"),
    "long": partial(never_slower, "4 × 1,000,000 draws", variables=1, length=1_000_000),
    "layouts": layouts,
    "scaling": scaling,
    "help": start_up,
    "batch-large": batch_memory,
}


def measure(rows: Sequence[str], peers: Peers, repeats: int) -> Lines:
    for name in rows:
        with TemporaryDirectory() as scratch:
            yield from ROWS[name](Bench(peers, repeats, Path(scratch)))


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("folder", type=Path, help="where the peers are, or are to be installed")
    parser.add_argument("rows", nargs="*", help=f"default: all of {', '.join(ROWS)}")
    parser.add_argument("--repeats", type=int, default=3)
    parser.add_argument("--python", default=sys.executable, help="for the peers' environments")
    arguments = parser.parse_intermixed_args()
    if unknown := set(arguments.rows) - set(ROWS):
        parser.error(f"unknown rows: {', '.join(sorted(unknown))}")
    peers = Peers(arguments.folder.resolve(), arguments.python)
    compile_chainqual()
    print_table(HEADINGS, measure(arguments.rows or list(ROWS), peers, arguments.repeats))


if __name__ == "__main__":
    main()
