"""Where a symbol, an operand or the body of an operator ends, and what else can be told from the items alone.

Each `take_` function takes items off the end of a reversed list, as the formula reader does.
"""

from __future__ import annotations

from collections.abc import Callable, Collection, Sequence
from contextlib import suppress
from typing import NamedTuple

from verify.language.latex import symbols
from verify.language.latex.doubts import Doubt
from verify.language.latex.items import (
    Item,
    has,
    is_bracket,
    kinds,
    merged,
    span_of,
    split,
    starts_operand,
    values,
    walk,
)
from verify.language.latex.notation import ACCENTS, BIG, CALLED, FONTS, LINKS, SCRIPTS
from verify.reviews.links.spelling import latex_of, plain_text

INDICES = frozenset("ijklmnst")
SEPARATORS = (",", ";", ":", r"\mid", r"\parallel")
OTHER_PRODUCTS = (r"\otimes", r"\circ", r"\odot")
OF_SETS = (r"\bigcup", r"\bigcap", r"\bigvee", r"\bigwedge", r"\argmin", r"\argmax")
OPERATORS = (r"\int", r"\iint", r"\oint", r"\lim", r"\limsup", r"\liminf", r"\bigoplus", r"\bigotimes", *OF_SETS)
# Each makes one phrase with the operand after it, of this kind.
PREFIXES = {r"\nabla": "element", r"\det": "number", r"\dim": "number", r"\deg": "number"}
PREFIXES |= dict.fromkeys((r"\partial", r"\dot", r"\ddot", r"\Re", r"\Im", r"\#", "#"), "")
_ENDS_PRODUCT = ("+", "-", *SEPARATORS, *LINKS)
_TRANSPOSES = ("T", r"\top", r"\mathrm{T}", r"\mathsf{T}")
_TRANSPOSED = [f"^{{{sign}}}" for sign in _TRANSPOSES]
_RATES = ("Omega", "Theta")
_CHANCE = {"E": "E", "P": "P", "Pr": "P", "V": "Var", "Var": "Var", "Cov": "Cov", "1": "indicator"}
_MEASURES = ("mu", "nu", "pi", "rho", "lambda", "gamma", "zeta", "eta", "kappa", "P", "Q", "Pr")
_POINTS = ("theta", "tau", "omega", "xi", "phi", "alpha", "beta", "epsilon")
_PLAIN_LIMIT = {"letter", "digit", "+", "-", "_", "'", "word", *ACCENTS, *FONTS}


class Integral(NamedTuple):
    whole: list[Item]
    letters: list[str]  # the names that it binds
    body: list[Item]
    differential: list[Item]  # what follows its `d`


def evened(items: Sequence[Item]) -> list[Item]:
    r"""With `\hat{x_t}` as `\hat{x}_t`, each subscript before its superscript, and a word in a font as one item."""
    result: list[Item] = []
    for item in items:
        parts = evened(item.parts)
        is_styled = item.kind in (*ACCENTS, *FONTS) and has(parts[:1], symbols.STARTS)
        if item.kind == "^" and (scripts := _one_by_one(item._replace(parts=tuple(parts)))):
            result += scripts
        elif item.kind in FONTS and kinds(parts) == [r"\nabla"]:
            result += parts
        elif is_styled and set(kinds(parts[1:])) <= {"_", "'"}:
            result += [item._replace(parts=(parts[0],)), *parts[1:]]
        elif item.kind in FONTS and set(kinds(parts)) == {"letter"}:
            result.append(item._replace(parts=(merged("word", parts, "".join(values(parts))),)))
        else:
            result.append(item._replace(parts=tuple(parts)))
        place = len(result) - 1
        while place and kinds(result[place - 1 : place + 1]) == ["^", "_"]:
            result[place - 1 : place + 1] = result[place], result[place - 1]
            place -= 1
    return result


def _one_by_one(above: Item) -> list[Item]:
    r"""`^{*2}`, `^{-\top}` and `^{'}` as the scripts that they stand for."""
    first, rest = above.parts[:1], above.parts[1:]
    if set(kinds(above.parts)) == {"'"}:
        return list(above.parts)
    if has(first, ["-"]) and latex_of(rest) in _TRANSPOSES:
        first = (*first, first[0]._replace(kind="digit", value="1"))
    elif not (has(first, ["*"]) and latex_of(rest) in ("2", *_TRANSPOSES)):
        return []
    return [above._replace(parts=first), above._replace(parts=rest)]


