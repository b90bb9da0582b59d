"""`verify check` and `verify audit`, and the course of a run, which the other commands share."""

from __future__ import annotations

from argparse import Namespace
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Self

from verify import jobs
from verify.cli import BAD_INPUT, FAILED, PASSED
from verify.cli.messages import complain, print_json
from verify.language.claims import Claim, Document, Place
from verify.language.errors import InputError
from verify.loading import Loaded, load
from verify.output.cautions import Caution, cautions, nothing_in
from verify.output.records import run_record
from verify.output.refusals import refusal
from verify.output.text import Line, result_lines, summary_line
from verify.results import Result
from verify.runner.pool import Pool
from verify.runner.runs import Runner
from verify.settings import options_from

if TYPE_CHECKING:
    from verify.output.terminal import Terminal

_FEW_CLAIMS = 3  # a run of no more has room to say how each was proved


def check(arguments: Namespace, job: str = jobs.CHECK_AND_REPAIR) -> int:
    with Run(arguments) as run:
        return run.finish(run.show(run.check(run.read().claims, job)))


def audit(arguments: Namespace) -> int:
    return check(arguments, jobs.AUDIT)


class Run:
    """The first worker warms up from the start, while the files are read."""

    def __init__(self, arguments: Namespace) -> None:
        self.arguments = arguments
        self.options = options_from(arguments.timeout, arguments.effort, arguments.seed, arguments.only)
        self.errors: list[InputError] = []
        self.warnings: list[Caution] = []
        self._left_out = 0  # by -k
        self._asked = 0  # claims
        self.pool = Pool(arguments.jobs)

    def __enter__(self) -> Self:
        self.pool.warm_up()
        return self

    def __exit__(self, *_: object) -> None:
        if "_terminal" in vars(self):
            self._terminal.end_progress()
        self.pool.close()

    @cached_property
    def _terminal(self) -> Terminal:
        from verify.output.terminal import Terminal

        return Terminal(results_shown=not self.arguments.json)

    def read(self) -> Loaded:
        """The documents, with the claims that `-k` picks."""
        everything = _read(self.arguments)
        loaded = everything.matching(self.arguments.k)
        self._left_out = len(everything.claims) - len(loaded.claims)
        self.errors += loaded.errors
        for error in loaded.errors:
            complain(error)
        for warning in map(nothing_in, loaded.without_claims):
            self.warnings.append(warning)
            complain(warning)
        return loaded

    def check(self, claims: Sequence[Claim], job: str) -> Iterator[Result]:
        self._asked += len(claims)
        if claims:
            self.pool.warm_up(len(claims))
            advance = self._terminal.start_progress(len(claims))
            results = Runner(self.pool, self.options, job, on_checked=advance).run(claims)
            for claim, result in zip(claims, results, strict=True):
                self.warnings += cautions(claim, result)
                yield result
            self._terminal.end_progress()

    def tell(self, lines: Iterable[Line]) -> None:
        self._terminal.show(lines)

    def show(
        self, results: Iterable[Result], quiet: bool = False, is_news: Callable[[Result], bool] = lambda _: True
    ) -> list[Result]:
        """Shows each result as it comes. Of those that pass, only the news."""
        if self.arguments.json:
            return list(results)
        seen = []
        told = len(self.warnings)
        for result in results:
            seen.append(result)
            if not result.passed or (is_news(result) and not (quiet or self.arguments.quiet)):
                lines = result_lines(result, self.arguments.verbose, briefly=self._asked > _FEW_CLAIMS)
                self._terminal.show(lines)  # its notes hold its warnings
            elif is_news(result) and (new := self.warnings[told:]):
                self._terminal.show([(str(warning), "yellow")] for warning in new)
            told = len(self.warnings)
        return seen

    def finish(self, results: Sequence[Result], closing: str = "") -> int:
        """Prints the summary or the JSON, and gives the exit status."""
        self.errors += [InputError(Place(each.file, each.line), each.message) for each in results if each.refused]
        if self.arguments.json:
            print_json(run_record(results, self.errors, self.warnings))
        elif results:
            lines = [[], summary_line(results, len(self.errors))]
            if self._left_out:
                lines[-1].append((f"; -k left out {self._left_out:,}", ""))
            if closing:
                lines.append([(closing, "")])
            self._terminal.show(lines)
        if self.errors:
            return BAD_INPUT
        return PASSED if all(result.passed for result in results) else FAILED


def _read(arguments: Namespace) -> Loaded:
    if not arguments.expression:
        if arguments.assume or arguments.let:
            raise refusal("--assume and --let go with -e", "In a file, write `assume` and `let` lines.")
        return load(arguments.paths or ["."])
    if arguments.paths or len(arguments.expression) > 1:
        raise refusal("-e takes one formula and no files", "Put the formula in quotes; join several with `and`.")
    from verify.language.reading import read_expression

    claim = read_expression(arguments.expression[0], arguments.assume, arguments.let)
    return Loaded([Document(claim.place.file, (claim,), claim.source)])
