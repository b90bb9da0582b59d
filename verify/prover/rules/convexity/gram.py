"""An inequality as multiples of known ones plus squares of vectors. It is linear in values and in inner products."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from functools import partial, reduce

import numpy as np

from verify.budget import spend
from verify.evaluate.batch import Batch
from verify.evaluate.batch_forms import lowered
from verify.kernel import sums
from verify.kernel.polynomials import Monomial, Poly, is_compound
from verify.kernel.theorems import Theorem, explained
from verify.language.convexity import mentions_functions
from verify.language.logic import conj, eq, implies, le, lt, ne
from verify.language.sorts import is_integer
from verify.language.terms import (
    INT,
    ONE,
    TRUE,
    Bind,
    Num,
    Term,
    Var,
    app,
    fresh,
    is_binder,
    is_call,
    subterms,
    variables,
)
from verify.prover.abstraction import Abstraction
from verify.prover.context import Context, parts
from verify.prover.inference import detached, for_each, nonnegative_sum, specialised
from verify.prover.numerical import cases
from verify.prover.rules.convexity.multipliers import Certificate, GramEntry, Row, Square, certificate
from verify.prover.schemas import by_schema

DRAWN, MOST_SAMPLES = 1500, 3
SIGN_WORK = 0.35  # units
NUMBERS = ONE  # stands for the space of the real numbers, and for its constant vector


def is_unknown(term: Term) -> bool:
    """Whether it is more than a parameter."""
    return mentions_functions(term) or any(isinstance(part, Bind) for part in subterms(term))


def nonnegative(context: Context, term: Term) -> Theorem | None:
    """A multiplier that served at the samples may be negative elsewhere, so little is spent on it."""
    with context.session.within(context.budget.at_most(SIGN_WORK)):
        return context.deduce(le(0, term)) or context.prove(le(0, term), 2)
    return None


class Gram:
    """`context` knows the parameters. `numbers` are real points, and `known` are atoms that step sizes use."""

    def __init__(self, context: Context, numbers: Collection[Term], known: Collection[Term]) -> None:
        self.context, self.numbers, self.known = context, numbers, known
        self.pole: Term | None = None  # a denominator that may vanish, and so kept a certificate from serving

    def _is_unknown(self, atom: Term) -> bool:
        return atom not in self.known and (atom in self.numbers or is_unknown(atom))

    def row(self, poly: Poly) -> dict[object, Poly]:
        spend(10 * len(poly.terms))
        columns: dict[object, list[tuple[Monomial, object]]] = {}
        for powers, coefficient in poly.terms.items():
            unknown = tuple(power for power in powers if self._is_unknown(power[0]))
            rest = tuple(power for power in powers if power not in unknown)
            columns.setdefault(_key(unknown), []).append((rest, coefficient))
        return {key: Poly(terms) for key, terms in columns.items()}  # type: ignore[arg-type]

    def prove(self, goal: Term, facts: Sequence[tuple[Theorem, float]]) -> Theorem | None:
        """From some of the facts, and rather from the cheap ones."""
        context = self.context
        if not (wanted := context.gap(goal)) or wanted[0] == "eq":
            return None
        usable = {context.normal(fact.conclusion): (fact, cost) for fact, cost in reversed(facts)}
        given = [(fact, cost, gap) for fact, cost in reversed(usable.values()) if (gap := context.gap(fact.conclusion))]
        rows: list[Row] = [self.row(wanted[1]), *(self.row(poly) for _, _, (_, poly) in given)]
        links = [
            {_key(((atom, 1),)): Poly.constant(1), _key(()): -Poly.of(((atom, 1),))}
            for atom in self.known
            if _product(atom)
        ]
        rows = _with_numbers([*rows, *links])
        signed = [op != "eq" for _, _, (op, _) in given] + [False for _ in links]
        costs = [cost for _, cost, _ in given] + [1.0 for _ in links]
        atoms = list(dict.fromkeys(atom for row in rows for poly in row.values() for atom in self._atoms(poly)))
        samples = _samples(context, atoms)
        found = certificate(context.algebra, rows, signed, costs, samples) if samples else None
        if found is None:
            return None
        ratios = [*found.multipliers.values(), *(c for s in found.squares for c in (s.weight, *dict(s.combination)))]
        for divisor in dict.fromkeys(part.args[1] for part in subterms(*ratios) if is_call(part, "div")):
            if not isinstance(divisor, Num) and not context.deduce(ne(divisor, 0)):
                self.pole = divisor.args[0] if is_call(divisor, "pow", "sqrt") else divisor
                return None
        used = [(given[k][0], given[k][2], factor) for k, factor in found.multipliers.items() if k < len(given)]
        return self._added_up(goal, wanted, used, found)

    def _atoms(self, poly: Poly) -> list[Term]:
        inner = (
            part for atom in poly.atoms if is_compound(atom) for part in self._atoms(self.context.algebra.value(atom))
        )
        return [*poly.atoms, *inner]

    def _added_up(
        self,
        goal: Term,
        wanted: tuple[str, Poly],
        used: list[tuple[Theorem, tuple[str, Poly], Term]],
        found: Certificate,
    ) -> Theorem | None:
        context, is_strict = self.context, wanted[0] == "lt"
        addends = [(factor, context.restated(app(op, 0, poly.term), fact)) for fact, (op, poly), factor in used]
        addends += [(square.weight, _square(square)) for square in found.squares]
        total = by_schema(lambda: le(0, 0))
        for factor, part in addends:
            if not (multiple := self._multiple(factor, part, is_strict)):
                return None
            total = _sum(total, multiple)
        value, gap = total.conclusion.parts[1], wanted[1].term
        if (is_strict and not is_call(total.conclusion, "lt")) or not (same := context.deduce(eq(value, gap))):
            return None
        relation = partial(app, wanted[0])
        rule = by_schema(lambda a, b: implies(conj(relation(0, a), eq(a, b)), relation(0, b)), value, gap)
        theorem = context.restated(goal, detached(rule, total, same))
        return explained(theorem, "less multiples of the known inequalities, it is a sum of squares")

    def _multiple(self, factor: Term, part: Theorem, is_strict: bool) -> Theorem | None:
        value = part.conclusion.parts[1]
        if is_call(part.conclusion, "eq"):
            return detached(by_schema(lambda c, a: implies(eq(0, a), le(0, c * a)), factor, value), part)
        if is_strict and is_call(part.conclusion, "lt") and (sign := self.context.prove(lt(0, factor), 1)):
            return detached(
                by_schema(lambda c, a: implies(conj(lt(0, c), lt(0, a)), lt(0, c * a)), factor, value), sign, part
            )
        relation = partial(app, part.conclusion.op)  # type: ignore[attr-defined]
        rule = by_schema(lambda c, a: implies(conj(le(0, c), relation(0, a)), le(0, c * a)), factor, value)
        sign = nonnegative(self.context, factor)
        return sign and detached(rule, sign, part)


def _sum(first: Theorem, second: Theorem) -> Theorem:
    a, b = (lt if is_call(each.conclusion, "lt") else le for each in (first, second))
    both = lt if lt in (a, b) else le
    rule = by_schema(
        lambda x, y: implies(conj(a(0, x), b(0, y)), both(0, x + y)),
        first.conclusion.parts[1],
        second.conclusion.parts[1],
    )
    return detached(rule, first, second)


def sum_of_squares(total: Bind) -> Theorem:
    """That `sum(a^2 for ...)` is nonnegative."""
    return nonnegative_sum(total, total.var, by_schema(lambda a: le(0, a**2), total.body.parts[0]))


def vanishing(total: Bind, small: Theorem, inside: Theorem | None = None) -> Theorem:
    """From `sum((a - b)^2 for i in ...) <= 0` to `a == b`, for an `i` that is `inside` the range or is assumed so."""
    a, b = total.body.parts[0].parts
    _, every = parts(for_each(sums.nonnegative(total), by_schema(lambda e: le(0, e**2), a - b), total.var))
    rule = by_schema(lambda a, b, s: implies(conj(le((a - b) ** 2, s), le(s, 0)), eq(a, b)), a, b, total)
    return detached(rule, specialised(every, total.var, inside), small)


def _square(square: Square) -> Theorem:
    terms = [term for pair in square.combination for term in pair]
    if square.space is NUMBERS:
        if [vector for _, vector in square.combination] == [NUMBERS]:
            return by_schema(lambda: lt(0, 1))
        return by_schema(lambda a: le(0, a**2), reduce(Term.__add__, [c * v for c, v in square.combination]))
    i = fresh(Var("i", INT), variables(*terms, square.space))
    entry = reduce(Term.__add__, [c * app("index", vector, i) for c, vector in square.combination])
    return sum_of_squares(Bind("sum", i, square.space, TRUE, entry**2))


def _product(atom: Term) -> GramEntry | None:
    if not is_binder(atom, "sum") or not is_call(atom.body, "mul", "pow"):
        return None
    left, right = atom.body.args
    if atom.body.op == "pow":
        right = left if right is Num(2) else ONE
    are_entries = all(
        is_call(e, "index") and e.args[1] is atom.var and atom.var not in e.args[0].free for e in (left, right)
    )
    return GramEntry(atom.domain, left.parts[0], right.parts[0]) if are_entries else None


def _key(unknown: Monomial) -> object:
    match unknown:
        case ():
            return GramEntry(NUMBERS, NUMBERS, NUMBERS)
        case ((atom, 1),):
            return _product(atom) or atom
        case ((atom, 2),):
            return GramEntry(NUMBERS, atom, atom)
        case ((left, 1), (right, 1)):
            return GramEntry(NUMBERS, left, right)
    return unknown


def _with_numbers(rows: Sequence[Row]) -> list[Row]:
    """A number that occurs in a product may complete a square. Any other must cancel."""
    squared = {v for row in rows for key in row if isinstance(key, GramEntry) and key.space is NUMBERS for v in key[1:]}
    return [
        {GramEntry(NUMBERS, NUMBERS, key) if key in squared else key: poly for key, poly in row.items()} for row in rows
    ]  # type: ignore[arg-type]


def _samples(context: Context, atoms: Sequence[Term]) -> list[dict[Term, float]]:
    """Ordinary values of the parameters that meet the facts, some of them near the edge of what those allow."""
    hide = Abstraction(context).hidden
    facts = [hide(fact.conclusion) for fact in context.normal_facts]
    names = variables(*map(hide, atoms), *facts)
    rng, batch = np.random.default_rng(0), Batch(DRAWN)
    reach = np.where(np.arange(DRAWN) < DRAWN // 2, 1.1, 3)
    for var in names:
        real = np.exp(reach * rng.uniform(-1, 1, DRAWN)) * np.where((reach > 2) & (rng.random(DRAWN) < 0.2), -1, 1)
        batch.values[var] = rng.integers(1, 4 * reach + 3).astype(float) if is_integer(var) else real
    spend(DRAWN + 100 * sum(fact.size for fact in facts))
    with np.errstate(all="ignore"):
        margins = [np.broadcast_to(batch.margin(lowered(fact)), DRAWN) for fact in facts]
        values = {atom: np.broadcast_to(batch.value(lowered(hide(atom))), DRAWN) for atom in atoms}
        met = np.all([np.ones(DRAWN, bool), *(margin > -1e-9 for margin in margins)], axis=0)
        if not met.any():  # an equation, or a narrow range
            built = cases(context, conj(*(le(0, atom) for atom in atoms)))
            values, margins, met = {atom: built.values(atom) for atom in atoms}, [], np.ones(built.count, bool)
        sizes = np.max([np.zeros(len(met)), *(np.abs(np.log(np.abs(row))) for row in values.values())], axis=0)
    usable = np.flatnonzero(met & np.isfinite(sizes))
    usable = usable[np.argsort(sizes[usable], kind="stable")][: max(40, len(usable) // 3)]
    edges = [usable[np.argmin(np.where(m[usable] > 0.02, m[usable], np.inf))] for m in margins if len(usable)]
    edges.sort(key=lambda case: min((margin[case] for margin in margins if margin[case] > 0.02), default=np.inf))
    chosen = list(dict.fromkeys([*edges[: MOST_SAMPLES - 1], *usable[len(usable) // 2 :], *usable]))[:MOST_SAMPLES]
    found = [tuple(float(values[atom][case]) for atom in atoms) for case in chosen]
    return [dict(zip(atoms, sample)) for sample in dict.fromkeys(found)]
