"""Shannon's laws, among the entropies and mutual informations that a link and its facts speak of.

Each is first a sum of joint entropies. Only laws that bring in no further ones are offered.
"""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from fractions import Fraction
from functools import partial
from itertools import combinations, permutations
from typing import NamedTuple

from verify.language.constants import weights
from verify.language.logic import conj, eq, implies, le
from verify.language.terms import ONE, TRUE, ZERO, Bind, Term, is_binder, is_call, substitute, subterms
from verify.reviews.links.atoms import DIMENSION, atom, atoms_in, collected, parts_of, spelling, word_of
from verify.reviews.links.dependence import may_be_independent, spare
from verify.reviews.links.facts import GeneralFact
from verify.reviews.links.kinds import Kinds
from verify.reviews.links.link import Fact
from verify.reviews.links.meanings import Interpretation, LinkElaborator
from verify.reviews.links.nearby import mentions
from verify.reviews.links.spelling import ASIDE, SLOT

_MOST_ENTROPIES = 10
_TOPIC, _CHAPTER = re.compile(r"(?i)entrop|mutual|information"), 200_000  # characters of source
_CONTINUOUS = re.compile(r"(?i)differential\s+entrop|Neumann\s+entrop|quantum|continuous\s+random|Gaussian\s+random")
_OTHER_ENTROPY = re.compile(r"(?i)(?:nyi|Tsallis|topological|metric|collision|min)[-\s]+entrop")
_PAGE = 3000
_LIST = r"□(?:,(?:□|\\dots))*"
_FONT = r"(?:\\(?:math\w+|operatorname)\{)?"
_ENTROPY = re.compile(rf"({_FONT}[Hh]\}}?)([\[(])({_LIST})(?:\\mid({_LIST}))?[\])]")
_INFORMATION = re.compile(rf"({_FONT}I\}}?)([\[(])({_LIST})[;:]({_LIST})(?:\\mid({_LIST}))?[\])]")
_FUNCTION = re.compile(r"(?:[fgh]|\\(?:phi|varphi|psi|pi))(?:_\{□\})?\(□(?:,□)*\)")
_NO_VARIABLE = re.compile(r"=|<|>|\\(?:le|ge|in|ne|mid|parallel|cdot)\b|\^\{c\}")
_LAW = re.compile(r"[pqPQ]|\\(?:mu|nu|rho|sigma|pi)")
_PREFIX = "a superscript or a list with dots stands for all the terms up to there"
SHANNON = "the entropies and informations are Shannon's, of random variables, and finite"
DISCRETE = "the random variables are discrete"

Variables = frozenset[Term]
Row = Mapping[Term, Fraction]


class EntropyLaw(NamedTuple):
    formula: Term
    name: str
    conditions: tuple[str, ...]


class _Quantity(NamedTuple):
    term: Term
    joints: tuple[tuple[int, Variables], ...]  # it is the sum of their entropies, with these signs
    sign: str  # of entropy, with its brackets, if it shows that
    context: tuple[Term, ...]  # events and values that it is conditioned on
    binders: tuple[Bind, ...]


def entropy_spares(goal: Interpretation, known: Sequence[GeneralFact], reader: LinkElaborator) -> Iterator[Fact]:
    own = list(_quantities(goal.formula, reader.kinds))
    if not own or not mentions(reader.around.formulas[0].span, _TOPIC, _CHAPTER):
        return
    if mentions(reader.around.formulas[0].span, _OTHER_ENTROPY, _PAGE):
        return
    every = [*own, *(each for fact in known for each in _quantities(fact.fact.formula, reader.kinds))]
    facts = [each.fact.formula for each in known]
    is_plausible = partial(may_be_independent, goal.formula, reader=reader)
    # Where a joint entropy is meant to cancel, independence would rescue a wrong sign or factor.
    counts = Counter(some for each in own for _, some in each.joints)
    repeated = {some for some, count in counts.items() if count > 1}
    sign = next((each.sign for each in every if each.sign), "H(□)")
    for context, binders in dict.fromkeys((each.context, each.binders) for each in own):
        fitting = (each for each in every if each.context == context and each.sign in ("", sign))
        entropies = _Entropies([each for each in fitting if each.binders in ((), binders)], sign, context, reader)
        for formula, name, conditions in entropies.laws(facts, is_plausible, repeated):
            yield spare(reader, formula, binders, name, SHANNON, *conditions)
        for formula in entropies.chains(binders[0]) if len(binders) == 1 else ():
            yield spare(reader, formula, (), "the chain rule along a sequence", SHANNON, _PREFIX)


