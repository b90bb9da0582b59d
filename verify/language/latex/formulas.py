"""Relations, chains, connectives and quantifiers."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import pairwise

from verify.language.latex import arrays, chance, conditions, symbols, trees
from verify.language.latex.context import FormulaContext
from verify.language.latex.doubts import Doubt, doubt, two_ways, unknown
from verify.language.latex.items import Item, has, span_of, split, unpunctuated, values
from verify.language.latex.notation import (
    BIG,
    CALLED,
    CONNECTIVES,
    ORDERS,
    QUALIFIERS,
    RELATIONS,
    SCRIPTS,
    UP_TO_CONSTANTS,
)
from verify.language.latex.products import sum_of
from verify.language.latex.ranges import Ranging, binding, comma_parts, domain_of, dotted, in_interval, is_discrete
from verify.language.latex.trees import all_of, citing, infix, sign_of, tree
from verify.language.source import Node

_LATTICE = {r"\wedge": "min", r"\vee": "max"}
_QUANTIFIERS = ("forall", "exists")
_CONSTANTS = ("e", "pi")
_INTEGER_LETTERS = ("i", "j", "k", "m", "n")


def formula(items: Sequence[Item], context: FormulaContext, is_outermost: bool = False) -> Node:
    """A formula or a term. A variable of the outermost quantifier of a conclusion may simply be the claim's own."""
    if items[0].kind in _QUANTIFIERS:
        return _quantified(items[0], *_leading_scope(items), context, is_outermost)
    marks = [n for n in range(1, len(items)) if items[n].kind in QUALIFIERS and items[n - 1].kind not in CONNECTIVES]
    for earlier, later in pairwise(marks):
        breaks = [n for n in range(earlier + 2, later - 1) if conditions.is_break(items, n)]
        second = unpunctuated(items[breaks[-1] + 1 : later]) if breaks else ()
        if has(second, RELATIONS) and not conditions.is_bound(second):  # another formula, with its own condition
            halves = unpunctuated(items[: breaks[-1]]), items[breaks[-1] + 1 :]
            return citing(all_of([formula(half, context, is_outermost) for half in halves]), items[breaks[-1]])
    if marks:
        owner, before, after = items[marks[0]], unpunctuated(items[: marks[0]]), items[marks[0] + 1 :]
        if owner.kind == "forall":
            return _quantified(owner, after, before, context, is_outermost)
        if has(after, ["forall"]):
            raise conditions.unplain(after)
        _check_reach(owner, before, is_several=any(map(conditions.is_spoken_and, before)))
        conditions.check_conditions(after)
        return tree("implication", context.conjunction(after, owner), context.read(before, owner))
    is_aside = len(items) > 2 and items[-2].kind == "," and values(items[-1:]) == ["()"]
    if is_aside and has(items[-1].parts, ["="]) and has(items[-1].parts, ["..."]):  # `\quad (t = 1, \dots, T)`
        return citing(formula([*items[:-1], *items[-1].parts], context, is_outermost), items[-1].shell)
    *firsts, last = comma_parts(items)
    if firsts and has(last, ["..."]) and has(last, ["="]) and symbols.name_of(split(last, ["="])[0][0]):
        owner = items[-len(last) - 1]._replace(kind="forall")  # `..., \quad t = 1, \dots, T`
        return _quantified(owner, last, items[: -len(last) - 1], context, is_outermost)
    return _connected(items, context, is_outermost)


def _leading_scope(items: Sequence[Item]) -> tuple[Sequence[Item], Sequence[Item]]:
    """`\\forall x \\in G: ...`, or with a comma or a gap for the colon."""
    for position, item in enumerate(items[1:], 1):
        if item.kind in (":", "exists"):
            return unpunctuated(items[1:position]), items[position + 1 :] if item.kind == ":" else items[position:]
    parts = comma_parts(items[1:])
    if len(parts) != 2 and not (len(parts) > 2 and has(parts[1][:1], _QUANTIFIERS)):
        raise doubt(
            "condition", items[:1], "it is not clear where this quantifier's range ends", "Put a colon after it."
        )
    return parts[0], items[len(parts[0]) + 2 :]


