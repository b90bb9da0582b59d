"""Products as exponentials of sums of logarithms, once a zero factor has been dealt with."""

from __future__ import annotations

from verify.kernel import sums
from verify.kernel.binders import choose, congruence, release
from verify.kernel.theorems import Theorem, assume, discharge, explained, tautology
from verify.language.logic import body_at, eq, le, member, negate
from verify.language.terms import TRUE, ZERO, Bind, Term, Var, substitute, subterms
from verify.prover.indices import binders
from verify.prover.inference import generalised
from verify.prover.rules.sequences.ground import directly
from verify.prover.rules.sequences.scope import Scope


def by_logarithms(scope: Scope, goal: Term, depth: int) -> Theorem | None:
    stated = [fact.conclusion for fact in scope.facts if scope.gap(fact.conclusion)]
    products = binders(("prod",), scope.normal(goal), *stated) if scope.gap(goal) else []
    if not products or products[0].condition is not TRUE:
        return None
    product, rule = products[0], sums.as_exponential(products[0])
    positive, equation = rule.conclusion.parts
    assert isinstance(positive, Bind)
    inner, index = scope.inside(product)
    if each := directly(inner, body_at(positive, index)):
        theorem = _replacing(scope, goal, tautology(equation, rule, generalised(each, positive, index)), depth)
    elif each := directly(inner, le(0, body_at(product, index))):
        inside, denial = member(index, product.domain), negate(positive)
        facts = [sums.taken_out(product, index), discharge(each, inside), choose(positive, index), assume(denial)]
        vanishes = release(scope.routine(eq(product, ZERO), *facts), positive, index)
        zero = _replacing(scope.assuming(denial), goal, vanishes, depth)
        other = zero and _replacing(scope.assuming(positive), goal, tautology(equation, rule, assume(positive)), depth)
        theorem = zero and other and tautology(goal, discharge(zero, denial), discharge(other, positive))
    else:
        return None
    return theorem and explained(theorem, "write the product as the exponential of a sum of logarithms")


def _replacing(scope: Scope, goal: Term, equation: Theorem, depth: int) -> Theorem | None:
    """The goal, with the product replaced by its value there and in the facts."""
    product, value = equation.conclusion.parts
    hole = scope.fresh(Var("product"))

    def alike(formula: Term) -> tuple[Term, Theorem]:
        template = substitute(formula, {product: hole})
        return substitute(template, {hole: value}), congruence(template, {hole: (product, value)})

    rewritten = scope
    for fact in scope.facts:
        if product in subterms(fact.conclusion):
            formula, rule = alike(fact.conclusion)
            rewritten = rewritten.without(fact).knowing(tautology(formula, rule, equation, fact))
    formula, rule = alike(normal := scope.normal(goal))
    theorem = rewritten.prove(formula, depth)
    return theorem and scope.restated(goal, tautology(normal, theorem, rule, equation))
