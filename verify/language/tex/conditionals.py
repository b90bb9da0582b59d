"""Conditionals. Where the outcome is not known, every branch is read, and all that it does is in doubt."""

from __future__ import annotations

import operator
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from typing import TypeAlias

from verify.language.errors import quoted
from verify.language.tex import counters, vocabulary
from verify.language.tex.document import TexToken, Uncertainty
from verify.language.tex.expander import STOP
from verify.language.tex.interpreter import Interpreter
from verify.language.tex.meanings import NO_VALUE, Builtin, Macro, Meaning, Primitive, Primitives, guess
from verify.language.tex.state import Conditional
from verify.language.tex.tokens import Input, TexError, input_of, is_command, placed, spelt

Test: TypeAlias = Callable[[Interpreter, TexToken], bool | None]  # None if the outcome is not known
primitive = Primitives()
_ORDERS = {"<": operator.lt, "=": operator.eq, ">": operator.gt}
_LONGEST_PATH = 300


def _doubt(tex: Interpreter, token: TexToken) -> Uncertainty:
    name = token.span.text if is_command(token.span.text) and len(token.span.text) < 30 else token.text
    remedy = "Settle it in your copy of the paper, or write the formula out in a `show` line."
    return tex.firm_doubt() or Uncertainty(
        token.span, f"it is not known which way the conditional {quoted(name)} goes", remedy
    )


# Those that end with \fi


def _open(tex: Interpreter, token: TexToken, test: Callable[[], int | None]) -> tuple[Conditional, int | None]:
    """Also gives the outcome, if it is known."""
    tex.conditionals.append(opened := Conditional(tex.input.files[-1], token.span, is_testing=True))
    outcome = None
    with suppress(TexError):
        outcome = test()
    opened.is_testing = False
    if outcome is None or tex.firm_doubt():
        opened.doubt, outcome = _doubt(tex, token), None
        tex.doubts.append(opened.doubt)
    return opened, outcome


def conditional(names: str) -> Callable[[Test], Test]:
    def enter(test: Test) -> Test:
        def run(tex: Interpreter, token: TexToken, is_negated: bool = False) -> None:
            opened, outcome = _open(tex, token, lambda: test(tex, token))
            if outcome == is_negated:
                _skip(tex, opened, r"\else")

        primitive(names, "conditional")(run)
        return test

    return enter


def _skip(tex: Interpreter, opened: Conditional, *stops: str) -> str:
    """Passes over a branch, and says what ended it."""
    skipped: list[TexToken] = []
    depth = 0
    while (token := tex.input.next()) and token.text != STOP:
        skipped.append(token)
        if not is_command(token.text):
            continue
        meaning = guess(tex.meaning(token.text))
        name = meaning.name if isinstance(meaning, Primitive) else ""
        if not depth and name in (r"\fi", *stops):
            if name == r"\fi":
                tex.conditionals = [other for other in tex.conditionals if other is not opened]
            _note_inputs(tex, skipped)
            return name
        if isinstance(meaning, Primitive):
            depth += (meaning.kind == "conditional") - (name == r"\fi")
        elif [earlier.text for earlier in skipped[-2:-1]] != [r"\newif"]:
            depth += isinstance(meaning, Builtin) and vocabulary.may_be_conditional(meaning.text, tex.input.peek)
    error = tex.input.give_back([*skipped, token] if token else skipped, r"\fi")
    opened.doubt = Uncertainty(
        skipped[0].span if skipped else tex.input.last, f"a conditional {error}", r"Add its `\fi`."
    )
    raise error


def _note_inputs(tex: Interpreter, dead: list[TexToken]) -> None:
    for index, (text, span) in enumerate(dead):
        if text in (r"\input", r"\include", r"\subfile"):
            with suppress(TexError):
                tex.leave_out(spelt(input_of(dead[index + 1 : index + _LONGEST_PATH], span).argument()), span)


