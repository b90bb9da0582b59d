"""What a step about means may take for granted: that something is known under a condition, or independent."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import combinations

from verify.language.binding import bind
from verify.language.conditioning import information
from verify.language.kinds import placeholder
from verify.language.logic import conj, eq, forall, le, ne
from verify.language.sorts import is_integer, is_number
from verify.language.terms import INT, Bind, Term, app, is_binder, is_call, substitute, subterms
from verify.reviews.links.atoms import DEVICES, DIMENSION, ENTRY, VARYING, atom, atoms_in, parts_of, spelling, word_of
from verify.reviews.links.facts import GeneralFact
from verify.reviews.links.link import Fact
from verify.reviews.links.meanings import Interpretation, LinkElaborator
from verify.reviews.links.nearby import mentions

_INDEPENDENT = re.compile(r"[iI]ndependen|\bi\.? ?i\.? ?d\b|\\iid|\\perp\b")
_PROOF = 3000  # characters of source
_MOST_PAIRS = 6
_Placed = tuple[Term, tuple[Bind, ...]]


def may_be_independent(goal: Term, terms: Iterable[Term], reader: LinkElaborator) -> bool:
    """Too many inequalities would follow from an independence that nobody meant, so there the paper must say it."""
    patterns = {parts_of(letter)[0] for term in terms for letter in word_of(term)}
    is_equation = is_call(goal.body if is_binder(goal, "all") else goal, "eq")
    if all(reader.kinds.paper.hints.deny("independent", pattern) for pattern in patterns):
        return False
    is_said = all(reader.kinds.has(pattern, "independent", "iid") for pattern in patterns)
    return is_said or (is_equation and _speaks_of_independence(reader))


def _speaks_of_independence(reader: LinkElaborator) -> bool:
    return mentions(reader.around.formulas[0].span, _INDEPENDENT, _PROOF)


def spare(reader: LinkElaborator, law: Term, binders: Sequence[Bind], name: str, *conditions: str) -> Fact:
    place = reader.around.formulas[0].span.place
    return Fact(_closed(law, binders), name, place, "law", typings=conditions, is_spare=True)


def _closed(law: Term, binders: Sequence[Bind]) -> Term:
    for binder in reversed(binders):
        if binder.var in law.free:
            law = forall(binder.var, binder.domain, law, binder.condition)
    return law


def _placed(term: Term, binders: tuple[Bind, ...] = ()) -> Iterator[_Placed]:
    """Each part, with the binders around it, but not the arguments of atoms."""
    yield term, binders
    for part in () if parts_of(term)[0] else (term.body,) if isinstance(term, Bind) else term.parts:
        yield from _placed(part, (*binders, term) if isinstance(term, Bind) else binders)


def _random(term: Term, reader: LinkElaborator, binders: tuple[Bind, ...] = ()) -> list[_Placed]:
    """The atoms that may be random, apart from those inside a further mean."""
    if is_call(term, "E", "P", "given"):
        return []
    if pattern := parts_of(term)[0]:
        is_fixed = pattern in DEVICES or is_integer(term) or reader.is_constant(pattern)
        return [] if is_fixed else [(term, binders)]
    if isinstance(term, Bind):
        return _random(term.body, reader, (*binders, term))
    return list(dict.fromkeys(each for part in term.parts for each in _random(part, reader, binders)))


def _averaged(formula: Term, reader: LinkElaborator) -> list[list[_Placed]]:
    """For each mean, the random atoms in it."""
    means = ((part, binders) for part, binders in _placed(formula) if is_call(part, "E", "P"))
    return [_random(mean.parts[0], reader, binders) for mean, binders in means]


def _symbol(term: Term) -> Term:
    """Without its coordinate."""
    return parts_of(term)[1][0] if parts_of(term)[0] == ENTRY else term


def _name(term: Term, reader: LinkElaborator) -> str:
    return spelling(_symbol(term), reader.around.spellings)


def _tied(known: Iterable[GeneralFact], reader: LinkElaborator) -> list[set[Term]]:
    """The symbols of each equation that holds outcome by outcome."""
    equations = (part for each in known for part, _ in _placed(each.fact.formula) if is_call(part, "eq"))
    return [{letter for term, _ in _random(each, reader) for letter in word_of(term)} for each in equations]


def conditioning_spares(goal: Interpretation, known: Sequence[GeneralFact], reader: LinkElaborator) -> Iterator[Fact]:
    """That the condition determines what stands beside a conditional mean, but never what that averages."""
    formulas = [goal.formula, *(each.fact.formula for each in known)]
    means = [(part, binders) for each in formulas for part, binders in _placed(each) if is_call(part, "given")]
    inside = [each for some in _averaged(goal.formula, reader) for each in some] if means else []
    products = (part for part in subterms(goal.formula) if is_call(part, "mul"))
    factors = [part for part in products if any(is_call(each, "given") for each in subterms(part))]
    beside = {_symbol(term) for part in factors for term, _ in _random(part, reader)}
    finite = list(_finite_terms(goal.formula)) if means else []
    for field, around in dict.fromkeys((mean.parts[1], binders) for mean, binders in means):
        bodies = [mean.parts[0] for mean, _ in means if mean.parts[1] is field]
        averaged = [{_symbol(term) for term, _ in _random(body, reader)} for body in bodies]
        unknown = {symbol for some in averaged for symbol in (some - beside or some)}
        unknown.update(*(some - beside for some in _tied(known, reader) if some & unknown))
        unknown -= {_symbol(term) for term, _ in inside if _name(term, reader) in _listed(field, reader)}
        indices = {binder.var for binder in around} & field.free
        for term, binders in dict.fromkeys(inside):
            if unknown.isdisjoint([_symbol(term), *word_of(term)]) and indices <= {binder.var for binder in binders}:
                name, given = _name(term, reader), _listed(field, reader)
                source = f"${','.join(given)}$".replace(r"$\E_", r"the condition of $\mathbb{E}_")
                words = f"${name}$ is determined by {source}"
                known_here = spare(reader, app("known", information(term), field), binders, words, words)
                yield replace(
                    known_here,
                    formula=conj(known_here.formula, *finite),
                    text=words + ", and each term of a sum has a finite mean" * bool(finite),
                    typings=() if name in given else (words,),
                )


def _finite_terms(goal: Term) -> Iterator[Term]:
    """The prover takes a mean to be finite if a hypothesis writes it."""
    for mean, binders in _placed(goal):
        if is_call(mean, "E") and is_binder(total := mean.parts[0], "sum") and DIMENSION not in total.domain.free:
            yield _closed(le(0, app("E", app("abs", total.body))), (*binders, total))


def _listed(field: Term, reader: LinkElaborator) -> list[str]:
    return re.split(r",(?![^{(]*[})])", spelling(field.parts[0], reader.around.spellings))


def independence_spares(goal: Interpretation, known: Sequence[GeneralFact], reader: LinkElaborator) -> Iterator[Fact]:
    """Of two symbols in one mean, and of the terms of a sequence."""
    means = _averaged(goal.formula, reader)
    if not means:
        return
    tied = _tied(known, reader)
    pairs = dict.fromkeys(pair for atoms in means for pair in combinations(atoms, 2))
    for (first, outer), (second, inner) in list(pairs)[:_MOST_PAIRS]:
        letters = [{var for var in term.free if var.name != ENTRY and not is_integer(var)} for term in (first, second)]
        kin = [{*word}.union(*(s for s in tied if {*word} <= s)) for word in map(word_of, (first, second))]
        is_apart = letters[0].isdisjoint(letters[1]) and kin[0].isdisjoint(kin[1])
        if is_apart and outer == inner[: len(outer)] and may_be_independent(goal.formula, (first, second), reader):
            words = f"${_name(first, reader)}$ and ${_name(second, reader)}$ are independent"
            yield spare(reader, app("independent", information(first), information(second)), inner, words, words)
    for part, binders in _placed(goal.formula):
        if is_binder(part, "sum", "prod") and DIMENSION not in part.domain.free and _speaks_of_independence(reader):
            yield from _of_terms(part, binders, reader)


def _of_terms(series: Bind, binders: tuple[Bind, ...], reader: LinkElaborator) -> Iterator[Fact]:
    """For a sum or a product of means, in which only one sequence is random."""
    atoms = [each for some in _averaged(series.body, reader) for each in some if series.var in each[0].free]
    if len({_symbol(term) for term, _ in atoms}) != 1:
        return
    term, inner = atoms[0]
    words = f"the ${_name(term, reader)}$ are independent"
    if series.op == "prod" and is_call(series.body, "E"):
        if any(series.var not in other.free for other, _ in _random(series.body.parts[0], reader)):
            words += ", and nothing else in the factors is random"
        joint = Bind("prod", series.var, series.domain, series.condition, series.body.parts[0])
        yield spare(reader, eq(app("E", joint), series), binders, words, words)
    elif series.op == "sum":
        other = placeholder("j", INT)
        apart = app("independent", information(term), information(substitute(term, {series.var: other})))
        law = bind("all", other, series.domain, ne(series.var, other), apart)
        yield spare(reader, law, (*binders, series, *inner), words, words)


def pointwise_spares(goal: Interpretation, known: Sequence[GeneralFact], reader: LinkElaborator) -> Iterator[Fact]:
    """Each fact about what varies under a mean or an integral, at each of its points."""
    parts = [(part, binders) for term, binders in atoms_in(goal.formula) for part in word_of(term)]
    varying = {parts_of(part)[1][0]: (part, binders) for part, binders in parts if parts_of(part)[0] == VARYING}
    for each in known if varying else ():
        letters = {letter for term, _ in atoms_in(each.fact.formula) for letter in word_of(term)}
        moved = sorted(letters & varying.keys(), key=lambda term: term.order)
        if not moved or each.laws or any(is_call(part, "E", "P", "given") for part in subterms(each.fact.formula)):
            continue
        first, binders = varying[moved[0]]
        point, fixed = parts_of(first)[1][1], {part for part, _ in parts} - varying.keys()
        if all(is_number(term) and parts_of(term)[0] not in (*DEVICES, VARYING) for term in letters):
            others = {term for term in letters - fixed if _random(term, reader)}
            law = substitute(each.fact.formula, {term: atom(VARYING, term, point) for term in {*moved, *others}})
            words = f"line {each.fact.place.line} holds at each point of the mean or integral"
            typings = (*each.fact.typings, words)
            yield replace(each.fact, formula=_closed(law, binders), typings=typings, is_spare=True)
