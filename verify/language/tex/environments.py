"""`\\begin` and `\\end`, and the environments that hold formulas or are not read as TeX."""

from __future__ import annotations

import re

from verify.language.errors import quoted
from verify.language.source import Span
from verify.language.tex import vocabulary
from verify.language.tex.document import Block, Label, Reference, TexToken, Uncertainty
from verify.language.tex.interpreter import Interpreter
from verify.language.tex.meanings import Builtin, Macro, Primitive, Primitives, TheoremEnvironment, guess
from verify.language.tex.tokens import TexError, placed, spelt

primitive = Primitives()
_DISPLAYS = "equation align alignat xalignat flalign gather multline eqnarray displaymath dmath IEEEeqnarray empheq"
_INPUT = re.compile(r"%.*|\\(?:input|include|subfile)\s*\{([^{}]+)\}")
_STARRED = " ".join(f"{name} {name}*" for name in _DISPLAYS.split())


def _braced(command: str, name: str, token: TexToken) -> list[TexToken]:
    return placed([command, "{", *name, "}"], token.span)


@primitive("begin")
def _begin(tex: Interpreter, token: TexToken) -> None:
    name, span = tex.name(), token.span
    if name == "document":
        _begin_document(tex, token)
        return
    span = span.to(tex.input.last) if tex.input.last.source is span.source else span
    command, opener = f"\\{name}", rf"\begin{{{name}}}"
    meaning = guess(tex.meaning(command))
    is_builtin = meaning == Builtin(command) or (isinstance(meaning, Primitive) and meaning.kind == "structure")
    if formula := tex.group.formula:
        tex.open(opener, span)
        if is_builtin:
            tex.consult(command)
            formula.tokens += _braced(r"\begin", name, token)
    elif isinstance(meaning, Primitive) and meaning.kind == "display":
        tex.open(opener, span)
    else:
        tex.open(opener, span, block := Block(span, name, called=vocabulary.statement_called(name)))
        if is_builtin or isinstance(meaning, TheoremEnvironment):
            tex.consult(command)
            _heading(tex, block, meaning if isinstance(meaning, TheoremEnvironment) else None)
            return
    if not is_builtin:
        tex.input.push([TexToken(command, span)])


def _heading(tex: Interpreter, block: Block, theorem: TheoremEnvironment | None) -> None:
    """Takes the arguments of an environment that the paper gives no code for."""
    source = tex.input
    if not theorem and not block.called and block.name not in vocabulary.ENVIRONMENTS:
        cause = f"it is not known what the environment {quoted(block.name)} does with its contents"
        block.doubt = tex.group.doubt = Uncertainty(
            block.span, cause, "Define it in the paper, or put the claim inside it."
        )
    title = source.optional()
    if block.name in ("restatable", "restatable*"):
        block.name = tex.name()
        restated = guess(tex.meaning(f"\\{block.name}"))
        block.called = (
            restated.called if isinstance(restated, TheoremEnvironment) else vocabulary.statement_called(block.name)
        )
        command = tex.name()
        tex.add(Label(block.span, f"restated:{command}"))
        tex.assign(f"\\{command}", Macro((r"\@restated", "{", *f"restated:{command}", "}")), is_global=True)
    elif theorem:
        block.called = theorem.called
        if theorem.titled_in_braces:
            title = source.argument()
            tex.add(Label(block.span, tex.name()))
    for _ in range(vocabulary.ENVIRONMENTS.get(block.name, 0)):
        source.argument()
    if title and (block.called or block.doubt):
        tex.open("{", block.span).items = block.title
        source.push([*title, TexToken("}", block.span)])


@primitive("@restated")
def _restated(tex: Interpreter, token: TexToken) -> None:
    tex.add(Reference(token.span, r"\restated", (tex.name(),)))
    tex.input.skip("*")


def _begin_document(tex: Interpreter, token: TexToken) -> None:
    if tex.in_document:
        return
    tex.in_preamble, tex.in_document = False, True
    tex.input.push([*tex.hooks.get(r"\AtBeginDocument", []), TexToken(r"\@document", token.span)])


@primitive("@document")
def _document(tex: Interpreter, token: TexToken) -> None:
    tex.add(block := Block(token.span, "document"))
    tex.group.items = block.items
    tex.preamble_meanings = dict(tex.meanings)


def _note_later_inputs(tex: Interpreter) -> None:
    """Authors end the document early to submit it without its appendix."""
    file = tex.input.files[-1]
    for found in _INPUT.finditer(file.text, file.position, file.end):
        if found[1]:
            tex.leave_out(found[1], Span(file.source, *found.span()))


def _stop(tex: Interpreter) -> None:
    tex.input.pending.clear()
    for file in reversed(tex.input.files):
        file.end = file.position
        if file.is_subfile:
            return
        file.after.clear()


