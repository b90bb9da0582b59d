"""What a reader is told of sums, means and inductions: the step for one term, and what all of them give."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from verify.explanations.ingredients import LARGEST, Arguer, Found, Ingredient, said, subjects_in
from verify.explanations.landmarks import Landmark, landmarks
from verify.explanations.leaves import settled
from verify.explanations.notation import outer_terms
from verify.explanations.setting import Backdrop
from verify.explanations.steps import LEAP, ByInduction, ForEach, Move, Reason, Stated
from verify.kernel.lowering import plain
from verify.kernel.outcomes import mean
from verify.language.logic import body_at, conj, eq, forall, implies, le
from verify.language.printing import show
from verify.language.sorts import is_number
from verify.language.terms import (
    ONE,
    TRUE,
    ZERO,
    App,
    Bind,
    Num,
    Term,
    Var,
    app,
    is_binder,
    is_call,
    rebuild,
    substitute,
    subterms,
)


def of_sum(setting: Backdrop, goal: Term, landmark: Landmark) -> Found:
    notation, (total,) = setting.notation, landmark.trail.arguments
    whole = notation.lifted(total)
    if not isinstance(whole, Bind) or not landmark.beneath or not setting.has(whole) or whole.size > LARGEST:
        return
    domain = (
        notation.tidy(whole.domain)
        if not is_call(whole.domain, "range")
        else app("range", *map(notation.tidy, whole.domain.args))
    )
    var = notation.index_for(domain, whole.var, setting.variables)
    condition, body = notation.tidy(substitute(whole.condition, {whole.var: var})), body_at(whole, var)
    inner, beneath = setting.within(var, domain, condition), landmark.beneath
    alike = (
        part
        for part in subterms(goal, *setting.facts)
        if is_binder(part, "sum") and notation.key(part.domain) == notation.key(domain)
    )
    subjects = [body_at(part, var) for part in alike if var not in part.free]
    notation.learn(*subjects)

    def summed(term: Term) -> Term:
        return Bind("sum", var, domain, condition, term)

    known = inner.at([var])
    bars = (
        part for part in subterms(body) if is_call(part, "abs") and part not in notation.written and inner.has(part)
    )
    body = substitute(body, {part: part.args[0] for part in bars if known.shows(le(0, part.args[0]))})
    reason = Reason("summing over {}", (var,))
    if telescoping := _telescoping(setting, body, var, domain):
        each, formula = telescoping
        reason = Reason("since the sum over {} telescopes", (var,))
    elif triangle := _triangle(setting, goal, body, var):
        size, term, bound = triangle
        each, formula = le(app("abs", term), bound), le(size, notation.gathered(summed(bound)))
        reason = Reason("by the triangle inequality")
    else:
        each = notation.comparing("le", notation.expansion(body), subjects)
        formula = rebuild(each, lambda side: notation.gathered(summed(side)))
        ends = notation.expansion(summed(body))
        if _sums_in(notation.term(ends)) < _sums_in(notation.term(notation.gap(*formula.parts))) - 1:
            formula = notation.comparing("le", ends, subjects_in(goal))
            reason = Reason("since the sum over {} telescopes", (var,))
    lowered = conj(le(0, total), plain(formula))
    if ZERO in each.parts and known.is_linear(each):
        yield Ingredient(None, lowered, rank=0)
    elif not telescoping and not triangle and notation.key(each) in map(notation.key, known.facts):
        yield Ingredient(formula, lowered, Reason("summing the hypothesis over {}", (var,)))
    else:

        def preparation(argued: Arguer) -> Sequence[Move]:
            return [ForEach(var, domain, argued(inner, each, beneath).stating(each), condition)]

        yield Ingredient(formula, lowered, reason, preparation)


def _sums_in(term: Term) -> int:
    return sum(is_binder(part, "sum") for part in outer_terms(term))


def _triangle(setting: Backdrop, goal: Term, body: Term, var: Var) -> tuple[Term, Term, Term] | None:
    """For `bound - term*abs(S)/S`, which is how the prover bounds `abs(S)`: that, the term and the bound."""
    notation = setting.notation
    for size in (part for part in outer_terms(goal) if is_call(part, "abs") and var not in part.free):
        gap, bars = notation.expansion(body), notation.expansion(size)
        if gap.has(bars):
            term = (gap.coeff(bars) * notation.expansion(size.args[0])).factor()
            if not term.has(bars) and term.as_numer_denom()[1].is_number:
                return size, notation.shortest(-term), notation.shortest(gap.subs(bars, 0))
    return None


def _telescoping(setting: Backdrop, body: Term, var: Var, domain: Term) -> tuple[Term, Term] | None:
    """For `F(k + 1) - F(k) - term` or its opposite: the bound on the term, and on its sum."""
    notation = setting.notation
    match body, domain:
        case App("mul", (Num(sign), App("sub", (App("sub", (later, now)), term)))), App("range", (low, high)):
            if notation.key(substitute(now, {var: var + 1})) == notation.key(later):
                op, term, now = "le" if sign > 0 else "ge", notation.tidy(term), notation.tidy(now)
                is_falling = show(now).startswith("-")

                def change(first: Term, last: Term) -> Term:
                    start, end = (substitute(now, {var: value}) for value in (first, last))
                    high, low = (
                        (notation.tidy(-start), notation.tidy(-end)) if is_falling else map(notation.tidy, (end, start))
                    )
                    return high if low is ZERO else high - low

                total = notation.gathered(Bind("sum", var, domain, TRUE, term))
                is_exact = setting.within(var, domain, TRUE).shows(eq(term, change(var, var + 1)))
                op = "eq" if is_exact else op
                return app(op, term, change(var, var + 1)), app(op, total, change(low, high + 1))
    return None


def of_mean(setting: Backdrop, goal: Term, landmark: Landmark) -> Found:
    notation, (term, *field), beneath = setting.notation, landmark.trail.arguments, landmark.beneath
    body = notation.lifted(term)
    if not beneath or not setting.has(body) or body.size > LARGEST:
        return
    told = notation.lifted(mean(term, *field)).parts[1:]
    means = [part for part in subterms(goal, *setting.facts) if is_call(part, "E", "P", "given")]
    subjects = [part.args[0] if is_number(part.args[0]) else app("if", part.args[0], 1, 0) for part in means]
    each = notation.comparing("le", notation.expansion(body), subjects)
    formula = rebuild(each, lambda side: notation.gathered(app("given", side, *told) if told else app("E", side)))
    lowered = conj(le(0, mean(term, *field)), plain(formula))
    if (ZERO in each.parts or ONE in each.parts) and not field and settled(setting, each).reason not in (None, LEAP):
        yield Ingredient(None, lowered, rank=0)
        return

    def preparation(argued: Arguer) -> Sequence[Move]:
        return argued(setting, each, beneath).stating(each)

    yield Ingredient(formula, lowered, Reason(f"taking {'conditional ' if field else ''}expectations"), preparation)


def of_induction(setting: Backdrop, goal: Term, landmark: Landmark) -> Found:
    notation, trail = setting.notation, landmark.trail
    rule = next(each.trail for each in landmarks(trail, setting.name_in, inside=True) if each.kind == "induction")
    statement = notation.lifted(rule.arguments[0])
    assert isinstance(statement, Bind)
    start, last = map(notation.tidy, statement.domain.parts)
    var = notation.index_for(statement.domain, statement.var, [*setting.variables, *notation.bound])
    goals = [notation.lifted(substitute(plain(goal), {last: value})) for value in (var, var + 1)]
    notation.learn(*goals)
    inner = setting.within(var, app("range", start, notation.tidy(last - 1)), TRUE)
    body = said(inner, plain(body_at(statement, var)), subjects_in(goals[0]))
    every, following = forall(var, app("range", start, last), body), substitute(body, {var: var + 1})
    following = rebuild(following, notation.tidy)

    def preparation(argued: Arguer) -> Sequence[Move]:
        stepping = replace(inner.assuming(body), inductive=(body, statement.domain, var + 1))
        steps = argued(stepping, following, trail).stating(following)
        return [Stated(every, Reason(), (ByInduction(var, start, steps),))]

    final = substitute(body, {var: last})
    lowered = plain(implies(le(start, last), final))
    yield Ingredient(
        final if setting.shows(le(start, last)) else implies(le(start, last), final),
        lowered,
        Reason("taking {}", (eq(var, last),)),
        preparation,
    )
