"""What the prose of a whole paper shows: which named properties it deals in, and with which constants."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from verify.language.source import Node, Span
from verify.language.tex.document import Formula, Paper, Text, walk

# A property is offered as a condition only to a paper that has one of its words. The last two change what a sign means.
_TOPICS = {
    "symmetric": r"(?<!skew )(?<!anti )\bsymmetric|hermitian|definite\b|self adjoint|covariance matri|hessian",
    "orthogonal": r"orthogonal|orthonormal|unitary|\bsvd\b|singular value decomposition",
    "idempotent": r"project(?:ion|or)|idempotent",
    "convex": r"convex|jensen",
    "concave": r"concav|jensen",
    "increasing": r"(?<!non )\bincreasing|non ?decreasing|monoton",
    "decreasing": r"(?<!non )\bdecreasing|non ?increasing|monoton",
    "minimiser": r"minimi[sz]er|optimum|optimal (?:point|solution)|minimum",
    "Cholesky": r"cholesky",
    "nearest integer": r"distance .*(?:nearest|closest) integer",
}
# It is offered of no symbol that shares a sentence with one of these.
_NOT = r"\b(?:non ?|not (?:\w+ ){0,2}|quasi ?|pseudo ?|weakly |log |piecewise |difference of )"
_DENIALS = {
    "symmetric": rf"(?:{_NOT}|skew ?|anti ?|\ba)(?:symmetric|hermitian)|rectangular",
    "semidefinite": rf"\bindefinite|(?:{_NOT}|negative )(?:positive )?(?:semi ?)?definite",
    "orthogonal": rf"{_NOT}(?:orthogonal|orthonormal|unitary)",
    "rows": r"orthonormal columns",  # if it is not square
    "columns": r"orthonormal rows",
    "convex": rf"(?:{_NOT}|schur )convex",
    "concave": rf"(?:{_NOT}|schur )concave",
    "increasing": r"\b(?:non ?|not (?:\w+ ){0,2})monoton",
    "decreasing": r"\b(?:non ?|not (?:\w+ ){0,2})monoton",
    "minimiser": r"\$ (?:be|is|denotes?) (?:an?|the) (?:\w+ )?(?:maximi[sz]er|maximum|saddle|stationary|critical)",
    "identity": r"\$ (?:be|is|denotes?) (?:an?|the) (?:\w+ ){0,2}information|information (?:matrix )?\$",
    "invertible": r"pseudo ?inverse|generali[sz]ed inverse|penrose",
    "extreme": r"(?:non ?zero|(?:smallest|least|minim\w+) (?:strictly )?positive) eigenvalue",
    "independent": r"\b(?:non ?|not (?:\w+ )?)independent|(?:be|are) (?:\w+ly )?(?:dependent|correlated)",
}
_CUSTOMS = {
    "symmetric": ("A", "H", "K", "L", r"\Sigma", r"\Lambda", r"\Pi"),
    "orthogonal": ("Q", "U", "V"),
    "idempotent": ("P", r"\Pi"),
}
_CAPITAL = re.compile(r"\\(?:Sigma|Lambda|Pi|Gamma|Phi|Psi|Omega|Theta)\b|(?<![\\a-z^])[A-Z]")
_FIRST_LETTER = re.compile(r"(?:\\(?:math\w+|boldsymbol|hat|tilde|bar)\b[ {]*|\{)*(\\[a-zA-Z]+|[a-zA-Z])")
_RECTANGULAR = re.compile(r"\\in[^=]*\^\{([^{}]+)\\times(?!\1\})")
_GRADED = re.compile(r"\$ - (smooth|strongly (?:- )?convex|lipschitz(?: -)?(?: continuous)?(?: gradients?| smooth)?)\b")
_IS = re.compile(r"(?:is|be|are)(?: an?)?(?: (?:[a-z]+|\$ - [a-z]+(?: convex)?)(?: ,)? (?:and|,))*")
_IS_QUALIFIED = re.compile(r"respect to|\bw$|\bwrt\b|\bnorm\b|relative|\bnot\b|locally|lder\b|sense|coordinate|\bor\b")
# Any other word after a property may change its sense, as in "$L$-smooth on average" and "$L$-Lipschitz in $\ell_1$".
_ENDS_PLAINLY = re.compile(r"$| (?:[,;:()]|(?:and|functions?|for|with|where|then|convex|we)\b)")
_OF_DERIVATIVE = re.compile(r"(?:hessian|jacobian|derivative)s?\b|lipschitz (?:continuously )?differentiable")
_NO_INNER_PRODUCT = re.compile(
    r"(?:indefinite|lorentz\w*|minkowski|krein|symplectic|skew symmetric|alternating|bilinear|pseudo \w+) "
    r"(?:\w+ )?(?:forms?|products?|metric)"
)
_COMPLEX = re.compile(r"([wz]|\\(?:omega|zeta|xi|alpha|lambda|rho))(?![a-zA-Z])")


class Modulus(NamedTuple):
    """The `L` of "L-smooth"."""

    value: Node
    latex: str
    subject: Span | None  # of the formula that it is plainly said of


@dataclass
class Hints:
    topics: set[str] = field(default_factory=set)
    letters: dict[str, set[str]] = field(default_factory=lambda: defaultdict(set))  # the capitals, by topic
    denied: dict[str, set[str]] = field(default_factory=lambda: defaultdict(set))  # first letters, by property
    # By property and first letter: each formula in a sentence on that property, and whether the sentence denies it.
    mentions: dict[tuple[str, str], dict[Span, bool]] = field(default_factory=lambda: defaultdict(dict))
    moduli: dict[str, list[Modulus]] = field(default_factory=lambda: defaultdict(list))  # by quality
    complex: set[str] = field(default_factory=set)  # the letters of a sentence about complex numbers
    has_other_forms: bool = False  # angle brackets need not be an inner product

    def deny(self, quality: str, symbol: str) -> bool:
        """Whether the paper may say, anywhere, that a symbol with this letter lacks the property."""
        return _first_letter(symbol) in self.denied[quality]

    def deny_at(self, here: Span, quality: str, symbol: str) -> bool:
        """A course may treat both convex and nonconvex `f`. Then most sentences, and the nearest, must grant it."""
        mentions = self.mentions[quality, _first_letter(symbol)]
        nearby = (span for span in mentions if span.source is here.source)
        nearest = min(nearby, key=lambda span: abs(span.start - here.start), default=None)
        is_granted = nearest and not mentions[nearest] and 2 * sum(mentions.values()) < len(mentions)
        return self.deny(quality, symbol) and not is_granted

    def suggest(self, topic: str, pattern: str, is_loose: bool) -> bool:
        """Whether a matrix with this letter has the property by custom, or stands in a sentence on the topic."""
        name = next(iter(_CAPITAL.findall(pattern)), "")
        return topic in self.topics and (
            not name or name in _CUSTOMS[topic] or (is_loose and name in self.letters[topic])
        )

    def learn(self, paper: Paper, read: Callable[[Formula], Node | None]) -> None:
        words: list[str] = []
        formulas: list[Formula] = []
        for item, _ in walk(paper.items):
            if isinstance(item, Formula) and not item.is_display:
                words.append("$")
                formulas.append(item)
            elif isinstance(item, Text) and item.text != ".":
                words.append(item.text.lower().replace("$", ""))
            elif isinstance(item, Text):
                self._note(" ".join(words), formulas, read)
                words, formulas = [], []

    def _note(self, words: str, formulas: Sequence[Formula], read: Callable[[Formula], Node | None]) -> None:
        """Of one sentence, with a `$` for each inline formula."""
        plain = words.replace(" - ", " ")
        for topic in (topic for topic, pattern in _TOPICS.items() if re.search(pattern, plain)):
            self.topics.add(topic)
            self.letters[topic].update(name for each in formulas for name in _CAPITAL.findall(each.latex))
            for each in formulas if topic in _DENIALS else ():
                self.mentions[topic, _first_letter(each.latex)][each.span] = bool(re.search(_DENIALS[topic], plain))
        for quality in (quality for quality, pattern in _DENIALS.items() if re.search(pattern, plain)):
            meant = (each for each in formulas if quality != "invertible" or "-1" in each.latex)
            self.denied[quality].update(_first_letter(each.latex) for each in meant)
        shapes = (each.latex for each in formulas if _RECTANGULAR.search(each.latex.replace(" ", "")))
        self.denied["square"].update(map(_first_letter, shapes))
        if form := _NO_INNER_PRODUCT.search(plain):
            self.has_other_forms |= any(r"\langle" in each.latex for each in formulas) or "product" in form[0]
        if re.search(r"roots? of unity|complex (?:number|scalar|root)", plain):
            self.complex.update(found[1] for each in formulas if (found := _COMPLEX.match(each.latex)))
        places = dict(zip((sign.start() for sign in re.finditer(r"\$", words)), formulas))
        for found in _GRADED.finditer(words):
            is_smooth = "smooth" in found[1] or "gradient" in words[: found.end()]
            is_smooth |= any(r"\nabla" in each.latex for place, each in places.items() if place < found.start())
            quality = "strongly convex" if "convex" in found[1] else "smooth" if is_smooth else "Lipschitz"
            is_plain = not _IS_QUALIFIED.search(words) and (quality != "smooth" or found[1] == "smooth")
            is_plain &= bool(_ENDS_PLAINLY.match(words, found.end()))
            if quality == "Lipschitz" and _OF_DERIVATIVE.search(plain):
                continue
            if (constant := places.get(found.start())) and (value := read(constant)):
                subject = _subject(found, words, places) if is_plain else None
                self.moduli[quality].append(Modulus(value, constant.latex, subject))


def _first_letter(latex: str) -> str:
    found = _FIRST_LETTER.match(latex)
    return found[1] if found else latex


def _subject(found: re.Match[str], words: str, places: dict[int, Formula]) -> Span | None:
    """As in "$f$ is convex and $L$-smooth", or in "an $L$-smooth function $f$"."""
    for place, formula in places.items():
        if _IS.fullmatch(words[place + 2 : found.start() - 1]) or words[found.end() : place] == " function ":
            return formula.span
    return None
