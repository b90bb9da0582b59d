"""An explanation's steps as a `proof` block, and as the passages of a proof in a paper."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import fields, is_dataclass, replace
from typing import Any

from verify.explanations.notation import Notation
from verify.explanations.steps import (
    ByInduction,
    Chained,
    ChainLink,
    Chosen,
    Curve,
    ForEach,
    InCase,
    Move,
    Reason,
    Stated,
    each_move,
)
from verify.language.abbreviations import abbreviated
from verify.language.logic import body_at, comparison, eq, member
from verify.language.printing import RELATIONS, show
from verify.language.signature import OPERATORS
from verify.language.terms import (
    TRUE,
    App,
    Bind,
    Num,
    Term,
    Var,
    is_binder,
    names_in,
    rebuild,
    substitute,
    subterms,
)
from verify.language.typesetting import latex
from verify.results import DisplayRow, ProofPassage

_INLINE = 34  # characters of a formula that stays in its sentence
_BESIDE = 45  # characters of a reason that stands beside its line


class Writer:
    def __init__(self, notation: Notation, steps: Sequence[Move]) -> None:
        self._notation, self._steps = notation, steps
        self._definitions = list(notation.claim.definitions)
        self._own = {var.name for var in names_in(*notation.written)}
        self._named: list[tuple[Var, Term]] = []
        self._letters: dict[Term, Term] = {}
        terms = list(_terms(steps))
        self._taken = {var.name for var in names_in(*terms, *notation.written)} | {
            head for head, _ in self._definitions
        }
        for part in sorted(subterms(*terms), key=lambda part: part.order):
            if not is_binder(part, "argmin", "argmax") or not part.free <= set(notation.claim.variables):
                continue
            if isinstance(abbreviated(part, tuple(self._definitions)), Bind):  # the author has no name for it
                names = (f"{letter}star" for letter in (part.var.name, *"ijklmst"))
                if name := next((name for name in names if name not in self._taken), None):
                    self._named.append((Var(name), self._shown(part)))
                    self._definitions.append((name, part))
                    self._taken.add(name)
        curves = dict.fromkeys(step for step in each_move(steps) if isinstance(step, Curve))
        letters = (name for name in (*"fgh", "phi", "psi", *(f"f{n}" for n in range(99))) if name not in self._taken)
        self._letters = {
            curve.at(curve.var, primes).parts[0]: Var(letter + primes)
            for curve, letter in zip(curves, letters)
            for primes in ("", "'")
        }

    def _shown(self, term: Term, outer: Sequence[Var] = ()) -> Term:
        """With the author's definitions, and no bound variable that hides another."""

        def unshadowed(term: Term, outer: list[Var]) -> Term:
            if not isinstance(term, Bind):
                return rebuild(term, lambda part: unshadowed(part, outer))
            var = term.var
            if var.name in {each.name for each in outer} or var.name not in self._own and var.name[-1].isdigit():
                var = self._notation.index_for(term.domain, var, [*outer, *names_in(term)])
            parts = (substitute(term.condition, {term.var: var}), body_at(term, var))
            return Bind(
                term.op, var, unshadowed(term.domain, outer), *(unshadowed(part, [*outer, var]) for part in parts)
            )

        return unshadowed(abbreviated(substitute(term, self._letters), tuple(self._definitions)), list(outer))

    # The block

    def block(self) -> list[tuple[str, Move | None]]:
        """Each line, with the step that it belongs to."""
        named = [(f"define {name} = {show(term)}", None) for name, term in self._named]
        return [*named, *self._lines(self._steps, ())]

    def _lines(self, steps: Sequence[Move], outer: tuple[Var, ...]) -> Iterator[tuple[str, Move]]:
        for step in steps:
            yield from ((text, step) for text in self._own_lines(step, outer))
            inner = (*outer, step.var) if isinstance(step, ForEach | ByInduction) else outer
            yield from ((f"  {text}", move) for text, move in self._lines(getattr(step, "steps", ()), inner))

    def _own_lines(self, step: Move, outer: tuple[Var, ...]) -> Iterator[str]:
        def text(term: Term) -> str:
            return show(self._shown(term, outer))

        def line(words: str, reason: Reason) -> str:
            return f"{words}  # {reason.words.format(*map(text, reason.terms))}" if reason else words

        match step:
            case Stated(App("o", (App("sub", (term, size)), same)), reason) if same is size:
                yield line(f"have {text(term)} == {text(size)} + o({text(size)})", reason)
            case Stated(formula, reason):
                yield line(f"have {text(formula)}", reason)
            case Curve():
                yield line("", _introduction(step)).lstrip()
            case Chained(first, links):
                yield f"calc {text(first)}"
                yield from (line(f"  {RELATIONS[link.op]} {text(link.term)}", link.reason) for link in links)
            case ForEach(var, domain, _, condition):
                yield f"for {var} in {text(domain)}" + ("" if condition is TRUE else f" if {text(condition)}")
            case InCase(formula, _, reason):
                yield line(f"case {text(formula)}", reason)
            case ByInduction(var, start):
                yield f"induct on {var} from {text(start)}"
            case Chosen(var, domain, formula):
                yield f"take {var} in {text(domain)} with {text(formula)}"

    # The prose

    def passages(self) -> list[ProofPassage]:
        opening = [ProofPassage(f"Let ${latex(name)} = {latex(term)}$.", opens=True) for name, term in self._named]
        if (limit := self._notation.claim.limit) and not limit.is_implicit:
            target = r"\infty" if limit.target == "oo" else "0^+"
            opening.insert(0, ProofPassage(rf"Let ${latex(limit.var)} \to {target}$.", opens=True))
        return [*opening, *self._passages(self._steps, (), is_whole=True)]

    def _passages(
        self, steps: Sequence[Move], outer: tuple[Var, ...], is_whole: bool = False
    ) -> Iterator[ProofPassage]:
        def tex(term: Term) -> str:
            return latex(self._shown(term, outer))

        for at, step in enumerate(steps):
            is_last = bool(at) and at == len(steps) - 1
            match step:
                case Stated(formula, _, (ByInduction(var, start, inner),)):
                    body = formula.body if isinstance(formula, Bind) else formula
                    scope = f", for ${tex(member(var, formula.domain))}$," if isinstance(formula, Bind) else ""
                    yield self._sentence(f"We show by induction on ${tex(var)}${scope} that", body, (*outer, var))
                    yield ProofPassage(
                        f"This holds for ${tex(var)} = {tex(start)}$. Suppose that it holds for ${tex(var)}$."
                    )
                    yield from self._passages(inner, (*outer, var))
                    yield ProofPassage("This completes the induction.")
                case Stated(formula, _, inner) if inner:
                    if not (is_whole and len(steps) == 1):
                        yield self._sentence("We claim that", formula, outer)
                    yield from self._passages(inner, outer)
                case Stated(formula, reason):
                    yield self._sentence(self._lead(reason, outer, is_last, at), formula, outer)
                case Curve(var, value, slope):
                    yield self._sentence("Let", eq(step.at(var), value), outer)
                    yield self._sentence("Then", eq(step.at(var, "'"), slope), outer)
                case Chained():
                    yield from self._chain(step, outer, "Therefore" if is_last else "Moreover," if at else "We have")
                case ForEach(var, domain, inner, condition):
                    such = "" if condition is TRUE else f" with ${tex(condition)}$"
                    head, *rest = self._passages(inner, (*outer, var))
                    scope = f"${tex(member(var, domain))}${such}"
                    if rest:
                        yield from (ProofPassage(f"Fix {scope}."), head, *rest)
                    else:
                        yield replace(head, text=f"For each {scope}, {head.text[0].lower()}{head.text[1:]}")
                case InCase(formula, (), reason):
                    verdict = f"the claim follows {self._words(reason, outer)}" if reason else "the claim is immediate"
                    yield ProofPassage(f"If ${tex(formula)}$, {verdict}.")
                case InCase(formula, inner, reason):
                    yield ProofPassage(f"{'Now suppose' if at else 'Suppose'} that ${tex(formula)}$.", opens=True)
                    yield from self._passages(inner, outer)
                    if reason:
                        yield ProofPassage(f"The claim follows {self._words(reason, outer)}.")
                case ByInduction(var, start, inner):
                    yield ProofPassage(f"We use induction on ${tex(var)}$ from ${tex(start)}$. For the inductive step:")
                    yield from self._passages(inner, (*outer, var))
                case Chosen(var, domain, formula):
                    yield self._sentence(f"Choose ${tex(member(var, domain))}$ such that", formula, outer)

    def _words(self, reason: Reason, outer: Sequence[Var]) -> str:
        return reason.words.format(*(f"${latex(self._shown(term, outer))}$" for term in reason.terms))

    def _lead(self, reason: Reason, outer: Sequence[Var], is_last: bool, at: int) -> str:
        words = self._words(reason, outer)
        if not words or words == "by the above":
            return "Hence" if is_last else "Also," if at else "We have"
        return (
            f"{words[0].upper()}{words[1:]},{' we have' if words.endswith('$') and words.startswith('since') else ''}"
        )

    def _sentence(self, lead: str, formula: Term, outer: Sequence[Var]) -> ProofPassage:
        match shown := self._shown(formula, outer):
            case App("o", (App("sub", (term, size)), same)) if same is size:
                row, length = DisplayRow(latex(term), rf"\sim {latex(size)}"), len(show(term - size))
            case App("o", (term, Num(1))):
                row, length = DisplayRow(latex(term), r"\to 0"), len(show(term))
            case App(op, (left, right)) if comparison(shown):
                row = DisplayRow(latex(left), f"{OPERATORS[op].latex.joint.strip()} {latex(right)}")
                length = len(show(shown))
            case _:
                row, length = DisplayRow(latex(shown), ""), len(show(shown))
        if length > _INLINE:
            return ProofPassage(lead, (row,))
        return ProofPassage(f"{lead}{' we get' if lead.endswith('$,') else ''} ${f'{row.left} {row.right}'.strip()}$.")

    def _chain(self, chain: Chained, outer: Sequence[Var], lead: str) -> Iterator[ProofPassage]:
        match chain.links:
            case ChainLink("eq", term, plain), ChainLink(op, Num(0), why) if not plain:
                left, middle = (latex(self._shown(each, outer)) for each in (chain.first, term))
                yield ProofPassage(lead, (DisplayRow(left, f"= {middle}{OPERATORS[op].latex.joint}0"),))
                if why:
                    yield ProofPassage(f"The last step holds {self._words(why, outer)}.")
                return
        rows, remarks = [], []
        for at, link in enumerate(chain.links):
            left = "" if at else latex(self._shown(chain.first, outer))
            right = f"{OPERATORS[link.op].latex.joint.strip()} {latex(self._shown(link.term, outer))}"
            words = self._words(link.reason, outer)
            if len(link.reason.words) + sum(map(self._notation.length, link.reason.terms)) > _BESIDE:
                remarks.append(f"Line {at + 1} holds {words}.")
                words = ""
            rows.append(DisplayRow(left, right, words))
        yield ProofPassage(lead, tuple(rows))
        yield from map(ProofPassage, remarks)


def _introduction(curve: Curve) -> Reason:
    return Reason(
        "let {}, so that {}", (eq(curve.at(curve.var), curve.value), eq(curve.at(curve.var, "'"), curve.slope))
    )


def _terms(value: Any) -> Iterator[Term]:
    if isinstance(value, Term):
        yield value
    elif isinstance(value, tuple | list):
        for each in value:
            yield from _terms(each)
    elif is_dataclass(value):
        yield from _terms([getattr(value, field.name) for field in fields(value)])