def name_of(items: Sequence[Item]) -> str | None:
    """As the formula reader would bind it."""
    with suppress(Doubt):
        return symbols.name_of(items)
    return None


def take_scripts_and_primes(pending: list[Item]) -> list[Item]:
    run = []
    while has(pending[-1:], (*SCRIPTS, "'")):
        run.append(pending.pop())
    return run


def take_symbol(pending: list[Item]) -> list[Item]:
    return [pending.pop(), *take_scripts_and_primes(pending)]


def take_operand(pending: list[Item]) -> list[Item]:
    """With its scripts, and any brackets after it."""
    run = take_symbol(pending) if pending else []
    while run and is_bracket(pending, ("()", "[]")) and (run[-1].kind != "group" or holds_arguments(pending[-1])):
        run += take_symbol(pending)
    return run


def take_product(pending: list[Item], until: Callable[[list[Item]], object] = lambda _: False) -> list[Item]:
    run: list[Item] = []
    while pending and not (run and (pending[-1].kind in _ENDS_PRODUCT or until(pending))):
        run.append(pending.pop())
    return run


def take_body(pending: list[Item], letters: Collection[str]) -> list[Item]:
    """The next product, and the terms after it as far as the last that has one of the bound letters."""
    body, ahead, terms = take_product(pending), list(pending), []
    while has(ahead[-1:], ("+", "-")):
        terms += (term := [ahead.pop(), *take_product(ahead)])
        if has_free(term, letters):
            body, terms, pending[:] = body + terms, [], ahead
    return body


def has_free(items: Sequence[Item], names: Collection[str]) -> bool:
    pending = list(reversed(items))
    while pending and names:
        run = take_symbol(pending)
        if run[0].kind in (*BIG, *OPERATORS):
            bound = subjects(next((item.parts for item in run if item.kind == "_"), ()))
            return has_free(pending[::-1], [name for name in names if name not in bound])
        if name_of([item for item in run if item.kind != "^"]) in names:
            return True
        if any(has_free(item.parts, names) for item in run):
            return True
    return False


def with_brackets(items: Sequence[Item], choose: Callable[..., bool]) -> Sequence[Item]:
    r"""Around each term with a product that the language lacks, such as `x \odot y`, so that it spoils no other."""
    terms, signs = split(items, ("+", "-"))
    if not (signs and has(items, OTHER_PRODUCTS)) or has(items, (*BIG, *OPERATORS, *SEPARATORS, *LINKS)):
        return _with_sums_bracketed(items, choose)
    closed = ([_bracketed(term)] if has(term, OTHER_PRODUCTS) else term for term in terms)
    return [item for place, term in enumerate(closed) for item in (*term, *signs[place : place + 1])]


def _bracketed(items: Sequence[Item]) -> Item:
    return Item("group", tuple(items), span_of(items), "()")


def _with_sums_bracketed(items: Sequence[Item], choose: Callable[..., bool]) -> Sequence[Item]:
    r"""Brackets around the body of each sum that goes on past a sign. `\sum_i f(x_i) - f(y)` has two readings."""
    pending, done = list(reversed(items)), []
    while pending:
        done += (head := take_symbol(pending))
        if head[0].kind == r"\sum" and pending and not has(pending[-1:], BIG):
            first = take_product(list(pending))
            body = take_body(pending, subjects(next((item.parts for item in head if item.kind == "_"), ())))
            following = take_product(pending[:-1]) if has(pending[-1:], ["-"]) else []
            if following and _leader(following) == _leader(body) and not has(following, BIG):
                text = f"${latex_of(following)}$"
                if choose(head[0].tokens[0], f"{text} outside the sum", f"{text} inside the sum"):
                    body += [pending.pop(), *take_product(pending)]
            pending += reversed(body) if body == first else [_bracketed(body)]
    return done


def _leader(term: Sequence[Item]) -> str:
    return latex_of(term[:1])


def take_prefixed(pending: list[Item]) -> list[Item]:
    r"""`\nabla f(x)`, `\Delta t`, or a word with no brackets and all that it may apply to."""
    item, ahead = pending[-1], list(pending)
    run = take_symbol(ahead)
    is_followed = bool(ahead) and (starts_operand(ahead[-1]) or ahead[-1].kind in PREFIXES)
    if item.kind in PREFIXES or (latex_of(run) in (r"\Delta", r"\mathrm{d}") and not is_bracket(ahead)):
        run += (take_prefixed(ahead) or _take_applied(ahead)) if is_followed else []
    elif item.kind == "word" and is_followed and not is_bracket(ahead):
        run += take_product(ahead)
    else:
        return []
    pending[:] = ahead
    return run


