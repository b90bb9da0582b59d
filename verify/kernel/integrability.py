"""Which terms have finite means: those that a claim writes, and what is made of them.

A term has the weight 1/p if its p-th moment is finite, and the weight 0 if it is bounded. Weights add under products.
"""

from __future__ import annotations

from fractions import Fraction

from verify.kernel.chance import are_apart, check_independent, check_nonrandom, exchanged
from verify.kernel.lowering import plain
from verify.kernel.outcomes import LAW, OUTCOME, OUTCOMES, field_of, integrable, surely
from verify.kernel.theorems import Refused, Theorem, grant, rule
from verify.language.claims import Problem
from verify.language.logic import body_at, conj, conjuncts, disj, forall, guarded, implies, le, member, ne, negate
from verify.language.sorts import is_finite, is_integer, sort_of
from verify.language.terms import ONE, REALS, TRUE, ZERO, App, Bind, Num, Term, Var, app, is_call

BOUNDED, INTEGRABLE = Fraction(0), Fraction(1)


def weighs(term: Term, weight: Fraction) -> Term:
    if weight < 0 or not is_measurable(term):
        raise Refused(f"{term} has no such moment")
    if weight == BOUNDED:
        return Bind("bounded", OUTCOME, LAW, TRUE, term)
    return integrable(term if weight == INTEGRABLE else app("abs", term) ** (1 / Fraction(weight)))


def is_measurable(term: Term) -> bool:
    """A mean that is not finite is some number, which may depend wildly on a real parameter. So none may be random."""
    return _is_tame(term, frozenset({OUTCOME}))


def _is_tame(term: Term, moving: frozenset[Var]) -> bool:
    if not moving & term.free or LAW not in term.free:
        return True
    if isinstance(term, Bind) and term.domain is LAW:
        return _moves_by_integers(term, moving, frozenset())
    if isinstance(term, Bind) and is_call(term.domain, "conditioned"):
        (field, at), inner = term.domain.args, Bind("mean", term.var, LAW, TRUE, term.body)
        return all(_is_tame(part, moving) for part in (field, at, inner))
    if isinstance(term, Bind) and not is_integer(term.var):
        moving |= {term.var}
    return all(_is_tame(part, moving) for part in term.parts)


def _moves_by_integers(term: Term, moving: frozenset[Var], bound: frozenset[Var]) -> bool:
    if not moving & term.free:
        return True
    if is_integer(term) and not bound & term.free:
        return _is_tame(term, moving)
    if isinstance(term, Bind):
        moving, bound = moving - {term.var}, bound | {term.var}
    return bool(term.parts) and all(_moves_by_integers(part, moving, bound) for part in term.parts)


@rule
def composed(term: Term, weight: Fraction, share: Fraction = BOUNDED) -> Theorem:
    """A term's weight, from those of its parts. Of a product, the first factor has `share`."""
    return grant(implies(_of_parts(term, weight, share), weighs(term, weight)))


def _of_parts(term: Term, weight: Fraction, share: Fraction) -> Term:
    match term:
        case _ if OUTCOME not in term.free:
            return TRUE
        case App("add" | "sub" | "neg" | "abs" | "min" | "max" | "floor" | "ceil", args) | App("if", (_, *args)):
            return conj(*(weighs(arg, weight) for arg in args))
        case App("mul", (first, second)):
            return conj(weighs(first, share), weighs(second, weight - share))
        case App("div", (top, bottom)) if OUTCOME not in bottom.free:
            return weighs(top, weight)
        case App("pow", (base, Num(power))) if power > 0:
            return weighs(base, weight / power)
        case App("pow", (base, power)) if OUTCOME not in power.free:
            return conj(weighs(base, BOUNDED), le(0, power))
        case App("pow", (base, power)) if OUTCOME not in base.free:
            return conj(weighs(power, BOUNDED), ne(base, 0))
        case App("exp", (exponent,)):
            return weighs(app("max", exponent, 0), BOUNDED)
        case Bind("mean", var, _, _, body) if (
            field_of(term) and OUTCOME not in body.free - {var} and weight <= INTEGRABLE
        ):
            return weighs(body_at(term, OUTCOME), weight)
        case Bind(op, var, domain, condition, body):
            check_nonrandom(term, "sum", "prod", "min", "max")
            each = forall(var, domain, weighs(body, BOUNDED if op == "prod" else weight), condition)
            return each if op in ("sum", "prod") else conj(each, Bind("any", var, domain, condition, TRUE))
    raise Refused(f"nothing is known of the moments of {term}")


