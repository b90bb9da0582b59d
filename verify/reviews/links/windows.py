"""From atoms to the checker's variables. A phrase that varies with a bound index is a sequence, and any other a number.

Each sequence is given a window of indices that holds all that the formulas ask for, so it always has a value.
"""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import count

from verify.language.binding import bind
from verify.language.constants import difference, weights
from verify.language.kinds import placeholder
from verify.language.sorts import is_integer, sort_of
from verify.language.terms import INT, App, Bind, Sort, Term, Var, app, is_call, rebuild, substitute
from verify.reviews.links.atoms import atoms_in, collected, spelling
from verify.reviews.links.spelling import name_for

_HOLE = Var("#hole", INT)
_Family = tuple[Term, tuple[Term | None, ...]]  # an atom without its integers, and those of them that never vary


class Windows:
    def __init__(self, formulas: Iterable[Term], written: Mapping[Term, str]) -> None:
        self._written = written
        self._varying: dict[Term, set[int]] = defaultdict(set)
        self._places: dict[Term, list[int]] = {}
        self._reach: dict[tuple[_Family, int], list[tuple[Term, Term]]] = defaultdict(list)
        self._variables: dict[_Family, Var] = {}
        self.spellings: dict[str, str] = {}
        self.atoms: dict[Var, Term] = {}  # one that each variable stands for
        found = [occurrence for formula in formulas for occurrence in _occurrences(formula, ())]
        for shape, indices, binders in found:
            bound = {binder.var for binder in binders}
            self._varying[shape].update(place for place, index in enumerate(indices) if index.free & bound)
        for shape, places in self._varying.items():  # places that always agree are one index
            rows = [indices for other, indices, _ in found if other is shape]
            columns = {tuple(row[place] for row in rows): place for place in sorted(places, reverse=True)}
            self._places[shape] = sorted(columns.values())
        for shape, indices, binders in found:
            for place in self._places[shape]:
                ends = _extreme(indices[place], binders, 0), _extreme(indices[place], binders, 1)
                self._reach[self._family(shape, indices), place].append(ends)

    def _family(self, shape: Term, indices: Sequence[Term]) -> _Family:
        return shape, tuple(None if place in self._varying[shape] else index for place, index in enumerate(indices))

    def lowered(self, term: Term, bound: Mapping[Var, Var] | None = None) -> Term:
        bound = bound or {}
        if isinstance(term, Var) and term in bound:
            return bound[term]
        if isinstance(term, Bind):
            var = placeholder(name_for(term.var.name.partition("#")[0]), term.var.sort)
            inner = {**bound, term.var: var}
            condition, body = self.lowered(term.condition, inner), self.lowered(term.body, inner)
            return bind(term.op, var, self.lowered(term.domain, bound), condition, body)
        if not (isinstance(term, Var) or is_call(term, "index")):
            return rebuild(term, lambda part: self.lowered(part, bound))
        shape, indices = _split(term, set(bound))
        result: Term = self._variable(self._family(shape, indices), term)
        for place in self._places[shape]:
            result = app("index", result, self.lowered(indices[place], bound))
        return result

    def _variable(self, family: _Family, example: Term) -> Var:
        if family not in self._variables:
            shape, fixed = family
            sort = sort_of(example)
            for place in reversed(self._places[shape]):
                lows, highs = zip(*self._reach[family, place])
                sort = Sort("seq", self.lowered(_outermost("min", lows)), self.lowered(_outermost("max", highs)), sort)
            holes = iter(fixed)
            text = re.sub(r"_\{(?:\\cdot[, ]*)+\}", "", spelling(_filled(shape, holes), self._written))
            stem = name_for(text)
            names = (stem if number == 1 else f"{stem.rstrip(chr(39))}_{number}" for number in count(1))
            name = next(name for name in names if name not in self.spellings)
            self.spellings[name], self._variables[family] = text, Var(name, sort)
            self.atoms[self._variables[family]] = example
        return self._variables[family]


def has_windows(*formulas: Term) -> bool:
    """Not if a range ends at something like `n[t]`, whose extremes over a bound `t` cannot be told."""
    return all(
        _extreme(index, binders, side).free.isdisjoint(binder.var for binder in binders)
        for formula in formulas
        for _, indices, binders in _occurrences(formula, ())
        for index in (indices if binders else ())
        for side in (0, 1)
    )


def _occurrences(term: Term, outer: tuple[Bind, ...]) -> Iterator[tuple[Term, list[Term], tuple[Bind, ...]]]:
    for part, binders in atoms_in(term, outer):
        shape, indices = _split(part, {binder.var for binder in binders})
        yield shape, indices, binders
        for index in indices:
            yield from _occurrences(index, binders)


def _split(term: Term, bound: set[Var]) -> tuple[Term, list[Term]]:
    """An atom with holes for the integers in its arguments, and those integers."""
    indices: list[Term] = []

    def visit(part: Term) -> Term:
        if is_integer(part) and all(leaf in bound or not leaf.free & bound for leaf in weights(part)):
            indices.append(collected(part))
            return _HOLE
        return inside(part)

    def inside(part: Term) -> Term:
        if is_call(part, "index"):
            return App("index", (inside(part.args[0]), visit(part.args[1])))
        return rebuild(part, visit)

    return inside(term), indices


def _filled(shape: Term, holes: Iterable[Term | None]) -> Term:
    holes = iter(holes)
    return (next(holes) or _HOLE) if shape is _HOLE else rebuild(shape, lambda part: _filled(part, holes))


def _extreme(index: Term, binders: Sequence[Bind], side: int) -> Term:
    """The least or the greatest that an index can be, without its bound variables."""
    for binder in reversed(binders):
        if weight := weights(index).get(binder.var):
            index = substitute(index, {binder.var: binder.domain.parts[side if weight > 0 else 1 - side]})
    return collected(index)


def _outermost(op: str, ends: Sequence[Term]) -> Term:
    sign = 1 if op == "max" else -1
    distinct = list(dict.fromkeys(ends))
    kept = [end for end in distinct if all(sign * (difference(other, end) or 0) <= 0 for other in distinct)]
    return kept[0] if len(kept) == 1 else App(op, tuple(kept))


def made_random(variables: Iterable[Var]) -> dict[Var, Term]:
    return {var: Var(var.name, replace(var.sort, chance="random")) for var in variables}
