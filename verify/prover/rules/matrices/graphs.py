"""A network as a graph: a canonical order of its indices, its connected parts, and one network inside another."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Mapping, Sequence
from functools import lru_cache, reduce
from typing import NamedTuple

from verify.budget import spend
from verify.kernel.certificates import canonical
from verify.kernel.networks import Network, Symmetry, is_symmetric
from verify.language.terms import INT, ONE, TRUE, Bind, Term, Var, is_call, substitute, subterms


class Vertex(NamedTuple):
    """A factor, as a shape with the indices that fill it."""

    shape: tuple[Term, int]
    slots: tuple[Var, ...]
    is_symmetric: bool = False

    @property
    def readings(self) -> list[tuple[Var, ...]]:
        return [self.slots, self.slots[::-1]] if self.is_symmetric else [self.slots]


@lru_cache(maxsize=1 << 13)
def _node(factor: Term, indices: frozenset[Var]) -> Vertex:
    last: list[Var] = []
    while is_call(factor, "index") and isinstance(index := factor.args[1], Var) and index in indices:
        last.insert(0, index)
        factor = factor.args[0]
    inner = [part for part in subterms(factor) if isinstance(part, Var) and part in indices & factor.free]
    holes = {index: Var(f"slot {place}", INT) for place, index in enumerate(inner)}
    return Vertex((canonical(substitute(factor, holes)), len(last)), (*inner, *last))


def nodes(network: Network, symmetries: Collection[Symmetry] = (), outer: Collection[Var] = ()) -> list[Vertex]:
    indices = frozenset([*network.ranges, *outer])
    return [
        _node(factor, indices & factor.free)._replace(is_symmetric=is_symmetric(factor, network.ranges, symmetries))
        for factor in network.factors
    ]


def canonical_order(network: Network, symmetries: Collection[Symmetry]) -> tuple[int, ...]:
    """By colour refinement. Indices that it cannot tell apart are nearly always interchangeable."""
    graph, indices = nodes(network, symmetries), list(network.ranges)
    spend(40 * len(graph) * len(indices))
    colours = {index: hash(span.order) for index, span in network.ranges.items()}

    def surroundings(index: Var) -> list[tuple[object, ...]]:
        return sorted(
            (node.shape[0].order, place, *(colours[slot] for slot in slots))
            for node in graph
            for slots in node.readings
            for place, slot in enumerate(slots)
            if slot is index
        )

    while True:
        for _ in indices:
            colours = {index: hash((colours[index], *surroundings(index))) for index in indices}
        tied = [index for index in indices if list(colours.values()).count(colours[index]) > 1]
        if not tied:
            return tuple(sorted(range(len(indices)), key=lambda place: colours[indices[place]]))
        colours[min(tied, key=colours.__getitem__)] += 1


def as_term(ranges: Mapping[Var, Term], factors: Sequence[Term]) -> Term:
    """The first index is that of the outermost sum."""
    term = reduce(Term.__mul__, factors) if factors else ONE
    for index, span in reversed(list(ranges.items())):
        term = Bind("sum", index, span, TRUE, term)
    return term


def components(factors: Sequence[Term], links: Collection[Var]) -> list[list[Term]]:
    """The factors in groups, each held together by these indices."""
    groups: list[list[Term]] = []
    for factor in factors:
        own = factor.free.intersection(links)
        joined = [group for group in groups if any(own & other.free for other in group)]
        groups = [group for group in groups if not any(group is each for each in joined)]
        groups.append([*(other for group in joined for other in group), factor])
    return groups


def embeddings(
    pattern: Sequence[Vertex], graph: Sequence[Vertex], images: Mapping[Var, Var], used: tuple[int, ...] = ()
) -> Iterator[tuple[Mapping[Var, Var], tuple[int, ...]]]:
    """An index of the graph for each of the pattern's, and the places of the nodes that the pattern then covers."""
    if not pattern:
        yield images, used
        return
    for place, node in enumerate(graph):
        if place not in used and node.shape == pattern[0].shape:
            for slots in node.readings:
                more = dict(images)
                if all(more.setdefault(own, image) is image for own, image in zip(pattern[0].slots, slots)):
                    yield from embeddings(pattern[1:], graph, more, (*used, place))
