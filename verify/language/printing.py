"""Terms as text in the claim language, with few brackets. What the reader built, it reads back from this text."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import replace
from decimal import Decimal
from fractions import Fraction
from itertools import pairwise

from verify.language.chance import in_expectations
from verify.language.logic import COMPARISONS
from verify.language.signature import BINDERS, OPERATORS, Level, Spelling, call, span
from verify.language.sorts import sort_of
from verify.language.terms import ONE, TRUE, App, Bind, Num, Sort, Term, Var, is_call

__all__ = ["RELATIONS", "Level", "digits", "is_chain", "scientific", "shorthand", "show", "show_sort", "spelt"]

RELATIONS = {op: OPERATORS[op].text.joint.strip() for op in (*COMPARISONS, "in")}
_HEAD = (Level.ATOM, Level.IF)
_OF_TWO = Spelling("{0}({1}, {2})", operands=_HEAD), Spelling(r"{0}\left({1}, {2}\right)", operands=_HEAD)
_INDICATOR = call("indicator")[0], Spelling(r"\mathbf{{1}}\left\{{{0}\right\}}")


def show(term: Term) -> str:
    return _text(term)[0]


def show_sort(sort: Sort) -> str:
    """A type as it is written after `let`."""
    if sort.argument and sort.item:
        sources = [show_sort(sort.argument)]
        while sort.item and sort.item.argument:
            sources.append(show_sort(sort.item.argument))
            sort = sort.item
        source = f"({', '.join(sources)})" if sources[1:] else sources[0]
        return f"{source} -> {show_sort(sort.item or sort)}"
    if sort.kind == "set" and sort.infinite and sort.item and sort.item.high:
        return f"convex_set({show(sort.item.high)})"
    if sort.kind == "seq" and sort.item and sort.item.argument:
        return f"{show_sort(replace(sort, item=Sort('real')))} of ({show_sort(sort.item)})"
    name = sort.chance if sort.is_sample else f"{sort.chance} {sort.kind}".strip()
    ends = f"({show(span(sort.low, sort.high))})" if sort.low else ""
    is_plain = sort.kind != "seq" or (sort.item == Sort("real") and not sort.is_sample)
    return name + ends + (f" of {show_sort(sort.item)}" if sort.item and not is_plain else "")


def shorthand(term: App) -> tuple[Spelling, Spelling, Sequence[Term]]:
    """The spellings, in text and in LaTeX, and the operands: of the shorthand that the term spells out, if it does."""
    match term:
        case App("if", (condition, Num(1), Num(0))):
            return *_INDICATOR, [condition]
        case App("recursion", (Num(place), *_, step)):  # by the name that its rule gives it
            return Spelling("{0}"), Spelling("{0}"), [parameters_of(step)[0][1 + int(place)]]
        case App("apply", (App("apply", (function, first)), second)):
            return *_OF_TWO, [function, first, second]
        case App("information", (only,)):
            return Spelling("{0}"), Spelling("{0}"), [only]
        case App("given", (App("if", (event, Num(1), Num(0))), field)):
            return *_conditional("P", r"\Pr"), [event, field]
        case App("div", (App("P", (App("and", (first, event)),)), App("P", (condition,)))) if first is condition:
            return *_conditional("P", r"\Pr"), [event, condition]
        case App("div", (App("E", (App("if", (test, x, Num(0))),)), App("P", (condition,)))) if test is condition:
            return *_conditional("E", r"\mathbb{{E}}"), [x, condition]
        case App("given", (App("pow", (App("sub", (x, App("given", (mean, inner)))), Num(2))), field)):
            if x is mean and inner is field:
                return *_conditional("Var", r"\operatorname{{Var}}"), [x, field]
        case App("E", (App("pow", (App("sub", (x, App("E", (mean,)))), Num(2))),)) if x is mean:
            return *call("Var"), [x]
        case App("E", (App("mul", (App("sub", (x, App("E", (a,)))), App("sub", (y, App("E", (b,)))))),)):
            if x is a and y is b:
                return *call("Cov"), [x, y]
    return OPERATORS[term.op].text, OPERATORS[term.op].latex, term.args


def _conditional(name: str, latex: str) -> tuple[Spelling, Spelling]:
    return Spelling(name + "({0} given {1})"), Spelling(latex + r"\left({0} \mid {1}\right)")


def is_chain(links: Sequence[Term]) -> bool:
    """Whether the links still meet, as in `a < b < c`."""
    related = all(is_call(link, *RELATIONS) for link in links)
    return related and all(a.parts[1] is b.parts[0] for a, b in pairwise(links))


def spelt(spelling: Spelling, operands: Sequence[Term], at: Callable[[Level, Term], str]) -> tuple[str, Level]:
    """`at` spells an operand, in brackets if it is below the level."""
    texts = []
    for place, operand in enumerate(operands):
        text = at(spelling.operands[min(place, len(spelling.operands) - 1)], operand)
        follows_sign = place > 0 and spelling.level == Level.SUM and text.startswith("-")
        texts.append(at(Level.ATOM, operand) if follows_sign else text)
    return spelling.form.format(*texts, all=spelling.joint.join(texts)), spelling.level


def parameters_of(function: Term) -> tuple[list[Var], Term]:
    """The variables of a `fun`, and its body."""
    names = []
    while isinstance(function, Bind) and function.op == "fun":
        names.append(function.var)
        function = function.body
    return names, function


def digits(number: int) -> str:
    return str(Decimal(number))  # `str` refuses a long integer


def scientific(value: Fraction) -> tuple[str, int] | None:
    """Digits and a power of ten, if the plain form would have a long run of zeros."""
    top, bottom = digits(value.numerator), digits(value.denominator)
    if bottom == "1" and top.endswith("0" * 7):
        return top.rstrip("0"), len(top) - len(top.rstrip("0"))
    return (top, 1 - len(bottom)) if bottom.rstrip("0") == "1" and len(bottom) > len(top) + 6 else None


def _at(level: Level, term: Term) -> str:
    text, own = _text(term)
    return text if own >= level else f"({text})"


def _text(term: Term) -> tuple[str, Level]:
    match in_expectations(term):
        case Num(value):
            short = scientific(value)
            if not short and value.denominator != 1:
                return f"{digits(value.numerator)}/{digits(value.denominator)}", Level.PRODUCT
            text = f"{short[0]}e{short[1]}" if short else digits(value.numerator)
            return text, Level.SIGN if value < 0 else Level.ATOM
        case Var(name):
            return name, Level.ATOM
        case Bind() as binder:
            return _binder(binder), Level.ATOM
        case App("chain", links) if is_chain(links):
            tails = (
                f" {RELATIONS[link.op]} {_at(Level.RANGE, link.args[1])}" for link in links if isinstance(link, App)
            )
            return _at(Level.RANGE, links[0].parts[0]) + "".join(tails), Level.RELATION
        case App("law", args):
            return f"law({', '.join(f'{show(p)}: {show(x)}' for p, x in zip(args[::2], args[1::2]))})", Level.ATOM
        case App("named", (name, *args)):
            return spelt(call(show(name))[0], args, _at)
        case App() as application:
            spelling, _, operands = shorthand(application)
            return spelt(spelling, operands, _at)
    raise TypeError(type(term))


def _binder(binder: Bind) -> str:
    if binder.op == "fun":
        names, body = parameters_of(binder)
        return f"fun({', '.join(map(show, names))}: {show(body)})"
    inside = f"{show(binder.body)} for {binder.var.name} in {_at(Level.RANGE, binder.domain)}"
    if binder.condition is not TRUE:
        inside += f" if {_at(Level.IMPLIES, binder.condition)}"
    is_list = binder.op == "seq" and sort_of(binder).high and binder.domain.parts[0] is ONE
    return BINDERS["list" if is_list else binder.op].text.format(inside)


Term.printer = show
