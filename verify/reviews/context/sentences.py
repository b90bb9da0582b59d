"""Cutting the items of a block into sentences."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace

from verify.language.source import Span
from verify.language.tex.document import Block, Break, Element, Formula, Label, Mark, Reference, Text, TexToken
from verify.reviews.context.symbols import FormulaShape

INLINE, DISPLAY, REFERENCE, CITATION = "$", "$$", "@ref", "@cite"
LISTS = ("itemize", "enumerate", "description", "compactitem", "compactenum", "list")
LISTINGS = ("algorithm", "algorithm*", "algorithm2e", "algorithmic")
ASIDES = re.compile(
    r"\\(?:footnote\w*|margin\w+|caption|thanks|todo)|(?:wrap)?(?:figure|table)\*?|abstract|tikzpicture"
)
_ABBREVIATION = re.compile(r"[a-z]|eqn?s?|cf|resp|al|fig|thm|lem|prop|sec|def|vs|etc|viz|pp|ch|alg|ineq")
_GOES_ON = ("here", "where")
_MOST_WORDS = 400
# What stands between two formulas, for the sign that it says.
_COMPARISONS = {
    r"\le": "at most|(less|smaller) than or equal to|no (more|larger|greater|bigger) than|(upper )?bounded by"
    "|bounded (from )?above by|a lower bound (on|for)",
    r"\ge": "at least|(greater|larger) than or equal to|no (less|smaller) than|lower bounded by"
    "|bounded (from )?below by|an upper bound (on|for)",
    "<": "(strictly )?(less|smaller) than",
    ">": "(strictly )?(greater|larger|bigger) than",
}
# Other words around them, such as "times" or "in norm", would be part of a side.
_BEFORE_COMPARISON = re.compile(
    r"(^|\b(that|let|if|when|since|because|where|then|so|thus|hence|assume|suppose))"
    r"( ?the (step (- )?size|stepsize|learning rate|parameter|constant|integer|radius|horizon))?$"
    r"|^(?!.*\b(between|of|both)\b).* and$"
)
_AFTER_COMPARISON = (".", ",", ";", ")", "and", "for", "then")
_IN_BARS = re.compile(r"(?:\\(?:left|[bB]igg?l?) ?)?(?:\||\\\||\\l?[vV]ert)")


@dataclass(eq=False)
class Sentence:
    span: Span
    words: list[str] = field(default_factory=list)  # in lower case, with a sign for each formula and reference
    formulas: dict[int, tuple[Formula, FormulaShape]] = field(default_factory=dict)  # by their places among the words
    keys: list[str] = field(default_factory=list)  # that it refers to, also from inside its formulas

    def has(self, pattern: str) -> bool:
        """Whether these whole words stand in it."""
        return bool(re.search(rf"(?<!\S)(?:{pattern})(?!\S)", " ".join(self.words)))

    def add(self, item: Text | Formula | Reference) -> None:
        if isinstance(item, Text):
            if item.text in _AFTER_COMPARISON and self.words[-1:] == [INLINE]:
                self._join_comparison()
            self.words.append(item.text.lower().replace(INLINE, "dollar"))  # which would stand for a formula
        elif isinstance(item, Reference):
            self.words.append(CITATION if "cite" in item.command.lower() else REFERENCE)
            self.keys += item.keys
        else:
            self.formulas[len(self.words)] = item, FormulaShape(item.tokens)
            self.words.append(DISPLAY if item.is_display else INLINE)
            self.keys += [key for reference in item.references for key in reference.keys]

    def _join_comparison(self) -> None:
        """Makes one formula of a last "$a$ is at most $b$"."""
        if len(self.formulas) < 2:
            return
        start, end = list(self.formulas)[-2:]
        (left, left_shape), (right, right_shape) = self.formulas[start], self.formulas[end]
        words = " ".join(self.words[start + 1 : end]).replace(" - ", " ")
        sign = next((sign for sign, said in _COMPARISONS.items() if re.fullmatch(f"(is|be) ({said})", words)), None)
        is_of_size = words.endswith(("is bounded by", "be bounded by")) and not _IN_BARS.match(left.latex.strip())
        if not sign or is_of_size or left.is_display or left_shape.has_relation or right_shape.has_relation:
            return
        if not _BEFORE_COMPARISON.search(" ".join(self.words[:start])):
            return
        tokens = [*left.tokens, TexToken(sign, left.span), *right.tokens]
        del self.formulas[end], self.words[start + 1 :]
        self.formulas[start] = replace(left, tokens=tokens, doubts=left.doubts + right.doubts), FormulaShape(tokens)

    @property
    def is_over(self) -> bool:
        if last := self.formulas.get(len(self.words) - 1):
            return last[1].ends_sentence
        is_abbreviated = len(self.words) > 1 and _ABBREVIATION.fullmatch(self.words[-2])
        return self.words[-1] in ("?", "!") or (self.words[-1] == "." and not is_abbreviated)


def flattened(items: Sequence[Element]) -> Iterator[Element]:
    """With the contents in place of each block that only changes how they look."""
    for item in items:
        if isinstance(item, Block) and not (
            item.called or item.is_heading or item.name in (r"\item", *LISTS, *LISTINGS) or ASIDES.fullmatch(item.name)
        ):
            if item.name.endswith("ref"):  # a command of some package, whose argument is no prose
                yield Reference(item.span, item.name, ("",))
            elif not item.name.endswith("label"):
                yield from flattened([*item.title, *item.items])
        else:
            yield item


def sentences(items: Sequence[Element]) -> Iterator[Sentence | Element]:
    """The sentences, and the blocks and breaks between them. An aside or a `%:` line comes before its sentence."""
    sentence: Sentence | None = None
    pause: Break | None = None
    for item in flattened(items):
        is_restatement = isinstance(item, Reference) and item.command == r"\restated"
        if (
            is_restatement
            or isinstance(item, Label | Mark)
            or (isinstance(item, Block) and ASIDES.fullmatch(item.name))
        ):
            if sentence and (sentence.is_over or pause or is_restatement):
                yield sentence
                sentence = None
            yield item
        elif isinstance(item, Break):
            pause = item
        elif isinstance(item, Text | Formula | Reference | Block):
            if sentence and _begins_anew(item, sentence, bool(pause)):
                yield sentence
                sentence = None
            if pause and not sentence:
                yield pause
            pause = None
            if isinstance(item, Block):
                yield item
            else:
                sentence = sentence or Sentence(item.span)
                sentence.add(item)
    if sentence:
        yield sentence


def _begins_anew(item: Element, sentence: Sentence, after_break: bool) -> bool:
    if isinstance(item, Block) or len(sentence.words) > _MOST_WORDS:
        return True
    after_display = sentence.words[-1] == DISPLAY
    if not isinstance(item, Text):
        return sentence.is_over or (after_break and not (isinstance(item, Formula) and item.is_display))
    if item.text.lower() in _GOES_ON and after_display:
        return False
    if item.text[0].isupper():
        return sentence.is_over or after_break or after_display
    return after_break and not after_display or (sentence.is_over and item.after_space and not item.text[0].islower())
