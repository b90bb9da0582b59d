"""Which notes beside a formula may be dropped: those that are wholly a label or a reason."""

from __future__ import annotations

import re
from collections.abc import Sequence

from verify.language.errors import quoted
from verify.language.latex.doubts import doubt
from verify.language.latex.items import Item, Note, has, span_of, walk
from verify.language.latex.notation import LINKS, PHRASES
from verify.language.latex.rows import REASON

_PROSE = ("remark", "word", *PHRASES.values())
_CITATION = re.compile(r"\\[a-zA-Z]*(?:ref|cite[a-z]*)\*?\s*(?:\[[^\]]*\])?\{[^{}]*\}")
# Words that restrict a statement, weaken it or deny it, wherever they stand.
_QUALIFYING = re.compile(
    r"[<>=≤≥≠∈?]|\\(?:[lgn]eq?|in|to|forall|approx)\b|\b(?:for|i?ff?|when\w*|where\w*|with|provided|unless|until|given"
    r"|assum(?:e|ing)|suppos\w+|let(?:ting)?|(?:set|put)ting|taking|choosing|under|only|except|otherwise|cases?|or|not"
    r"|never|false|wrong|fails?|up to|mod(?:ulo)?|approx\w*|asymptotic\w*|eventually|some|large|small|enough|even|odd"
    r"|(?:non-?)?(?:positive|negative|zero)|integers?|as (?:long|soon)|w\.?h\.?p|w\.p|i\.o|times|terms?$|factors$"
    r"|(?:in|on) (?:the )?(?:dist\w*|law|prob\w*|expectation|mean|average|limit|event)|c\.?l\.?t|l\.?l\.?n)\b",
    re.IGNORECASE,
)
# Words that name a fact or a way of reasoning.
_REASONING = re.compile(
    r"\b(?:\w+(?:ity|ities|ence|tions?|sions?|ing)|lemma|theorem|corollary|bound|rule|law|formula|propert\w+|algebra"
    r"|series|hypothesis|(?:smooth|bounded|unbiased)ness|symmetry|step|fact|claim|cancels?|def|eq|thm|lem|above|see)\b",
    re.IGNORECASE,
)
_PROPER_NAME = re.compile(r"(?:[A-Z][a-z'\\\"{}.öé]{2,}[-–/, ]*)+|[A-Z]+(?:[-–.][A-Z]+)+\.?|CS|IH")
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


def _is_harmless(note: Note, items: list[Item], notes: Sequence[Note]) -> bool:
    if note.place == "brace" and items[0].kind == ":=":  # `=: A` names the term
        items = items[1:]
    words = _CITATION.sub("Ref", _wording(items))
    if has(list(walk(items)), (*LINKS, "->", "forall", "exists")) or _QUALIFYING.search(words):
        return False
    if note.place in ("tag", "brace", "between rows"):
        return True
    if note.place == "relation" and _SENSES.fullmatch(words):
        return words == "(d)" and any(_wording(other.items) == "(c)" for other in notes)
    if note.place == "margin" and _has_arithmetic(items):
        return False
    bare = words.strip("()[]., ")
    is_cited = REASON.match(words) or _REASONING.search(words) or _LABEL.fullmatch(words)
    return bool(is_cited or _PROPER_NAME.fullmatch(bare)) or has(items, ["reference"])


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
