"""What a reader has in mind at one step without being told: what was stated, its instances, and signs."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence

from verify.grading.linear import Linear
from verify.kernel.algebra import Algebra
from verify.kernel.binders import attained, extreme_place, instance
from verify.language.definedness import EXTREMA
from verify.language.functions import FUNCTIONS
from verify.language.logic import admits, body_at, comparison, conj, conjuncts, disj, eq, implies, le, negate
from verify.language.sorts import includes, is_finite, is_number, is_random, sort_of
from verify.language.terms import ONE, TRUE, App, Bind, Term, Var, app, fresh, is_binder, is_call, subterms, variables

_MOST_PLACES = 8  # nested quantifiers are taken at every tuple of them


class Situation:
    def __init__(self, goal: Term, facts: Sequence[Term]) -> None:
        self.facts = [part for fact in facts for part in conjuncts(fact)]
        self._names = variables(goal, *facts)
        terms = subterms(goal, *reversed(facts))
        self.written = [term for term in terms if term.free.issubset(self._names)]  # those of the goal first
        self._places = list(dict.fromkeys(filter(is_number, _places(self.written))))[:_MOST_PLACES]
        self._witnesses: list[Term] = []
        # The normal form depends on signs, which are therefore found with a normal form that knows none.
        self._signless = Linear(Algebra(), [goal, *facts], lambda _: True)
        for fact in list(self.facts):
            self._unfold(fact)
        self.background = [law for term in self.written for law in self._laws(term)]
        self.algebra = Algebra(lambda atom: self._signless.sign(atom, [*self.facts, *self.background]))
        self.goal = self._with_examples(goal)
        self._linear = Linear(self.algebra, [goal, *self.facts], self._is_signed)

    def shows(self, goal: Term, lemmas: Iterable[Term] = (), facts: Sequence[Term] | None = None) -> bool:
        """By linear arithmetic, from the lemmas and these facts, or else all of them."""
        return self._linear.follows(goal, [*(self.facts if facts is None else facts), *self.background, *lemmas])

    @property
    def comparisons(self) -> list[tuple[str, Term, Term]]:
        """The equations and inequalities among the facts, each with its smaller side first."""
        return [found for fact in self.facts if (found := comparison(fact)) and found[0] != "ne"]

    def _is_signed(self, term: Term) -> bool:
        return any(self._signless.follows(sign, [*self.facts, *self.background]) for sign in (le(0, term), le(term, 0)))

    def _unfold(self, fact: Term) -> None:
        """Adds what the fact says at the places in sight, and of a value that it says there is."""
        found: list[Term] = []
        match fact:
            case App("implies", (premise, conclusion)) if self._signless.follows(premise, self.facts):
                found = [conclusion]
            case App("in", (value, App("range", (low, high)))):
                found = [le(low, value), le(value, high)]
            case App("not", (inner,)) if comparison(inner):
                found = [negate(inner)]
            case Bind("all"):
                found = [implies(admits(fact, at), body_at(fact, at)) for at in _fitting(fact, self._places)]
            case Bind("any", var):
                witness = fresh(var, self._names)
                self._names.append(witness)
                self._witnesses.append(witness)
                found = [admits(fact, witness), body_at(fact, witness)]
        for part in conjuncts(conj(*found)):
            if part not in self.facts:
                self.facts.append(part)
                self._unfold(part)

    def _laws(self, term: Term) -> Iterator[Term]:
        """What goes without saying once the term is written."""
        match term:
            case App(op, args) if op in FUNCTIONS:
                yield FUNCTIONS[op].laws(*args)
            case App("P", (App("or", events),)):
                yield le(term, sum((app("P", event) for event in events[1:]), app("P", events[0])))
            case App("P", (Bind("any", var, domain, condition, event),)) if is_finite(domain):
                yield le(term, Bind("sum", var, domain, condition, app("P", event)))
            case Bind(op, domain=domain) if op in EXTREMA and is_finite(domain):
                yield attained(term).conclusion
                yield from (instance(term, at).conclusion for at in _fitting(term, self._places))
            case Bind("sum" | "prod" as op, var, App("range", (low, App("add", (last, step)) as high)), test, body):
                if step is ONE and test is TRUE:
                    earlier = Bind(op, var, app("range", low, last), TRUE, body)
                    whole = app("add" if op == "sum" else "mul", earlier, body_at(term, high))
                    yield implies(le(low, high), eq(term, whole))

    def _with_examples(self, goal: Term) -> Term:
        """An `any` may be shown at a value in sight."""
        if not is_binder(goal, "any"):
            return goal
        best = [extreme_place(term) for term in self.written if is_binder(term, *EXTREMA) and is_finite(term.domain)]
        sides = [side for part in conjuncts(goal.body) if is_call(part, "eq") for side in part.args]
        named = [side for side in sides if goal.var not in side.free]
        examples = _fitting(goal, [*self._places, *self._witnesses, *best, *named])
        return disj(goal, *(conj(admits(goal, at), body_at(goal, at)) for at in examples))


def _places(terms: Sequence[Term]) -> Iterator[Term]:
    """Indices, then variables and the arguments of functions."""
    yield from (term.args[1] for term in terms if is_call(term, "index"))
    for term in terms:
        if isinstance(term, Var):
            yield term
        elif is_call(term, *FUNCTIONS):
            yield from term.args


def _fitting(binder: Bind, values: Iterable[Term]) -> list[Term]:
    return [value for value in values if includes(binder.var.sort, sort_of(value)) and can_enter(value, binder)]


def can_enter(value: Term, formula: Term) -> bool:
    """What holds for each fixed value need not hold for a random one under `E` or `P`."""
    return not (is_random(value) and any(is_call(term, "E", "P") for term in subterms(formula)))
