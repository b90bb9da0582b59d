"""One stretch of LaTeX as a syntax tree of the claim language, which accounts for each of its tokens."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

from verify.language.errors import quoted
from verify.language.latex import remarks, symbols, trees
from verify.language.latex.brackets import too_deep
from verify.language.latex.context import FormulaContext, Role, Usage, Vocabulary
from verify.language.latex.conventions import note_usage
from verify.language.latex.doubts import doubt, two_ways, unknown
from verify.language.latex.formulas import formula
from verify.language.latex.items import Item, has, kinds, split, walk
from verify.language.latex.notation import MEANINGLESS, QUALIFIERS, RELATIONS
from verify.language.latex.rows import Display
from verify.language.latex.structure import Sheet
from verify.language.source import Node, Span


@dataclass(frozen=True)
class Translation:
    tree: Node
    conditions: tuple[Node, ...]  # parts that may be asserted or assumed, and reasons; the claim must assume them
    limit: Node | None  # such as `as n -> oo`


def translate(display: Display, span: Span, vocabulary: Vocabulary, role: Role) -> Translation:
    context, sheet = FormulaContext(vocabulary, role, formula), display.sheet
    if not display.formulas:
        raise span.error("this formula is empty")
    for row in display.formulas:
        for item in walk(row):
            if item.kind == "fault":
                raise unknown(item)
    dropped: list[Item] = []
    bounds: list[Node] = []
    try:
        for note in sheet.notes:
            if role == "conclusion" and remarks.is_bound(note, display.formulas):
                bounds.append(formula([*note.braced, *note.items], context))
            elif reason := remarks.grounds(note, sheet.notes):
                context.conditions.append(context.conjunction(reason, note.items[0]))
            dropped += note.items
        *rows, final = display.formulas
        last, limit = _without_limit(_as_rate(final), context)
        if rows and has(last[1:], QUALIFIERS) and not any(has(row, QUALIFIERS) for row in rows):
            mark = next(item for item in last[1:] if item.kind in QUALIFIERS)
            message = "this condition can be read in two ways: for its own row, or for all the rows"
            remedy = "Put the condition in an `assume` line, and the formula in a `show` line."
            raise doubt("condition", [mark], message, remedy)
        whole = trees.all_of([*(formula(row, context, is_outermost=True) for row in (*rows, last)), *bounds])
    except RecursionError:
        raise too_deep(span) from None
    if role == "hypothesis":
        _check_free_indices(context, last)
    account_for(sheet, whole, *dropped, *([limit] if limit else []))
    return Translation(whole, tuple(context.conditions), limit)


def _check_free_indices(context: FormulaContext, items: Sequence[Item]) -> None:
    """To assume `a_i > 0`, of an `i` that nothing has introduced, is most often to assume it of every `i`."""
    own = Usage()
    note_usage(items, own)
    introduced = {*context.vocabulary.known, *(context.vocabulary.usage.numbers - own.numbers)}
    for name, extents in context.indexing.items():
        if extents and not context.meaning(name) and name not in introduced:
            remedy = f"Add `\\forall {name}` to the formula, or `let {name}: int` to the claim."
            raise two_ways("range", items, f"for every `{name}`", f"for one `{name}`", remedy, name)


def account_for(sheet: Sheet, *sources: Node | Item) -> None:
    """Each token must be in one of these, or else be of a kind that carries no meaning."""
    spent = sheet.settings.union(trees.tokens_in(*sources))
    for token in sheet.tokens:
        if token.number not in spent and token.kind not in MEANINGLESS:
            message = f"{quoted(token.text)} is not understood here: it would be left out of the reading"
            raise doubt("unknown", [Item(token.kind, (), token.span)], message, "State the formula in a `show` line.")


def _as_rate(items: Sequence[Item]) -> Sequence[Item]:
    """`\\lim_{n \\to \\infty} a = L` as `a = L + o(1), n \\to \\infty`."""
    sides, signs = split(items[2:], RELATIONS)
    if kinds(items[:2]) != [r"\lim", "_"] or kinds(signs) != ["="] or has(sides[0], ("+", "-")) or has(items, [","]):
        return items
    word, script = items[0], items[1]
    if (symbol := symbols.name_of(split(script.parts, ["->"])[0][0])) in list(symbols.letters(sides[1])):
        raise doubt("range", sides[1], f"`{symbol}` is bound by the limit, and has no value on the other side")

    def made(kind: str, value: str = "", *parts: Item) -> Item:
        return Item(kind, parts, items[-1].span, value)

    small = made("+"), made("letter", "o"), made("group", "()", made("digit", "1"))
    return [*items[2:], *small, made("as")._replace(tokens=word.tokens + script.tokens), *script.parts]


def _without_limit(items: Sequence[Item], context: FormulaContext) -> tuple[Sequence[Item], Node | None]:
    """Less a closing `\\text{as } n \\to \\infty`, `, n \\to \\infty` or `(x \\to 0^+)`."""
    is_bracketed = items[-1].value == "()" and has(items[-1].parts, ["->"])
    flat = [*items[:-1], items[-1].shell._replace(kind="as"), *items[-1].parts] if is_bracketed else list(items)
    arrow = max((position for position, item in enumerate(flat) if item.kind == "->"), default=0)
    start = max((position for position, item in enumerate(flat[:arrow]) if item.kind in ("as", ",")), default=0)
    symbol, end = symbols.symbol_of(flat[start + 1 : arrow]), list(walk(flat[arrow + 1 :]))
    is_infinite = kinds(end) in (["oo"], ["+", "oo"])
    is_zero = kinds(end) in (["digit", "^", "+"], ["digit", "+"]) and end[0].value == "0"
    if not start or not symbol or not (is_infinite or is_zero):
        return items, None
    while flat[start - 1].kind in ("as", ",") and start > 1:
        start -= 1
    target = trees.tree("target", trees.name("oo" if is_infinite else "0+", end[0].span))
    return flat[:start], trees.citing(trees.tree("limit", symbols.node_of(symbol, context), target), *flat[start:])
