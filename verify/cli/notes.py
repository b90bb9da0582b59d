"""`verify notes`: the shipped notes, with what they cite, checked and summed up."""

from __future__ import annotations

from argparse import Namespace
from collections.abc import Iterator, Sequence
from itertools import groupby
from pathlib import Path

from verify import shipped
from verify.audits.sign_table import FACTORS, SignCounts
from verify.cli import FAILED
from verify.cli.checks import Run
from verify.output.account import summary
from verify.output.text import Line
from verify.results import Result
from verify.runner.runs import CHECK

_TALLIES = "verify.audits.sign_table:tallies"


def notes(arguments: Namespace) -> int:
    arguments.paths = sorted(shipped.folder().glob("[a-z]*.md"))
    with Run(arguments) as run:
        run.pool.warm_up(run.pool.size)
        claims = run.read().claims
        named = {claim.name: claim for claim in claims if Path(claim.place.file).name == "grid.md"}
        drawing = run.pool.submit(_TALLIES, (named,), run.options.seconds)
        run.tell(_heading("Closed forms, derived from their defining properties"))
        results = run.show(run.check(claims, CHECK), is_news=lambda result: bool(result.derived))
        tallies = drawing.result().value
        run.tell([[], *_heading("The grid comparison with a sign dropped, on cases drawn by Hypothesis")])
        run.tell(_table(tallies) if tallies else [[(f"FAIL {drawing.result().failure}", "bold red")]])
        run.tell([[], *_heading("Totals"), *_totals(results)])
        status = run.finish(results, "`verify check -v FILE` shows each claim of a file, with its proof.")
    is_confirmed = tallies and all(tally.is_as_the_notes_say for tally in tallies)
    return status if is_confirmed else status or FAILED


def _heading(text: str) -> list[Line]:
    return [[(text, "bold underline")], []]


def _table(tallies: Sequence[SignCounts]) -> Iterator[Line]:
    yield [("     " + "negative".ljust(12) + "".join(factor.ljust(20) for factor in FACTORS).rstrip(), "cyan")]
    for tally in tallies:
        mark = ("ok   ", "green") if tally.is_as_the_notes_say else ("FAIL ", "bold red")
        cells = "".join(_cell(tally, factor).ljust(20) for factor in FACTORS)
        yield [mark, (tally.signs.label.ljust(12), "cyan"), (cells.rstrip(), "")]
    yield []
    for tally in tallies:
        for factor, values in tally.examples.items():
            yield [(f"     With negative {tally.signs.label} and {factor} it fails at {values}", "")]


def _cell(tally: SignCounts, factor: str) -> str:
    failed, held = tally.outcomes[factor, "fails"], tally.outcomes[factor, "holds"]
    return f"fails in {failed} of {failed + held}" if failed else f"holds in all {held}"


def _totals(results: Sequence[Result]) -> Iterator[Line]:
    for name, own in groupby(results, lambda result: Path(result.file).name):
        yield [(f"     {name:<16}", "cyan"), (summary(list(own)), "")]
