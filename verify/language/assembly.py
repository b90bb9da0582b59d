"""Putting one claim together from its lines."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from typing import Any, get_args

from verify.language.claims import Cases, Claim, Derivation, Have, Induct, Place, Statement, Step
from verify.language.drafts import INHERITED, Draft
from verify.language.elaboration import Elaborator
from verify.language.errors import InputError, suggestion
from verify.language.examples import read_example
from verify.language.idioms import check_idioms, check_shadowed
from verify.language.logic import RATE_CALLS, conjuncts, has_rate
from verify.language.names import check_spellings
from verify.language.proofs import ProofReader, claim_label, statement
from verify.language.rates import read_dependence, read_limit, with_constants
from verify.language.recursions import unrolled
from verify.language.sorts import sort_of
from verify.language.source import Node, Span
from verify.language.syntax import links_of, printed, subtrees
from verify.language.terms import INT, REAL, TRUE, Term, Var, is_call, subterms, variables
from verify.results import Verdict


def assemble(draft: Draft, find_claim: Callable[[Node, set[str]], Claim]) -> Claim:
    heading = draft.heading.node
    if not draft.all("show"):
        raise heading.error(
            f"`{heading.parts[0].value}` has no `show`", "Add a line `show FORMULA`, indented under it."
        )
    reader = declaring(draft)
    reader.written = [inner.node for line in draft.lines for inner in line.flattened()]
    labels: set[str] = set()
    hypotheses = []
    for line in draft.all("assume"):
        claim_label(line, labels)
        hypotheses.append(_hypothesis(line, reader))
    derivations = tuple(_derivation(line, reader) for line in draft.all("derive"))
    conclusion, clause, links = _conclusion(draft.all("show")[0], reader)
    check_shadowed(reader.names)
    assumed = [hypothesis.formula for hypothesis in hypotheses]
    limit = read_limit(clause, reader, assumed, conclusion.formula, derivations) if clause else None
    stated = [part.formula for part in (*hypotheses, conclusion)]
    stated += [term for derivation in derivations for term in (derivation.target, derivation.side)]
    if not limit and has_rate(conclusion.formula):
        free = [var for var in variables(*stated) if var.name not in reader.names.derived]
        limit = read_dependence(draft.all("show")[0].find("dependence"), reader, free)
    moving = (limit.var, *limit.uniform) if limit else ()
    proof = _proof(draft, ProofReader(reader, find_claim), conclusion, labels)
    in_statement = set(variables(*stated, *moving))
    used = in_statement | set(variables(*_terms_of(proof)))
    own = [var for name, var in reader.names.values.items() if isinstance(var, Var) and var.name == name]
    claimed = tuple(var for var in dict.fromkeys(own) if var in used and var.name not in reader.names.derived)
    idle = [var for var in claimed if var not in in_statement and var.sort in (REAL, INT)]
    typos = _typos(reader)
    if len(links) > 1 and not (proof and isinstance(proof[-1], Cases | Induct)):
        proof += tuple(Have(Statement(reader.translated(link, {}), at.place, printed(link))) for link, at in links)
    definitions = tuple(_definitions(reader))
    *_, last = draft.heading.flattened()
    return Claim(
        name=heading.parts[0].value,
        place=heading.span.place,
        variables=claimed,
        hypotheses=tuple(hypotheses),
        conclusion=conclusion,
        limit=limit,
        title=" ".join(word for part in heading.parts if part.kind == "STRING" for word in part.value.split()),
        is_fact=heading.kind == "fact",
        derivations=derivations,
        examples=tuple(
            read_example(line, reader, claimed, moving, idle) for line in draft.all("example", "counterexample")
        ),
        expected=_expected(draft),
        proof=proof,
        definitions=definitions,
        understood=tuple(sorted(reader.understood.values(), key=lambda entry: entry[0].line)),
        warnings=(*typos, *reader.warnings.items()),
        source=heading.span.to(last.node.span).lines,
    )


def declaring(draft: Draft) -> Elaborator:
    """A reader that knows the claim's `let`, `define` and `derive` names."""
    check_spellings(part for line in draft.lines for inner in line.flattened() for part in subtrees(inner.node))
    reader = Elaborator(draft.all(*INHERITED))
    names = reader.names

    def check_new(name: str, node: Node, *tables: Any) -> None:
        if any(name in table for table in tables):
            raise node.error(
                f"the name `{name}` is repeated: it already has a meaning", "Rename or remove one of them."
            )

    for line in list(reader.recursions.take(draft.all("let", "define", "derive"))):
        if line.kind == "let":
            for part in line.parts[0].parts:
                check_new(reader.name(part), part, names.types)
                names.types[reader.name(part)] = line.parts[1]
            continue
        part = line.parts[1 if line.find("extreme") else 0]
        definition = reader.definition(line, {}) if line.kind == "define" else None
        name = definition.name if definition else reader.name(part)
        check_new(name, part, names.definitions, names.derived)
        if definition:
            names.definitions[name] = definition
        else:
            names.derived.add(name)
    for name, node in [*names.types.items(), *((name, known.line) for name, known in names.definitions.items())]:
        reader.lookup(name, node, {})
    return reader


