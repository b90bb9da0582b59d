"""From syntax trees to typed terms, with definitions expanded."""

from __future__ import annotations

import re
from collections.abc import Sequence
from functools import cached_property
from typing import TYPE_CHECKING

from verify.language import builtins, chance_calls, function_calls, limits, matrices, relations, vectors
from verify.language.analysis import interval
from verify.language.arguments import by_value, stand_in
from verify.language.binders import Clause, nest
from verify.language.binding import bind
from verify.language.claims import Place
from verify.language.constants import constant, literal
from verify.language.declarations import SIZED, declared_sort, fitted
from verify.language.errors import InputError, quoted
from verify.language.extents import check_extent
from verify.language.functions import FUNCTIONS, UNRESERVED
from verify.language.kinds import kind_of, placeholder, range_end, require, require_alike
from verify.language.logic import RATE_CALLS, RATES, comparison, conjuncts
from verify.language.mappings import is_function, space
from verify.language.namespace import Definition, Namespace, Scope
from verify.language.recursive_definitions import Recursions
from verify.language.signature import indices, span
from verify.language.sorts import element_sort, sort_of
from verify.language.source import Node, Span
from verify.language.syntax import printed
from verify.language.terms import FALSE, INT, INTS, REAL, REALS, TRUE, App, Sort, Term, Var, app

if TYPE_CHECKING:
    from verify.language.latex.context import Role
    from verify.language.latex.translation import Translation
    from verify.language.transcription import Transcriber

_CONSTANTS = {"True": TRUE, "False": FALSE, "pi": App("pi"), "e": App("e")}
_DOMAINS = {"reals": REALS, "ints": INTS}
_OPERATORS = {"+": "add", "-": "sub", "*": "mul", "/": "div"}
_READ_AS = "The LaTeX was read as"
_RUN = 40  # a longer sum is grouped, so that its depth does not grow with its length