@primitive("else or fi", "expandable")
def _end_of_branch(tex: Interpreter, token: TexToken) -> None:
    if not tex.conditionals:
        raise TexError("ends a conditional that is not known")
    opened = tex.conditionals[-1]
    if opened.is_testing:
        tex.input.push([TexToken(r"\relax", token.span), token])
    elif token.text == r"\fi":
        tex.conditionals.pop()
    elif not opened.doubt:
        _skip(tex, opened)


def leave_doubtful_branch(tex: Interpreter, token: TexToken) -> bool:
    """For `\\expandafter\\@firstoftwo\\else ... \\fi{A}{B}`: the groups after the `\\fi` are the real branches."""
    opened = tex.conditionals[-1] if tex.conditionals else None
    if token.text not in (r"\else", r"\fi") or not opened or not opened.doubt:
        return False
    tex.input.push([token])
    _skip(tex, opened)
    branches = []
    while tex.input.peek() == "{":
        branches += tex.input.argument()
    in_doubt(tex, branches, opened.doubt)
    return True


def in_doubt(tex: Interpreter, tokens: list[TexToken], doubt: Uncertainty) -> None:
    tex.conditionals.append(Conditional(tex.input.files[-1], tex.input.last, doubt))
    tex.doubts.append(doubt)
    tex.input.push([*tokens, *placed([r"\relax", r"\fi"], doubt.span)])


@primitive("unless", "expandable")
def _unless(tex: Interpreter, token: TexToken) -> None:
    test = tex.input.take_visible()
    meaning = tex.consult(test.text)
    if isinstance(meaning, Primitive) and meaning.kind == "conditional" and meaning.name != r"\ifcase":
        meaning.run(tex, TexToken(meaning.name, test.span), True)  # type: ignore[call-arg]
    else:
        tex.input.push([test])


@primitive("ifcase", "conditional")
def _case(tex: Interpreter, token: TexToken) -> None:
    opened, number = _open(tex, token, lambda: counters.number(tex))
    while number and _skip(tex, opened, r"\or", r"\else") == r"\or":
        number -= 1


@conditional("iftrue iffalse")
def _constant(tex: Interpreter, token: TexToken) -> bool:
    return token.text == r"\iftrue"


@conditional("ifdim ifhmode ifvmode ifvoid ifhbox ifvbox ifeof iffontchar @ifunknown")
def _unknown(tex: Interpreter, token: TexToken) -> None:
    return None


@conditional("ifmmode")
def _in_math(tex: Interpreter, token: TexToken) -> bool:
    return tex.group.is_math


@conditional("ifinner")
def _is_inner(tex: Interpreter, token: TexToken) -> bool | None:
    """In a formula it only chooses sizes."""
    return not tex.group.formula.is_display if tex.group.formula else None


@conditional("ifdefined")
def _defined(tex: Interpreter, token: TexToken) -> bool | None:
    return is_defined(tex, tex.input.take().text)


@conditional("ifcsname")
def _name_defined(tex: Interpreter, token: TexToken) -> bool | None:
    return is_defined(tex, "\\" + spelt(tex.expanded(tex.input.until(r"\endcsname", opener=r"\csname"))))


def is_defined(tex: Interpreter, name: str) -> bool | None:
    tex.consult(name)
    return vocabulary.is_defined(name, tex.meanings, tex.packages, [file.text for file in tex.input.files])


@conditional("ifx")
def _same_meaning(tex: Interpreter, token: TexToken) -> bool | None:
    names = tex.input.take().text, tex.input.take().text
    first, second = map(tex.consult, names)
    if first == second:
        return True
    if isinstance(first, Macro) and isinstance(second, Macro):
        # Whether `\newcommand` makes a long macro depends on the release of LaTeX.
        return None if replace(first, is_long=second.is_long) == second else False
    if _is_character(first) or _is_character(second):
        return False
    defined = [is_defined(tex, name) for name in names]
    if None in defined or (all(defined) and isinstance(first, Builtin) and isinstance(second, Builtin)):
        return None
    is_made = r"\relax" in names and not all(defined)
    return None if is_made else not any(defined)  # `\csname` makes an undefined name mean `\relax`


