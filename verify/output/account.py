"""The account of a result in words, which the terminal, pytest and the HTML all show."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple, get_args

from verify.language.typesetting import latex_name
from verify.paths import with_cells
from verify.results import Audit, Coverage, HypothesisResult, Result, StepResult, Verdict, Witness


class Paragraph(NamedTuple):
    label: str
    lines: tuple[str, ...]


def entry(label: str, *lines: str) -> Iterator[Paragraph]:
    if said := tuple(line for line in lines if line):
        yield Paragraph(label, said)


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def verdict_remark(result: Result) -> str:
    """What stands beside the verdict."""
    remarks = ["internal error"] if result.internal_error else []
    if result.refused:
        remarks.append("bad input")
    if result.is_fact:
        remarks.append("a fact, taken on trust" if result.passed and result.verdict != "proved" else "a fact")
    if result.relies_on and result.verdict in ("proved", "tested"):
        remarks.append(f"relying on {', '.join(result.relies_on)}")
    if result.expected != "proved":
        remarks.append("as expected" if result.verdict == result.expected else f"expected {result.expected}")
    return "; ".join(remarks)


def summary(results: Sequence[Result]) -> str:
    verdicts = Counter(result.verdict for result in results)
    failed = sum(not result.passed for result in results)
    kinds = ", ".join(f"{verdicts[verdict]:,} {verdict}" for verdict in get_args(Verdict) if verdicts[verdict])
    outcome = f"{len(results) - failed:,} passed, {failed:,} failed" if failed else "all passed"
    return f"{count(len(results), 'claim')}: {outcome} ({kinds})"


def account(result: Result, full: bool = False) -> Iterator[Paragraph]:
    """Without `full`, a claim that passed leaves out its proved steps and the witness's other forms."""
    for label, lines in _entries(result, full):
        yield Paragraph(label, tuple(with_cells(line, result.file) for line in lines))


def _entries(result: Result, full: bool) -> Iterator[Paragraph]:
    yield from entry("rejected", result.objection)
    yield from entry("why", result.message)
    for derived in result.derived:
        found = f"{derived.name} = {derived.value.text}" if derived.value else f"no closed form for {derived.name}"
        working = [f"  {what}: {math.text}" if math else f"  {what}" for what, math in derived.working]
        caveat = "  (not certified)" if derived.value and not derived.certified else ""
        yield from entry("derived", found + caveat, *working)
    if result.witness:
        yield from _witness(result.witness)
    if full or not result.passed:
        yield from quotations(result)
    yield from findings(result)
    shown = [step for step in result.steps if full or step.verdict != "proved"]
    yield from entry("steps", *(line for step in shown for line in _step(step, result)))
    if result.audit:
        yield from _audit(result.audit)
    yield from entry("note", *result.notes)


def findings(result: Result) -> Iterator[Paragraph]:
    yield from entry("repair", *(f"{repair.description} ({repair.verdict})" for repair in result.repairs))
    yield from entry("method", *result.method)
    yield from entry("clashing" if result.verdict == "vacuous" else "uses", "; ".join(result.uses))
    if result.verdict in ("tested", "unknown"):
        yield from _coverage(result.coverage)
        yield from entry("unproved", result.remaining)


def quotations(result: Result) -> Iterator[Paragraph]:
    """The witness in forms to paste into a claim, if it is a counterexample to that, and into a paper."""
    if not result.witness or result.verdict not in ("refuted", "undefined"):
        return
    if result.point and result.witness.assignments:
        yield from entry("to paste", f"counterexample {result.witness.assignments}")
    typeset = (f"${latex_name(name)} = {value.latex}$" for name, value in result.witness.values.items())
    yield from entry("LaTeX", ", ".join(typeset))


def _witness(witness: Witness) -> Iterator[Paragraph]:
    yield from entry("at", witness.assignments)
    yield from entry("where", *witness.evaluation)
    yield from entry("given", *witness.hypotheses)


def _coverage(coverage: Coverage) -> Iterator[Paragraph]:
    cut = ", until the time ran out" if coverage.cut_short else ""
    if coverage.cases:
        yield from entry("searched", f"{count(coverage.cases, 'case')} that met the hypotheses{cut}")
    yield from entry("covering", "; ".join(f"{name}: {span}" for name, span in coverage.ranges.items()))
    yield from entry("closest", coverage.closest)


def has_own_witness(step: StepResult, result: Result) -> bool:
    return step.witness is not None and not (result.witness and result.witness.values == step.witness.values)


def _step(step: StepResult, result: Result) -> Iterator[str]:
    needs = f"  [{'; '.join(step.uses)}]" if step.uses else ""
    head = f"line {step.line:<4} {step.verdict:<9} {'  ' * step.depth}"
    yield head + step.text + needs
    details = [step.message] if step.message not in result.message else []
    if step.witness and has_own_witness(step, result):
        details += [f"at {step.witness.assignments}", *step.witness.evaluation]
    yield from (" " * (len(head) + 2) + detail for detail in details)


def _audit(audit: Audit) -> Iterator[Paragraph]:
    yield from entry("audit", *_hypotheses(audit.hypotheses))
    yield from entry(
        "needs", *(f"line {step.line:<4} {'  ' * step.depth}{step.text}  [{_needs(step)}]" for step in audit.steps)
    )
    yield from audit_remarks(audit)


def audit_remarks(audit: Audit) -> Iterator[Paragraph]:
    yield from entry("together", *(f"these cannot all be dropped: {'; '.join(group)}" for group in audit.not_together))
    equality = f"equality at {audit.equality.assignments}" if audit.equality and not audit.sharpness else ""
    yield from entry("sharpness", *audit.sharpness, equality)


def step_hypotheses(step: StepResult, result: Result) -> str:
    """Those that an audit found the step to need, or else those that its proof used."""
    audited = (other for other in result.audit.steps if other.line == step.line) if result.audit else iter(())
    return next((_needs(other) for other in audited if other.text == step.text), "; ".join(step.uses))


def _needs(step: StepResult) -> str:
    return ("; ".join(step.uses) or "no hypothesis") if step.verdict == "proved" else step.verdict


def _hypotheses(hypotheses: Iterable[HypothesisResult], indent: str = "") -> Iterator[str]:
    for hypothesis in hypotheses:
        label = f"{hypothesis.label}: " if hypothesis.label and not indent else ""
        yield f"{hypothesis.status:<10}{indent}{label}{hypothesis.text}"
        if hypothesis.witness and not hypothesis.parts:
            yield f"{'':<10}{indent}  without it, fails at {hypothesis.witness.assignments}"
        yield from _hypotheses(hypothesis.parts, indent + "  ")