def _quantities(formula: Term, kinds: Kinds) -> Iterator[_Quantity]:
    for term, binders in dict.fromkeys(atoms_in(formula)):
        pattern, arguments = parts_of(term)
        if not (found := _ENTROPY.fullmatch(pattern) or _INFORMATION.fullmatch(pattern)):
            continue
        letter, bracket, *texts = found.groups("")
        rest = iter(arguments)
        *lists, conditions = [_listed(text, rest) for text in texts]
        if not all(_is_variable(each, kinds) for some in lists for each in some):
            continue
        given = frozenset(each for each in conditions if _is_variable(each, kinds) and not _is_value(each, kinds))
        first, *second = (frozenset(some) | given for some in lists)
        joints = [(1, first), (-1, given), *([(1, second[0]), (-1, first | second[0])] if second else [])]
        sign = "" if second else f"{letter}{bracket}□{pattern[-1]}"
        context = tuple(sorted({*conditions} - given, key=lambda each: each.order))
        ranges = tuple(Bind("all", b.var, b.domain, b.condition, TRUE) for b in binders if b.var in term.free)
        yield _Quantity(term, tuple(joints), sign, context, ranges)


def _listed(text: str, arguments: Iterator[Term]) -> list[Term]:
    """A list with dots is one variable."""
    terms = [next(arguments) for _ in range(text.count(SLOT))]
    return [atom(text, *terms)] if "dots" in text else terms


def _stems(term: Term, kinds: Kinds) -> list[str]:
    forms = (kinds.forms[var.name] for var in term.free if var.name in kinds.forms and not kinds.is_integer(var.name))
    return [form.stem for form in forms if form.stem]


def _is_variable(term: Term, kinds: Kinds) -> bool:
    """It is no event, number or law."""
    pattern = parts_of(term)[0].partition(ASIDE)[0]
    is_law = bool(_LAW.fullmatch(pattern)) or kinds.has(pattern, "measure", "event", "real")
    is_event = bool(_NO_VARIABLE.search(re.sub(r"_\{.*?\}", "", pattern)))
    return bool(term.free) and not is_event and (kinds.has(pattern, "random") or not is_law)


def _is_value(condition: Term, kinds: Kinds) -> bool:
    """After the bar, a small or a script letter may be a value, an event or a history that is held fixed."""
    is_random = any(kinds.has(var.name, "random") for var in condition.free)
    return not is_random and not any(re.fullmatch(r"(?:\\mathbf\{)?[A-Z]\}?", s) for s in _stems(condition, kinds))


