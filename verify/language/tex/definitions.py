"""The commands that define commands and environments."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import replace
from typing import Literal

from verify.language.errors import quoted
from verify.language.source import Span
from verify.language.tex import vocabulary
from verify.language.tex.conditionals import is_free
from verify.language.tex.document import TexToken, Uncertainty, latex_of
from verify.language.tex.interpreter import Interpreter
from verify.language.tex.meanings import (
    NO_VALUE,
    Builtin,
    Doubtful,
    Macro,
    Meaning,
    Parameter,
    Primitives,
    TheoremEnvironment,
    body_of,
    guess,
)
from verify.language.tex.tokens import MARK, Input, TexError, input_of, is_command, placed, spelt, unbraced

primitive = Primitives()
_PLAIN, _BRACKETS = Parameter("plain"), ("[", "]")
_RESPACING = (r"\mathopen", r"\mathclose", r"\bgroup", r"\egroup", r"\aftergroup", "{", "}", " ")
_ALPHABETS: dict[str, tuple[str | int, ...]] = {
    "OMS/cmsy/m/n": (r"\mathcal", "{", 0, "}"),
    "OMS/cmsy/b/n": (r"\boldsymbol", "{", r"\mathcal", "{", 0, "}", "}"),
    **dict.fromkeys(("bbold", "U/bbold/m/n", "U/dsrom/m/n", "U/bbm/m/n"), (r"\mathbb", "{", 0, "}")),
}


def _texts(tokens: Sequence[TexToken]) -> tuple[str, ...]:
    return tuple(text for text, _ in tokens if text != MARK)


def _not_understood(name: str, span: Span) -> Meaning:
    cause = f"the definition of {quoted(name)} is not understood"
    return Doubtful((Builtin(name),), Uncertainty(span, cause, r"Define it with \newcommand."))


def _macro(name: str, span: Span, parameters: Sequence[Parameter] | None, body: Sequence[TexToken]) -> Meaning:
    if parameters is None:
        return _not_understood(name, span)
    try:
        arity = sum(parameter.kind not in ("prefix", "size") for parameter in parameters)
        return Macro(body_of(body, arity), tuple(parameters), is_long=True)
    except TexError:
        return _not_understood(name, span)


def _target(tex: Interpreter) -> str:
    """The command that is being defined."""
    tex.input.skip("*")
    tokens = [token for token in tex.input.argument() if token.text != " "]
    if tokens and tokens[0].text == r"\csname":
        return "\\" + spelt(tex.expanded(tokens[1:-1]))
    if len(tokens) != 1:
        raise TexError("is not given one command to define")
    return tokens[0].text


def _only_respaces(tex: Interpreter, name: str, meaning: Meaning) -> bool:
    """The well-known repair of the space around `\\left` and `\\right`, whose group spans both."""
    if name not in (r"\left", r"\right") or not isinstance(meaning, Macro) or meaning.parameters:
        return False
    rest = [str(text) for text in meaning.body if text not in _RESPACING]
    return len(rest) == 1 and tex.meaning(rest[0]) == tex.meaning(name)


def _declare(tex: Interpreter, token: TexToken, name: str, meaning: Meaning) -> None:
    """Defines it, with the regard that the defining command has for an earlier definition."""
    old, how = tex.meaning(name), token.text.lower()
    if _only_respaces(tex, name, meaning):
        return
    if how.startswith(r"\provide"):
        if isinstance(old, Doubtful) and isinstance(guess(old), Builtin):
            tex.assign(name, Doubtful((meaning,), old.doubt))
        if is_free(tex, name) is False or (name not in tex.meanings and vocabulary.is_standard(name)):
            tex.doubts.clear()
            return
    elif how.startswith(r"\new") and isinstance(old, Macro) and old.is_long and old != meaning:
        cause = f"{quoted(name)} is defined twice, which LaTeX refuses"
        doubt = Uncertainty(token.span, cause, r"Use \renewcommand, or remove one definition.", is_remote=True)
        meaning = Doubtful((old,), doubt)  # run past the error, as online editors do, it keeps the first
    tex.define(name, meaning, token.span)


@primitive("global long outer protected")
def _prefix(tex: Interpreter, token: TexToken) -> None:
    while (following := tex.next_expanded()).text == " ":
        pass
    tex.input.push([following])
    tex.prefixes.add(token.text)
    if not vocabulary.may_define(following.text) and following.text not in primitive:
        tex.prefixes.clear()


@primitive("def gdef edef xdef protected@edef protected@xdef")
def _def(tex: Interpreter, token: TexToken) -> None:
    name = tex.input.take_visible().text
    parameters: list[Parameter] | None = _parameter_text(_texts(tex.input.until("{")))
    body = tex.input.until("}")
    if token.text.endswith(("edef", "xdef")):
        try:
            body = tex.expanded(body)
        except TexError:
            parameters = None
        if any(text == name or text.startswith(vocabulary.COMPUTED) for text, _ in body):
            parameters = None
    meaning = _macro(name, token.span, parameters, body)
    if isinstance(meaning, Macro):
        meaning = replace(meaning, is_long=r"\long" in tex.prefixes, is_protected=r"\protected" in tex.prefixes)
    tex.define(name, meaning, token.span, is_global=token.text.endswith(("gdef", "xdef")))


def _parameter_text(texts: Sequence[str]) -> list[Parameter]:
    runs: list[list[str]] = [[]]
    rest = iter(texts)
    for text in rest:
        if text != "#":
            runs[-1].append(text)
        elif next(rest, None):
            runs.append([])
        else:
            runs[-1].append("{")
    prefix = [Parameter("prefix", tuple(runs[0]))] if runs[0] else []
    return [*prefix, *(Parameter("delimited", tuple(run)) if run else _PLAIN for run in runs[1:])]


@primitive("let")
def _let(tex: Interpreter, token: TexToken) -> None:
    name, original = tex.input.take_visible().text, tex.input.take_visible()
    if original.text == "=" and (original := tex.input.take()).text == " ":
        original = tex.input.take()
    tex.define(name, tex.meaning(original.text), token.span)


@primitive("NewCommandCopy RenewCommandCopy DeclareCommandCopy LetLtxMacro")
def _copy(tex: Interpreter, token: TexToken) -> None:
    tex.define(_target(tex), tex.meaning(_target(tex)), token.span)


@primitive("futurelet chardef mathchardef read DeclareMathSymbol DeclareMathDelimiter DeclareMathAccent")
def _unfollowed(tex: Interpreter, token: TexToken) -> None:
    name = _target(tex)
    if name in tex.meanings or not is_command(name) or vocabulary.is_standard(name):
        tex.define(name, _not_understood(name, token.span), token.span)


@primitive("DeclareMathAlphabet DeclareSymbolFontAlphabet")
def _alphabet(tex: Interpreter, token: TexToken) -> None:
    """A standard alphabet stays itself in any font. A new one is read as the standard one that it looks like."""
    name = _target(tex)
    font = "/".join(spelt(tex.input.argument()) for _ in range(4 if "Math" in token.text else 1))
    if name in tex.meanings or not vocabulary.is_plain(name):
        meaning = Macro(_ALPHABETS[font], (_PLAIN,)) if font in _ALPHABETS else _not_understood(name, token.span)
        tex.define(name, meaning, token.span)


@primitive("newlength newdimen newskip newtoks newbox newsavebox")
def _register(tex: Interpreter, token: TexToken) -> None:
    register = r"\toks" if token.text == r"\newtoks" else r"\count"
    tex.define(_target(tex), Builtin(register), token.span, is_global=True)


@primitive("newif")
def _new_switch(tex: Interpreter, token: TexToken) -> None:
    name = _target(tex)
    for value in ("true", "false"):
        tex.assign(f"\\{name[3:]}{value}", Macro((r"\let", name, rf"\if{value}")))
    tex.define(name, tex.meaning(r"\iffalse"), token.span)


def _plain_parameters(tex: Interpreter) -> list[Parameter] | None:
    count = spelt(tex.expanded(tex.input.optional() or [])) or "0"
    return [_PLAIN] * int(count) if count in list("0123456789") else None


def _counted_parameters(tex: Interpreter) -> list[Parameter] | None:
    """As in `[2][default]`."""
    parameters, default = _plain_parameters(tex), tex.input.optional()
    if parameters and default is not None:
        parameters[0] = Parameter("optional", _BRACKETS, _texts(default))
    return parameters


@primitive("newcommand renewcommand providecommand DeclareRobustCommand newrobustcmd renewrobustcmd providerobustcmd")
def _new_command(tex: Interpreter, token: TexToken) -> None:
    name = _target(tex)
    meaning = _macro(name, token.span, _counted_parameters(tex), tex.input.argument())
    if isinstance(meaning, Macro):
        is_protected = "obust" in token.text or any(parameter != _PLAIN for parameter in meaning.parameters)
        meaning = replace(meaning, is_protected=is_protected)
    _declare(tex, token, name, meaning)


@primitive("newcommandx renewcommandx providecommandx")
def _new_command_with_defaults(tex: Interpreter, token: TexToken) -> None:
    """The package xargs: `[3][1=a, 3=b]` makes the first and the third argument optional."""
    name, parameters = _target(tex), _plain_parameters(tex)
    keys = input_of([*(tex.input.optional() or []), TexToken(",", token.span)], token.span)
    kind: Literal["optional", "filled"] = "optional"
    while parameters and keys.peek() not in ("", ","):
        first, *rest = entry = [keys.take_visible(), *keys.until(",")]
        if spelt(entry) == "usedefault":
            kind = "filled"
        elif spelt(entry) == r"addprefix=\global":
            tex.prefixes.add(r"\global")
        elif first.text in map(str, range(1, len(parameters) + 1)):
            parameters[int(first.text) - 1] = Parameter(kind, _BRACKETS, _texts(unbraced(rest[1:])))
        else:
            parameters = None
    _declare(tex, token, name, _macro(name, token.span, parameters, tex.input.argument()))


@primitive("newmathcommand renewmathcommand declaremathcommand")
def _math_command(tex: Interpreter, token: TexToken) -> None:
    """The package mathcommand: outside formulas the command keeps its meaning."""
    name = _target(tex)
    in_math, in_text = f"{name} in math", f"{name} in text"
    tex.define(in_math, _macro(name, token.span, _counted_parameters(tex), tex.input.argument()), token.span)
    tex.assign(in_text, tex.meaning(name))
    body = (r"\ifmmode", r"\expandafter", in_math, r"\else", r"\expandafter", in_text, r"\fi")
    tex.define(name, Macro(body, is_protected=True), token.span)


def _specified_parameters(specification: Input) -> list[Parameter] | None:
    """As in xparse's `s O{default} m`."""
    parameters = []
    while specification.peek():
        letter = specification.take_visible().text
        if letter in ("m", "b"):
            parameters.append(_PLAIN if letter == "m" else Parameter("body"))
        elif letter in ("s", "t"):
            parameters.append(Parameter("flag", ("*",) if letter == "s" else _texts(specification.argument())))
        elif letter == "e":
            signs = tuple(text for text in _texts(specification.argument()) if text != " ")
            parameters += [Parameter("script", (sign, *signs), (NO_VALUE,)) for sign in signs]
        elif letter in list("oOgGdDrR"):
            brackets: tuple[str, ...] | None = {"o": _BRACKETS, "g": ("{", "}")}.get(letter.lower())
            brackets = brackets or _texts([*specification.argument(), *specification.argument()])
            default = _texts(specification.argument()) if letter.isupper() else (NO_VALUE,)
            if "#" in default or len(brackets) != 2:
                return None
            parameters.append(Parameter("bracketed", brackets, default))
        elif letter != "+":
            return None
    return parameters


