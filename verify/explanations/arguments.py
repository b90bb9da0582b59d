"""From the landmarks of a derivation to an argument: the lemmas that are needed, in a chain where they make one."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

from verify.explanations.chains import chained
from verify.explanations.curves import is_straight, usual_tangents
from verify.explanations.ingredients import Ingredient, lemma_of
from verify.explanations.landmarks import Landmark, Trail, landmarks
from verify.explanations.leaves import settled
from verify.explanations.offers import ingredients, places_of
from verify.explanations.setting import Backdrop, places_in
from verify.explanations.steps import (
    COMBINED,
    LEAP,
    Argument,
    ByInduction,
    Chained,
    ForEach,
    InCase,
    Move,
    Stated,
    gaps,
)
from verify.kernel.lowering import plain
from verify.language.definedness import defined
from verify.language.logic import body_at, comparison, conjuncts, eq, forall, lt, negate
from verify.language.sorts import is_random
from verify.language.terms import TRUE, ZERO, App, Bind, Term, Unsupported, Var, is_call, substitute
from verify.symbolic import Untranslatable

_CURVED = ("law", "logarithms", "derivative", "concavity", "cited")
_DEEPEST = 5  # lemmas, each within the proof of the last
_MOST_CASES = 3  # one within another
_MOST_UNSIFTED = 4  # lemmas that are listed when it cannot be told which are needed


def argued(setting: Backdrop, goal: Term, trail: Trail, inside: bool = False, depth: int = 0) -> Argument:
    """An argument for a goal that the derivation at the end of the trail shows on its way."""
    match goal:
        case App("and" | "chain"):
            steps: list[Move] = []
            for at, part in enumerate(parts := conjuncts(goal)):
                argument = argued(setting, part, trail, inside, depth)
                if at and argument.reason == LEAP:
                    argument = argued(setting.assuming(*parts[:at]), part, trail, inside, depth)
                steps += argument.stating(part)
            return Argument(tuple(steps), None)
        case App("implies", (premise, conclusion)):
            inner = argued(setting.assuming(premise), conclusion, trail, inside, depth)
            return Argument((inner.in_case(premise), InCase(negate(premise), ()))) if inner.steps else inner
        case Bind("all", like, domain, condition):
            var = setting.notation.index_for(domain, like, setting.variables)
            condition, body = substitute(condition, {like: var}), body_at(goal, var)
            inner = argued(setting.within(var, domain, condition), body, trail, inside, depth)
            match inner.steps:
                case [Stated(Bind("all") as every, _, (ByInduction(),)) as induction] if (
                    condition is TRUE and body_at(every, var) is body and every.domain.parts[:1] == domain.parts[:1]
                ):  # the induction up to each index is one up to the last
                    whole = forall(every.var, domain, every.body)
                    return Argument((replace(induction, formula=whole),), None)
            return Argument((ForEach(var, domain, inner.stating(body), condition),), None)
    return _of_one_formula(setting, goal, trail, inside, depth)


def _argued_within(setting: Backdrop, goal: Term, trail: Trail) -> Argument:
    return argued(setting, goal, trail, inside=True)


def _of_one_formula(outer: Backdrop, goal: Term, trail: Trail, inside: bool, depth: int) -> Argument:
    outer.notation.learn(goal)
    if inside and trail.theorem not in outer.telling:
        outer = replace(outer, telling=(*outer.telling, trail.theorem))
    found = landmarks(trail, outer.name_in, inside) if len(outer.telling) <= _DEEPEST else []
    for straight in [each for each in found if is_straight(outer, each)]:
        found = [*(each for each in found if each is not straight), *landmarks(straight.trail, outer.name_in, True)]
    found = [each for each in found if (each.beneath or each.trail).theorem not in outer.telling]
    setting = outer.at(list(dict.fromkeys([*places_in(goal), *places_of(outer, found)])))
    if not inside and not depth and setting.is_linear(goal):
        return settled(setting, goal)
    assumed = dict.fromkeys(formula for each in found for formula in each.trail.assumed)
    doubts = {formula: setting.grounds(formula) is None and not _denies(setting, formula, goal) for formula in assumed}
    usable = [each for each in found if not any(map(doubts.get, each.trail.assumed))]
    setting = setting.granting(*_signs(setting, usable), plain(defined(goal)))
    if any(each.kind in _CURVED for each in found) and (usual := _by_tangents(setting, goal)):
        return usual
    offered = ingredients(setting, goal, usable)
    if (needed := _needed(setting, goal, offered)) is not None:
        return _joined(setting, goal, needed)
    if depth < _MOST_CASES and (test := _case(setting, goal, found, doubts)):
        cases = (test, _opposite(setting, test))
        if (direct := settled(setting, goal)).reason != LEAP:
            return direct
        arguments = [
            Argument()
            if _is_degenerate(setting, case)
            else argued(outer.assuming(case), goal, trail, inside, depth + 1)
            for case in cases
        ]
        if arguments[0] == arguments[1]:
            return arguments[0]
        branches = [argument.in_case(case) for argument, case in zip(arguments, cases)]
        if gaps(branches) <= 1:
            return Argument(tuple(sorted(branches, key=lambda branch: len(branch.steps))))
    named = [lemma for lemma in offered if lemma.formula and lemma.rank < 2][:_MOST_UNSIFTED]
    closing = settled(setting, goal, [lemma.formula for lemma in named if lemma.formula])
    steps = (step for lemma in named for step in _stated(lemma))
    return Argument((*steps, *closing.steps), closing.reason)


def _by_tangents(setting: Backdrop, goal: Term) -> Argument | None:
    with suppress(Unsupported, Untranslatable):
        if needed := _needed(setting, goal, list(usual_tangents(setting, goal))):
            argument = _joined(setting, goal, needed)
            return None if gaps(argument.stating(goal)) else argument
    return None


def _denies(setting: Backdrop, formula: Term, goal: Term) -> bool:
    """A proof by contradiction seldom needs that assumption for its lemmas, and it makes no case worth telling."""
    with suppress(Unsupported):
        key = setting.notation.key
        return bool(comparison(formula)) and key(setting.notation.lifted(negate(formula))) == key(goal)
    return False


def _is_degenerate(setting: Backdrop, case: Term) -> bool:
    """Where a variable has one value, or a sum has no terms, a reader only has to put that in."""
    ranges = (part.args for part in setting.notation.written if is_call(part, "range"))
    has_value = is_call(case, "eq") and not case.args[1].free
    return has_value or any(setting.shows(lt(high, low), [plain(case)]) for low, high in ranges)


def _signs(setting: Backdrop, found: Sequence[Landmark]) -> list[Term]:
    signs = []
    for formula in dict.fromkeys(each.trail.formula for each in found if each.kind == "sign"):
        with suppress(Unsupported):
            if setting.has(setting.notation.lifted(formula)):
                signs.append(formula)
    return signs


def _needed(setting: Backdrop, goal: Term, offered: Sequence[Ingredient]) -> list[Ingredient] | None:
    """Lemmas from which the goal follows by arithmetic, and none to spare."""

    def used(lemmas: Sequence[Ingredient]) -> bool:
        return setting.shows(goal, [lemma.lowered for lemma in lemmas])

    for rank in sorted({0, *(lemma.rank for lemma in offered)}):
        if used(kept := [lemma for lemma in offered if lemma.rank <= rank]):
            break
    else:
        return None
    for lemma in sorted((each for each in kept if each.formula), key=lambda each: (-each.rank, -each.lowered.size)):
        if used(fewer := [other for other in kept if other is not lemma]):
            kept = fewer
    return kept


def _case(setting: Backdrop, goal: Term, found: Sequence[Landmark], doubts: dict[Term, bool]) -> Term | None:
    """The first distinction that the derivation makes and that is still open."""
    key = setting.notation.key
    made = {key(each) for fact in setting.facts if comparison(fact) for each in (fact, negate(fact))}
    for formula in dict.fromkeys(formula for each in found if each.kind != "sign" for formula in each.trail.assumed):
        if doubts[formula] and comparison(formula) and setting.grounds(negate(formula)) is None:
            with suppress(Unsupported):
                test = setting.notation.lifted(formula)
                if setting.has(test) and is_random(test) <= is_random(goal) and key(test) not in made:
                    return setting.notation.tidy(negate(test) if is_call(test, "ne") else test)
    return None


def _opposite(setting: Backdrop, test: Term) -> Term:
    """`x > 0` for `x != 0`, where that is the same."""
    other = negate(test)
    strict = (App(op, other.parts) for op in ("gt", "lt") if is_call(other, "ne"))
    return next((each for each in strict if setting.shows(each, [plain(other)])), other)


def _stated(lemma: Ingredient) -> list[Move]:
    steps = list(lemma.preparation(_argued_within))
    return [*steps, Stated(lemma.formula, lemma.reason)] if lemma.formula else steps


def _joined(setting: Backdrop, goal: Term, needed: Sequence[Ingredient]) -> Argument:
    lemmas = [lemma for lemma in needed if lemma.formula]
    setting = replace(setting, unsaid=tuple(lemma.lowered for lemma in needed if not lemma.formula))
    if not lemmas and (argument := settled(setting, goal)).reason != LEAP:
        return argument
    if not isinstance(goal, App) or not comparison(goal) or goal.op == "ne":
        return Argument(tuple(step for lemma in lemmas for step in _stated(lemma)), COMBINED if lemmas else LEAP)
    if len(lemmas) == 1 and _is_same(setting, goal, lemmas[0]):
        return Argument(tuple(lemmas[0].preparation(_argued_within)), lemmas[0].reason)
    # The longest chain whose last link a reader can follow, or else the lemmas one by one.
    for linked in ([*lemmas, *_hypotheses(setting, goal, lemmas)], lemmas, []):
        draft = chained(setting, goal, linked, [lemma.lowered for lemma in lemmas if lemma not in linked])
        apart = [lemma for lemma in lemmas if lemma not in draft.used]
        closing = settled(setting, draft.rest, [lemma.formula for lemma in apart if lemma.formula], bool(draft.used))
        is_nested = draft.used and any(isinstance(step, InCase) for step in closing.steps)
        if closing.reason != LEAP and not is_nested:
            break
    steps = [step for lemma in draft.used for step in lemma.preparation(_argued_within)]
    steps += (step for lemma in apart for step in _stated(lemma))
    steps = _with_loops_merged([*steps, *closing.steps])
    if not draft.used:
        return Argument(tuple(steps), closing.reason)
    links = draft.links(setting, COMBINED if closing.reason is None else closing.reason)
    if len(links) == 1:
        return Argument(tuple(steps), links[0].reason)
    return Argument((*steps, Chained(goal.args[0], links)), None)


def _with_loops_merged(steps: Sequence[Move]) -> list[Move]:
    merged: list[Move] = []
    for step in dict.fromkeys(steps):
        last = merged[-1] if merged else None
        if isinstance(step, ForEach) and isinstance(last, ForEach) and replace(last, steps=step.steps) == step:
            merged[-1] = replace(step, steps=(*last.steps, *step.steps))
        else:
            merged.append(step)
    return merged


def _is_same(setting: Backdrop, goal: Term, lemma: Ingredient) -> bool:
    """Whether the lemma is the goal, rearranged."""
    if not lemma.formula or not (sides := comparison(lemma.formula)) or not (own := comparison(goal)):
        return False
    given, wanted = setting.notation.gap(*sides[1:]), setting.notation.gap(*own[1:])
    if wanted != 0 and (given / wanted).is_Rational or setting.shows(eq(sides[2] - sides[1], own[2] - own[1])):
        return True
    return lemma.is_reduction and setting.shows(lemma.formula, [plain(goal)])


def _hypotheses(setting: Backdrop, goal: Term, lemmas: Sequence[Ingredient]) -> list[Ingredient]:
    """Those that the goal rests on and that are worth a link: a sign, or the range of a variable, is not."""
    grounds = setting.grounds(plain(goal), [lemma.lowered for lemma in lemmas]) or frozenset()
    found = []
    for fact in setting.facts:
        if (sides := comparison(fact)) and plain(fact) in grounds:
            is_range = not all(side.free for side in sides[1:]) and any(isinstance(side, Var) for side in sides[1:])
            if not is_range and ZERO not in sides:
                found.append(lemma_of(fact, setting.reason_for(fact)))
    return found
