"""Mutation testing: switches on one fault at a time in trusted code, and prints those that no test catches.

    python -m benchmarks.faults --code verify/kernel/rates --tests tests/rates --ledger /tmp/faults.json

Each fault lives in a forked process. That runs the tests in which the fault would change a value, the quickest first,
until one fails. `harmless_faults.toml` lists the faults that can make no verdict wrong, each with the reason.
"""

import argparse
import gc
import importlib
import json
import multiprocessing
import os
import pkgutil
import resource
import signal
import sys
import tomllib
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path
from time import monotonic, process_time
from typing import Any

import pytest
from _pytest.runner import runtestprotocol

from benchmarks.planting import Finder, Switches

MOST_MEMORY = 4 << 30
HARMLESS = Path(__file__).with_name("harmless_faults.toml")


def forked(job: Callable[..., Iterator], *args: Any) -> list:
    """What the job yields in a process of its own, until it ends or dies."""
    receiver, sender = multiprocessing.Pipe(duplex=False)
    if not (pid := os.fork()):
        try:
            resource.setrlimit(resource.RLIMIT_DATA, (MOST_MEMORY, MOST_MEMORY))
            for each in job(*args):
                sender.send(each)
        finally:
            os._exit(0)
    sender.close()
    found = []
    with suppress(EOFError):
        while True:
            found.append(receiver.recv())
    os.waitpid(pid, 0)
    return found


def passes(test: pytest.Item, seconds: float) -> bool:
    signal.setitimer(signal.ITIMER_PROF, seconds)  # it kills the process
    return all(report.passed for report in runtestprotocol(test, log=False))


def harmless() -> dict[str, str]:
    groups = tomllib.loads(HARMLESS.read_text())
    return {f"{file}: {change}": reason for file, changes in groups.items() for change, reason in changes.items()}


class Campaign:
    """A pytest plugin that takes over once the tests are collected."""

    def __init__(self, switches: Switches, options: argparse.Namespace) -> None:
        self.switches, self.options = switches, options
        self.places = {fault.name: place for place, fault in enumerate(switches.faults)}
        known = json.loads(options.ledger.read_text()) if options.ledger and options.ledger.exists() else {}
        self.traces: dict[str, list | None] = known.get("traces", {})  # by test: its seconds, and the faults it feels
        self.caught: dict[str, str] = known.get("caught", {})  # by fault: the test that fails
        self.passed: dict[str, list[str]] = known.get("passed", {})

    def save(self) -> None:
        if self.options.ledger:
            self.options.ledger.write_text(
                json.dumps({"traces": self.traces, "caught": self.caught, "passed": self.passed})
            )

    def trace(self, test: pytest.Item) -> Iterator[list]:
        self.switches.felt.clear()
        start = process_time()
        if passes(test, self.options.slowest):
            yield [process_time() - start, [self.switches.faults[place].name for place in self.switches.felt]]

    def trial(self, fault: str, tests: list[pytest.Item]) -> Iterator[str]:
        """The tests that pass, up to the first that fails or hangs."""
        self.switches.on, start = self.places[fault], process_time()
        for test in tests:
            if not passes(test, 2 + 4 * self.traces[test.nodeid][0]):
                return
            yield test.nodeid
            if process_time() - start > self.options.patience:
                yield ""
                return

    def attempt(self, fault: str, tests: list[pytest.Item]) -> None:
        """Tests that have caught a fault in the same function go early, and the cases of one test take turns."""
        function = fault.split(": ")[:2]
        near = {test for other, test in self.caught.items() if other.split(": ")[:2] == function}
        turns: Counter[str] = Counter()

        def cost(test: pytest.Item) -> float:
            turns[family := test.nodeid.partition("[")[0]] += 1
            return (self.traces[test.nodeid][0] + 0.02) * turns[family] ** 0.5 / (8 if test.nodeid in near else 1)

        done = self.passed.setdefault(fault, [])
        if queue := [test for test in sorted(tests, key=cost) if test.nodeid not in done]:
            passed = forked(self.trial, fault, queue)
            done += filter(None, passed)
            if "" not in passed and len(passed) < len(queue):
                self.caught[fault] = queue[len(passed)].nodeid

    def pytest_runtestloop(self, session: pytest.Session) -> bool:
        warm_up()
        deadline, feeling = monotonic() + self.options.seconds, {name: [] for name in self.places}
        for count, test in enumerate(session.items):
            if test.nodeid not in self.traces and monotonic() < deadline:
                self.traces[test.nodeid] = next(iter(forked(self.trace, test)), None)
                if count % 100 == 0:
                    self.save()
        traced = [test for test in session.items if self.traces.get(test.nodeid)]
        print(f"\n{len(traced)} of {len(session.items)} tests pass in time as the code stands", flush=True)
        for test in sorted(traced, key=lambda test: self.traces[test.nodeid][0]):
            for name in self.traces[test.nodeid][1]:
                feeling.get(name, []).append(test)
        excused, counts = harmless(), Counter()
        for count, (name, line) in enumerate(self.switches.faults):
            if self.options.only not in name:
                continue
            if name not in self.caught and name not in excused and monotonic() < deadline:
                self.attempt(name, feeling[name])
                if count % 50 == 0:
                    self.save()
            left = {test.nodeid for test in feeling[name]}.difference(self.passed.get(name, ()))
            fate = "unfinished" if left else "survived" if feeling[name] else "unfelt"
            counts[fate := "caught" if name in self.caught else "harmless" if name in excused else fate] += 1
            if fate not in ("caught", "harmless"):
                print(f"{fate}: line {line}: {name}", flush=True)
        self.save()
        print(f"{counts.total()} faults: {dict(counts)}")
        return True


def warm_up() -> None:
    """Does once what every process would do, and empties the caches that would hide a fault."""
    for package in ("verify.prover", "verify.search", "verify.checker", "verify.derive"):
        for module in pkgutil.walk_packages(importlib.import_module(package).__path__, f"{package}."):
            importlib.import_module(module.name)
    importlib.import_module("verify.language.reading").read_expression("x > 0 or x < 1")
    for name in [name for name in sys.modules if name.startswith(("verify.kernel", "verify.evaluate"))]:
        for each in vars(sys.modules[name]).values():
            if hasattr(each, "cache_clear") and each.cache_parameters()["maxsize"]:
                each.cache_clear()
    gc.collect()
    gc.freeze()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--code", nargs="+", type=Path, required=True, help="files or folders, from the project's root")
    parser.add_argument("--tests", nargs="+", required=True)
    parser.add_argument("--only", default="", help="a part of the names of the faults to try")
    parser.add_argument("--seconds", type=float, default=3600, help="how long to go on")
    parser.add_argument("--patience", type=float, default=20, help="seconds of tests for each fault")
    parser.add_argument("--slowest", type=float, default=5, help="a test that takes more seconds is left out")
    parser.add_argument("--ledger", type=Path, help="keeps the results, so that a later run does only what is left")
    options = parser.parse_args()
    found = (file for path in options.code for file in (sorted(path.rglob("[!_]*.py")) if path.is_dir() else [path]))
    switches = Switches()
    sys.meta_path.insert(0, Finder([file for file in found if not file.name.startswith("batch")], switches))
    flags = ["-qq", "-s", "--tb=no", "--assert=plain", "-p", "no:cacheprovider"]
    pytest.main([*flags, *options.tests], [Campaign(switches, options)])


if __name__ == "__main__":
    main()
