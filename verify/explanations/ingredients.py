"""A lemma that an argument may use, with its reason and the steps that prepare for it."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

from verify.explanations.landmarks import Landmark, Trail
from verify.explanations.notation import outer_terms
from verify.explanations.setting import Backdrop
from verify.explanations.steps import Argument, Move, Reason
from verify.kernel.lowering import plain
from verify.language.logic import comparison
from verify.language.terms import (
    ZERO,
    Term,
    Unsupported,
    app,
)

Arguer = Callable[[Backdrop, Term, Trail], Argument]  # for a goal that is shown within the theorem of the trail
LARGEST = 400  # nodes in a formula that is worth telling


@dataclass(frozen=True, eq=False)
class Ingredient:
    """A formula that an argument may use."""

    formula: Term | None  # None if it goes without saying
    lowered: Term  # what it gives, in the kernel's language
    reason: Reason = Reason()
    preparation: Callable[[Arguer], Sequence[Move]] = lambda _: ()  # the steps after which the reason is enough
    rank: int = 1  # of two that would serve, the lower is kept
    is_reduction: bool = False  # whether it is the goal in another form, if it serves alone


Found = Iterator[Ingredient]


def lemma_of(formula: Term, reason: Reason, rank: int = 1) -> Ingredient:
    return Ingredient(formula, plain(formula), reason, rank=rank)


def said(setting: Backdrop, formula: Term, subjects: Sequence[Term]) -> Term:
    """A formula of the kernel's, as a bound on one of the subjects if it is one."""
    notation = setting.notation
    if formula.size > LARGEST or not setting.has(formula := notation.lifted(formula)):
        raise Unsupported("it cannot be told here")
    match comparison(formula):
        case ("le" | "lt" | "eq") as op, small, large if ZERO in (small, large):
            return notation.comparing(op, notation.gap(small, large), subjects)
        case op, small, large:
            return app(op, notation.tidy(small), notation.tidy(large))
    return notation.tidy(formula)


def subjects_in(goal: Term) -> list[Term]:
    return [part for side in goal.parts for part in outer_terms(side)]


def silently(setting: Backdrop, goal: Term, landmark: Landmark) -> Found:
    if landmark.kind != "sign" and landmark.trail.formula.size <= LARGEST:
        yield Ingredient(None, landmark.trail.formula, rank=0)
