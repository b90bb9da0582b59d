"""The laws of each function and set, the quantified facts, and the library's lemmas, at the points of a goal."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import combinations, permutations, product

from verify.kernel import convexity as laws
from verify.kernel.algebra import allowed
from verify.kernel.binders import instance
from verify.kernel.lowering import plain
from verify.kernel.theorems import Refused, Theorem, assume, explained, tautology
from verify.language.claims import Claim, Point
from verify.language.convexity import CURVED, PROPERTIES, Property
from verify.language.definedness import Unsupported
from verify.language.library import shelf
from verify.language.logic import body_at, comparison, conj, conjuncts, eq, forall, implies, le
from verify.language.mappings import is_function, minus, space, times
from verify.language.sorts import element_sort, is_number, is_sequence, sort_of
from verify.language.terms import INT, TRUE, ZERO, App, Bind, Term, Var, app, fresh, is_binder, is_call
from verify.prover.context import parts
from verify.prover.inference import as_binder, detached, generalised, premise, specialised
from verify.prover.lemmas import lemma, named_lemma
from verify.prover.rules.convexity.gram import sum_of_squares, vanishing
from verify.prover.rules.convexity.ground import Interpolation, free_parts, is_norm, unfolded
from verify.prover.schemas import by_schema

MOST_POINTS = 8
_LOOKS = {"apply": (0, 1), "grad": (0, 1), "differentiable_at": (0, 1), "subgradient": (1, 2)}  # function and point


def listed(vector: Term) -> Term:
    """A vector that an operator gives, as the kernel's functions take it."""
    if is_number(vector) or isinstance(vector, Bind):
        return vector
    i, sort = fresh(Var("i", INT), vector.free), sort_of(vector)
    return Bind("seq", i, app("range", *sort.bounds[:2]), TRUE, app("index", vector, i))


def space_of(point: Term) -> Term:
    return space(sort_of(point))