def _check_reach(owner: Item, before: Sequence[Item], is_several: bool = False) -> None:
    if is_several or len(comma_parts(before)) > 1 or conditions.has_break(before):
        message = "this condition can be read in two ways: for the last formula, or for all of them"
        raise doubt("condition", [owner], message, "Join the formulas with `\\land`, or use an `assume` line.")


def _quantified(
    owner: Item, scope: Sequence[Item], body: Sequence[Item], context: FormulaContext, is_outermost: bool
) -> Node:
    conditions.check_conditions(scope)
    with binding(scope, None, owner, context) as ranging:
        node = context.read(body, owner)
    if owner.span.start > body[0].span.start:
        (left, *_), arrows = split(body, ["iff"])
        if arrows and ranging.variables.keys().isdisjoint(symbols.letters(left)):
            raise two_ways("condition", [owner], "for the right side of the equivalence", "for all of it")
        if not all(ranging.indexed.values()) and not has(scope, ["..."]):
            _check_reach(owner, body)
    limits, domains = list(ranging.conditions), dict(ranging.domains)
    for name in ranging.variables:
        if (meaning := context.meaning(name)) and meaning.kind != "number":
            raise doubt("range", scope, f"`{name}` is a {meaning.kind}, and a quantifier ranges only over numbers")
        is_declared_integer = is_discrete(name, ranging, context) and not ranging.indexed[name]
        if is_declared_integer and name not in domains and _suggests_reals(scope):
            raise _integer_or_real(name, scope)
        if name in ranging.bounds and is_discrete(name, ranging, context):
            domains[name] = ranging.bounds[name][0]
        elif name in ranging.bounds:
            limits.insert(0, ranging.bounds[name][1])
        elif name not in domains and ranging.indexed[name]:
            domains[name] = ranging.implied(name, owner)
    is_universal = is_outermost and context.role == "conclusion" and owner.kind == "forall"
    if is_universal and all(_is_the_claims(name, domains.get(name), owner, context) for name in ranging.variables):
        node = citing(node, *ranging.variables.values(), *domains.values(), *ranging.signs)
        return tree("implication", all_of(limits), node) if limits else node
    for name in ranging.variables:
        if (meaning := context.meaning(name)) and meaning.is_random:
            message = f"`{name}` is random, but {owner.quoted} would make it a number"
            raise doubt("range", scope, message, "Use another letter, or put the condition in an `assume` line.")
    ranging.check_unshadowed(owner, context, with_types=True)
    filled = [domains.get(name) or _number_set(name, ranging, scope, context) for name in ranging.variables]
    return context.call("any" if owner.kind == "exists" else "all", owner, ranging.generator(node, filled, limits))


def _is_the_claims(name: str, domain: Node | None, owner: Item, context: FormulaContext) -> bool:
    """Whether it says the same to leave the variable free. A mere "for" restricts the variable that the claim has."""
    meaning, is_restriction = context.meaning(name), owner.value.strip(", ").lower() == "for"
    if meaning and not meaning.is_variable:
        if is_restriction:
            remedy = "Write `\\text{if}` or `\\forall`."
            raise two_ways("condition", [owner], f"as a condition on the claim's `{name}`", "as for all values", remedy)
        return False
    if (not meaning and name in _CONSTANTS) or (name in context.vocabulary.assumed and not is_restriction):
        return False
    return domain is None or (domain.value == "reals" and not (meaning and meaning.is_integer))