@rule
def dominated(term: Term, other: Term, weight: Fraction, lesser: Fraction) -> Theorem:
    """A term has the moments of one that is no smaller in size, and all lower ones."""
    if lesser > weight:
        raise Refused("a higher moment does not follow from a lower one")
    smaller = surely(le(app("abs", term), app("abs", other)))
    return grant(implies(conj(smaller, weighs(other, lesser)), weighs(term, weight)))


@rule
def picked(family: Bind, place: Term, weight: Fraction) -> Theorem:
    """One of the terms of a sum, at a random place."""
    check_nonrandom(family, "sum")
    if family.condition is not TRUE or not is_integer(place):
        raise Refused(f"{place} picks no term of {family}")
    each = forall(family.var, family.domain, weighs(family.body, weight))
    return grant(implies(conj(surely(member(place, family.domain)), each), weighs(body_at(family, place), weight)))


@rule
def of_another_copy(term: Term, sample: Var, first: Term, second: Term, weight: Fraction) -> Theorem:
    both, other = exchanged(term, sample, first, second)
    return grant(implies(conj(both, weighs(other, weight)), weighs(term, weight)))


@rule
def of_independent_factors(term: Term, other: Term, weight: Fraction) -> Theorem:
    needed = conj(are_apart(term, other), weighs(term, weight), weighs(other, weight))
    return grant(implies(needed, weighs(term * other, weight)))


@rule
def of_independent_copies(product: Bind, weight: Fraction) -> Theorem:
    check_independent(product)
    each = forall(product.var, product.domain, weighs(product.body, weight), product.condition)
    return grant(implies(each, weighs(product, weight)))


def written_means(problem: Problem, of_witnesses: bool) -> list[Term]:
    """That each mean of a statement is finite. Those at a value that is only said to exist count `of_witnesses`."""

    def finite(term: Term, roaming: frozenset[Var]) -> Term:
        match term:
            case _ if LAW not in term.free:
                return TRUE
            case Bind(op, var, measure, _, body) if sort_of(measure).kind == "measure":
                inner = finite(body, roaming)
                is_event = isinstance(body, App) and body.op == "if" and body.args[1:] == (ONE, ZERO)
                inner = forall(var, OUTCOMES, inner) if var in inner.free else inner
                return conj(
                    finite(measure, roaming),
                    inner,
                    TRUE if is_event or op != "mean" else Bind("finite_mean", var, LAW, TRUE, body),
                )
            case Bind(op, var, domain, condition, body):
                roaming = roaming if is_finite(domain) else roaming | {var}
                is_witness = op == "any" and not is_finite(domain) and not of_witnesses
                pairs: list[tuple[Term, Term]] = [(part, TRUE) for part in conjuncts(finite(condition, roaming))]
                pairs += [(part, condition) for part in conjuncts(finite(body, roaming))]
                kept = [(part, test) for part, test in pairs if not (is_witness and var in part.free)]
                is_idle = [domain is REALS and test is TRUE and var not in part.free for part, test in kept]
                each = (part if idle else forall(var, domain, part, test) for (part, test), idle in zip(kept, is_idle))
                return conj(finite(domain, roaming), *each)
            case App("implies" | "if" | "and" | "or" as op, (test, *rest)) if rest and _guards(op, test, roaming):
                then, *otherwise = rest if op == "if" else [disj(*rest) if op == "or" else conj(*rest)]
                reached = negate(test) if op == "or" else test
                branches = [(reached, then), *((negate(test), each) for each in otherwise)]
                return conj(finite(test, roaming), *(guarded(guard, finite(each, roaming)) for guard, each in branches))
        return conj(*(finite(part, roaming) for part in term.parts))

    formulas = (finite(plain(formula), frozenset()) for formula in (*problem.hypotheses, problem.conclusion))
    return list(dict.fromkeys(surely(part) for formula in formulas for part in conjuncts(formula)))


def _guards(op: str, test: Term, roaming: frozenset[Var]) -> bool:
    """Whether a mean counts only where the test lets it be read. It must, if the test picks among infinitely many."""
    return bool(test.free & roaming) or (op != "and" and not any(var.sort.chance for var in test.free))
