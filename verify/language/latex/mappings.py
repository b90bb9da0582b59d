"""Gradients, derivatives, subgradients, projections and proximal points, of functions and sets that are declared."""

from __future__ import annotations

from verify.language.latex import symbols, trees
from verify.language.latex.context import FormulaContext
from verify.language.latex.doubts import doubt
from verify.language.latex.factors import factor, raised, take_power
from verify.language.latex.items import Item, is_bracket, kinds
from verify.language.latex.trees import citing
from verify.language.source import Node

_SLOPES = {r"\nabla": "grad", r"\partial": "subgrad"}
_PROJECTIONS = ("Pi", "P", "Pcal", "proj", "Proj")
_PROPERTIES = ("convex", "concave", "smooth", "lipschitz", "continuous", "differentiable", "derivative", "grad")


def operand(pending: list[Item], context: FormulaContext) -> Node | None:
    """Takes one off the end of the reversed list, if one is there."""
    item = pending[-1]
    if item.kind in _SLOPES and pending[:-1] and symbols.is_lettering(pending[-2]):
        return _slope(pending, context)
    if not symbols.is_lettering(item):
        return None
    rest = list(pending)
    symbol = symbols.take_symbol(rest)
    if context.meaning(symbol.stem) or symbol.above or not is_bracket(rest, ["()"]):
        return None
    if symbol.below and context.meaning(symbol.name):
        return None
    name, stem = symbol.stem, symbol.stem.rstrip("'")
    if stem != name and not symbol.below and _is_function(stem, context):
        order = [trees.number(len(name) - len(stem), item.span)] if name.endswith("''") else []
        name, arguments = "derivative", [trees.name(stem, item.span), *context.listed(rest[-1]), *order]
    elif name in _PROJECTIONS and symbol.below and _is_set(symbol.below, context):
        name, arguments = "proj", [context.read(symbol.below.parts, symbol.below), *context.listed(rest[-1])]
    elif name.lower() == "prox" and symbol.below:
        name, (function, step) = "prox", _scaled_function(symbol.below, context)
        arguments = [function, *context.listed(rest[-1]), step]
    elif name in _PROPERTIES and not symbol.below:
        arguments = context.listed(rest[-1])
    else:
        return None
    node = context.call(name, item, *arguments)
    node = citing(node._replace(tokens=node.tokens + symbol.tokens), rest.pop().shell)
    pending[:] = rest
    return raised(node, take_power(pending), context)


def _is_function(name: str, context: FormulaContext) -> bool:
    meaning = context.meaning(name)
    return bool(meaning and (meaning.kind == "function" or meaning.arguments))


def _is_set(script: Item, context: FormulaContext) -> bool:
    meaning = context.meaning(symbols.name_of(script.parts) or "")
    return bool(meaning and meaning.kind == "set")


def _slope(pending: list[Item], context: FormulaContext) -> Node | None:
    if not _is_function(symbols.take_symbol(pending[:-1]).stem, context):
        return None
    sign = pending.pop()
    value = factor(pending, context)
    if value.kind != "call" or len(value.parts) != 2:
        raise doubt("convention", [sign], f"{sign.quoted} needs a function at one point", "Write `\\nabla f(x)`.")
    return citing(context.call(_SLOPES[sign.kind], sign, *value.parts), value)


def _scaled_function(script: Item, context: FormulaContext) -> tuple[Node, Node]:
    """The function and the step of `\\eta h`, or of `h` alone."""
    *scale, last = script.parts
    if kinds([last]) != ["letter"] or not _is_function(symbols.name_of([last]) or "", context):
        raise doubt(
            "convention", [script], "this does not end in a declared function", "Write `\\mathrm{prox}_{\\eta h}`."
        )
    return context.read([last], script), context.read(scale, script) if scale else trees.number(1, script.span)
