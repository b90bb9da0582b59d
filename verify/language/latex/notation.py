"""The LaTeX that is understood, and why the rest is not."""

from __future__ import annotations

from verify.language.functions import FUNCTIONS


def _spellings(table: dict[str, str]) -> dict[str, str]:
    return {spelling: meaning for meaning, spellings in table.items() for spelling in spellings.split()}


# The one spelling that the later stages see.
SYNONYMS = _spellings({
    "<=": r"\le \leq \leqslant \leqq ≤ ⩽", ">=": r"\ge \geq \geqslant \geqq ≥ ⩾", "!=": r"\ne \neq ≠",
    "<": r"\lt", ">": r"\gt", "in": r"\in ∈", "not in": r"\notin ∉",
    "-": "− –", "*": r"\cdot \times \ast \star · × ⋅ ∗", "/": r"\div \slash ÷", "'": r"\prime ′ ’",
    ":": r"\colon \vcentcolon",
    "and": r"\land", "or": r"\lor", "not": r"\neg \lnot ¬", "implies": r"\implies \Rightarrow \Longrightarrow ⇒",
    "iff": r"\iff \Leftrightarrow \Longleftrightarrow ⇔", "forall": r"\forall ∀", "exists": r"\exists ∃",
    "...": r"\dots \ldots \cdots \dotsc \dotsb \hdots …", "oo": r"\infty ∞", "->": r"\to \rightarrow \longrightarrow →",
    "|": r"\vert", r"\|": r"\Vert \parallel ‖", r"\{": r"\lbrace", r"\}": r"\rbrace", "[": r"\lbrack", "]": r"\rbrack",
    "gap": r"\quad \qquad \hfill \enskip",
    "row": r"\\ \cr \newline", "thin": r"\, \; \: \> ~ \enspace \thinspace \medspace",
    r"\xrightarrow": r"\xleftarrow \xmapsto \xRightarrow",
    r"\frac": r"\dfrac \tfrac \cfrac \nicefrac \sfrac", r"\binom": r"\dbinom \tbinom", r"\top": r"\intercal",
    r"\hat": r"\widehat", r"\tilde": r"\widetilde", r"\bar": r"\overline \widebar", r"\check": r"\widecheck",
    r"\log": r"\ln",
    r"\mathbf": r"\boldsymbol \bm \vec \pmb \textbf", r"\mathbb": r"\mathbbm \mathds \Bbb", r"\mathcal": r"\mathscr",
    "reference": r"\ref \eqref \cref \Cref \autoref \hyperref \cite \citep \citet", r"\tag": r"\footnote \marginpar",
    r"\underbrace": r"\overbrace \underbracket \overbracket", r"\hspace": r"\mspace",
    r"\intertext": r"\shortintertext \noalign", r"\phantom": r"\hphantom", r"\kern": r"\mkern \mskip \hskip",
    r"\mathrm": r"\operatorname \mathsf \mathit \mathtt",
    r"\text": r"\textrm \textit \textup \textnormal \textsf \texttt \textsc \emph \mbox \hbox \fbox"
        r" \scalebox \resizebox \colorbox \makebox",
    r"\max": r"\sup", r"\min": r"\inf", r"\overset": r"\stackrel \underset",
    ":=": r"\coloneqq \triangleq \eqqcolon \Coloneqq \colonequals \coloneq \equalscolon", r"\Set": r"\set",
}) | {"\\ ": "thin", "\\\n": "thin"}  # fmt: skip

RELATIONS = {"<": "<", "<=": "<=", ">": ">", ">=": ">=", "=": "==", "!=": "!=", "in": "in", "not in": "not in"}
_INEXACT = r"""\approx \sim \simeq \lesssim \gtrsim \lessapprox \gtrapprox \ll \gg \asymp \propto \equiv \cong
    \doteq \prec \succ \preceq \succeq \preccurlyeq \succcurlyeq ≈ \eqsim \approxeq \varpropto \precsim \succsim
    \lneq \gneq \nleq \ngeq \nless \ngtr"""
_INCLUSIONS = r"\subset \subseteq \supset \supseteq \subsetneq \nsubseteq"
LINKS = frozenset([*RELATIONS, ":=", *_INEXACT.split(), *_INCLUSIONS.split()])  # all that can join a chain
ORDERS = ("<", "<=", ">", ">=")
QUALIFIERS = ("forall", "if")
CONNECTIVES = ("and", "or", "implies", "iff")
SCRIPTS = ("^", "_")
ACCENTS = (r"\hat", r"\tilde", r"\bar", r"\check", r"\underline", r"\breve", r"\grave", r"\acute", r"\mathring")
FONTS = (r"\mathbf", r"\mathcal", r"\mathbb", r"\mathfrak", r"\mathrm")
CALLED = {f"\\{name}": name for name, function in FUNCTIONS.items() if function.arity == 1}
del CALLED[r"\sqrt"], CALLED[r"\Gamma"]  # the one takes braces, and the other is a letter too
CALLED |= {r"\E": "E", r"\Pr": "P", r"\Var": "Var", r"\Cov": "Cov"}
BIG = {f"\\{name}": name for name in ("sum", "prod", "min", "max", "argmin", "argmax")}
SUPREMA = {r"\sup": "sup", r"\inf": "inf"}  # as they are written, since over a finite range they are `\max` and `\min`
UP_TO_CONSTANTS = (r"\lesssim", r"\gtrsim", r"\asymp")
BRACKETS = {"(": ")", "[": "]", r"\{": r"\}", r"\lfloor": r"\rfloor", r"\lceil": r"\rceil", r"\langle": r"\rangle"}
BARS = {r"\lvert": "|", r"\rvert": "|", r"\lVert": r"\|", r"\rVert": r"\|"}