def _each_way(what: str) -> str:
    return " ".join(how + what for how in ("New", "Renew", "Provide", "Declare"))


@primitive(_each_way("DocumentCommand"))
@primitive(_each_way("ExpandableDocumentCommand"))
def _document_command(tex: Interpreter, token: TexToken) -> None:
    name, parameters = _target(tex), _specified_parameters(input_of(tex.input.argument(), token.span))
    meaning = _macro(name, token.span, parameters, tex.input.argument())
    if isinstance(meaning, Macro):
        meaning = replace(meaning, is_protected="Expandable" not in token.text)
    _declare(tex, token, name, meaning)


@primitive("DeclareMathOperator")
def _operator(tex: Interpreter, token: TexToken) -> None:
    name = _target(tex)
    tex.define(name, Macro((r"\operatorname", "{", *_texts(tex.input.argument()), "}"), is_protected=True), token.span)


@primitive("DeclarePairedDelimiter DeclarePairedDelimiterX DeclarePairedDelimiterXPP")
def _paired_delimiter(tex: Interpreter, token: TexToken) -> None:
    name, span, argument = _target(tex), token.span, tex.input.argument
    has_body, has_ends = "X" in token.text, token.text.endswith("PP")
    parameters = _counted_parameters(tex) if has_body else [_PLAIN]
    before = argument() if has_ends else []
    left, right = argument() or placed(".", span), argument() or placed(".", span)
    after = argument() if has_ends else []
    inside = [*placed([r"\begingroup"], span), *argument(), *placed([r"\endgroup"], span)] if has_body else None
    body = [*before, TexToken(r"\left", span), *left, *(inside or placed("#1", span))]
    body += [TexToken(r"\right", span), *right, *after]
    tex.define(name, _macro(name, span, None if parameters is None else [Parameter("size"), *parameters], body), span)