def _take_applied(pending: list[Item]) -> list[Item]:
    """A symbol and its arguments, without a last power."""
    run = take_symbol(pending)
    if is_bracket(pending, ("()", "[]")) and not has(run[-1:], ["group"]) and latex_of(run[-1:]) not in _TRANSPOSED:
        run += take_symbol(pending)
    if has(run[-1:], ["^"]) and not is_label(run[-1]):
        pending.append(run.pop())
    return run


def take_integral(head: Sequence[Item], pending: list[Item]) -> Integral | None:
    ahead, body, depth = list(pending), list[Item](), 1
    while ahead and ahead[-1].kind not in (*LINKS, *SEPARATORS):
        item = ahead.pop()
        is_sign = item.kind == r"\partial" or latex_of([item]) in ("d", r"\mathrm{d}")
        is_differential = is_sign and has(ahead[-1:], (*symbols.STARTS, "group", r"\Pr"))
        depth += (item.kind == r"\int") - is_differential
        if depth:
            body.append(item)
            continue
        differential = take_symbol(ahead)
        if is_bracket(ahead, ["()"]) and holds_arguments(ahead[-1]):
            differential.append(ahead.pop())
        if not body:
            return None
        below = next((script.parts for script in head if script.kind == "_"), ())
        if has(below, ["in"]) or (item.kind == r"\partial" and _is_point(below)):
            letters = subjects(below)
        elif differential[-1].kind == "group" and len(differential) > 1:
            letters = subjects(differential[-1].parts)
        else:
            runs_between = has(head, ["^"]) and has_free(body, subjects(differential)) and len(differential) == 1
            letters = subjects(differential) if _is_point(differential) or runs_between else []
        pending[:] = ahead
        return Integral([*head, *body, item, *differential], letters, body, differential)
    return None


def _is_point(items: Sequence[Item]) -> bool:
    letter = next(symbols.letters(items), "") if name_of(items) else ""
    return letter in _POINTS or (len(letter) == 1 and letter.islower())


def measure_of(
    head: Sequence[Item], letters: Sequence[str], differential: Sequence[Item]
) -> tuple[str, list[Item], list[Sequence[Item]]]:
    """The kind of integral, none if its measure may have a sign; what tells the measure from others; its limits."""
    limits = {item.kind: item.parts for item in head[1:]}
    measure = _renamed([*head, *differential], {letter: _bound_letter(0) for letter in letters})
    if name_of(differential) in letters and limits.keys() == {"_", "^"}:
        return "interval", measure, [limits["_"], limits["^"]]
    is_positive = name_of(differential) in letters or plain_text(differential[0]) in _MEASURES
    return "measure" if is_positive and "^" not in limits else "", measure, []


def subjects(limits: Sequence[Item]) -> list[str]:
    r"""The names that a subscript such as `i \in S`, `1 \le i \le n` or `x, y` binds."""
    sides = split(split(limits, (":", "and"))[0][0], (*LINKS, "->"))[0]
    middle = sides[1:-1] if len(sides) > 2 and not has(limits, (",", "=")) else sides[:1]
    if len(sides) > 1 and kinds(sides[0]) == ["digit"]:
        middle = sides[1:-1] or sides[1:]
    return [symbol.name for side in middle for symbol in symbols.symbols_listed(unbracketed(side))]


