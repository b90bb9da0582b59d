"""The author's own proof as the steps of an explanation, so that it is typeset like a found one."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from verify.explanations.steps import ByInduction, Chained, ChainLink, Chosen, ForEach, InCase, Move, Reason, Stated
from verify.language.claims import Calc, Cases, Citation, Claim, For, Have, Induct, Step, Take
from verify.language.logic import conjuncts
from verify.language.terms import App


def has_own_proof(claim: Claim) -> bool:
    """The reader makes a step of each link of a chain that is shown. Those are not the author's."""
    links = conjuncts(claim.conclusion.formula)
    return any(
        not isinstance(step, Have) or step.steps or step.by or step.statement.formula not in links
        for step in claim.proof
    )


def as_written(steps: Sequence[Step]) -> tuple[Move, ...]:
    return tuple(move for step in steps for move in _moves(step))


def _moves(step: Step) -> Iterator[Move]:
    match step:
        case Have(statement, by, inner):
            yield Stated(statement.formula, _reason(by), as_written(inner))
        case Calc(links, result):
            parts = ((part, link.by) for link in links for part in conjuncts(link.statement.formula))
            chain = (ChainLink(part.op, part.args[1], _reason(by)) for part, by in parts if isinstance(part, App))
            yield Chained(result.formula.parts[0], tuple(chain))
        case Take(var, domain, statement):
            yield Chosen(var, domain, statement.formula)
        case Cases(cases):
            yield from (InCase(case.statement.formula, as_written(case.steps)) for case in cases)
        case For(var, domain, condition, inner):
            yield ForEach(var, domain, as_written(inner), condition)
        case Induct(var, start, inner):
            yield ByInduction(var, start, as_written(inner))


def _reason(by: Sequence[Citation] | None) -> Reason:
    names = [citation.claim and citation.claim.title or citation.name for citation in by or ()]
    return Reason.quoting(f"by {' and '.join(names)}") if names else Reason()
