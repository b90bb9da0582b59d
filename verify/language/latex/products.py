"""Sums and products, where juxtaposition multiplies and `\\log`, `\\mathbb{E}` and `\\sum` have no closing bracket."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence
from functools import partial
from typing import NamedTuple, TypeAlias

from verify.language.errors import quoted
from verify.language.latex import arrays, conventions, mappings, trees
from verify.language.latex.context import FormulaContext
from verify.language.latex.doubts import Doubt, doubt, two_ways, unknown
from verify.language.latex.factors import factor, raised, take_power, take_scripts
from verify.language.latex.integrals import integral
from verify.language.latex.items import Item, has, is_bracket, kinds, span_of, split, starts_operand, values, walk
from verify.language.latex.notation import ACCENTS, BARE_FUNCTIONS, BIG, CALLED, FONTS, SCRIPTS, SUPREMA
from verify.language.latex.phrases import next_phrase
from verify.language.latex.ranges import binding, finite_generator, set_of
from verify.language.latex.symbols import STARTS, letters, name_of, symbol_of
from verify.language.latex.trees import citing, infix, sign_of, tree
from verify.language.source import Node
from verify.language.syntax import printed

_BLACKBOARD = {"E": "E", "P": "P", "V": "Var", "1": "indicator", "I": "indicator"}
_SPECIAL = {"Gamma": "Gamma", "Phi": "normal_cdf"}  # unless the claim has another use for the letter
_MEANS = ("E", "P", "Var", "Cov")
_SCIENTIFIC = re.compile(r"[0-9.]+[eE][-+]?[0-9]+")
_Applied: TypeAlias = Callable[..., Node]  # a function, with its base and power, at some arguments


class _Factor(NamedTuple):
    node: Node
    first: Item
    names: frozenset[str]
    binds: tuple[str, ...] = ()  # the indices of the big operators whose bodies end where it does
    mark: Item | None = None  # the `*` or `/` before it

    @property
    def whole(self) -> Item:
        """An item that spans it."""
        return self.first._replace(span=self.first.span.to(self.node.span))

    def after(self, left: Node) -> Node:
        return infix(left, sign_of(self.mark) if self.mark else "*", self.node)

    @property
    def divides(self) -> bool:
        return self.mark is not None and self.mark.kind == "/"


def _either(items: Sequence[Item], first: Node, second: Node) -> Doubt:
    return two_ways("extent", items, quoted(printed(first)), quoted(printed(second)))


def sum_of(items: Sequence[Item], context: FormulaContext) -> Node:
    if values(items) in (["[]"], [r"\{\}"]) and not has(items[0].parts, (",", ":", r"\mid")) and items[0].parts[1:]:
        conventions.check_grouping(items[0], is_raised=False, is_alone=True)
    pending = list(reversed(items))
    total: Node | None = None
    closed: dict[str, _Factor] = {}
    while total is None or pending:
        sign = pending.pop() if pending[-1].kind in ("+", "-") else None
        start = len(context.seen)
        factors = _factors(pending, sign or items[0], context)
        product = _product(factors, context)
        for name in context.seen[start:]:
            if name in closed and name not in context.bound:
                readings = f"`{name}` is a new variable after the sign", "the body goes on past the sign"
                raise two_ways("extent", [closed[name].first, factors[-1].whole], *readings)
        closed |= {name: part for part in factors for name in part.binds}
        if sign is None:
            total = product
        elif total is not None:
            total = infix(total, sign_of(sign), product)
        else:
            total = trees.negated(sign_of(sign), product) if sign.kind == "-" else citing(product, sign)
    return total


def _product(factors: Sequence[_Factor], context: FormulaContext) -> Node:
    """In `a/bc` the last factor may be above or below the line."""
    first, *rest = factors
    product = first.node
    while rest:
        part = rest.pop(0)
        while part.divides and rest and not rest[0].mark:
            following = rest[0]
            below = part._replace(node=following.after(part.node))
            above = following.after(tree("group", part.after(product)))
            refusal = partial(_either, [first.first, following.whole], above, below.after(product))
            if not context.takes_second(following.first, refusal):
                break
            part = below
            del rest[0]
        product = part.after(product)
    return arrays.product(product, first.first, context)


def _factors(pending: list[Item], owner: Item, context: FormulaContext) -> list[_Factor]:
    """Take the factors up to the next `+` or `-`."""
    factors: list[_Factor] = []
    while not factors or (pending and pending[-1].kind not in ("+", "-")):
        mark = pending.pop() if factors and pending[-1].kind in ("*", "/") else None
        minus = pending.pop() if mark and has(pending[-1:], ["-"]) else None
        if not pending:
            raise doubt("layout", [mark or owner], f"something is missing after {(mark or owner).quoted}")
        if factors and not mark:
            _check_neighbours(factors[-1], pending, context)
        first, *rest = _operand(pending, context)
        if mark:
            conventions.check_product_sign(factors[-1].node, mark, first.node, context)
        node = tree("signed", sign_of(minus), first.node) if minus else first.node
        factors += [first._replace(node=node, mark=mark), *rest]
    conventions.check_commuting([factors[0].first, factors[-1].whole], [part.names for part in factors], context)
    return factors


def _check_neighbours(before: _Factor, pending: list[Item], context: FormulaContext) -> None:
    """Refuse neighbours that are not surely a product: `2\\,3`, `2\\frac12`, `x2`, `1e-5`, `y\\ \\text{always}`."""
    item, text, following = pending[-1], before.node.value, kinds(pending[-2:-1])
    items, is_number = [before.first, item], before.first.kind == "digit" and before.node.kind == "NUMBER"
    if item.kind == "digit" and (is_number or (following != ["^"] and before.node.kind == "NAME")):
        readings = quoted(f"{text}*{item.value}"), quoted(text + item.value)
        raise two_ways("layout", items, *readings, "Write `\\cdot` for a product.")
    is_unknown_word = item.kind == "word" and not context.is_number(item.value) and not next_phrase(pending, context)
    if is_unknown_word and item.value not in context.vocabulary.known and following not in (["_"], ["^"], ["group"]):
        remedy = f"If it is a variable, add `let {item.value}: real`."
        raise two_ways("note", [item], "as a factor", "as a word of the sentence", remedy, item.value)
    if is_number and item.kind == r"\frac" and all(kinds(part.parts) == ["digit"] for part in item.parts):
        fraction = "/".join(part.parts[0].value for part in item.parts)
        readings = quoted(f"{text} + {fraction}"), quoted(f"{text}*{fraction}")
        raise two_ways("convention", items, *readings, "Write `+` or `\\cdot` between them.")
    if is_number and (found := _SCIENTIFIC.match(item.span.source.text, before.first.span.start)):
        readings = quoted(found[0]), quoted(f"{text}*{found[0][len(text) :]}")
        raise two_ways("convention", items, *readings, "Write `10^{-5}`.")


def _operator(pending: list[Item], context: FormulaContext) -> str | None:
    """The function that the next item names, if it names one."""
    item = pending[-1]
    inside = item.value if item.kind == "letter" else "".join(values(item.parts))
    is_bold = item.kind == r"\mathbf" and inside in ("1", "E", "P") and not context.meaning(inside)
    if is_bold or (item.kind == r"\mathbb" and inside in _BLACKBOARD):
        return _BLACKBOARD[inside]
    if item.kind in ("letter", r"\mathrm") and inside in ("E", "P") and is_bracket(pending[-2:-1]):
        return None if context.meaning(inside) else inside
    is_applied = context.role != "part" and is_bracket(pending[-2:-1], ["()"])
    symbol = symbol_of([item]) if is_applied else None
    if symbol and symbol.name in _SPECIAL and not (symbol.is_bold or context.is_operand(symbol.name)):
        return _SPECIAL[symbol.name] if symbol.name != "Phi" or context.vocabulary.has_normal_law else None
    return CALLED.get(item.kind)


def _operand(pending: list[Item], context: FormulaContext) -> list[_Factor]:
    """One factor; or a big operator, and the factors after it that are not in its body."""
    item, start = pending[-1], len(context.seen)
    if known := context.vocabulary.operand(pending, context):
        return [_Factor(known, item, frozenset(context.seen[start:]))]
    is_declared = next_phrase(pending, context) is not None
    if not is_declared and (known := mappings.operand(pending, context)):
        return [_Factor(known, item, frozenset(context.seen[start:]))]
    if item.value in BARE_FUNCTIONS and item.kind != "word" and all(map(context.is_operand, item.value)):
        remedy = f"Write `\\{item.value}`, or put spaces between the letters."
        raise two_ways("name", [item], "as a function", quoted("*".join(item.value)), remedy)
    if not is_declared and item.kind in BIG and has(pending[-2:-1], SCRIPTS):
        return _big(pending, context)
    if not is_declared and item.kind == r"\int":
        return [_Factor(integral(pending, context), item, frozenset(context.seen[start:]))]
    inner: list[_Factor] = []
    if not is_declared and (name := BIG.get(item.kind) or _operator(pending, context)):
        node, inner = _function(name, pending, context)
    else:
        node = factor(pending, context)
    return [_Factor(node, item, frozenset(context.seen[start:]), inner[0].binds if inner else ()), *inner[1:]]


def _big(pending: list[Item], context: FormulaContext) -> list[_Factor]:
    owner = pending.pop()
    scripts, start, name = take_scripts(pending), len(context.seen), BIG[owner.kind]
    with binding(scripts["_"].parts if "_" in scripts else (), scripts.get("^"), owner, context) as ranging:
        factors = _factors(pending, owner, context)
    varying = [position for position, part in enumerate(factors) if not part.names.isdisjoint(ranging.variables)]
    end = varying[-1] + 1 if varying else 1

    def up_to(end: int) -> Node:
        generator = finite_generator(_product(factors[:end], context), ranging, owner, context)
        domains = [clause.parts[1] for clause in generator.parts[1:]]
        is_endless = any(trees.names_in(domain) & {"oo", "reals", "ints"} for domain in domains)
        called = SUPREMA.get(owner.value, name) if is_endless else name
        return citing(context.call(called, owner, generator), scripts["_"].shell)

    def refusal() -> Doubt:
        return _either([owner, factors[end].whole], factors[end].after(up_to(end)), up_to(end + 1))

    while end < len(factors) and not factors[end].binds:
        if name != "sum" and varying and not context.takes_second(factors[end].first, refusal):
            break
        end += 1
    binds = (*ranging.variables, *factors[end - 1].binds)
    return [_Factor(up_to(end), owner, frozenset(context.seen[start:]), binds), *factors[end:]]


def _function(name: str, pending: list[Item], context: FormulaContext) -> tuple[Node, list[_Factor]]:
    """The function at its argument. If that has no brackets, also the factors that were taken, the argument first."""
    owner = pending.pop()
    scripts = take_scripts(pending)
    below, above = scripts.get("_"), scripts.get("^")
    if name in BIG.values() and (name not in ("min", "max") or not is_bracket(pending)):
        raise doubt("range", [owner], f"{owner.quoted} has no limits", "Write them like `_{i=1}^n` or `_{i \\in G}`.")
    if name == "indicator" and below:
        return raised(citing(context.call(name, owner, _event(below, context)), owner), above, context), []
    if below and name != "log":
        message = f"a subscript on {owner.quoted} is not understood"
        raise doubt("unknown", [owner, below], message, "There is one probability space. Remove it.")
    if above:
        conventions.check_function_power(owner, above)
    if not pending or not (starts_operand(pending[-1]) or next_phrase(pending, context)):
        raise unknown(pending[-1]) if pending else doubt("layout", [owner], f"{owner.quoted} has no argument")

    def applied(*arguments: Node) -> Node:
        node = _logarithm(owner, below, arguments, context) if below else context.call(name, owner, *arguments)
        return raised(citing(node, owner), above, context)

    if is_bracket(pending):
        return _with_brackets(name, owner, applied, pending, context), []
    argument, *rest = _operand(pending, context)
    if _argument_goes_on(name, owner, applied, argument, rest, pending, context):
        return applied(_product([argument, *rest, *_remaining(pending, owner, context)], context)), [argument]
    return applied(argument.node), [argument, *rest]


def _logarithm(owner: Item, below: Item, arguments: Sequence[Node], context: FormulaContext) -> Node:
    base = context.read(below.parts, below)
    if base.value in ("2", "10") or (base.value == "e" and not context.meaning("e")):
        return citing(context.call("log" + base.value.strip("e"), owner, *arguments), base)
    return infix(context.call("log", owner, *arguments), "/", context.call("log", owner, base))


def _remaining(pending: list[Item], owner: Item, context: FormulaContext) -> list[_Factor]:
    """The factors that are left in this product."""
    if not pending or pending[-1].kind in ("+", "-"):
        return []
    mark = pending.pop() if pending[-1].kind in ("*", "/") else None
    first, *rest = _factors(pending, mark or owner, context)
    return [first._replace(mark=mark), *rest]


def _argument_goes_on(
    name: str,
    owner: Item,
    applied: _Applied,
    argument: _Factor,
    rest: list[_Factor],
    pending: list[Item],
    context: FormulaContext,
) -> bool:
    """`\\log 2x` and `\\log n/n` are in doubt. A `\\cdot`, another function or a big operator ends a logarithm."""
    if rest:
        is_open = rest[0].divides
    elif name in _MEANS:
        is_open = has(pending[-1:], ("/", *STARTS)) and not _operator(pending, context)
        is_open = is_open or _may_be_averaged(pending, context)
    else:
        is_factor_next = bool(pending) and starts_operand(pending[-1]) and pending[-1].kind not in BIG
        is_open = has(pending[-1:], ["/"]) or (is_factor_next and not _operator(pending, context))

    def refusal() -> Doubt:
        following = (rest or _remaining(pending, owner, context))[0]
        narrow, wide = following.after(applied(argument.node)), applied(following.after(argument.node))
        return _either([owner, following.whole], narrow, wide)

    return is_open and context.takes_second(owner, refusal)


def _may_be_averaged(pending: list[Item], context: FormulaContext) -> bool:
    """Whether the next factor may belong to the mean, as in `\\mathbb{E} X \\log X`. Another mean does not."""
    following = pending[:-1] if has(pending[-1:], ["*"]) else pending
    if not following or not starts_operand(following[-1]) or _operator(following, context) in _MEANS:
        return False
    rest = split(following[::-1], ("+", "-"))[0][0]
    has_long_names = bool(context.vocabulary.phrases) or has(list(walk(rest)), ("_", "'", "*", *ACCENTS, *FONTS))
    return has(pending[-1:], ["letter"]) or has_long_names or any(_may_be_random(n, context) for n in letters(rest))


def _may_be_random(name: str, context: FormulaContext) -> bool:
    meaning = context.meaning(name)
    if meaning is None:
        return not name.islower()
    return meaning.is_random or not meaning.is_variable


def _with_brackets(name: str, owner: Item, applied: _Applied, pending: list[Item], context: FormulaContext) -> Node:
    """The brackets may hold the whole argument or only start it, as in `\\mathbb{E}(X - c)^2`."""
    bracket = pending.pop()
    if name in ("min", "max") and has(bracket.parts, (":", r"\mid", "...")):
        return applied(set_of(bracket, context))
    (before, *after), bars = split(bracket.parts, [r"\mid"]) if name in _MEANS else ([list(bracket.parts)], [])
    own = bracket._replace(parts=tuple(before)) if len(after) == 1 else bracket
    arguments = [_event(own, context)] if name in ("P", "indicator") else context.listed(own)
    if len(after) == 1:
        arguments[-1] = citing(tree("given", arguments[-1], _condition(after[0], bracket, context)), *bars)
    first, whole = arguments[0], applied(*arguments)._replace(span=span_of([owner, bracket]))
    is_sum, power = first.kind == "sum", take_power(pending)
    is_open = name in ("log", "sin", "cos", "tan") or (name == "E" and (bracket.value == "()" or is_sum))
    if power and is_open and not name_of(bracket.parts):
        outside, inside = raised(whole, power, context), applied(raised(first, power, context))
        return inside if context.takes_second(power, lambda: _either([owner, power], outside, inside)) else outside
    if has(pending[-1:], ["!"]):
        mark = pending.pop()
        outside, inside = context.call("factorial", mark, whole), applied(context.call("factorial", mark, first))
        return inside if context.takes_second(mark, lambda: _either([owner, mark], outside, inside)) else outside
    is_factor_next = name == "E" and not has(pending[-1:], ["*"]) and _may_be_averaged(pending, context)
    if is_open and is_sum and bracket.value == "()" and (is_bracket(pending, ["()"]) or is_factor_next):

        def refusal() -> Doubt:
            following = _remaining(pending, owner, context)[0]
            return _either([owner, following.whole], following.after(whole), applied(following.after(first)))

        if context.takes_second(bracket, refusal):
            return applied(infix(first, "*", _product(_operand(pending, context), context)))
    return raised(whole, power, context)


def _condition(items: Sequence[Item], owner: Item, context: FormulaContext) -> Node:
    """After `\\mid`, commas join events by `and`, and list anything else."""
    parts = [context.read(part, owner) for part in split(items, [","])[0]]
    if len(parts) == 1 or any(part.kind == "comparison" for part in parts):
        return context.conjunction(items, owner)
    return citing(tree("list", *parts), *split(items, [","])[1])


def _event(owner: Item, context: FormulaContext) -> Node:
    """The formula of `\\Pr(...)` or an indicator, in which a comma means `and`."""
    inner = owner.parts[0] if values(owner.parts) in ([r"\{\}"], ["[]"]) else owner
    return citing(context.conjunction(inner.parts, inner), owner.shell)
