"""Matching the variables of a cited claim with terms of the claim that cites it."""

from __future__ import annotations

from verify.language.claims import Claim, Point
from verify.language.declarations import fitted
from verify.language.elaboration import Elaborator
from verify.language.errors import suggestion
from verify.language.examples import assignments
from verify.language.namespace import Definition, Scope
from verify.language.sorts import includes, sort_of
from verify.language.source import Node
from verify.language.terms import Sort, Term, Var, substitute
from verify.language.vectors import same_range


def cited_values(node: Node, cited: Claim, reader: Elaborator, scope: Scope) -> Point:
    """A term for each variable that is given one, or that shares its name and type with something in scope."""
    given = {name: value.parts[1] for name, value in assignments(node.inside("values"), reader).items()}
    known = {var.name: var for var in cited.variables}
    for name, value in given.items():
        if name not in known:
            remedy = suggestion(name, known, f"Its variables are: {', '.join(known) or 'none'}.")
            raise value.error(f"`{cited.name}` has no variable `{name}`", remedy)
    explicit = {
        known[name]: _meaning(value, reader, scope) for name, value in given.items() if not known[name].sort.argument
    }
    implied = _ends_implied_by(explicit)
    values: Point = {}
    for var in cited.variables:
        sort = var.sort.mapped(lambda end: substitute(end, values))
        has_range = all(end.free <= set(values) for end in var.sort.bounds)
        if sort.argument and var.name in given:
            explicit[var] = reader.typed(given[var.name], scope, sort if has_range else Sort("fun"))
        meaning = explicit.get(var) or implied.get(var) or _same_named(var.name, node, reader, scope)
        if isinstance(meaning, Definition) and var in explicit:
            if not has_range:
                raise node.error(f"the range of `{var.name}` is not known", f"Give `{cited.name}` the ends of it too.")
            values[var] = reader.tabulate(meaning, sort, given[var.name])
        elif isinstance(meaning, Definition):
            if has_range and meaning.is_indexed and len(meaning.parameters) == len(sort.bounds) // 2:
                values[var] = reader.tabulate(meaning, sort, node)
        elif meaning and sort.argument and var in explicit and not has_range:
            raise node.error(f"the size of `{var.name}` is not known", f"Give `{cited.name}` its dimension too.")
        elif meaning and var in explicit:
            values[var] = fitted(meaning, var.name, sort, given[var.name])
        elif (
            meaning and includes(sort, sort_of(meaning)) and (sort.kind != "seq" or same_range(sort_of(meaning), sort))
        ):
            values[var] = meaning
    return values


def _meaning(node: Node, reader: Elaborator, scope: Scope) -> Term | Definition:
    meaning = reader.lookup(node.value, node, scope) if node.kind == "NAME" else None
    return meaning or reader.term(node, scope)


def _same_named(name: str, node: Node, reader: Elaborator, scope: Scope) -> Term | Definition | None:
    return reader.lookup(name, node, scope) or reader.names.values.get(name)


def _ends_implied_by(explicit: dict[Var, Term | Definition]) -> Point:
    """A sequence over `1..k`, given for one over `1..n`, settles `n`."""
    ends: Point = {}
    for var, value in explicit.items():
        wanted: Sort | None = var.sort
        found = sort_of(value) if isinstance(value, Term) else None
        while wanted and found:
            if isinstance(wanted.high, Var) and found.high and wanted.low is found.low:
                ends.setdefault(wanted.high, found.high)
            wanted, found = wanted.item, found.item
    return ends
