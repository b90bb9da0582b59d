"""The kernel's terms as the author of a claim would write them.

SymPy does the algebra, on symbols that stand for sums, means and elements. It may be careless of signs and domains,
since whatever comes out is checked again.
"""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterable, Iterator
from contextlib import suppress
from functools import cache

import sympy
from sympy import Expr

from verify.budget import spend
from verify.kernel.algebra import standard_var
from verify.kernel.lowering import plain
from verify.language.abbreviations import abbreviated
from verify.language.chance import throughout
from verify.language.claims import Claim
from verify.language.logic import body_at, comparison, le, negate
from verify.language.printing import show
from verify.language.sorts import is_formula, is_number, is_random
from verify.language.terms import (
    TRUE,
    ZERO,
    App,
    Bind,
    Num,
    Term,
    Unsupported,
    Var,
    app,
    fresh,
    is_binder,
    is_call,
    names_in,
    rebuild,
    substitute,
    subterms,
)
from verify.language.unfolding import is_shorthand
from verify.symbolic import Untranslatable, from_sympy, to_sympy

_ALGEBRAIC = ("add", "sub", "mul", "div", "neg", "pow", "sqrt", "exp", "log", "abs", "sin", "cos", "pi", "e")
MIRRORED = {"lt": "gt", "le": "ge", "gt": "lt", "ge": "le", "eq": "eq", "ne": "ne"}
_MOST_OPERATIONS = 70  # in what is factored
_KEY_TICKS, _FORM_TICKS = 1500, 8000  # about what SymPy takes
_HIGHEST_POWER = 8  # that is multiplied out


