"""What the API is given, as a `Claim`. SymPy expressions are written in the claim language, and read as text."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from textwrap import dedent
from typing import TYPE_CHECKING, TypeAlias

from verify.language.claims import Claim
from verify.language.errors import InputError, quoted
from verify.language.functions import exp
from verify.language.names import plain_name
from verify.language.printing import show
from verify.language.terms import TRUE, App, Term, Var, names_in, substitute, subterms
from verify.output.refusals import refusal

if TYPE_CHECKING:
    import sympy

Formula: TypeAlias = "str | sympy.Basic"
Formulas: TypeAlias = "Formula | Iterable[Formula]"
Lines: TypeAlias = "str | Iterable[str]"

_WHOLE_CLAIM = re.compile(r"^\s*(claim|fact)[^\S\n]+\w", re.MULTILINE)
_NAME = re.compile(r"[^\W\d][\w']*")
_LATEX = re.compile(r"[\\{^|]")
_SIGNS = str.maketrans({"+": " plus ", "-": " minus ", "*": " star ", "'": " prime "})


def as_claim(given: Claim | Formula, assume: Formulas, let: Lines) -> Claim:
    from verify.language.reading import read_expression

    hypotheses, declarations = listed(assume), listed(let)
    if isinstance(given, Claim) or (isinstance(given, str) and _WHOLE_CLAIM.search(given)):
        if hypotheses or declarations:
            raise refusal("`assume` and `let` go with a formula", "A whole claim has its own `assume` and `let` lines.")
        return given if isinstance(given, Claim) else _last_claim(dedent(given))
    writer = _Writer([given, *hypotheses], declarations)
    claim = read_expression(writer.text(given), [*writer.assumed(), *map(writer.text, hypotheses)], writer.declared())
    if isinstance(given, str):
        return claim
    return replace(claim, warnings=(*claim.warnings, *((claim.place, text) for text in _doubts(given, hypotheses))))


def symbols_in(*formulas: object) -> frozenset[sympy.Symbol]:
    """Text has none. An `IndexedBase` counts by its label."""
    free = (symbol for formula in formulas for symbol in getattr(formula, "free_symbols", ()))
    return frozenset(symbol for symbol in free if symbol.is_Symbol and not symbol.is_Indexed)


def _doubts(formula: sympy.Basic, hypotheses: list[Formula]) -> Iterator[str]:
    """Where the claim may not be the formula that the user wrote."""
    import sympy

    if formula.is_Atom and not formula.free_symbols:
        yield (
            f"SymPy had already evaluated the formula to {formula}, rounding any float in it; "
            "pass evaluate=False, or text, to have it checked"
        )
    limits = {limit for part in formula.atoms(sympy.Sum, sympy.Product) for limit in part.limits}
    for index, low, high in sympy.ordered(limits):
        length = high - low + 1
        if not hypotheses and length.free_symbols <= formula.free_symbols and not length.is_nonnegative:
            yield f"where {length} < 0, the range of {index} is empty, while SymPy would run it backwards"


def derivation_claim(
    unknown: Formula, kind: str, target: Formula, where: Formulas, assume: Formulas, let: Lines
) -> tuple[Claim, dict[str, sympy.Symbol]]:
    """A claim that only derives the unknown, and the user's symbols by name."""
    sides, hypotheses = listed(where), listed(assume)
    writer = _Writer([unknown, target, *sides, *hypotheses], listed(let))
    name = plain_name(writer.text(unknown).strip())
    if kind in ("least", "greatest"):
        parts = [*writer.assumed(about=name), *map(writer.text, [*sides, target])]
        derive = f"{kind} {name} such that {_conjunction(parts)}"
    else:
        side = _conjunction([*writer.assumed(about=name), *map(writer.text, sides)])
        derive = f"{name} {kind} ({writer.text(target)})" + (f" where {side}" if side else "")
    lines = [
        *(f"let {declaration}" for declaration in writer.declared()),
        *(f"assume {text}" for text in [*writer.assumed(but=name), *map(writer.text, hypotheses)]),
        f"derive {derive}",
    ]
    return _claim_of(lines), writer.symbols


def _conjunction(texts: list[str]) -> str:
    return texts[0] if len(texts) == 1 else " and ".join(f"({text})" for text in texts)


def _claim_of(lines: list[str]) -> Claim:
    """A claim that shows nothing."""
    from verify.language.reading import on_one_line

    return _last_claim("\n  ".join(["claim closed_form", *map(on_one_line, lines), "show True"]))


