"""`verify explain`."""

from __future__ import annotations

from argparse import Namespace

from verify import explainer
from verify.cli import BAD_INPUT, FAILED, PASSED
from verify.cli.checks import Run
from verify.cli.messages import print_json
from verify.output.explanations import as_pasted, document, proof_environment
from verify.output.records import run_record
from verify.results import Explanation, Result
from verify.runner.runs import CHECK


def explain(arguments: Namespace) -> int:
    with Run(arguments) as run:
        claims = run.read().claims
        if not claims:
            return run.finish([])
        results = list(run.check(claims, CHECK))
        found = explainer.explanations(run.pool, claims, results, run.options)
    pairs = [(result, found.get(claim)) for claim, result in zip(claims, results)]
    if arguments.json:
        record = run_record(results, run.errors, run.warnings)
        record["explanations"] = [_record(result, each) for result, each in pairs if each]
        print_json(record)
    else:
        proofs = [as_pasted(result, each, arguments.latex or arguments.standalone) for result, each in pairs]
        print(document(proofs) if arguments.standalone else "\n\n".join(proofs))
    if run.errors:
        return BAD_INPUT
    is_told = (result.passed and (each is None or bool(each.passages)) for result, each in pairs)
    return PASSED if all(is_told) else FAILED


def _record(result: Result, explanation: Explanation) -> dict[str, object]:
    return {
        "name": result.name,
        "block": explanation.block,
        "latex": proof_environment(result, explanation) if explanation.passages else "",
        "gaps": explanation.gaps,
        "remark": explanation.remark,
    }