def _suggests_reals(scope: Sequence[Item]) -> bool:
    """`t \\in [0, T]`, `t > 1/2`, `t > 0.5` and `0 < t < 1`."""
    numerals = [item.value for item in scope if item.kind == "digit"]
    is_unit = len(scope) == 5 and numerals == ["0", "1"]
    return is_unit or has(scope, ("in", "/", r"\frac")) or "." in "".join(numerals)


def _integer_or_real(name: str, scope: Sequence[Item]) -> Doubt:
    remedy = f"Write `{name} \\in \\mathbb{{Z}}` or `{name} \\in \\mathbb{{R}}` before any condition on it."
    return two_ways("range", scope, f"with `{name}` an integer", "with it real", remedy)


def _number_set(name: str, ranging: Ranging, scope: Sequence[Item], context: FormulaContext) -> Node:
    is_integer = is_discrete(name, ranging, context)
    if not is_integer and name in _INTEGER_LETTERS and not context.meaning(name) and not _suggests_reals(scope):
        raise _integer_or_real(name, scope)
    return trees.name("ints" if is_integer else "reals", span_of(scope))


def _connected(items: Sequence[Item], context: FormulaContext, is_outermost: bool) -> Node:
    runs, arrows = split(items, ("implies", "iff"))
    if arrows:
        for number, run in enumerate(map(unpunctuated, runs)):
            is_several = len(comma_parts(run)) > 1 or any(map(conditions.is_spoken_and, run))
            if (is_several and 0 < number < len(arrows)) or conditions.has_break(run):
                raise conditions.unplain(run)
        steps = zip(pairwise(_sides(runs, arrows, context)), arrows)
        return all_of(
            [tree("implication" if arrow.kind == "implies" else "equivalence", *pair) for pair, arrow in steps]
        )
    runs, marks = split(items, ["or"])
    if marks and has(items, ("and", ",")):
        raise doubt("extent", marks[:1], "`and` with `or` can be read in two ways", "Add brackets to say which.")
    if marks:
        return tree("disjunction", *_sides(runs, marks, context))
    runs, marks = split(items, ["and"])
    if marks:
        return all_of(_sides(runs, marks, context))
    if items[0].kind == "not" and len(comma_parts(items)) == 1:
        return tree("negation", context.read(items[1:], items[0]))
    return _separated(items, context, is_outermost)


def _sides(runs: Sequence[Sequence[Item]], marks: Sequence[Item], context: FormulaContext) -> list[Node]:
    return [context.read(unpunctuated(run), mark) for run, mark in zip(runs, [marks[0], *marks])]


def _separated(items: Sequence[Item], context: FormulaContext, is_outermost: bool) -> Node:
    """Formulas between commas, all of which hold."""
    parts = comma_parts(items)
    if len(parts) == 1:
        return _chain(items, context)
    commas, position = [], 0
    for before, after in pairwise(parts):
        position += len(before) + 1
        commas.append(items[position - 1])
        conditions.check_comma(before, commas[-1], after)
    nodes = _sides(parts, commas, context)
    is_assumed = context.role == "hypothesis" and is_outermost
    if not is_assumed and (context.role == "conclusion" or not conditions.may_be_condition(parts[0])):
        for part, node in zip(parts[1:], nodes[1:]):
            if conditions.may_be_condition(part) or conditions.may_constrain(part, parts[0]):
                context.conditions.append(node._replace(span=span_of(part)))
    name = conditions.ranging_name(parts[-1], parts[0]) if is_assumed and commas[-1].is_apart else None
    if name and not context.meaning(name):
        remedy = f"Write `\\forall` before its range, or add `let {name}: real`."
        raise two_ways("condition", items, f"for every such `{name}`", f"for one `{name}`", remedy, name)
    return all_of(nodes)


