"""From a fact about each term to one about their sum, and so the signs of sums and products."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from verify.kernel import sums
from verify.kernel.binders import choose, instance, release
from verify.kernel.signs import NONNEGATIVE, NONPOSITIVE, NONZERO
from verify.kernel.theorems import Theorem, discharge, tautology
from verify.language.logic import body_at, conj, exists, forall, implies, le, lt, member, negate
from verify.language.terms import TRUE, Bind, Term, Var, is_binder, is_call, subterms
from verify.prover.context import Context
from verify.prover.indices import FOLDS, binders
from verify.prover.inference import for_each
from verify.prover.rules.probability.random_terms import is_mean
from verify.prover.rules.sequences.ground import Ground
from verify.prover.schemas import by_schema


def as_summed(comparison: Term, var: Var, domain: Term, termwise: bool) -> Term:
    """What `0 <= term` or `0 < term` says of the sum. If `termwise`, also that the sum is at least each term."""
    term = comparison.parts[1]
    total = Bind("sum", var, domain, TRUE, term)
    positive = implies(exists(var, domain, TRUE), lt(0, total)) if is_call(comparison, "lt") else TRUE
    return conj(le(0, total), forall(var, domain, le(term, total)) if termwise else TRUE, positive)


def summed(theorem: Theorem, var: Var, domain: Term, termwise: bool = True) -> Theorem:
    """The sum of a comparison that is known at an arbitrary member of the domain."""
    term = theorem.conclusion.parts[1]
    total, strict = Bind("sum", var, domain, TRUE, term), theorem.conclusion is lt(0, term)
    weak = tautology(le(0, term), theorem, by_schema(lambda x: implies(lt(0, x), le(0, x)), term))
    bounds = for_each(sums.nonnegative(total), weak, var)
    wanted = as_summed(theorem.conclusion, var, domain, termwise)
    if not strict:
        return tautology(wanted, bounds)
    some, each = exists(var, domain, TRUE), bounds.conclusion.parts[1]
    assert isinstance(each, Bind)
    step = by_schema(lambda x, y: implies(conj(lt(0, x), le(x, y)), lt(0, y)), term, total)
    reasons = (choose(some, var), discharge(theorem, member(var, domain)), instance(each, var), bounds, step)
    return release(tautology(wanted, *reasons), some, var)


def describe(context: Context, fold: Term) -> Iterable[Theorem]:
    """The signs of a sum or product. They are sought in the outermost context that knows as much of its terms."""
    if not is_binder(fold, *FOLDS) or is_mean(fold):  # the rules for probability give the signs of means
        return []
    if context.parent:
        older = frozenset[Var]().union(*(formula.free for formula in context.parent.formulas))
        news = [context.normal(fact.conclusion) for fact in context.added]
        if not any(binders(("all",), formula) or formula.free & fold.free - older for formula in news):
            return context.parent.described(fold)
    return _signs(context, fold)


def _signs(context: Context, fold: Bind) -> Iterator[Theorem]:
    yield _if_empty(fold)
    if fold.condition is not TRUE:
        return
    inner, var = context.inside(fold)
    term = context.normal(body_at(fold, var))
    facts = Ground(inner, [term, var], only=[part for part in subterms(term) if isinstance(part, Bind)])
    algebra = facts.algebra
    constant, powers = algebra.factored(facts.scalar(term))
    sign = algebra.monomial_sign(powers)
    if not (sign <= NONNEGATIVE or sign <= NONPOSITIVE):
        return
    size = term if (constant >= 0) == (sign <= NONNEGATIVE) else -term
    theorem = facts.prove(lt(0, size) if constant and sign <= NONZERO else le(0, size), 0)
    if theorem and fold.op == "sum":
        yield summed(theorem, var, fold.domain)
    elif theorem and size is term:
        yield _product_sign(context, fold, theorem, var)


def _if_empty(fold: Bind) -> Theorem:
    rule = sums.empty(fold)
    some, value = rule.conclusion.parts
    return tautology(implies(negate(some), value), rule)


def _product_sign(context: Context, product: Bind, theorem: Theorem, var: Var) -> Theorem:
    """A product of nonnegative factors is an exponential, unless one of them is 0."""
    strict = is_call(theorem.conclusion, "lt")
    rule, inside = sums.as_exponential(product), member(var, product.domain)
    positive, equation = rule.conclusion.parts
    assert isinstance(positive, Bind)
    wanted, factor = (lt if strict else le)(0, product), body_at(positive, var)
    vanishing = implies(conj(inside, theorem.conclusion, negate(factor)), wanted)
    steps = [context.follows(implies(equation, wanted)), context.follows(vanishing, sums.taken_out(product, var))]
    reasons = [rule, choose(positive, var), discharge(theorem, inside), *steps]
    return release(tautology(wanted, *reasons), positive, var)
