"""`verify report`."""

from __future__ import annotations

from argparse import Namespace
from pathlib import Path

from verify import explainer, jobs
from verify.cli.checks import Run
from verify.output.saving import replacing


def report(arguments: Namespace) -> int:
    with Run(arguments) as run:
        loaded = run.read()
        if not loaded.claims:
            return run.finish([])
        with replacing(Path(arguments.output)) as file:
            job = jobs.AUDIT if arguments.audit else jobs.CHECK_AND_REPAIR
            results = run.show(run.check(loaded.claims, job), quiet=not arguments.verbose)
            from verify.output.report import report_page

            pictures = jobs.pictures(run.pool, loaded.claims, results)
            explained = explainer.explanations(run.pool, loaded.claims, results, run.options)
            file.write(report_page(loaded.documents, results, pictures, loaded.errors, explained))
        return run.finish(results, closing=f"wrote {arguments.output}")
