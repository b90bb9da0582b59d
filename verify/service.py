"""The process behind the pytest plugin. It answers each line of JSON with another.

A question is a file, whether the user named it, and the number of a claim to check, or null for the list of claims.
"""

from __future__ import annotations

import json
import signal
import sys
from functools import cache
from pathlib import Path
from textwrap import indent
from typing import Any

from verify import jobs
from verify.language.claims import Claim
from verify.loading import claims_in
from verify.output.account import account, verdict_remark
from verify.output.cautions import cautions
from verify.output.refusals import as_input_error
from verify.output.text import entry_lines, harmless, plain
from verify.paths import located
from verify.results import Result
from verify.runner.pool import Pool
from verify.runner.runs import Runner
from verify.runner.server import die_with_parent
from verify.settings import choose_store, options_from


def main() -> None:
    die_with_parent()
    signal.signal(signal.SIGTERM, lambda *_: sys.exit())
    with Pool(1) as pool:  # pytest runs one test at a time; under xdist each of its workers has a service
        pool.warm_up()
        for line in sys.stdin:
            try:
                answer = _answer(pool, *json.loads(line))
            except Exception as error:
                answer = {"failure": harmless(str(as_input_error(error)))}
            print(json.dumps(answer), flush=True)


def _answer(pool: Pool, file: str, is_named: bool, number: int | None) -> dict[str, Any]:
    claims = _claims(file, is_named)
    if number is None:
        return {"claims": [(claim.name, claim.place.file, claim.place.line) for claim in claims]}
    claim = claims[number]
    [result] = _runner(pool).run([claim])
    answer: dict[str, Any] = {
        "properties": {"verdict": result.verdict},
        "warnings": [caution.for_python() for caution in cautions(claim, result)],
    }
    if result.relies_on:
        answer["properties"]["relies_on"] = ", ".join(result.relies_on)
    if not result.passed:
        answer["failure"] = _failure(claim, result)
    return answer


@cache
def _claims(file: str, is_named: bool) -> tuple[Claim, ...]:
    return tuple(claims_in(Path(file), is_named))


@cache
def _runner(pool: Pool) -> Runner:
    timeout, effort, seed, store = sys.argv[1:]
    choose_store(store or None)
    options = options_from(timeout or None, effort, seed)
    return Runner(pool, options, jobs.CHECK_AND_REPAIR_FAILURE, jobs.CHECK_AND_REPAIR_FAILURE)


def _failure(claim: Claim, result: Result) -> str:
    remark = verdict_remark(result)
    heading = f"{located(result.file, result.line)}: {claim.name} is {result.verdict}"
    if remark:
        heading += f" ({remark})"
    return harmless(f"{heading}\n\n{indent(claim.source.rstrip(), '    ')}\n\n{plain(entry_lines(account(result)))}")
