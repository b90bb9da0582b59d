"""A proved claim is a rule with no code of its own: it is applied wherever the matcher finds its terms.

Whoever reports a verdict checks the claims that its theorem cites.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache, partial

from verify.kernel.lowering import plain
from verify.kernel.outcomes import OUTCOME, surely
from verify.kernel.statements import cite
from verify.kernel.theorems import Theorem, assume, explained, tautology
from verify.language.claims import Claim, Point
from verify.language.definedness import indices
from verify.language.library import shelf
from verify.language.logic import comparison, conj, conjuncts
from verify.language.matrices import spans, tabulated
from verify.language.sorts import is_integer, is_number
from verify.language.terms import Term, Var, is_binder, is_call, substitute
from verify.prover.context import Context
from verify.prover.display import readable, with_powers
from verify.prover.indices import operators
from verify.prover.inference import apart, as_binder, at_level, consequence, detached, premise
from verify.prover.matches import Match, Matcher, Value

EARLY_SHARE = 0.12  # of the work left, for the lemmas that play before the other rules
MOST_ALONE, MOST_TOGETHER = 3, 10  # instances that are tried on a goal
# A lemma is looked at only if the goal or the facts have each of these that its conclusion has.
_KEYS = frozenset(
    {
        "sum",
        "mean",
        "prod",
        "exp",
        "log",
        "sin",
        "cos",
        "factorial",
        "binomial",
        "if",
        "iid",
        "independent",
        "conditioned",
    }
)


def lemma(claim: Claim, values: Point) -> Theorem:
    return explained(cite(claim, values), f"by {claim.name} of the library")


def named_lemma(shelf_name: str, name: str, **values: Term) -> Theorem:
    """For a method that knows which lemma it needs, and where."""
    (claim,) = (claim for claim in proved_on(shelf_name) if claim.name == name)
    return lemma(claim, {var: values[var.name] for var in claim.variables})


def matches_of(matcher: Matcher, claim: Claim, given: Point) -> Iterator[tuple[Match, Point]]:
    """With the values that `cite` takes. Of those that are `given`, the plain numbers guide the search for the rest."""
    numbers = {var: plain(value) for var, value in given.items() if is_number(var) and not var.sort.chance}
    unknowns = {var: _unknown(var) for var in claim.variables}
    hypotheses = [surely(plain(formula)) for formula in claim.problem.hypotheses]
    for match in matcher.matches(list(unknowns.values()), plain(claim.conclusion.formula), hypotheses, numbers):
        found = {var: match.values[unknown] for var, unknown in unknowns.items()}
        if all(_is_fit(var, value) for var, value in found.items()):
            scalars = {var: value.term for var, value in found.items() if not value.indices}
            yield match, {var: _as_term(var, value, scalars) for var, value in found.items()}


def _unknown(var: Var) -> Var:
    (lowered,) = plain(var).free - {OUTCOME}
    return lowered


def _is_fit(var: Var, value: Value) -> bool:
    is_a_row = var.sort.kind == "seq" and len(value.indices) - bool(var.sort.chance) != len(spans(var) or [var])
    return not is_a_row and (var.sort.kind != "int" or is_integer(value.term))


def _as_term(var: Var, value: Value, scalars: Point) -> Term:
    """A random variable's first index is the outcome."""
    term = substitute(value.term, {value.indices[0]: OUTCOME}) if var.sort.chance else value.term
    if var.sort.kind != "seq":
        return term
    ranges = [substitute(span, scalars) for span in spans(var) or [indices(var)]]
    return tabulated(ranges, lambda *at: substitute(term, dict(zip(value.indices[-len(at) :], at))), term)


def applications(
    context: Context,
    claims: Iterable[Claim],
    terms: Sequence[Term],
    facts: Sequence[Term] = (),
    is_welcome: Callable[[Match], bool] = lambda match: True,
) -> list[Theorem]:
    """`hypotheses implies conclusion` for each match with the terms, first those that bring in the least."""
    present = frozenset[str]().union(*map(operators, (*terms, *facts)))
    claims = [claim for claim in claims if _keys(claim) & present]
    if not claims or not context.session.library:
        return []
    matcher = Matcher([*terms, *facts])
    found = [(match, claim, values) for claim in claims for match, values in matches_of(matcher, claim, {})]
    found = [row for row in found if _are_distinct(row[2]) and is_welcome(row[0])]
    found.sort(key=lambda row: (len(row[0].foreign), -row[0].shared, -row[1].conclusion.formula.size))
    return [lemma(claim, values) for _, claim, values in found[: 3 * MOST_TOGETHER]]