class Inequalities:
    def __init__(self, ground: Interpolation, goal: Term) -> None:
        self.ground, self.goal = ground, goal
        self.looked: dict[Term, dict[Term, None]] = {}  # the points of each function
        self.points: dict[Term, None] = {}
        self._survey()
        self._at_minima()

    def _survey(self) -> None:
        ground = self.ground
        inside = [part for fact in ground.general for part in free_parts(fact.conclusion) if is_call(part, *_LOOKS)]
        terms = [ground.rewritten(formula)[0] for formula in (self.goal, *(le(0, _entry(part)) for part in inside))]
        terms += [fact.conclusion for fact in ground.equations]
        self.calls = [
            part
            for part in dict.fromkeys(p for term in (*terms, *ground.facts) for p in free_parts(term))
            if isinstance(part, App)
        ]
        for call in self.calls:
            found = []
            if call.op in _LOOKS:
                found = [[call.args[place] for place in _LOOKS[call.op]]]
            elif call.op == "prox":
                found = [[call.args[0], ground.tidy(listed(call))]]
            elif call.op == "proj" or (call.op == "in" and is_call(call.args[1], "convex_set")):
                self.points[ground.tidy(listed(call)) if call.op == "proj" else call.args[0]] = None
            for function, point in found:
                self.points[point] = self.looked.setdefault(function, {})[point] = None

    def of_space(self, domain: Term, function: Term | None = None) -> list[Term]:
        whole = self.ground.scalars.normal(space(element_sort(sort_of(domain))))
        points = self.looked.get(function, self.points) if function else self.points
        return [point for point in points if space_of(point) is whole][:MOST_POINTS]

    def _is_differentiable(self, function: Term, point: Term) -> bool:
        return bool(self.ground.plainly(app("differentiable_at", function, point)))

    # Minima

    def _at_minima(self) -> None:
        """At a minimum, or with a subgradient, a gradient that exists is known."""
        ground, count = self.ground, len(self.ground.equations)
        for function, points in self.looked.items():
            for x in points:
                if is_number(app("apply", function, x)):
                    (self._fermat if self._is_differentiable(function, x) else self._flat_at_minimum)(function, x)
        if len(ground.equations) > count or ground.scalars.parent:
            ground.resettle()
            self._survey()

    def _flat_at_minimum(self, f: Term, x: Term) -> None:
        flat = plain(app("subgradient", times(ZERO, x), f, x))
        rule = laws.definition(flat)
        for fact in self._stated_of(f, x):
            if reason := self._restated(as_binder(rule.conclusion.parts[0].parts[1]), fact):
                self.ground.add(tautology(flat, rule, reason))

    def _stated_of(self, f: Term, x: Term) -> list[Theorem]:
        """The quantified facts that name the value at this point."""
        ground = self.ground
        return [fact for fact in ground.general if app("apply", f, x) in map(ground.tidy, _values(fact.conclusion))]

    def _fermat(self, f: Term, x: Term) -> None:
        ground, whole, gradient = self.ground, space_of(x), app("grad", f, x)
        choices = [(fact, plain(times(ZERO, x))) for fact in self._stated_of(f, x)]
        choices += [
            (unfolded(fact), formula.parts[0]) for formula, fact in ground.facts.items() if _is_slope(formula, f, x)
        ]
        for fact, g in choices:
            domain = self._domain(fact, x)
            others = self.of_space(domain) if domain is not whole else [plain(minus(x, minus(gradient, g)))]
            for y in others:
                if found := self._at_least(laws.fermat(f, domain, g, x, y), fact):
                    self._vanishes(found, gradient, g) if domain is whole else ground.add(found)

    def _domain(self, fact: Theorem, point: Term) -> Term:
        """Over which a quantified fact ranges."""
        guard = conjuncts(as_binder(fact.conclusion).condition)
        return self.ground.tidy(guard[0].parts[1]) if guard and is_call(guard[0], "in") else space_of(point)

    def _at_least(self, rule: Theorem, fact: Theorem) -> Theorem | None:
        """The consequence of a law about a minimiser, whose first premise the fact may be."""
        least, *rest = conjuncts(premise(rule))
        reason = self._restated(as_binder(least), fact)
        more = reason and self.ground.plainly(conj(*rest))
        return reason and more and detached(rule, reason, more)

    def _restated(self, wanted: Bind, fact: Theorem) -> Theorem | None:
        """One `all` from another, with the same body but for spelling and definedness."""
        ground, z = self.ground, self.ground.scalars.fresh(wanted.var)
        inside = assume(allowed(wanted, z))
        with suppress(Refused):
            known = specialised(fact, z, ground.scalars.restated(allowed(as_binder(fact.conclusion), z), inside))
            goal, reasons = ground.rewritten(body_at(wanted, z))
            theorem = ground.scalars.follows(goal, ground.settled(parts(known)[-1]))
            return generalised(tautology(body_at(wanted, z), theorem, *reasons), wanted, z)
        return None

    def _vanishes(self, small: Theorem, gradient: Term, g: Term) -> None:
        """From `norm(gradient - g)^2 <= 0` to an equation."""
        ground, scalars = self.ground, self.ground.scalars
        if is_number(gradient):
            ground.define_number(scalars.follows(eq(gradient, g), small))
            return
        i = scalars.fresh(Var("i", INT))
        a, b = app("index", gradient, i), body_at(as_binder(g), i)
        total = Bind("sum", i, as_binder(g).domain, TRUE, (a - b) ** 2)
        each = vanishing(total, scalars.restated(le(total, 0), small))
        ground.equate(generalised(each, forall(i, total.domain, eq(a, b)), i))

    # Laws

    def of_laws(self) -> list[Theorem]:
        ground = self.ground
        ground.add(*filter(None, self._of_sets()))
        ground.add(*self._of_balls())
        for fact in list(ground.general):
            ground.add(*self._everywhere(fact))
        rules: list[Theorem | None] = [*self._of_subgradients()]
        for fact, stated in ground.properties():
            rules += self._of_property(fact, stated)
        ground.add(*filter(None, rules))
        return list(ground.facts.values())

    def _of_sets(self) -> Iterator[Theorem | None]:
        ground = self.ground
        for call in self.calls:
            if call.op == "proj" and is_call(call.args[0], "convex_set"):
                for y in self.of_space(call.args[0]):
                    inside, angle = parts(laws.projection(call.args[0], call.args[1], y))
                    yield inside
                    yield ground.applied(angle)
            elif call.op == "prox":
                f, x, step = call.args
                _, of_convex = parts(laws.proximal(f, space_of(x), x, step, x))
                if (found := ground.applied(of_convex)) and (along := ground.applied(parts(found)[1])):
                    yield along
                else:
                    yield from (
                        ground.applied(parts(laws.proximal(f, space_of(x), x, step, y))[0])
                        for y in self.of_space(space_of(x))
                    )

    def _of_balls(self) -> Iterator[Theorem]:
        for formula, fact in list(self.ground.facts.items()):
            match formula:
                case App("in", (_, App("convex_set", (App("ball"), _)))):
                    if same := self.ground.applied(laws.definition(formula)):
                        yield tautology(same.conclusion.parts[0].parts[1], same, fact)

    def _everywhere(self, fact: Theorem, points: list[Term] | None = None) -> Iterator[Theorem]:
        """A quantified fact at every choice of points."""
        formula = fact.conclusion
        if is_binder(formula, "all") and formula.var.sort.kind != "int":
            for point in self.points if points is None else points:
                if is_number(point) is is_number(formula.var):
                    if found := self.ground.at(fact, point):
                        *others, last = parts(found)  # most of the others only say that the last has a value
                        for part in (*(each for each in others if _compares_values(each.conclusion)), last):
                            yield from self._everywhere(part, points)
                    elif is_number(point) and not isinstance(formula.body, Bind):
                        yield detached(instance(formula, point), fact)  # arithmetic may yet use it by cases
        elif not isinstance(formula, Bind):
            yield fact

    def _of_subgradients(self) -> Iterator[Theorem]:
        for formula, fact in list(self.ground.facts.items()):
            if is_call(formula, "subgradient"):
                _, f, x = formula.args
                yield from self._everywhere(unfolded(fact), self.of_space(space_of(x), f))

    def _of_property(self, fact: Theorem, stated: Property) -> Iterator[Theorem | None]:
        ground, formula, f = self.ground, fact.conclusion, stated.function
        points = self.of_space(stated.domain, _head(f))
        if stated.op in ("rising", "falling"):
            yield from self._everywhere(unfolded(fact), points)
        elif stated.op == "lipschitz":
            yield from self._at_pairs(fact, stated)
        if stated.op not in (*CURVED, "smooth"):
            return
        for x, y in permutations(points, 2):
            if stated.op == "strongly_convex":
                for general in self._stated_of(f, x):
                    if is_call(part := self._domain(general, x), "convex_set"):
                        yield self._at_least(laws.growth(formula, part, x, y), general)
            slopes = [each.parts[0] for each in ground.facts if _is_slope(each, f, x) and stated.op != "concave"]
            if stated.op == "smooth" or self._is_differentiable(f, x):
                found = ground.applied(laws.tangent(formula, x, y))
                yield found and explained(found, f"by the tangents of {_head(f)}")
            elif slopes and stated.op == "strongly_convex":
                yield from (ground.applied(laws.support(formula, x, y, g)) for g in slopes)
            elif not slopes and is_call(stated.domain, *laws.WHOLE):
                yield ground.applied(laws.support(formula, x, y))
        for point in points if stated.op in CURVED else ():
            for ends in ground.segments(points, point):
                chord: Theorem | None = unfolded(fact)
                for value in ends:
                    chord = chord and ground.at(chord, value)
                yield chord

    def _at_pairs(self, fact: Theorem, stated: Property) -> Iterator[Theorem]:
        """That a function, or its gradient, is Lipschitz."""
        every = parts(unfolded(fact))[-1]
        for x, y in combinations(self.of_space(stated.domain, _head(stated.function)), 2):
            if (first := self.ground.at(every, x)) and (both := self.ground.at(first, y)):
                yield both

    # What is needed less often

    def of_library(self) -> list[Theorem]:
        """With them, that each smooth function has a Lipschitz gradient."""
        smooth = [each for each in self.ground.properties() if each[1].op == "smooth"]
        found = self.ground.add(*(pair for each in smooth for pair in self._at_pairs(*each)))
        for claim in shelf("convexity.md") if self.ground.scalars.session.library else ():
            for values in self._matches(claim):
                with suppress(Refused, Unsupported):
                    if theorem := self.ground.detached(lemma(claim, values)):
                        found += self.ground.add(parts(theorem)[-1])
        old, looked = set(self.points), {function: set(points) for function, points in self.looked.items()}
        self._survey()
        new = [point for point in self.points if point not in old]
        found += self.ground.add(*(each for fact in self.ground.general for each in self._everywhere(fact, new)))
        for fact, stated in self.ground.properties():  # a quantified fact may have taken a function to another's points
            if (old & self.looked.get(_head(stated.function), {}).keys()) - looked.get(_head(stated.function), set()):
                found += self.ground.add(*filter(None, self._of_property(fact, stated)))
        return found

    def _matches(self, claim: Claim) -> Iterator[Point]:
        """A lemma with a title is a rule. Its properties are looked for among the facts, and its points range."""
        wanted = [
            part
            for formula in claim.problem.hypotheses
            for part in conjuncts(formula)
            if is_call(part, *PROPERTIES, "subgradient")
        ]
        if not wanted or not claim.title:
            return
        choices = [[fact for fact in self.ground.facts if is_call(fact, part.op)] for part in wanted]  # type: ignore[attr-defined]
        for facts in product(*choices):
            values: Point = {}
            pairs = [pair for part, fact in zip(wanted, facts) for pair in zip(part.parts, fact.parts)]
            if any(values.setdefault(var, value) is not value for var, value in pairs):  # type: ignore[arg-type]
                continue
            f = next(var for var in values if is_function(var))
            domain = next(fact.parts[-1] for fact in facts if is_call(fact, *PROPERTIES))
            source = sort_of(f).argument
            if (
                not source
                or not is_call(domain, "vec" if source.high else "reals")
                or element_sort(sort_of(f)).kind != element_sort(sort_of(values[f])).kind
            ):
                continue
            if isinstance(source.high, Var):
                values[source.high] = domain.parts[0]
            free = [var for var in claim.variables if var not in values]
            for points in permutations(self.of_space(domain, _head(values[f])), len(free)):
                yield values | dict(zip(free, points))

    def of_norms(self, formulas: Iterable[Term]) -> list[Theorem]:
        """What each norm is, and the Cauchy-Schwarz inequality for each two."""
        norms = list(dict.fromkeys(part for formula in formulas for part in free_parts(formula) if is_norm(part)))[
            :MOST_POINTS
        ]
        totals = [as_binder(norm.parts[0]) for norm in norms]
        found = [detached(by_schema(_root, total), sum_of_squares(total)) for total in totals]
        for a, b in combinations(totals, 2) if self.ground.scalars.session.library else ():
            if a.domain is b.domain and is_call(a.domain, "range"):
                x, y = (Bind("seq", each.var, each.domain, TRUE, each.body.parts[0]) for each in (a, b))
                if theorem := self.ground.detached(
                    named_lemma("sequences", "cauchy_schwarz", n=a.domain.args[1], x=x, y=y)
                ):
                    found.append(parts(theorem)[-1])
        return [part for theorem in found for part in parts(theorem)]


def _root(square: Term) -> Term:
    return implies(le(0, square), conj(le(0, app("sqrt", square)), eq(app("sqrt", square) ** 2, square)))


def _head(function: Term) -> Term:
    """A property of a function with vector values is stated of `fun(y: F(y))`."""
    if is_binder(function, "fun") and is_binder(body := function.body, "seq") and is_call(body.body, "index"):
        call = body.body.args[0]
        if is_call(call, "apply") and function.var not in call.args[0].free:
            return call.args[0]
    return function


def _entry(value: Term) -> Term:
    return value if is_number(value) else app("index", value, 1) if is_sequence(value) else ZERO


def _values(formula: Term) -> list[Term]:
    return [part for part in free_parts(formula) if is_call(part, "apply")]


def _compares_values(formula: Term) -> bool:
    if is_binder(formula, "all"):
        return any(map(_compares_values, conjuncts(formula.body)))
    return bool(comparison(formula)) and any(is_number(value) for value in _values(formula))


def _is_slope(formula: Term, f: Term, x: Term) -> bool:
    return is_call(formula, "subgradient") and formula.args[1:] == (f, x)
