"""One derivation: screen each guess with a quick search, and have the prover certify the one that survives."""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import partial

from verify.budget import Budget
from verify.derive.absence import Rejection, why_none
from verify.derive.certificates import attempt
from verify.derive.extremes import constants
from verify.derive.guesses import Guess, Line, optimisers, solutions
from verify.derive.powers import power_argument
from verify.kernel.certificates import proves
from verify.kernel.derivations import obligations
from verify.kernel.lowering import plain
from verify.kernel.statements import demand, premises
from verify.kernel.theorems import Refused
from verify.language.analysis import is_analytic
from verify.language.claims import Derivation, Problem
from verify.language.definedness import Unsupported
from verify.language.terms import Term
from verify.prover.attempts import closed_value
from verify.prover.interrupting import within
from verify.search import BRIEF
from verify.store.proofs import proof_of
from verify.store.replay import Sources
from verify.store.searches import search

_SECOND_LOOK = 0.2  # the effort of the search after a proof has failed
_GUESSERS = {
    "solving": solutions,
    "minimizing": optimisers,
    "maximizing": optimisers,
    "least": constants,
    "greatest": constants,
}
_MEANINGS = {
    "solving": ("it is a solution", "there is no other"),
    "minimizing": ("it is in the range", "every other value gives more"),
    "maximizing": ("it is in the range", "every other value gives less"),
    "least": ("it has the property", "no smaller value has"),
    "greatest": ("it has the property", "no larger value has"),
}


@dataclass(frozen=True)
class Answer:
    value: Term | None
    working: tuple[Line, ...] = ()
    certified: bool = False
    message: str = ""  # why there is no value, or no certificate
    cites: tuple[tuple[str, str], ...] = ()


def answer(setting: Problem, derivation: Derivation, budget: Budget) -> Answer:
    """`setting` holds the variables and the hypotheses in force."""
    rejections: list[Rejection] = []
    unproved: Answer | None = None
    seen = set()
    elementary = _in_closed_form(setting, derivation, budget.share(0.4))
    for guess in within(_GUESSERS[derivation.kind](setting, elementary), budget.share(0.7)):
        if (guess.value, guess.escape) in seen:
            continue
        seen.add((guess.value, guess.escape))
        try:
            found = _examined(setting, derivation, guess, budget)
        except (Refused, Unsupported):  # such as a random value for a name that is not random
            continue
        if isinstance(found, Rejection):
            rejections.append(found)
        elif found.certified:
            return found
        else:
            unproved = unproved or found
    return unproved or Answer(None, message=why_none(setting, derivation, rejections, budget))


def _in_closed_form(setting: Problem, derivation: Derivation, budget: Budget) -> Derivation:
    """Guesses are made from this, and certified against the derivation as it was written."""
    if not is_analytic(derivation.target):
        return derivation
    closed = closed_value([*premises(setting), demand(derivation.side)], plain(derivation.target), budget)
    return replace(derivation, target=closed or derivation.target)


def _examined(setting: Problem, derivation: Derivation, guess: Guess, budget: Budget) -> Answer | Rejection:
    if guess.value is None:
        return Rejection(guess)
    owed = obligations(setting, derivation, guess.value, guess.escape)
    problems = (owed.qualifies, owed.unrivalled)
    for problem in problems:
        if (point := search(problem, budget, effort=BRIEF).point) is not None:
            return Rejection(guess, problem is owed.qualifies, point)
    working, missing, cites = list(guess.working), [], list[tuple[str, str]]()
    for problem, meaning in zip(problems, _MEANINGS[derivation.kind]):
        lemmas = power_argument(setting, derivation, guess.value) if problem is owed.unrivalled else []
        share = budget.share(0.8)
        theorem = proof_of(problem, Sources()).attempt(share, partial(attempt, problem, share, lemmas), lemmas).theorem
        if theorem is not None and proves(theorem, problem):
            working.append((f"Proved that {meaning}", None))
            cites += sorted(theorem.cites)
        else:
            if (point := search(problem, budget.share(0.25), effort=_SECOND_LOOK).point) is not None:
                return Rejection(guess, problem is owed.qualifies, point)
            missing.append(meaning)
            working.append((f"Not proved that {meaning}", None))
    message = f"{derivation.var} = {guess.value} is a guess: it was not proved that {' and that '.join(missing)}"
    return Answer(guess.value, tuple(working), not missing, message if missing else "", tuple(cites))
