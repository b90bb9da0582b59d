"""Goals that are no inequalities: a property by its definition, and an equation of vectors by the length of the gap."""

from __future__ import annotations

from functools import partial
from itertools import combinations, islice, product

from verify.kernel import convexity as laws
from verify.kernel.algebra import allowed
from verify.kernel.binders import choose, instance, release
from verify.kernel.theorems import Theorem, explained, tautology
from verify.language.convexity import PROPERTIES, mentions_functions
from verify.language.logic import comparison, conj, le
from verify.language.sorts import is_number
from verify.language.terms import FALSE, REALS, TRUE, App, Bind, Term, Var, app, is_binder, is_call, subterms, variables
from verify.prover.context import Context
from verify.prover.inference import apart, as_binder, at_level, consequence, detached, premise, specialised
from verify.prover.rules.convexity.gram import sum_of_squares, vanishing
from verify.prover.rules.convexity.ground import Interpolation, free_parts, is_squares
from verify.prover.rules.convexity.inequalities import Inequalities
from verify.prover.rules.convexity.points import at_points
from verify.prover.rules.convexity.runs import spans_run

MOST_SEGMENTS = 3


def by_laws(context: Context, goal: Term, level: int) -> Theorem | None:
    if (
        not any(map(mentions_functions, (goal, *context.formulas)))
        or isinstance(goal, Bind)
        or is_call(goal, "and", "implies")
    ):
        return None
    if (
        is_call(goal, "le")
        and is_squares(goal.args[1])
        and (theorem := sum_of_squares(as_binder(goal.args[1]))).conclusion is goal
    ):
        return theorem
    if level < 2 and spans_run(context, goal):
        return None
    if goal is FALSE:
        return context.restated(goal, at_points(context, le(1, 0), level))
    return _of_entries(context, goal, level) or at_points(context, goal, level) or by_definition(context, goal, level)


def by_calculus(context: Context, goal: Term, level: int) -> Theorem | None:
    """With the derivative of each real `fun`, within a radius that the strict hypotheses leave room for."""
    gaps = (context.gap(fact) for fact in context.formulas)
    room = app("min", 1, *(gap[1].term / 2 for gap in gaps if gap and gap[0] == "lt"))
    if (
        is_binder(goal, "any") and is_binder(goal.body, "all") and goal.domain is REALS
    ):  # that a `fun` has values near a point
        rule = instance(goal, room**2)
        theorem = apart(context, premise(rule), at_level(level))
        return theorem and detached(rule, theorem)
    found = []
    for part in free_parts(goal):
        if is_call(part, "grad", "differentiable_at") and is_binder(part.args[0], "fun"):
            rule = laws.written_derivative(part.args[0], part.args[1], room)
            if consequence(rule).parts[1] in context.formulas:
                return None
            if given := apart(context, premise(rule), at_level(level)):
                found.append(detached(rule, given))
    return context.knowing(*found).prove(goal, level) if found else None


def by_mean_values(context: Context, goal: Term, level: int) -> Theorem | None:
    """With a point between each two, for when derivatives are known on the way."""
    if not comparison(goal) or not any(is_call(part, "grad") for part in subterms(*context.formulas, goal)):
        return None
    ground = Interpolation(context, goal)
    found, chosen = Inequalities(ground, goal), []
    for fact, stated in ground.properties():
        pairs = combinations(found.of_space(stated.domain, stated.function), 2) if stated.op == "differentiable" else ()
        for x, y in islice(pairs, MOST_SEGMENTS):
            if some := ground.applied(laws.segment_mean_value(fact.conclusion, x, y)):
                chosen.append((some, context.fresh(Var("w"))))
    facts = [detached(choose(as_binder(some.conclusion), w), some) for some, w in chosen]
    theorem = at_points(context.knowing(*facts), goal, 2) if facts else None
    for some, w in chosen:
        theorem = theorem and release(theorem, as_binder(some.conclusion), w)
    return theorem and explained(theorem, "by the mean value theorem")


def by_definition(context: Context, goal: Term, level: int) -> Theorem | None:
    if not is_call(goal, *PROPERTIES, "subgradient", "in"):
        return None
    if is_call(goal, "smooth") and _is_known_by_values(context, goal.args[0]) and is_call(goal.args[2], *laws.WHOLE):
        rule = laws.between_parabolas(goal)
        if theorem := apart(context, premise(rule), at_level(level)):
            return tautology(goal, rule, theorem)
    rule = laws.definition(goal)
    needed = rule.conclusion.parts[0] if is_call(rule.conclusion, "implies") else TRUE
    same = rule.conclusion if needed is TRUE else rule.conclusion.parts[1]
    leaf = partial(_with_facts_there, goal, level) if is_call(goal, "subgradient") else at_level(level)
    theorem = apart(context, conj(needed, same.parts[0].parts[1]), leaf)
    return theorem and tautology(goal, rule, theorem)


def _with_facts_there(whole: Term, level: int, context: Context, goal: Term) -> Theorem | None:
    """Once a `fun` is applied, no call shows at which point the facts about every vector are wanted."""
    known = []
    for point, fact in product((var for var in variables(goal) if var not in whole.free), context.facts):
        if is_binder(every := fact.conclusion, "all") and every.var.sort == point.sort and not is_number(point):
            known += [specialised(fact, point, inside)] if (inside := context.deduce(allowed(every, point))) else []
    return context.knowing(*known).prove(goal, level)


def _is_known_by_values(context: Context, function: Term) -> bool:
    """If nothing says that it has a gradient, the definition of smoothness is of no use."""
    return not any(is_call(fact, "smooth", "differentiable") and fact.args[0] is function for fact in context.formulas)


def _of_entries(context: Context, goal: Term, level: int) -> Theorem | None:
    """`a[i] == b[i]`, where all that is known of `i` is its range."""
    places = [part.args[1] for part in free_parts(goal) if is_call(part, "index") and is_number(part)]
    for fact in context.facts:
        match fact.conclusion:
            case App("in", (Var() as i, span)) if i in places and is_call(goal, "eq"):
                total = Bind("sum", i, span, TRUE, (goal.parts[0] - goal.parts[1]) ** 2)
                if small := at_points(context, le(total, 0), level):
                    return vanishing(total, small, fact)
    return None
