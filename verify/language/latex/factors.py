"""One factor of a product: a number, a name, a bracket or a fraction, with its scripts."""

from __future__ import annotations

from collections.abc import Iterator

from verify.language.errors import quoted
from verify.language.latex import arrays, conventions, phrases, symbols, trees
from verify.language.latex.context import Extent, FormulaContext, Meaning
from verify.language.latex.doubts import doubt, two_ways, unknown
from verify.language.latex.items import Item, has, is_bracket, kinds, split, starts_operand, unpunctuated, values
from verify.language.latex.notation import RELATIONS, SCRIPTS
from verify.language.latex.ranges import set_of
from verify.language.latex.spacing import DECIMAL_COMMA
from verify.language.latex.symbols import Symbol, name_of
from verify.language.latex.trees import citing, infix, number, tree
from verify.language.source import Node
from verify.language.syntax import printed, subtrees

_RATES = {
    "O": "O",
    "Ocal": "O",
    "o": "o",
    "Omega": "Omega",
    "Theta": "Theta",
    "Otilde": "Otilde",
    "Ocaltilde": "Otilde",
}
_EMPTY_SETS = (r"\emptyset", r"\varnothing")
_COORDINATES = ("x", "y", "z")
_ARGUMENT_BRACKETS = ("()", "[]")


def take_scripts(pending: list[Item]) -> dict[str, Item]:
    scripts: dict[str, Item] = {}
    while pending and pending[-1].kind in SCRIPTS and pending[-1].kind not in scripts:
        script = pending.pop()
        scripts[script.kind] = script
    return scripts


def take_power(pending: list[Item]) -> Item | None:
    return pending.pop() if pending and pending[-1].kind == "^" else None


def factor(pending: list[Item], context: FormulaContext) -> Node:
    """Take one factor off the end of the reversed list."""
    item = pending[-1]
    above: Item | None
    if phrase := phrases.next_phrase(pending, context):
        node, above = phrases.take_phrase(pending, phrase, context), take_power(pending)
    elif known := arrays.operand(pending, context):
        node, above = known, take_power(pending)
    elif item.kind in symbols.STARTS:
        node, above = _named(pending, context)
    else:
        pending.pop()
        scripts = take_scripts(pending)
        node, above = _unnamed(item, scripts, context)._replace(span=item.span), scripts.get("^")
    if above and _is_transpose(above, node, pending, context):
        if context.vocabulary.sizes:
            return citing(context.call("transpose", above, node), above)
        if not pending or not starts_operand(pending[-1]):
            raise doubt("unknown", [item, above], "a transpose is understood only in an inner product, `x^\\top y`")
        return citing(context.call("dot", above, node, factor(pending, context)), above)
    if above and kinds(above.parts) == ["+"] and item.kind != "group" and not context.is_declared(node.value):
        remedy = "Write `(x)^+` for the positive part, or declare the symbol with `let`."
        raise two_ways("convention", [item, above], "as a positive part", "as a symbol of its own", remedy)
    node = raised(node, above, context)
    if pending and pending[-1].kind == "!":
        mark = pending.pop()
        if above or has(pending[-1:], ["!"]):
            raise doubt("extent", [mark], "this `!` can be read in two ways", "Put what it applies to in brackets.")
        return raised(context.call("factorial", mark, node), take_power(pending), context)
    return node


def raised(base: Node, above: Item | None, context: FormulaContext) -> Node:
    if above is None:
        return base
    if kinds(above.parts) == ["+"] and base.value != "0":
        return _positive_part(base, above, context)
    exponent = context.read(above.parts, above)
    if base.kind == "NAME" and base.value == "e" and not context.meaning("e"):
        return citing(context.call("exp", above, exponent), base)
    power = tree("power", base, exponent)
    is_bracketed = values(above.parts) == ["()"] and not has(above.parts[0].parts, ("/", r"\frac"))
    if is_bracketed and (base.kind in ("NAME", "index") or exponent.kind in ("NAME", "NUMBER")):
        remedy = "Drop the brackets for a power. For an index, declare a sequence."
        raise two_ways("convention", [above], quoted(printed(power)), "an index or a derivative", remedy)
    conventions.check_power(base, above, exponent, context)
    return power


def _positive_part(node: Node, script: Item, context: FormulaContext) -> Node:
    return citing(context.call("max", script, node, number(0, script.span)), script)