@primitive("newglossaryentry")
def _glossary_entry(tex: Interpreter, token: TexToken) -> None:
    """The package glossaries, in which theses keep their symbols: `\\gls` prints an entry's text, or else its name."""
    entry, fields = tex.name(), dict[str, tuple[str, ...]]()
    keys = input_of([*tex.input.argument(), TexToken(",", token.span)], token.span)
    while keys.peek():
        field = keys.until(",")
        if "=" in (texts := [text for text, _ in field]):
            key, value = field[: texts.index("=")], field[texts.index("=") + 1 :]
            fields[spelt(key)] = _texts(value)
    if printed := fields.get("text") or fields.get("name"):
        tex.define(rf"\gls {entry}", Macro(printed), token.span, is_global=True)
    if r"\gls" not in tex.meanings:
        tex.assign(r"\gls", tex.meaning(r"\@gls"), is_global=True)


@primitive("@gls")
def _glossary_use(tex: Interpreter, token: TexToken) -> None:
    tex.input.skip("*")
    tex.input.optional()
    entry = tex.name()
    is_known = rf"\gls {entry}" in tex.meanings
    tex.input.push(placed([rf"\gls {entry}"] if is_known else [r"\@builtin", r"\gls", "{", *entry, "}"], token.span))


def _local_definition(name: str, body: Sequence[TexToken], span: Span) -> list[TexToken]:
    return [*placed([r"\def", name, "{"], span), *body, TexToken("}", span)]


