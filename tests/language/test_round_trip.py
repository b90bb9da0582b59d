"""Random formulas, printed in many styles by a printer that shares nothing with the reader, and read back."""

import math
import os
import random
from fractions import Fraction
from itertools import pairwise

from verify.evaluate import exact
from verify.language.errors import InputError
from verify.language.reading import read_text
from verify.language.terms import Num

ROUNDS = int(os.environ.get("FUZZ_ROUNDS", "360")) // 3
# Each symbol's name, its value, and the ways in which one paper may write it.
SYMBOLS = [
    ("x", Fraction(5, 3), ["x", "{x}"]),
    ("alpha", Fraction(-2, 7), [r"\alpha", "α"]),
    ("yhat", Fraction(3, 2), [r"\hat y", r"\hat{y}", r"\widehat{y}"]),
    ("Fcal", Fraction(-4), [r"\mathcal{F}", r"\mathcal F", r"{\cal F}"]),
    ("gap", Fraction(1, 5), [r"\mathrm{gap}", r"{\rm gap}", r"\operatorname{gap}"]),
    ("w_0", Fraction(7), ["w_0", "w_{0}"]),
    ("v", Fraction(2, 9), [r"\mathbf{v}", r"{\bf v}"]),
]
VALUES = {name: value for name, value, _ in SYMBOLS} | {"n": Fraction(3)}
HEAD = f"%: claim c\n%:   let n: int\n%:   let {', '.join(name for name, *_ in SYMBOLS)}: real\n"
SIZES = [("", ""), ("", ""), (r"\left", r"\right"), (r"\bigl", r"\bigr"), (r"\Big", r"\Big"), (r"\mleft", r"\mright")]
RELATIONS = {
    "le": [r"\le", r"\leq", r"\leqslant"],
    "eq": ["="],
    "gt": [">"],
    "ge": [r"\geq"],
    "ne": [r"\neq", r"\not="],
}
REASONS = [r"&& \text{(by Jensen)}", r"\quad \mbox{by Lemma~\ref{a}}", r"\tag{$*$}", r"\label{eq:a_1}", r"\nonumber"]
NOTES = ["(a)", r"\text{(ii)}", r"\eqref{eq:b}", r"\text{Jensen}"]
SUM, PRODUCT, FRACTION, POWER, ATOM = range(5)


class Printed:
    """Pieces of LaTeX, how tightly they bind, and their value at each value of the index `k`."""

    def __init__(self, pieces, level, value):
        self.pieces, self.level, self.value = pieces, level, value