def _is_transpose(above: Item, base: Node, following: list[Item], context: FormulaContext) -> bool:
    if kinds(above.parts) == [r"\top"]:
        return True
    if len(above.parts) != 1 or list(symbols.letters(above.parts)) != ["T"]:
        return False
    meaning, is_followed = context.meaning(base.value), bool(following) and starts_operand(following[-1])
    if context.vocabulary.sizes and arrays.axes(base, context):
        if context.meaning("T") and arrays.axes(base, context) == arrays.MATRIX and above.parts[0].kind == "letter":
            raise two_ways("convention", [above], "as a power", "as a transpose", "Write `^\\top` for a transpose.")
        return True
    if above.parts[0].kind != "letter" or (meaning and meaning.kind == "sequence"):
        return True
    if base.value == "e" or any(part.kind == "NUMBER" for part in subtrees(base) if base.kind != "index"):
        return False
    whole = [above._replace(span=base.span.to(above.span))]
    if not context.is_operand("T"):
        if not is_followed:
            raise conventions.other_meaning(whole, "a transpose", "T")
        return True
    if base.kind == "NAME" and not context.is_number(base.value) and (is_followed or base.value[0].isupper()):
        raise conventions.other_meaning(whole, "a transpose", base.value)
    return False


def _named(pending: list[Item], context: FormulaContext) -> tuple[Node, Item | None]:
    """A name, applied or indexed if it can be, and the superscript that is still to be read."""
    symbols.check_run(pending, context)
    symbol = symbols.take_symbol(pending)
    stem, item, meaning = symbol.stem, symbol.item, context.meaning(symbol.stem)
    if stem in _RATES and not (meaning or symbol.below or symbol.above) and is_bracket(pending):
        bracket = pending.pop()
        rate = citing(context.call(_RATES[stem], item, *context.listed(bracket)), item)
        return rate._replace(span=item.span.to(bracket.span)), take_power(pending)
    if meaning and meaning.ranges and not _is_own_name(symbol, context):
        return _applied(symbol._replace(below=None), symbol.below, meaning, pending, context)
    name, meaning = symbol.name, context.meaning(symbol.name)
    if symbol.below and (index := symbols.varying(symbol.below.parts, context)):
        message = f"the subscript of {item.quoted} varies with `{index}`, but `{stem}` is not a sequence"
        raise doubt("name", [item], message, f"Add `let {stem}: seq(1..n)` or `define {stem}[{index}] = ...`.", stem)
    for other, (*base, power) in context.vocabulary.phrases.items():
        if power.kind == "^" and kinds(power.parts) == ["digit"] and name_of(base) == name:
            message = f"{item.quoted} would be unrelated to the power of `{name}` that is declared as `{other}`"
            raise doubt("name", [item], message, f"Declare or define `{name}` itself instead.")
    if meaning and meaning.ranges:
        return _applied(symbol, None, meaning, pending, context)
    node = symbols.node_of(symbol, context)
    symbols.check_namesakes(symbol, context)
    conventions.check_symbol(symbol, pending, context)
    context.seen.append(name)
    return node, symbol.above


def _is_own_name(symbol: Symbol, context: FormulaContext) -> bool:
    """Whether a subscript on a sequence makes another name: `A_{\\max}`, or an `x_0` that is declared."""
    if not symbol.below:
        return False
    is_simple = set(kinds(symbol.below.parts)) <= {"digit", "*", *symbols.STARTS}
    return symbols.is_label(symbol.below) or (is_simple and context.meaning(symbol.name) is not None)


