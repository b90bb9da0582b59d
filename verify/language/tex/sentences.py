"""What the prose around a formula says of its role."""

from __future__ import annotations

import re
from collections.abc import Sequence

from verify.language.tex import vocabulary
from verify.language.tex.document import Break, Element, Formula, Text
from verify.language.tex.tokens import is_command

_COMPARISON = (
    r"[=<>≤≥≠⩽⩾≈]|\\(?:n?[lg]e(?:q\w*)?|lt|gt|neq?|ll|gg|asymp|\w*(?:approx|sim|equiv|subset|supset|prec|succ)\w*)"
)
RELATION = re.compile(
    rf"{_COMPARISON}|∈|\\(?:in|notin|propto|implies|iff|(?:Long)?[Rr]ightarrow|to|\w*coloneqq?|triangleq|not|neg|lnot"
    r"|forall|exists)"
)
_FIRST_SYMBOL = re.compile(
    r"(?:[ &{}~]|\\[,;:! \\]|\\(?:q?quad|nonumber|notag|displaystyle|[cl]?dots|math(?:rel|op|bin)|mbox)\b"
    r"|\\(?:left|[Bb]igg?l?) \.|\\(?:[hm]skip|m?kern) [-\d. ]+[a-z]{2}"
    r"|\\(?:label|tag|[hv]?phantom|hspace|begin|stackrel|overset|underset) \*?\{(?:[^{}]|\{[^{}]*\})*\})*+"
    r"(\\[a-zA-Z]+|.)"
)
_FILLER = re.compile("all|every|any|each|that|an?|reals?|integers?|numbers?")
_SUPPOSING = re.compile("let|assume|suppose|fix|define|set|put|take|choose|consider|denote|write")
_PREMISE = re.compile("let|assume|assuming|suppose|if|whenever|provided|define")
_OPEN_ASSUMPTION = re.compile(r"\b(?:assume|suppose)\b(?!.*(?:;|\b(?:then|so|thus|hence|therefore|we)\b))")
_DENIAL = re.compile(r"\b(?:false|not true|not the case|not hold|not have|cannot have)(?: that)?$")
_CONNECTIVE = re.compile(
    r"(?:, )?(?:iff|(?:if and )?only if)|implies|or \$|fails|is (?:false|equivalent)|does not hold"
)
_CONDITION = re.compile(rf"{_PREMISE.pattern}|for|when|given|fix|such|set|put|take|choose|setting|taking|choosing")
_SUBORDINATING = re.compile(r"where|here|with|at|on|in|of|from|by|using|since|because|as|unless|than|or|\(")
_ARITHMETIC = re.compile("plus|minus|times|divided|[-+*/]")
_ABBREVIATION = re.compile("[a-z]|cf|eqs?|al|thm|lem|prop|cor|def|sec|fig|resp")


def asserts(item: Element) -> bool:
    """Whether it is a formula that may say something, where `$P(X > t)$` and `$\\sum_{i=1}^n a_i$` only name."""
    if not isinstance(item, Formula):
        return False
    hiding: list[bool] = []  # for each open bracket
    previous = ""
    for text in (text for text, _ in item.tokens if text not in (" ", r"\left", r"\big")):
        if text in ("{", "(", "[", r"\{"):
            hiding.append(previous in ("_", "^") if text == "{" else bool(previous))
        elif text in ("}", ")", "]", r"\}"):
            del hiding[-1:]
        elif not any(hiding) and (RELATION.fullmatch(text) or (is_command(text) and not vocabulary.is_plain(text))):
            return True
        previous = text
    return False


def _word(item: Element) -> str:
    return item.text.lower() if isinstance(item, Text) else "$" if isinstance(item, Formula) else ""


def _last_words(prose: Sequence[Element]) -> list[str]:
    """At least two, of which the missing ones are empty."""
    return ["", "", *(word for word in map(_word, prose[-6:]) if not _FILLER.fullmatch(word))]


def ends_sentence(prose: Sequence[Element]) -> bool:
    if _word(prose[-1]) == ".":
        return not any(_ABBREVIATION.fullmatch(_word(item)) for item in prose[-2:-1])
    return isinstance(prose[-1], Break) or (isinstance(prose[-1], Formula) and prose[-1].latex.endswith("."))


def is_condition(before: Sequence[Element], last_was: bool) -> bool:
    """Whether the formula after this prose is introduced as in "for all $x > 0$ and $y > 0$"."""
    words = _last_words(before)
    return words[-2:] != ["only", "if"] and bool(
        _CONDITION.fullmatch(words[-1]) or (last_was and words[-2:] == ["$", "and"])
    )


def _last_sentence(prose: Sequence[Element]) -> Sequence[Element]:
    """It may be unfinished, or only the end of a paragraph."""
    ends = (end for end in range(len(prose) - 1, 0, -1) if ends_sentence(prose[max(end - 2, 0) : end]))
    return prose[next(ends, 0) :]


def is_premise(before: Sequence[Element]) -> bool:
    """As the display after "If", or after "Suppose that the iterates satisfy", is."""
    sentence = " ".join(map(_word, _last_sentence(before)))
    is_open = bool(before) and not ends_sentence(before)
    return is_open and bool(_PREMISE.fullmatch(_last_words(before)[-1]) or _OPEN_ASSUMPTION.search(sentence))


def is_denied(before: Sequence[Element]) -> bool:
    return bool(_DENIAL.search(" ".join(map(_word, before[-5:]))))


def is_connected(after: Sequence[Element]) -> bool:
    """Whether these words make the formula before them a part of a larger statement, as "if and only if" does."""
    return bool(_CONNECTIVE.fullmatch(" ".join(map(_word, after))))


def is_subordinate(before: Sequence[Element]) -> bool:
    """Whether the inline formula after this prose is only a part of a statement, as after "where" or "$a +$"."""
    word = _word(before[-1]) if before else ""
    return word in ("$", "if") or bool(_SUBORDINATING.fullmatch(word) or _ARITHMETIC.fullmatch(word))


def asserts_more(item: Element, before: Sequence[Element]) -> bool:
    """Whether it is a further assertion, after this prose."""
    is_qualifying = is_condition(before, last_was=True) or _SUBORDINATING.fullmatch(_last_words(before)[-1])
    return asserts(item) and not is_qualifying


def may_have_stated(prose: Sequence[Element]) -> bool:
    """Whether the sentence or paragraph that ends here may be the claim in words: "It is true for $x > 2$." """
    if not prose or not ends_sentence(prose):
        return False
    sentence = _last_sentence(prose)
    if isinstance(prose[-1], Break):
        return len(sentence) == 1 and any(isinstance(item, Formula) for item in prose)
    return any(map(asserts, sentence)) and not any(_SUPPOSING.fullmatch(_word(item)) for item in sentence)


def continues(formula: Formula, item: Element, is_next: bool) -> bool:
    """Whether this later item may go on with the formula. `is_next` says that no prose stands between them."""
    if not formula.is_display:
        if isinstance(item, Text):
            return is_next and bool(_ARITHMETIC.fullmatch(item.text) or not re.match(r"[^\W\d]|[.,;:)]", item.text))
        if is_next:
            return isinstance(item, Formula)
    if not isinstance(item, Formula) or not (is_next or item.is_display):
        return False
    start = _FIRST_SYMBOL.match(item.latex)
    sign = start[1] if start else ""
    if sign in ("+", r"\cdot", r"\times") or (sign == "-" and is_next):
        return not formula.latex.endswith((".", ","))
    return bool(RELATION.fullmatch(sign) if is_next else re.fullmatch(_COMPARISON, sign))
