"""The facts that bear on a goal, at the steps that it speaks of, with each vector that an equation gives put in."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import lru_cache

from verify.kernel import convexity as laws
from verify.kernel.algebra import allowed
from verify.kernel.binders import attained, extreme_place, instance
from verify.kernel.mappings import equal_vectors
from verify.kernel.polynomials import Poly
from verify.kernel.theorems import Refused, Theorem, tautology
from verify.language.convexity import PROPERTIES, Property
from verify.language.definedness import Unsupported
from verify.language.logic import body_at, conjuncts, eq, forall
from verify.language.mappings import space
from verify.language.sorts import is_finite, is_integer, is_number, sort_of
from verify.language.terms import INT, TRUE, App, Bind, Num, Term, Var, app, is_binder, is_call, rebuild, subterms
from verify.prover.context import Context, parts
from verify.prover.elimination import solved_for
from verify.prover.inference import (
    all_proved,
    apart,
    as_binder,
    consequence,
    detached,
    generalised,
    premise,
    specialised,
)
from verify.prover.rules.convexity.gram import is_unknown

MOST_UNROLLED = 6


@lru_cache(maxsize=1 << 14)
def free_parts(term: Term) -> tuple[Term, ...]:
    """The subterms that name no variable of a binder around them."""
    inner = (part for arg in term.parts for part in free_parts(arg))
    if isinstance(term, Bind):
        inner = (part for part in inner if term.var not in part.free)
    return tuple(dict.fromkeys((term, *inner)))


def is_norm(term: Term) -> bool:
    return is_call(term, "sqrt") and is_squares(term.args[0])


def is_squares(term: Term) -> bool:
    return is_binder(term, "sum") and is_call(term.body, "pow") and term.body.args[1] is Num(2)


def is_sum_of_weights(term: Term) -> bool:
    """Such as that of the step sizes, which may multiply a value."""
    return is_binder(term, "sum") and not is_unknown(term.body) and not is_call(term.body, "mul", "pow")


def steps_in(*terms: Term) -> list[Term]:
    """The indices at which they look at a sequence of numbers, vectors or functions."""
    found = (part.args[1] for term in terms for part in free_parts(term) if is_call(part, "index"))
    return list(dict.fromkeys(found))


def entries_equation(formula: Term) -> Term | None:
    """The equation in `all(... and a[i] == b[i] for i in 1..d)`."""
    if not is_binder(formula, "all") or formula.condition is not TRUE or not is_finite(formula.domain):
        return None
    last = (conjuncts(formula.body) or [TRUE])[-1]
    places = [part.args[1] for part in subterms(last) if is_call(part, "index") and formula.var in part.args[1].free]
    is_entrywise = places and all(place is formula.var for place in places)
    inside_calls = any(formula.var in part.free for part in subterms(last) if is_call(part, "apply", "grad"))
    return last if is_call(last, "eq") and is_entrywise and not inside_calls else None


class Interpolation:
    def __init__(self, context: Context, goal: Term) -> None:
        self.context = context
        self.scalars = self._about_parameters(context, context.facts)
        self.facts: dict[Term, Theorem] = {}  # with no quantifier
        self.general: list[Theorem] = []  # over infinite domains
        self.equations: list[Theorem] = []
        self._ranged: list[Theorem] = []
        self._stated: list[Theorem] = []
        self._rewritten: dict[tuple[Context, int, Term], tuple[Term, list[Theorem]]] = {}
        for fact in context.facts:
            self._sort(fact)
        self._at_steps(goal)
        self.scalars = self.scalars.knowing(*self._about_parameters(context, self._stated).facts)
        waiting = []
        for fact in self._stated:
            if entries_equation(fact.conclusion):
                self.equate(fact)
            elif is_unknown(fact.conclusion) or _is_step_of_power(fact.conclusion):
                waiting.append(fact)
        for fact in waiting:
            self.define_number(fact)
        self.add(*waiting)

    @staticmethod
    def _about_parameters(context: Context, facts: Iterable[Theorem]) -> Context:
        plain_facts = tuple(fact for fact in facts if not is_unknown(fact.conclusion))
        return context.recall(
            (Interpolation, plain_facts), lambda: Context(context.session, context.strategy, plain_facts)
        )

    def _sort(self, fact: Theorem) -> None:
        for part in parts(fact):
            formula = part.conclusion
            if is_call(formula, "implies") and not is_unknown(formula.args[0]):
                if reason := self.scalars.deduce(formula.args[0]):
                    self._sort(detached(part, reason))
            elif not is_binder(formula, "all") or entries_equation(formula):
                self._stated.append(part)
            elif not is_finite(formula.domain) and not is_integer(formula.var):
                self.general.append(part)
            elif not _is_about_indices(formula):
                self._ranged.append(part)

    def _at_steps(self, goal: Term) -> None:
        """Quantified facts at the indices that occur, and for a lone one, at the index before it."""
        normal = self.scalars.normal
        seen = steps_in(
            goal, *(normal(f.conclusion) for f in self._stated if is_call(f.conclusion, "le", "lt", "ge", "gt", "eq"))
        )
        seen += steps_in(normal(goal))
        extrema = [part for part in free_parts(goal) if is_binder(part, "min", "max")]
        seen += map(extreme_place, extrema)
        steps = list(dict.fromkeys(normal(step) for step in seen if is_integer(step)))
        for step in list(steps):
            if isinstance(step, Num):
                steps += (Num(step.value - back) for back in range(1, min(int(step.value), MOST_UNROLLED) + 1))
            elif (
                step.free
                and not isinstance(step, Bind)
                and normal(step + 1) not in steps
                and normal(step - 1) not in steps
            ):
                steps.append(normal(step - 1))
        steps = list(dict.fromkeys(steps))
        for binder in extrema:
            rule = attained(binder)
            if found := self._is_inhabited(as_binder(premise(rule))):
                inside, value = parts(detached(rule, found))
                self.add(inside)
                self._sort(value)
            for step in steps:
                if reason := self._admits(binder, step):
                    self._sort(detached(instance(binder, step), reason))
        done = 0
        while done < len(self._ranged):  # an instance may be quantified in turn
            fact, done = self._ranged[done], done + 1
            for step in steps:
                if reason := self._admits(as_binder(fact.conclusion), step):
                    self._sort(specialised(fact, step, reason))

    def _is_inhabited(self, some: Bind) -> Theorem | None:
        first = some.domain.parts[0] if is_call(some.domain, "range") else None
        if first is None:
            return None
        reason = self._admits(some, first)
        return reason and tautology(some, instance(some, first), reason)

    def _admits(self, binder: Bind, step: Term) -> Theorem | None:
        guard = allowed(binder, step)
        if isinstance(step, Bind):
            return self.plainly(guard)
        return self.scalars.recall(guard, lambda: self.scalars.deduce(guard))

    # Equations

    def equate(self, fact: Theorem) -> None:
        """From now on a vector of this equation is replaced, if it can be solved for one."""
        statement = as_binder(fact.conclusion)
        i = self.scalars.fresh(statement.var)
        written = conjuncts(body_at(statement, i))[-1]
        whole = forall(statement.var, statement.domain, conjuncts(statement.body)[-1])
        fact = self.settled(generalised(tautology(written, specialised(fact, i)), whole, i))
        if not is_binder(fact.conclusion, "all") or not (gap := self.scalars.gap(body_at(fact.conclusion, i))):
            return
        first = self.scalars.normal(written.parts[0])
        entries = [atom for atom in gap[1].atoms if is_call(atom, "index") and atom.args[1] is i]
        for entry in sorted(entries, key=lambda atom: (atom is not first, -atom.size)):
            value = solved_for(self.scalars, gap[1], entry)
            if value is not None and entry.parts[0] not in subterms(value.term):
                each = self.scalars.follows(eq(entry, value.term), specialised(fact, i))
                self.equations.append(generalised(each, forall(i, fact.conclusion.domain, each.conclusion), i))
                return

    def define_number(self, fact: Theorem) -> None:
        """An equation that gives a real point, a derivative, a power or a sum of weights is put in likewise."""
        match fact.conclusion:
            case App("eq", (left, right)) if not is_integer(left):
                atom, value = self.scalars.normal(left), self.scalars.normal(right)
                is_point = (isinstance(atom, Var) or is_call(atom, "index")) and not any(
                    map(is_squares, subterms(right))
                )
                if (is_point or is_call(atom, "grad", "pow") or is_sum_of_weights(atom)) and atom not in subterms(
                    value
                ):
                    equation = self.scalars.restated(eq(atom, value), fact)
                    self.scalars = Context(self.scalars.session, self.scalars.strategy, (), self.scalars)
                    self.scalars.rewrite(equation)

    def tidy(self, term: Term) -> Term:
        """In normal form, but that a norm stays the root of a sum of squares."""
        if is_norm(term):
            total = as_binder(term.parts[0])
            entry = self.scalars.normal(total.body.parts[0])
            return app("sqrt", Bind("sum", total.var, self.scalars.normal(total.domain), total.condition, entry**2))
        if isinstance(term, App) and any(is_norm(part) or is_call(part, "abs") for part in free_parts(term)):
            is_arithmetic = is_number(term) or is_call(term, "le", "lt", "ge", "gt", "eq")
            if is_arithmetic and not is_call(term, "index", "apply", "grad"):
                return rebuild(term, self.tidy)
        return self.scalars.normal(term)

    def rewritten(self, formula: Term) -> tuple[Term, list[Theorem]]:
        """With no vector that an equation gives, and why it says the same."""
        key = self.scalars, len(self.equations), formula
        if key not in self._rewritten:
            self._rewritten[key] = self._rewrite(formula)
        return self._rewritten[key]

    def _rewrite(self, formula: Term) -> tuple[Term, list[Theorem]]:
        reasons: list[Theorem] = []
        while True:
            if (tidied := self.tidy(formula)) is not formula:
                reasons += map(self.scalars.equivalence, (formula, tidied))
            present = set(subterms(tidied))
            rules = (
                (equal_vectors(as_binder(e.conclusion), tidied), e) for e in self.equations if _vector(e) in present
            )
            found = next(((rule, e) for rule, e in rules if _result(rule) is not tidied), None)
            if not found:
                return tidied, reasons
            formula = _result(found[0])
            reasons.append(detached(*found))

    def settled(self, theorem: Theorem) -> Theorem:
        formula, reasons = self.rewritten(theorem.conclusion)
        return tautology(formula, theorem, *reasons)

    def add(self, *theorems: Theorem) -> list[Theorem]:
        found = [each for theorem in theorems for part in parts(theorem) for each in parts(self.settled(part))]
        self.facts |= {fact.conclusion: fact for fact in found if fact.conclusion not in self.facts}
        return found

    def resettle(self) -> None:
        facts, self.facts = self.facts, {}
        self.add(*facts.values())

    # Side conditions

    def properties(self) -> Iterator[tuple[Theorem, Property]]:
        for formula, fact in list(self.facts.items()):
            if is_call(formula, *PROPERTIES):
                yield fact, Property.of(formula.op, formula.args)

    def applied(self, rule: Theorem) -> Theorem | None:
        """The consequence of a rule, if it has no premise or a plain one."""
        if not is_call(rule.conclusion, "implies"):
            return rule
        reason = self.plainly(premise(rule))
        return reason and detached(rule, reason)

    def detached(self, cited: Theorem) -> Theorem | None:
        """The conclusion of a lemma, whose hypotheses are plain or speak only of indices."""
        reasons = all_proved(
            self.plainly(part) or (apart(self.scalars, part, Context.deduce) if isinstance(part, Bind) else None)
            for part in conjuncts(premise(cited))
        )
        return None if reasons is None else detached(cited, *reasons)

    def plainly(self, goal: Term) -> Theorem | None:
        if not is_unknown(goal):
            return self.scalars.recall(goal, lambda: self.scalars.deduce(goal))
        if is_call(goal, "and"):
            found = []
            for part in goal.args:
                if not (theorem := self.plainly(part)):
                    return None
                found.append(theorem)
            return tautology(goal, *found)
        formula, reasons = self.rewritten(goal)
        if is_call(formula, "and"):
            return (whole := self.plainly(formula)) and tautology(goal, whole, *reasons)
        with suppress(Refused, Unsupported):
            if theorem := tautology(TRUE) if formula is TRUE else self.facts.get(formula) or self._by_law(formula):
                self.facts.setdefault(formula, theorem)
                return tautology(goal, theorem, *reasons)
        return None

    def _by_law(self, goal: Term) -> Theorem | None:
        for theorem in filter(None, self._candidates(goal)):
            for part in map(self.settled, parts(theorem)):
                if part.conclusion is goal:
                    return part
        return None

    def _candidates(self, goal: Term) -> Iterator[Theorem | None]:
        match goal:
            case App("differentiable_at", (f, x)):
                for fact, stated in self.properties():
                    if stated.function is f and stated.op in ("smooth", "differentiable"):
                        while not is_binder(fact.conclusion, "all"):
                            fact = parts(unfolded(fact))[0]
                        yield self.at(fact, x)
            case App("has_prox", (f, x, step)):
                yield self.applied(parts(laws.proximal(f, space(sort_of(x)), x, step, x))[1])
            case App("in", (x, App("convex_set") as domain)):
                for part in free_parts(x):
                    if is_call(part, "proj") and part.args[0] is domain:
                        yield parts(laws.projection(domain, part.args[1], x))[0]
                members = [fact.args[0] for fact in self.facts if is_call(fact, "in") and fact.args[1] is domain]
                for a, b, weight in self.segments(members, x):
                    yield self.applied(laws.segment(domain, a, b, weight))
            case App("convex" | "continuous" | "differentiable" as op, (f, domain)):
                for fact, stated in self.properties():
                    if stated.function is f and op == "continuous" and stated.op not in ("rising", "falling"):
                        with suppress(Refused):
                            yield self.applied(laws.continuity(fact.conclusion, domain))
                    elif stated.function is f and stated.op == "smooth":
                        yield unfolded(fact)

    def segments(self, ends: list[Term], point: Term) -> Iterator[tuple[Term, Term, Term]]:
        """Two of the ends, and a weight at which the point lies between them."""
        value = self.scalars.algebra.value
        i = Var("an entry", INT)
        entry = {end: end if is_number(end) else body_at(as_binder(end), i) for end in (*ends, point)}
        for place, a in enumerate(ends):
            for b in ends[:place]:
                along, reach = value(entry[point] - entry[a]), value(entry[b] - entry[a])
                if point in (a, b) or not reach.terms:
                    continue
                leads = [atom for atom in reach.atoms if i in atom.free] or reach.atoms
                tops = [coefficient(poly, leads[-1]) if leads else poly for poly in (along, reach)]
                weight = self.scalars.normal(tops[0].term / tops[1].term)
                if self.scalars.normal(eq(along.term, weight * reach.term)) is TRUE:
                    yield a, b, weight

    def at(self, fact: Theorem, point: Term) -> Theorem | None:
        """The body of an `all` at a point, if that plainly is in its domain."""
        reason = self.plainly(allowed(as_binder(fact.conclusion), point))
        return reason and specialised(fact, point, reason)


def coefficient(poly: Poly, atom: Term) -> Poly:
    return Poly(
        (tuple(p for p in powers if p[0] is not atom), c) for powers, c in poly.terms.items() if (atom, 1) in powers
    )


def unfolded(fact: Theorem) -> Theorem:
    rule = laws.definition(fact.conclusion)
    return tautology(rule.conclusion.parts[0].parts[1], rule, fact)


def _is_about_indices(formula: Bind) -> bool:
    """Such is much of definedness."""
    return not any(is_call(part, "index", "apply") for part in subterms(formula))


def _is_step_of_power(formula: Term) -> bool:
    return is_call(formula, "eq") and is_call(formula.args[0], "pow") and bool(formula.args[0].args[1].free)


def _vector(equation: Theorem) -> Term:
    return equation.conclusion.parts[2].parts[0].parts[0]


def _result(rule: Theorem) -> Term:
    return consequence(rule).parts[0].parts[1]