def _applied(
    symbol: Symbol, below: Item | None, meaning: Meaning, pending: list[Item], context: FormulaContext
) -> tuple[Node, Item | None]:
    """A sequence or a function, with its indices from the subscript, a bracketed superscript, and brackets."""
    item, above, count = symbol.item, symbol.above, len(meaning.ranges)
    if below and meaning.kind == "function" and name_of(below.parts) in _COORDINATES:
        raise two_ways("convention", [item], "as a value", "as a partial derivative", "Put an argument in brackets.")
    indices = _indices(below, count, context) if below else []
    if above and values(above.parts) == ["()"] and len(indices) < count:
        if indices or meaning.kind == "function":
            raise doubt("convention", [item], f"the superscript of {item.quoted} can be read in two ways")
        indices, above = [citing(index, above.shell) for index in _indices(above.parts[0], count, context)], None
    while len(indices) < count and is_bracket(pending, _ARGUMENT_BRACKETS):
        if meaning.kind == "sequence" and arrays.is_array(pending[-1], context):
            break
        if above:
            message = f"a superscript on `{symbol.name}` can be read in two ways: as a power, or as an index"
            raise doubt(
                "convention", [item, pending[-1]], message, "Put a power after the bracket, and an index in it."
            )
        indices += _indices(pending.pop(), count, context)
        above = take_power(pending)
    is_applied = indices and not above and is_bracket(pending, ["()"]) and not arrays.is_array(pending[-1], context)
    if is_applied and _is_argument(pending[-1], symbol, below, context):
        text, argument = item.span.text, pending[-1].span.text
        readings = quoted(f"{text} applied to {argument}"), quoted(f"{text}*{argument}")
        raise two_ways("application", [item, pending[-1]], *readings, "For a product, write `\\cdot`.")
    context.seen.append(symbol.name)
    node = symbols.node_of(symbol, context, len(indices))
    if meaning.kind == "function" and indices:
        return tree("call", node, *indices), above
    places = count - meaning.arguments
    indices, points = (indices[:places], indices[places:]) if meaning.arguments else (indices, [])
    for depth, index in enumerate(indices):
        node = tree("index", node, index)
        whole = meaning.ranges[depth] if depth < count and index.kind == "NAME" else None
        for name in _integer_names(index):
            context.indexing[name].append(Extent(whole, symbol.name, depth) if whole else None)
    return tree("call", node, *points) if points else node, above


def _is_argument(bracket: Item, symbol: Symbol, below: Item | None, context: FormulaContext) -> bool:
    """`N_i(t)` may be a further index, and so may `N_i(t + 1)` if `N_i` is never seen without a bracket."""
    is_shifted = kinds(bracket.parts) in (["letter", "+", "digit"], ["letter", "-", "digit"])
    if is_shifted and below:
        return symbol._replace(below=below).name not in context.vocabulary.usage.operands
    return name_of(bracket.parts) is not None


def _integer_names(index: Node) -> Iterator[str]:
    """The names that an index shows to be integers. Those under a floor or in another index are not."""
    if index.kind == "NAME":
        yield index.value
    elif index.kind in ("sum", "signed", "product"):
        for part in index.parts:
            yield from _integer_names(part)


def _indices(owner: Item, count: int, context: FormulaContext) -> list[Node]:
    parts, marks = split(owner.parts, (",", ";", r"\parallel"))
    if owner.kind == "_" and values(owner.parts) == ["()"]:
        remedy = "Drop the brackets for an index. For the sorted terms, declare a sequence of their own."
        raise two_ways("convention", [owner], "as an index", "as the rank of an order statistic", remedy)
    run = parts[0] if owner.kind == "_" and not marks else []
    if len(run) > 1 and set(kinds(run)) == {"letter"}:
        if len(run) != count:
            readings = quoted(f"[{']['.join(values(run))}]"), quoted(f"[{'*'.join(values(run))}]")
            raise two_ways("extent", [owner], *readings, "Write a comma or `\\cdot`.")
        parts = [[item] for item in run]
    elif count > 1 and set(kinds(run)) <= {"digit", "letter"} and has(run, ["digit"]) and len("".join(values(run))) > 1:
        raise two_ways("extent", [owner], "as one index", "as two", "Write a comma.")
    return [citing(context.read(part, owner), *marks) for part in parts]


def _unnamed(item: Item, scripts: dict[str, Item], context: FormulaContext) -> Node:
    below = scripts.get("_")
    if item.value == r"\|\|" and item.kind == "group":
        return _norm(item, below, context)
    if item.value == "||" and values(item.parts) == ["||"]:
        return citing(_norm(item.parts[0], below, context), item.shell)
    if not starts_operand(item) and item.kind not in _EMPTY_SETS:
        raise unknown(item)
    if below and (item.kind != "group" or kinds(below.parts) != ["+"]):
        raise doubt("unknown", [item, below], f"a subscript on {item.quoted} is not understood")
    is_marked = any(kinds(script.parts) == ["+"] for script in scripts.values())
    if item.value in ("[]", r"\{\}") and not is_marked and not _is_set(item) and not has(item.parts, [","]):
        conventions.check_grouping(item, is_raised="^" in scripts, is_alone=False)
    node = citing(_bare(item, context), item.shell)
    return _positive_part(node, below, context) if below else node


def _is_set(item: Item) -> bool:
    return item.value == r"\{\}" and (kinds(item.parts) in ([], ["digit"]) or has(item.parts, (",", ":", r"\mid")))


