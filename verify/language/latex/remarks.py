"""Which notes beside a formula may be dropped: those that are wholly a label or a reason."""

from __future__ import annotations

import re
from collections.abc import Sequence

from verify.language.errors import quoted
from verify.language.latex.doubts import doubt
from verify.language.latex.items import Item, Note, has, kinds, span_of, walk
from verify.language.latex.notation import BIG, CONNECTIVES, LINKS, ORDERS, PHRASES, QUALIFIERS
from verify.language.latex.rows import REASON

_PROSE = ("remark", "word", *PHRASES.values())
_CITATION = re.compile(r"\\[a-zA-Z]*(?:ref|cite[a-z]*)\*?\s*(?:\[[^\]]*\])?\{[^{}]*\}")
# Words that restrict a statement, weaken it or deny it, wherever they stand.
_QUALIFYING = re.compile(
    r"[<>=≤≥≠∈?]|\\(?:[lgn]eq?|in|to|forall|approx)\b|\b(?:for|iff?|when\w*|where\w*|with|provided|unless|until|given"
    r"|assum(?:e|ing)|suppos\w+|let(?:ting)?|(?:set|put)ting|taking|choosing|under|only|except|otherwise|cases?|or|not"
    r"|never|false|wrong|fails?|up to|mod(?:ulo)?|approx\w*|asymptotic\w*|eventually|some|large|small|enough|even|odd"
    r"|(?:non-?)?(?:positive|negative|zero)|integers?|as (?:long|soon)|w\.?h\.?p|w\.p|i\.o|times|terms?$|factors$"
    r"|ignoring|neglecting"
    r"|(?:in|on) (?:the )?(?:dist\w*|law|prob\w*|expectation|mean|average|limit|event)|c\.?l\.?t|l\.?l\.?n)\b",
    re.IGNORECASE,
)
# A reason is known by its form, so that an unforeseen condition is refused.
_KINDS_OF_FACT = (
    r"(?:inequalit(?:y|ies)|identity|lemmas?|theorems?|corollary|proposition|assumptions?|definition|equations?"
    r"|bound|rule|law|sum|above"
    r"|formula|propert(?:y|ies)|series|expansion|hypothesis|step|fact|claim|argument|def|eqn?|thm|lem|prop|ref)"
)
_GROUNDS = (
    r"(?:(?:convex|concav|monotonic|linear|optimal|continu|additiv|homogene)ity|(?:smooth|bounded|unbiased)ness|algebra"
    r"|(?:non-?negativ|positiv|orthogonal|stationar)ity|non-?expansiveness|factori[sz]ation|simplification"
    r"|independence|symmetr(?:y|i[sz]ation)|induction|(?:integr|summ)ation by parts|substitution|cancel(?:s|lation)?"
    r"|(?:telescop|rearrang|expand|simplify|squar|factor|collect|regroup|summ|complet)"
    r"(?:ing\b.*|e?(?: (?:the|out) .*)?)|(?:see|apply|use) .*)"
)
_AUTHORS = (
    r"(?:(?:Jensen|Markov|Chebyshev|Chernoff|Hoeffding|Bernstein|Bennett|Azuma|McDiarmid|Cauchy|Schwart?z|H\S+lder"
    r"|Young|Minkowski|Pinsker|Fano|Gibbs|Fenchel|Fubini|Tonelli|Bayes|Boole|Taylor|Stirling|Pythagoras|Abel|Pascal"
    r"|Nesterov|Lagrange|Newton|Doob|Wald|Kolmogorov|Vandermonde|AM|GM|HM|C[-.]?S|IH)(?:'s)?[-–/, ]*)+"
)
_CITED_FACT = re.compile(
    rf"(?:\S+ )*{_KINDS_OF_FACT}\.?(?: \(?[A-Z]?[0-9.]+\)?| of .+)?(?: ?\(\w+\)?)?"
    rf"|(?:\S+ )?(?:\S*-)?{_GROUNDS}(?: of .+)?|{_AUTHORS}",
    re.IGNORECASE,
)
_TITLE = re.compile(r"\S+|[A-Z]\w.*")  # a tag that names its formula, such as `ERM`
_LINKS_ROWS = re.compile(r"(?:implies|is equivalent)\b", re.IGNORECASE)
_LABEL = re.compile(r"\((?:[a-zA-Z]|[ivx]+|[A-Z]?[0-9.]+[a-z']?|\*+|\\dagger)\)|[0-9][0-9.]*|\*+|\\dagger")
# Over a relation, these say in what sense it holds.
_SENSES = re.compile(
    r"\(?(?:[dplw]|a\.?[se]\.?|i\.?i\.?d\.?|(?:law|dist|prob|weak|asym|indep|formal|lex|stoch|order|sign|lim)[\w.]*)\)?",
    re.IGNORECASE,
)
_TAKES_SYMBOL = re.compile(
    r"\b(?:of|to|on|in|at|lemma|theorem|corollary|proposition|assumption|step|eq\.?)$", re.IGNORECASE
)


