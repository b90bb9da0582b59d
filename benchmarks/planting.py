"""Compiles a module with all of its possible faults in it, each behind a switch.

The faults are such as could make a rule unsound: a lost guard, premise or debt, a moved boundary, a wrong sign. While a
fault is off, its switch notes whether it would have changed a value. A test in which it would not cannot catch it.
"""

import ast
import operator
import re
from collections import Counter
from collections.abc import Callable, Iterator
from importlib.machinery import ModuleSpec, SourceFileLoader
from importlib.util import spec_from_file_location
from pathlib import Path
from types import CodeType, ModuleType
from typing import Any, NamedTuple

ORDERS = {ast.Lt: ("lt", "le"), ast.LtE: ("le", "lt"), ast.Gt: ("gt", "ge"), ast.GtE: ("ge", "gt")}
SIGNS = {ast.Add: ("add", "sub"), ast.Sub: ("sub", "add")}
CALLS = {"le": "lt", "lt": "le", "all": "any", "conj": "disj", "min": "max", "max": "min"}
CONDITIONALS = ("implies", "_law")
GIVING_UP = re.compile(r"raise (Refused|Unsupported|Undecided)\b")
LIMIT = re.compile(r"\b_?(MAX|MOST)_|\bspend\(")  # a test against a limit on work only decides when to give up


class Fault(NamedTuple):
    name: str  # the file, the function and the change; it outlasts edits elsewhere
    line: int


class Switches:
    """What the compiled code calls. A fault goes by its place in `faults`."""

    def __init__(self) -> None:
        self.faults: list[Fault] = []
        self.on: int | None = None
        self.felt: set[int] = set()

    def is_on(self, fault: int) -> bool:
        self.felt.add(fault)
        return fault == self.on

    def condition(self, fault: int, value: Any, forced: bool) -> Any:
        try:
            differs = bool(value) != forced
        except Exception:  # the last operand of an `or` need have no truth value
            differs = True
        return forced if differs and self.is_on(fault) else value

    def order(self, fault: int, right: str, wrong: str, a: Any, b: Any) -> Any:
        value, other = getattr(operator, right)(a, b), getattr(operator, wrong)(a, b)
        return other if value is not other and self.is_on(fault) else value

    def operation(self, fault: int, right: str, wrong: str, *args: Any) -> Any:
        return getattr(operator, wrong if self.is_on(fault) else right)(*args)

    def formula(self, fault: int, value: Any) -> Any:
        from verify.language.terms import TRUE

        return TRUE if value is not TRUE and self.is_on(fault) else value

    def items(self, fault: int, values: Any) -> list:
        return [] if (values := list(values)) and self.is_on(fault) else values


def cautious(test: ast.expr, is_negated: bool = False) -> Iterator[ast.expr]:
    """The conditions without which a test is only true more often."""
    match test:
        case ast.UnaryOp(ast.Not(), operand):
            yield from cautious(operand, not is_negated)
        case ast.BoolOp(op, values):
            yield from values if isinstance(op, ast.And) != is_negated else ()
            yield from (each for value in values for each in cautious(value, is_negated))


