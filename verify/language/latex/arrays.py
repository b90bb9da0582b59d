"""Linear algebra as papers write it. It is read only in a claim that declares a `vec` or a `mat`."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import pairwise

from verify.language.latex import symbols, trees
from verify.language.latex.context import FormulaContext
from verify.language.latex.doubts import doubt
from verify.language.latex.items import Item, has, is_bracket, kinds, span_of, split, values
from verify.language.latex.trees import citing, infix, tree
from verify.language.source import Node

NUMBER, VECTOR, MATRIX = range(3)  # how many axes each has
ORDERS = {
    r"\preceq": "psd",
    r"\preccurlyeq": "psd",
    r"\prec": "pd",
    r"\succeq": "psd",
    r"\succcurlyeq": "psd",
    r"\succ": "pd",
}
_RESULTS = {"identity": MATRIX, "outer": MATRIX, "zeros": VECTOR, "ones": VECTOR}
_OF_MATRICES = {r"\det": "det", "det": "det", "tr": "trace", "Tr": "trace", "trace": "trace", "diag": "diag"}
_OF_LAWS = {"KL": "kl", "TV": "tv", "H": "entropy"}
_EIGENVALUES = {r"\min": "eig_min", r"\max": "eig_max", "min": "eig_min", "max": "eig_max"}
_NORMS = {"F": "frobenius", "op": "opnorm", "2": "opnorm"}


def axes(node: Node, context: FormulaContext) -> int:
    """A wrong count can only lead to a term that is then refused, as `A*x` and `2 @ x` are."""
    parts = node.parts
    match node.kind:
        case "NAME" if (meaning := context.meaning(node.value)) and meaning.ranges:
            return len(meaning.ranges) + context.vocabulary.axes_of(node.value)
        case "index":
            return max(NUMBER, axes(parts[0], context) - len(parts[1:]))
        case "group" | "sum" | "power" | "generator" | "conditional":
            return axes(parts[0], context)
        case "signed":
            return axes(parts[1], context)
        case "product":
            return sum(axes(part, context) for part in parts[::2]) - 2 * sum(sign.value == "@" for sign in parts[1::2])
        case "call" if context.meaning(parts[0].value):
            return context.vocabulary.axes_of(parts[0].value)
        case "call" if parts[0].value in ("sum", "transpose", "E"):
            return axes(parts[1], context)
        case "call" if parts[0].value == "diag":
            return VECTOR + MATRIX - axes(parts[1], context)
        case "call":
            return _RESULTS.get(parts[0].value, NUMBER)
    return NUMBER


def is_array(bracket: Item, context: FormulaContext) -> bool:
    """Whether the bracket after a matrix is a factor, and no index."""
    is_one = bool(context.vocabulary.sizes) and not has(bracket.parts, (",", ";"))
    return is_one and axes(context.read(bracket.parts, bracket), context) > NUMBER


def product(node: Node, owner: Item, context: FormulaContext) -> Node:
    """With `@`, `dot` and `outer` where arrays stand side by side."""
    if node.kind != "product" or not context.vocabulary.sizes:
        return node
    owner = owner._replace(span=node.span, tokens=())
    factors = list(zip([trees.sign("*", node.span), *node.parts[1::2]], node.parts[::2]))
    total: Node | None = None
    while factors:
        sign, factor = factors.pop(0)
        if sign.value == "*" and (row := _row(factor, context)):
            end = next((n for n, (_, each) in enumerate(factors, 1) if axes(each, context) == VECTOR), 0)
            if end and not _row(factors[end - 1][1], context):
                (first_sign, first), *rest = factors[:end]
                right = citing(
                    tree("product", first, *(part for pair in rest for part in pair)) if rest else first, first_sign
                )
                factor, factors = context.call("dot", owner, row, product(right, owner, context)), factors[end:]
            elif total and axes(total, context) == VECTOR:
                total = citing(context.call("outer", owner, total, row), sign)
                continue
        if total and sign.value == "*" and axes(total, context) and axes(factor, context):
            if axes(total, context) == VECTOR:
                raise doubt(
                    "convention", [owner], "a vector stands before an array here", "Write `x^\\top y` or `x y^\\top`."
                )
            sign = sign._replace(value="@")
        total = infix(total, sign, factor) if total else factor
    assert total
    return total._replace(tokens=total.tokens + node.tokens)


def _row(node: Node, context: FormulaContext) -> Node | None:
    """The vector that this is the transpose of."""
    if node.kind == "call" and node.parts[0].value == "transpose" and axes(vector := node.parts[1], context) == VECTOR:
        return vector._replace(tokens=vector.tokens + node.tokens)
    return None


def operand(pending: list[Item], context: FormulaContext) -> Node | None:
    """Take `I_d`, `\\det A`, `\\lambda_{\\min}(A)` or the like off the end of the reversed list."""
    item = pending[-1]
    word = r"\det" if item.kind == r"\det" else "".join(symbols.letters([item])) or "".join(values(item.parts))
    if not context.vocabulary.sizes or item.kind not in (r"\det", "letter", "word", r"\mathrm", r"\mathbf"):
        return None
    script = pending[-2] if has(pending[-2:-1], ["_"]) else None
    label = "" if not script else "".join(symbols.letters(script.parts)) or "".join(kinds(script.parts))
    head = pending[-2:] if script else pending[-1:]
    if context.meaning(word + "_" + label.lstrip("\\")) or (
        context.is_declared(word) and not (script and word in ("lambda", "d"))
    ):
        return None
    if name := {"I": "identity"}.get(word) or (item.kind == r"\mathbf" and {"0": "zeros", "1": "ones"}.get(word)):
        return _sized(name, head, pending, context)
    if script:
        name = _EIGENVALUES.get(label) if word == "lambda" else _OF_LAWS.get(label) if word in ("D", "d") else None
    else:
        name = _OF_MATRICES.get(word) or _OF_LAWS.get(word)
    if not name or not is_bracket(pending[: -len(head)][-1:], ("()", "[]")):
        return None
    del pending[-len(head) :]
    bracket = pending.pop()
    parts, marks = split(bracket.parts, (",", r"\parallel"))
    call = context.call(name, bracket, *(context.read(part, bracket) for part in parts))
    return citing(call, *head, *marks)._replace(span=item.span.to(bracket.span))


def _sized(name: str, head: Sequence[Item], pending: list[Item], context: FormulaContext) -> Node | None:
    """A size may be left out if the claim has only one."""
    *scripts, item = head
    sizes = context.vocabulary.sizes
    if name == "ones" and (not scripts or "".join(values(scripts[0].parts)) not in sizes):
        return None  # an indicator
    if not scripts and len(sizes) > 1:
        raise doubt("convention", [item], f"the size of {item.quoted} is not known", "Write it as a subscript.")
    size = (
        context.read(scripts[0].parts, scripts[0]) if scripts else next(iter(sizes.values()))._replace(span=item.span)
    )
    del pending[-len(head) :]
    return citing(context.call(name, item, size), item)


def norm(item: Item, inside: Node, below: Item, context: FormulaContext) -> Node | None:
    """`\\|A\\|_F`, `\\|A\\|_{op}`, and the norm `\\|x\\|_A` that a matrix gives."""
    if not context.vocabulary.sizes or kinds(below.parts) == ["oo"]:
        return None
    label = "".join(symbols.letters(below.parts)) or "".join(values(below.parts))
    if axes(inside, context) == MATRIX:
        is_plain = label in _NORMS and len(below.parts) <= len(label) and not context.meaning(label)
        return citing(context.call(_NORMS[label], item, inside), below) if is_plain else None
    if axes(weight := context.read(below.parts, below), context) != MATRIX:
        return None
    return context.call("sqrt", item, context.call("dot", item, inside, infix(weight, "@", inside)))


def order(items: Sequence[Item], context: FormulaContext) -> Node | None:
    """`A \\preceq B`, and chains of them."""
    sides, signs = split(items, ORDERS)
    if not signs or not context.vocabulary.sizes:
        return None
    links = []
    for pair, sign in zip(pairwise(sides), signs):
        small, large = (context.read(side, sign) for side in (pair if "prec" in sign.kind else pair[::-1]))
        if small.value == "0":
            gap = citing(large, small)
        elif large.value == "0":
            gap = citing(tree("signed", trees.sign("-", sign.span), small), large)
        else:
            gap = infix(large, "-", small)
        links.append(context.call(ORDERS[sign.kind], sign, gap)._replace(span=span_of([*pair[0], *pair[1]])))
    return trees.all_of(links)
