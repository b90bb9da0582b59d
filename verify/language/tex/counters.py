"""Integer registers and loops, with which papers define a macro for each letter or switch their comments off."""

from __future__ import annotations

import re
from collections.abc import Sequence
from string import ascii_lowercase

from verify.language.tex.document import TexToken
from verify.language.tex.interpreter import Interpreter
from verify.language.tex.meanings import Builtin, Macro, Primitive, Primitives, guess
from verify.language.tex.tokens import input_of, placed, spelt, unbraced

primitive = Primitives()
_LONGEST_NUMBER = 10  # digits, as in TeX


def number(tex: Interpreter) -> int | None:
    """One that is written in digits, or is in a register that is followed."""
    sign, digits = 1, ""
    while (token := tex.next_expanded()).text in ("+", "-", " "):
        sign = -sign if token.text == "-" else sign
    if register := _register(tex, token.text):
        return None if (value := _value(tex, register)) is None else sign * value
    while token.text.isdecimal() and len(digits) < _LONGEST_NUMBER:
        digits += token.text
        token = tex.next_expanded()
    if token.text != " ":
        tex.input.push([token])
    return sign * int(digits) if digits else None


def _register(tex: Interpreter, name: str) -> str:
    meaning = tex.meaning(name)
    return meaning.name if isinstance(meaning, Primitive) and meaning.run is _assignment else ""


def _value(tex: Interpreter, register: str) -> int | None:
    """In the body, a counter of LaTeX may be stepped or reset by any heading or theorem."""
    value = tex.meaning(f"{register} value")
    is_followed = tex.in_preamble or not register.startswith(r"\c@")
    return int(value.body[0]) if is_followed and isinstance(value, Macro) else None


def _set(tex: Interpreter, register: str, value: int | None, token: TexToken) -> None:
    is_known = value is not None and abs(value) < 10**_LONGEST_NUMBER and not tex.doubt_at(token.span)
    is_global = register.startswith(r"\c@") or r"\global" in tex.prefixes
    is_known &= not (is_global and any(group.doubt for group in tex.groups))
    tex.prefixes.clear()
    tex.assign(f"{register} value", Macro((str(value),)) if is_known else Builtin(register), is_global)


@primitive("newcount newcounter")
def _new_register(tex: Interpreter, token: TexToken) -> None:
    name = rf"\c@{tex.name()}" if token.text == r"\newcounter" else spelt(tex.input.argument())
    tex.input.optional()
    tex.assign(name, Primitive(name, _assignment, "command"), is_global=True)
    tex.assign(f"{name} value", Macro(("0",)), is_global=True)


def _assignment(tex: Interpreter, token: TexToken) -> None:
    """Where no number follows, the register is given to some command, which may change it."""
    is_assigned = tex.input.skip("=") or tex.input.peek()[:1].isdecimal()
    _set(tex, token.text, number(tex) if is_assigned else None, token)
    if not is_assigned and tex.group.formula:
        tex.typeset(token)


@primitive("advance multiply divide")
def _arithmetic(tex: Interpreter, token: TexToken) -> None:
    if not (register := _register(tex, tex.input.peek())):
        tex.prefixes.clear()
        tex.typeset(token)
        return
    tex.input.take_visible()
    _ = tex.input.skip("by") or (tex.input.skip("b") and tex.input.skip("y"))
    old, step = _value(tex, register), number(tex)
    _set(tex, register, None if old is None or step is None or token.text != r"\advance" else old + step, token)


@primitive("setcounter addtocounter stepcounter refstepcounter")
def _counter(tex: Interpreter, token: TexToken) -> None:
    register = _register(tex, rf"\c@{tex.name()}")
    amount = placed("1", token.span) if "step" in token.text else tex.input.argument()
    if register:
        old, step = 0 if token.text == r"\setcounter" else _value(tex, register), spelt(tex.expanded(amount))
        is_known = old is not None and re.fullmatch(r"-?[0-9]{1,9}", step)
        _set(tex, register, (old or 0) + int(step) if is_known else None, token)


