"""One link to its status. This runs in a worker."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import chain
from math import inf

from verify.audits.edits import without_ones
from verify.budget import Budget, OutOfTime
from verify.evaluate.errors import Undecided, Undefined
from verify.evaluate.exact import truth, value
from verify.evaluate.witnesses import witness
from verify.language.claims import Point
from verify.language.constants import weights
from verify.language.definedness import Unsupported
from verify.language.logic import comparison, eq
from verify.language.printing import show
from verify.language.sorts import is_integer, is_number, is_random
from verify.language.terms import App, Num, Term, Var, is_binder, is_call, subterms, variables
from verify.language.typesetting import latex_as_written, latex_name
from verify.results import Math
from verify.reviews.bounds import bounds, customary, hides_constants, sequence_bounds, tested
from verify.reviews.conditions import (
    MOST_CONDITIONS,
    amount_to_link,
    are_related,
    ends_of_sums,
    has_room,
    needs,
    sides,
    signs,
    weak,
    with_fewest,
    with_signs_instead,
)
from verify.reviews.findings import Assumption, Finding
from verify.reviews.inquiry import Inquiry, Proof
from verify.reviews.links.link import Fact, Link, Mood, Reading
from verify.reviews.slips import Edit, cancels, is_trivial, larger_edits, slips
from verify.reviews.spares import conditions_for, with_needed_spares, without_spares
from verify.search.points import approximately

_READING_WORK = 4.0  # units for all the questions about one reading
_SPARE_WORK = 3.0  # and for those with its spare facts
_BARE_WORK = 1.0  # and for those without its long facts
_REPAIR_WORK = 2.0  # and for mending a suspect
_MOST_PLACES = 16
_QUALITIES = ("positive definite", "positive semidefinite", "symmetric")
_SHORT_FACT = 7  # nodes, as in `0 < x and x < 1`
_UNDECIDED = "it was neither proved nor found to be false"
_UNPROVED = "no proof was found, but it held in every case that was tried"
_UNSTATED = "it could not be read as a relation between numbers or vectors"
_UNASSERTED = {
    "assumed": "the paper assumes this",
    "defined": "this is part of a definition",
    "goal": "the paper sets out to show this",
    "qualified": "the paper says this only under a supposition or with a qualification",
}


def examine(link: Link, heading: Finding, own_chain: frozenset[int], seconds: float) -> Finding:
    return examine_within(link, heading, own_chain, Budget.of(0, seconds))


def examine_within(link: Link, heading: Finding, own_chain: frozenset[int], clock: Budget) -> Finding:
    """A link is settled if one of its readings is, and a suspect only if all are false."""
    found = []
    is_qualified = _is_calculation(link) or (link.mood == "asserted" and hides_constants(link.readings[0]))
    mood: Mood = "qualified" if is_qualified else link.mood
    for reading in link.readings:
        start = replace(heading, read_as=_written(reading, reading.goal))
        inquiry = Inquiry(without_spares(reading), clock.renewed(_READING_WORK), own_chain)
        try:
            finding = _examined(inquiry, mood, start)
        except (OutOfTime, Unsupported):
            finding = replace(start, remark=_UNDECIDED)
        if finding.remark.startswith((_UNDECIDED, _UNPROVED)) and mood != "assumed":
            inquiry.budget = clock.renewed(_BARE_WORK)
            finding = _by_signs_alone(inquiry, start) or finding
        # No named property may rescue an equation that one digit or sign mends.
        if not finding.is_settled and not (finding.repair and _is_equation(reading.goal)):
            inquiry.budget = clock.renewed(_SPARE_WORK)
            finding = _with_spares(inquiry, reading, mood, start) or finding
        if finding.is_settled and len(link.readings) > 1:
            finding = replace(finding, remark="; ".join(filter(None, [finding.remark, f"read with {reading.choice}"])))
        if finding.status == "proved":
            return finding
        found.append(finding)
    suspects = [finding for finding in found if finding.status == "suspect"]
    # A condition on one reading must not rescue what a changed digit explains in another.
    if (settled := [finding for finding in found if finding.is_settled]) and not any(each.repair for each in suspects):
        return min(settled, key=lambda finding: len(finding.conditions))
    if suspects and all(finding.witness or finding.sides for finding in found):
        return suspects[0]
    if suspects:
        remark = "it is false in one reading, but was not found to be in another"
        return replace(heading, read_as=found[0].read_as, remark=remark, is_doubted=True)
    return replace(found[0], witness={}, sides=())


def _by_signs_alone(inquiry: Inquiry, start: Finding) -> Finding | None:
    """Among facts that are hard to meet the search may miss that a sign is needed, and the prover lose its way."""
    with suppress(OutOfTime, Unsupported):
        goal, short = inquiry.reading.goal, tuple(fact for fact in inquiry.citable if fact.formula.size <= _SHORT_FACT)
        if short != inquiry.citable:
            given = needs(inquiry, goal)
            bare = Inquiry(replace(inquiry.reading, facts=short), inquiry.budget)
            finding = _conditional(bare, [*given, *signs(inquiry, given)], start)
            return finding if finding.is_settled and are_related(inquiry) else None
    return None


def _with_spares(inquiry: Inquiry, reading: Reading, mood: Mood, start: Finding) -> Finding | None:
    with suppress(OutOfTime, Unsupported):
        if fuller := with_needed_spares(inquiry, reading):
            inquiry = Inquiry(fuller, inquiry.budget, inquiry.own_chain)
            if proof := inquiry.proof(reading.goal):
                finding = _settled(fuller, proof, start)
            else:
                finding = _conditional(inquiry, conditions_for(inquiry, fuller.facts), start)
            return finding if finding.is_settled and (mood != "assumed" or not finding.conditions) else None
        # What the paper says elsewhere, and the laws of its notation, show a slip in an equation as well.
        stated = tuple(fact for fact in reading.facts if fact.role != "law" or not fact.is_spare)
        for facts in dict.fromkeys([stated, reading.facts]) if mood != "assumed" and _is_equation(reading.goal) else ():
            if facts != inquiry.reading.facts:
                fuller_inquiry = Inquiry(replace(reading, facts=facts), inquiry.budget, inquiry.own_chain)
                finding = _slip(fuller_inquiry, mood, [needs(fuller_inquiry, reading.goal)], start) or start
                if finding.status == "suspect":
                    return finding
    return None


def _is_calculation(link: Link) -> bool:
    """In "suppose that a = b = c", the second link is one."""
    return link.mood == "assumed" and link.number != link.chain and _is_equation(link.readings[0].goal)


def _examined(inquiry: Inquiry, mood: Mood, start: Finding) -> Finding:
    goal = inquiry.reading.goal
    if goal in inquiry.reading.opaque:
        return replace(start, remark=_UNASSERTED[mood] if mood == "assumed" else _UNSTATED)
    if hides_constants(inquiry.reading) and _strays(inquiry, *(fact.formula for fact in inquiry.citable)):
        return _unexplained(start)  # the search would be slow to see past the constant
    if proof := inquiry.proof(goal):
        return _settled(inquiry.reading, proof, start)
    if mood == "assumed":
        return replace(start, remark=_UNASSERTED[mood])
    if _is_rounded(goal):
        return replace(start, remark="it holds to the decimal places that are given")
    given = needs(inquiry, goal)
    natural = [*given, *signs(inquiry, given)]
    if not inquiry.breaks(goal, given):
        finding = _conditional(inquiry, given, start)
        # A sign that the link does not need may still be what the prover needs, as that of the base of a power.
        return finding if finding.is_settled or natural == given else _conditional(inquiry, natural, start)
    # An equation that one sign or digit would mend is a slip, even if it happens to hold for positive values.
    if _is_equation(goal) and (slip := _slip(inquiry, mood, [natural, given], start)):
        return slip
    for conditions in _candidates(inquiry, natural):
        if not inquiry.breaks(goal, conditions) and has_room(inquiry, conditions):
            is_meant = are_related(inquiry) and (
                conditions is natural or not _strays(inquiry, *conditions[len(natural) :])
            )
            return _conditional(inquiry, conditions, start) if is_meant else _unexplained(start)
    # A bound such as `G` may come from an assumption that was not understood.
    said = [fact.formula for fact in inquiry.citable]
    unknown = (sides(goal)[0].free ^ sides(goal)[1].free) & inquiry.reading.loose - {*variables(*said)}
    may_be_slip = mood == "asserted" and not _strays(inquiry, *said) and all(map(is_integer, unknown))
    if not _is_equation(goal) and may_be_slip and (slip := _slip(inquiry, mood, [natural], start)):
        return slip
    point = inquiry.counterexample(weak(goal), natural)
    if point is None:
        return replace(start, remark=_UNDECIDED)
    start = _with_witness(inquiry, point, start)
    if mood != "asserted":
        return replace(start, remark=_UNASSERTED[mood])
    if not _is_plain(inquiry):
        return _unexplained(start)
    inquiry.budget = inquiry.budget.renewed(_REPAIR_WORK)
    mended = None
    with suppress(OutOfTime):
        mended = _mended(inquiry, larger_edits(inquiry, natural), natural, point, start)
    return _suspect(inquiry, mended or start)


def _candidates(inquiry: Inquiry, natural: list[Term]) -> Iterable[list[Term]]:
    yield natural
    goal = inquiry.reading.goal
    has_branches = any(is_call(part, "abs", "min", "max", "if", "sqrt", "floor", "ceil") for part in subterms(goal))
    if _is_equation(goal) and not has_branches:  # an identity that holds on an interval holds beyond it
        return
    # More conditions never break a link, and those that can be spared are dropped afterwards.
    usual = [*natural, *customary(inquiry, natural)]
    if usual != natural:
        yield usual
    for bound in chain(bounds(inquiry), sequence_bounds(inquiry, usual)):
        if bound not in usual:
            yield [*(usual if has_room(inquiry, [*usual, bound]) else natural), bound]


def _strays(inquiry: Inquiry, *formulas: Term) -> set[Var]:
    """The opaque phrases that stand on one side alone, and of which these formulas say nothing.

    An inequality that holds whatever they are, as a probability is at most 2, is not the one that was meant.
    """
    reading = inquiry.reading
    left, right = sides(reading.goal)
    alone = (left.free ^ right.free) & reading.opaque - {*variables(*formulas)}
    return {var for var in alone if not is_integer(var) and not (var in reading.vectors and is_number(var))}


def _unexplained(start: Finding) -> Finding:
    return replace(start, remark="it does not follow from what was understood of its symbols")


def _is_equation(goal: Term) -> bool:
    while not comparison(goal) and goal.parts:
        goal = goal.parts[-1]
    return is_call(goal, "eq")


def _is_rounded(goal: Term) -> bool:
    decimals = [side.value for side in goal.parts if isinstance(side, Num) and side.value.denominator > 1]
    places = (place for each in decimals for place in range(1, _MOST_PLACES) if 10**place % each.denominator == 0)
    return is_call(goal, "eq") and not goal.free and _slack(goal, {}) < 10.0 ** -next(places, inf)


def _is_known(reading: Reading) -> bool:
    """Whether no opaque phrase, and no text that was not understood, bears on its symbols."""
    involved = variables(reading.goal, *(fact.formula for fact in reading.facts if fact.role == "defined"))
    return (reading.opaque | reading.loose).isdisjoint(involved)


def _is_plain(inquiry: Inquiry) -> bool:
    """Whether all is known of its symbols. One that stands on one side alone must owe that to something."""
    reading = inquiry.reading
    left, right = sides(reading.goal)
    described = variables(*(fact.formula for fact in reading.facts if fact.role in ("assumed", "defined")))
    lopsided = (left.free ^ right.free) & reading.goal.free
    return not reading.typings and _is_known(reading) and lopsided <= set(described)


def _conditional(inquiry: Inquiry, conditions: list[Term], start: Finding) -> Finding:
    goal = inquiry.reading.goal
    if conditions and (proof := with_fewest(inquiry, goal, conditions)):
        with suppress(OutOfTime):
            proof = with_signs_instead(inquiry, proof)
        if amount_to_link(inquiry, proof):
            return _unexplained(start)
        return _settled(inquiry.reading, proof, start)
    where = " where its terms have values and the usual signs" if conditions else ""
    return replace(start, remark=_UNPROVED + where)


def _settled(reading: Reading, proof: Proof, start: Finding) -> Finding:
    conditions = _conditions(reading, proof)
    # The same thing said of several symbols counts once.
    kinds = {re.sub(r"^\$[^$]*\$", "", condition.text) for condition in conditions}
    if len(kinds) > MOST_CONDITIONS:
        return _unexplained(start)
    texts = [f"${_written(reading, law).latex}$" for law in proof.laws]
    if reading.has_integrals:
        texts.append("its means, integrals and infinite sums are taken to converge absolutely")
    if any(is_binder(part, "max", "min") and part.domain.free <= reading.vectors for part in subterms(reading.goal)):
        texts.append("its suprema and infima are taken to be finite, over sets that are not empty")
    laws = (Assumption(text, start.file, start.line, "law") for text in texts)
    repeated = [fact for fact in proof.facts if fact.role != "law" and _says_the_same(fact.formula, reading.goal)]
    return replace(
        start,
        status="conditional" if conditions else "proved",
        remark=f"it only repeats line {repeated[0].place.line}" if repeated else "",
        assumptions=(*_assumptions((*proof.facts, *reading.absorbed)), *laws),
        conditions=conditions,
        problem=proof.problem,
    )


def _says_the_same(fact: Term, goal: Term) -> bool:
    first, second = comparison(fact), comparison(goal)
    if not first or not second:
        return fact is goal
    return first == second or (first[0] == "eq" and {*first[1:]} == {*second[1:]})


def _slip(inquiry: Inquiry, mood: Mood, settings: Sequence[list[Term]], start: Finding) -> Finding | None:
    """In the first of the settings in which the link is false."""
    for conditions in settings:
        if (point := inquiry.counterexample(weak(inquiry.reading.goal), conditions)) is not None:
            # An inequality, or a step that was given a qualification, is not meant to have the same on both sides.
            edits: Iterable[Edit] = slips(inquiry.reading, start.latex)
            if not _is_equation(inquiry.reading.goal):
                edits = (edit for edit in edits if weights(*sides(edit.goal)))
            elif mood != "asserted":
                edits = (edit for edit in edits if not is_trivial(edit.goal))
            mended = _mended(inquiry, edits, conditions, point, start)
            return mended and _suspect(inquiry, _with_witness(inquiry, point, mended))
    return None


def _is_a_step(inquiry: Inquiry, inequality: Term, conditions: Sequence[Term]) -> bool:
    """Among unknowns, `a + b <= a + 1` has a reason that we cannot see, and is no slip for `a - b <= a + 1`."""
    gap = weights(*sides(inequality))
    is_by_signs = len({weight > 0 for weight in gap.values()}) == 1 and any(part.free for part in gap)
    is_identity = comparison(inequality) and not inquiry.breaks(eq(*inequality.parts), conditions, ())
    return not (is_by_signs or is_identity)


def _mended(
    inquiry: Inquiry, edits: Iterable[Edit], conditions: list[Term], point: Point, start: Finding
) -> Finding | None:
    """With the first edit that is proved. For an inequality: the tightest, and on the right if that will do."""
    reading = inquiry.reading
    is_equation = _is_equation(reading.goal)
    hopeful = (edit for edit in edits if _may_hold(edit.goal, point) and not cancels(edit.goal, reading.goal))

    def rank(edit: Edit) -> tuple[bool, float]:
        return sides(edit.goal)[0] is not sides(reading.goal)[0], _slack(edit.goal, point)

    for words, goal in hopeful if is_equation else sorted(hopeful, key=rank):
        if inquiry.breaks(goal, conditions) or not (proof := with_fewest(inquiry, goal, conditions)):
            continue
        if not _is_known(reading) and _supposes_signs(inquiry, goal, proof):
            continue  # if signs may be supposed, the link itself may hold by some that we cannot see
        if not (is_equation or _is_known(reading) or _is_a_step(inquiry, goal, conditions)):
            continue
        if is_equation or not _strays(inquiry, *(fact.formula for fact in proof.facts)):
            repair = _written(reading, without_ones(goal))
            return replace(start, repair=repair, edit=words, conditions=_conditions(reading, proof))
    return None


def _supposes_signs(inquiry: Inquiry, goal: Term, proof: Proof) -> bool:
    """Of a symbol that needs none to give the link a value, as one in an event never does, and that ends no sum."""
    given = needs(inquiry, goal)
    added = variables(*(condition for condition in proof.conditions if condition not in given))
    return not {*added} <= ({*variables(*given)} - tested(goal)) | ends_of_sums(goal)


def _may_hold(goal: Term, point: Point) -> bool:
    try:
        return not goal.free <= point.keys() or truth(goal, point)
    except (Undefined, Undecided):
        return False


def _slack(goal: Term, point: Point) -> float:
    with suppress(Undefined, Undecided, OverflowError):
        if comparison(goal) and goal.free <= point.keys() and not is_random(goal):
            return abs(approximately(value(App("sub", goal.parts), point)))
    return inf


def _suspect(inquiry: Inquiry, finding: Finding) -> Finding:
    facts = inquiry.reading.facts
    if inquiry.context != facts:
        remark = "it may be false, but no values were found that meet all that is said of its symbols"
        return replace(
            finding, remark=remark, witness={}, sides=(), repair=None, edit="", conditions=(), is_doubted=True
        )
    return replace(finding, status="suspect", assumptions=_assumptions(facts), is_doubted=True)


def _with_witness(inquiry: Inquiry, point: Point, start: Finding) -> Finding:
    reading = inquiry.reading
    shown = witness(inquiry.posed(inquiry.context, (), reading.goal), point)
    values = tuple(line.partition(": ")[2] for line in shown.evaluation if re.match("(left|right) side: ", line))
    symbols = {var.name: _spelling(reading, var) for var in variables(reading.goal)}
    return replace(start, witness=shown.values, symbols=symbols, sides=values)


def _assumptions(facts: Iterable[Fact]) -> tuple[Assumption, ...]:
    stated = (fact for fact in facts if fact.text not in fact.typings)  # the rest are listed as conditions
    said = (Assumption(fact.text, fact.place.file, fact.place.line, fact.role, fact.link) for fact in stated)
    return tuple(dict.fromkeys(said))


def _conditions(reading: Reading, proof: Proof) -> tuple[Math, ...]:
    typings = dict.fromkeys([*reading.typings, *(words for fact in proof.facts for words in fact.typings)])
    for words in list(typings):  # of a matrix, the strongest is enough
        subject, _, quality = words.rpartition("$ is ")
        weaker = _QUALITIES[_QUALITIES.index(quality) + 1 :] if quality in _QUALITIES else ()
        for each in weaker:
            typings.pop(f"{subject}$ is {each}", None)
    types = (Math(words, r"\text{" + re.sub(r"\$([^$]*)\$", r"}\1\\text{", words) + "}") for words in typings)
    return (*(_written(reading, condition) for condition in proof.conditions), *types)


def _spelling(reading: Reading, var: Var) -> str:
    return reading.spellings.get(var.name) or latex_name(var.name)


def _written(reading: Reading, term: Term) -> Math:
    return Math(show(term), latex_as_written(term, reading.spellings))