class Notation:
    def __init__(self, claim: Claim) -> None:
        self.claim = claim
        self.written = list(subterms(claim.conclusion.formula, *claim.problem.hypotheses))
        self.bound = [part.var for part in self.written if is_binder(part, "sum", "prod")]
        self.holds: Callable[[Term], bool] = lambda _: False  # under the claim's hypotheses
        self._variables = {var.name: var for var in claim.variables}
        self._symbols: dict[Hashable, sympy.Symbol] = {}
        self._meanings: dict[str, Term] = {}
        self._spelt: dict[Hashable, Term] = {}
        self._shorthands: dict[Term, Term] = {}
        self.key, self.tidy, self.expr = cache(self._key), cache(self._tidy), cache(self._expr)
        for part in filter(is_shorthand, self.written):
            with suppress(Unsupported):
                self._shorthands[plain(part)] = part
        self.learn(*self.written)

    def learn(self, *terms: Term) -> None:
        """From now on, whatever equals a part of these is spelt as it is there."""
        for part in sorted(subterms(*terms), key=lambda part: part.order):
            if part.parts and part.free and (is_number(part) or comparison(part) or is_binder(part, "all", "any")):
                key = self.key(part)
                self._spelt.setdefault(key, part)
                if isinstance(key, sympy.Symbol) and not is_call(part, *_ALGEBRAIC):
                    self._meanings[key.name] = self._spelt[key]

    def lifted(self, term: Term) -> Term:
        """A term of the kernel's in the claim language, not yet tidied."""
        term = throughout(substitute(term, self._shorthands))
        term = substitute(term, {var: self._variables[var.name] for var in term.free if var.name in self._variables})
        return self._without_conventions(term)

    def _without_conventions(self, term: Term) -> Term:
        """In the kernel a root or a logarithm is that of the absolute value, and normal forms say so."""
        term = rebuild(term, self._without_conventions)
        match term:
            case App("sqrt" | "log" | "pow" as op, (base, *rest)) if not rest or not _is_whole(rest[0]):
                bars = (part for part in subterms(base) if is_call(part, "abs") and part not in self.written)
                return App(op, (substitute(base, {part: part.args[0] for part in bars}), *rest))
            case Bind(op, var, domain, condition) if var.name not in {each.name for each in names_in(*self.written)}:
                new = self.index_for(domain, var, [*term.free, *names_in(term.body, condition)])
                return Bind(op, new, domain, substitute(condition, {var: new}), body_at(term, new))
        return term

    def index_for(self, domain: Term, like: Var, taken: Iterable[Var]) -> Var:
        """The letter that the author lets run over this domain, or else another that is free."""
        binders = [part for part in self.written if isinstance(part, Bind) and part.var.sort == like.sort]
        names = [part.var.name for part in sorted(binders, key=lambda part: part.domain is not domain)]
        used = {*(var.name for var in taken), *self._variables, *(head for head, _ in self.claim.definitions)}
        used = {name.partition("[")[0].partition("(")[0] for name in used}
        letters = "ijklmst" if like.sort.kind == "int" else "uvwstz"
        name = next((name for name in (*names, *letters) if name not in used), None)
        return Var(name, like.sort) if name else fresh(Var(letters[0], like.sort), map(Var, used))

    def length(self, term: Term) -> int:
        return len(show(abbreviated(term, self.claim.definitions)).replace(" ", ""))

    # To SymPy

    def _key(self, term: Term) -> Hashable:
        """The same for most spellings of a term. That of a number is its expansion, with sums and means opened."""
        spend(_KEY_TICKS)
        if is_number(term):
            return expanded(self.expr(term, True))
        match comparison(term):
            case "eq" | "ne" as op, a, b:
                return op, frozenset([self.gap(a, b), self.gap(b, a)])
            case op, a, b:
                return op, self.gap(a, b)
        return self._shape(term)

    def expansion(self, term: Term) -> Expr:
        return self.key(term)

    def gap(self, small: Term, large: Term) -> Expr:
        return self.expansion(large) - self.expansion(small)

    def _shape(self, term: Term) -> Hashable:
        if isinstance(term, Bind):
            var = standard_var(term)
            return term.op, *(self.key(substitute(part, {term.var: var})) for part in term.parts)
        return (term.op, *map(self.key, term.args)) if isinstance(term, App) else term

    def _expr(self, term: Term, opened: bool = False) -> Expr:
        atoms = {atom: self._opened(atom) if opened else self._symbol(atom) for atom in _atoms(term)}
        return _with_powers(to_sympy(term, atoms))

    def _symbol(self, atom: Term) -> Expr:
        match atom:
            case App("if", (test, then, _)) if test is TRUE:
                return self.expr(then)
            case App("if", (App("in") as test, _, otherwise)) if self.holds(negate(test)):
                return self.expr(otherwise)
            case App("E", (App("if", (event, Num(1), Num(0))),)):
                return self._symbol(app("P", event))
            case Bind("sum" | "prod" as op, _, App("range", (low, high))) if self.gap(low, high) == -1:
                return sympy.Integer(op == "prod")
            case Bind("sum", _, App("range", (low, high)), App("true"), Num(1)) if self.holds(le(low, high + 1)):
                return self.gap(low, high) + 1
        key = self._shape(atom)
        if key not in self._symbols:
            name = f"{'~' if atom.parts else ''}{show(atom)}#{len(self._symbols)}"  # SymPy orders terms by name
            self._symbols[key] = sympy.Symbol(name, real=True)
            self._meanings[name] = atom
        return self._symbols[key]

    def _opened(self, atom: Term) -> Expr:
        """By linearity, and with the chance of an event in terms of its complement, if the author writes that."""
        match atom:
            case App("P", (App("not", (event,)),)) | App("if", (App("not", (event,)), Num(1), Num(0))):
                return 1 - self._opened(App(atom.op, (event, *atom.args[1:])))
            case App("P", (event,)) | App("if", (event, Num(1), Num(0))) if self._is_complement(event):
                return 1 - self._symbol(App(atom.op, (_negation(event), *atom.args[1:])))
            case App("E", (body,)):
                parts = self._separated(body, is_random)
                return sympy.Add(*(c * self._mean_of(part) for part, c in parts.items()))
            case Bind("sum", var, domain, condition, body) if self._symbol(atom) != 0:
                parts = self._separated(body, lambda part: var in part.free)
                total = self._telescoped(atom, parts)
                for part, c in parts.items():
                    if part == 1 and condition is TRUE and is_call(domain, "range"):
                        total += c * (self.gap(*domain.args) + 1)
                    else:
                        total += c * self._symbol(Bind("sum", var, domain, condition, self.term(part)))
                return total
        return self._symbol(atom)

    def _is_complement(self, event: Term) -> bool:
        return self.key(event) not in self._spelt and self.key(_negation(event)) in self._spelt

    def _mean_of(self, part: Expr) -> Expr:
        return part if part == 1 else self._symbol(app("E", self.term(part)))

    def _separated(self, body: Term, varies: Callable[[Term], bool]) -> dict[Expr, Expr]:
        """The coefficient of each varying product."""
        whole, parts = self.expansion(body), dict[Expr, Expr]()
        moving = [symbol for symbol in whole.free_symbols if varies(self._meanings[symbol.name])]
        for term in sympy.Add.make_args(whole):
            c, part = term.as_independent(*moving, as_Add=False) if moving else (term, sympy.S.One)
            parts[part] = parts.get(part, 0) + c
        return parts

    def _telescoped(self, total: Bind, parts: dict[Expr, Expr]) -> Expr:
        """What is left of the parts that cancel their own successors. They are taken out of `parts`."""
        ends = sympy.S.Zero
        if total.condition is TRUE and is_call(total.domain, "range"):
            low, high = total.domain.args
            for part in list(parts):
                at = lambda value: self.expansion(substitute(self.term(part), {total.var: value}))  # noqa: B023, E731
                if part in parts and (later := at(total.var + 1)) != part and parts.get(later) == -parts[part]:
                    ends += parts.pop(later) * (at(high + 1) - at(low))
                    del parts[part]
        return ends

    # And back

    def term(self, expr: Expr) -> Term:
        return from_sympy(expr, self._meanings)

    def _tidy(self, term: Term) -> Term:
        if is_number(term) and term.parts:
            with suppress(Untranslatable):
                if self._is_spelt(term):
                    return self._spelt[self.key(term)]
                if is_call(term, "E") and self.length(opened := self.term(self.expansion(term))) < self.length(term):
                    return self.tidy(opened) if not is_call(opened, "E") else opened
                return self.shortest(self.expr(term))
            return term
        if is_call(term, "not") and is_call(opposite := negate(term.args[0]), *MIRRORED):
            return self.tidy(opposite)
        if not (sides := comparison(term)):
            return rebuild(term, self.tidy)
        if self.key(term) in self._spelt:
            return self._spelt[self.key(term)]
        op, small, large = sides
        if ZERO in (small, large):
            small, large = self.sides(self.gap(small, large))
        small, large = self.tidy(small), self.tidy(large)
        is_backwards = _subject(large) > _subject(small)
        return app(MIRRORED[op], large, small) if is_backwards else app(op, small, large)

    def _is_spelt(self, term: Term) -> bool:
        spelt = self._spelt.get(self.key(term))
        return spelt is not None and self.length(spelt) <= 1.5 * self.length(term) + 4

    def gathered(self, whole: Term) -> Term:
        """A sum or a mean, with its constant terms and factors outside it if that is no longer."""
        if self.key(whole) in self._spelt:
            return self._spelt[self.key(whole)]
        opened = self.shortest(self.expansion(whole))
        return opened if self.length(opened) <= 1.6 * self.length(whole) + 4 else self.tidy(whole)

    def shortest(self, expr: Expr) -> Term:
        spend(_FORM_TICKS)
        forms = [expr, expanded(expr)]
        if sympy.count_ops(expr) < _MOST_OPERATIONS and not expr.is_Atom:
            with suppress(sympy.PolynomialError):
                forms += [sympy.factor_terms(forms[1]), sympy.factor(expr)]
        if len(forms[1].atoms(sympy.log)) > 1:
            forms.append(_with_one_logarithm(forms[1]))
        if (regrouped := self._regrouped(forms[1])) is not None:
            return min(regrouped, *(self.spelt(sympy.powsimp(form, combine="exp")) for form in forms), key=self.length)
        merged = (sympy.powsimp(form, combine="exp") for form in forms)
        return min((self.spelt(form) for form in dict.fromkeys(merged)), key=self.length)

    def _regrouped(self, total: Expr) -> Term | None:
        """As a multiple of a long term that the author wrote, and the rest."""
        own = total.as_coefficients_dict()
        for key, part in sorted(self._spelt.items(), key=lambda pair: -pair[1].size) if len(own) > 3 else ():
            if isinstance(key, sympy.Add) and 2 < len(key.args) < len(own):
                ratios = {own.get(product, 0) / c for product, c in key.as_coefficients_dict().items() if product != 1}
                if len(ratios) == 1 and (c := ratios.pop()):
                    scaled = part if abs(c) == 1 else self.term(abs(c)) * part
                    rest = expanded(total - c * key)
                    if c < 0:
                        return self.shortest(rest) - scaled
                    less, more = self.shortest(-rest), self.shortest(rest)
                    return (
                        scaled - less
                        if show(more).startswith("-") or self.length(less) < self.length(more)
                        else scaled + more
                    )
        return None

    def spelt(self, expr: Expr) -> Term:
        """In just this form, but for the parts that the author has written."""

        def restored(term: Term) -> Term:
            if term.parts and self._is_spelt(term):
                return self._spelt[self.key(term)]
            return rebuild(term, restored if is_call(term, *_ALGEBRAIC) else self.tidy)

        return restored(self.term(self._upright(expr)))

    def _upright(self, expr: Expr) -> Expr:
        """`R/(1 - g)` for `-R/(g - 1)`, where g is less than 1."""

        def turned(product: Expr) -> Expr:
            sign, factors = 1, []
            for factor in sympy.Mul.make_args(product):
                base, exponent = factor.as_base_exp()
                is_difference = base.is_Add and any(term.could_extract_minus_sign() for term in base.args)
                if is_difference and exponent.is_odd and self.holds(le(self.term(base), 0)):
                    sign, factor = -sign, (-base) ** exponent
                factors.append(factor)
            return sympy.Mul(sign, *factors) if sign > 0 or len(factors) > 1 else product

        return expr.replace(lambda node: node.is_Mul, turned)

    def sides(self, gap: Expr) -> tuple[Term, Term]:
        """`0 <= gap` with no minus signs."""
        small, large = by_sign(gap)
        return self.shortest(small), self.shortest(large)

    def coefficient(self, gap: Expr, part: Term) -> Expr | None:
        """The c for which `gap - c*part` has no term of the part."""
        own = [term.as_coeff_Mul() for term in sympy.Add.make_args(self.expansion(part)) if not term.is_number]
        if not own:
            return None
        scale, lead = max(own, key=lambda pair: sympy.count_ops(pair[1]))
        for c in dict.fromkeys([gap.as_coefficients_dict().get(lead, 0) / scale, gap.coeff(lead) / scale]):
            rest = expanded(gap - c * self.expansion(part))
            is_gone = all(product not in rest.as_coefficients_dict() for _, product in own)
            if c != 0 and is_gone and not c.has(lead) and (len(own) > 1 or not rest.has(lead)):
                return c
        return None

    def comparing(self, op: str, gap: Expr, subjects: Iterable[Term]) -> Term:
        """`0 op gap`, with the first of the subjects that it bounds by itself on the left."""
        for part in subjects:
            if (c := self.coefficient(gap, part)) is not None and not c.is_Add:
                sign, rest = -1 if c.could_extract_minus_sign() else 1, expanded(gap - c * self.expansion(part))
                scale = abs(c) if c.is_Rational else sympy.S.One
                left = part if c.is_Rational else self.shortest(sign * c) * part
                return app(MIRRORED[op] if sign > 0 else op, left, self.shortest(-sign * rest / scale))
        small, large = self.sides(gap)
        return app(op, small, large) if small.free else app(MIRRORED[op], large, small)


