"""What is known of LaTeX and its packages without reading them."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from functools import cache
from pathlib import Path

from verify.language.tex.document import Label, Reference, TexToken
from verify.language.tex.meanings import Builtin, Meaning, guess
from verify.language.tex.tokens import TexError, input_of, is_command, spelt


def _each(form: str, names: str) -> tuple[str, ...]:
    return tuple(map(form.format, names.split()))


def _commands(names: str) -> tuple[str, ...]:
    return _each(r"\{}", names)


CLASSES = ("article.cls", "report.cls", "book.cls")
# `standard.txt` lists all that these define.
_LISTED = {*CLASSES, *_each("{}.sty", "amsmath amssymb amsfonts amsthm mathtools")}
# A copy of one of these beside the paper is not read.
KNOWN_PACKAGES = _LISTED.union(
    _each("{}.sty", "algorithm algorithmic algorithmicx algpseudocode algorithm2e natbib fancyhdr hyperref cleveref"),
    _each("{}.sty", "comment environ etoolbox ifthen xparse physics subfiles import thmtools thm-restate url"),
    _each("{}.sty", "ntheorem lineno commath braket xstring xifthen forloop pgffor bm cancel"),
    _each("{}.sty", "amstext amsopn graphics graphicx epsfig color xcolor ifpdf mathpazo eucal varioref showkeys"),
    _each("{}.cls", "amsart amsbook amsproc"),
)
# A package with such a name is the author's own, so it is missing if it is not beside the paper.
OWN_PACKAGE = re.compile(
    r".*/.*|(?:my|math|.*[-_])?(?:macros?|notations?|commands|defs|definitions|preamble|shortcuts|style)\.sty", re.I
)
INSTALLED_INPUTS = ("glyphtounicode", "epsf", "xy", "xypic", "amssym", "amssym.def", "pdfcolor", "pictex")
PICTURES = (".tikz", ".pgf", ".pdf_tex", ".pdf_t", ".pstex_t", ".eps_tex", ".bbl")
# Besides headings and displays, these are what a class redefines without changing what a formula says.
LAYOUT = _commands(
    """tiny scriptsize footnotesize small normalsize large Large LARGE huge Huge normalfont rm bf it sf tt sc sl cal mit
    displaystyle textstyle text begin end newtheorem array endarray cases endcases split endsplit setcounter
    addtocounter stepcounter refstepcounter"""
)
OPERATORS = _commands("log ln lg exp Pr min max sup inf det")  # which papers do redefine
COMPUTED = _commands(
    "the number @alph @Alph arabic roman Roman alph Alph value jobname meaning today"
)  # how such names begin
TEXT_BOXES = _commands(
    "text textrm textit textbf textup textsf texttt textnormal mbox hbox fbox intertext shortintertext tag"
    " textsc emph footnote marginpar noalign"
)
REFERENCES = _commands(
    "ref eqref cref Cref autoref Autoref pageref nameref vref labelcref prettyref"
    " cite citep citet Citet citealp citealt citeauthor citeyear parencite textcite autocite"
)
# Commands of packages that print their arguments, if they have any.
_PRINTING = _commands(
    """State STATE Statex If IF ElsIf ELSIF Else ELSE EndIf ENDIF For FOR ForAll FORALL ForEach EndFor ENDFOR While
    WHILE EndWhile ENDWHILE Repeat REPEAT Until UNTIL Return RETURN Require REQUIRE Ensure ENSURE Comment COMMENT
    Function EndFunction Procedure EndProcedure KwIn KwOut KwData KwResult KwTo KwRet eIf uIf lIf ElseIf uElse tcp
    toprule midrule bottomrule multirow enquote say hl uline phantomsection FloatBarrier gls Gls glspl ac acs acl acp
    bm mathbbm mathds mathscr nicefrac sfrac mleft mright textcolor color lt gt argmin argmax"""
)
# Standard commands that may leave an argument out of print, or run it outside any group.
_HIDING = re.compile(
    r"\\(?:(?:If|Use|Expand|Add|At|Declare|New|Process|Run)[A-Z].*|s(?:ave)?box|loop|afterassignment"
    r"|every[a-z]+|write|toks|(?:upp|low)ercase|scantokens)"
)
_STATEMENTS = """theorem lemma proposition corollary definition assumption remark example claim conjecture fact
    observation condition hypothesis property problem exercise note question notation proof"""
_SHORT_NAMES = {"thm": "theorem", "lem": "lemma", "prop": "proposition", "cor": "corollary", "defn": "definition"}
# The environments that print their contents, by the number of their arguments.
_BY_ARITY = (
    """abstract itemize enumerate description center flushleft flushright quote quotation verse figure figure* table
    table* subequations dgroup dgroup* algorithm algorithm* algorithmic algorithm2e appendix appendices titlepage tiny
    scriptsize footnotesize small normalsize large Large em it bf sloppypar samepage trivlist framed mdframed leftbar
    shaded tcolorbox landscape widetext keywords restatable restatable* compactitem compactenum frame centering
    linenomath linenomath*""",
    "minipage tabular longtable subfigure multicols spacing thebibliography",
    "list tabularx tabular* wrapfigure adjustwidth",
)
ENVIRONMENTS = {name: arity for arity, names in enumerate(_BY_ARITY) for name in names.split()}
_DEFINER = re.compile(
    r"def$|let(?:cs)?$|^\\(?:re)?new|^\\provide|^\\declare|command|cmd|macro|(?:app|pre)to$|^\\undef", re.I
)
_OWN_DEFINITION = r"\\(?:[gex]?def|let|newcommand|providecommand|newif)\W{0,3}%s(?![a-zA-Z])"


@cache
def _standard() -> tuple[frozenset[str], frozenset[str]]:
    """The commands of LaTeX with its class `article`, and those that other classes and the AMS packages add."""
    _, kernel, added = Path(__file__).with_name("standard.txt").read_text(encoding="utf-8").split("\n\n")
    return frozenset(_commands(kernel)), frozenset(_commands(added))


def is_standard(name: str) -> bool:
    return any(name in names for names in _standard())


def is_plain(name: str) -> bool:
    """Whether the command is known to leave the text after it in print."""
    is_symbol = len(name) == 2 and not name[1].isalpha()
    return is_symbol or name in _PRINTING or (is_standard(name) and not _HIDING.fullmatch(name))


def is_defined(
    name: str, meanings: Mapping[str, Meaning], packages: Mapping[str, bool], texts: Sequence[str]
) -> bool | None:
    """None if a package may define it. One that the texts define, even in a comment, is taken to be their own."""
    meaning = guess(meanings.get(name) or Builtin(name))
    if not isinstance(meaning, Builtin) or not is_command(meaning.text) or meaning.text in _standard()[0]:
        return True
    name = meaning.text
    if is_standard(name):
        return None
    is_all_known = bool(packages) and all(is_read or package in _LISTED for package, is_read in packages.items())
    if (is_all_known and "@" not in name) or "undefined" in name.lower() or name.startswith(r"\toggle@"):
        return False
    return False if any(re.search(_OWN_DEFINITION % re.escape(name), text) for text in texts) else None


def may_be_conditional(name: str, following: Callable[[], str]) -> bool:
    """For an unknown command. One that is given an argument in braces takes its branches that way too."""
    return name.startswith(r"\if") and name != r"\iff" and following() != "{"


def may_define(name: str) -> bool:
    return bool(_DEFINER.search(name)) and name not in (r"\newline", r"\newpage", r"\bullet")


def may_keep_code(name: str) -> bool:
    """As hooks and lists of keys do."""
    return bool(re.search(r"(?i:key)|Hook|Environment$|^\\every|(?:to|patch)cmd$|(?:app|pre)to$", name))


def defined_in(texts: Sequence[str]) -> Iterator[str]:
    """The commands that this code seems to define, also in expl3 syntax or by a key, and the switches that it sets."""
    yield from re.findall(r"\.(?:e?store in|get) *= *\{?(\\[a-zA-Z@]+)", "".join(texts))
    is_awaited = False
    for text in filter(is_command, texts):
        if is_awaited:
            yield text
        elif text.endswith(("true", "false")):
            yield r"\if" + re.sub("true$|false$", "", text[1:])
        is_awaited = not is_awaited and (text == r"\cs" or may_define(text))


def statement_called(environment: str) -> str:
    """For an environment that a class may have declared, going by its name."""
    name = environment.rstrip("*").lower()
    name = "proof" if "proof" in name else _SHORT_NAMES.get(name, name)
    return name.capitalize() if name in _STATEMENTS.split() else ""


def labels_and_references(tokens: Sequence[TexToken]) -> tuple[list[Label], list[Reference]]:
    """Those of a formula."""
    labels, references = [], []
    for index, (text, span) in enumerate(tokens):
        if text == r"\label" or text in REFERENCES:
            rest = input_of(tokens[index + 1 : index + 200], span)
            with suppress(TexError):
                rest.skip("*"), rest.optional()
                key = spelt(rest.argument())
                if text == r"\label":
                    labels.append(Label(span, key))
                else:
                    references.append(Reference(span, text, tuple(map(str.strip, key.split(",")))))
    return labels, references