def grounds(note: Note, notes: Sequence[Note]) -> Sequence[Item]:
    """The formula that a note gives as its reason, as in `since x > 0`, or none. Refuses a note that says more."""
    items = list(note.items)
    while items and items[-1].kind in (",", ".", ";") and note.place != "relation":
        items.pop()
    if len(items) == 1 and items[0].value in ("()", "[]") and not _LABEL.fullmatch(_wording(items)):
        items = list(items[0].parts)
    if items and re.fullmatch(r"[,( ]*(since|because|as|using)", items[0].value) and has(items, LINKS):
        formula = items[1:-1] if items[-1].value.strip(".,") == ")" else items[1:]
        if not any(item.is_apart for item in formula):
            return formula
    if not items or _is_harmless(note, items, notes):
        return ()
    message = f"the note {quoted(span_of(items).text)} is not understood: it is not plainly a label or a reason"
    raise doubt("note", note.items, message, "Put any condition in an `assume` line, and the formula in a `show` line.")


def is_bound(note: Note, formulas: Sequence[Sequence[Item]]) -> bool:
    r"""`\le 1` or `= 0` under a brace is a further assertion, if no binder or condition can bear on it."""
    if not note.braced or has(note.items, (*_PROSE, "reference", "fault")):
        return False
    is_scoped = any(has(list(walk(row)), (*BIG, *QUALIFIERS, *CONNECTIVES, "exists", "table", ",")) for row in formulas)
    is_value = kinds(note.items) == ["=", "digit"]  # `= A` may only name the term
    return not is_scoped and (is_value or has(note.items[:1], ORDERS))


def _is_harmless(note: Note, items: list[Item], notes: Sequence[Note]) -> bool:
    if note.place == "brace" and items[0].kind == ":=":  # `=: A` names the term
        items = items[1:]
    words = _CITATION.sub("Ref", _wording(items))
    if has(list(walk(items)), (*LINKS, "->", "forall", "exists")) or _QUALIFYING.search(words):
        return False
    if note.place == "between rows":
        return not _LINKS_ROWS.match(words)
    is_name = _TITLE.fullmatch(words) or not has(items, _PROSE)
    if note.place == "brace" or (note.place == "tag" and is_name):
        return True
    if note.place == "relation" and _SENSES.fullmatch(words):
        return words == "(d)" and any(_wording(other.items) == "(c)" for other in notes)
    if note.place == "margin" and _has_arithmetic(items):
        return False
    reasons = re.split(r" ?, ?| and ", words.strip(" ,"))
    return bool(REASON.match(words)) or all(map(_is_citation, reasons))


def _is_citation(words: str) -> bool:
    bare = words.strip("()[]. ")
    return bool(_LABEL.fullmatch(words) or _LABEL.fullmatch(bare) or _CITED_FACT.fullmatch(bare))


def _has_arithmetic(items: Sequence[Item]) -> bool:
    """Whether something after the words may be more of the formula. A reason can mention a symbol."""
    words = [position for position, item in enumerate(items) if item.kind in (*_PROSE, "reference", "fault")]
    if words and words[-1] < len(items) - 1 and not _TAKES_SYMBOL.search(items[words[-1]].value):
        return True
    symbols = (item for position, item in enumerate(items) if position not in words)
    return any(item.kind in ("+", "-", "*", "/") or item.is_apart for item in symbols)


def _wording(items: Sequence[Item]) -> str:
    text = ""
    for item in items:
        if item.kind == "group":
            text += f"({_wording(item.parts)})"
        elif item.kind == "reference":
            text += " Ref "
        elif item.kind in _PROSE and item.kind not in (",", "."):
            text += f" {item.value} "
        elif item.kind != "fault":
            text += _wording(item.parts) or ("*" if item.kind == "*" else item.value)
    return re.sub(r"(?<=\() | (?=\))", "", " ".join(text.split()))
