"""Reading the steps of a written proof."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from verify.language.chance import at_outcome
from verify.language.citations import cited_values
from verify.language.claims import Calc, Case, Cases, Citation, Claim, For, Have, Induct, Statement, Step, Take
from verify.language.elaboration import Elaborator
from verify.language.kinds import placeholder, require, require_integer
from verify.language.layout import Line
from verify.language.logic import COMPARISONS, conjuncts
from verify.language.namespace import Definition, Scope
from verify.language.printing import RELATIONS
from verify.language.relations import OPS
from verify.language.sorts import element_sort, is_random, sort_of
from verify.language.source import Node
from verify.language.terms import REALS, App, Bind, Sort, Term, Var, app, fresh, is_call, substitute

_STEPS = "A step starts with have, calc, take, case, for, induct or define."


def statement(line: Node, formula: Term) -> Statement:
    label, written = line.inside("label"), line.find("formula") or line
    return Statement(formula, line.span.place, written.span.text, label[0].value if label else None)


def claim_label(line: Node, labels: set[str]) -> None:
    for label in line.inside("label"):
        if label.value in labels:
            raise label.error(f"the label `{label.value}` is repeated", "Give each hypothesis and step its own label.")
        labels.add(label.value)


@dataclass
class _Block:
    """What the steps of one block can name."""

    goal: Term | None  # None in a `for` block
    scope: dict[str, Term | Definition]
    labels: set[str]
    taken: set[Var]  # the proof's variables that a new one must differ from

    def inner(self, goal: Term | None) -> _Block:
        return _Block(goal, dict(self.scope), set(self.labels), set(self.taken))


@dataclass
class ProofReader:
    reader: Elaborator
    find_claim: Callable[[Node, set[str]], Claim]  # also gets the labels in sight, to suggest one

    def read(self, lines: Sequence[Line], goal: Term, labels: set[str]) -> tuple[Step, ...]:
        return self._steps(lines, _Block(goal, {}, set(labels), set()))

    def _steps(self, lines: Sequence[Line], block: _Block) -> tuple[Step, ...]:
        steps: list[Step] = []
        for line in lines:
            node, last = line.node, steps[-1] if steps else None
            self._check_layout(line, lines[0], last, block)
            match node.kind:
                case "have":
                    steps.append(self._have(line, block))
                case "calc":
                    steps.append(self._calc(line, block))
                case "take":
                    steps.append(self._take(node, block))
                case "for":
                    steps.append(self._for(line, block))
                case "induct":
                    steps.append(self._induct(line, block))
                case "case" if isinstance(last, Cases):
                    steps[-1] = Cases((*last.cases, self._case(line, block)))
                case "case":
                    steps.append(Cases((self._case(line, block),)))
                case "define":
                    local = self.reader.definition(node, dict(block.scope))
                    block.scope[local.name] = local if local.parameters else self.reader.term(local.body, local.scope)
                case "link":
                    raise node.error("this link belongs to no `calc`", "Indent it further than its `calc` line.")
                case _:
                    raise node.error(f"`{node.kind}` is not a step of a proof", f"Indent it like `proof`. {_STEPS}")
        self.reader.names.ended |= set(block.scope)
        return tuple(steps)

    def _check_layout(self, line: Line, first: Line, last: Step | None, block: _Block) -> None:
        node = line.node
        if line.indent != first.indent:
            raise node.error("this step lines up with none of the steps above it", "Indent the steps of a block alike.")
        if line.block and node.kind in ("take", "define"):
            raise line.block[0].node.error(f"nothing goes under `{node.kind}`", "Indent this like the line above.")
        if isinstance(last, Induct) or (isinstance(last, Cases) and node.kind != "case"):
            word = "induct" if isinstance(last, Induct) else "case"
            remedy = f"Indent this step under the `{word}`, or put the `{word}` under a `have` that says what it shows."
            raise node.error(f"`{word}` ends its block, so no step can follow it", remedy)
        if block.goal is None and node.kind in ("case", "induct"):
            raise node.error(f"`{node.kind}` has nothing to show in a `for` block", "Put it under a `have`.")

    def _formula(self, node: Node, scope: Scope) -> Term:
        return self.reader.formula(node.inside("formula")[0], scope)

    def _by(self, node: Node, block: _Block) -> tuple[Citation, ...] | None:
        return tuple(self._citation(part, block) for part in node.inside("by")) or None

    def _citation(self, node: Node, block: _Block) -> Citation:
        name = node.parts[0].value
        if name not in block.labels:
            cited = self.find_claim(node.parts[0], block.labels)
            return Citation(name, node.span.place, cited, cited_values(node, cited, self.reader, block.scope))
        if node.find("values"):
            raise node.error(f"`{name}` is a label, and only a claim takes values", f"Write `by {name}`.")
        return Citation(name, node.span.place)

    def _have(self, line: Line, block: _Block) -> Have:
        formula = self._formula(line.node, block.scope)
        have = Have(
            statement(line.node, formula),
            self._by(line.node, block),
            self._steps(line.block, block.inner(formula)) if line.block else (),
        )
        claim_label(line.node, block.labels)
        return have

    def _case(self, line: Line, block: _Block) -> Case:
        inner = block.inner(block.goal)
        claim_label(line.node, inner.labels)
        return Case(statement(line.node, self._formula(line.node, block.scope)), self._steps(line.block, inner))

    def _calc(self, line: Line, block: _Block) -> Calc:
        node, start = line.node, line.node.inside("formula")[0]
        first = self.reader.term(start, block.scope)
        links, left, text = [], first, start.span.text
        if sort_of(first).kind == "bool":
            parts = first.args if is_call(first, "chain") else (first,)
            if not all(isinstance(part, App) and part.op in COMPARISONS for part in parts):
                raise start.error("`calc` starts with a term or a comparison", "Use `have` for any other formula.")
            links.append(Have(Statement(first, node.span.place, text), self._by(node, block)))
            first, left = parts[0].parts[0], parts[-1].parts[1]
            text = start.parts[-1].span.text if start.kind == "comparison" else "..."
        elif node.find("by"):
            raise node.parts[-1].error("there is no link on this line to justify", "Move `by` to the link's line.")
        for link in (inner.node for part in line.block for inner in part.flattened()):
            if link.kind != "link":
                raise link.error("a line under `calc` starts with a relation", "Indent this step like the `calc`.")
            sign, side = link.parts[:2]
            right = self.reader.number(side, block.scope)
            formula, left = app(OPS[sign.value or sign.span.text], require("number", left, start), right), right
            written = Statement(formula, link.span.place, f"{text} {sign.span.text} {side.span.text}")
            links.append(Have(written, self._by(link, block)))
            text = side.span.text
        op = _joined(links, node)
        head = start.parts[0].span.text if start.kind == "comparison" else start.span.text
        result = replace(statement(node, app(op, first, left)), text=f"{head} {RELATIONS.get(op, op)} {text}")
        claim_label(node, block.labels)
        return Calc(tuple(links), result)

    def _new(self, name: str, sort: Sort, block: _Block) -> Var:
        names = self.reader.names
        var = fresh(Var(name, sort), [*block.taken, *map(Var, [*names.values, *names.types])])
        block.taken.add(var)
        names.ended.add(var.name)
        return var

    def _take(self, node: Node, block: _Block) -> Take:
        name = self.reader.name(next(part for part in node.parts if part.kind != "label"))
        domain = self.reader.domain(node.inside("domain")[0], block.scope) if node.find("domain") else REALS
        slot = placeholder(name, element_sort(sort_of(domain)))
        formula = self._formula(node, {**block.scope, name: slot})
        # What is taken at one outcome may differ at the next.
        var = self._new(
            name, replace(slot.sort, chance="random" if is_random(domain) or is_random(formula) else ""), block
        )
        step = Take(var, domain, statement(node, at_outcome(formula, slot, var)), self._by(node, block))
        block.scope[name] = var
        claim_label(node, block.labels)
        return step

    def _for(self, line: Line, block: _Block) -> For:
        if not line.block:
            raise line.node.error("this `for` has no steps", "Indent them under it.")
        head = line.node.parts[0]
        (slot, domain, condition), _ = self.reader.clause(head, block.scope)
        name = self.reader.name(head.parts[0])
        var = self._new(name, slot.sort, block)
        steps = self._steps(line.block, _Block(None, {**block.scope, name: var}, block.labels, block.taken))
        block.taken.remove(var)
        return For(var, domain, substitute(condition, {slot: var}), steps, line.node.span.place)

    def _induct(self, line: Line, block: _Block) -> Induct:
        node, inner = line.node, block.inner(block.goal)
        name = self.reader.name(node.parts[0])
        match block.goal:
            case Bind("all", bound) if bound.name == name:
                inner.scope[name] = bound
                inner.taken.add(bound)
        var = self.reader.lookup(name, node, inner.scope) or Var(name)
        if not isinstance(var, Var) or var.sort != Sort("int"):
            remedy = f"Declare `let {name}: int`, or state the goal as `all(... for {name} in a..b)`."
            raise node.parts[0].error(f"induction needs an integer variable, and `{name}` is not one", remedy)
        start = require_integer(
            self.reader.term(node.parts[1], block.scope), node.parts[1], "the start of an induction"
        )
        return Induct(var, start, self._steps(line.block, inner), node.span.place, self._by(node, inner))


_UP_TO_CONSTANTS = {"asymp": (), "lesssim": ("lt", "le"), "gtrsim": ("gt", "ge")}


def _joined(links: Sequence[Have], node: Node) -> str:
    """The relation that a run of links gives between its ends."""
    ops = {part.op for link in links for part in conjuncts(link.statement.formula) if isinstance(part, App)}
    if not ops:
        raise node.error("this `calc` has no links", "Indent lines such as `<= EXPR` under it.")
    for family in (("eq",), ("lt", "le", "eq"), ("gt", "ge", "eq")):
        if ops <= set(family):
            return next(op for op in family if op in ops)
    for order, exact in _UP_TO_CONSTANTS.items():
        if ops <= {order, "asymp", "eq", *exact}:
            return order
    raise node.error("the links of this `calc` do not all point one way", "Use only < <= == or only > >= ==.")
