"""What a reader is told of a rate: the leading term of each part, or the plain inequality with its constant."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress

from verify.explanations.arguments import argued
from verify.explanations.landmarks import Trail
from verify.explanations.notation import Notation
from verify.explanations.setting import Backdrop
from verify.explanations.steps import COMBINED, LEAP, Argument, InCase, Reason, Stated
from verify.kernel.limits import TOLERANCE
from verify.kernel.rates.constants import Split, Unsettled
from verify.kernel.rates.expansion import Expansion, NoValue
from verify.kernel.rates.rules import by_expansion
from verify.kernel.theorems import Theorem
from verify.language.logic import RATES, comparison, conj, conjuncts
from verify.language.orders import written_out
from verify.language.sorts import is_number
from verify.language.terms import ZERO, App, Bind, Term, app, is_binder, is_call, subterms
from verify.prover.rates.guide import RateGuide
from verify.prover.rates.leading_terms import leading

_MOST_CASES = 4
_TAYLOR = ("log", "sin", "cos", "tan", "sinh", "cosh", "tanh", "arctan")
_LEADING = Reason("keeping the leading term")


def of_rate(setting: Backdrop, theorem: Theorem) -> Argument:
    problem = setting.notation.claim.problem
    assert problem.limit
    goal, (rule, arguments) = problem.conclusion, theorem.inference
    if rule == "by_constant":
        _, constant, late, answers = arguments
        bound = written_out(goal, problem.limit, constant, TOLERANCE)
        if not setting.has(bound):
            return Argument((), LEAP)
        plain = [each for each in answers.said if isinstance(each, Theorem)][-1]
        eventual = [Stated(fact, Reason("far enough out")) for fact in late]
        steps = argued(setting.assuming(*late), bound, Trail(plain)).stating(bound)
        return Argument((*eventual, *steps), None if bound is goal else Reason("by definition"))
    proof, leaves = by_expansion(problem.in_longhand(), RateGuide(problem, setting.context.budget))
    cases: dict[Argument, list[Term]] = {}
    for leaf in leaves if proof else ():
        if leaf.outcome == "holds":
            cases.setdefault(_compared(setting.notation, goal, leaf.expansion), []).append(conj(*leaf.conditions))
    if len(cases) == 1:
        return next(iter(cases))
    if not 1 < len(cases) <= _MOST_CASES:
        return Argument((), LEAP)
    tests = (setting.notation.tidy(each[0] if len(each) == 1 else app("or", *each)) for each in cases.values())
    return Argument(tuple(InCase(test, each.steps, each.reason or Reason()) for test, each in zip(tests, cases)))


def _compared(notation: Notation, goal: Term, expansion: Expansion) -> Argument:
    steps: list[Stated] = []
    for part in conjuncts(goal):
        if not isinstance(part, App) or not (part.op in RATES or comparison(part)):
            return Argument((), LEAP)
        steps += (step for side in part.args for step in _estimates(notation, side, expansion, is_side=True))
        with suppress(Unsettled, Split, NoValue):
            steps += _ratio(notation, part.args[0], part.args[1], expansion)
    if steps and steps[-1].formula is goal:
        return Argument(tuple(steps[:-1]), steps[-1].reason)
    return Argument(tuple(dict.fromkeys(steps)), COMBINED if steps else Reason("by comparing leading terms"))


def _estimates(notation: Notation, term: Term, expansion: Expansion, is_side: bool = False) -> Iterator[Stated]:
    """Those of its parts that take a reason, and then its own."""
    if expansion.case.is_steady(term) or not is_number(term) or not term.parts:
        return
    with suppress(Unsettled, Split, NoValue):
        if not (reason := _method(term, expansion)):
            yield from (step for part in term.parts for step in _estimates(notation, part, expansion))
            is_sum = is_call(term, "add", "sub", "max", "min")
            reason = _LEADING if is_sum else COMBINED
        order, size = leading(term, expansion)
        if (is_side or reason not in (COMBINED, _LEADING)) and not _is_exact(term, expansion):
            size = _tidy(notation, size)
            yield Stated(app("o", term - size, size) if order == "~" else app(order, term, size), reason)


def _method(term: Term, expansion: Expansion) -> Reason:
    if is_binder(term, "sum", "prod"):
        return Reason(f"comparing {'the sum' if term.op == 'sum' else 'its logarithm'} with an integral")
    if is_call(term, "floor", "ceil"):
        return Reason("since rounding changes a number by less than 1")
    inner = term.args[0] if is_call(term, "log") else term
    if is_call(inner, "factorial", "binomial", "Gamma"):
        return Reason("by Stirling's formula")
    if is_call(term, "add", "sub") and any(expansion.truth(app("o", term, part)) for part in term.args):
        is_curved = any(is_call(part, *_TAYLOR, "exp", "sqrt") for part in subterms(term))
        has_sums = any(isinstance(part, Bind) for part in subterms(term))
        return Reason("by Taylor's formula" if is_curved and not has_sums else "expanding to the next order")
    if is_call(term, *_TAYLOR) and expansion.truth(app("o", term, 1)):
        return Reason("by Taylor's formula")
    if is_call(term, "pow") and not any(map(expansion.case.is_steady, term.args)):
        return Reason("expanding its logarithm")
    return Reason()


def _ratio(notation: Notation, left: Term, right: Term, expansion: Expansion) -> Iterator[Stated]:
    """That one leading term is negligible beside the other, if it is."""
    sizes = [side if _is_exact(side, expansion) else leading(side, expansion)[1] for side in (left, right)]
    for small, large in (sizes, sizes[::-1]) if ZERO not in sizes else ():
        if expansion.truth(app("o", small, large)):
            ratio = _tidy(notation, leading(small / large, expansion)[1])
            moving = [part for part in subterms(ratio) if not expansion.case.is_steady(part)]
            words = "since the ratio is of order {}"
            if any(is_call(part, "exp") or is_call(part, "pow") and part.args[1] in moving for part in moving):
                words += " and an exponential outgrows every power"
            elif any(is_call(part, "log") for part in moving) and _outside_logarithms(ratio, expansion.limit.var):
                words += " and a power outgrows every power of a logarithm"
            shown = (each if each in (left, right) else _tidy(notation, each) for each in (small, large))
            yield Stated(app("o", *shown), Reason(words, (ratio,)))


def _is_exact(term: Term, expansion: Expansion) -> bool:
    """Whether it is its own leading term."""
    series = expansion.series(term)
    return series.error is None and len(series.terms) <= 1


def _outside_logarithms(term: Term, var: Term) -> bool:
    return term is var or not is_call(term, "log") and any(_outside_logarithms(part, var) for part in term.parts)


def _tidy(notation: Notation, term: Term) -> Term:
    return min(notation.tidy(term), term, key=notation.length)