@primitive("end")
def _end(tex: Interpreter, token: TexToken) -> None:
    name = tex.name()
    if name == "document":
        if doubt := tex.doubt_at(token.span):
            tex.doubt_rest_of_file(doubt)
        else:
            _note_later_inputs(tex)
            _stop(tex)
        return
    tex.input.push(_braced(r"\@close", name, token))
    ending = guess(tex.meaning(rf"\end{name}"))
    if isinstance(ending, Macro | Primitive):
        tex.input.push([TexToken(rf"\end{name}", token.span)])
    elif tex.group.formula and not isinstance(guess(tex.meaning(f"\\{name}")), Macro):
        tex.group.formula.tokens += _braced(r"\end", name, token)


@primitive("@close")
def _close(tex: Interpreter, token: TexToken) -> None:
    name = spelt(tex.input.argument())
    if not tex.close(rf"\begin{{{name}}}"):
        tex.doubts.append(Uncertainty(token.span, f"the environment {quoted(name)} ends here, but was not begun"))


# Formulas


@primitive(f"[ ( math {_STARRED}", "display")
def _begin_formula(tex: Interpreter, token: TexToken) -> None:
    name, source = token.text[1:], tex.input
    options = spelt(source.optional() or []) if name.startswith(("dmath", "IEEE", "empheq")) else ""
    if name.startswith(("alignat", "xalignat", "IEEE", "empheq")):
        source.argument()
    tex.open_formula({"[": r"\[", "(": "$", "math": "$"}.get(name, name), token.span)
    if re.search(r"\b(left|right) *=", options):
        tex.doubts.append(Uncertainty(token.span, "a part of this formula is in the options of its environment"))
    if label := re.search(r"\blabel *= *\{?([^,{}]+)", options):
        source.push(_braced(r"\label", label[1], token))


@primitive(" ".join(["] ) endmath @endformula", *(f"end{name}" for name in _STARRED.split())]), "display")
def _end_formula(tex: Interpreter, token: TexToken) -> None:
    tex.close_formula(token.span)


@primitive("ensuremath")
def _ensure_math(tex: Interpreter, token: TexToken) -> None:
    tokens = tex.input.argument()
    if not tex.group.is_math:
        tex.open_formula("$", token.span)
        tokens.append(TexToken("$", token.span))
    tex.input.push(tokens)


# What is not read as TeX


@primitive(
    "verbatim verbatim* Verbatim BVerbatim lstlisting minted alltt pycode pyblock comment filecontents filecontents*"
)
def _verbatim(tex: Interpreter, token: TexToken) -> None:
    source = tex.input
    opener = next((group.opener for group in reversed(tex.groups) if group.opener.startswith(r"\begin{")), "")
    if token.span.text == token.text:  # written as a command, it is one of some package
        tex.unknown_command(token)
        return
    ending = re.escape(opener.removeprefix(r"\begin"))
    if any(text == r"\end" for text, _ in source.pending):
        source.environment_body()
    elif passed := source.raw(rf"(?=\\end\s*{ending})"):
        if token.text != r"\comment":
            tex.paper.verbatim.append(passed)
    else:
        raise TexError("is never closed")


@primitive("excludecomment excludeversion lstnewenvironment DefineVerbatimEnvironment")
def _new_verbatim(tex: Interpreter, token: TexToken) -> None:
    name = tex.name()
    if not token.text.startswith(r"\exclude"):
        tex.input.optional(), tex.input.optional(), tex.input.argument(), tex.input.argument()
    tex.define(f"\\{name}", primitive[r"\comment" if token.text.startswith(r"\exclude") else r"\verbatim"], token.span)
    tex.assign(rf"\end{name}", Macro())


@primitive("includecomment includeversion")
def _include_comment(tex: Interpreter, token: TexToken) -> None:
    tex.define(f"\\{tex.name()}", primitive[r"\@included"], token.span)


@primitive("@included")
def _included(tex: Interpreter, token: TexToken) -> None:
    tex.group.doubt = Uncertainty(token.span, "it is not known whether a definition outlasts this environment")


@primitive("verb lstinline mintinline url path nolinkurl")
def _inline_verbatim(tex: Interpreter, token: TexToken) -> None:
    source = tex.input
    if token.text == r"\mintinline":
        source.optional(), source.argument()
    if source.pending:
        if source.peek() == "{":
            source.argument()
    else:
        braced = "" if token.text == r"\verb" else r"(?:\[[^]\n]*\])?\{(?:[^{}\n]|\{[^{}\n]*\})*\}|"
        source.raw(rf"\*?(?:{braced}(\S).*?\1|)")
    if tex.group.formula:
        raise TexError("is not understood in a formula")
