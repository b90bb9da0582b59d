"""`verify exercises` and `verify grade`."""

from __future__ import annotations

from argparse import Namespace
from pathlib import Path

from verify.cli import PASSED
from verify.cli.checks import Run
from verify.grading import exercises as teaching
from verify.output.account import count
from verify.output.refusals import refusal
from verify.output.text import harmless
from verify.runner.runs import CHECK


def exercises(arguments: Namespace) -> int:
    written, kept = teaching.copy(Path(arguments.folder), _source(arguments))
    if not written and not kept:
        raise refusal(f"no exercise found in {arguments.source}")
    lines = [f"wrote {path}" for path in written] + [f"kept  {path}, which was there already" for path in kept]
    lines.append(f"{count(len(written), 'file')} written. Start with: verify check {min(written + kept)}")
    print(harmless("\n".join(lines)))
    return PASSED


def grade(arguments: Namespace) -> int:
    with Run(arguments) as run:
        results = teaching.grade(
            Path(arguments.submission), lambda claims: run.check(claims, CHECK), _source(arguments)
        )
        if not results:
            raise refusal(f"no exercise found in {arguments.source}")
        return run.finish(run.show(results))


def _source(arguments: Namespace) -> Path | None:
    return Path(arguments.source) if arguments.source else None