@primitive("the number @alph @Alph value arabic alph Alph", "computed")
def _printed(tex: Interpreter, token: TexToken) -> bool:
    takes_name = token.text in (r"\value", r"\arabic", r"\alph", r"\Alph")
    if tex.input.peek() != "{" and (takes_name or not _register(tex, tex.input.peek())):
        return False
    given = tex.input.argument()
    register = _register(tex, r"\c@" * takes_name + spelt(given))
    value = _value(tex, register) if register else None
    if value is None or (token.text.endswith("lph") and not 0 < value <= len(ascii_lowercase)):
        tex.input.push([TexToken("{", token.span), *given, TexToken("}", token.span)])
        return False
    text = ascii_lowercase[value - 1] if token.text.endswith("lph") else str(value)
    tex.input.push(placed(text.upper() if "Alph" in token.text else text, token.span))
    return True


@primitive("@again")
def _again(tex: Interpreter, token: TexToken) -> None:
    r"""The end of the body of a `\loop`. If it is not known how often that runs, all that it sets is in doubt."""
    body, doubt = guess(tex.meaning(r"\iterate")), tex.conditionals[-1].doubt if tex.conditionals else None
    if not doubt:
        tex.input.push(placed([r"\expandafter", r"\iterate"], token.span))
    elif isinstance(body, Macro):
        texts = [str(piece) for piece in body.body]
        tex.doubt_definitions_in(texts, doubt)
        for register in filter(None, (_register(tex, text) for text in texts)):
            _set(tex, register, None, token)


@primitive("@tfor @for")
def _for(tex: Interpreter, token: TexToken) -> None:
    name, listed = spelt(tex.input.until(":", "=")), tex.input.until(r"\do")
    if token.text == r"\@for":
        items = _between_commas(tex.expanded(listed), token)
    else:
        rest, items = input_of(listed, token.span), []
        while rest.peek():
            items.append(rest.argument())
    if doubt := tex.firm_doubt():
        tex.doubtful_uses.append((token.span, doubt))
    _run_for_each(tex, token, name, items, tex.input.argument())


@primitive("foreach")
def _foreach(tex: Interpreter, token: TexToken) -> None:
    r"""`\foreach \x in {A,...,Z}` in the preamble. In the body it draws."""
    if not tex.in_preamble or not tex.input.peek().startswith("\\"):
        tex.unknown_command(token)
        return
    head, listed = tex.input.until("{"), tex.input.until("}")
    text = spelt(listed).replace(" ", "")
    text = re.sub(r"\b([a-zA-Z]),\.\.\.,([a-zA-Z])\b", _letters_between, text)
    if spelt(head[1:]) != "in" or not re.fullmatch(r"[a-zA-Z,]+", text) or tex.input.peek() != "{":
        tex.input.push([*head, TexToken("{", token.span), *listed, TexToken("}", token.span)])
        tex.unknown_command(token)
        return
    body = [TexToken(r"\begingroup", token.span), *tex.input.argument(), TexToken(r"\endgroup", token.span)]
    tex.input.push([body[-1]])
    _run_for_each(tex, token, head[0].text, [placed(item, token.span) for item in text.split(",")], body)
    tex.input.push([body[0]])


def _letters_between(ends: re.Match[str]) -> str:
    return ",".join(map(chr, range(ord(ends[1]), ord(ends[2]) + 1)))


def _between_commas(tokens: list[TexToken], token: TexToken) -> list[list[TexToken]]:
    rest, items = input_of([*tokens, TexToken(",", token.span)] if tokens else [], token.span), []
    while rest.peek():
        items.append(unbraced(rest.until(",")))
    return items


def _run_for_each(
    tex: Interpreter, token: TexToken, name: str, items: Sequence[list[TexToken]], body: list[TexToken]
) -> None:
    tex.charge(token.span, len(items) * len(body))
    for item in reversed(items):
        run = [r"\def", name, "{", *(text for text, _ in item), "}", *(text for text, _ in body)]
        tex.input.push(placed(run, token.span))
