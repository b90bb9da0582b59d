"""The plainest conditions, which give a link a value or its symbols a sign, and how to make do with few."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import product

from verify.audits.edits import comparisons, whole
from verify.language.constants import weights
from verify.language.definedness import defined
from verify.language.logic import conj, eq, forall, lt, ne
from verify.language.sorts import is_integer, is_random
from verify.language.terms import (
    INT,
    ONE,
    REAL,
    TRUE,
    ZERO,
    App,
    Bind,
    Num,
    Sort,
    Term,
    Var,
    app,
    fresh,
    is_call,
    subterms,
    variables,
)
from verify.reviews.inquiry import Inquiry, Proof
from verify.reviews.links.atoms import collected

MOST_CONDITIONS = 5
_EASING_SHARE = 0.6  # of the work that is left, so that a proof that was found can still be reported
_SIGN_SIZE = 3  # nodes, as in `x > 0`
_WEAK = {"lt": "le", "gt": "ge"}


def sides(goal: Term) -> tuple[Term, ...]:
    return next((site.term.parts for site in comparisons(whole(goal))), (goal, goal))


def needs(inquiry: Inquiry, goal: Term) -> list[Term]:
    """What gives the goal a value, such as nonzero denominators and positive arguments."""
    wanted = (need for need in _one_by_one(defined(goal)) if not _counts_points(inquiry, need))
    return possible(inquiry, [], list(wanted))


def _counts_points(inquiry: Inquiry, condition: Term) -> bool:
    """The paper has no name for the number of coordinates or points."""
    return all(var in inquiry.reading.vectors and is_integer(var) for var in condition.free)


def _one_by_one(need: Term) -> Iterator[Term]:
    """Each as a person would say it, which may ask for a little more."""
    match need:
        case App("and", parts):
            yield from (each for part in parts for each in _one_by_one(part))
        case Bind("all", var, domain, condition, body):
            yield from (
                forall(var, domain, each, condition) if var in each.free else each for each in _one_by_one(body)
            )
        case App("eq", (App("P", (event,)), Num(1))):
            yield from (eq(app("P", each), 1) if is_random(each) else each for each in _one_by_one(event))
        case App("or", (of_base, *_)) if is_call(of_base, "lt", "ne"):
            yield from _one_by_one(of_base)
        case App("le", (Num(0), Bind("sum", _, _, _, App("pow", (_, Num(2)))))):
            return  # nobody asks that of a sum of squares
        case App("lt" | "le" as op, (Num() as limit, term)) if term.free:
            yield app("gt" if op == "lt" else "ge", term, limit)
        case App("ne", (App("sqrt", (inner,)), zero)):
            yield from _one_by_one(lt(zero, inner))
        case App("ne", (App("pow" | "abs" | "mul" | "div" as op, args), zero)):
            yield from (each for arg in (args if op == "mul" else args[:1]) for each in _one_by_one(ne(arg, zero)))
        case Bind("any", _, App("range") as span, condition, body) if condition is body is TRUE:
            yield _is_long(span)
        case App("in", (_, App("range"))):
            return  # a sequence has a term wherever the paper reads one
        case _ if need.free:
            yield need


def signs(inquiry: Inquiry, given: Sequence[Term]) -> list[Term]:
    """That each quantity is positive, as far as the context leaves room for that."""
    reading = inquiry.reading
    definitions = [fact.formula for fact in inquiry.citable if fact.role == "defined"]
    definitions = [formula for formula in definitions if sides(formula)[0].free <= reading.goal.free]
    quantities = [var for var in variables(reading.goal, *definitions) if var not in reading.vectors]
    wanted = [sign for var in quantities if (sign := _positive(var, var.sort)) and sign not in given]
    for part in subterms(reading.goal):
        match part:
            case App("log", (App("div", (Num(), Var() as chance)),)) if chance in reading.goal.free:
                wanted.append(lt(chance, 1))  # as in `log(2/delta)`
    wanted += [order for span in _ranges(reading.goal) if (order := _is_long(span)).free - reading.vectors]
    return possible(inquiry, given, [condition for condition in wanted if condition not in given])


def _ranges(goal: Term) -> list[Term]:
    return [part for part in subterms(goal) if is_call(part, "range") and part.free and part.free <= goal.free]


def ends_of_sums(goal: Term) -> set[Var]:
    return {var for var in variables(*_ranges(goal)) if is_integer(var)}


def _is_long(span: Term) -> Term:
    """That it has a term, as `n > k` says of `k + 1..n`. It may be eased to `n >= k`."""
    low, high = span.parts
    length = weights(high + 1, low).items()
    large, small = (sum((abs(w) * part for part, w in length if w * sign > 0), ZERO) for sign in (1, -1))
    large, small = collected(large), collected(small)
    if not small.free and ONE in weights(large):
        large, small = collected(large - weights(large)[ONE]), Num(-weights(large)[ONE])
    return app("gt", large, small)


def _positive(term: Term, sort: Sort) -> Term | None:
    """Of a number, or of every term of a sequence."""
    if sort.kind in ("real", "int"):
        return app("gt", term, 0)
    if sort.kind != "seq" or sort.low is None or sort.high is None:
        return None
    index = fresh(Var("i", INT), term.free)
    inner = _positive(app("index", term, index), sort.item or REAL)
    return inner and forall(index, app("range", sort.low, sort.high), inner)


def possible(inquiry: Inquiry, given: Sequence[Term], wanted: Sequence[Term]) -> list[Term]:
    """As many of the wanted conditions as there is room for, the earlier first."""
    wanted = list(dict.fromkeys(wanted))
    if not wanted or has_room(inquiry, [*given, *wanted]):
        return wanted
    kept: list[Term] = []
    for condition in wanted:
        if has_room(inquiry, [*given, *kept, condition]):
            kept.append(condition)
    return kept


def has_room(inquiry: Inquiry, conditions: Sequence[Term]) -> bool:
    """Whether the conditions can be met strictly, and without leaving any sum short of terms that it had."""
    strict = [_with_relation(condition, {"le": "lt", "ge": "gt"}) for condition in conditions]
    long = [lt(*span.parts) for span in _ranges(inquiry.reading.goal)]
    if inquiry.is_possible(inquiry.context, [*strict, *long]):
        return True
    is_short_anyway = bool(long) and not inquiry.is_possible(inquiry.context, long)
    return is_short_anyway and inquiry.is_possible(inquiry.context, strict)


def _with_relation(condition: Term, others: dict[str, str]) -> Term:
    site = next(comparisons(whole(condition)), None)
    if site is None or not is_call(site.term, *others):
        return condition
    return site.put(App(others[site.term.op], site.term.args))


def weak(formula: Term) -> Term:
    return _with_relation(formula, _WEAK)


def are_related(inquiry: Inquiry) -> bool:
    """Signs alone would settle `-a <= b`, but that is not what its author had in mind."""
    left, right = (side.free & inquiry.reading.goal.free for side in sides(inquiry.reading.goal))
    if not left or not right:
        return True
    for _ in inquiry.citable:
        left = left.union(*(fact.formula.free for fact in inquiry.citable if fact.formula.free & left))
    return bool(left & right)


def amount_to_link(inquiry: Inquiry, proof: Proof) -> bool:
    """`a + b > 0`, given only the signs of `a` and `b`, is a requirement on them and no step."""
    goal = inquiry.reading.goal
    given = needs(inquiry, goal)
    signed = variables(*(condition for condition in proof.conditions if condition not in given))
    return bool(signed) and not all(side.free for side in sides(goal)) and goal.free <= {*signed}


def with_fewest(inquiry: Inquiry, goal: Term, conditions: Sequence[Term]) -> Proof | None:
    """A proof from as few and as weak conditions as will do. Of two that do the same, the earlier is kept."""
    # Numbers tell quickly which can be spared, and the prover does better without those.
    needed = list(conditions)
    for condition in reversed(conditions):
        if not inquiry.breaks(goal, rest := [other for other in needed if other is not condition]):
            needed = rest
    if proof := inquiry.proof(goal, needed):
        conditions = needed
    elif not (proof := inquiry.proof(goal, conditions)):
        return None
    with inquiry.trying(_EASING_SHARE):
        for condition in reversed(conditions):
            rest = [other for other in conditions if other is not condition]
            if condition not in proof.conditions:
                conditions = rest
            elif not inquiry.breaks(goal, rest) and (shorter := inquiry.proof(goal, rest)):
                proof, conditions = shorter, rest
        for condition, others in product(proof.conditions, (_WEAK, {"gt": "ne"})):
            eased = _with_relation(condition, others)
            weaker = [eased if other is condition else other for other in proof.conditions]
            if tuple(weaker) != proof.conditions and not inquiry.breaks(goal, weaker, proof.facts):
                proof = inquiry.proof_from(proof.facts, weaker, goal) or proof
    return proof if len(proof.conditions) <= MOST_CONDITIONS else None


def with_signs_instead(inquiry: Inquiry, proof: Proof) -> Proof:
    """`n > 0` reads better than `0 <= 2*n` and `sqrt(n) + 1 != 0`."""
    goal = inquiry.reading.goal
    if all(condition.size <= _SIGN_SIZE for condition in proof.conditions):
        return proof
    conditions = sorted([*proof.conditions, *signs(inquiry, proof.conditions)], key=lambda each: each.size)
    plainer = with_fewest(inquiry, goal, conditions)
    return min(filter(None, [plainer, proof]), key=lambda each: conj(*each.conditions).size)
