"""A claim's statement and the steps of its proof, as rows of LaTeX."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import groupby
from typing import NamedTuple

from verify.language.abbreviations import abbreviated, head_term
from verify.language.claims import Case, Claim, Derivation, Have, Take
from verify.language.logic import member
from verify.language.printing import show, show_sort
from verify.language.steps import each_step
from verify.language.terms import REAL, TRUE, Bind, Term, is_call
from verify.language.typesetting import latex


class Row(NamedTuple):
    keyword: str
    formulas: list[str]  # the page may break a line between them
    remark: str = ""


def statement_rows(claim: Claim) -> list[tuple[str, list[Row]]]:
    """The rows under each keyword."""
    return [(keyword, list(rows)) for keyword, rows in groupby(_rows(claim), key=lambda row: row.keyword)]


def _rows(claim: Claim) -> Iterator[Row]:
    for sort, group in groupby((var for var in claim.variables if var.sort != REAL), key=lambda var: var.sort):
        yield Row("let", [", ".join(map(latex, group))], show_sort(sort))
    for number, (head, body) in enumerate(claim.definitions):
        yield Row(
            "define", [f"{latex(head_term(head, None, body))} = {latex(abbreviated(body, claim.definitions[:number]))}"]
        )
    for hypothesis in claim.hypotheses:
        yield Row("assume", _parts(hypothesis.formula, claim), hypothesis.label or "")
    for derivation in claim.derivations:
        yield Row("derive", _derivation(derivation, claim))
    if claim.conclusion.formula is not TRUE or not claim.derivations:
        yield Row("show", _parts(claim.conclusion.formula, claim) + _limit(claim))


def step_rows(claim: Claim) -> dict[tuple[int, str], Row]:
    """By line and text, as a `StepResult` has them."""
    rows = {}
    for step in each_step(claim.proof):
        match step:
            case Have(statement):
                written, opening = "", []
            case Case(statement):
                written, opening = "case ", [r"\text{case}"]
            case Take(var, domain, statement):
                written = f"take {var.name}: "
                opening = [r"\text{take}", latex(member(var, abbreviated(domain, claim.definitions))), r"\text{with}"]
            case _:
                continue
        if len(show(abbreviated(statement.formula, claim.definitions))) > 1.5 * len(statement.text) + 20:
            continue  # its definitions do not fold back, so it reads better as written
        row = Row("step", opening + _parts(statement.formula, claim), statement.label or "")
        rows[statement.place.line, written + statement.text] = row
    return rows


def _parts(formula: Term, claim: Claim) -> list[str]:
    folded = abbreviated(formula, claim.definitions)
    if not is_call(folded, "and"):
        return [latex(folded)]
    texts = [latex(part) for part in folded.args]
    texts = [rf"\left({text}\right)" if _is_loose(part) else text for part, text in zip(folded.args, texts)]
    return [text + "," for text in texts[:-1]] + texts[-1:]


def _is_loose(part: Term) -> bool:
    return isinstance(part, Bind) or is_call(part, "or", "implies", "if")


def _derivation(derivation: Derivation, claim: Claim) -> list[str]:
    var, kind = latex(derivation.var), derivation.kind
    opening = (
        rf"\text{{the {kind} }} {var} \text{{ such that}}"
        if kind in ("least", "greatest")
        else rf"{var} \text{{ {kind}}}"
    )
    side = [r"\text{where}", *_parts(derivation.side, claim)] if derivation.side is not TRUE else []
    always = [r"\text{always}"] if derivation.is_uniform else []
    return [opening, *_parts(derivation.target, claim), *always, *side]


def _limit(claim: Claim) -> list[str]:
    if not (limit := claim.limit):
        return []
    if limit.is_implicit:
        return [rf"\text{{depending on }} {', '.join(map(latex, limit.fixed))}"] if limit.fixed else []
    target = r"\infty" if limit.target == "oo" else "0^+"
    parts = [rf"\text{{as }} {latex(limit.var)} \to {target}"]
    if limit.uniform:
        parts.append(rf"\text{{uniformly in }} {', '.join(map(latex, limit.uniform))}")
    if limit.fixed:
        parts.append(rf"\text{{with }} {', '.join(map(latex, limit.fixed))} \text{{ fixed}}")
    return parts