def is_finite(pending: Sequence[Item], bound: Collection[str]) -> bool:
    """Whether the operator that comes next has a finite range, or a list, that the formula reader knows."""
    ahead = list(pending)
    owner, *scripts = take_symbol(ahead)
    if not scripts:
        return owner.value in (r"\min", r"\max") and is_bracket(ahead) and has(ahead[-1].parts, [","])
    limits = {item.kind: item.parts for item in scripts}
    sides, signs = split(limits.get("_", ()), LINKS)
    if owner.kind in OPERATORS or not subjects(limits.get("_", ())):
        return False
    if kinds(signs) == ["="] and "^" in limits:
        ends = [sides[1], limits["^"]]
    elif kinds(signs) == ["in"] and values(sides[1]) == ["[]"]:
        ends = [sides[1][0].parts]
    elif kinds(signs) == ["="] and has(sides[1], ["..."]):
        ends = [run for run in split(sides[1], [","])[0] if not has(run, ["..."])]
    elif len(signs) > 1 and set(kinds(signs)) <= {"<", "<="}:
        ends = [sides[0], sides[-1]]
    else:
        return False
    is_counted = owner.kind in (r"\sum", r"\prod") or len(signs) == 1 or {*subjects(limits["_"])} <= {*"ijk"}
    inner = [part for end in ends for item in end for part in item.parts]
    is_plain = all(item.kind in _PLAIN_LIMIT or item.value == "()" for end in ends for item in walk(end))
    terms = ([*symbols.letters(term)] for end in ends for term in split(end, ("+", "-"))[0])
    is_linear = all(len(letters) < 2 or not {*letters} & {*bound} for letters in terms)
    return all(ends) and is_counted and is_plain and is_linear and not {*symbols.letters(inner)} & {*bound}


def binds(items: Sequence[Item]) -> bool:
    return has(items, (*BIG, *OPERATORS))


def with_bound_letters_renamed(items: Sequence[Item], outer: Collection[str]) -> Sequence[Item]:
    r"""So that `\sup_x f(x)` and `\sup_y f(y)` are one phrase."""
    pending, done = list(reversed(items)), []
    while pending:
        run = take_symbol(pending)
        below = next((item.parts for item in run if item.kind == "_"), ())
        ahead, letters = list(pending), list[str]()
        if run[0].kind == r"\int" and (integral := take_integral(run, ahead)):
            whole, letters = integral.whole, integral.letters
        elif (
            run[0].kind in (*BIG, *OPERATORS)
            and run[0].kind != r"\int"
            and not has(below, ("<", "<=", ">", ">=", "!="))
        ):
            letters = subjects(below)
            whole = [*run, *take_body(ahead, letters)]
        letters = [letter for letter in letters if letter not in outer and _stands_alone(whole, letter)]
        if letters:
            depth = sum(item.kind in (*BIG, *OPERATORS) for item in walk(whole))
            names = {letter: _bound_letter(10 * depth + place) for place, letter in enumerate(letters)}
            is_limit = [item.kind == "^" or (run[0].kind == r"\int" and has(run, ["^"])) for item in run]
            renamed = _renamed(whole, names)
            run = [old if kept else new for old, new, kept in zip(run, renamed, is_limit)]
            pending = [*ahead, *reversed(renamed[len(run) :])]
        done += run
    return done


def _bound_letter(number: int) -> str:
    return f"bullet{'{}' * number}"


def _stands_alone(items: Sequence[Item], letter: str) -> bool:
    """Whether no other symbol is made from this letter, as `x'` and `x_0` are."""
    for item, following in zip(items, [*items[1:], None]):
        is_marked = following and (following.kind in ("_", "'") or (following.kind == "^" and is_mark(following)))
        if (item.kind in (*ACCENTS, *FONTS) or is_marked) and item.kind != "_" and item.kind in symbols.STARTS:
            if letter in symbols.letters([item]):
                return False
        elif not _stands_alone(item.parts, letter):
            return False
    return True


def _renamed(items: Sequence[Item], names: dict[str, str]) -> list[Item]:
    return [
        item._replace(value=names.get(item.value, item.value))
        if item.kind == "letter"
        else item._replace(parts=tuple(_renamed(item.parts, names)))
        for item in items
    ]


def unbracketed(items: Sequence[Item]) -> Sequence[Item]:
    return items[0].parts if kinds(items) == ["group"] and items[0].value in ("()", "[]", r"\{\}") else items


def holds_arguments(bracket: Item) -> bool:
    """Whether nobody would write these brackets around a factor."""
    rest = list(reversed(bracket.parts))
    first = take_operand(rest)
    is_single = not rest and has(first[:1], (*symbols.STARTS, "digit", "oo", "*"))
    return is_single or has(bracket.parts, (*SEPARATORS, *LINKS))


def are_arguments_next(pending: Sequence[Item]) -> bool:
    r"""Not in `\eta (x^t)^2`, whose brackets only keep two superscripts apart."""
    is_for_power = has(pending[-2:-1], ["^"]) and has(pending[-1].parts[-1:], ("^", "'"))
    return holds_arguments(pending[-1]) and not is_for_power


