"""What a variable ranges over: the limits of a sum, the scope of a quantifier, a set."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from itertools import product

from verify.language.errors import quoted
from verify.language.kinds import written
from verify.language.latex import symbols, trees
from verify.language.latex.context import Extent, FormulaContext
from verify.language.latex.doubts import doubt, two_ways
from verify.language.latex.items import Item, has, kinds, span_of, split
from verify.language.latex.notation import RELATIONS, SUPREMA
from verify.language.latex.symbols import Symbol, name_of, symbols_listed
from verify.language.latex.trees import citing, infix, integer, number, tree
from verify.language.source import Node
from verify.language.syntax import printed

_INDEX_LETTERS = (*"hijklmst", "n_0", "t_0")
_SIZE_LETTERS = tuple("nHKMNT")


@dataclass
class Ranging:
    """Bound names, with the domain of each where one is written."""

    variables: dict[str, Node] = field(default_factory=dict)
    domains: dict[str, Node] = field(default_factory=dict)
    conditions: list[Node] = field(default_factory=list)
    bounds: dict[str, tuple[Node, Node]] = field(default_factory=dict)  # `1 \le i \le n` as a range, and as a formula
    signs: list[Item] = field(default_factory=list)  # those that only say which part is which
    indexed: dict[str, list[Extent | None]] = field(default_factory=dict)  # known once the body is read
    is_real: bool = False  # a variable is said to be in an interval
    used: set[str] = field(default_factory=set)  # the other names in the body

    def generator(self, body: Node, domains: Sequence[Node], conditions: Sequence[Node]) -> Node:
        return citing(trees.generator(body, list(zip(self.variables.values(), domains)), conditions), *self.signs)

    def implied(self, name: str, owner: Item) -> Node:
        """The range of the sequences that the name indexes. It is theirs, whatever its ends are called here."""
        extents = self.indexed[name]
        if not extents or not extents[0] or any(not other or other.range != extents[0].range for other in extents):
            remedy = f"Write it, as in `{name}=1` to `n`, or `{name} \\in G`."
            raise doubt(
                "range", [owner], f"the range of `{name}` is not stated, and no one sequence settles it", remedy
            )
        whole, sequence, depth = extents[0]
        first, _, last = written(whole).partition("..")
        beyond = {f"{name} < {first}", f"{name} > {last}", f"{name} <= {last} + 1"}
        if first == "1":
            beyond.add(f"{name} >= 0")
        if beyond.intersection(map(printed, self.conditions)):
            message = f"`{name}` goes outside the indices of `{sequence}`, and those cases would be left out"
            raise doubt("range", [owner], message, f"Declare `{sequence}` with a longer range.")
        parts = trees.name(sequence, owner.span), number(depth, owner.span)
        return Node("indices of", parts, owner.span, written(whole))

    def check_unshadowed(self, owner: Item, context: FormulaContext, with_types: bool = False) -> None:
        """After `define y = x^2`, the `y` under a binder of `x` may or may not vary."""
        for name in sorted(self.used):
            meaning = context.meaning(name)
            if meaning and (with_types or not meaning.is_variable):
                for variable in sorted(meaning.depends.intersection(self.variables)):
                    message = f"`{name}` depends on the claim's `{variable}`, but {owner.quoted} binds its own"
                    remedy = f"Make `{variable}` a parameter of `{name}`, or state its range in an `assume` line."
                    raise doubt("name", [owner], message, remedy)


def comma_parts(items: Sequence[Item]) -> list[list[Item]]:
    """The formulas between commas. `a, b > 0` and `k = 1, \\dots, n` stay whole."""
    runs, commas = split(items, (",", ";"))
    is_listed = [False] * (len(runs) + 1)  # whether dots come before the next relation
    for position, run in reversed(list(enumerate(runs))):
        is_listed[position] = not has(run, RELATIONS) and (has(run, ["..."]) or is_listed[position + 1])
    relations = (*RELATIONS, r"\sim", r"\perp")
    parts, is_whole = [runs[0]], has(runs[0], relations)
    for comma, run, is_in_list in zip(commas, runs[1:], is_listed[1:]):
        if not is_whole or is_in_list or parts[-1][-1].kind == "...":
            parts[-1] += [comma, *run]
            is_whole = is_whole or has(run, relations)
        else:
            parts.append(run)
            is_whole = has(run, relations)
    return parts


def end_of(items: Sequence[Item], owner: Item, context: FormulaContext) -> Node:
    """The end of a range or of an integral, which may be infinite."""
    if kinds(items) not in (["oo"], ["+", "oo"], ["-", "oo"]):
        return context.read(items, owner)
    infinity = citing(trees.name("oo", items[-1].span), *items, owner.shell)
    return trees.negated(trees.sign_of(items[0]), infinity) if items[0].kind == "-" else infinity


def dotted(items: Sequence[Item], context: FormulaContext) -> Node:
    """`1, \\dots, n`, `0, 1, \\dots, n` and `n, n-1, \\dots, 1`."""
    runs, owner = split(items, [","])[0], next(item for item in items if item.kind == "...")
    if len(runs) < 3 or kinds(runs[-2]) != ["..."] or any(has(run, ["..."]) for run in (*runs[:-2], runs[-1])):
        raise doubt("range", items, "dots are understood only as in `1, \\dots, n`", "Write a `\\sum` or a `\\prod`.")
    *starts, last = (end_of(run, owner, context) for run in (*runs[:-2], runs[-1]))
    (base, offset), *later = map(_shifted, starts)
    step = later[0][1] - offset if later else _direction(starts[0], last)
    if later != [(base, offset + step * count) for count in range(1, len(starts))] or (later and abs(step) != 1):
        remedy = "Only consecutive integers are understood."
        raise doubt("range", items, "these dots leave a pattern to be guessed", remedy)
    if not step:
        first = printed(starts[0])
        remedy = f"If they are consecutive integers, write the second too: {quoted(f'{first}, {first}+1, ...')}."
        raise two_ways("range", items, "as integers that rise", "as ones that fall or follow a pattern", remedy)
    ends = (starts[0], last) if step == 1 else (last, starts[0])
    return citing(tree("span", *ends), *starts[1:])


def _shifted(node: Node) -> tuple[str, int]:
    """`n - 1` as `n` and -1."""
    if (value := integer(node)) is not None:
        return "", value
    if node.kind == "sum" and (value := integer(node.parts[-1])) is not None:
        return printed(node._replace(parts=node.parts[:-2])), -value if node.parts[-2].value == "-" else value
    return printed(node), 0


def _direction(first: Node, last: Node) -> int:
    """1 if the ends plainly rise, -1 if they plainly fall, and else 0."""
    (base, offset), (last_base, last_offset) = _shifted(first), _shifted(last)
    if last_base == "oo":
        return 1
    if base == last_base:
        return 1 if offset <= last_offset else -1
    if last_base.startswith("-"):
        return -1 if not base.startswith("-") else 0
    if not base or base.startswith("-"):
        return 1
    if not last_base:
        return -1 if last_offset <= 2 else 0
    if last_base.startswith((f"{base} + ", f"{base} - ")):
        return 1 if last_base.startswith(f"{base} + ") else -1
    is_up_to_size = base in _INDEX_LETTERS and last_base in _SIZE_LETTERS
    return 1 if offset > 0 or last_base == f"2*{base}" or is_up_to_size else 0


def runs_downwards(low: Node, high: Node) -> bool:
    """`n` to `1` does. `1` to `0` is meant to be empty, and `i` to `2` is the tail of a short range."""
    (base, offset), (high_base, high_offset) = _shifted(low), _shifted(high)
    if base == high_base:
        return offset > high_offset + 1
    is_tail = low.kind == "NAME" and high_offset == 2
    return not high_base and high_offset <= 2 and "-" not in base and not is_tail


def set_of(group: Item, context: FormulaContext) -> Node:
    items = group.parts
    (left, *right), marks = split(items, (":", r"\mid"))
    if len(right) == 1:
        is_filter = has(left, ["in"])
        with binding(
            [*left, marks[0]._replace(kind=":"), *right[0]] if is_filter else right[0], None, group, context
        ) as ranging:
            element = next(iter(ranging.variables.values())) if is_filter else context.read(left, group)
        return citing(tree("set", finite_generator(element, ranging, group, context)), group.shell, *marks)
    if has(items, ["..."]):
        return citing(dotted(items, context), group.shell)
    return Node("set", tuple(context.listed(group)) if items else (), group.span, tokens=group.tokens)


def domain_of(items: Sequence[Item], owner: Item, context: FormulaContext) -> Node | None:
    """What follows `\\in`, or None if it is an interval."""
    match [(item.kind, item.value) for item in items]:
        case [("group", "[]" | "()" | "(]" | "[)")] if has(items[0].parts, [","]):
            return None
        case [("group", "[]")]:
            return tree("span", number(1, items[0].span), context.read(items[0].parts, items[0]))
        case [("group", r"\{\}")]:
            return set_of(items[0], context)
        case [(r"\mathbb", _), *scripts]:
            name = {"R": "reals", "Z": "ints"}.get("".join(symbols.letters(items)))
            if scripts or not name:
                message = "of the number sets, only `\\mathbb{R}` and `\\mathbb{Z}` have one meaning"
                remedy = "Declare the type with `let`, and write a sign as an inequality, such as `n \\ge 1`."
                raise doubt("range", items, message, remedy)
            return citing(trees.name(name, items[0].span), items[0])
    return context.read(items, owner)


def in_interval(element: Node, group: Item, context: FormulaContext) -> Node:
    ends = split(group.parts, [","])[0]
    if len(ends) != 2:
        raise doubt("range", [group], f"{group.quoted} is not an interval")
    (low, high), parts = ends, [element]
    left, right = (trees.sign("<=" if bracket in "[]" else "<", group.span) for bracket in group.value)
    infinite: list[Item] = []
    if kinds(low) == ["-", "oo"]:
        infinite += low
    else:
        parts = [context.read(low, group), left, *parts]
    if kinds(high) in (["oo"], ["+", "oo"]):
        infinite += high
    else:
        parts += [right, context.read(high, group)]
    everywhere = infix(element, "in", trees.name("reals", group.span))
    return citing(tree("comparison", *parts) if len(parts) > 1 else everywhere, group.shell, *infinite)


@contextmanager
def binding(items: Sequence[Item], upper: Item | None, owner: Item, context: FormulaContext) -> Iterator[Ranging]:
    """Bind the names that these limits introduce, while the body is read."""
    outer, start = list(context.bound), len(context.seen)
    saved = {name: list(extents) for name, extents in context.indexing.items()}
    runs, marks = split(items, ("and", ":", "forall"))
    ranging = Ranging(signs=marks)
    parts = [part for run in runs for part in comma_parts(run) if part]
    while parts:
        part = parts.pop(0)
        sides, _ = split(part, RELATIONS)
        is_half = len(sides) == 2 and not symbols_listed(sides[0]) and symbols_listed(sides[1])
        if parts and is_half and symbols_listed(split(parts[0], RELATIONS)[0][0]):
            part = [*part, Item(",", (), owner.span), *parts.pop(0)]  # `1 \le i, j \le n`
        _introduce(part, upper, owner, ranging, context)
    if not ranging.variables or (upper and not has(items, ["="])):
        remedy = "Write them like `_{i=1}^n` or `_{i \\in G}`."
        raise doubt("range", [owner], f"the limits of {owner.quoted} are not understood", remedy)
    yield ranging
    for name in ranging.variables:
        ranging.indexed[name], context.indexing[name] = context.indexing[name], saved.get(name, [])
    context.seen[start:] = [name for name in context.seen[start:] if name not in ranging.variables]
    ranging.used = set(context.seen[start:])
    context.bound[:] = outer


def _introduce(part: list[Item], upper: Item | None, owner: Item, ranging: Ranging, context: FormulaContext) -> None:
    sides, signs = split(part, RELATIONS)
    ops = kinds(signs)
    subjects = [symbols_listed(side) for side in (sides[1:-1] if len(sides) > 2 else sides[:1])]
    if ops in (["<"], ["<="]) and kinds(sides[0]) == ["digit"]:  # `0 < x`
        subjects = [symbols_listed(sides[1])]
    new = [symbol for listed in subjects for symbol in listed]
    names = [symbol.name for symbol in new]
    is_term = any(symbol.below and _is_sequence(symbol.stem, context) for symbol in new)  # `a_i > 0`
    if not all(subjects) or is_term or any(name in ranging.variables for name in names):
        ranging.conditions.append(context.read(part, owner))
        return
    domain = _written_domain(part, upper, owner, context) if ops in (["="], ["in"]) else None
    if len(ops) == 1 and not domain and (other := name_of(sides[1])) and other not in names:
        is_fixed = context.meaning(other) or other in context.vocabulary.known
        if not is_fixed or names[0] in context.bound:
            remedy = f"Declare `{other}`, or give both ranges, as in `1 \\le i < j \\le n`."
            raise two_ways("range", part, f"`{other}` is fixed,", "it varies too", remedy, other)
    context.bound += names
    for symbol in new:
        ranging.variables[symbol.name], context.indexing[symbol.name] = symbols.node_of(symbol, context), []
    if domain:
        ranging.domains |= dict.fromkeys(names, citing(domain, *signs))
    elif len(ops) > 1 and set(ops) <= {"<", "<="}:
        _between(sides, signs, subjects, ranging, context)
    elif ops:
        ranging.is_real |= ops == ["in"]
        ranging.conditions.append(context.read(part, owner))


def _written_domain(part: list[Item], upper: Item | None, owner: Item, context: FormulaContext) -> Node | None:
    (_, side), (sign,) = split(part, RELATIONS)
    if sign.kind == "in":
        return domain_of(side, owner, context)
    if has(side, ["..."]):
        return dotted(side, context)
    if not upper:
        raise doubt("range", [owner], f"{owner.quoted} has no upper limit")
    low, high = context.read(side, owner), end_of(upper.parts, upper, context)
    if high.value != "oo" and runs_downwards(low, high):
        raise two_ways("range", [owner, upper], "as empty", "as running downwards", "Write the smaller limit below.")
    return tree("span", low, high)


def _is_sequence(name: str, context: FormulaContext) -> bool:
    meaning = context.meaning(name)
    return meaning is not None and meaning.kind == "sequence"


def _between(
    sides: list[list[Item]], signs: list[Item], subjects: list[list[Symbol]], ranging: Ranging, context: FormulaContext
) -> None:
    """`1 \\le i < j \\le n`."""
    low, high = context.read(sides[0], signs[0]), context.read(sides[-1], signs[-1])
    first, *middle, last = map(trees.sign_of, signs)
    one = number(1, span_of(signs))
    ends = infix(low, "+", one) if first.value == "<" else low, infix(high, "-", one) if last.value == "<" else high
    groups = [[ranging.variables[symbol.name] for symbol in listed] for listed in subjects]
    for group in groups:
        for variable in group:
            ranging.bounds[variable.value] = tree("span", *ends), tree("comparison", low, first, variable, last, high)
    for lefts, sign, rights in zip(groups, middle, groups[1:]):
        ranging.conditions += [infix(left, sign, right) for left, right in product(lefts, rights)]


def is_discrete(name: str, ranging: Ranging, context: FormulaContext) -> bool:
    meaning = context.meaning(name)
    return bool(ranging.indexed[name]) or (meaning is not None and meaning.is_variable and meaning.is_integer)


def finite_generator(body: Node, ranging: Ranging, owner: Item, context: FormulaContext) -> Node:
    """The body of a sum, a product, a minimum or a set, with its `for` clauses."""
    ranging.check_unshadowed(owner, context)
    domains, conditions = [], list(ranging.conditions)
    for name in ranging.variables:
        if name in ranging.domains:
            domains.append(ranging.domains[name])
        elif owner.kind in (r"\sum", r"\prod") or is_discrete(name, ranging, context):
            domains.append(ranging.bounds[name][0] if name in ranging.bounds else ranging.implied(name, owner))
        elif owner.value in SUPREMA and (
            name not in _INDEX_LETTERS + _SIZE_LETTERS or context.meaning(name) or ranging.is_real
        ):
            domains.append(trees.name("reals", owner.span))
            conditions += ranging.bounds[name][1:] if name in ranging.bounds else ()
        else:
            remedy = f"Only finite ranges are understood. If `{name}` is an integer, add `let {name}: int`."
            message = f"`{name}` can be read in two ways here: as an integer, or as a real number"
            raise doubt("range", [owner], message, remedy, name)
    return ranging.generator(body, domains, conditions)