class _Entropies:
    def __init__(self, quantities: Sequence[_Quantity], sign: str, context: tuple[Term, ...], reader: LinkElaborator):
        self.sign, self.context, self.kinds, self.spellings = sign, context, reader.kinds, reader.around.spellings
        is_differential = "h" in sign.replace("math", "")
        self.may_be_discrete = not (is_differential or mentions(reader.around.formulas[0].span, _CONTINUOUS, _CHAPTER))
        self._closures: dict[Variables, Variables] = {}
        self.quantities: list[_Quantity] = []
        self.sets: list[Variables] = []
        for each in quantities:
            sets = list(dict.fromkeys([*self.sets, *(some for _, some in each.joints if some)]))
            if len(sets) <= _MOST_ENTROPIES:
                self.quantities.append(each)
                self.sets = sets

    def entropy(self, variables: Variables) -> Term:
        slots = ",".join(SLOT * len(variables)) + (r"\mid" + ",".join(SLOT * len(self.context))) * bool(self.context)
        ordered = sorted(variables, key=lambda each: each.order)
        return atom(self.sign.replace(SLOT, slots), *ordered, *self.context) if variables else ZERO

    def laws(
        self, facts: Sequence[Term], is_plausible: Callable[[set[Term]], bool], repeated: set[Variables]
    ) -> Iterator[EntropyLaw]:
        for each in self.quantities:
            total = collected(sum((sign * self.entropy(some) for sign, some in each.joints), ZERO))
            if total is not each.term:
                yield EntropyLaw(eq(each.term, total), "the chain rule of entropy", ())
        plain = list(self._submodular())
        yield from (EntropyLaw(law, "entropy is submodular", ()) for law in plain)
        if self.may_be_discrete:
            yield from self._discrete(plain, facts)
        yield from self._independent(is_plausible, repeated)

    def chains(self, indices: Bind) -> Iterator[Term]:
        """For each `H(Y_i | Y^{i-1}, C)` among the joint entropies, what their sum over `i` from 1 comes to."""
        i, (first, last) = indices.var, indices.domain.parts
        for large in self.sets if first is ONE and indices.condition is TRUE else ():
            varying = {each for each in large if i in each.free}
            for past, present in permutations(varying) if len(varying) == 2 else ():
                if _is_past(past, present, i):
                    whole, fixed = substitute(past, {i - 1: last}), large - varying
                    step = self.entropy(large) - self.entropy(large - {present})
                    if i not in whole.free:
                        total = self.entropy(fixed | {whole}) - self.entropy(fixed)
                        yield eq(Bind("sum", i, indices.domain, TRUE, step), total)

    def _discrete(self, plain: Sequence[Term], facts: Sequence[Term]) -> Iterator[EntropyLaw]:
        for some in self.sets:
            yield EntropyLaw(le(0, self.entropy(some)), "entropy is nonnegative", (DISCRETE,))
        symbols = {symbol for some in self.sets for term in some for symbol in _symbols(term)}
        zeros = {fact: zero for fact in facts if (zero := _zero(fact)) and {*weights(zero)} <= symbols}
        for small, large in permutations(self.sets, 2):
            if small <= self._determined(large.union(zeros.values())):
                law = le(self.entropy(small), self.entropy(large))
                law = law if small <= self._determined(large) else implies(conj(*zeros), law)
                yield EntropyLaw(
                    law, "a function of random variables has no more entropy than they", self._needs(small)
                )
        for law in self._submodular_in_functions():
            if law not in plain:
                yield EntropyLaw(law, "entropy is submodular, and no function adds to it", self._needs(*self.sets))

    def _needs(self, *sets: Variables) -> tuple[str, ...]:
        patterns = (parts_of(part)[0] for some in sets for part in subterms(*some))
        letters = sorted({self.kinds.forms[each].stem for each in patterns if _FUNCTION.fullmatch(each)})
        return (DISCRETE, *(f"${letter}$ is a function that is not random" for letter in letters))

    def _total(self, sets: Sequence[Variables]) -> Term:
        return collected(sum(map(self.entropy, sets), ZERO))

    def _families(self) -> Iterator[tuple[Variables, ...]]:
        return (some for count in (2, 3, 4) for some in combinations(self.sets, count))

    def _submodular(self) -> Iterator[Term]:
        """These hold of differential entropy too."""
        for parts in self._families():
            whole, shared = frozenset().union(*parts), parts[0] & parts[1] if len(parts) == 2 else frozenset()
            is_exact = sum(map(len, parts)) == len(whole) + len(shared) and (not shared or shared in self.sets)
            if is_exact and whole in self.sets and whole not in parts:
                yield le(self._total([whole, shared]), self._total(parts))

    def _submodular_in_functions(self) -> Iterator[Term]:
        """With what the parts determine together for their union, and what each determines for their meet."""
        for parts in self._families():
            closed = [self._determined(part) for part in parts]
            if any(a <= b for a, b in permutations(closed, 2)):
                continue
            shared = [some for some in self.sets if len(parts) == 2 and some <= closed[0] & closed[1]]
            whole = self._determined(frozenset().union(*parts))
            lesser = [self._determined(frozenset().union(*rest)) for rest in combinations(parts, len(parts) - 1)]
            for joint in (some for some in self.sets if some <= whole and not any(some <= each for each in lesser)):
                yield from (le(self._total([joint, meet]), self._total(parts)) for meet in shared or [frozenset()])

    def _determined(self, given: Variables) -> Variables:
        """Those variables that are functions of these."""
        every, known = frozenset().union(*self.sets), set(given)
        inner = {part for part in subterms(*every) if _FUNCTION.fullmatch(parts_of(part)[0])}
        while given not in self._closures:
            pivots = _pivots(known)
            applied = (each for each in inner if not any(_less(_summands(a), pivots) for a in _arguments(each)))
            more = {*applied, *(each for each in every if not _less(_summands(each), pivots))} - known
            known |= more
            if not more:
                self._closures[given] = every & known
        return self._closures[given]

    def _independent(self, is_plausible: Callable[[set[Term]], bool], repeated: set[Variables]) -> Iterator[EntropyLaw]:
        """Of variables that have no symbol in common."""
        for parts in self._families():
            symbols = [set().union(*map(_symbols, part)) for part in parts]
            is_apart = all(a.isdisjoint(b) for a, b in combinations(symbols, 2))
            if (
                is_apart
                and frozenset().union(*parts) in {*self.sets} - repeated
                and is_plausible(set().union(*symbols))
            ):
                words = " and ".join(f"${self._name(part)}$" for part in parts) + " are independent"
                yield EntropyLaw(eq(self.entropy(frozenset().union(*parts)), self._total(parts)), words, (words,))
        alone = [term for some in self.sets if len(some) == 1 for term in some]
        for part, whole in permutations(alone, 2):
            for rest in (collected(whole - part), collected(whole + part)):
                is_apart = rest is not ZERO and _symbols(rest).isdisjoint(_symbols(part)) and not _has_sums(rest, part)
                if is_apart and is_plausible(_symbols(whole) | _symbols(part)):
                    words = f"${self._name([part])}$ and ${self._name([rest])}$ are independent"
                    yield EntropyLaw(
                        le(self.entropy(frozenset([part])), self.entropy(frozenset([whole]))), words, (words,)
                    )

    def _name(self, variables: Iterable[Term]) -> str:
        names = sorted(spelling(each, self.spellings) for each in variables)
        return f"({','.join(names)})" if len(names) > 1 else names[0]