class Elaborator:
    """Reads the formulas of one claim."""

    def __init__(self, lines: Sequence[Node]) -> None:
        self.names = Namespace()
        self.recursions = Recursions(self)
        self._lines = lines
        self.understood: dict[tuple[Span, str], tuple[Place, str, str]] = {}
        self.assumed: list[Term] = []  # the conjuncts of the hypotheses read so far
        self.constants: list[Var] = []  # those that `lesssim` hides in the hypotheses
        self.written: Sequence[Node] = lines  # every line of the claim
        self.warnings: dict[Place, str] = {}
        self._expansions: dict[tuple[Definition, tuple[Term, ...]], Term] = {}
        self._expanded = 0

    @cached_property
    def transcriber(self) -> Transcriber:
        from verify.language.transcription import Transcriber  # most claims have no LaTeX

        return Transcriber(self._lines, self.understood)

    def mentioned(self) -> set[str]:
        """All that could be a name in the claim."""
        return {word for line in self.written for word in re.findall(r"\w+", line.span.text)}

    def term(self, node: Node, scope: Scope) -> Term:
        self._expanded += self.names.is_resolving
        if self._expanded > limits.EXPANSION:
            raise node.error(f"the definitions take more than {limits.EXPANSION:,} steps to expand")
        term = self._read(node, scope)
        check_extent(term, node)
        return term

    def typed(self, node: Node, scope: Scope, sort: Sort) -> Term:
        """A term for a name of this type, which says what a `fun` takes."""
        if sort.argument:
            return function_calls.function(self, node, scope, function_calls.sources_of(sort))
        if node.kind == "list" and sort.item and sort.item.argument and not node.find("generator"):
            items = (fitted(self.typed(part, scope, sort.item), "each term", sort.item, part) for part in node.parts)
            return App("list", tuple(items))
        return self.term(node, scope)

    def number(self, node: Node, scope: Scope) -> Term:
        return require("number", self.term(node, scope), node)

    def formula(self, node: Node, scope: Scope) -> Term:
        return require("formula", self.term(node, scope), node)

    def domain(self, node: Node, scope: Scope) -> Term:
        if node.value in _DOMAINS and self.is_builtin(node, scope):
            return _DOMAINS[node.value]
        return require("set", self.term(node, scope), node)

    def clause(self, node: Node, scope: Scope) -> tuple[Clause, Scope]:
        """`for k in domain if condition`, and the scope inside it."""
        name, domain = self.name(node.parts[0]), self.domain(node.parts[1].parts[0], scope)
        var = placeholder(name, element_sort(sort_of(domain)))
        inner = {**scope, name: var}
        condition = [self.formula(part, inner) for part in node.inside("condition")]
        return Clause(var, domain, condition[0] if condition else TRUE), inner

    def name(self, node: Node) -> str:
        """A name that is being introduced or given a value."""
        return self.transcriber.name(node) if node.kind == "LATEX" else node.value

    def variable(self, node: Node) -> Var:
        """A variable of the claim, as a limit or a derivation names it."""
        name = self.name(node)
        var = self._variable(node._replace(value=name), {})
        if var in _CONSTANTS.values() and not self.names.declares(name):
            raise node.error(f"`{name}` is a constant, but a variable is needed here", f"Add `let {name}: real`.")
        if not isinstance(var, Var) or var.name != name:
            raise node.error(f"`{name}` is a definition, but a variable is needed here")
        return var

    def scalar(self, node: Node) -> Var:
        var = self.variable(node)
        if var.sort not in (REAL, INT):
            raise node.error(f"`{var.name}` must be a nonrandom real or int here")
        return var

    def latex(self, node: Node, scope: Scope, role: Role) -> Translation:
        def lookup(name: str) -> Term | Definition | None:
            is_open = name not in scope and self.names.is_open(name)  # as `x` is in `define x = $x_0$`
            return None if is_open else self.lookup(name, node, scope)

        def axes_of(name: str) -> int:
            if isinstance(definition := lookup(name), Definition) and definition.is_indexed:
                indices: list[Term] = [Var(parameter, INT) for parameter in definition.parameters]
                return len(vectors.axes(self.call(definition, indices, node)) or ())
            return 0

        assumed = {var.name for formula in self.assumed for var in formula.free}
        translation = self.transcriber.read(node, role, lookup, scope, self.names.undeclared, assumed, axes_of)
        for condition in translation.conditions:
            parts, text = conjuncts(self.translated(condition, scope)), printed(condition)
            if not {comparison(part) or part for part in parts} <= {comparison(part) or part for part in self.assumed}:
                message = f"{quoted(text)} can be read in two ways: as a condition on the formula, or as a part of it"
                raise condition.error(
                    message, f"Add the line `assume {text}`, or write `\\text{{for}}` or `\\land` before it."
                )
        if translation.limit and role != "conclusion":
            raise node.error("only a conclusion can have a limit")
        return translation

    def translated(self, tree: Node, scope: Scope, kind: str = "") -> Term:
        """The term of a tree that was made from LaTeX. A fault in it is shown with the reading."""
        try:
            term = self.term(tree, scope)
            return require(kind, term, tree) if kind else term
        except InputError as error:
            if _READ_AS in error.remedy:
                raise
            remedy = f"{error.remedy} {_READ_AS} {quoted(printed(tree), 200)}.".strip()
            raise InputError(error.place, error.message, error.source_line, remedy) from None

    def definition(self, line: Node, scope: Scope) -> Definition:
        line = self.transcriber.plain_definition(line) if line.parts[0].kind == "LATEX" else line
        lists = line.inside("indices") + line.inside("parameters")
        parameters = tuple(self.name(part) for names in lists for part in names.parts)
        if len(set(parameters)) < len(parameters):
            raise line.parts[1].error(f"a parameter is repeated in {line.parts[1].quoted}")
        return Definition(self.name(line.parts[0]), parameters, bool(line.find("indices")), line, scope)

    def lookup(self, name: str, node: Node, scope: Scope) -> Term | Definition | None:
        """What the user has made a name mean. A definition is left folded only if it needs arguments."""
        names = self.names
        if name in scope:
            return scope[name]
        if not names.declares(name):
            return None
        definition = names.definitions.get(name)
        if definition and definition.parameters and name not in names.types:
            return definition
        if name not in names.values:
            with names.resolving(name, node):
                sort = declared_sort(names.types[name], lambda end: self.term(end, {})) if name in names.types else None
                if definition:
                    names.values[name] = self._declared(definition, sort) if sort else self.term(definition.body, {})
                else:
                    names.values[name] = Var(name, sort) if sort else Var(name)
        return names.values[name]

    def tabulate(self, definition: Definition, sort: Sort, node: Node) -> Term:
        """`define J[m]` as a sequence over the ranges of this type."""
        clauses = []
        for parameter in definition.parameters:
            if sort.argument:
                clauses.append(Clause(placeholder(parameter, sort.argument), space(sort.argument), TRUE))
                sort = element_sort(sort)
                continue
            if sort.kind != "seq" or sort.low is None:
                raise node.error(f"`{definition.head}` has more indices than its type", "Declare it as a `seq`.")
            clauses.append(Clause(placeholder(parameter, INT), span(sort.low, sort.high), TRUE))
            sort = element_sort(sort)
        scope = {**definition.scope, **{name: clause.var for name, clause in zip(definition.parameters, clauses)}}
        body = fitted(self.typed(definition.body, scope, sort), definition.head, sort, definition.body)
        if any(clause.var in end.free for clause in clauses for end in sort_of(body).bounds):
            raise definition.body.error(f"the length of `{definition.head}` changes with its index")
        for clause in reversed(clauses):
            body = bind("seq" if clause.var.sort == INT else "fun", *clause, body)
        return body

    def arguments_of(self, definition: Definition) -> tuple[Term, ...] | None:
        """Those to which it was first applied."""
        return next((args for applied, args in self._expansions if applied is definition), None)

    def _declared(self, definition: Definition, sort: Sort) -> Term:
        """A name with both a `let` and a `define`."""
        value = self.tabulate(definition, sort, definition.line)
        own = sort_of(value)
        while sort.kind == "seq":
            if not vectors.same_range(own, sort):
                raise definition.body.error(f"this does not have the declared range of `{definition.name}`")
            own, sort = element_sort(own), element_sort(sort)
        return value

    def is_builtin(self, node: Node, scope: Scope) -> bool:
        return node.kind == "NAME" and node.value not in scope and not self.names.declares(node.value)

    def _is_infinity(self, node: Node, scope: Scope, sign: str = "+") -> bool:
        if node.kind == "signed":
            return node.parts[0].value == sign and self._is_infinity(node.parts[1], scope)
        return sign == "+" and node.value == "oo" and self.is_builtin(node, scope)

    def _end(self, node: Node, scope: Scope, sign: str) -> Term | None:
        return None if self._is_infinity(node, scope, sign) else self.number(node, scope)

    def _read(self, node: Node, scope: Scope) -> Term:
        parts = node.parts
        match node.kind:
            case "NUMBER":
                return literal(node)
            case "NAME":
                return self._variable(node, scope)
            case "LATEX":
                return self.translated(self.latex(node, scope, "part").tree, scope)
            case "indices of":
                sort = sort_of(self.term(parts[0], scope))
                for _ in range(int(parts[1].value)):
                    sort = element_sort(sort)
                return indices(Var("", sort))
            case "recursion":
                return self.recursions.term(node.value, self.number(parts[0], scope), node)
            case "group" | "formula":
                return self.term(parts[0], scope)
            case "sum" | "product":
                return self._run(node, [self.term(part, scope) for part in parts[::2]], parts[1::2])
            case "signed" if parts[0].value == "+":
                return self.number(parts[1], scope)
            case "signed":
                return vectors.arithmetic("neg", node, self.term(parts[1], scope))
            case "power":
                return self._power(node, scope)
            case "span" if self._is_infinity(parts[1], scope):
                return app("onward", range_end(self.number(parts[0], scope), parts[0], "ceil"))
            case "span":
                low, high = (self.number(part, scope) for part in parts)
                return app("range", range_end(low, parts[0], "ceil"), range_end(high, parts[1], "floor"))
            case "comparison":
                return self._chain(node, scope)
            case "negation" | "conjunction" | "disjunction" | "implication":
                op = {"negation": "not", "conjunction": "and", "disjunction": "or", "implication": "implies"}[node.kind]
                return App(op, tuple([self.formula(part, scope) for part in parts]))
            case "equivalence":
                return relations.compare("eq", self.formula(parts[0], scope), self.formula(parts[1], scope), *parts)
            case "conditional":
                then, condition = self.term(parts[0], scope), self.formula(parts[1], scope)
                otherwise = self.term(parts[2], scope)
                require_alike([then, otherwise], node)
                return app("if", condition, then, otherwise)
            case "list" | "set" if node.find("generator"):
                return self._generator(node.kind, parts[0], scope)
            case "list" | "set":
                items = [self.term(part, scope) if node.kind == "list" else self.number(part, scope) for part in parts]
                require_alike(items, node)
                return App(node.kind, tuple(items))
            case "call" | "index":
                return self._application(node, scope)
            case "follows":
                return chance_calls.follows(self, node, scope)
            case "given":
                raise node.error("`given` belongs in `E`, `P`, `Var` or `Cov`", "Write it like `E(X given Y)`.")
            case "generator":
                raise node.error("`for` belongs in a binder", f"The binders are {', '.join(builtins.BINDERS)}.")
        raise node.error("`:` belongs in a `law`", "A range is written `a..b`, and a set `{k for k in 1..n if COND}`.")

    def _variable(self, node: Node, scope: Scope) -> Term:
        name = node.value
        meaning = self.lookup(name, node, scope)
        if isinstance(meaning, Definition):
            remedy = f"As a whole sequence it is `[{meaning.head} for {meaning.parameters[0]} in 1..n]`."
            raise node.error(f"`{name}` needs its arguments, as in `{meaning.head}`", remedy * meaning.is_indexed)
        if meaning is not None and name in self.names.definitions and name not in scope:
            self.names.shadowed |= {var.name: node for var in meaning.free if scope.get(var.name, var) is not var}
        if meaning is not None or name in _CONSTANTS:
            return meaning or _CONSTANTS[name]
        if (name in FUNCTIONS and name not in UNRESERVED) or name == "ln":
            raise node.error(f"`{name}` is a function", f"Write `{name}(x)`, or declare `let {name}: real`.")
        if name in (*_DOMAINS, "simplex", "oo"):
            usage = "`as n -> oo`, `1..oo`, `interval(-oo, oo)` and `norm(x, oo)`" if name == "oo" else f"`x in {name}`"
            raise node.error(f"`{name}` is not a value", f"It is used only as in {usage}.")
        stem, _, index = name.partition("_")
        is_index = index.isdigit() or index in scope or index in self.names.types
        if is_index and stem in self.names.types and (self.names.types[stem].find("span") or self._is_sized(stem)):
            raise node.error(f"`{name}` is not a term of `{stem}`", f"Write `{stem}[{index}]`, or declare `{name}`.")
        for local in index.split("_"):
            if local in scope:
                remedy = f"Write `{stem}[{local}]` and declare the sequence `{stem}`, or add `let {name}: real`."
                raise node.error(f"`{name}` is one name, which does not vary with `{local}`", remedy)
        return self.names.real(name, node)

    def _is_sized(self, name: str) -> bool:
        return any(part.value in SIZED for part in self.names.types[name].parts[:2])

    def _run(self, node: Node, operands: Sequence[Term], signs: Sequence[Node]) -> Term:
        if len(operands) > _RUN and signs[0].kind == "SIGN":
            width = max(_RUN, len(operands) // _RUN + 1)
            groups = []
            for start in range(0, len(operands), width):
                first, *rest = operands[start : start + width]
                first = vectors.arithmetic("neg", node, first) if start and signs[start - 1].value == "-" else first
                groups.append(self._run(node, [first, *rest], signs[start : start + width - 1]))
            return self._run(node, groups, [signs[0]._replace(value="+")] * (len(groups) - 1))
        result = operands[0]
        for position, (sign, operand) in enumerate(zip(signs, operands[1:])):
            for term, part in ((result, 0), (operand, 2 * position + 2)):
                if kind_of(term) in ("formula", "set", "function"):
                    require("number", term, node.parts[part])
            if sign.value == "@":
                result = matrices.product(node, result, operand)
            else:
                result = vectors.arithmetic(_OPERATORS[sign.value], node, result, operand)
        return result

    def _power(self, node: Node, scope: Scope) -> Term:
        base, exponent = self.term(node.parts[0], scope), self.number(node.parts[1], scope)
        if matrices.is_matrix(base):
            return matrices.power(node, base, exponent)
        require("number", base, node.parts[0])
        try:
            constant(exponent)
        except OverflowError:
            message = f"the exponent {node.parts[1].quoted} is too large: it has more than {limits.DIGITS:,} digits"
            raise node.error(message, "Name it as a variable, and assume what you need of it.") from None
        return vectors.power(base, exponent)

    def _chain(self, node: Node, scope: Scope) -> Term:
        sides, links = node.parts[::2], []
        left = self.term(sides[0], scope)
        for sign, left_node, side in zip(node.parts[1::2], sides, sides[1:]):
            op = sign.span.text if sign.kind == "order" else relations.OPS.get(sign.value, "in")
            if side is sides[-1] and (special := self._last_link(op, left, left_node, side, scope)):
                link = special
            else:
                right = self.domain(side, scope) if op == "in" else self.term(side, scope)
                link, left = relations.compare(op, left, right, left_node, side), right
            links.append(app("not", link) if sign.kind == "stranger" else link)
        if len(links) > 1 and kind_of(self.term(sides[1], scope)) == "set" and node.parts[1].kind != "RELATION":
            raise node.error(f"{node.quoted} goes on after a set", "Join the parts with `and`.")
        has_rate = any(isinstance(link, App) and link.op in RATES for link in links)
        return links[0] if len(links) == 1 else App("and" if has_rate else "chain", tuple(links))

    def _last_link(self, op: str, left: Term, left_node: Node, side: Node, scope: Scope) -> Term | None:
        """`x in simplex` and `f == g + O(h)`, whose right sides are not terms."""
        if op == "in" and side.value == "simplex" and self.is_builtin(side, scope):
            return vectors.of_vectors("in_simplex", left_node, require("sequence", left, left_node))
        head = side.parts[0] if side.kind == "call" else side
        if op == "in" and side.kind == "call" and head.value == "subgrad" and self.is_builtin(head, scope):
            return function_calls.subgradient(self, left, side, scope)
        last = side.parts[-1] if side.kind == "sum" and side.parts[-2].value == "+" else side
        if last.kind != "call" or len(last.parts) != 2:
            return None
        if last.parts[0].value not in RATE_CALLS or not self.is_builtin(last.parts[0], scope):
            return None
        rest = None if last is side else self.number(side._replace(parts=side.parts[:-2]), scope)
        bound, whole = self.number(last.parts[1], scope), side._replace(span=left_node.span.to(side.span))
        return relations.rate(op, last.parts[0].value, require("number", left, left_node), rest, bound, whole)

    def _generator(self, op: str, node: Node, scope: Scope) -> Term:
        clauses = []
        for part in node.parts[1:]:
            clause, scope = self.clause(part, scope)
            clauses.append(clause)
        return nest(op, clauses, self.term(node.parts[0], scope), node)

    def _application(self, node: Node, scope: Scope) -> Term:
        """`f(x)`, `A[i]` and runs of them. `L[i, j]` is `L[i][j]`, and a sequence takes round brackets too."""
        head, brackets = node, list[Node]()
        while head.kind in ("call", "index"):
            brackets.insert(0, head)
            head = head.parts[0]
        if chance_calls.is_filtration(self, head, scope):
            raise node.error(
                f"{node.quoted} is not a value", "It stands after `given`, or in `known` or `independent`."
            )
        if self.is_builtin(head, scope) and brackets[0].kind == "call":
            result = self._builtin(head.value, brackets.pop(0), scope)
            indices = [part for bracket in brackets for part in bracket.parts[1:]]
        else:
            indices = [part for bracket in brackets for part in bracket.parts[1:]]
            meaning = self.lookup(head.value, head, scope) if head.kind == "NAME" else None
            if isinstance(meaning, Definition):
                count = len(meaning.parameters)
                if len(indices) < count or (brackets[0].kind == "call" and len(brackets[0].parts) - 1 > count):
                    raise node.error(f"`{meaning.head}` takes {builtins.arguments(count)}, not {len(indices)}")
                result = self.call(meaning, [self._argument(part, scope) for part in indices[:count]], node)
                indices = indices[count:]
            else:
                result = self.term(head, scope)
        if any(len(bracket.parts) == 1 for bracket in brackets):
            raise node.error(f"{node.quoted} has nothing between its brackets")
        for index in indices:
            if is_function(result):
                result = function_calls.applied(result, self.term(index, scope), node)
                continue
            if kind_of(result) != "sequence":
                before = head._replace(span=head.span._replace(end=index.span.start - 1))
                if kind_of(result) == "number" and brackets[-1].kind == "call":
                    raise node.error(
                        f"{before.quoted} is not a function", "Write `*` before the bracket for a product."
                    )
                require("sequence", result, before)
            position = self.number(index, scope)
            if isinstance(position, Var) and position.name in self.names.undeclared:
                message = f"the index `{position.name}` is one real variable. For every index, write `all(... for ...)`"
                self.warnings[index.span.place] = f"{message}; for one, `let {position.name}: int`."
            result = vectors.element(result, position)
        return result

    def _argument(self, node: Node, scope: Scope) -> Term:
        """Of a definition, which may be given the name of another."""
        meaning = self.lookup(node.value, node, scope) if node.kind == "NAME" else None
        is_map = isinstance(meaning, Definition) and not meaning.is_indexed
        return function_calls.function(self, node, scope) if is_map else self.term(node, scope)

    def _builtin(self, name: str, call: Node, scope: Scope) -> Term:
        nodes = call.parts[1:]
        if name in function_calls.NAMES and (term := function_calls.read(self, name, call, scope)):
            return term
        if name in chance_calls.NAMES and (term := chance_calls.read(self, name, call, scope)):
            return term
        if name in builtins.BINDERS and call.find("generator"):
            return self._generator(name, nodes[0], scope)
        if name == "interval" and len(nodes) == 2:
            low, high = nodes
            return interval(self._end(low, scope, "-"), self._end(high, scope, "+"))
        if name == "norm" and len(nodes) == 2 and nodes[1].value in ("oo", "inf") and self.is_builtin(nodes[1], scope):
            return builtins.apply(name, call, [self.term(nodes[0], scope), builtins.INFINITY], nodes)
        args = [self.term(part, scope) for part in nodes] if name in builtins.NAMES else []
        result = builtins.apply(name, call, args, nodes)
        if name in ("E", "P", "Var", "Cov"):
            for arg, part in zip(args, nodes):
                if not any(var.sort.chance for var in arg.free):
                    remedy = "Declare what is, as in `let X: random real`."
                    raise call.error(f"nothing in {(call if len(args) == 1 else part).quoted} is random", remedy)
        return result

    def call(self, definition: Definition, args: list[Term], node: Node) -> Term:
        """A definition at these arguments, which it takes by value."""
        if definition.body.kind == "recursion":
            return self.recursions.term(definition.name, require("number", args[0], node), node)
        key = (definition, tuple(args))
        if key not in self._expansions:
            stand_ins = [stand_in(name, arg) for name, arg in zip(definition.parameters, args)]
            with self.names.resolving(definition.name, node):
                body = self.term(definition.body, {**definition.scope, **dict(zip(definition.parameters, stand_ins))})
            self._expansions[key] = by_value(definition, body, dict(zip(stand_ins, args)), node)
        return self._expansions[key]
