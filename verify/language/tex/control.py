"""The commands that steer expansion and grouping."""

from __future__ import annotations

from verify.language.errors import quoted
from verify.language.tex.conditionals import leave_doubtful_branch
from verify.language.tex.counters import number
from verify.language.tex.document import Block, TexToken, Uncertainty
from verify.language.tex.interpreter import Interpreter
from verify.language.tex.meanings import Builtin, Primitives, guess
from verify.language.tex.tokens import MARK, TexError, placed, spelt
from verify.language.tex.vocabulary import is_defined, may_define

primitive = Primitives()
_CATEGORIES = {"\\": 0, "{": 1, "}": 2, "$": 3, "&": 4, "#": 6, "^": 7, "_": 8, "~": 13, "%": 14}


@primitive("relax protect noexpand ignorespaces ignorespacesafterend unskip leavevmode")
def _nothing(tex: Interpreter, token: TexToken) -> None:
    pass


@primitive("expandafter", "expandable")
def _expand_after(tex: Interpreter, token: TexToken) -> None:
    held, following = tex.input.take(), tex.input.take()
    if leave_doubtful_branch(tex, following):
        return
    if following.text == r"\csname":
        tex.input.push([TexToken(_made_name(tex, held if may_define(held.text) else None), following.span)])
    elif not tex.expand(following):
        tex.input.push([following])
    if doubt := tex.firm_doubt():
        tex.doubtful_uses.append((held.span, doubt))
    tex.input.push([held])


@primitive("csname", "expandable")
def _control_sequence(tex: Interpreter, token: TexToken) -> None:
    tex.input.push([TexToken(_made_name(tex), token.span)])


def _made_name(tex: Interpreter, definer: TexToken | None = None) -> str:
    name = "".join(part.text for part in tex.expanded(tex.input.until(r"\endcsname", opener=r"\csname")))
    known, has_command, _ = name.partition("\\")
    name = f"\\{name}"
    if has_command and definer:  # as with a counter in the name
        doubt = Uncertainty(definer.span, f"it is not known which macro is defined as {quoted(name)}")
        for macro in tex.own_macros():
            if macro.startswith(f"\\{known}"):
                tex.doubt_meaning(macro, doubt, is_global=True)
    if has_command or not known:
        raise TexError(f"makes a name that is not known, {quoted(name)}")
    if is_defined(name, tex.meanings, tex.packages, ()) is False:
        tex.assign(name, primitive[r"\relax"])
    return name


@primitive("string detokenize", "expandable")
def _characters(tex: Interpreter, token: TexToken) -> None:
    if token.text == r"\string":
        tokens = [tex.input.take()]
    else:
        tex.input.push([tex.next_expanded()])
        tokens = tex.input.argument()
    characters = "".join(text for text, _ in tokens if text != MARK)
    tex.input.push(placed(characters.translate(str.maketrans("{}$", "()S")), token.span))  # which lose their powers


@primitive("expanded", "expandable")
def _expanded(tex: Interpreter, token: TexToken) -> None:
    tex.input.push(tex.expanded(tex.input.argument()))


@primitive("@ifnextchar kernel@ifnextchar new@ifnextchar")
def _if_next(tex: Interpreter, token: TexToken) -> None:
    wanted, yes, no = tex.input.argument(), tex.input.argument(), tex.input.argument()
    if tex.input.peek():
        tex.input.push([tex.input.take_visible()])
    tex.input.push(yes if guess(tex.meaning(tex.input.peek())) == guess(tex.meaning(spelt(wanted))) else no)


@primitive("begingroup")
def _begin_group(tex: Interpreter, token: TexToken) -> None:
    tex.open(token.text, token.span)


@primitive("endgroup")
def _end_group(tex: Interpreter, token: TexToken) -> None:
    if not tex.close(r"\begingroup"):
        for name in list(tex.group.saved):
            tex.doubt_meaning(name, Uncertainty(token.span, r"this `\endgroup` closes no `\begingroup`"))


@primitive("aftergroup")
def _after_group(tex: Interpreter, token: TexToken) -> None:
    tex.group.after.append(tex.input.take())


@primitive("setbox")
def _set_box(tex: Interpreter, token: TexToken) -> None:
    """A box that is kept may be printed elsewhere, or never."""
    while not (part := tex.next_expanded()).text.endswith(("box", "copy", r"\vtop")):
        pass
    if part.text in (r"\hbox", r"\vbox", r"\vtop"):
        while tex.meaning(tex.next_expanded().text) != Builtin("{"):
            pass
        doubt = Uncertainty(token.span, r"it is not known where the box of this `\setbox` is printed")
        tex.doubts.append(doubt)
        tex.open("{", token.span, Block(token.span, token.text, doubt=doubt))


@primitive("makeatletter makeatother")
def _make_at(tex: Interpreter, token: TexToken) -> None:
    tex.input.at_is_letter = token.text == r"\makeatletter"


@primitive("catcode mathcode")
def _character_code(tex: Interpreter, token: TexToken) -> None:
    source = tex.input
    if source.skip("`"):
        character = source.take().text[-1]
        if character == "^" and source.skip("^"):  # a control character, as in `\^^M`
            source.take()
            return
    else:
        digits = ""
        while source.peek().isdecimal() and len(digits) < 3:
            digits += source.take_visible().text
        character = chr(int(digits or 0))
    source.skip("=")
    if character == "@":
        source.at_is_letter = source.skip("1") and source.skip("1")
    elif character.isprintable() and character != " " and not _keeps_category(tex, token, character):
        tex.doubt_meaning(
            character, Uncertainty(token.span, f"{quoted(token.text)} changes what {quoted(character)} means")
        )


def _keeps_category(tex: Interpreter, token: TexToken, character: str) -> bool:
    """Packages begin by making sure of the usual ones."""
    usual = _CATEGORIES.get(character, 11 if character.isalpha() else 12)
    return token.text == r"\catcode" and number(tex) == usual


@primitive("ExplSyntaxOn")
def _expl3(tex: Interpreter, token: TexToken) -> None:
    texts = []
    while (part := tex.input.next()) and part.text != r"\ExplSyntaxOff":
        texts.append(part.text)
    doubt = Uncertainty(token.span, "a definition in expl3 syntax is not understood", r"Define it with \newcommand.")
    tex.doubt_definitions_in(texts, doubt)


@primitive("@doubt")
def _doubt(tex: Interpreter, token: TexToken) -> None:
    """For the prelude."""
    tex.doubts.append(Uncertainty(token.span, " ".join(spelt(tex.input.argument()).split())))


@primitive("@builtin")
def _builtin(tex: Interpreter, token: TexToken) -> None:
    """For the prelude: the next command, as it is in LaTeX."""
    tex.typeset(tex.input.take())
