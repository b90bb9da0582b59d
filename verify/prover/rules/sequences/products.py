"""Products as exponentials of sums of logarithms, once a zero factor has been dealt with."""

from __future__ import annotations

from verify.kernel import sums
from verify.kernel.binders import choose, congruence, release
from verify.kernel.theorems import Theorem, assume, discharge, explained, tautology
from verify.language.logic import body_at, eq, le, member, negate
from verify.language.terms import TRUE, ZERO, Bind, Term, Var, substitute, subterms
from verify.prover.context import Context
from verify.prover.indices import binders
from verify.prover.inference import for_each
from verify.prover.rules.sequences.ground import directly


def by_logarithms(context: Context, goal: Term, level: int) -> Theorem | None:
    stated = [fact.conclusion for fact in context.normal_facts if context.gap(fact.conclusion)]
    products = binders(("prod",), context.normal(goal), *stated) if context.gap(goal) else []
    if not products or products[0].condition is not TRUE:
        return None
    product, rule = products[0], sums.as_exponential(products[0])
    positive, equation = rule.conclusion.parts
    assert isinstance(positive, Bind)
    inner, index = context.inside(product)
    if each := directly(inner, body_at(positive, index)):
        theorem = _replacing(context, goal, for_each(rule, each, index), level)
    elif each := directly(inner, le(0, body_at(product, index))):
        inside, denial = member(index, product.domain), negate(positive)
        facts = [sums.taken_out(product, index), discharge(each, inside), choose(positive, index), assume(denial)]
        vanishes = release(context.follows(eq(product, ZERO), *facts), positive, index)
        zero = _replacing(context.assuming(denial), goal, vanishes, level)
        other = zero and _replacing(
            context.assuming(positive), goal, tautology(equation, rule, assume(positive)), level
        )
        theorem = zero and other and tautology(goal, discharge(zero, denial), discharge(other, positive))
    else:
        return None
    return theorem and explained(theorem, "write the product as the exponential of a sum of logarithms")


def _replacing(context: Context, goal: Term, equation: Theorem, level: int) -> Theorem | None:
    """The goal, with the product replaced by its value there and in the facts."""
    product, value = equation.conclusion.parts
    hole = context.fresh(Var("product"))

    def alike(formula: Term) -> tuple[Term, Theorem]:
        template = substitute(formula, {product: hole})
        return substitute(template, {hole: value}), congruence(template, {hole: (product, value)})

    rewritten = context
    for fact in context.normal_facts:
        if product in subterms(fact.conclusion):
            formula, rule = alike(fact.conclusion)
            rewritten = rewritten.without(fact).knowing(tautology(formula, rule, equation, fact))
    formula, rule = alike(normal := context.normal(goal))
    theorem = rewritten.prove(formula, level)
    return theorem and context.restated(goal, tautology(normal, theorem, rule, equation))
