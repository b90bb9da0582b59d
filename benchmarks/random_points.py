"""Simple values of every sort, chosen without the search: singular matrices, kinks, heavy tails and the like."""

from contextlib import suppress
from fractions import Fraction
from functools import reduce
from random import Random

from verify.evaluate.errors import Undecided, Undefined
from verify.evaluate.exact import value
from verify.language.claims import Point
from verify.language.logic import le
from verify.language.terms import FALSE, INT, REAL, REALS, TRUE, ZERO, Bind, Num, Sort, Term, Var, app

CORNERS = [Num(Fraction(text)) for text in ("0", "1", "-1", "2", "-2", "3", "1/2", "-1/2", "3/2")]
CHANCES = [[Num(Fraction(text)) for text in law.split()] for law in ("1", "1/2 1/2", "1/4 3/4", "1/4 1/4 1/4 1/4")]
NAMED_LAWS = [
    app("normal law", 0, 1),
    app("uniform law", 0, 1),
    app("exponential law", 1),
    app("laplace law", 0, 1),
    app("pareto law", 3),
    app("poisson law", 1),
    app("geometric law", Fraction(1, 2)),
]
LONGEST = 6


class OutOfReach(Exception):
    """No value of the sort is made here."""


def random_points(variables: list[Var], chance: Random, count: int) -> list[Point]:
    """A variable in the range of a type comes before the variable of that type."""
    points = []
    for _ in range(count):
        with suppress(OutOfReach, Undecided, Undefined):
            drawing = Drawing(chance)
            for var in variables:
                drawing.point[var] = drawing.of(var.sort)
            points.append(drawing.point)
    return list({tuple(point.values()): point for point in points}.values())


def total(terms: list[Term]) -> Term:
    return reduce(Term.__add__, terms) if terms else ZERO


class Drawing:
    def __init__(self, chance: Random) -> None:
        self.chance, self.point, self.chances = chance, {}, chance.choice(CHANCES)

    def number(self, kind: str = "real") -> Term:
        return self.chance.choice(CORNERS[:6] if kind == "int" else CORNERS)

    def span(self, sort: Sort) -> range:
        low, high = (int(value(end, self.point).value) for end in (sort.low, sort.high))
        if high - low >= LONGEST:
            raise OutOfReach
        return range(low, high + 1)

    def of(self, sort: Sort) -> Term:
        item = sort.item or REAL
        match sort.kind:
            case _ if sort.chance == "independent":
                return app("list", *(self.law(item, self.chance.choice(CHANCES)) for _ in self.span(sort)))
            case _ if sort.chance == "iid":
                return self.law(item, self.chance.choice(CHANCES))
            case _ if sort.chance:
                return self.law(Sort(sort.kind, sort.low, sort.high, sort.item), self.chances)
            case "real" | "int":
                return self.number(sort.kind)
            case "bool":
                return self.chance.choice([TRUE, FALSE])
            case "seq" if sort.high is None:
                return self.endless(sort)
            case "seq" if item.kind == "seq" and item.item == REAL and item.bounds == sort.bounds[:2]:
                return self.square(len(self.span(sort)))
            case "seq":
                return app("list", *(self.of(item) for _ in self.span(sort)))
            case "set" if sort.infinite:
                corners = [self.of(item) for _ in range(self.chance.randint(1, 3))]
                return self.chance.choice([app("ball", corners[0], 1), app("hull", app("list", *corners))])
            case "set" if sort.low:
                return app("set", *(each for each in self.span(sort) if self.chance.random() < 0.5))
            case "fun":
                return self.function(sort)
        raise OutOfReach

    def law(self, sort: Sort, chances: list[Term]) -> Term:
        if sort == REAL and self.chance.random() < 0.15:
            return self.chance.choice(NAMED_LAWS)
        return app("law", *(part for weight in chances for part in (weight, self.of(sort))))

    def square(self, order: int) -> Term:
        """Any matrix, a symmetric one, or a Gram matrix, which is often singular."""
        rows = [[self.number().value for _ in range(order)] for _ in range(order)]
        rank, kind = self.chance.randint(0, order + 1), self.chance.choice(["any", "symmetric", "Gram", "Gram"])

        def entry(i: int, j: int) -> Fraction:
            if kind == "Gram":
                return sum(row[i] * row[j] for row in rows[:rank]) + (rank > order and i == j)
            return rows[i][j] if kind == "any" else rows[max(i, j)][min(i, j)]

        return app("list", *(app("list", *(entry(i, j) for j in range(order))) for i in range(order)))

    def endless(self, sort: Sort) -> Term:
        if (sort.item or REAL) != REAL:
            raise OutOfReach
        k, low = Var("k", INT), value(sort.low, self.point)
        step = k - low + 1
        body = self.chance.choice([Num(1), 1 / step, 1 / step**2, Num(2) ** -step, Num(-1) ** step / step, step])
        return Bind("seq", k, app("onward", low), TRUE, self.number() * body)

    def function(self, sort: Sort) -> Term:
        argument, item = sort.argument, sort.item or REAL
        if argument == REAL:
            y, domain = Var("y"), REALS
            coordinates: list[Term] = [y]
        elif argument.kind == "seq" and (argument.item or REAL) == REAL:
            y = Var("y", argument.mapped(lambda end: value(end, self.point)))
            domain = app("vec", y.sort.high)
            coordinates = [app("index", y, place) for place in self.span(argument)]
        else:
            raise OutOfReach

        def body() -> Term:
            line = total([self.number() * each for each in coordinates]) + self.number()
            bowl = total([each**2 for each in coordinates]) / 2
            huber = app("if", le(app("abs", line), 1), line**2 / 2, app("abs", line) - Fraction(1, 2))
            kinks = [app("abs", line), app("max", line, 0), -app("abs", line), app("if", le(line, 0), 0, 1)]
            return self.chance.choice([line, line**2, bowl, bowl + line, -bowl, line**3, huber, *kinks])

        if item not in (REAL, argument):
            raise OutOfReach
        return Bind("fun", y, domain, TRUE, body() if item == REAL else app("list", *(body() for _ in coordinates)))
