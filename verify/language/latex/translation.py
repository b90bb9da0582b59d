"""One stretch of LaTeX, as claim-language text."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from verify.language.latex import symbols
from verify.language.latex.context import Context, Role, Vocabulary
from verify.language.latex.formulas import QUALIFIERS, formula
from verify.language.latex.ranges import all_of, name_of
from verify.language.latex.rows import formulas_of, has, split, tidy
from verify.language.latex.structure import structured, too_deep
from verify.language.source import Node, Span
from verify.language.tex.marks import tokens_of


@dataclass(frozen=True)
class Translation:
    text: str
    links: tuple[tuple[str, Span], ...]  # formulas that together say the same, each with its place
    conditions: tuple[tuple[str, Span], ...]  # parts that may be asserted or assumed; the claim must assume them
    limit: str  # such as `as n -> oo`


def _items(node: Node) -> list[Node]:
    return structured(tokens_of(node))


def translate(node: Node, vocabulary: Vocabulary, role: Role) -> Translation:
    context = Context(vocabulary, role, formula)
    try:
        *rows, final = formulas_of(_items(node)) or [[]]
        last, limit = _without_limit(final)
        if not last:
            raise node.error("this formula is empty")
        if rows and has(last[1:], QUALIFIERS) and not any(has(row, QUALIFIERS) for row in rows):
            mark = next(item for item in last[1:] if item.kind in QUALIFIERS)
            remedy = "Put the condition in an `assume` line, and the formula in a `show` line."
            raise mark.error("this condition can be read in two ways: for its own row, or for all the rows", remedy)
        whole = all_of([formula(row, context, is_outermost=True) for row in (*rows, last)])
    except RecursionError:
        raise too_deep(node.span) from None
    for name, doubt in context.doubts:
        if name not in context.plain and name not in vocabulary.known:
            raise doubt
    links, conditions = (
        tuple((piece.text, span) for piece, span in pairs) for pairs in (whole.links, context.conditions)
    )
    return Translation(whole.text, links, conditions, limit)


def _without_limit(items: Sequence[Node]) -> tuple[Sequence[Node], str]:
    """Less a closing `\\text{as } n \\to \\infty`, `, n \\to \\infty` or `(x \\to 0^+)`."""
    is_bracketed = bool(items) and items[-1].value == "()" and has(items[-1].parts, ["->"])
    flat = [*items[:-1], items[-1]._replace(kind="as"), *tidy(items[-1].parts)] if is_bracketed else list(items)
    arrow = max((position for position, item in enumerate(flat) if item.kind == "->"), default=0)
    start = max((position for position, item in enumerate(flat[:arrow]) if item.kind in ("as", ",")), default=0)
    name, target = name_of(flat[start + 1 : arrow]), symbols.spelt(flat[arrow + 1 :])
    targets = {"<oo>": "oo", "<+><oo>": "oo", "<0>^{<+>}": "0+", "<0><+>": "0+"}
    if not start or not name or target not in targets:
        return items, ""
    while flat[start - 1].kind in ("as", ",") and start > 1:
        start -= 1
    return flat[:start], f"as {name} -> {targets[target]}"


def name_and_phrase(node: Node) -> tuple[str, tuple[Node, ...]]:
    """The name that `let $...$` declares. If the LaTeX is more than a symbol, such as `f(x_t)`, also its items."""
    try:
        items = tidy(_items(node))
        if name := name_of(items):
            return name, ()
        name = symbols.words(items)
    except RecursionError:
        raise too_deep(node.span) from None
    if not name.isidentifier() or has(items, ("+", "-", "/", "*", ",")):
        raise node.error(f"{node.quoted} is not one symbol", "Declare each in `$` signs of its own.")
    return name, tuple(items)


def letters_of(node: Node) -> set[str]:
    return set(symbols.letters(_items(node)))


def signature(phrase: Sequence[Node]) -> tuple[str | None, list[str], list[str]]:
    """For `f(x, y)`, the name and the arguments. And for any phrase, the letters in its subscripts."""
    arguments = split(tidy(phrase[-1].parts), [","])[0] if phrase[-1].value == "()" else [[]]
    is_call = all([item.kind for item in argument] == ["letter"] for argument in arguments)
    indices = list(dict.fromkeys(_in_subscripts(phrase)))
    return name_of(phrase[:-1]) if is_call else None, list(symbols.letters(phrase[-1:])), indices


def _in_subscripts(items: Sequence[Node]) -> Iterator[str]:
    for item in items:
        yield from symbols.letters(item.parts) if item.kind == "_" else _in_subscripts(item.parts)
