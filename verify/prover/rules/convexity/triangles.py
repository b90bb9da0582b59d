"""The triangle inequality, wherever the vector in one norm is a combination of those in others."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from itertools import islice

from verify.kernel.polynomials import Poly
from verify.kernel.theorems import Theorem, explained, tautology
from verify.language.logic import body_at, comparison
from verify.language.terms import INT, ONE, TRUE, ZERO, Bind, Term, Var, is_binder, is_call
from verify.prover.context import Context, parts
from verify.prover.inference import as_binder
from verify.prover.lemmas import named_lemma
from verify.prover.rules.convexity.ground import Interpolation, free_parts, is_norm

MOST_SIDES, MOST_NORMS, MOST_WAYS = 4, 8, 2
_PLACE = Var("a place", INT)

Combination = list[tuple[Term, Term]]  # coefficients and entries


def by_triangles(context: Context, goal: Term, level: int) -> Theorem | None:
    """For a goal that needs no law of a function. A norm of a sum over rounds goes on to the rules for sums."""
    if not comparison(goal) or not _norms([goal]) or not context.session.library or context.session.is_citing:
        return None
    ground = context.recall((Interpolation, goal), lambda: Interpolation(context, goal))
    wanted, reasons = ground.rewritten(goal)
    facts = [fact for formula, fact in ground.facts.items() if comparison(formula)]
    if not (found := triangles(ground, wanted, [fact.conclusion for fact in facts])):
        return None
    theorem = ground.scalars.deduce(wanted, *facts, *found, level=1)
    if not theorem and any(_rounds(ground, norm) for norm in _norms([wanted])):
        context.session.is_citing = True
        with context.session.within(context.budget):
            theorem = context.knowing(*found).prove(wanted, 2)
        context.session.is_citing = False
    return theorem and explained(tautology(goal, theorem, *reasons), "by the triangle inequality")


def triangles(ground: Interpolation, goal: Term, formulas: Iterable[Term]) -> list[Theorem]:
    """Bounds on the goal's norms, by the other norms at hand and by those of sums over rounds."""
    found: list[Theorem | None] = []
    every = _norms([goal, *formulas])[:MOST_NORMS]
    for norm in _norms([goal]) if ground.scalars.session.library else ():
        size, entry, rounds = norm.domain.parts[1], _entry(ground, norm), _rounds(ground, norm)
        others = [_entry(ground, other) for other in every if other.domain is norm.domain and other is not norm]
        for combination in islice(_combinations(ground, entry, [*others, *rounds], MOST_SIDES), MOST_WAYS):
            found += _side_by_side(ground, norm.domain, combination)
        for total in rounds:
            low, high = total.domain.parts
            terms = Bind("seq", total.var, total.domain, TRUE, _vector(norm.domain, total.body))
            found.append(ground.detached(named_lemma("norms", "norm_sum_le", d=size, m=low, n=high, g=terms)))
    return [parts(theorem)[-1] for theorem in found if theorem]


def _norms(formulas: Iterable[Term]) -> list[Bind]:
    """The sum of squares under each."""
    totals = (as_binder(part.parts[0]) for formula in formulas for part in free_parts(formula) if is_norm(part))
    return [total for total in dict.fromkeys(totals) if is_call(total.domain, "range") and total.domain.args[0] is ONE]


def _entry(ground: Interpolation, norm: Bind) -> Term:
    return ground.scalars.normal(body_at(norm, _PLACE).parts[0])


def _vector(span: Term, entry: Term) -> Term:
    return Bind("seq", _PLACE, span, TRUE, entry)


def _rounds(ground: Interpolation, norm: Bind) -> list[Bind]:
    """The sums of vectors in it. A product with a matrix, which sums over its columns, is none."""
    atoms = ground.scalars.algebra.value(_entry(ground, norm)).atoms
    totals = [atom for atom in atoms if is_binder(atom, "sum") and _PLACE in atom.free and atom.condition is TRUE]
    return [total for total in totals if is_call(total.domain, "range") and not _has_rows(total.body)]


def _has_rows(term: Term) -> bool:
    return any(is_call(part, "index") and _PLACE in part.args[0].free for part in free_parts(term))


def _coefficients(ground: Interpolation, entry: Term) -> dict[object, Poly]:
    """Of each vector that the entry is made of."""
    found: dict[object, Poly] = {}
    for powers, number in ground.scalars.algebra.value(entry).terms.items():
        vector = tuple(power for power in powers if _PLACE in power[0].free)
        scalar = Poly([(tuple(power for power in powers if power not in vector), number)])
        found[vector] = found.get(vector, Poly()) + scalar
    return found


def _combinations(ground: Interpolation, entry: Term, others: Sequence[Term], most: int) -> Iterator[Combination]:
    """Ways to make the entry from so many of the others, each of which cancels one of the vectors that are left."""
    ground.context.budget.check()
    if entry is ZERO:
        yield []
    elif most:
        vector, wanted = next(iter(_coefficients(ground, entry).items()))
        for other in others:
            if given := _coefficients(ground, other).get(vector):
                factor = ground.scalars.normal(wanted.term / given.term)
                rest = ground.scalars.normal(entry - factor * other)
                for found in _combinations(ground, rest, [each for each in others if each is not other], most - 1):
                    yield [(factor, other), *found]


def _side_by_side(ground: Interpolation, span: Term, combination: Combination) -> Iterator[Theorem | None]:
    size = span.parts[1]
    whole: Term = ZERO
    for factor, entry in combination:
        rule = named_lemma(
            "norms", "norm_add_smul_le", d=size, x=_vector(span, whole), c=factor, y=_vector(span, entry)
        )
        yield ground.detached(rule)
        whole = ground.scalars.normal(whole + factor * entry)