def _norm(item: Item, below: Item | None, context: FormulaContext) -> Node:
    vector = context.read(item.parts, item)
    if not below:
        return context.call("norm", item, vector)
    if of_matrix := arrays.norm(item, vector, below, context):
        return of_matrix
    is_largest = kinds(below.parts) == ["oo"]
    order = citing(trees.name("oo", below.span), below) if is_largest else context.read(below.parts, below)
    if order.value == "0" or (order.kind == "NAME" and order.value not in ("oo", "p", "q", "r")):
        remedy = "Only p-norms are, with a positive number, p, q or r."
        raise doubt("unknown", [item, below], f"the norm {below.quoted} is not understood", remedy)
    if order.value == "2":
        return citing(context.call("norm", item, vector), order)
    return context.call("norm", item, vector, order)


def _bare(item: Item, context: FormulaContext) -> Node:
    match item.kind, item.value:
        case "digit", digits if len(digits) > 1 and digits[0] == "0" and digits[1] != ".":  # as in `1,000`
            raise doubt("layout", [item], *DECIMAL_COMMA)
        case "digit", digits:
            return number(digits, item.span)
        case r"\frac", _:
            conventions.check_derivative(item, context)
            top, bottom = (context.read(part.parts, item) for part in item.parts)
            return infix(top, "/", bottom)
        case r"\binom", _:
            top, bottom = (context.read(part.parts, item) for part in item.parts)
            conventions.check_binomial(item, bottom, context)
            return context.call("binomial", item, top, bottom)
        case r"\sqrt", _:
            return _root(item, context)
        case "table", "cases" | "dcases":
            return _cases(item, context)
        case "group", "||":
            inside = (
                set_of(item.parts[0], context) if values(item.parts) == [r"\{\}"] else context.read(item.parts, item)
            )
            meaning = context.meaning(inside.value)
            if inside.kind in ("set", "span") or (meaning and meaning.kind == "set"):
                return context.call("len", item, inside)
            conventions.check_bars(item, inside, context)
            return context.call("abs", item, inside)
        case "group", r"\lfloor\rfloor" | r"\lceil\rceil":
            return context.call("floor" if "floor" in item.value else "ceil", item, context.read(item.parts, item))
        case "group", r"\langle\rangle":
            return context.call("dot", item, *context.listed(item))
        case "group", _ if _is_set(item):
            return set_of(item, context)
        case "group", "()" if has(item.parts, [","]) and not has(item.parts, RELATIONS):
            return tree("list", *context.listed(item))
        case "group", "()" | "[]" | r"\{\}" if not has(item.parts, [","]) or has(item.parts, RELATIONS):
            return context.read(item.parts, item)
        case "group", _:
            raise doubt("unknown", [item], f"the interval {item.quoted} is not a value", "It can follow `\\in`.")
        case kind, _ if kind in _EMPTY_SETS:
            return Node("set", (), item.span)
    raise unknown(item)


def _root(item: Item, context: FormulaContext) -> Node:
    radicand, *degrees = (context.read(part.parts, part._replace(span=item.span)) for part in item.parts)
    if not degrees:
        return context.call("sqrt", item, radicand)
    exponent = infix(number(1, item.span), "/", degrees[0])
    root = tree("power", radicand, exponent)
    if (trees.integer(degrees[0]) or 0) % 2 == 0:
        return root
    minus = trees.sign("-", item.span)  # an odd root of a negative number is real
    mirrored = tree("signed", minus, tree("power", trees.negated(minus, radicand), exponent))
    return tree("conditional", root, infix(radicand, ">=", number(0, item.span)), mirrored)


def _cases(item: Item, context: FormulaContext) -> Node:
    result = infix(number(0, item.span), "/", number(0, item.span))  # where no case applies, there is no value
    for row in reversed(item.parts):
        cells = [unpunctuated(cell.parts) for cell in row.parts]
        if len(cells) != 2:
            raise doubt("layout", [row], "a row of `cases` is a value, `&`, and a condition")
        value, condition = context.read(cells[0], item), cells[1]
        if kinds(condition) == ["otherwise"] and row is item.parts[-1]:
            result = citing(value, *condition)
        elif has(condition[:1], ("if", "forall")):
            result = tree("conditional", value, context.read(condition[1:], condition[0]), result)
        else:
            result = tree("conditional", value, context.read(condition, item), result)
    return result