def expanded(expr: Expr) -> Expr:
    """Multiplied out, with each denominator left in factors so that like terms stay alike."""
    if any(power.exp.is_Rational and abs(power.exp) > _HIGHEST_POWER for power in expr.atoms(sympy.Pow)):
        return expr
    inverses = {power: power.base for power in expr.atoms(sympy.Pow) if power.base.is_Add and power.exp.is_negative}
    blanks = {base: sympy.Dummy(real=True) for base in inverses.values()}
    hidden = expr.xreplace({power: blanks[base] ** power.exp for power, base in inverses.items()})
    whole = sympy.expand(sympy.expand_log(hidden, force=True))
    return whole.xreplace({blank: sympy.expand(base) for base, blank in blanks.items()})


def by_sign(gap: Expr) -> tuple[Expr, Expr]:
    """What is subtracted, and what is added."""
    negative = sympy.Add(*(term for term in sympy.Add.make_args(gap) if term.as_coeff_Mul()[0] < 0))
    return -negative, gap - negative


def outer_terms(term: Term) -> Iterator[Term]:
    """A number and those that it is computed from, the largest first. Sums and means are not entered."""
    found, pending = [], [term]
    while pending:
        found.append(part := pending.pop())
        if is_call(part, *_ALGEBRAIC) or is_formula(part) and not isinstance(part, Bind):
            pending += reversed(part.parts)
    return iter(sorted((part for part in dict.fromkeys(found) if is_number(part) and part.free), key=lambda t: -t.size))


