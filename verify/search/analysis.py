"""Candidates for a problem with integrals, series, suprema or infinite sequences. None of them is confirmed here.

Unknown sequences and functions are taken from short families. Each infinite binder becomes a finite one, at two
resolutions, and a case is offered only if it fails alike at both.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from fractions import Fraction
from itertools import islice, product

import numpy as np

from verify.budget import Budget
from verify.evaluate.batch import Meter
from verify.evaluate.batch_numbers import Array
from verify.evaluate.judgements import judge
from verify.language.analysis import at_values, ends, is_analytic, is_endless, is_interval
from verify.language.claims import Point, Problem
from verify.language.convexity import OF_FUNCTIONS
from verify.language.functions import PI, exp, sqrt
from verify.language.logic import body_at, comparison, conj, conjuncts, le, lt
from verify.language.signature import indices
from verify.language.sorts import is_finite, is_number
from verify.language.terms import (
    INT,
    ONE,
    REAL,
    REALS,
    TRUE,
    ZERO,
    App,
    Bind,
    Num,
    Term,
    Var,
    app,
    fresh,
    is_binder,
    is_call,
    names_in,
    rebuild,
    substitute,
    subterms,
)
from verify.language.unfolding import definition_of
from verify.search.cases import Builder
from verify.search.points import readings
from verify.search.probes import Samples, samples
from verify.search.simplicity import complexity

_COARSE, _FINE = 12, 24  # half the nodes of an interval
_TERMS_A_NODE = 8  # a series is cut after so many times as many terms
_REACH = {_COARSE: Fraction(5, 2), _FINE: Fraction(14, 5)}  # of the tanh-sinh rule: to about 1e-8 and 1e-11 of the ends
_CLEAR = 1e-5  # the least relative margin by which a candidate fails
_DRIFT = 0.05  # between the two resolutions, of what may well diverge
_OFFERED = 2  # cases for one choice of families
_WHEN_NESTED = 24  # cases, if one infinite binder is inside another
_MOST_CHOICES = 60
_DENOMINATOR = 10**5
_STEP = Num(Fraction(1, 2**12))  # of a difference quotient
_HALF = Num(Fraction(1, 2))


def candidates(problem: Problem, budget: Budget, divergent: bool = False) -> Iterator[Point]:
    """Points at which the conclusion seems false; or else, those at which it seems `divergent`."""
    unknown = [var for var in problem.variables if is_endless(var.sort) or var.sort.argument]
    if any(var.sort.chance for var in problem.variables):
        return
    families = [list(_family(var)) for var in unknown]
    ranks = sorted(islice(product(*(range(len(each)) for each in families)), _MOST_CHOICES**2), key=sum)
    for rank in ranks[:_MOST_CHOICES]:
        budget.check()
        chosen = [each[place] for each, place in zip(families, rank)]
        values = {var: value for var, (value, _) in zip(unknown, chosen)}
        for point in _failing(problem, values, [condition for _, condition in chosen], divergent):
            own = {var: point[var] for var in problem.variables if var in point}
            yield own | {var: substitute(value, point) for var, value in values.items()}


def estimate(closed: Term) -> Fraction | None:
    """Roughly, the value of a term with no variable."""
    value = samples([Var("nothing")], []).first(1).values(_finite(closed, _FINE))[0]
    return Fraction(round(value * _DENOMINATOR), _DENOMINATOR) if np.isfinite(value) else None


def _family(var: Var) -> Iterator[tuple[Term, Term]]:
    """Values, each with a condition on its parameters."""
    a, b, q = (Var(f"{name} of {var.name}") for name in "abq")
    sort, item = var.sort, var.sort.item or REAL
    if sort.low and item == REAL:
        k = fresh(Var("k", INT), var.free)
        step, ratio = k if sort.low is ZERO else k - sort.low, conj(lt(0, q), lt(q, 1))
        terms: list[tuple[Term, Term]] = [(a, TRUE), (a * q**step, ratio), (a + b * q**step, ratio)]
        terms += [(a / (step + 1), TRUE), (a / (step + 1) ** 2, TRUE), (a * Num(-1) ** step, TRUE)]
        terms += [(app("if", le(step, 0), a, b), TRUE), (app("if", le(step, 0), a, app("if", le(step, 1), b, 0)), TRUE)]
        terms += [(a / sqrt(step + 1), TRUE), (a + b * step, TRUE), (a * (-q) ** step, ratio)]
        yield from ((Bind("seq", k, indices(var), TRUE, body), condition) for body, condition in terms)
    x, y = Var("x"), Var("y")
    if sort.argument == REAL and item == REAL:
        bodies = [
            ONE,
            x,
            ZERO,
            -x,
            1 - x,
            x**2,
            -(x**2),
            x - _HALF,
            exp(-x),
            -ONE,
            _HALF,
            2 * ONE,
            app("abs", x),
            exp(x),
        ]
        bodies += [app("max", 1 - app("abs", x), 0), 1 / (1 + x**2), app("if", le(x, _HALF), 1, 0), a + b * x]
        yield from ((Bind("fun", x, REALS, TRUE, body), TRUE) for body in bodies)
    if sort.argument == REAL and item.argument == REAL and item.item == REAL:
        for body in (x * y, (x - y) ** 2, -((x - y) ** 2), x + y, x - y, app("abs", x - y), x * (1 - y)):
            yield Bind("fun", x, REALS, TRUE, Bind("fun", y, REALS, TRUE, body)), TRUE


def _failing(problem: Problem, values: Point, conditions: Sequence[Term], divergent: bool) -> Iterator[Point]:
    given = [at_values(part, values) for each in problem.hypotheses for part in conjuncts(each)]
    if any(not each.free and judge(Problem((), (), each), {}).outcome in ("fails", "undefined") for each in given):
        return
    given = [_by_differences(each) for each in given]
    given = [each for each in given if not any(is_call(part, *OF_FUNCTIONS) for part in subterms(each))]
    conclusion = _by_differences(at_values(problem.conclusion, values))
    if any(is_call(part, *OF_FUNCTIONS) for part in subterms(conclusion)):
        return
    parameters = sorted({var for value in values.values() for var in value.free}, key=lambda var: var.name)
    names = tuple(dict.fromkeys([*(var for var in problem.variables if var not in values), *parameters]))
    elementary = [each for each in (*given, *conditions) if not is_analytic(each)]
    cases = samples(names, [_finite(each, _COARSE // 3) for each in elementary])
    if not names:
        cases = samples([Var("nothing")], []).first(1)
    if any(isinstance(part, Bind) and is_analytic(part.body) for part in subterms(conclusion, *given)):
        cases = cases.first(_WHEN_NESTED)
    with np.errstate(all="ignore"):
        fails = np.zeros(len(cases), bool)
        for marked in _drifting(cases, conclusion, names) if divergent else _false(cases, conclusion):
            fails |= marked
        for each in given:
            if fails.any():
                coarse, fine = (cases.margins(_finite(each, nodes)) for nodes in (_COARSE, _FINE))
                fails &= fine > -_CLEAR * is_analytic(each) - 2 * np.abs(coarse - fine) * _is_equation(each) - 1e-12
        found = sorted(
            map(cases.case, np.flatnonzero(fails).tolist()), key=lambda case: complexity(case.values[:, None])[0]
        )
        points = [next(readings(case, Builder(np.random.default_rng(0), Meter())), None) for case in found[:_OFFERED]]
    yield from (point for point in points if point is not None)


def _by_differences(term: Term) -> Term:
    match term := rebuild(definition_of(term) or term if is_call(term, "derivative") else term, _by_differences):
        case App("grad", (Bind("fun") as function, point)) if is_number(point):
            return (body_at(function, point + _STEP) - body_at(function, point - _STEP)) / (2 * _STEP)
    return term


def _false(cases: Samples, conclusion: Term) -> Iterator[Array]:
    for part in conjuncts(conclusion):
        coarse, fine = (cases.margins(_finite(part, nodes)) for nodes in (_COARSE, _FINE))
        yield (fine < -_CLEAR) & (np.abs(coarse - fine) < -fine / 4)


def _drifting(cases: Samples, conclusion: Term, names: Sequence[Var]) -> Iterator[Array]:
    for part in subterms(conclusion):
        if is_binder(part, "integral", "series", "sup", "inf") and part.free <= set(names):
            coarse, fine = (cases.values(_finite(part, nodes)) for nodes in (_COARSE, _FINE))
            yield ~(np.abs(coarse - fine) <= _DRIFT * np.abs(coarse))


def _is_equation(formula: Term) -> bool:
    return (comparison(formula) or ("",))[0] == "eq"


def _finite(term: Term, nodes: int) -> Term:
    """With a finite binder that comes near each infinite one."""
    if not isinstance(term, Bind) or is_finite(term.domain) or not is_number(term.var):
        return rebuild(term, lambda part: _finite(part, nodes))
    if term.op == "inf" or (term.op in ("integral", "series") and term.condition is not TRUE):
        return _finite(definition_of(term) or term, nodes)
    k, (low, high) = fresh(Var("node", INT), names_in(term)), ends(term.domain)
    op = {"integral": "sum", "series": "sum", "sup": "max"}.get(term.op, term.op)
    weight: Term = ONE
    if not is_interval(term.domain):
        most = nodes * (_TERMS_A_NODE if term.op == "series" else 2)
        span, place = app("range", 0 if low else -most, most), low + k if low else k
    else:
        span = app("range", -nodes, nodes)
        place, weight = _node(k, nodes, low, high) if term.op == "integral" else (_grid(k, nodes, low, high), ONE)
    body, condition = body_at(term, place), substitute(term.condition, {term.var: place})
    body = weight * body if term.op == "integral" else body
    return Bind(op, k, rebuild(span, lambda end: _finite(end, nodes)), _finite(condition, nodes), _finite(body, nodes))


def _node(k: Var, nodes: int, low: Term | None, high: Term | None) -> tuple[Term, Term]:
    """A point of the tanh-sinh rule, and its weight."""
    step = Num(_REACH[nodes] / nodes)
    t = step * k
    odds, pace = exp(PI * app("sinh", t)), step * PI * app("cosh", t)
    if low and high:
        length = app("max", high - low, 0)
        return low + length * odds / (1 + odds), length * pace * odds / (1 + odds) ** 2
    if low or high:
        odds, pace = exp(t * 2 - exp(-t * 2) / 8), step * (2 + exp(-t * 2) / 4)
        return low + odds if low else (high or ZERO) - odds, pace * odds
    return app("sinh", 2 * t), 2 * step * app("cosh", 2 * t)


def _grid(k: Var, nodes: int, low: Term | None, high: Term | None) -> Term:
    if low and high:
        return low + (high - low) * (k + nodes) / (2 * nodes)
    reach = Num(Fraction(4 + nodes // _COARSE, nodes))
    if low or high:
        distance = app("if", le(k, -nodes), 0, exp(reach * k))
        return low + distance if low else (high or ZERO) - distance
    return app("sinh", reach * k)