def _keys(claim: Claim) -> frozenset[str]:
    conditions = {op for each in claim.problem.hypotheses for op in operators(plain(each))} & {"conditioned"}
    return (
        operators(plain(claim.conclusion.formula)) | conditions | {var.sort.chance for var in claim.variables}
    ) & _KEYS


def _are_distinct(values: Point) -> bool:
    varying = [value for value in values.values() if value.free]
    return len(set(varying)) == len(varying)


def spellings(context: Context, formula: Term) -> list[Term]:
    """As it is written, and with what the algebra has split or gathered."""
    return [formula, readable(with_powers(context, context.normal(formula)))]


@cache
def proved_on(*shelves: str) -> list[Claim]:
    return [claim for name in shelves for claim in shelf(f"{name}.md") if not (claim.is_fact or claim.limit)]


@dataclass(frozen=True)
class Library:
    """The method that applies the claims of some shelves."""

    shelves: tuple[str, ...]
    about: str = ""  # only those whose conclusion has this operator
    written: bool = False  # only those with a written proof, which the rules would not find again
    exact: bool = False  # only where they bring in no new term, and give the goal by arithmetic

    def __call__(self, context: Context, goal: Term, level: int) -> Theorem | None:
        if not context.session.library or context.session.is_citing:
            return None
        present = operators(goal) | operators(context.normal(goal)) | context.operators
        present |= {var.sort.chance for var in goal.free}
        claims = [claim for claim in proved_on(*self.shelves) if self._takes(claim) and _keys(claim) <= present]
        find = partial(applications, context, claims, spellings(context, goal), context.formulas, self._is_welcome)
        rules = context.recall((self, goal), find)
        context.session.is_citing = True
        theorem = None
        with context.session.within(context.budget.share(EARLY_SHARE if self.written else 1)):
            theorem = _by_any(context, goal, rules, 0 if self.exact else 1)
        context.session.is_citing = False
        return theorem

    def _is_welcome(self, match: Match) -> bool:
        """What plays early must bring in no new sum."""
        if self.exact:
            return not match.foreign
        return not self.written or not any("sum" in operators(term) for term in match.foreign)

    def _takes(self, claim: Claim) -> bool:
        return bool(claim.proof or not self.written) and (not self.about or self.about in _keys(claim))


def _by_any(context: Context, goal: Term, rules: Iterable[Theorem], level: int) -> Theorem | None:
    known: list[Theorem] = []
    for rule in rules:
        with context.trying(0.3):
            if not level and not context.deduce(goal, assume(conjuncts(consequence(rule))[-1])):
                continue
            if len(known) < MOST_TOGETHER and (met := apart(context, premise(rule), at_level(1))):
                known.append(comparisons(detached(rule, met)))
                if len(known) <= MOST_ALONE and (theorem := context.knowing(known[-1]).prove(goal, level)):
                    return theorem
    return context.knowing(*known).prove(goal, level) if len(known) > 1 else None


def comparisons(theorem: Theorem) -> Theorem:
    """Without the quantified formulas which only say that the conclusion is defined."""
    parts = conjuncts(theorem.conclusion)
    return tautology(conj(*filter(comparison, parts), parts[-1]), theorem)


def bounds_on(context: Context, calls: Sequence[Term]) -> list[Theorem]:
    """The library's bounds on the values of functions, at these values."""
    return context.recall((bounds_on, *calls), lambda: applications(context, proved_on("bounds"), calls))


def usable(context: Context, rule: Theorem) -> list[Theorem]:
    """Each part of an instance whose hypotheses plainly hold."""
    met = context.deduce(premise(rule))
    return [tautology(part, rule, met) for part in conjuncts(consequence(rule))] if met else []


def matching_values(context: Context, statement: Term, goal: Term) -> list[Term]:
    """Those of its variable at which an `all` speaks of something that the goal has."""
    every = as_binder(statement)
    if every.var not in every.body.free or is_call(every.body, "in"):
        return []
    matcher = context.shared((Matcher, goal), lambda: Matcher(spellings(context, goal)))
    body, unknowns = every.body, [every.var]
    while is_binder(body, "all"):
        unknowns.append(body.var)
        body = body.body
    found = context.shared((every, goal, Matcher), lambda: matcher.matches(unknowns, body))
    return list(dict.fromkeys(context.normal(match.values[every.var].term) for match in found))
