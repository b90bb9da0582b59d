"""Results as the plain data that `--json` prints."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, TypeAlias

from verify.language.errors import InputError
from verify.output.cautions import Caution
from verify.output.refusals import NOWHERE
from verify.paths import cell_and_line, is_notebook, shown, with_cells
from verify.results import Audit, HypothesisResult, Result, StepResult, Witness

if TYPE_CHECKING:
    from verify.audits.grid import GridCoverage

Record: TypeAlias = dict[str, Any]


def run_record(results: Sequence[Result], errors: Sequence[InputError], warnings: Sequence[Caution] = ()) -> Record:
    passed = sum(result.passed for result in results)
    verdicts = Counter(result.verdict for result in results)
    return {
        "claims": [_by_cells(claim_record(result), result.file) for result in results],
        "errors": [_by_cells(error_record(error), error.place.file) for error in errors],
        "warnings": [_by_cells(warning_record(warning), warning.place.file) for warning in warnings],
        "summary": {"passed": passed, "failed": len(results) - passed, "verdicts": dict(verdicts)},
    }


def warning_record(warning: Caution) -> Record:
    return {"file": shown(warning.place.file), "line": warning.place.line, "message": warning.message}


def _by_cells(data: Any, file: str) -> Any:
    """In a notebook, each `line` counts from the start of a `cell`."""
    if isinstance(data, str):
        return with_cells(data, file)
    if isinstance(data, list | tuple):
        return [_by_cells(item, file) for item in data]
    if not isinstance(data, dict):
        return data
    record = {key: _by_cells(value, file) for key, value in data.items()}
    if is_notebook(file) and isinstance(line := record.get("line"), int) and line:
        record["cell"], record["line"] = cell_and_line(line)
    return record


def grid_record(coverage: GridCoverage) -> Record:
    return {
        "scales": coverage.scales,
        "grid": coverage.grid,
        "cost": coverage.cost,
        "coverage_factor": coverage.factor and coverage.factor.text,
        "approximately": coverage.approximately,
        "worst_scale": coverage.worst_scale,
        "message": coverage.message,
        "table": [
            {
                "first": row.first,
                "last": row.last,
                "cover": row.cover,
                "worst_scale": row.worst_scale,
                "ratio": row.ratio and row.ratio.text,
            }
            for row in coverage.rows
        ],
    }


def error_record(error: InputError) -> Record:
    place = error.place if error.place != NOWHERE else None
    return {
        "file": place and place.file,
        "line": place and place.line,
        "column": place and place.column,
        "message": error.message,
        "remedy": error.remedy,
    }


def claim_record(result: Result) -> Record:
    record = {
        "name": result.name,
        "file": result.file,
        "line": result.line,
        "title": result.title,
        "fact": result.is_fact,
        "verdict": result.verdict,
        "expected": result.expected,
        "passed": result.passed,
        "seconds": round(result.seconds, 4),
        "message": result.message,
        "stop": result.stop,
        "method": result.method,
        "uses": result.uses,
        "cites": [name for _, name in result.cites],
        "relies_on": result.relies_on,
        "remaining": result.remaining,
        "cases": result.coverage.cases,
        "ranges": result.coverage.ranges,
        "closest": result.coverage.closest,
        "obstacle": result.coverage.obstacle,
        "cut_short": result.coverage.cut_short,
        "witness": _values(result.witness),
        "evaluation": result.witness.evaluation if result.witness else (),
        "derived": {derived.name: derived.value.text for derived in result.derived if derived.value},
        "derivations": [
            {
                "name": derived.name,
                "certified": derived.certified,
                "working": [{"step": what, "formula": math and math.text} for what, math in derived.working],
            }
            for derived in result.derived
        ],
        "steps": [_step(step) for step in result.steps],
        "repairs": [{"description": repair.description, "verdict": repair.verdict} for repair in result.repairs],
        "notes": result.notes,
        "objection": result.objection,
        "internal_error": result.internal_error,
        "refused": result.refused,
    }
    return record | _audit(result.audit) if result.audit else record


def _values(witness: Witness | None) -> dict[str, str]:
    return {name: value.text for name, value in witness.values.items()} if witness else {}


def _step(step: StepResult) -> Record:
    return {
        "line": step.line,
        "text": step.text,
        "verdict": step.verdict,
        "uses": step.uses,
        "message": step.message,
        "witness": _values(step.witness),
    }


def _audit(audit: Audit) -> Record:
    return {
        "hypotheses": [_hypothesis(hypothesis) for hypothesis in audit.hypotheses],
        "not_together": audit.not_together,
        "step_needs": [_step(step) for step in audit.steps],
        "sharpness": audit.sharpness,
        "equality": _values(audit.equality),
    }


def _hypothesis(hypothesis: HypothesisResult) -> Record:
    return {
        "label": hypothesis.label,
        "line": hypothesis.line,
        "text": hypothesis.text,
        "status": hypothesis.status,
        "witness": _values(hypothesis.witness),
        "parts": [_hypothesis(part) for part in hypothesis.parts],
    }
