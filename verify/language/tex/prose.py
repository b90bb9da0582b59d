"""The commands that give text its structure. In a formula they are left for its reader."""

from __future__ import annotations

import unicodedata

from verify.language.tex import vocabulary
from verify.language.tex.document import HEADINGS, Block, Command, Label, Reference, Text, TexToken, Uncertainty
from verify.language.tex.interpreter import Interpreter
from verify.language.tex.meanings import Primitives
from verify.language.tex.tokens import spelt

primitive = Primitives()
_ACCENTS = dict(
    zip("`'^~=u.\"rHvc", "\u0300\u0301\u0302\u0303\u0304\u0306\u0307\u0308\u030a\u030b\u030c\u0327", strict=True)
)
# The arguments, none of them prose, that a command takes after a star: `o` is an optional one.
_SETTINGS = {
    "m": "vspace hspace vphantom hphantom phantom pagestyle thispagestyle pagenumbering bibliography bibliographystyle"
    " theoremstyle hypersetup graphicspath geometry tikzset usetikzlibrary pgfplotsset"
    " lstset index nocite typeout message NeedsTeXFormat cline markright linespread AtEndDocument uses lean proves",
    "om": "scalebox color textcolor colorbox captionsetup"
    " bibitem author date setlist addbibresource pagecolor lstinputlisting",
    "oom": "includegraphics",
    "mo": "ProvidesPackage ProvidesClass",
    "mm": "resizebox settowidth setlength addtolength markboth fontsize PackageWarning ClassWarning",
    "omm": "numberwithin rule",
    "mmm": "definecolor addcontentsline crefname Crefname PackageError ClassError",
    "o": "\\ linebreak pagebreak nopagebreak allowdisplaybreaks hyperref footnotemark",
}
_ARGUMENTS = {f"\\{name}": letters for letters, names in _SETTINGS.items() for name in names.split()}


def _doubt_kept_code(tex: Interpreter, token: TexToken) -> None:
    if token.text in (r"\title", r"\author", r"\date", r"\tikzset", r"\pgfplotsset"):
        cause = f"it is not known when the definition in `{token.text}` is made"
        tex.doubt_kept_code(Uncertainty(token.span, cause, "Move the definition out of it.", is_lasting=True))


@primitive(" ".join(_SETTINGS.values()), "structure")
def _setting(tex: Interpreter, token: TexToken) -> None:
    _doubt_kept_code(tex, token)
    tex.input.skip("*")
    for letter in _ARGUMENTS[token.text]:
        tex.input.optional() if letter == "o" else tex.input.argument()
    if token.text == "\\\\":
        tex.add(Command(token.span, token.text))
        if "tab" in tex.group.opener:
            tex.end_cell(token)


@primitive(" ".join([*HEADINGS, "title caption footnote footnotetext thanks marginpar"]), "structure")
def _block(tex: Interpreter, token: TexToken) -> None:
    source = tex.input
    source.skip("*")
    source.optional()
    _doubt_kept_code(tex, token)
    if not source.skip("{"):
        source.push([*source.argument(), TexToken("}", token.span)])
    tex.open("{", token.span, Block(token.span, token.text))


@primitive("item", "structure")
def _item(tex: Interpreter, token: TexToken) -> None:
    label = tex.input.optional() or []
    tex.open("{", token.span, Block(token.span, token.text))
    tex.input.push([*label, TexToken("}", token.span)])


@primitive("label", "structure")
def _label(tex: Interpreter, token: TexToken) -> None:
    tex.input.optional()
    tex.add(Label(token.span, tex.name()))


@primitive(" ".join(name[1:] for name in vocabulary.REFERENCES), "structure")
def _reference(tex: Interpreter, token: TexToken) -> None:
    tex.input.skip("*")
    tex.input.optional(), tex.input.optional()
    tex.add(Reference(token.span, token.text, tuple(map(str.strip, tex.name().split(",")))))


@primitive("href", "structure")
def _link(tex: Interpreter, token: TexToken) -> None:
    """An address may hold a `%`."""
    if tex.input.pending:
        tex.input.argument()
    else:
        tex.input.raw(r"\s*\{[^{}\n]*\}|")


@primitive(" ".join(_ACCENTS), "structure")
def _accent(tex: Interpreter, token: TexToken) -> None:
    letters = spelt(tex.input.argument()).lstrip("\\")
    if letters.isalpha():
        tex.typeset(TexToken(unicodedata.normalize("NFC", letters + _ACCENTS[token.text[1]]), token.span))


@primitive("% & # _ $ { }", "structure")
def _character(tex: Interpreter, token: TexToken) -> None:
    tex.add(Text(token.span, token.text[1]))
