"""What Z3 is told of each function: always the plainest facts, and with more effort identities and bounds."""

from __future__ import annotations

from collections.abc import Iterator
from functools import reduce
from itertools import permutations

from verify.kernel.laws import law
from verify.kernel.numerics import enclosure
from verify.kernel.polynomials import Poly
from verify.kernel.theorems import Theorem, explained
from verify.language.functions import FUNCTIONS, factorial
from verify.language.logic import eq, lt
from verify.language.sorts import is_number
from verify.language.terms import App, Bind, Num, Term, Var, is_call, substitute
from verify.prover import solver
from verify.prover.context import Context
from verify.prover.elimination import linear_in
from verify.prover.inference import at_level, by_cases
from verify.prover.lemmas import bounds_on, usable
from verify.prover.numerical import plausible
from verify.prover.rules.reals.change_of_variable import renamed, sign_of
from verify.prover.strategy import OnlyWay

BITS = 24
DEEPEST = 14
MOST_STEPS = 4  # between two factorials or powers that are linked by unfolding


def describe(context: Context, atom: Term) -> Iterator[Theorem]:
    if not atom.free and isinstance(atom, App | Bind) and is_number(atom) and (bounds := enclosure(atom, BITS)):
        yield bounds
    match atom:
        case App("pow", (_, Num())) | App("abs"):  # the encoding says all there is to say
            pass
        case App("pow", args):
            yield law("power", *args)
        case App("exp", (exponent,)) if atom.free:
            yield law("exp", exponent)
        case App(op, args) if op in FUNCTIONS and atom.free:
            yield law(op, *args)


def _whole_power(context: Context, exponent: Term) -> Iterator[Theorem]:
    """`exp(n*log(m))` is how the algebra spells `m^n`, which is an integer."""
    poly = context.algebra.value(exponent)
    for atom in poly.atoms:
        if is_call(atom, "log") and context.algebra.value(atom.args[0]).is_integer:
            line = linear_in(poly, atom)
            if line and line[0].is_integer:
                yield law("power", atom.args[0], line[0].term)


def by_identities(context: Context, goal: Term, level: int) -> Theorem | None:
    """Link neighbouring factorials and powers, and expand sines and cosines of sums."""
    facts = solver.described(context, goal, solver.connected(context, goal))
    atoms = context.atoms(goal, *(fact.conclusion for fact in facts))
    whole = (lemma for atom in atoms if is_call(atom, "exp") for lemma in _whole_power(context, atom.parts[0]))
    lemmas = [*whole, *_steps(context, atoms), *_signed_powers(context, atoms), *_angles(context, atoms)]
    theorem = context.deduce(goal, *lemmas, level=1) if lemmas else None
    return theorem and explained(theorem, "by the identities of the functions")


def by_unfolding(context: Context, goal: Term, level: int) -> Theorem | None:
    """Write a binomial by factorials, and a factorial by a smaller one, for the tactics that know exp and log."""
    atoms = solver.connected_atoms(context, goal)
    atoms = [atom for atom in atoms if level > 1 or not is_call(atom, "binomial")]
    if context.depth >= DEEPEST:
        return None
    for atom, value in _unfoldings(context, atoms):
        if equation := context.deduce(eq(atom, value), *_steps(context, atoms)):
            inner = context.knowing(equation)
            inner.rewrite(equation)
            if (theorem := inner.prove(goal, level)) or is_call(atom, "binomial"):
                return theorem
            raise OnlyWay
        if is_call(atom, "binomial") and (theorem := _by_size_of_choice(context, goal, atom, level)):
            return theorem
    return None


def _unfoldings(context: Context, atoms: list[Term]) -> Iterator[tuple[Term, Term]]:
    for atom in atoms:
        match atom:
            case App("binomial", (n, k)):
                yield atom, factorial(n) / (factorial(k) * factorial(n - k))
    for early, late in permutations((atom for atom in atoms if is_call(atom, "factorial")), 2):
        apart = context.algebra.value(late.parts[0] - early.parts[0]).number
        if apart in range(1, MOST_STEPS + 1):
            yield late, reduce(Term.__mul__, [early, *(early.parts[0] + step + 1 for step in range(int(apart or 0)))])


def _by_size_of_choice(context: Context, goal: Term, binomial: Term, level: int) -> Theorem | None:
    test = lt(*binomial.parts)
    if plausible(context, test):
        return None
    return by_cases(context, goal, [test], at_level(level))


def _steps(context: Context, atoms: list[Term]) -> Iterator[Theorem]:
    calls = [atom for atom in atoms if is_call(atom, "factorial", "pow")]
    for early, late in permutations(calls, 2):
        apart = context.algebra.value(late.args[-1] - early.args[-1]).number
        if (early.op, early.args[:-1]) == (late.op, late.args[:-1]) and apart in range(1, MOST_STEPS + 1):
            for step in range(int(apart or 0)):
                yield law(
                    "factorial_step" if early.op == "factorial" else "power_step",
                    *early.args[:-1],
                    early.args[-1] + step,
                )


def _signed_powers(context: Context, atoms: list[Term]) -> Iterator[Theorem]:
    for atom in atoms:
        if is_call(atom, "pow") and atom.parts[1].free:
            yield law("power_of_negative", *atom.parts)


def _angles(context: Context, atoms: list[Term]) -> Iterator[Theorem]:
    pending = list(dict.fromkeys(atom.parts[0] for atom in atoms if is_call(atom, "sin", "cos")))
    for angle in pending:
        poly = context.algebra.value(angle)
        if not poly.terms or len(pending) > 12:
            continue
        powers, multiple = poly.ordered[0]
        if multiple < 0:
            yield law("reflection", (-poly).term)
            pieces = [-poly]
        elif len(poly.terms) > 1 or powers and multiple.q == 1 and 1 < multiple <= MOST_STEPS:
            first = Poly([(powers, multiple)]) if len(poly.terms) > 1 else Poly.of(powers)
            pieces = [first, poly - first]
            yield from (law(name, *(piece.term for piece in pieces)) for name in ("sin_sum", "cos_sum"))
        else:
            pieces = []
        if App("pi") in poly.atoms:
            yield law("half_turn")
        pending += [piece.term for piece in pieces if piece.term not in pending]


def by_library_bounds(context: Context, goal: Term, level: int) -> Theorem | None:
    """Put in what the library says of each sine, cosine, factorial and binomial."""
    ops = ["factorial", "binomial"]
    if level > 1:  # for these, calculus comes first
        ops += "sin", "cos"
    atoms = solver.connected_atoms(context, goal)
    calls = [atom for atom in atoms if isinstance(atom, App) and atom.free and atom.op in ops]
    found = [bound for rule in bounds_on(context, calls) for bound in usable(context, rule)]
    bounds = [(call, bound) for bound in found for call in calls if call in context.atoms(bound.conclusion)]
    if found and (theorem := context.deduce(goal, *found, level=1)):
        return theorem
    cases = bounds_on(context, calls) if level > 1 else []  # for Z3 to tell where each holds
    if cases and (theorem := context.deduce(goal, *cases, level=1)):
        return theorem
    if level == 1 and len(calls) > 1:
        return None
    for call, bound in bounds:
        name = context.fresh(Var("u"))
        known = [fact.conclusion for fact in (*context.normal_facts, context.normalised(bound))]
        known += filter(None, [sign_of(context, call)])
        named, *facts = (substitute(formula, {call: name}) for formula in (context.algebra.formula(goal), *known))
        with context.trying(0.5):
            if theorem := renamed(context, facts, named, {name: call}, level, bound):
                return context.restated(goal, theorem)
    return None
