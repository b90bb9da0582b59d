"""The weighted AM-GM inequality with symbolic weights: `u + v >= (u/w)^w * (v/(1 - w))^(1 - w)`.

Where a goal is `product <= u + v` and all three are powers of one quantity, just one weight cancels that quantity.
What is left is an inequality between logarithms, free of it. This is Young's inequality, and the balancing of a bias
against a variance.
"""

from __future__ import annotations

from collections.abc import Iterator

from verify.kernel.laws import law
from verify.kernel.polynomials import Poly
from verify.kernel.theorems import Theorem, explained, tautology
from verify.language.functions import log
from verify.language.logic import conj, disj, implies, le, lt, ne
from verify.language.terms import Term, app, is_call
from verify.prover.context import Context
from verify.prover.display import with_powers
from verify.prover.elimination import linear_in
from verify.prover.inference import all_proved
from verify.prover.monomials import grouped, mentions, strict_sign
from verify.prover.numerical import plausible
from verify.prover.rules.reals import equivalents
from verify.prover.rules.reals.curves import varying
from verify.prover.rules.reals.equivalents import Equivalent
from verify.prover.schemas import by_schema


def by_weighted_mean(context: Context, goal: Term, level: int) -> Theorem | None:
    stated = equivalents.as_stated(context, goal)
    if not stated or stated.op == "eq" or not any(is_call(atom, "exp") for atom in context.atoms(goal)):
        return None
    for form in filter(None, (stated, equivalents.without_factors(context, stated))):
        for u, v, product, weight in _arrangements(context, form):
            if theorem := _balanced(context, form, u, v, product, weight, level):
                return theorem
    return None


def _arrangements(context: Context, form: Equivalent) -> Iterator[tuple[Term, Term, Term, Term]]:
    algebra, poly = context.algebra, context.algebra.value(form.gap)
    for x in varying(context, form.goal):
        groups = grouped(poly, lambda atom: mentions(atom, x))  # noqa: B023
        if len(groups) != 3:
            continue
        terms = sorted(
            (part * Poly.of(powers) for powers, part in groups.items()), key=lambda p: -strict_sign(context, p)
        )
        if [strict_sign(context, term) for term in terms] != [1, 1, -1]:
            continue
        u, v, product = terms[0].term, terms[1].term, (-terms[2]).term
        first, second = (linear_in(algebra.value(log(term) - log(v)), log(x)) for term in (u, product))
        if first and second and first[0].terms:
            weight = algebra.normal(second[0].term / first[0].term)
            if plausible(context, conj(lt(0, weight), lt(weight, 1))):
                yield u, v, product, weight


def _balanced(
    context: Context, form: Equivalent, u: Term, v: Term, product: Term, w: Term, level: int
) -> Theorem | None:
    shares = [(u, w * product), (v, (1 - w) * product)]
    logs = [log(term) - log(share) for term, share in shares]
    left = w * logs[0] + (1 - w) * logs[1]
    with_room = form.op == "lt" and context.algebra.factored(left)[0] != 0
    remainder = lt(0, left) if with_room else le(0, left)
    needs = [lt(0, product), *(lt(0, term) for pair in shares for term in pair), remainder]
    if form.op == "lt" and not with_room:
        needs.append(ne(*shares[0]))
    if not plausible(context, remainder) or not (steps := all_proved(context.prove(need, level) for need in needs)):
        return None

    def schema(u: Term, v: Term, p: Term, w: Term, first: Term, second: Term) -> Term:
        rest = w * first + (1 - w) * second
        tangents = conj(le(w * p * (1 + first), u), le((1 - w) * p * (1 + second), v))
        room = disj(lt(0, rest), conj(le(0, rest), lt(w * p * (1 + first), u))) if form.op == "lt" else le(0, rest)
        return implies(conj(lt(0, p), tangents, room), app(form.op, 0, u + v - p))

    steps += (law("log_tangent", *pair) for pair in shares)
    theorem = context.restated(
        form.goal, tautology(app(form.op, 0, u + v - product), by_schema(schema, u, v, product, w, *logs), *steps)
    )
    line = f"by the weighted AM-GM inequality, with weight {w} on {with_powers(context, u)}"
    return theorem and form.lift(explained(theorem, line))
