"""Try each mutant against the cases, in a forked process that ends at the first failure."""

import gc
import mmap
import os
import resource
import signal
import sys
import traceback
from collections import defaultdict
from dataclasses import dataclass
from enum import IntEnum
from importlib import import_module
from importlib.machinery import SourceFileLoader
from types import CodeType, FunctionType

from .suite import Case, SuiteError, forget_package, import_again

_MEMORY_BYTES = 8 * 2**30
_SPARE_SECONDS, _SLOWDOWN = 3, 10  # a case may take this much CPU time, beyond its usual


class Fate(IntEnum):
    """The exit status of a trial."""

    SURVIVED = 10
    FAILED = 11
    TIMED_OUT = -signal.SIGPROF


@dataclass(frozen=True)
class Outcome:
    fate: Fate
    case: Case | None  # the one that ended the trial


class Trials:
    def __init__(self, suite, workers):
        self.suite, self.workers = suite, workers
        self.functions = defaultdict(list)
        for function in gc.get_objects():
            if type(function) is FunctionType:
                code = function.__code__
                self.functions[code.co_filename, code.co_qualname].append(function)
        gc.freeze()  # or each fork would copy all memory as its collector ran

    def run(self, mutants, cases_for):
        """Yield each mutant with its outcome, as they finish."""
        running = {}
        for mutant in mutants:
            if len(running) == self.workers:
                yield _finished(running)
            cases, reached = cases_for(mutant), memoryview(mmap.mmap(-1, 4)).cast("i")
            running[self._start(mutant, cases, reached)] = mutant, cases, reached
        while running:
            yield _finished(running)

    def _start(self, mutant, cases, reached):
        sys.stdout.flush()
        if process := os.fork():
            return process
        try:
            os._exit(self._trial(mutant, cases, reached))
        except BaseException:
            traceback.print_exc()
            os._exit(1)

    def _trial(self, mutant, cases, reached):
        resource.setrlimit(resource.RLIMIT_AS, (_MEMORY_BYTES, _MEMORY_BYTES))
        code = compile(mutant.source(), mutant.path, "exec")
        if mutant.in_function:
            self._replace_function(mutant, code)
        else:
            _replace_module(mutant, code)
        for reached[0], case in enumerate(cases):
            signal.setitimer(signal.ITIMER_PROF, _SPARE_SECONDS + _SLOWDOWN * case.seconds)
            if not ((mutant.in_function or _imports(mutant, case)) and self.suite.passes(case)):
                return Fate.FAILED
        return Fate.SURVIVED

    def _replace_function(self, mutant, code):
        """Much quicker than importing the package again."""
        for name in mutant.owner.split("."):
            code = [c for c in code.co_consts if type(c) is CodeType and c.co_name == name][-1]
        functions = self.functions[str(mutant.path), mutant.owner]
        if not functions:
            raise LookupError(f"{mutant.place} is not loaded.")
        for function in functions:
            function.__code__ = code


def _replace_module(mutant, code):
    forget_package()
    usual = SourceFileLoader.get_code
    SourceFileLoader.get_code = lambda loader, name: (
        code if loader.path == str(mutant.path) else usual(loader, name)
    )


def _imports(mutant, case):
    try:
        import_module(f"chainqual.{mutant.module}")
        import_again(case)
    except Exception:
        return False
    return True


def _finished(running):
    process, status = os.wait()
    mutant, cases, reached = running.pop(process)
    try:
        fate = Fate(os.waitstatus_to_exitcode(status))
    except ValueError:
        raise SuiteError(f"The trial of {mutant.key} broke down.") from None
    return mutant, Outcome(fate, None if fate is Fate.SURVIVED else cases[reached[0]])
