"""The outcomes that a random term has to be evaluated at, with their exact probabilities.

The copies of an iid variable are cut into blocks such that the term cannot tell two copies of a block apart. One
arrangement then stands for each multiset of a block's outcomes: m coins take m + 1 cases, not 2^m.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from functools import lru_cache
from itertools import combinations_with_replacement, pairwise, product
from math import comb, factorial, prod
from typing import TypeAlias

from flint import fmpq

from verify.evaluate.arithmetic import ONE, combine, multiply
from verify.evaluate.errors import Undecided, Undefined
from verify.evaluate.reals import Number
from verify.evaluate.values import Law, Sequence, Value
from verify.language.sorts import is_integer, is_random
from verify.language.terms import App, Bind, Term, Var, is_call, variables

Outcome: TypeAlias = tuple[Number, dict[Var, Value]]
Blocks: TypeAlias = list[range]

MAX_OUTCOMES = 200_000
MAX_COPIES = 10_000
_ORDERLESS = ("all", "any", "sum", "prod", "min", "max", "set")


@lru_cache(maxsize=1 << 12)
def random_variables(term: Term) -> tuple[Var, ...]:
    """Those that the term names outside `E` and `P`."""
    if not is_random(term):
        return ()
    if isinstance(term, Var):
        return (term,)
    return tuple(dict.fromkeys(var for part in term.parts for var in random_variables(part)))


def outcomes(
    term: Term, laws: Mapping[Var, Law], evaluate: Callable[[Term], Value], spend: Callable[[int], None]
) -> Iterator[Outcome]:
    """Cases that cover the probability space, on each of which the term has one value, or none."""
    single = [var for var, law in laws.items() if law.copies is None]
    groups = [[var for var in single if not laws[var].is_apart], *([var] for var in single if laws[var].is_apart)]
    sources = [_joint(group, laws) for group in groups if group]
    for group, blocks in _groups(term, [var for var in laws if var not in single], laws, evaluate):
        sources.append(_samples(group, blocks, laws, spend))
    if prod(map(len, sources)) > MAX_OUTCOMES:
        raise Undecided(f"there are more than {MAX_OUTCOMES} outcomes")
    for parts in product(*sources):
        spend(1 + len(parts))
        chance = combine(multiply, [chance for chance, _ in parts], ONE)
        yield chance, {var: value for _, values in parts for var, value in values.items()}


def _joint(shared: list[Var], laws: Mapping[Var, Law]) -> list[Outcome]:
    chances = laws[shared[0]].probabilities
    return [(chance, {var: laws[var].outcomes[at] for var in shared}) for at, chance in enumerate(chances)]


def _groups(
    term: Term, sampled: list[Var], laws: Mapping[Var, Law], evaluate: Callable[[Term], Value]
) -> Iterator[tuple[list[Var], Blocks]]:
    """Variables that share an index, as in sum(X[i]*Y[i] ...), are symmetric only when they are permuted together."""
    tangled: dict[range, list[Var]] = {}
    for var in sampled:
        copies = laws[var].copies or range(0)
        if len(copies[: MAX_COPIES + 1]) > MAX_COPIES:
            raise Undecided(f"{var.name} has more than {MAX_COPIES} copies")
        blocks = _blocks(term, [var], copies, evaluate)
        if blocks is None:
            tangled.setdefault(copies, []).append(var)
        else:
            yield [var], blocks
    for copies, group in tangled.items():
        blocks = _blocks(term, group, copies, evaluate)
        yield group, [range(at, at + 1) for at in copies] if blocks is None else blocks


def _blocks(term: Term, group: list[Var], copies: range, evaluate: Callable[[Term], Value]) -> Blocks | None:
    """The blocks of the copies that the term reads, or None if it may depend on the order of any of them."""
    spans = _spans(term, tuple(group))
    if spans is None:
        return None
    try:
        read = [evaluate(span) for span in spans]
    except Undefined:  # a guard may keep the term from reading it
        return None
    ends = {end for span in read for end in (span.start, span.stop) if end in copies}
    cuts = sorted(ends | {copies.start, copies.stop})
    return [range(start, stop) for start, stop in pairwise(cuts) if any(start in span for span in read)]


class _Asymmetric(Exception):
    pass


@lru_cache(maxsize=1 << 10)
def _spans(term: Term, group: tuple[Var, ...]) -> tuple[Term, ...] | None:
    """Fixed ranges such that the term reads no other copy, and is unchanged by a permutation that keeps each range.

    A copy is named by a fixed index, or by a counter: the variable of an order-blind binder over a fixed range, which
    is used for nothing but to index the group and to be told apart from other counters.
    """
    spans: dict[Term, None] = {}
    seen = set()

    def fixed(part: Term, bound: frozenset[Var]) -> bool:
        return part.free.isdisjoint(bound) and not is_random(part)

    def visit(part: Term, bound: frozenset[Var], counters: frozenset[Var]) -> None:
        if (part, bound, counters) in seen:
            return
        seen.add((part, bound, counters))
        if part.free.isdisjoint(counters) and not set(group).intersection(random_variables(part)):
            return
        match part:
            case App("index", (sequence, at)) if sequence in group and at in counters:
                pass
            case App("index", (sequence, at)) if sequence in group and fixed(at, bound) and is_integer(at):
                spans[App("range", (at, at))] = None
            case App("eq" | "ne", (a, b)) if a in counters and b in counters:
                pass
            case App(_, args):
                for arg in args:
                    visit(arg, bound, counters)
            case Bind(op, var, domain, condition, body):
                visit(domain, bound, counters)
                counts = any(_indexes(var, group, inner) for inner in (condition, body))
                if counts:
                    is_range = is_call(domain, "range")
                    if not (op in _ORDERLESS and is_range and fixed(domain, bound)):
                        raise _Asymmetric
                    spans[domain] = None
                for inner in condition, body:
                    visit(inner, bound | {var}, counters | {var} if counts else counters - {var})
            case _:
                raise _Asymmetric

    try:
        visit(term, frozenset(), frozenset())
    except _Asymmetric:
        return None
    return tuple(spans)


@lru_cache(maxsize=1 << 12)
def _indexes(counter: Var, group: tuple[Var, ...], term: Term) -> bool:
    if counter not in term.free:
        return False
    match term:
        case App("index", (sequence, at)) if sequence in group and at is counter:
            return True
    return any(_indexes(counter, group, part) for part in term.parts)


def _samples(group: list[Var], blocks: Blocks, laws: Mapping[Var, Law], spend: Callable[[int], None]) -> list[Outcome]:
    """One arrangement of the copies for each choice of a multiset in every block."""
    copies = laws[group[0]].copies or range(0)
    kinds = prod(len(laws[var].outcomes) for var in group)
    count = prod(comb(len(block) + kinds - 1, len(block)) for block in blocks)
    if max(count, kinds) > MAX_OUTCOMES:
        raise Undecided(f"the copies of {', '.join(map(repr, variables(*group)))} have over {MAX_OUTCOMES} outcomes")
    spend(count * (1 + len(copies) // 4))
    draws = list(product(*(laws[var].outcomes for var in group)))
    chances = [combine(multiply, each, ONE) for each in product(*(laws[var].probabilities for var in group))]
    samples = []
    for choice in product(*(_multisets(chances, len(block)) for block in blocks)):
        drawn = [0] * len(copies)  # a copy that is not read may have any outcome
        for block, (_, picks) in zip(blocks, choice):
            drawn[block.start - copies.start : block.stop - copies.start] = picks
        values = {var: Sequence(copies.start, tuple(draws[pick][at] for pick in drawn)) for at, var in enumerate(group)}
        samples.append((combine(multiply, [chance for chance, _ in choice], ONE), values))
    return samples


def _multisets(chances: list[Number], size: int) -> Iterator[tuple[Number, tuple[int, ...]]]:
    powers: list[list[Number]] = [[ONE] for _ in chances]  # chance^count / count!
    for chance, row in zip(chances, powers):
        for count in range(1, size + 1):
            row.append(multiply(row[-1], multiply(chance, fmpq(1, count))))
    orders = fmpq(factorial(size))
    for picks in combinations_with_replacement(range(len(chances)), size):
        factors = [powers[kind][count] for kind, count in Counter(picks).items()]
        yield combine(multiply, [orders, *factors], ONE), picks