SWITCHES = {r"\rm": r"\mathrm", r"\it": r"\mathit", r"\sf": r"\mathsf", r"\tt": r"\mathtt", r"\bf": r"\mathbf"}
SWITCHES[r"\cal"] = r"\mathcal"
BARE_FUNCTIONS = ("log", "ln", "exp", "sin", "cos", "tan", "min", "max")  # often typed without their backslash

_UNPRINTED = r"""\displaystyle \textstyle \scriptstyle \scriptscriptstyle \limits \nolimits \nonumber \notag
    \qedhere \qed
    \relax \strut \mathstrut \! \/ \- \protect \middle \big \Big \bigg \Bigg \bigm \Bigm \biggm \Biggm
    \mathop \mathrel \mathbin \mathord \mathopen \mathclose \mathclap \mathllap \mathrlap \boxed \lefteqn \hline
    \negthinspace \nobreak \allowbreak \xspace \ensuremath \hiderel \nonscript \mathinner \mathpunct \mathnormal
    \negmedspace \negthickspace \displaylimits \adjustlimits \cramped \shoveleft \shoveright \Aboxed \mathlarger \omit
    \mathsmaller \footnotemark \IEEEnonumber \IEEEyesnumber \IEEEyessubnumber \IEEEeqnarraynumspace \IEEEQEDhere
    \tiny \scriptsize \footnotesize \small \normalsize \large \Large \LARGE \huge \Huge \normalfont \selectfont
    \noindent \centering \smallskip \medskip \bigskip \nolinebreak \splitfrac \splitdfrac"""
UNPRINTED = frozenset(_UNPRINTED.split())
# The arguments, none of them printed, that a command takes first: `o` is an optional one.
SETTINGS = _spellings({
    "m": r"\label \vphantom \vspace", "om": r"\color \textcolor \colorbox", "mo": r"\scalebox",
    "mm": r"\resizebox \setlength \settowidth \fontsize", "oo": r"\makebox \mathmakebox",
    "o": r"\smash \smashoperator \displaybreak \allowdisplaybreaks \linebreak \pagebreak \MoveEqLeft",
})  # fmt: skip
TEXT_STYLES = (r"\scshape", r"\itshape", r"\upshape", r"\sffamily", r"\rmfamily", r"\ttfamily", r"\sc", r"\sl", r"\em")
BOLD = (r"\mathbf", r"\bf", r"\bfseries", r"\boldmath")
OPENING = (r"\left", r"\mleft", r"\bigl", r"\Bigl", r"\biggl", r"\Biggl")
CLOSING = (r"\right", r"\mright", r"\bigr", r"\Bigr", r"\biggr", r"\Biggr")
LAYOUTS = ("split", "aligned", "alignedat", "gathered", "multlined")

# The closed list of tokens that a reading may leave out. Some commands take their argument with them, as `\label` does.
MEANINGLESS = frozenset([
    " ", "thin", "gap", "row", "&", "{", "}", "$", ",", ";", ".", ":", *UNPRINTED, *SETTINGS, *OPENING,
    *CLOSING, *SWITCHES, r"\hspace", r"\phantom", r"\substack", r"\mathrm", r"\text", r"\begin", r"\end", r"\tag",
    r"\intertext", r"\overset", r"\underbrace", r"\kern", r"\raisebox", r"\vcenter", r"\eqno", *TEXT_STYLES,
])  # fmt: skip

PHRASES = _spellings({
    "forall": "for for_all for_every for_each for_any", "if": "if when whenever provided provided_that",
    "otherwise": "otherwise else", "and": "and", "or": "or", "as": "as", "implies": "implies",
    "iff": "iff if_and_only_if", ",": ",", ".": ".",
})  # fmt: skip

CAUSES = _spellings({
    "states no exact relation. Write the inequality with its constant, or a rate such as `f = O(g)`.": _INEXACT,
    "stands for two formulas. State each.": r"\pm \mp ±",
    "is calculus, which the language does not have. Name the quantity with `let`, as in ``let $\\nabla f(x)$: real``.":
        r"\iint \oint \partial \nabla \dot \ddot",
    "is a limit, which is read only as a whole conclusion, such as `\\lim_{n \\to \\infty} a_n = L`.":
        r"\lim \limsup \liminf -> oo",
    "is an operation on sets. Use `\\land`, `\\lor` or a condition instead.":
        r"\cup \cap \bigcup \bigcap \setminus " + _INCLUSIONS,
    "is a matrix or an array, which the language does not have. Name it with `let`.": "table",
    "is composition or an entrywise product, which the language does not have.": r"\circ \odot \otimes",
    "changes what it is put on. Write the formula that is meant.": r"\not \cancel \bcancel \xcancel \cancelto",
    "is conditioning, which belongs in the brackets of a mean or a probability, or else divisibility.": r"\mid",
    "leaves a pattern to be guessed. Write a `\\sum` or a `\\prod`.": "...",
    "makes a definition, which is not something to check. Put it in a `define` line.": ":=",
})  # fmt: skip
