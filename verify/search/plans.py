"""An order in which to give the variables their values, so that each can meet the conditions that it completes."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Literal

import numpy as np

from verify.evaluate.batch_forms import entry, indexing, lowered
from verify.language.logic import conj, eq, forall, implies, member
from verify.language.sorts import is_integer
from verify.language.terms import BOOL, INT, TRUE, App, Bind, Num, Sort, Term, Var, app, is_call, substitute, subterms
from verify.search.matrices import definite_matrix
from verify.search.solution_sets import Solver, solver

_FEW_VARIABLES = 8  # with more, an order that is left to chance is nearly sure to wedge one of them
_ORDERS_TRIED = 6  # of sequences that feed each other
POSITIONS = tuple(Var(f"position {axis}", INT) for axis in range(8))  # stand for the indices of the entry being filled


@dataclass(frozen=True)
class Bound:
    """Intervals for a number, or for each entry of a sequence."""

    solve: Solver
    strict: bool
    recursive: bool  # it speaks of other entries of the same sequence


@dataclass(frozen=True)
class Recipe:
    """How a variable is made to meet one condition."""

    condition: Term
    method: Literal["bound", "descend", "ascend", "scan", "stretch", "lift", "settle", "hope"]
    bounds: tuple[Bound, ...] = ()
    axis: int | None = None  # for `stretch`: the slices along this axis are stretched separately
    depth: int = 0  # if it is not 0, the condition is one for each place along so many first axes

    @cached_property
    def binders(self) -> list[Bind]:
        return _opened(self.condition)[0]

    @cached_property
    def comparison(self) -> Term:
        return _opened(self.condition)[1]

    @cached_property
    def equation(self) -> bool:
        return is_call(self.comparison, "eq")

    @cached_property
    def risk(self) -> float:
        """How likely the rule is to leave the condition unmet, roughly."""
        if self.method == "hope" and is_call(self.comparison, "ne"):
            return 0
        risk = {"hope": 2, "stretch": 0.7, "lift": 0.5, "settle": 0.1, "scan": 0.2}.get(
            self.method, 0.6 * any(b.recursive for b in self.bounds)
        )
        return risk * (2 if self.equation else 1)


@dataclass(frozen=True)
class Step:
    var: Var
    rules: tuple[Recipe, ...]
    wishes: tuple[Recipe, ...]  # followed only where the rules leave room

    @property
    def bounds_others(self) -> bool:
        """Whether the variable is a bound on earlier ones. A claim is usually weakest where such bounds are tight."""
        others = (each.condition.free - self.var.free for each in self.rules if each.bounds and not each.equation)
        return leaf(self.var.sort).kind == "real" and any(others)


Group = tuple[Step, ...]  # one variable, or sequences that are filled side by side because they feed each other
Plan = tuple[Group, ...]


def axes(sort: Sort) -> list[tuple[Term, Term]]:
    """The ends of each index range of a type, outermost first."""
    if sort.low is None or sort.high is None:
        return []
    return [(lowered(sort.low), lowered(sort.high)), *(axes(sort.item) if sort.item else [])]


def leaf(sort: Sort) -> Sort:
    """The type of the entries. A set is a sequence of truth values."""
    if sort.kind == "seq":
        return leaf(sort.item or Sort("real"))
    return BOOL if sort.kind == "set" else sort


def plan(
    variables: Sequence[Var], conditions: Sequence[Term], wishes: Sequence[Term], rng: np.random.Generator
) -> Plan:
    """Choose from the end: last comes a variable that can be solved for in all of its conditions."""
    groups, left = [], list(variables)
    while left:
        options = [
            Step(var, *(tuple(rule(each, var) for each in some if var in each.free) for some in (conditions, wishes)))
            for var in left
        ]
        risks = np.array([_risk(option) for option in options]) + rng.random(len(options))
        if len(variables) > _FEW_VARIABLES:
            risks += [_is_wedged(option) for option in options]
        step = options[np.argmin(risks)]
        groups.append(_side_by_side(step.var, tuple(conditions), rng) or (step,))
        done = {each.var for each in groups[-1]}
        left = [var for var in left if var not in done]
        conditions, wishes = ([each for each in some if done.isdisjoint(each.free)] for some in (conditions, wishes))
    return tuple(reversed(groups))


def _risk(step: Step) -> float:
    equations = sum(each.equation for each in step.rules)
    crowded = 0.0 if not equations or axes(step.var.sort) else 2 * (equations - 1) + 0.2 * (len(step.rules) - 1)
    return crowded + sum(each.risk for each in step.rules) + sum(each.risk for each in step.wishes) / 3


def _is_wedged(step: Step) -> bool:
    """Whether the variable has to fit between earlier ones, which may have left it no room."""
    return sum(bool(each.condition.free - step.var.free) for each in (*step.rules, *step.wishes)) > 1


def _side_by_side(var: Var, conditions: tuple[Term, ...], rng: np.random.Generator) -> Group | None:
    """Mostly, if `var` is in a recursion with other sequences, a way to fill them all index by index."""
    linked = [each for each in conditions if len(_offsets(each)) > 1]
    if not any(var in _offsets(each) and len(set().union(*_offsets(each).values())) > 1 for each in linked):
        return None
    members = list(dict.fromkeys(other for each in linked for other in _offsets(each)))
    best: tuple[float, Group | None] = np.inf, None
    for _ in range(_ORDERS_TRIED if rng.random() < 0.8 else 0):
        order = [members[place] for place in rng.permutation(len(members))]
        owners = {each: _filled_last(each, order) for each in conditions if not each.free.isdisjoint(order)}
        order = [member for member in order if any(owners[each] is member for each in linked)]  # the rest come before
        owners = {each: _filled_last(each, order) for each in conditions if not each.free.isdisjoint(order)}
        group = tuple(Step(one, tuple(rule(each, one) for each in owners if owners[each] is one), ()) for one in order)
        throughout = [[each for each in step.rules if _offsets(each.condition)] for step in group]
        clashes = sum(len(rules) - 1 for rules in throughout if any(each.equation for each in rules))
        risk = 3 * clashes + sum(map(_risk, group))
        if len(group) > 1 and var in order and risk < best[0]:
            best = risk, group
    return best[1]


@lru_cache(maxsize=1 << 10)
def _offsets(condition: Term) -> dict[Var, set[int]]:
    """For `all(... for t in ...)`, each sequence that it indexes by `t` plus a constant, and those constants."""
    found: dict[Var, set[int]] = {}
    if isinstance(condition, Bind):
        for node in subterms(condition):
            match node:
                case App("index", (Var() as var, index)) if _shift(index)[0] is condition.var:
                    found.setdefault(var, set()).add(_shift(index)[1])
    return found


def _filled_last(condition: Term, order: list[Var]) -> Var:
    named = [var for var in reversed(order) if var in condition.free]
    return max(named, key=lambda var: max(_offsets(condition).get(var, [-np.inf])))


@lru_cache(maxsize=1 << 12)
def rule(condition: Term, var: Var) -> Recipe:
    binders, core = _opened(condition)
    if len(axes(var.sort)) > 1 and leaf(var.sort).kind == "real" and definite_matrix(core):
        return Recipe(condition, "lift")
    if is_call(core, "eq") and _is_fixed_point(condition, var):
        return Recipe(condition, "settle", depth=len(binders))
    if axes(var.sort):
        if var.sort.kind == "seq" and len(axes(var.sort)) == 1 and leaf(var.sort) != BOOL:
            if condition is lowered(app("nonincreasing", var)):
                return Recipe(condition, "descend")
            if condition is lowered(app("nondecreasing", var)):
                return Recipe(condition, "ascend")
        bounds = tuple(_entry_bounds(condition, var))
    else:
        bounds = (Bound(solve, _is_strict(core), False),) if (solve := solver(condition, var)) else ()
    if bounds:
        return Recipe(condition, "bound", bounds)
    if var.sort.kind == "int":
        return Recipe(condition, "scan")
    if leaf(var.sort).kind == "real" and is_call(core, "lt", "le", "eq"):
        if core is condition:
            return Recipe(condition, "stretch")
        if (axis := _slice_axis(condition, var)) is not None:
            return Recipe(condition, "stretch", axis=axis)
        if (places := _places(condition, var)) and all(at[: len(places)] == places for at in _indices(condition, var)):
            return Recipe(condition, "stretch", axis=len(places) - 1, depth=len(places))
    return Recipe(condition, "hope")


def _opened(condition: Term) -> tuple[list[Bind], Term]:
    """The `all`s around a condition, and what is inside them and past any premises."""
    match condition:
        case Bind("all", body=body):
            binders, core = _opened(body)
            return [condition, *binders], core
        case App("implies", (_, inner)) | App("if", (_, inner, _)):
            return _opened(inner)
    return [], condition


def _is_strict(core: Term) -> bool:
    match core:
        case App("and" | "or", parts):
            return any(map(_is_strict, parts))
        case Bind("all" | "any", body=body):
            return _is_strict(body)
    return is_call(core, "lt")


def _entries(term: Term, var: Var) -> list[Term]:
    depth = len(axes(var.sort))
    return [node for node in subterms(term) if indexing(node)[0] is var and len(indexing(node)[1]) == depth]


def _slice_axis(condition: Term, var: Var) -> int | None:
    """For `all(... for i in a..b)`, an axis of `var` with that range on which every index is `i`."""
    if isinstance(condition, Bind) and condition.condition is TRUE and condition.body is _opened(condition)[1]:
        for axis, ends in enumerate(axes(var.sort)):
            indices = {indexing(node)[1][axis] for node in _entries(condition, var)}
            if condition.domain.parts == ends and indices == {condition.var}:
                return axis
    return None


def _indices(term: Term, var: Var) -> list[tuple[Term, ...]]:
    return [tuple(indexing(node)[1]) for node in _entries(term, var)]


def _places(condition: Term, var: Var) -> tuple[Term, ...]:
    """The variables of the `all`s around a comparison, if they go over the first axes of `var`, in order."""
    binders, core = _opened(condition)
    inner = [*binders[1:], core]
    is_plain = all(each.condition is TRUE and each.body is body for each, body in zip(binders, inner))
    fits = [each.domain.parts for each in binders] == axes(var.sort)[: len(binders)]
    return tuple(each.var for each in binders) if is_plain and fits else ()


def _is_fixed_point(condition: Term, var: Var) -> bool:
    """Whether an equation gives each entry by all the others, as Bellman's does."""
    places, core = _places(condition, var), _opened(condition)[1]
    if not places or leaf(var.sort).kind != "real" or len(places) != len(axes(var.sort)):
        return False
    whole = (part for part in subterms(core) if isinstance(part, Bind) and part.domain.free.isdisjoint(places))
    return entry(var, places) in core.parts and any(
        part.var in index.free for part in whole for at in _indices(part, var) for index in at
    )