def _last_claim(text: str) -> Claim:
    """Those before it serve as its lemmas."""
    from verify.language.reading import read_text

    return read_text(text).claims[-1]


def listed(given: object) -> list:
    if isinstance(given, Mapping):
        raise refusal("formulas and declarations come in a list, not in a dictionary")
    return list(given) if isinstance(given, Iterable) and not isinstance(given, str) else [given]


class _Writer:
    """Writes formulas as text, and declares the symbols of those that are SymPy's."""

    def __init__(self, formulas: list[Formula], let: list[str]) -> None:
        self._let = let
        self._terms: dict[object, Term] = {}
        self._assumed: list[Term] = []
        self.symbols: dict[str, sympy.Symbol] = {}
        if expressions := [formula for formula in formulas if not isinstance(formula, str)]:
            self._translate(expressions)
            if len(expressions) < len(formulas) and any(self._terms[each] is TRUE for each in expressions):
                message = "SymPy had already evaluated a formula to True, so the text beside it cannot see it"
                raise refusal(message, "Give that formula as text too, or pass evaluate=False.")

    def _translate(self, expressions: list[sympy.Basic]) -> None:
        import sympy

        from verify.symbolic import Untranslatable, assumptions, from_sympy

        for expression in expressions:
            if isinstance(expression, bool):
                raise refusal(f"the formula is Python's {expression}", "In SymPy, write `Eq` and `Ne`, not == and !=.")
            if not isinstance(expression, sympy.Basic):
                raise refusal(f"a formula is text or a SymPy expression, not {type(expression).__name__}")
        for symbol in sympy.ordered(symbols_in(*expressions)):
            name = name_of(symbol.name)
            if (other := self.symbols.setdefault(name, symbol)) != symbol:
                both = f"{sympy.srepr(other)} and {sympy.srepr(symbol)}"
                message = f"two different SymPy symbols, {both}, are both named {name}"
                raise refusal(message, "Use one of them throughout, or rename one.")
        known = self._variables()
        try:
            terms = [from_sympy(expression, known) for expression in expressions]
            self._assumed = assumptions(*expressions, known=known)
        except Untranslatable as error:
            raise refusal(str(error)) from None
        self._terms = dict(zip(expressions, _with_constants_told_apart(terms)))

    def _variables(self) -> dict[str, Term]:
        """What each symbol stands for under the declarations, by its name in SymPy."""
        definitions = [f"define _symbol{number} = {name}" for number, name in enumerate(self.symbols)]
        claim = _claim_of([*(f"let {declaration}" for declaration in self.declared()), *definitions])
        return {symbol.name: body for symbol, (_, body) in zip(self.symbols.values(), claim.definitions, strict=True)}

    def text(self, formula: Formula) -> str:
        return formula if isinstance(formula, str) else show(self._terms[formula])

    def assumed(self, about: str | None = None, but: str | None = None) -> list[str]:
        named = ((fact, {var.name for var in fact.free}) for fact in self._assumed)
        return [show(fact) for fact, names in named if but not in names and about in (None, *names)]

    def declared(self) -> list[str]:
        """Each symbol is declared, so that `e` stays a variable."""
        by_user = {plain_name(name.strip()) for line in self._let for name in line.partition(":")[0].split(",")}
        others = {name: symbol for name, symbol in self.symbols.items() if name not in by_user}
        return [f"{name}: {'int' if symbol.is_integer else 'real'}" for name, symbol in others.items()] + self._let


def name_of(written: str) -> str:
    """A symbol's name in the claim language. One in LaTeX gets the name that it has in a formula between `$` signs."""
    if _NAME.fullmatch(name := plain_name(written)):
        return name
    if not _LATEX.search(written):
        raise refusal(f"the name of the symbol {quoted(written)} is neither a word nor LaTeX", "Rename the symbol.")
    with suppress(InputError):
        (_, read), *_ = _claim_of([f"define _symbol = ${written.strip('$')}$"]).definitions
        if isinstance(read, Var):
            return read.name
    # The prefix keeps a name such as `\|w\|` apart from the `w` of a hypothesis in text.
    return "_".join(["symbol", *re.findall(r"[^\W_]+", name.translate(_SIGNS))])


def _with_constants_told_apart(terms: list[Term]) -> list[Term]:
    """In text, a variable named `e` or `pi` hides the constant."""
    names = {var.name for var in names_in(*terms)}
    if "pi" in names and App("pi") in subterms(*terms):
        raise refusal("the formula has both the constant pi and a symbol named pi", "Rename the symbol.")
    return [substitute(term, {App("e"): exp(1)}) for term in terms] if "e" in names else terms