def _without_rates(formula: Term, line: Node) -> Term:
    if has_rate(formula):
        remedy = "Add `as n -> oo` or `as x -> 0+`." if line.kind == "show" else "Write the bound with its constant."
        raise line.error("a rate needs a limit, which only `show` can have", remedy)
    return formula


def _hypothesis(line: Node, reader: Elaborator) -> Statement:
    (node,) = line.inside("formula")
    if node.kind == "LATEX":
        tree = reader.latex(node, {}, "hypothesis").tree
        formula, text = reader.translated(tree, {}, "formula"), printed(tree)
    else:
        formula, text = reader.formula(node, {}), node.span.text
    formula = with_constants(formula, reader)
    check_idioms(_without_rates(formula, line), node, reader.names, is_assumed=True)
    reader.assumed += conjuncts(formula)
    return replace(statement(line, formula), text=text)


def _conclusion(show: Node, reader: Elaborator) -> tuple[Statement, Node | None, list[tuple[Node, Span]]]:
    """The conclusion, its limit, and its links if it is in LaTeX."""
    if not show.find("formula"):
        raise show.error("this `show` has no formula", "Write the conclusion after it, on the same line.")
    (node,), limit, links = show.inside("formula"), show.find("limit"), list[tuple[Node, Span]]()
    if node.kind in ("LATEX", "DISPLAY"):
        translation = reader.latex(node, {}, "conclusion")
        if limit and translation.limit and _approach(limit, reader) != _approach(translation.limit, reader):
            raise limit.error(f"this is not the formula's own limit, `{printed(translation.limit)}`")
        limit = limit or translation.limit
        links += links_of(translation.tree)
        formula, text = reader.translated(translation.tree, {}, "formula"), printed(translation.tree)
    else:
        formula, text = reader.formula(node, {}), node.span.text
    if not limit and any(is_call(part, *RATE_CALLS) for part in subterms(formula)):
        _without_rates(formula, show)
    if (dependence := show.find("dependence")) and (limit or not has_rate(formula)):
        raise dependence.error("`depending on` belongs to a `lesssim`, `gtrsim` or `asymp` with no limit", "Remove it.")
    check_idioms(formula, node, reader.names, is_assumed=False)
    return Statement(formula, show.span.place, text), limit, links


def _approach(limit: Node, reader: Elaborator) -> tuple[str, bool]:
    """Its variable, and whether that tends to 0."""
    return reader.name(limit.parts[0]), limit.parts[1].parts[0].value.startswith("0")


