"""Arguments that need no lemma: a hypothesis, plain algebra, an identity that shows a sign, or a few cases."""

from __future__ import annotations

from collections.abc import Sequence

from verify.explanations.certificates import certificate
from verify.explanations.notation import outer_terms
from verify.explanations.setting import Backdrop
from verify.explanations.steps import ASSUMED, COMBINED, LEAP, Argument, Reason
from verify.kernel.lowering import plain
from verify.language.logic import comparison, eq, le, negate
from verify.language.terms import ZERO, App, Num, Term, app, is_binder, is_call, rebuild

_MOST_SPLITS = 2  # one within another
_LONGEST_QUOTE = 40  # characters of the hypotheses in a reason


def settled(
    setting: Backdrop, goal: Term, stated: Sequence[Term] = (), tersely: bool = False, depth: int = 0
) -> Argument:
    """For a goal that arithmetic gives from the facts and from what was just `stated`.

    `tersely` is for the link of a chain, where a routine step is better left as it is than given an identity.
    """
    if is_identity(setting, goal):
        is_long = any(is_binder(part, "sum") or is_call(part, "E") for part in outer_terms(goal))
        return Argument((), Reason("by expanding both sides" if is_long and not tersely else ""))
    reason = COMBINED if stated else _hypotheses_used(setting, goal)
    informed = setting.assuming(*stated)
    if (
        informed.is_linear(goal)
        or informed.is_combination(goal)
        or getattr(goal, "op", "") == "eq"
        and informed.shows(goal)
    ):
        return Argument((), reason)
    is_routine = informed.is_routine(goal)
    if is_routine and (tersely or stated):
        return Argument((), reason)
    if identity := certificate(informed, goal):
        length = setting.notation.length
        signed = [part for part in outer_terms(identity.links[0].term) if is_call(part, "add", "sub")]
        if not any(is_call(part, "pow") and part.args[0] in signed for part in outer_terms(identity.links[0].term)):
            if is_routine and reason:  # with no square in it, the identity only multiplies a hypothesis
                return Argument((), reason)
            if tersely and not signed:
                return Argument((), reason)
        if length(identity.links[0].term) < 1.3 * length(goal) or not is_routine:
            is_plain = length(identity.links[0].term) >= length(identity.first) and ZERO in goal.parts and is_routine
            return (
                Argument((), reason)
                if is_plain or identity.links[0].term is identity.first
                else Argument((identity,), None)
            )
    if is_routine:
        return Argument((), reason)
    return _by_cases(setting, goal, stated, depth) or Argument((), LEAP)


def is_identity(setting: Backdrop, goal: Term) -> bool:
    sides = comparison(goal)
    if not sides or sides[0] in ("lt", "ne"):
        return False
    gap = setting.notation.gap(*sides[1:])
    return gap == 0 or gap.together().as_numer_denom()[0].expand() == 0


def _hypotheses_used(setting: Backdrop, goal: Term) -> Reason:
    key = setting.notation.key
    if same := next((fact for fact in setting.facts if key(fact) == key(goal)), None):
        return setting.reason_for(same, quoting=False)
    grounds = setting.grounds(plain(goal)) or frozenset()
    facts = [fact for fact in dict.fromkeys(setting.facts) if comparison(fact) and plain(fact) in grounds]
    telling = [fact for fact in facts if ZERO not in fact.parts] or facts
    if setting.inductive and setting.inductive[0] in telling:
        return Reason("by the inductive hypothesis" + (" and the assumptions" if telling[1:] else ""))
    if len(telling) > 2 or sum(map(setting.notation.length, telling)) > _LONGEST_QUOTE:
        return ASSUMED
    return Reason("since " + " and ".join("{}" for _ in telling), tuple(telling)) if telling else Reason()


def _by_cases(setting: Backdrop, goal: Term, stated: Sequence[Term], depth: int) -> Argument | None:
    """On the first indicator, absolute value, `min` or `max`."""
    match comparison(goal):
        case "le", App("if", (_, Num(1), Num(0))), App("if", (_, Num(1), Num(0))):
            return Argument((), Reason("since the one event implies the other"))
        case "le", App("if", (event, Num(1), Num(0))), bound if _counts_events(bound):
            return Argument((), Reason("since the bound is at least 1 whenever {}", (event,)))
    split = next(((part, found) for part in outer_terms(goal) if (found := _branches(part))), None)
    if not split or depth >= _MOST_SPLITS:
        return None
    part, (test, *values) = split
    cases = []
    for case, value in zip((setting.notation.tidy(test), negate(setting.notation.tidy(test))), values):
        inner = setting.assuming(case, *_squared(setting, case))
        if inner.shows(eq(0, 1)):
            cases.append(Argument().in_case(case))
        else:
            cases.append(settled(inner, _replaced(goal, part, value), stated, True, depth + 1).in_case(case))
    if any(case.reason == LEAP for case in cases):
        return None
    if any(case.steps for case in cases):
        return Argument(tuple(cases))
    return Argument((), Reason("whether or not {}", (cases[0].formula,)))


def _replaced(term: Term, part: Term, value: Term) -> Term:
    """A case is about one outcome, so it says nothing of what stands under a mean."""
    if term is part:
        return value
    return term if is_call(term, "E", "P", "given") else rebuild(term, lambda each: _replaced(each, part, value))


def _counts_events(term: Term) -> bool:
    return all(is_call(part, "add", "sub", "if") for part in outer_terms(term))


def _squared(setting: Backdrop, case: Term) -> list[Term]:
    """A bound on an absolute value is one on the square, too."""
    match case:
        case App(op, (App("abs", (inner,)), bound)) if setting.shows(le(0, bound)):
            return [app(op, inner**2, bound**2)]
    return []


def _branches(term: Term) -> tuple[Term, Term, Term] | None:
    match term:
        case App("if", (test, then, otherwise)):
            return test, then, otherwise
        case App("abs", (inner,)):
            return app("ge", inner, 0), inner, -inner
        case App("min" | "max" as op, (a, b)):
            return (le(a, b), a, b) if op == "min" else (le(a, b), b, a)
    return None
