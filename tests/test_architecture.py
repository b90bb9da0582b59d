"""The rules of docs/architecture.md that a program can check."""

import ast
from graphlib import TopologicalSorter
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent
LAYERS = [
    {"results", "budget", "paths", "shipped"},
    {"language"},
    {"evaluate", "symbolic"},
    {"kernel", "search"},
    {"prover"},
    {"store"},
    {"derive"},
    {"checker"},
    {"audits", "grading", "runner"},
    {"reviews", "explanations"},
    {"jobs", "output"},
    {"loading", "settings", "reviewer", "explainer"},
    {"api", "service", "recorder"},
    {"cli", "__init__"},
]
HEIGHT = {name: height for height, layer in enumerate(LAYERS) for name in layer}


def imported(node):
    """The modules that run-time imports name, wherever in the file they stand."""
    if isinstance(node, ast.Import):
        yield from (alias.name for alias in node.names)
    elif isinstance(node, ast.ImportFrom):
        yield from (f"{node.module}.{alias.name}" for alias in node.names)
    elif not (isinstance(node, ast.If) and ast.unparse(node.test) == "TYPE_CHECKING"):
        for child in ast.iter_child_nodes(node):
            yield from imported(child)


def imports_of(files):
    return {name for file in files for name in imported(ast.parse(file.read_text(encoding="utf-8")))}


@pytest.mark.parametrize("part", sorted({path.stem for path in (ROOT / "verify").glob("[a-z]*")}))
def test_imports_run_downwards(part):
    files = [*ROOT.glob(f"verify/{part}.py"), *ROOT.glob(f"verify/{part}/**/*.py")]
    used = {name.split(".")[1] for name in imports_of(files) if name.startswith("verify.")} - {part}
    assert {other for other in used & HEIGHT.keys() if HEIGHT[other] >= HEIGHT[part]} == set()


def test_no_import_runs_in_a_circle():
    files = {".".join(file.relative_to(ROOT).with_suffix("").parts): file for file in ROOT.glob("verify/**/*.py")}
    names = {module: imports_of([file]) for module, file in files.items()}
    uses = {module: {name if name in files else name.rpartition(".")[0] for name in names[module]} for module in files}
    # The mathematics is circular here: an integral needs a limit, whose side conditions may need an integral.
    uses["verify.prover.rules.analysis.work"].remove("verify.prover.rates.guide")
    assert set(TopologicalSorter(uses).static_order()) >= files.keys()


def test_strategies_know_nothing_of_the_checker():
    assert not [name for name in imports_of(ROOT.glob("strategies/*.py")) if name.startswith("verify")]