def _is_past(past: Term, present: Term, index: Term) -> bool:
    r"""`Y^{i-1}` or `Y_1, \dots, Y_{i-1}`, beside `Y_i`."""
    pattern, arguments = parts_of(present)
    if arguments != [index] or not pattern.endswith("_{□}"):
        return False
    letter, before = pattern.removesuffix("_{□}"), index - 1
    listed = atom(r"□,\dots,□", atom(pattern, ONE), atom(pattern, before))
    return past in (listed, atom(letter + "^{□}", before), atom(pattern + "^{□}", ONE, before), atom(letter) ** before)


def _symbols(term: Term) -> set[Term]:
    """The random variables that it is made of."""
    found = (part for part, _ in atoms_in(term))
    inner = ((part, _arguments(part) if _FUNCTION.fullmatch(parts_of(part)[0]) else []) for part in found)
    return {symbol for part, some in inner for symbol in (set().union(*map(_symbols, some)) if some else {part})}


def _zero(fact: Term) -> Term | None:
    """The difference of the sides of an equation between sums of random variables."""
    equation = fact.body if is_binder(fact, "all") and DIMENSION in fact.domain.free else fact
    if not is_call(equation, "eq"):
        return None
    words = [(word_of(part), weight) for part, weight in weights(*equation.args).items()]
    is_plain = all(len(word) == 1 for word, _ in words)
    return collected(sum((weight * word[0] for word, weight in words), ZERO)) if is_plain else None


def _has_sums(*terms: Term) -> bool:
    """Which may hold any other variable."""
    return any(ASIDE in var.name or "dots" in var.name for term in terms for var in term.free)


def _arguments(applied: Term) -> list[Term]:
    pattern, arguments = parts_of(applied)
    return arguments[pattern.partition("(")[0].count(SLOT) :]


def _summands(term: Term) -> Row:
    found = weights(term)
    is_whole = ONE not in found and all(weight.denominator == 1 for weight in found.values())
    return found if is_whole else {term: Fraction(1)}


def _less(row: Row, pivots: Sequence[tuple[Term, Row]]) -> Row:
    for pivot, other in pivots:
        factor = row.get(pivot, 0) * other[pivot]
        row = {key: left for key in {*row, *other} if (left := row.get(key, 0) - factor * other.get(key, 0))}
    return row


def _pivots(known: Iterable[Term]) -> list[tuple[Term, Row]]:
    """Only by 1 and -1, since in a group `2 X` need not determine `X`."""
    pivots: list[tuple[Term, Row]] = []
    for term in sorted(known, key=lambda each: each.order):
        row = _less(_summands(term), pivots)
        if units := [key for key, weight in row.items() if abs(weight) == 1]:
            pivots.append((min(units, key=lambda each: each.order), row))
    return pivots
