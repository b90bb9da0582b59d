"""The kernel's boundary, which Python does not enforce, read off the source."""

import ast
import sys
from pathlib import Path

import verify

ROOT = Path(verify.__file__).parent
TREES = {path.relative_to(ROOT): ast.parse(path.read_text(encoding="utf-8")) for path in ROOT.rglob("*.py")}
KERNEL = {path: tree for path, tree in TREES.items() if path.parts[0] == "kernel"}


def names_in(tree):
    fields = {ast.Name: "id", ast.Attribute: "attr", ast.alias: "name"}
    return {getattr(node, fields[type(node)]) for node in ast.walk(tree) if type(node) in fields}


def modules_imported_by(tree):
    plain = {alias.name for node in ast.walk(tree) if isinstance(node, ast.Import) for alias in node.names}
    return plain | {node.module for node in ast.walk(tree) if isinstance(node, ast.ImportFrom)}


def test_only_the_kernel_grants_theorems():
    granting = {path for path, tree in TREES.items() if names_in(tree) & {"grant", "_SEAL"}}
    assert granting and granting <= KERNEL.keys()


def test_nothing_outside_reaches_into_the_algebra():
    private = {
        "_answers",
        "_reasons",
        "_signs",
        "_learn",
        "_infer",
        "_inquires",
        "_outdated",
        "_changes",
        "_equations",
        "_asked",
        "__setattr__",
        "__dict__",
        "__setstate__",
        "__init__",
    }
    for path in TREES.keys() - KERNEL.keys() - {Path("language/terms.py")}:
        for node in ast.walk(TREES[path]):
            if isinstance(node, ast.Attribute) and ast.unparse(node.value) not in ("self", "super()"):
                assert node.attr not in private, path
            if isinstance(node, ast.ImportFrom) and (node.module or "").startswith("verify.kernel"):
                assert not any(alias.name.startswith("_") for alias in node.names), path
            if isinstance(node, ast.ClassDef):
                assert not {"Algebra", "Powers", "Signs", "Theorem", "RateTheorem"} & {*map(ast.unparse, node.bases)}


def test_the_kernel_rests_on_the_language_the_evaluator_z3_and_flint_alone():
    """Imports are followed through the evaluator, so no SymPy, NumPy, tactic or search comes in behind it."""
    pending, seen = list(KERNEL), set()
    while pending:
        for module in modules_imported_by(TREES[pending.pop()]) - seen:
            seen.add(module)
            if module.startswith("verify.evaluate."):
                pending.append(Path(*module.split(".")[1:]).with_suffix(".py"))
    own = {module.split(".")[1] for module in seen if module.startswith("verify.")}
    assert own <= {"kernel", "language", "evaluate", "budget", "results"}
    assert {module.partition(".")[0] for module in seen} - sys.stdlib_module_names == {"verify", "z3", "flint"}
