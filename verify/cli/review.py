"""`verify review`."""

from __future__ import annotations

from argparse import Namespace

from verify.cli import FAILED, PASSED
from verify.cli.messages import complain, print_json
from verify.output.cautions import Caution
from verify.output.findings import review_lines, review_record
from verify.output.terminal import Terminal
from verify.reviewer import reviewed
from verify.runner.pool import Pool


def review(arguments: Namespace) -> int:
    terminal, warnings = Terminal(results_shown=not arguments.json), []

    def warn(caution: Caution) -> None:
        warnings.append(caution)
        complain(caution)

    with Pool(arguments.jobs, preload=["verify.reviews.statuses"]) as pool:
        try:
            findings = reviewed(
                arguments.paper, pool, warn, arguments.output, arguments.claims, terminal.start_progress
            )
        finally:
            terminal.end_progress()
    if arguments.json:
        print_json(review_record(findings, warnings))
    else:
        terminal.show(review_lines(findings, arguments.verbose))
    return FAILED if any(finding.status == "suspect" for finding in findings) else PASSED