def _derivation(line: Node, reader: Elaborator) -> Derivation:
    word, name = line.parts[:2] if line.find("extreme") else line.parts[1::-1]
    kind: Any = word.span.text.replace("ising", "izing")
    read = reader.number if kind.endswith("izing") else reader.formula
    var, target = reader.scalar(name), _without_rates(read(line.parts[2], {}), line)
    side = reader.formula(line.inside("where")[0], {}) if line.find("where") else TRUE
    if var not in target.free:
        raise line.parts[2].error(f"this does not depend on `{var.name}`, so it cannot determine it")
    if line.find("always") and not side.free <= {var}:
        raise line.inside("where")[0].error(
            f"with `always`, `{var.name}` is a number, so its range can name no variable"
        )
    return Derivation(var, kind, target, side, line.span.place, line.span.text, bool(line.find("always")))


def _proof(draft: Draft, reader: ProofReader, conclusion: Statement, labels: set[str]) -> tuple[Step, ...]:
    written = next((line for line in draft.lines if line.node.kind == "proof"), None)
    if written and not written.block:
        raise written.node.error("this `proof` has no steps", "Indent them under it, or remove the line.")
    if written and draft.heading.node.kind == "fact":
        raise written.node.error("a `fact` is taken on trust, so it has no proof", "Make it a `claim`.")
    return reader.read(written.block, conclusion.formula, labels) if written else ()


def _terms_of(steps: Sequence[Any]) -> Iterator[Term]:
    """Every term in these steps, however deep."""
    for part in steps:
        if isinstance(part, Term):
            yield part
        elif isinstance(part, tuple | dict):
            yield from _terms_of(list(part.values()) if isinstance(part, dict) else part)
        elif hasattr(part, "__dataclass_fields__") and not isinstance(part, Claim):
            yield from _terms_of(list(vars(part).values()))


def _expected(draft: Draft) -> str:
    verdicts = get_args(Verdict)
    for (word,) in (line.parts for line in draft.all("expect")):
        if word.value not in verdicts:
            remedy = suggestion(word.value, verdicts, f"The verdicts are {', '.join(verdicts)}.")
            raise word.error(f"{word.quoted} is not a verdict", remedy)
        return word.value
    return "proved"


def _typos(reader: Elaborator) -> tuple[tuple[Place, str], ...]:
    names = reader.names
    warnings = []
    for name, spans in names.undeclared.items():
        if len(spans) == 1:
            near = suggestion(name, {*names.values, *names.definitions} - {name}) if len(names.values) < 100 else ""
            message = f"`{name}` is undeclared and occurs only once, so it may be a typo. {near}"
            warnings.append((next(iter(spans.values())).place, message.strip()))
    return tuple(warnings)


def _definitions(reader: Elaborator) -> Iterator[tuple[str, Term]]:
    """Each definition, for display, with numbers for its parameters, or else with what it was applied to."""
    warnings = dict(reader.warnings)
    for definition in reader.names.definitions.values():
        if definition.body.kind == "recursion":
            yield (
                definition.head,
                unrolled(reader.term(definition.body, {(t := definition.parameters[0]): Var(t, INT)})),
            )
            continue
        applied = reader.arguments_of(definition)
        choices = [[sort] * len(definition.parameters) for sort in (INT, REAL)[:: 1 if definition.is_indexed else -1]]
        if applied and not any(sort_of(arg).infinite for arg in applied):
            choices.append([sort_of(arg) for arg in applied])
        for sorts in choices:
            try:
                scope = {name: Var(name, sort) for name, sort in zip(definition.parameters, sorts)}
                yield (
                    definition.head,
                    reader.term(definition.body, scope) if scope else reader.names.values[definition.name],
                )
                break
            except InputError as error:
                fault = error
        else:
            if applied is None:
                warnings[fault.place] = (
                    f"`{definition.head}` is never used, and cannot be read at numbers: {fault.message}."
                )
    reader.warnings = warnings