@primitive("newenvironment renewenvironment provideenvironment")
def _new_environment(tex: Interpreter, token: TexToken) -> None:
    tex.input.skip("*")
    name = tex.name()
    begin = _macro(name, token.span, _counted_parameters(tex), tex.input.argument())
    _declare_environment(tex, token, name, begin, tex.input.argument())


@primitive(_each_way("DocumentEnvironment"))
def _document_environment(tex: Interpreter, token: TexToken) -> None:
    name, parameters = tex.name(), _specified_parameters(input_of(tex.input.argument(), token.span))
    begin, end = tex.input.argument(), tex.input.argument()
    body = [*_local_definition(rf"\end{name}", end, token.span), *begin]  # the end may use the arguments too
    _declare_environment(tex, token, name, _macro(name, token.span, parameters, body), [])


@primitive("NewEnviron RenewEnviron")
def _environment_with_body(tex: Interpreter, token: TexToken) -> None:
    name, parameters = tex.name(), _counted_parameters(tex) or []
    code, end = tex.input.argument(), tex.input.optional() or []
    contents = placed(f"#{len(parameters) + 1}", token.span)
    if r"\expandafter" not in _texts(code):  # the contents are passed on as they are, with their places and marks
        code = [part for written in code for part in (contents if written.text == r"\BODY" else [written])]
    body = [*_local_definition(r"\BODY", contents, token.span), *code]
    _declare_environment(tex, token, name, _macro(name, token.span, [*parameters, Parameter("body")], body), end)


def _declare_environment(tex: Interpreter, token: TexToken, name: str, begin: Meaning, end: list[TexToken]) -> None:
    old = tex.meaning(f"\\{name}")
    _declare(tex, token, f"\\{name}", begin)
    if tex.meanings.get(f"\\{name}", old) is not old:
        tex.define(rf"\end{name}", _macro(name, token.span, [], end), token.span)


@primitive("newtheorem spnewtheorem newmdtheoremenv newsiamthm newsiamremark newtcbtheorem")
def _new_theorem(tex: Interpreter, token: TexToken) -> None:
    source = tex.input
    source.skip("*")
    source.optional()
    name = tex.name()
    source.optional()
    called = " ".join(re.sub(r"\\[a-zA-Z@]+|[{}]", "", latex_of(tex.expanded(source.argument()))).split())
    source.optional()
    if token.text in (r"\spnewtheorem", r"\newtcbtheorem"):
        source.argument(), source.argument()
    tex.assign(
        f"\\{name}", TheoremEnvironment(called or name.capitalize(), token.text == r"\newtcbtheorem"), is_global=True
    )


@primitive("declaretheorem")
def _declare_theorem(tex: Interpreter, token: TexToken) -> None:
    before, names, after = tex.input.optional() or [], tex.name(), tex.input.optional() or []
    given = re.search(r"\b(?:name|title|heading) *= *\{?([\w ]+)", spelt([*before, *after]))
    for name in map(str.strip, names.split(",")):
        tex.assign(f"\\{name}", TheoremEnvironment(given[1].strip() if given else name.capitalize()), is_global=True)
