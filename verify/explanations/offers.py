"""What each kind of landmark offers to an argument."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial

from verify.explanations.curves import (
    between_logarithms,
    between_squares,
    of_concavity,
    of_derivative,
    of_law,
    of_reduction,
)
from verify.explanations.ingredients import Found, Ingredient, lemma_of, said, silently, subjects_in
from verify.explanations.landmarks import Landmark
from verify.explanations.setting import Backdrop
from verify.explanations.steps import Reason
from verify.explanations.totals import of_induction, of_mean, of_sum
from verify.kernel.lowering import plain
from verify.language.definedness import EXTREMA
from verify.language.library import library_claim
from verify.language.logic import admits, body_at, comparison, conj, conjuncts, eq
from verify.language.sorts import is_number
from verify.language.terms import (
    Bind,
    Term,
    Unsupported,
    app,
    is_binder,
    is_call,
    subterms,
)
from verify.symbolic import Untranslatable

_NAMED = re.compile(
    r"(?:The|\S+'s?) (?:\S+ ){0,2}(?:inequality|bound|lemma|theorem|formula|test|method)(?: of .*)?(?=$|,)"
)


def ingredients(setting: Backdrop, goal: Term, found: Sequence[Landmark]) -> list[Ingredient]:
    offered: dict[Term, Ingredient] = {}
    for landmark in found:
        tell = _TELLERS.get(landmark.kind, _by_name if " " in landmark.kind else silently)
        with suppress(Unsupported, Untranslatable):
            for each in tell(setting, goal, landmark):
                if each.formula is None or setting.has(each.formula):
                    offered.setdefault(each.lowered, each)
    return list(offered.values())


def places_of(setting: Backdrop, found: Sequence[Landmark]) -> Iterator[Term]:
    """Where the derivation applies what is quantified."""
    for landmark in found:
        if landmark.kind == "instance" and is_number(place := landmark.trail.arguments[1]):
            with suppress(Unsupported):
                if setting.has(place := setting.notation.lifted(place)):
                    yield setting.notation.tidy(place)


def _by_name(setting: Backdrop, goal: Term, landmark: Landmark) -> Found:
    for part in filter(comparison, conjuncts(landmark.trail.formula)):
        formula = said(setting, part, subjects_in(goal))
        yield Ingredient(formula, conj(part, plain(formula)), Reason(landmark.kind))


def _equation(setting: Backdrop, goal: Term, landmark: Landmark) -> Found:
    """What the normal forms rest on. Linearity goes without saying, and a value that takes a hypothesis does not."""
    theorem = landmark.trail.theorem
    if any("extrema are attained" in line for line in theorem.account):
        yield from _by_name(setting, goal, replace(landmark, kind="where the extremum is attained"))
    elif isinstance(theorem.conclusion.parts[0], Bind) and any(map(_is_law, theorem.hypotheses)):
        yield from _by_name(setting, goal, replace(landmark, kind="by the hypotheses"))
    else:
        yield from silently(setting, goal, landmark)


def _is_law(formula: Term) -> bool:
    laws = (part for part in conjuncts(formula) if is_binder(part, "all"))
    return any(is_call(part, "eq") for part in subterms(*laws))


def _citation(setting: Backdrop, goal: Term, landmark: Landmark) -> Found:
    key = landmark.trail.arguments[0]
    title = claim.title if (claim := library_claim(key)) else ""
    if named := _NAMED.match(title):
        reason = Reason.quoting(f"by {named[0].replace('The ', 'the ')}")
    else:
        reason = Reason.quoting(f"by a known result ({title or key[1]})")
    *_, conclusion = conjuncts(landmark.trail.formula.parts[1])
    yield Ingredient(said(setting, conclusion, subjects_in(goal)), conclusion, reason)


def _extremum(setting: Backdrop, goal: Term, landmark: Landmark) -> Found:
    """An extremum is attained, and bounds each value."""
    notation, (binder, *given) = setting.notation, landmark.trail.arguments
    if binder.op not in EXTREMA:
        yield from silently(setting, goal, landmark)
        return
    whole = notation.tidy(notation.lifted(binder))
    assert isinstance(whole, Bind)
    kind = "minimum" if whole.op.endswith("min") else "maximum"
    place = notation.tidy(Bind("arg" + kind[:3], whole.var, whole.domain, whole.condition, whole.body))
    best = body_at(whole, place) if whole.op.startswith("arg") else whole
    if not given:
        yield Ingredient(None, admits(binder, plain(place)), rank=0)
        if best is whole:
            yield lemma_of(eq(whole, body_at(whole, place)), Reason("by the choice of {}", (place,)))
    elif (value := notation.tidy(notation.lifted(given[0]))) is not place:
        why = Reason(f"by the definition of the {kind}") if best is whole else Reason("by the choice of {}", (place,))
        yield lemma_of(app("le" if kind == "minimum" else "ge", best, body_at(whole, value)), why)


_TELLERS: dict[str, Callable[[Backdrop, Term, Landmark], Found]] = {
    "equation": _equation,
    "cited": _citation,
    "instance": _extremum,
    "attained": _extremum,
    "law": of_law,
    "logarithms": partial(of_reduction, between_logarithms, "taking exponentials"),
    "squares": partial(of_reduction, between_squares, "taking square roots"),
    "derivative": of_derivative,
    "concavity": of_concavity,
    "nonnegative": of_sum,
    "positivity": of_mean,
    "conditional_positivity": of_mean,
    "by induction": of_induction,
}
