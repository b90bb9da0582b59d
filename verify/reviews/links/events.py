"""Means, probabilities and the events in them, as syntax."""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import TYPE_CHECKING

from verify.language.latex import symbols, trees
from verify.language.latex.items import Item, has, is_bracket, kinds, span_of, split, values
from verify.language.latex.notation import LINKS, ORDERS
from verify.language.source import Node
from verify.reviews.links import notation
from verify.reviews.links.notation import SEPARATORS
from verify.reviews.links.spelling import latex_of, plain_text

if TYPE_CHECKING:
    from verify.reviews.links.phrases import Phraser

_LAWS = {"Var": "nonnegative", "P": "probability", "indicator": "probability"}
_AND, _OR = (",", "and", r"\cap", r"\wedge"), ("or", r"\cup", r"\vee")
_QUANTIFIERS = {"exists": "any", "forall": "all", r"\bigcup": "any", r"\bigcap": "all"}
_DENIALS = {"!=": "=", "not in": "in"}
_COMPLEMENT = re.compile(r"\^\{(?:c|\\complement|\\(?:mathrm|operatorname)\{[cC]\})\}")
_SUCH_THAT = re.compile(r"[ ,]*(?:s\. ?t\.?|such that)[ ,]*")
_COUNTED = re.compile(r"1\\le.*|[a-z]=1,.*|[a-z]\\in\[[^,]*\]|.*\b[ijk]\b.*\\le.*")


def is_event(items: Sequence[Item]) -> bool:
    """Whether it is one by its form alone."""
    items = notation.unbracketed(items)
    is_joined = has(items, (*LINKS, *_QUANTIFIERS, r"\cap", r"\cup", r"\setminus", "not"))
    return is_joined or bool(_COMPLEMENT.fullmatch(latex_of(items[-1:])))


class ChancePhraser:
    def __init__(self, phraser: Phraser) -> None:
        self.phraser = phraser

    def take(self, pending: list[Item]) -> Node | None:
        """A mean, a probability, a variance or an indicator, off the end of the reversed list."""
        name = notation.chance_operator(pending) or self._plain_operator(pending)
        if not name:
            return None
        head = notation.take_symbol(pending)
        below = next((item.parts for item in head if item.kind == "_"), ())
        if name == "indicator" and below and not is_bracket(pending):
            argument, inside = [], notation.unbracketed(below)
        elif is_bracket(pending):
            argument = [pending.pop()]
            inside = argument[0].parts
        else:
            argument = self._operand(pending)
            is_whole = notation.take_operand(argument[::-1]) == argument or notation.chance_operator(argument[::-1])
            inside = argument if is_whole else ()
        if name == "E" and values(argument) == ["()"] and has(pending[-1:], ["^"]):
            whole = latex_of([*argument, pending[-1]])
            if self.phraser._choose(pending[-1].tokens[0], "the power outside the mean", f"the mean of ${whole}$"):
                inside = argument = [*argument, pending.pop()]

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
        r"""`\mathbf{1}\{A\}`, `P(A \cup B)`, and `P(A)` in a formula that has such a one."""
        ahead = list(pending)
        head = notation.take_symbol(ahead)
        letter = plain_text(head[0])
        if letter not in ("1", "I", "P") or not is_bracket(ahead) or has(head, ["^"]) or has(ahead[-1].parts, [";"]):
            return None
        inside = ahead[-1].parts
        if letter != "P":
            is_mutual = has(inside, (":", r"\mid")) and not has(inside, _QUANTIFIERS)
            return "indicator" if (is_event(inside) or ahead[-1].value == r"\{\}") and not is_mutual else None
        pairs = zip(self.phraser.items, self.phraser.items[1:])
        is_seen = any(latex_of([a]) == latex_of(head) and b.kind == "group" and is_event(b.parts) for a, b in pairs)
        is_named = not any(each[0].islower() for each in symbols.letters([i for i in inside if i.kind != "_"]))
        return "P" if is_seen and (is_named or is_event(inside)) and not has(inside[1:2], [":"]) else None

    def _operand(self, pending: list[Item]) -> list[Item]:
        r"""Of an operator with no brackets, which in `\E_x \E_y f` is all of the next."""
        run: list[Item] = []
        while pending and notation.chance_operator(pending) == "E":
            run += notation.take_symbol(pending)
        if run and is_bracket(pending):
            return [*run, pending.pop()]
        return run + notation.take_product(pending, until=notation.chance_operator)

    def _mean(self, name: str, head: Sequence[Item], inside: Sequence[Item]) -> Node | None:
        phraser = self.phraser
        (body, *given), bars = split(inside, [r"\mid"])
        runs = [body] if name == "P" else split(body, [","])[0]
        if not all([*runs, *given]) or len(given) > 1 or len(runs) > (2 if name == "Cov" else 1):
            return None
        sign = [head[0]._replace(kind=r"\E", parts=()), *(_unbolded(script) for script in head[1:])]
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

    def event(self, items: Sequence[Item]) -> Node:
        """Its parts are a phrase, and then what that means, if it is more than an unknown."""
        while items and (inner := notation.unbracketed(items)) is not items and inner:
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
            is_named = _is_operand(runs[-1]) and plain_text(runs[-1][0]).isupper() and not has(items, ORDERS)
            is_whole = not any(related) or all(map(_stands_alone, runs[:-1] if is_named else runs))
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


def _unbolded(script: Item) -> Item:
    r"""`\E_\mu` and `\P_{\boldsymbol\mu}` are under one law."""
    is_bold = kinds(script.parts) == [r"\mathbf"] and len(plain_text(script.parts[0])) > 1
    return script._replace(parts=script.parts[0].parts) if is_bold else script


def _is_operand(items: Sequence[Item]) -> bool:
    return bool(items) and notation.take_operand(list(items)[::-1]) == list(items)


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