def _shift(index: Term) -> tuple[Term | None, int]:
    """An index as a term plus a constant."""
    match index:
        case Num(value):
            return None, int(value)
        case App("add" | "sub" as op, (base, Num(value))):
            return base, int(value if op == "add" else -value)
        case App("add", (Num(value), base)):
            return base, int(value)
    return index, 0


def _entry_bounds(condition: Term, var: Var) -> Iterator[Bound]:
    """Read the condition as a bound on each entry that it names. Entries are filled in order, so on the last one."""
    binders, core = _opened(condition)
    visible = condition.free | {binder.var for binder in binders}
    targets = [node for node in _entries(condition, var) if node.free <= visible]
    firsts = [_shift(indexing(target)[1][0]) for target in targets]
    hole = Var("this entry", leaf(var.sort))
    for target, (base, offset) in zip(targets, firsts):
        if var in frozenset().union(*(index.free for index in indexing(target)[1])):
            continue
        if not any(base is other and offset < further for other, further in firsts):
            formula = _at_positions(condition, target, hole, var)
            if formula and hole in formula.free and (solve := solver(formula, hole)):
                yield Bound(solve, _is_strict(core), var in formula.free)


def _at_positions(condition: Term, target: Term, hole: Var, var: Var) -> Term | None:
    """What the condition says of the entry at `POSITIONS`, which is written `hole`, when that entry is `target`."""
    indices = indexing(target)[1]
    pinned: dict[Term, Term] = {}
    whole: dict[Term, tuple[Term, ...]] = {}
    matches = []
    bound = {binder.var for binder in _opened(condition)[0] if binder.domain.parts}
    for index, position, ends in zip(indices, POSITIONS, axes(var.sort)):
        base, offset = _shift(index)
        if base and base in bound and base not in pinned:
            pinned[base], whole[base] = (position - offset, ()) if offset else (position, ends)
        elif is_integer(index):
            matches.append(eq(index, position))
        else:
            return None
    here = substitute(entry(var, indices), pinned)

    def inside(formula: Term) -> Term:
        return substitute(substitute(formula, pinned), {here: hole})

    def walk(formula: Term) -> Term:
        match formula:
            case Bind("all", index, domain, test, body) if index in pinned:
                within = TRUE if domain.parts == whole[index] else lowered(member(index, domain))
                return implies(inside(conj(within, test)), walk(body))
            case Bind("all", index, domain, test, body):
                return forall(index, inside(domain), implies(inside(test), walk(body)))
            case App("implies", (premise, inner)):
                return implies(inside(premise), walk(inner))
            case App("if", (_, inner, _)):
                return walk(inner)
        return implies(substitute(conj(*matches), pinned), inside(formula))

    return walk(condition)