def _is_character(meaning: Meaning) -> bool:
    return isinstance(meaning, Builtin) and not is_command(meaning.text)


@conditional("if")
def _same_character(tex: Interpreter, token: TexToken) -> bool | None:
    first, second = (guess(tex.meaning(tex.next_expanded().text)) for _ in range(2))
    if any(isinstance(one, Builtin) and is_command(one.text) for one in (first, second)):
        return None  # it may be a macro
    return first == second or not (_is_character(first) or _is_character(second))


@conditional("ifcat")
def _same_category(tex: Interpreter, token: TexToken) -> bool | None:
    """Macros ask this to tell a Latin letter from a Greek one."""
    kinds: list[str | None] = []
    for _ in range(2):
        text = tex.next_expanded().text
        is_held = text == r"\noexpand"
        meaning = guess(tex.meaning(tex.input.take().text if is_held else text))
        if isinstance(meaning, Builtin) and not is_command(meaning.text):
            kinds.append(
                "letter" if meaning.text.isalpha() else meaning.text if meaning.text in "{}$&#^_ " else "other"
            )
        else:
            kinds.append("command" if is_held or not isinstance(meaning, Builtin) else None)
    return None if None in kinds else kinds[0] == kinds[1]


@conditional("ifnum")
def _compare(tex: Interpreter, token: TexToken) -> bool | None:
    if (left := counters.number(tex)) is None:
        return None
    while (sign := tex.next_expanded().text) == " ":
        pass
    right = counters.number(tex)
    return None if right is None or sign not in _ORDERS else _ORDERS[sign](left, right)


@conditional("ifodd")
def _odd(tex: Interpreter, token: TexToken) -> bool | None:
    number = counters.number(tex)
    return None if number is None else number % 2 == 1


# Those that take their branches as arguments


def choice(names: str) -> Callable[[Test], Test]:
    """A name that ends in `TF` also has the forms with one branch."""

    def enter(test: Test) -> Test:
        def run(tex: Interpreter, token: TexToken) -> None:
            outcome = test(tex, token)
            has_yes = token.text.endswith("TF") or not token.text.endswith("F")
            yes = tex.input.argument() if has_yes else []
            no = [] if token.text.endswith("T") else tex.input.argument()
            if outcome is None or tex.firm_doubt():
                in_doubt(tex, [*yes, TexToken(r"\relax", token.span), *no], _doubt(tex, token))
            else:
                _note_inputs(tex, no if outcome else yes)
                tex.input.push(yes if outcome else no)

        stems = [name.removesuffix("TF") for name in names.split() if name.endswith("TF")]
        primitive(" ".join([names, *(stem + end for stem in stems for end in "TF")]), "expandable")(run)
        return test

    return enter


@choice("IfBooleanTF")
def _boolean(tex: Interpreter, token: TexToken) -> bool | None:
    return {r"\BooleanTrue": True, r"\BooleanFalse": False}.get(spelt(tex.input.argument()))


@choice("IfNoValueTF IfValueTF")
def _no_value(tex: Interpreter, token: TexToken) -> bool:
    return (spelt(tex.input.argument()) == NO_VALUE) == ("No" in token.text)


@choice("ifblank IfBlankTF ifstrempty")
def _blank(tex: Interpreter, token: TexToken) -> bool:
    tokens = tex.input.argument()
    return not (tokens if token.text == r"\ifstrempty" else spelt(tokens))


@choice("ifstrequal")
def _same_text(tex: Interpreter, token: TexToken) -> bool:
    return [text for text, _ in tex.input.argument()] == [text for text, _ in tex.input.argument()]