def _chain(items: Sequence[Item], context: FormulaContext) -> Node:
    if of_chance := chance.relation(items, context):
        return of_chance
    sides, signs = split(items, RELATIONS if context.role == "part" else (*RELATIONS, *UP_TO_CONSTANTS))
    if not signs:
        return arrays.order(items, context) or _term(items, context)
    for side, sign in zip(sides, [signs[0], *signs]):
        if not side:
            raise doubt("layout", [sign], f"{sign.quoted} lacks a side")
        if len(signs) > 1 and (marks := split(side, _LATTICE)[1]):
            remedy = "Write `\\land` or `\\lor`, or put it in brackets."
            raise two_ways("extent", marks[:1], "between formulas", f"as `{_LATTICE[marks[0].kind]}`", remedy)
    if len(signs) == 1 and has(sides[0], [","]):  # `v, b > 0`
        subjects = split(sides[0], [","])[0]
        if any(not subject or has(subject, ("...", "+", "-")) or subject[0].kind == "digit" for subject in subjects):
            raise unknown(next(item for kind in ("...", ",") for item in sides[0] if item.kind == kind))
        return all_of([_chain([*subject, signs[0], *sides[1]], context) for subject in subjects])
    last = signs[-1]
    is_listed = last.kind == "=" and has(sides[-1], [","]) and has(sides[-1], ["..."])
    is_membership = is_listed or last.kind in ("in", "not in")
    parts = [_term(sides[0], context)]
    for sign, side in zip(signs, sides[1:-1] if is_membership else sides[1:]):
        parts += [sign_of(sign), _term(side, context)]
    nodes = [tree("comparison", *parts)] if len(parts) > 1 else []
    if is_membership:
        nodes.append(_membership(parts[-1], last, sides[-1], context))
    elif context.role == "conclusion" and last.kind in ORDERS and parts[-1].kind == "conditional":
        nodes += _later_cases(*parts[-3:])
    return all_of(nodes)


def _later_cases(left: Node, sign: Node, cases: Node) -> Iterator[Node]:
    """A bound by cases asserts each of its rows, also where an earlier one applies too."""
    while (cases := cases.parts[2]).kind == "conditional":
        value, condition, _ = cases.parts
        yield tree("implication", condition, tree("comparison", left, sign, value))


def _membership(element: Node, sign: Item, side: list[Item], context: FormulaContext) -> Node:
    if sign.kind == "=":
        return infix(element, sign_of(sign._replace(kind="in")), dotted(side, context))
    if context.vocabulary.sizes and values(side) in (["Delta"], [r"\Delta"]) and not context.is_declared("Delta"):
        return infix(element, sign_of(sign), citing(trees.name("simplex", side[0].span), *side))
    if domain := domain_of(side, sign, context):
        return infix(element, sign_of(sign), domain)
    inside = citing(in_interval(element, side[0], context), sign)
    return tree("negation", inside) if sign.kind == "not in" else inside


def _term(items: Sequence[Item], context: FormulaContext) -> Node:
    if has(items, [","]):
        if has(items, ["..."]):
            return dotted(items, context)
        remedy = "Write a sequence as `(1, 2)` and a set as `\\{1, 2\\}`."
        raise doubt("layout", split(items, [","])[1][:1], "a list without brackets is not a value", remedy)
    runs, marks = split(items, _LATTICE)
    if not marks:
        return sum_of(items, context)
    is_open = any(map(_ends_in_argument, runs[:-1]))
    if is_open or len({mark.kind for mark in marks}) > 1 or any(has(run[1:], ("+", "-")) for run in runs):
        message = f"how far {marks[0].quoted} reaches can be read in two ways"
        raise doubt("extent", marks[:1], message, "Add brackets to say which.")
    return context.call(_LATTICE[marks[0].kind], marks[0], *_sides(runs, marks, context))


def _ends_in_argument(items: Sequence[Item]) -> bool:
    """Whether a sum, or a function without brackets, could reach further."""
    is_function = any(item.kind in (*CALLED, r"\mathbb") and after.kind != "group" for item, after in pairwise(items))
    return is_function or any(item.kind in BIG and after.kind in SCRIPTS for item, after in pairwise(items))
