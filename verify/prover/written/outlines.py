"""From the steps of a proof to its obligations, and to the way in which their theorems will be joined."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import partial, reduce
from itertools import islice

from verify.budget import Budget
from verify.kernel.algebra import allowed
from verify.kernel.binders import choose, instance, release
from verify.kernel.lowering import plain
from verify.kernel.outcomes import surely
from verify.kernel.statements import background
from verify.kernel.theorems import Refused, Theorem, assume, discharge, tautology
from verify.language.claims import (
    Calc,
    Case,
    Cases,
    Citation,
    Claim,
    For,
    Have,
    Induct,
    Point,
    Problem,
    Statement,
    Step,
    Take,
)
from verify.language.definedness import Unsupported, holds
from verify.language.logic import body_at, conj, disj, exists, forall, member
from verify.language.terms import TRUE, Bind, Term, Var
from verify.prover import attempts
from verify.prover.attempts import Attempt
from verify.prover.inference import cut, generalised
from verify.prover.rules.probability.expectation import from_surely
from verify.prover.written import joints
from verify.prover.written.cited import completed, instance_of
from verify.prover.written.induct_step import induction_for
from verify.prover.written.joints import Closer, Proof, closed, cutting
from verify.prover.written.obligations import Goal, Known, Obligation, Role, StepsInSight, lowered
from verify.search import probe

MOST_GUESSES = 6  # at the values of a cited claim's variables


@dataclass(frozen=True)
class Outline:
    problem: Problem
    obligations: list[Obligation]  # in the order in which the argument needs them
    joined: Proof  # the conclusion, from the premises

    def attempt(self, budget: Budget) -> Attempt:
        """The whole proof, once each obligation has its theorem."""
        with suppress(Refused, Unsupported):
            return attempts.completed(cut(self.joined(), tautology(TRUE)), self.problem, budget)
        return Attempt()


def outline(claim: Claim, stand_ins: Mapping[Claim, Claim] | None = None) -> Outline:
    """`stand_ins` has, for a cited claim with derivations, the same claim with their closed forms written in."""
    scope = StepsInSight((), {var: place for place, var in enumerate(claim.variables)}, definitions=claim.definitions)
    with suppress(Unsupported):
        scope.background = tuple(dict.fromkeys(background(claim.problem)))
    for place, hypothesis in enumerate(claim.hypotheses):
        scope.learn(Known(hypothesis.formula, surely(lowered(hypothesis.formula)), hypothesis.label, place))
    reader = _Outliner(stand_ins or {})
    return Outline(
        claim.problem,
        reader.obligations,
        reader.block(claim.proof, scope, _goal(claim.conclusion, scope, -1, "conclusion")),
    )


def _goal(statement: Statement, scope: StepsInSight, depth: int, role: Role = "step") -> Goal:
    formula = scope.read(statement.formula)
    return Goal(formula, lowered(formula), statement.place.line, statement.text, depth, role, statement.text)


@dataclass
class _Outliner:
    stand_ins: Mapping[Claim, Claim]
    obligations: list[Obligation] = field(default_factory=list)
    taken: dict[Known, Take] = field(default_factory=dict)

    def owe(
        self, goal: Goal, scope: StepsInSight, plainly: Term | None = None, citation: Citation | None = None
    ) -> Proof:
        obligation = Obligation(replace(goal, depth=max(goal.depth, 0)), scope, plainly, citation)
        self.obligations.append(obligation)

        def proof() -> Theorem:
            if obligation.theorem is None:
                raise Refused(f"line {goal.line} is not proved")
            return obligation.theorem

        return proof

    def block(self, steps: Sequence[Step], scope: StepsInSight, goal: Goal, depth: int | None = None) -> Proof:
        depth = goal.depth + 1 if depth is None else depth
        closers = self.steps(steps, scope, depth)
        match steps[-1] if steps else None:
            case Cases(cases):
                proof = self.cases(cases, scope, goal, depth)
            case Induct() as induct:
                proof = self.induct(induct, scope, goal, depth)
            case _:
                proof = self.owe(goal, scope)
        return lambda: closed(proof(), closers)

    def steps(self, steps: Sequence[Step], scope: StepsInSight, depth: int) -> list[Closer]:
        closers: list[Closer] = []
        for step in steps:
            match step:
                case Have():
                    closers.append(self.have(step, scope, depth))
                case Calc():
                    closers += self.calc(step, scope, depth)
                case Take():
                    closers.append(self.take(step, scope, depth))
                case For():
                    closers.append(self.for_each(step, scope, depth))
        return closers

    def have(self, step: Have, scope: StepsInSight, depth: int) -> Closer:
        goal, inner = _goal(step.statement, scope, depth), scope.inner(step.by)
        closers = self.citations(step.by, inner, goal)
        proof = self.block(step.steps, inner, goal)
        return scope.establish(Known(goal.formula, goal.wanted, step.statement.label), lambda: closed(proof(), closers))

    def citations(self, by: Sequence[Citation] | None, scope: StepsInSight, goal: Goal) -> list[Closer]:
        return [self.cite(each, each.claim, scope, goal) for each in by or () if each.claim]

    def cite(self, citation: Citation, claim: Claim, scope: StepsInSight, goal: Goal) -> Closer:
        values = {var: scope.read(value) for var, value in citation.values.items()}
        written = replace(citation, claim=self.stand_ins.get(claim, claim))
        if written.claim and len(values) < len(claim.variables):
            values = _matched(written.claim, values, scope, goal)
        citation = replace(written, values=values)
        cited = instance_of(citation, goal.formula)
        if (
            scope.pinned
            and len(written.values) == len(values)
            and (as_written := instance_of(written, goal.formula)).refusal
        ):
            cited = as_written  # a value that was taken at random is a constant only at its own outcome
        needs = replace(goal, formula=cited.needs, wanted=cited.wanted, role="citation")
        proof = self.owe(needs, scope, citation=citation)
        self.obligations[-1].refusal = cited.refusal
        known = Known(cited.gives, cited.given, citation.name, always_seen=True)
        return scope.establish(known, lambda: tautology(cited.given, cited.rule, proof()))

    def calc(self, step: Calc, scope: StepsInSight, depth: int) -> list[Closer]:
        closers = [self.have(link, scope, depth) for link in step.links]
        links, result = [scope.read(link.statement.formula) for link in step.links], _goal(step.result, scope, depth)
        sure = [] if scope.pinned else [lowered(link) for link in links]

        def proof() -> Theorem:
            chain = joints.chained(result.wanted, [(lowered(link), plain(link)) for link in links])
            return reduce(cut, map(from_surely, sure), chain)

        return [*closers, scope.establish(Known(result.formula, result.wanted, step.result.label), proof)]

    def take(self, step: Take, scope: StepsInSight, depth: int) -> Closer:
        var = Var(step.var.name, replace(step.var.sort, chance=""))  # taken at one outcome, where it is a constant
        if var is not step.var:
            scope.meanings = {**scope.meanings, step.var: var}
        domain, said = scope.read(step.domain), _goal(step.statement, scope, depth, "take")
        some = joints.binder("any", var, domain, TRUE, said.wanted)
        goal = replace(
            said, formula=exists(var, domain, holds(said.formula)), wanted=some, text=f"take {var}: {said.text}"
        )
        inner = scope.inner(step.by)
        closers = self.citations(step.by, inner, goal)
        proof = self.owe(goal, inner, exists(var, domain, said.formula))
        given = conj(allowed(some, some.var), body_at(some, some.var))
        scope.introduce(var)
        known = scope.learn(Known(conj(member(var, domain), said.formula), given, step.statement.label))
        self.taken[known] = replace(step, var=var, domain=domain)

        def close(theorem: Theorem) -> Theorem:
            if given not in theorem.hypotheses:
                return theorem
            chosen = tautology(given, choose(some, some.var), closed(proof(), closers))
            return release(cut(theorem, chosen), some, some.var)

        return close

    def for_each(self, step: For, scope: StepsInSight, depth: int) -> Closer:
        var, domain, condition = step.var, scope.read(step.domain), scope.read(step.condition)
        every = joints.binder("all", var, domain, lowered(condition), TRUE)
        inner = scope.inner()
        inner.introduce(var)
        inner.learn(Known(conj(member(var, domain), condition), allowed(every, every.var)))
        start = inner.count
        closers = self.steps(step.steps, inner, depth + 1)

        def every_time(general: Bind, proof: Proof) -> Theorem:
            return generalised(closed(proof(), closers), general, general.var)

        exports = []
        for known, proof in self._free_of_taken(inner.since(start)):
            general = Bind("all", every.var, every.domain, every.condition, known.given)
            exported = Known(forall(var, domain, known.formula, condition), general, known.label)
            exports.append(scope.establish(exported, partial(every_time, general, proof)))
        return lambda theorem: closed(theorem, exports)

    def _free_of_taken(self, block: Sequence[Known]) -> list[tuple[Known, Proof]]:
        """What a `for` block shows. Of a value that it took, it shows that some value has all that was said of it."""
        found: list[tuple[Known, Proof]] = []
        for known in reversed(block):
            found.append((known, partial(assume, known.given)))
            if take := self.taken.get(known):
                about = [pair for pair in found if take.var in pair[0].formula.free][::-1]
                found = [pair for pair in found if take.var not in pair[0].formula.free]
                found += _some_value(take, about)
        return found[::-1]

    def cases(self, cases: Sequence[Case], scope: StepsInSight, goal: Goal, depth: int) -> Proof:
        tests = [_goal(case.statement, scope, depth, "cover") for case in cases]
        one_holds = disj(*(holds(test.formula) for test in tests))
        cover = replace(tests[0], formula=one_holds, wanted=disj(*(test.wanted for test in tests)))
        covered = self.owe(replace(cover, text=f"case {cover.text}"), scope, disj(*(test.formula for test in tests)))
        branches = []
        for case, test in zip(cases, tests):
            inner = scope.inner()
            inner.learn(Known(test.formula, test.wanted, case.statement.label, always_seen=True))
            here = replace(goal, line=test.line, text=f"case {test.text}", depth=depth, role="step")
            branches.append((self.block(case.steps, inner, here), test.wanted))
        return lambda: tautology(goal.wanted, covered(), *(discharge(proof(), test) for proof, test in branches))

    def induct(self, step: Induct, scope: StepsInSight, goal: Goal, depth: int) -> Proof:
        plan, scope = induction_for(step, scope, goal), scope.inner(step.by)
        here = replace(goal, line=step.place.line, text=f"induct on {step.var} from {step.start}", depth=depth)
        at_start = plan.scope_at(scope, plan.start)
        base = self.owe(plan.goal_at(replace(here, role="base"), plan.start), at_start)
        inner, next_goal = plan.inductive_scope(scope), plan.goal_at(replace(here, role="inductive"), plan.index + 1)
        closers = self.citations(step.by, inner, next_goal)
        inductive = self.block(step.steps, inner, next_goal)

        def general() -> Theorem:
            return joints.by_steps(plan.kernel, plain(plan.start), plan.index, base(), closed(inductive(), closers))

        after = [cutting(plan.kernel, general), *plan.conclude(scope)]
        proof = self.owe(replace(goal, role="outside") if goal.role == "step" else goal, scope)
        return lambda: closed(proof(), after)


def _matched(claim: Claim, values: Point, scope: StepsInSight, goal: Goal) -> Point:
    """With the rest of the claim's variables, if some match with the step has hypotheses that seem to hold."""
    trial = Obligation(goal, scope)
    known = [each.formula for each in trial.near]
    for guess in islice(completed(claim, values, goal.formula, known), MOST_GUESSES):
        cited = instance_of(Citation(claim.name, claim.place, claim, guess), goal.formula)
        if not cited.refusal and probe(trial.problem(trial.near, cited.needs)) is None:
            return guess
    return values


def _some_value(take: Take, about: Sequence[tuple[Known, Proof]]) -> list[tuple[Known, Proof]]:
    """That some value has all these properties, under each of their labels."""
    some = joints.binder("any", take.var, take.domain, TRUE, conj(*(known.given for known, _ in about)))
    formula = exists(take.var, take.domain, holds(conj(*(known.formula for known, _ in about))))

    def proof() -> Theorem:
        return tautology(some, instance(some, some.var), *(each() for _, each in about))

    labels = dict.fromkeys(known.label for known, _ in about)
    return [(Known(formula, some, label), proof) for label in labels]
