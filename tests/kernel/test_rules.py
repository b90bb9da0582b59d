"""What each rule states, and what it refuses. `rules/` has the calls, and under each what must come of it.

Those files are the kernel's axioms, written out to be read. A change to a rule has to be made there too.
In a call, a term between backticks is read in the claim language, with the `TYPES` below, and lowered.
"""

import importlib
import pkgutil
import re
from functools import cache
from pathlib import Path

import pytest

from verify import kernel
from verify.budget import Budget
from verify.kernel.lowering import plain
from verify.kernel.outcomes import OUTCOMES
from verify.kernel.theorems import RULES, Refused, Theorem
from verify.language import logic, terms
from verify.language.reading import read_text

TYPES = """
  let d, k, m, n: int
  let A, B: seq(1..n)
  let Q: seq(0..oo)
  let G: set(1..n)
  let u, v, w: vec(d)
  let M, N: mat(d, d)
  let f, g: real -> real
  let h: vec(d) -> real
  let K, L: convex_set(d)
  let X, Y, U: random real
  let J: random int
  let R: random seq(1..n)
  let Z, V: iid(1..n) of real
  let W: independent(1..n) of real
  let F: filtration(0..n)
"""


@cache
def claim(*lines):
    """With those of the types that it needs."""
    named = set(re.findall(r"\w+", " ".join(lines)))
    types = {name: sort for names, sort in re.findall(r"let (.*): (.*)", TYPES) for name in names.split(", ")}
    named |= {end for name in named & types.keys() for end in re.findall(r"\w+", types[name])}
    lets = [f"let {name}: {sort}" for name, sort in types.items() if name in named]
    return read_text("\n  ".join(["claim c", *lets, *lines])).claims[0]


def written(text):
    return claim(f"define it = {text}", "show True").definitions[0][1]


def stated(*lines):
    return claim(*lines).problem


@cache
def namespace(topic):
    """All that the kernel defines. Where two modules share a name, the topic's own has it."""
    found = pkgutil.walk_packages(kernel.__path__, "verify.kernel.")
    modules = [importlib.import_module(each.name) for each in sorted(found, key=lambda m: m.name.endswith(topic))]
    names = {name: value for module in (terms, logic, *modules) for name, value in vars(module).items()}
    own = {"written": written, "stated": stated, "lowered": lambda text: plain(written(text)), "Budget": Budget}
    return names | RULES | own


def outcome(topic, call):
    try:
        return shown(eval(re.sub("`(.*?)`", r'lowered("\1")', call), namespace(topic)))
    except (Refused, terms.Unsupported):
        return "refused"


def shown(made):
    if isinstance(made, Theorem):
        kinds = ("assumes", made.hypotheses), ("owes", made.debts)
        return "; ".join([shown(made.conclusion), *(f"{verb} {shown(parts)}" for verb, parts in kinds if parts)])
    if isinstance(made, list | frozenset):
        return ", ".join(map(shown, made) if isinstance(made, list) else sorted(map(shown, made))) or "nothing"
    if isinstance(made, terms.Term):  # the printer would leave out a quantifier over the outcomes
        return str(terms.substitute(made, {OUTCOMES: terms.Var("Ω", terms.Sort("set", item=terms.REAL))}))
    return str(made)


def entries():
    for file in sorted(Path(__file__).with_name("rules").glob("*.txt")):
        for call, lines in re.findall(r"^([^#\s].*)\n((?:  .*\n)+)", file.read_text(encoding="utf-8"), re.MULTILINE):
            yield pytest.param(file.stem, call, " ".join(lines.split()), id=call)


ENTRIES = list(entries())


@pytest.mark.parametrize(("topic", "call", "expected"), ENTRIES)
def test_a_call_gives_what_is_written_under_it(topic, call, expected):
    assert outcome(topic, call) == expected


def test_every_rule_is_written_out():
    namespace("")
    applied = {name for entry in ENTRIES if entry.values[2] != "refused" for name in re.findall(r"(\w+)\(", entry.id)}
    assert set(RULES) - applied == set()