@choice("IfStrEq")
def _same_expansion(tex: Interpreter, token: TexToken) -> bool | None:
    return _expand_alike(tex, tex.input)


def _expand_alike(tex: Interpreter, source: Input) -> bool | None:
    first, second = ([text for text, _ in tex.expanded(source.argument())] for _ in range(2))
    return None if any(text.startswith(vocabulary.COMPUTED) for text in (*first, *second)) else first == second


@choice("ifbool iftoggle")
def _switch(tex: Interpreter, token: TexToken) -> bool | None:
    meaning = tex.consult((r"\iftoggle@" if token.text == r"\iftoggle" else r"\if") + tex.name())
    return {r"\iftrue": True, r"\iffalse": False}.get(meaning.name) if isinstance(meaning, Primitive) else None


@choice("ifdef ifcsdef")
def _has_definition(tex: Interpreter, token: TexToken) -> bool | None:
    return is_defined(tex, spelt(tex.input.argument()) if token.text == r"\ifdef" else f"\\{tex.name()}")


@choice("@ifundefined ifundef ifcsundef")
def _undefined(tex: Interpreter, token: TexToken) -> bool | None:
    name = spelt(tex.input.argument()) if token.text == r"\ifundef" else f"\\{tex.name()}"
    free = is_free(tex, name)
    # A class that wraps `\begin` looks for a hook of its own, which no other package would have set.
    return True if free is None and "@" in name and token.span.text.startswith((r"\begin", r"\end")) else free


def is_free(tex: Interpreter, name: str) -> bool | None:
    """Whether it is undefined in LaTeX's sense, which includes meaning `\\relax`."""
    defined, meaning = is_defined(tex, name), guess(tex.meaning(name))
    return None if defined is None else not defined or (isinstance(meaning, Primitive) and meaning.name == r"\relax")


@choice("@ifpackageloaded @ifclassloaded IfPackageLoadedTF IfClassLoadedTF")
def _loaded(tex: Interpreter, token: TexToken) -> bool | None:
    ending = ".cls" if "lass" in token.text else ".sty"
    if tex.name() + ending in tex.packages:
        return True
    unread = [name for name, is_read in tex.packages.items() if not is_read and name not in vocabulary.CLASSES]
    return None if any(ending == ".sty" or name.endswith(ending) for name in unread) else False


@choice("ifthenelse")
def _if_then_else(tex: Interpreter, token: TexToken) -> bool | None:
    """One test, perhaps negated. Those joined by `\\and` or `\\or` are not followed."""
    test = input_of(tex.input.argument(), token.span)
    is_negated = test.skip(r"\not") or test.skip(r"\NOT")
    outcome: bool | None = None
    if test.skip(r"\boolean"):
        tex.input.push([*placed("{", token.span), *test.argument(), *placed("}", token.span)])
        outcome = _switch(tex, token)
    elif test.skip(r"\isundefined"):
        outcome = is_free(tex, spelt(test.argument()))
    elif test.skip(r"\isempty"):
        outcome = not test.argument()
    elif test.skip(r"\equal"):
        outcome = _expand_alike(tex, test)
    elif r"\or" not in (text for text, _ in test.pending):
        written = spelt(tex.expanded(test.pending[::-1])).replace(" ", "")
        test.pending.clear()
        for sign, order in _ORDERS.items():
            with suppress(ValueError):
                outcome = order(*map(int, written.partition(sign)[::2]))
    return None if outcome is None or test.peek() else outcome != is_negated


@primitive("in@")
def _occurs(tex: Interpreter, token: TexToken) -> None:
    """Whether the first argument occurs in the second, outside braces."""
    wanted, text = tex.input.argument(), input_of(tex.input.argument(), token.span)
    outcome = r"\iftrue"
    try:
        text.until(*(part.text for part in wanted or [token]))
    except TexError:
        outcome = r"\iffalse"
    tex.assign(r"\ifin@", tex.meaning(outcome))