class Printer:
    def __init__(self, seed):
        self.rng = random.Random(seed)
        self.pick = self.rng.choice

    def enclosed(self, opener, pieces, closer):
        left, right = self.pick(SIZES)
        return [left + opener, *pieces, right + closer]

    def at(self, level, term):
        return term.pieces if term.level >= level else self.enclosed("(", term.pieces, ")")

    def leaf(self, has_index):
        if has_index and self.rng.random() < 0.4:
            return Printed(["k"], ATOM, lambda k: k)
        if self.rng.random() < 0.3:
            text, value = self.pick([("2", 2), ("13", 13), ("0.25", Fraction(1, 4)), (r"1\,000", 1000)])
            return Printed([text], ATOM, lambda k: Fraction(value))
        _, value, spellings = self.pick(SYMBOLS)
        return Printed([self.pick(spellings)], ATOM, lambda k: value)

    def term(self, depth, has_index=False):
        if depth <= 0:
            return self.leaf(has_index)
        a, b = (self.term(depth - self.pick([1, 1, 2]), has_index) for _ in range(2))
        forms = [self.sum, self.sum, self.product, self.product, self.fraction, self.power, self.bars, self.extreme]
        return self.pick([*forms, self.cases])(a, b) if has_index or self.rng.random() < 0.85 else self.big(depth)

    def sum(self, a, b):
        sign = self.pick([1, -1])
        pieces = [*a.pieces, "+" if sign > 0 else "-", *self.at(PRODUCT, b)]
        return Printed(pieces, SUM, lambda k: a.value(k) + sign * b.value(k))

    def product(self, a, b):
        left, right = self.at(FRACTION, a), self.at(FRACTION, b)
        is_numeral = right[0][0].isdigit() or b.level == FRACTION
        signs = [r"\cdot", r"\times"] if is_numeral else [r"\cdot", "", r"\,"]
        return Printed([*left, self.pick(signs), *right], PRODUCT, lambda k: a.value(k) * b.value(k))

    def fraction(self, a, b):
        def value(k):
            return a.value(k) / (1 + b.value(k) ** 2)

        below = ["1", "+", *self.at(ATOM, b), self.pick(["^2", "^{2}"])]
        style = self.pick([r"\frac", r"\dfrac", r"\tfrac", r"\over", "/"])
        if style == "/":
            return Printed([*self.at(POWER, a), "/", *self.enclosed("(", below, ")")], PRODUCT, value)
        if style == r"\over":
            return Printed(["{", *a.pieces, style, *below, "}"], FRACTION, value)
        return Printed([style + "{", *a.pieces, "}{", *below, "}"], FRACTION, value)

    def power(self, a, b):
        exponent, text = self.pick([(2, "^2"), (3, "^{3}"), (3, "^n"), (4, "^{n+1}"), (2, r"^\frac42")])
        return Printed([*self.at(ATOM, a), text], POWER, lambda k: a.value(k) ** exponent)

    def bars(self, a, b):
        opener, closer, function = self.pick(
            [
                (r"\left|", r"\right|", abs),
                (r"\lvert", r"\rvert", abs),
                (r"\lfloor", r"\rfloor", math.floor),
                (r"\left\lceil", r"\right\rceil", math.ceil),
                ("(", ")_+", lambda value: max(value, 0)),
            ]
        )
        return Printed([opener, "1", "+", *a.pieces, closer], POWER, lambda k: Fraction(function(1 + a.value(k))))

    def extreme(self, a, b):
        function = self.pick([min, max])
        name = self.pick(["\\{}", "\\operatorname{{{}}}", "{}"]).format(function.__name__)
        opener, closer = self.pick(["()", (r"\{", r"\}")])
        pieces = [name, *self.enclosed(opener, [*a.pieces, ",", *b.pieces], closer)]
        return Printed(pieces, POWER, lambda k: function(a.value(k), b.value(k)))

    def cases(self, a, b):
        opener, closer = self.pick(
            [(r"\begin{cases}", r"\end{cases}"), (r"\left\{\begin{array}{ll}", r"\end{array}\right.")]
        )
        test = [self.pick([r"& \text{if }", r", & \mbox{for}", "&"]), *a.pieces, ">", "1"]
        pieces = [opener, *a.pieces, *test, r"\\", *b.pieces, r"& \text{otherwise}" + closer]
        return Printed(pieces, FRACTION, lambda k: a.value(k) if a.value(k) > 1 else b.value(k))

    def big(self, depth):
        body = self.term(depth - 1, has_index=True)
        name, function = self.pick([(r"\sum", sum), (r"\sum\limits", sum), (r"\prod", math.prod)])
        limits = self.pick(
            ["_{k=1}^n", "^{n}_{k=1}", r"_{k \in [n]}", r"_{1 \le k \le n}", r"_{k = n, \dots, 1}", r"_{0 < k \leq n}"]
        )
        pieces = self.enclosed("(", [name + limits, *self.at(ATOM, body)], ")")
        return Printed(pieces, ATOM, lambda _: function(body.value(Fraction(k)) for k in (1, 2, 3)))

    def chain(self):
        """The pieces of a display, its environment, its relations, and the values of its sides."""
        sides = [self.term(self.pick([1, 2, 3])) for _ in range(self.pick([2, 3, 4]))]
        relations = [self.pick(list(RELATIONS)) for _ in sides[1:]]
        has_rows = self.rng.random() < 0.7
        pieces = list(sides[0].pieces)
        for number, (relation, side) in enumerate(zip(relations, sides[1:])):
            sign = self.pick(RELATIONS[relation])
            if self.rng.random() < 0.3:
                sign = self.pick([r"\overset", r"\stackrel"]) + f"{{{self.pick(NOTES)}}}{{{sign}}}"
            if has_rows:
                sign = (self.pick([r"\\", r"\\[2pt]"]) + "\n" if number else "") + self.pick(["&%s", "%s{}&"]) % sign
            pieces += [sign, *side.pieces]
            if has_rows and self.rng.random() < 0.5:
                pieces.append(self.pick(REASONS))
        environment = self.pick(["align", "align*", "flalign"] if has_rows else ["equation", "displaymath"])
        return pieces, environment, relations, [side.value(None) for side in sides]


def read(pieces, environment):
    text = f"{HEAD}\\begin{{{environment}}} {' '.join(pieces)} \\end{{{environment}}}\n"
    return read_text(text, "paper.tex").claims[0]


def test_a_printed_chain_reads_back_with_the_same_relations_and_values():
    for seed in range(ROUNDS):
        pieces, environment, relations, values = Printer(seed).chain()
        claim = read(pieces, environment)
        point = {var: Num(VALUES[var.name]) for var in claim.variables}
        formula = claim.conclusion.formula
        links = formula.args if formula.op == "chain" else [formula]
        found = [(link.op, *(exact.value(side, point) for side in link.args)) for link in links]
        expected = [(relation, Num(a), Num(b)) for relation, (a, b) in zip(relations, pairwise(values))]
        assert found == expected, " ".join(pieces)


def test_a_token_that_is_added_changes_the_reading_or_is_refused():
    extras = ["z", "7", "+ z", "- 7", "!", "'", "^z", "_z", r"\le z", "= 7", r"\sqrt", r"\log", r"\not", r"\pm", "?"]
    extras += [r"\quad \le z", r"\text{ if } z > 0", r"\quad \text{(mod 2)}", r"\dots", r"\infty", r"\tag{for odd $n$}"]
    outcomes = set()
    for seed in range(ROUNDS):
        printer = Printer(seed)
        pieces, environment, *_ = printer.chain()
        before = read(pieces, environment).conclusion.text
        position, extra = printer.rng.randint(0, len(pieces)), printer.pick(extras)
        is_replaced = position < len(pieces) and pieces[position].isalnum() and seed % 2
        changed = [*pieces[:position], extra, *pieces[position + bool(is_replaced) :]]
        try:
            assert read(changed, environment).conclusion.text != before, " ".join(changed)
            outcomes.add("changed")
        except InputError:
            outcomes.add("refused")
    assert outcomes == {"changed", "refused"}
