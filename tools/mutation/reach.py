"""Which cases run which lines, and so which are worth trying on a mutant, in what order."""

import functools
import io
import sys
from collections import Counter, defaultdict

import coverage

from .suite import forget_package, import_again


class Reach:
    def __init__(self, paths):
        self.coverage = coverage.Coverage(data_file=None, branch=True, source=["src"])
        self.coverage.set_option("run:source_pkgs", [])
        self.paths = [str(path) for path in paths]
        self.kills = defaultdict(Counter)
        self.coverage.start()

    def measure(self, suite):
        def before_each(case):
            _empty_caches()
            self.coverage.switch_context(case.name)

        suite.run_unmutated(before_each)
        self.coverage.stop()
        # Again, for their true times, and to show that importing afresh fails no case by itself.
        forget_package()
        suite.run_unmutated(import_again)
        _empty_caches()
        data = self.coverage.get_data()
        self.by_line = {path: data.contexts_by_lineno(path) for path in self.paths}
        self.cases = suite.cases

    def branch_coverage(self):
        """The percentage, and a table of what is missed."""
        table = io.StringIO()
        return self.coverage.report(self.paths, file=table), table.getvalue()

    def cases_for(self, mutant, first=None):
        """The cases that run the mutant's statement, the likeliest to kill it soon first."""
        by_line = self.by_line[str(mutant.path)]
        lines = mutant.lines if mutant.in_function else by_line
        reaching = {name for line in lines for name in by_line.get(line, ())}

        def promise(case):
            kills = self.kills[mutant.place][case.name] + self.kills[mutant.module][case.name] / 10
            return case.name == first, case.name in reaching, (kills + 0.1) / case.seconds

        cases = [case for case in self.cases if case.name in reaching or not mutant.in_function]
        return sorted(cases, key=promise, reverse=True)

    def learn(self, mutant, killer):
        self.kills[mutant.place][killer] += 1
        self.kills[mutant.module][killer] += 1


def within(seconds, cases):
    """As many of the cases as fit in that time, the earlier ones first."""
    for case in cases:
        if case.seconds <= seconds:
            seconds -= case.seconds
            yield case


def _empty_caches():
    """A cached result would hide a line from the next case, and a mutant from all."""
    for name, module in list(sys.modules.items()):
        if name.startswith("chainqual."):
            for value in vars(module).values():
                if isinstance(value, functools._lru_cache_wrapper):
                    value.cache_clear()