def _atoms(term: Term) -> Iterator[Term]:
    if is_call(term, *_ALGEBRAIC):
        for part in term.args:
            yield from _atoms(part)
    elif not isinstance(term, Num):
        yield term


def _negation(event: Term) -> Term:
    if is_binder(event, "all", "any"):
        return Bind(
            "any" if event.op == "all" else "all", event.var, event.domain, event.condition, _negation(event.body)
        )
    return negate(event)


def _is_whole(term: Term) -> bool:
    return isinstance(term, Num) and term.value.denominator == 1


def _subject(term: Term) -> tuple[bool, bool, bool]:
    """How much a side of a comparison belongs on the left."""
    is_element = any(is_call(part, "index") or is_binder(part, "sum") for part in subterms(term))
    return is_random(term), is_element, bool(term.free)


def _with_powers(expr: Expr) -> Expr:
    """`x^a` for `exp(a*log(x))`, and `1/sqrt(x)` for `sqrt(1/x)`."""

    def power(exponent: Expr) -> Expr:
        logs = [factor for factor in sympy.Mul.make_args(exponent) if isinstance(factor, sympy.log)]
        return logs[0].args[0] ** (exponent / logs[0]) if len(logs) == 1 else sympy.exp(exponent)

    expr = expr.replace(lambda node: node.is_Pow and node.base == 0, lambda _: sympy.S.Zero)
    expr = expr.replace(sympy.exp, lambda exponent: sympy.Mul(*map(power, sympy.Add.make_args(exponent))))
    return expr.replace(
        lambda node: node.is_Pow and node.base.is_Pow and node.base.exp == -1, lambda node: node.base.base**-node.exp
    )


def _with_one_logarithm(expr: Expr) -> Expr:
    """Logarithms with one coefficient, but for its sign, as that of a quotient."""
    arguments: dict[Expr, Expr] = {}
    rest = sympy.S.Zero
    for term, c in sympy.collect(expr, sorted(expr.atoms(sympy.log), key=str), evaluate=False).items():
        if isinstance(term, sympy.log):
            sign = -1 if -c in arguments else 1
            arguments[sign * c] = arguments.get(sign * c, 1) * term.args[0] ** sign
        else:
            rest += c * term
    return rest + sympy.Add(*(c * sympy.log(argument) for c, argument in arguments.items()))
