"""The moves that a reader makes unasked. Each says whether the goal follows by it and linear arithmetic."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import combinations, permutations, product

from verify.grading.situation import Situation, can_enter
from verify.kernel.polynomials import Poly, monomial, raised
from verify.language.logic import comparison, conj, conjuncts, disj, eq, le, lt
from verify.language.sorts import is_finite
from verify.language.terms import TRUE, ZERO, App, Bind, Num, Term, Var, app, is_binder, is_call, substitute, subterms

_LATEST = 24  # the comparisons that may be multiplied; every pair of them is tried
_MOST_UNWRITTEN = 2  # atoms of a multiplier that the reader has to find
_INCREASING = ("exp", "log", "sqrt", "arctan", "tanh")
_ARGUMENT = Var("the argument")


def by_clearing_denominators(here: Situation) -> bool:
    def cleared(formula: Term) -> Term:
        if not (found := comparison(formula)):
            return formula
        gap = here.algebra.value(found[2] - found[1])
        for atom in gap.atoms:
            here.algebra.sign(atom)  # `cleared` uses only the signs that were asked for
        return app(found[0], ZERO, here.algebra.cleared(gap).term)

    return here.shows(cleared(here.goal), map(cleared, here.facts))


def by_multiplying(here: Situation) -> bool:
    """One product. Equations and linear bounds may be used with it, but a second inequality is a second move."""
    beside = [fact for fact in here.facts if is_call(fact, "eq", "ne") or _is_linear(here.algebra.formula(fact))]
    return any(here.shows(here.goal, [lemma], beside) for lemma in dict.fromkeys(_products(here)))


def _products(here: Situation) -> Iterator[Term]:
    """A comparison times a monomial or a factor that the goal shows, or times another comparison."""
    if not (wanted := comparison(here.goal)):
        return
    target = here.algebra.value(wanted[2] - wanted[1])
    written = [factor for term in subterms(here.goal) if is_call(term, "mul") for factor in term.args]
    for op, small, large in here.comparisons[-_LATEST:]:
        pairs = product(target.terms, here.algebra.value(large - small).terms)
        ratios = (monomial((*above, *raised(below, -1))) for above, below in pairs)
        quotients = [Poly.of(ratio).term for ratio in ratios if len(ratio) <= _MOST_UNWRITTEN]
        for factor in dict.fromkeys(factor for factor in (*quotients, *written) if factor.free):
            if op == "eq":
                yield eq(factor * small, factor * large)
            elif _is_nonnegative(here, factor):
                yield _scaled(op, factor, large - small)
            elif _is_nonnegative(here, -factor):
                yield _scaled(op, -factor, large - small)
    distinct = {here.algebra.formula(le(a, b)): (op, a, b) for op, a, b in here.comparisons[-_LATEST:] if op != "eq"}
    for (op, a, b), (_, c, d) in combinations(distinct.values(), 2):
        yield _scaled(op, d - c, b - a)
        if _is_nonnegative(here, a) and _is_nonnegative(here, c):
            yield le(a * c, b * d)


def _scaled(op: str, factor: Term, gap: Term) -> Term:
    return conj(le(0, factor * gap), disj(le(factor, 0), app(op, 0, factor * gap)))


def _is_nonnegative(here: Situation, term: Term) -> bool:
    return here.shows(le(0, term))


def _is_linear(normal: Term) -> bool:
    nonlinear = (term for term in subterms(normal) if is_call(term, "mul", "div", "pow", "sqrt", "exp", "log"))
    return all(is_call(term, "mul", "div") and any(isinstance(part, Num) for part in term.parts) for term in nonlinear)


def by_substituting(here: Situation) -> bool:
    for op, left, right in here.comparisons:
        if op != "eq" or not can_enter(right - left, here.goal):
            continue
        gap = here.algebra.value(right - left)
        solved = [
            (atom, atom - gap.scaled(1 / gap.terms[(atom, 1),]).term)
            for atom in gap.atoms
            if isinstance(atom, Var) and ((atom, 1),) in gap.terms
        ]
        for old, new in [(left, right), (right, left), *solved]:
            if old.free and here.shows(substitute(here.goal, {old: new})):
                return True
    return False


def by_monotonicity(here: Situation) -> bool:
    """One function, applied to the sides of comparisons or to the arguments that it is written with."""
    sides = [found[1:] for found in (comparison(here.goal), *here.comparisons) if found]
    for function, arguments in _functions(here):
        pairs = dict.fromkeys([*sides, *permutations(arguments, 2)])
        if here.shows(here.goal, [lemma for a, b in pairs for lemma in _ordered(here, function, a, b)]):
            return True
    return False


def _functions(here: Situation) -> Iterator[tuple[Term, list[Term]]]:
    """Functions of `_ARGUMENT` that increase on the positive numbers, with what each is applied to."""
    found: dict[Term, list[Term]] = {_ARGUMENT**2: [], -1 / _ARGUMENT: []}
    for term in here.written:
        match term:
            case App(op, (argument,)) if op in _INCREASING:
                function: Term = app(op, _ARGUMENT)
            case App("div", (_, argument)) if argument.free:
                function = -1 / _ARGUMENT
            case App("pow", (argument, exponent)) if here.shows(lt(0, exponent)) and argument.free:
                function = _ARGUMENT**exponent
            case App("pow", (base, argument)) if here.shows(lt(1, base)):
                function = base**_ARGUMENT
            case _:
                continue

        found.setdefault(function, []).append(argument)
    yield from found.items()


def _ordered(here: Situation, function: Term, a: Term, b: Term) -> Iterator[Term]:
    """What the order of two numbers says of their images, and the reverse, where the function is known to increase."""
    is_exponential = is_call(function, "pow") and function.args[1] is _ARGUMENT
    everywhere = is_exponential or is_call(function, "exp", "arctan", "tanh")
    above = lt if is_call(function, "log", "div") else le
    for x, y in (a, b), (-b, -a):
        if not (everywhere or here.shows(above(0, y))):
            continue
        increases = everywhere or here.shows(above(0, x))
        images = _image(function, x), _image(function, y)
        for op in "lt", "le", "eq":
            if increases and here.shows(app(op, x, y)):
                yield app(op, *images)
            if (increases or (function is _ARGUMENT**2 and op != "eq")) and _was_stated(here, app(op, *images)):
                yield app(op, x, y)


def _image(function: Term, value: Term) -> Term:
    if function is _ARGUMENT**2 and is_call(value, "abs"):
        return value.args[0] ** 2
    return substitute(function, {_ARGUMENT: value})


def _was_stated(here: Situation, formula: Term) -> bool:
    """In so many words, or as a linear consequence. To be true by signs alone is not enough: nobody would look."""
    normal = here.algebra.formula(formula)
    if normal is not TRUE and normal in map(here.algebra.formula, here.facts):
        return True
    return here.shows(formula) and not Situation(formula, ()).shows(formula)


def by_absolute_values(here: Situation) -> bool:
    """Their definition. A lower bound on one must be stated without a constant, as `x <= abs(x)` is."""
    normal = here.algebra.formula
    gaps = [here.algebra.value(term.args[1]) for term in subterms(normal(here.goal)) if is_call(term, "le", "lt")]
    padded = {atom for gap in gaps if () in gap.terms for powers, c in gap.terms.items() if c > 0 for atom, _ in powers}
    sizes = [term for term in subterms(*map(normal, (here.goal, *here.facts))) if is_call(term, "abs")]
    lemmas = [eq(size, app("max", size.args[0], -size.args[0])) for size in sizes if size not in padded]
    if not padded and (found := comparison(here.goal)):
        lemmas += [le(side, app("abs", side)) for side in found[1:]]
    return here.shows(here.goal, lemmas)


def by_summing(here: Situation) -> bool:
    """A comparison that was stated for every index, added up."""
    lemmas = []
    for fact in here.facts:
        if is_binder(fact, "all") and is_finite(fact.domain):
            for op, *sides in filter(None, map(comparison, conjuncts(fact.body))):
                small, large = (Bind("sum", fact.var, fact.domain, fact.condition, side) for side in sides)
                if op != "ne":
                    lemmas.append((eq if op == "eq" else le)(small, large))
    return here.shows(here.goal, lemmas)


MOVES = (by_clearing_denominators, by_absolute_values, by_substituting, by_summing, by_monotonicity, by_multiplying)
