"""A review's findings as lines of text, as JSON, and as sentences for a referee's report."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from os.path import basename

from verify.output.account import Paragraph, count, entry
from verify.output.cautions import Caution
from verify.output.records import Record, warning_record
from verify.output.text import Line, entry_lines
from verify.reviews.findings import STATUSES, Assumption, Finding

_COLOURS = {"suspect": "bold red", "conditional": "yellow", "proved": "green"}
_ENDS = {True: "The two ends of the chain still hold.", False: "The two ends of the chain fail too.", None: ""}
_MOST_MET = 6  # of the things said that a suspect's values meet, in the terminal


def totals(findings: Sequence[Finding]) -> dict[str, int]:
    counted = Counter(finding.status for finding in findings)
    return {status: counted[status] for status in STATUSES}


def review_lines(findings: Sequence[Finding], full: bool = False) -> Iterator[Line]:
    suspects = [finding for finding in findings if finding.status == "suspect"]
    conditional = [finding for finding in findings if finding.status == "conditional"]
    for finding in findings if full else suspects:
        yield _heading(finding)
        yield from entry_lines(_account(finding, findings), indent=5)
        yield []
    if conditional and not full:
        yield [("Conditions that the paper was not seen to state:", "bold")]
        for finding in conditional:
            yield [(f"{finding.file}:{finding.line}: ", ""), ("; ".join(c.text for c in finding.conditions), "yellow")]
        yield []
    tally = ", ".join(f"{number:,} {status}" for status, number in totals(findings).items())
    yield [(f"{count(len(findings), 'link')}: {tally}", "bold red" if suspects else "bold")]


def _heading(finding: Finding) -> Line:
    formula = finding.read_as.text if finding.read_as else finding.latex
    status = finding.status
    return [(f"{finding.file}:{finding.line}: ", "bold"), (status, _COLOURS.get(status, "dim")), (f": {formula}", "")]


def _account(finding: Finding, findings: Sequence[Finding]) -> Iterator[Paragraph]:
    said = [f"{each.text}  [{source(each, finding, findings)}]" for each in finding.assumptions]
    conditions = "; ".join(condition.text for condition in finding.conditions)
    yield from entry("note", finding.remark or finding.failure)
    if finding.status != "suspect":
        yield from entry("if", conditions)
        yield from entry("from", *said)
        return
    yield from entry("written", finding.latex)
    yield from entry("false at", ", ".join(f"{name} = {finding.witness[name].text}" for name in finding.symbols))
    yield from entry("where", *(f"{side} side: {value}" for side, value in zip(("left", "right"), finding.sides)))
    yield from entry("meeting", *said[:_MOST_MET], f"and {len(said) - _MOST_MET} more" if said[_MOST_MET:] else "")
    if finding.repair:
        proviso = f", if {conditions}" if conditions else ""
        yield from entry("repair", f"{finding.edit} it is proved{proviso}:", finding.repair.text)
    yield from entry("chain", ends(finding))


def source(assumption: Assumption, finding: Finding, findings: Sequence[Finding]) -> str:
    """Where it is said, and whether it is an earlier step that was not itself settled."""
    if assumption.role == "law":
        return "by what the notation means"
    where = f"line {assumption.line}" if assumption.file == finding.file else f"{assumption.file}:{assumption.line}"
    if assumption.role in ("assumed", "defined"):
        return where
    status = "open" if assumption.link is None else findings[assumption.link].status
    return f"{where}, not itself proved" if status in ("open", "unread") else where


def ends(finding: Finding) -> str:
    return _ENDS[finding.ends_hold]


def sentence(finding: Finding) -> str:
    """In LaTeX, to be pasted into a report."""
    file = basename(finding.file).replace("_", r"\_")
    step = f"The step ${finding.latex}$ ({file}, line {finding.line})"
    conditions = _listed(f"${condition.latex}$" for condition in finding.conditions)
    if finding.status == "conditional":
        return f"{step} holds if {conditions}, which should be stated."
    if finding.status != "suspect":
        return ""
    values = _listed(f"${symbol} = {finding.witness[name].latex}$" for name, symbol in finding.symbols.items())
    parts = [f"{step} fails at {values}" if values else f"{step} is false"]
    if finding.sides:
        parts[0] += ": the left side is {} and the right side is {}".format(*map(_rounded, finding.sides))
    if finding.repair:
        parts.append(f"It holds as ${finding.repair.latex}$" + (f", if {conditions}" if conditions else ""))
    return f"{'. '.join(parts)}. {ends(finding)}".strip()


def _rounded(value: str) -> str:
    """Of `1/2*exp(2) (about 3.69)`, the part that reads well in a sentence."""
    exact, _, decimal = value.rpartition(" (")
    return decimal.removesuffix(")") if decimal.startswith("about") else exact or value


def _listed(items: Iterable[str]) -> str:
    *others, last = list(items) or [""]
    return f"{', '.join(others)} and {last}" if others else last


def review_record(findings: Sequence[Finding], warnings: Sequence[Caution]) -> Record:
    return {
        "links": [_record(finding, findings) for finding in findings],
        "warnings": [warning_record(warning) for warning in warnings],
        "summary": totals(findings),
    }


def _record(finding: Finding, findings: Sequence[Finding]) -> Record:
    def assumed(each: Assumption) -> Record:
        status = None if each.link is None else findings[each.link].status
        return {"text": each.text, "file": each.file, "line": each.line, "role": each.role, "status": status}

    values = {name: value.text for name, value in finding.witness.items()}
    return {
        "file": finding.file,
        "line": finding.line,
        "status": finding.status,
        "latex": finding.latex,
        "read_as": finding.read_as and finding.read_as.text,
        "remark": finding.remark or finding.failure,
        "assumptions": [assumed(each) for each in finding.assumptions],
        "conditions": [condition.text for condition in finding.conditions],
        "witness": values if finding.status == "suspect" else None,
        "sides": finding.sides or None,
        "repair": finding.repair and finding.repair.text,
        "ends_hold": finding.ends_hold,
        "token": finding.token or None,
        "sentence": sentence(finding) or None,
    }