class Planter(ast.NodeTransformer):
    def __init__(self, path: str, tree: ast.Module, faults: list[Fault]) -> None:
        self.path, self.faults, self.scope, self.seen = path, faults, [], Counter()
        self.text = {node: ast.unparse(node) for node in ast.walk(tree) if isinstance(node, ast.expr)}
        refusals = (node for node in ast.walk(tree) if isinstance(node, ast.If))
        tests = (node.test for node in refusals if GIVING_UP.match(ast.unparse(node.body[0])))
        self.spared = {each for test in tests for each in cautious(test)}  # their loss only gives up more often

    def switched(self, site: ast.expr, change: str, switch: str, *args: Any) -> ast.expr:
        name = f"{self.path}: {'.'.join(self.scope)}: {self.text[site]} => {change}"
        self.seen[name] += 1
        self.faults.append(Fault(name if self.seen[name] == 1 else f"{name} ({self.seen[name]})", site.lineno))
        parts = [arg if isinstance(arg, ast.AST) else ast.Constant(arg) for arg in (len(self.faults) - 1, *args)]
        return ast.copy_location(
            ast.Call(ast.Attribute(ast.Name("_switches", ast.Load()), switch, ast.Load()), parts, []), site
        )

    def forced(self, site: ast.expr, now: ast.expr, value: bool) -> ast.expr:
        if site in self.spared or LIMIT.search(self.text[site]):
            return now
        return self.switched(site, str(value), "condition", now, value)

    def lost(self, site: ast.expr, now: ast.expr) -> ast.expr:
        if isinstance(now, ast.Starred):
            return ast.Starred(self.switched(site, "nothing", "items", now.value), ast.Load())
        return self.switched(site, "TRUE", "formula", now)

    def visit(self, node: Any) -> Any:
        if isinstance(node, ast.pattern | ast.Raise | ast.arguments):
            return node
        if isinstance(node, ast.FunctionDef | ast.Lambda):
            self.scope.append(getattr(node, "name", "lambda"))
            node.body = list(map(self.visit, node.body)) if isinstance(node.body, list) else self.visit(node.body)
            self.scope.pop()
            return node
        if isinstance(node, ast.Call) and self.text[node.func] == "spend":
            return node
        was = {field: list(value) if isinstance(value, list) else value for field, value in ast.iter_fields(node)}
        self.generic_visit(node)
        return self.planted(node, was) if self.scope else node

    def planted(self, node: ast.AST, was: dict[str, Any]) -> ast.AST:
        """`was` has the node's parts as they are written. The node itself has them with their own switches."""
        match node:
            case ast.If(body=[ast.Raise() | ast.Return() | ast.Continue()]):
                node.test = self.forced(was["test"], node.test, False)
            case ast.match_case(guard=ast.expr()):
                node.guard = self.forced(was["guard"], node.guard, True)
            case ast.BoolOp(op, values):
                node.values = [
                    now
                    if self.text[site].startswith("isinstance(")
                    else self.forced(site, now, isinstance(op, ast.And))
                    for site, now in zip(was["values"], values)
                ]
            case ast.keyword("owing", value):
                node.value = self.switched(was["value"], "no debt", "items", value)
            case ast.expr() if LIMIT.search(self.text[node]):
                pass
            case ast.Compare(left, [op], [right]) if type(op) in ORDERS:
                return self.switched(node, ORDERS[type(op)][1], "order", *ORDERS[type(op)], left, right)
            case ast.BinOp(left, op, right) if type(op) in SIGNS:
                return self.switched(node, SIGNS[type(op)][1], "operation", *SIGNS[type(op)], left, right)
            case ast.UnaryOp(ast.USub()):
                wrong = ast.UnaryOp(ast.USub(), node)
                return ast.IfExp(self.switched(node, "no minus", "is_on"), wrong, node)
            case ast.Call(ast.Name(name) as function, args):
                if name == "conj":
                    node.args = list(map(self.lost, was["args"], args))
                if name in CONDITIONALS or (name == "app" and self.text[was["args"][0]] == "'implies'"):
                    args[-2] = self.lost(was["args"][-2], args[-2])
                if name in CALLS:
                    other = ast.Name(CALLS[name], ast.Load())
                    if name in ("le", "lt", "conj"):  # the module need not import it
                        logic = ast.parse("__import__('verify.language.logic').language.logic", mode="eval").body
                        other = ast.Attribute(logic, CALLS[name], ast.Load())
                    node.func = ast.IfExp(self.switched(node, CALLS[name], "is_on"), other, function)
        return node


def compiled(source: str, path: str, switches: Switches) -> Callable[[dict], None]:
    """What runs the source in a namespace. Its faults are added to those of the switches."""
    tree = ast.parse(source)
    code: CodeType = compile(ast.fix_missing_locations(Planter(path, tree, switches.faults).visit(tree)), path, "exec")

    def run(namespace: dict) -> None:
        namespace["_switches"] = switches
        exec(code, namespace)

    return run


class Finder:
    """On `sys.meta_path`, it has these files imported with their faults."""

    def __init__(self, files: list[Path], switches: Switches) -> None:
        self.files = {".".join(file.with_suffix("").parts): file for file in files}
        self.code = {name: compiled(file.read_text(), file.as_posix(), switches) for name, file in self.files.items()}

    def find_spec(self, name: str, *_: object) -> ModuleSpec | None:
        if name not in self.files:
            return None
        run, path = self.code[name], str(self.files[name].resolve())

        class Loader(SourceFileLoader):
            def exec_module(self, module: ModuleType) -> None:
                run(vars(module))

        return spec_from_file_location(name, path, loader=Loader(name, path))