def is_mark(above: Item) -> bool:
    return bool(above.parts) and set(kinds(above.parts)) <= {"*", "'", "+", "-", r"\dagger", r"\perp", "word"}


def is_label(above: Item) -> bool:
    """Whether a superscript is, or may be, anything but a power."""
    parts = above.parts
    if latex_of(parts) in _TRANSPOSES:
        return False
    if not parts or is_mark(above) or latex_of(parts) in ("0", "1", "c", "H", r"\pi"):
        return True
    if parts[0].value == "()" and len(parts) <= 2 and not has(parts[0].parts, ("/", r"\frac")):
        return len(parts) == 1 or latex_of(parts[1:]) == "T"
    known = {"+", "-", "*", "/", "digit", "letter", "group", r"\frac", r"\sqrt", "'", "!", *SCRIPTS, *ACCENTS, *FONTS}
    is_known = all(
        item.kind in known or item.kind in CALLED or item.kind in BIG or item.kind == "word" for item in parts
    )
    return not is_known or parts[0].kind in ("*", r"\mathrm", "word") or parts[-1].kind == "*"


def is_transpose(base: Sequence[Item], above: Item, following: Sequence[Item]) -> bool:
    r"""A plain `T` is a power on `e`, on `(1 - x)`, and on a small Greek letter with nothing after it."""
    if latex_of(above.parts) != "T":
        return latex_of(above.parts) in _TRANSPOSES
    if base[0].kind == "group":
        return not has(base[0].parts, ("digit", r"\frac", "/"))
    is_followed = bool(following) and starts_operand(following[-1])
    return latex_of(base) != "e" and (is_followed or len(base[0].value) == 1 or not base[0].value.islower())


def is_derivative(item: Item) -> bool:
    signs = (latex_of(part.parts[:1]) for part in item.parts)
    return (
        item.kind == r"\frac"
        and all(sign in ("d", r"\mathrm{d}", r"\partial") for sign in signs)
        and (has(item.parts[1].parts[1:2], (*symbols.STARTS, "group")))
    )


def chance_operator(pending: Sequence[Item]) -> str | None:
    """`E`, `P`, `Var` or `indicator`, if one comes next."""
    ahead = list(pending)
    item, *scripts = take_symbol(ahead)
    if item.kind in (r"\E", r"\Pr", r"\Var", r"\Cov"):
        return CALLED[item.kind]
    text = plain_text(item)
    inside = ahead[-1].parts if is_bracket(ahead) else [part for script in scripts for part in script.parts]
    is_event = has(unbracketed(inside), LINKS) and not has(inside, (":", ";"))
    if item.kind == r"\mathbb" and text in _CHANCE:
        return _CHANCE[text] if text != "1" or inside else None
    if text in ("1", "I", "P", "Pr") and is_event:
        return _CHANCE.get(text, "indicator")
    is_named = item.kind in (r"\mathbf", r"\mathrm") and text in ("E", "Pr", "Var", "Cov")
    return _CHANCE[text] if (is_named and is_bracket(ahead)) or (text == "E" and is_bracket(ahead, ["[]"])) else None


def is_elastic(items: Sequence[Item], constants: Collection[str] = (), is_averaged: bool = False) -> bool:
    r"""Whether something here need not be the same each time: `\Omega(n)`, `\pm`, a blank `\cdot` or open dots."""
    pending = list(reversed(items))
    while pending:
        is_first, is_mean = len(pending) == len(items), chance_operator(pending) in ("E", "P")
        run = take_symbol(pending)
        run += [pending.pop()] if is_mean and is_bracket(pending) else []  # in which a blank is the outcome
        item = run[0]
        is_rate = next(symbols.letters([item]), "") in _RATES and item.kind in symbols.STARTS and is_bracket(pending)
        is_open = item.kind == "..." and (not pending or (is_first and not has(items, [","])))
        is_blank = item.value == r"\cdot" and not is_averaged and (not pending or has(pending[-1:], SEPARATORS))
        is_blank &= not (is_first and has(pending[-1:], [r"\mid"]))  # `\pi(\cdot \mid s)` is one law
        if is_rate or is_open or is_blank or item.kind in (r"\pm", r"\mp") or latex_of(run[:1]) in constants:
            return True
        if any(is_elastic(part.parts, constants, is_averaged or is_mean) for part in run if part.kind != "table"):
            return True
    return False
