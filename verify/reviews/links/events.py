"""Means, probabilities and the events in them, as syntax."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import TYPE_CHECKING

from verify.language.latex import symbols, trees
from verify.language.latex.items import Item, has, is_bracket, kinds, span_of, split, starts_operand, values
from verify.language.latex.notation import BIG, LINKS, ORDERS, SCRIPTS
from verify.language.source import Node
from verify.reviews.links import notation
from verify.reviews.links.nearby import mentions
from verify.reviews.links.notation import SEPARATORS
from verify.reviews.links.spelling import latex_of, plain_text

if TYPE_CHECKING:
    from verify.reviews.links.phrases import Phraser

_LAWS = {"Var": "nonnegative", "P": "probability", "indicator": "probability"}
_WORDS = {"var": "Var", "Var": "Var", "cov": "Cov", "Cov": "Cov", "pr": "P", "Pr": "P", "Prob": "P"}
_MEASURES = ("mu", "nu", "xi", "zeta")
_MEASURE, _EXPECTATION = re.compile(r"\bmeasures?\b"), re.compile(r"\bexpect(?:ation|ed value)")
_OTHER_SIGN = re.compile(r"\\(?:E|EE|Exp?|bbE)\b|\\math(?:bb|ds) ?\{?E")
_PAGES = 40_000  # characters of source
_AND, _OR = (",", "and", r"\cap", r"\wedge"), ("or", r"\cup", r"\vee")
_QUANTIFIERS = {"exists": "any", "forall": "all", r"\bigcup": "any", r"\bigcap": "all"}
INCLUSIONS = (r"\subset", r"\subseteq", r"\supset", r"\supseteq")
_DENIALS = {"!=": "=", "not in": "in"}
_COMPLEMENT = re.compile(r"\^\{(?:c|\\complement|\\(?:mathrm|operatorname)\{[cC]\})\}")
_SUCH_THAT = re.compile(r"[ ,]*(?:s\. ?t\.?|such that)[ ,]*")
_COUNTED = re.compile(r"1\\le.*|[a-z]=1,.*|[a-z]\\in\[[^,]*\]|.*\b[ijk]\b.*\\le.*")


def is_event(items: Sequence[Item]) -> bool:
    """Whether it is one by its form alone."""
    items = notation.unbracketed(items)
    is_joined = has(items, (*LINKS, *_QUANTIFIERS, r"\cap", r"\cup", r"\setminus", "not"))
    return is_joined or bool(_COMPLEMENT.fullmatch(latex_of(items[-1:])))


def states_events(items: Sequence[Item]) -> bool:
    """Whether it is an equation or an inclusion between events, of which one is a relation in braces."""
    sides, signs = split(items, LINKS)
    braces = (item.parts for item in items if item.kind == "group" and item.value == r"\{\}")
    relations = (parts for parts in braces if has(parts, ORDERS))
    is_shown = any(has(parts[:1], _QUANTIFIERS) or not has(parts, (":", r"\mid")) for parts in relations)
    operands = (run for side in sides for run in split(side, (r"\cap", r"\cup", r"\setminus"))[0])
    are_sets = all(has(run[:1], _QUANTIFIERS) or _is_operand(run) for run in operands)
    return len(signs) == 1 and signs[0].kind in ("=", *INCLUSIONS) and is_shown and are_sets


class ChancePhraser:
    def __init__(self, phraser: Phraser) -> None:
        self.phraser = phraser

    def take(self, pending: list[Item]) -> Node | None:
        """A mean, a probability, a variance or an indicator, off the end of the reversed list."""
        _bracket_integral(pending)
        name = notation.chance_operator(pending) or self._plain_operator(pending)
        if not name:
            return None
        head = notation.take_symbol(pending)
        below = next((item.parts for item in head if item.kind == "_"), ())
        inside: Sequence[Item]
        if name == "indicator" and below and not is_bracket(pending):
            argument, inside = [], below
        elif is_bracket(pending):
            argument = [pending.pop()]
            inside = argument[0].parts
        else:
            argument = self._operand(pending)
            inside = argument if name == "E" or _is_operand(argument) else ()
        if name == "measure":
            return self._measure(head, argument)
        if name == "E" and values(argument) == ["()"] and (has(pending[-1:], ["^"]) or is_bracket(pending, ["()"])):
            ahead = list(pending)
            whole = [*argument, *([ahead.pop()] if has(ahead[-1:], ["^"]) else notation.take_symbol(ahead))]
            readings = "the mean of its brackets alone", f"the mean of ${latex_of(whole)}$"
            if self.phraser._choose(pending[-1].tokens[0], *readings):
                inside, argument, pending[:] = whole, whole, ahead

        def meaning() -> Node | None:
            if not inside or has(head, ("^", "'")):
                return None
            if name == "indicator":
                is_plain = not (below and argument) and not has(inside, [r"\mid"])
                return trees.tree(name, self.event(inside)) if is_plain else None
            return self._mean(name, head, inside)

        law = "" if has(head, ["^"]) else _LAWS.get(name, "")
        return self.phraser._gloss([*head, *argument], meaning, "number" if law == "probability" else "", law)

    def _plain_operator(self, pending: Sequence[Item]) -> str | None:
        """One whose sign has other uses, so that its argument, its formula or the words nearby must show what it is."""
        ahead = list(pending)
        head = notation.take_symbol(ahead)
        letter, is_word = plain_text(head[0]), head[0].kind in ("word", r"\mathrm")
        if has(head, ["^"]) or not ahead:
            return None
        if letter == "E" and (is_word or head[0].kind == r"\mathbf") and starts_operand(ahead[-1]):
            return "E" if is_word or self._writes_plain_means(head[0]) else None
        if not is_bracket(ahead) or has(inside := ahead[-1].parts, [";"]):
            return None
        if is_word and letter in _WORDS:
            return _WORDS[letter]
        if letter == "E":
            is_letter = head[0].kind == "letter" and not has(inside, [","])
            return "E" if is_letter and self._writes_plain_means(head[0]) else None
        if letter in ("1", "I"):
            is_mutual = has(inside, (":", r"\mid")) and not has(inside, _QUANTIFIERS)
            return "indicator" if (is_event(inside) or ahead[-1].value == r"\{\}") and not is_mutual else None
        is_measure = letter in _MEASURES and mentions(head[0].span, _MEASURE, _PAGES)
        if not (is_measure or letter in ("P", "Q")) or has(inside[1:2], [":"]) or has(inside, [r"\mapsto"]):
            return None
        if is_measure and ahead[-1].value == "[]":
            return None if has(inside, SEPARATORS) else "measure"
        alike = (*_MEASURES, "P", "Q") if is_measure else (letter,)
        brackets = (b for a, b in _neighbours(self.phraser.items) if plain_text(a) in alike)
        is_seen = any(bracket.kind == "group" and is_event(bracket.parts) for bracket in brackets)
        return ("measure" if is_measure else "P") if is_seen and (_is_named(inside) or is_event(inside)) else None

    def _writes_plain_means(self, sign: Item) -> bool:
        return mentions(sign.span, _EXPECTATION, _PAGES) and not mentions(sign.span, _OTHER_SIGN, _PAGES)

    def _operand(self, pending: list[Item]) -> list[Item]:
        r"""Of an operator with no brackets: the product up to the next mean, and in `\E_x \E_y f` all of that."""
        run: list[Item] = []
        while pending and notation.chance_operator(pending) == "E":
            run += notation.take_symbol(pending)
        if run and is_bracket(pending):
            return [*run, pending.pop()]
        while pending and not has(pending[-1:], BIG) and not has(pending[-1:], ("+", "-", "/", *SEPARATORS, *LINKS)):
            if run and notation.chance_operator(pending) not in (None, "indicator"):
                break
            run.append(pending.pop())
        if has(pending[-1:], BIG):
            run += (owner := notation.take_symbol(pending))
            below = next((item.parts for item in owner if item.kind == "_"), ())
            run += notation.take_body(pending, notation.subjects(below))
        pending += [run.pop()] if has(run[-1:], ["*"]) else []
        return run

    def _measure(self, head: Sequence[Item], argument: Sequence[Item]) -> Node:
        r"""`\mu[f]` is an integral, and `\mu(A)` that of an indicator."""
        phraser, (bracket,) = self.phraser, argument

        def integrand() -> Node:
            is_set = bracket.value != "[]" or is_event(bracket.parts)
            return trees.tree("indicator", self.event(bracket.parts)) if is_set else phraser._read(bracket.parts)

        measure = phraser._phrase([head[0]._replace(kind=r"\int", parts=()), *head])
        return phraser._gloss([*head, bracket], lambda: phraser._integral("measure", [], measure, integrand))

    def _mean(self, name: str, head: Sequence[Item], inside: Sequence[Item]) -> Node | None:
        phraser = self.phraser
        (body, *given), bars = split(inside, [r"\mid"])
        runs = [body] if name == "P" else split(body, [","])[0]
        if not all([*runs, *given]) or len(given) > 1 or len(runs) > (2 if name == "Cov" else 1):
            return None
        scripts = [Item("_", tuple(head), span_of(head))] if plain_text(head[0]) == "Q" else head[1:]
        sign = [head[0]._replace(kind=r"\E", parts=()), *scripts]
        below = next((item.parts for item in head if item.kind == "_"), ())
        is_drawn = has(below, [r"\sim"])

        def averaged() -> Node:
            if name == "P":
                return trees.tree("indicator", self.event(body))
            return phraser._read(body) if name == "E" else trees.tree("covariance", *map(phraser._read, runs))

        law = phraser._phrase([*sign, *bars, *(given[0] if given else ())])
        if not (given or is_drawn):
            return trees.tree("P", self.event(body), law) if name == "P" else trees.tree("E", averaged(), law)
        conditions = []
        if given and not is_drawn:
            parts = phraser._phrase(sign), self.event(given[0]), phraser._phrase(given[0])
            conditions = [trees.tree("condition", *parts)._replace(value="event" if is_event(given[0]) else "")]
        return phraser._integral("mean", notation.subjects(below) if is_drawn else [], law, averaged, conditions)

    def relation(self, items: Sequence[Item]) -> Node | None:
        r"""`A = \{X > t\} \cap B`, or an inclusion. Its last part says the same of each outcome."""
        sides, signs = split(items, LINKS)
        if not states_events(items):
            return None
        left, right = (self.event(side) for side in sides)
        kind, pair = ("equivalence" if signs[0].kind == "=" else "implication"), (left, right)
        logic = trees.tree(kind, *(pair[::-1] if "sup" in signs[0].kind else pair))
        return trees.infix(self.phraser._read(sides[0]), "=", trees.tree("outcomes", logic))

    def event(self, items: Sequence[Item]) -> Node:
        """Its parts are a phrase, and then what that means, if it is more than an unknown."""
        while items and (inner := notation.unbracketed(items)) is not items and inner:
            if has(inner, [","]) and not has(inner, LINKS):  # an interval, a pair or a finite set
                break
            items = inner
        phrase, meaning = self.phraser._phrase(items), self._meaning(items)
        return trees.tree("event", phrase, *([meaning] if meaning else []))

    def _meaning(self, items: Sequence[Item]) -> Node | None:
        if has(items, _QUANTIFIERS):
            return self._quantified(items)
        if has(items, ("...", ":", ";", "remark", "if", "implies", "iff")):
            return None
        if joined := self._joined(items):
            return joined
        signs = split(items, LINKS)[1]
        if len(signs) == 1 and signs[0].kind in _DENIALS and not has(items, (*SEPARATORS, "or", "and", "not")):
            plain = [item._replace(kind=_DENIALS.get(item.kind, item.kind)) for item in items]
            return trees.tree("negation", self.event(plain))
        if signs:
            return self.phraser._read(items) if has(items, ORDERS) and not has(items, SEPARATORS) else None
        if has(items[:1], ["not"]) and _is_operand(items[1:]):
            return trees.tree("negation", self.event(items[1:]))
        if _COMPLEMENT.fullmatch(latex_of(items[-1:])) and _is_operand(items[:-1]):
            return trees.tree("negation", self.event(items[:-1]))
        if items[0].kind == r"\bar" and items[0].parts and _is_operand(items):
            return trees.tree("bar", self.event([*items[0].parts, *items[1:]]))
        return None

    def _joined(self, items: Sequence[Item]) -> Node | None:
        r"""Not `X \in A \cup B` or `X, Y > 0`, nor `A \cup B \cap C`, which lacks its brackets."""
        for marks in ((",", "and", "or"), (*_AND, *_OR, r"\setminus")):
            runs, signs = split(items, marks)
            related = [has(run, LINKS) for run in runs]
            if any(related):
                ends_in_name = _is_named(runs[-1]) and not has(items, ORDERS)
                is_whole = all(map(_stands_alone, runs[:-1] if ends_in_name else runs))
            else:
                is_whole = not has(items, [","]) or all(_is_named(run) or is_event(run) for run in runs)
            if signs and all(runs) and is_whole:
                used, events = set(kinds(signs)), [self.event(run) for run in runs]
                if kinds(signs) == [r"\setminus"] and not any(related):
                    return trees.all_of([events[0], trees.tree("negation", events[1])])
                if not any(related) or used <= {",", "and", "or"}:
                    kind = "conjunction" if used <= {*_AND} else "disjunction" if used <= {*_OR} else ""
                    return trees.tree(kind, *events) if kind else None
        return None

    def _quantified(self, items: Sequence[Item]) -> Node | None:
        """It is read as the sum that counts its cases, so that it has the range which a union bound has."""
        place = next(n for n, item in enumerate(items) if item.kind in _QUANTIFIERS)
        before, owner, rest = list(items[:place]), items[place], list(items[place + 1 :])
        if owner.kind in (r"\bigcup", r"\bigcap"):
            ahead = rest[::-1]
            scripts = notation.take_scripts_and_primes(ahead)
            body = ahead[::-1]
            if not _is_operand(body) and not has(body[:1], _QUANTIFIERS):
                return None
            is_counted = has(scripts, ["^"])
        else:
            limits, body = _range_and_body(rest)
            if not body and owner.kind == "forall":  # it comes after its formula
                before, body = [], before[:-1] if has(before[-1:], [","]) else before
                body = [] if has(body, (",", "and", "or")) else body
            if not limits or has(limits, ("!", *_QUANTIFIERS)):
                return None
            scripts = [Item("_", tuple(limits), span_of(limits))]
            is_counted = bool(_COUNTED.fullmatch(latex_of(limits).replace("\\le ", "\\le")))
        if not body or not scripts or (before and not (has(before[-1:], (",", "and")) and _stands_alone(before[:-1]))):
            return None
        one = Item(r"\mathbb", (owner._replace(kind="digit", value="1"),), owner.span)
        sign = owner._replace(kind=r"\sum", value=r"\sum")
        count = [sign, *scripts, one, Item("group", tuple(body), span_of(body), "()")]
        kind = _QUANTIFIERS[owner.kind]
        node = trees.tree("cases", self.phraser._read(count))._replace(value=kind + " counted" * is_counted)
        return trees.all_of([self.event(before[:-1]), node]) if before else node


def _bracket_integral(pending: list[Item]) -> None:
    """After a logarithm, which the formula reader would not apply to one."""
    if has(pending[-1:], [r"\log"]) and has(pending[-2:-1], [r"\int"]):
        ahead = pending[:-1]
        if integral := notation.take_integral(notation.take_symbol(ahead), ahead):
            pending[:-1] = [*ahead, Item("group", tuple(integral.whole), span_of(integral.whole), "()")]


def _neighbours(items: Sequence[Item]) -> Iterator[tuple[Item, Item]]:
    """At any depth, and whatever scripts stand between."""
    yield from pairwise(item for item in items if item.kind not in (*SCRIPTS, "'"))
    for item in items:
        yield from _neighbours(item.parts)


def _is_operand(items: Sequence[Item]) -> bool:
    return bool(items) and notation.take_operand(list(items)[::-1]) == list(items)


def _is_named(items: Sequence[Item]) -> bool:
    """By a capital, as an event is."""
    return _is_operand(items) and items[0].kind != "group" and next(symbols.letters(items), "")[:1].isupper()


def _stands_alone(items: Sequence[Item]) -> bool:
    """Whether it is an event even beside a relation, where a symbol might be one more of its operands."""
    return has(items, LINKS) or (_is_operand(items) and (is_event(items) or items[0].kind == r"\mathcal"))


def _range_and_body(items: list[Item]) -> tuple[list[Item], list[Item]]:
    """What follows a quantifier, cut at a colon, at "such that", or else at the first comma after a relation."""
    worded = (n for n, item in enumerate(items) if item.kind in ("remark", "word") and _SUCH_THAT.fullmatch(item.value))
    colons = (n for n, item in enumerate(items) if item.kind == ":")
    commas = (n for n, item in enumerate(items) if item.kind == "," and has(items[:n], LINKS) and has(items[n:], LINKS))
    end = min([*worded, *colons], default=None) or next(commas, len(items))
    return items[:end], items[end + 1 :]
