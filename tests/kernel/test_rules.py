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
from verify.kernel.algebra import Algebra
from verify.kernel.derivations import Escape, obligations, uniform_obligations
from verify.kernel.encoding import Encoding
from verify.kernel.lowering import plain
from verify.kernel.outcomes import OUTCOMES
from verify.kernel.signs import sign_formulas
from verify.kernel.theorems import RULES, Refused, Theorem, assume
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


def lowered(text):
    return plain(written(text))


def under(*signs):
    """An algebra that is told these signs when it asks."""
    return Algebra(lambda atom: next((assume(sign) for sign in signs if sign in sign_formulas(atom).values()), None))


def encoded(formula, *signs, integers=True, lumped=()):
    """What Z3 is told."""
    encoding = Encoding(under(*signs), integers, lumped)
    encoding.require(formula)
    return " ".join([*encoding.declarations, *(constraint.text for constraint in encoding.constraints)])


def owed(derivation, value, *escape):
    c = claim(f"derive {derivation}", "show x == x")
    return both(obligations(c.problem, c.derivations[0], written(value), Escape(tuple(map(written, escape)))))


def owed_always(derivation, value):
    c = claim(f"derive {derivation}", "show x == x")
    return both(uniform_obligations(c.problem, c.derivations[0], written(value)))


def both(owed):
    problems = owed.qualifies, owed.unrivalled
    return "; ".join(str(logic.implies(logic.conj(*each.hypotheses), each.conclusion)) for each in problems)


@cache
def namespace(topic):
    """All that the kernel defines. Where two modules share a name, the topic's own has it."""
    found = pkgutil.walk_packages(kernel.__path__, "verify.kernel.")
    modules = [importlib.import_module(each.name) for each in sorted(found, key=lambda m: m.name.endswith(topic))]
    names = {name: value for module in (terms, logic, *modules) for name, value in vars(module).items()}
    helpers = claim, written, stated, lowered, under, encoded, owed, owed_always
    return names | RULES | {each.__name__: each for each in helpers}


def outcome(topic, call):
    try:
        return shown(eval(re.sub("`(.*?)`", r'lowered("\1")', call), namespace(topic)))
    except (Refused, terms.Unsupported) as refusal:
        return f"refused: {refusal}"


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
    granted = " ".join(entry.id for entry in ENTRIES if not entry.values[2].startswith("refused"))
    assert set(RULES).difference(re.findall(r"(\w+)\(", granted)) == set()
