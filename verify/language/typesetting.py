"""Terms as LaTeX, for the report and for pasting into a paper."""

from __future__ import annotations

import re
from collections.abc import Mapping
from fractions import Fraction

from verify.language.analysis import ends
from verify.language.chance import in_expectations
from verify.language.names import GREEK
from verify.language.printing import digits, is_chain, parameters_of, scientific, shorthand, show, spelt
from verify.language.signature import BINDERS, OPERATORS, Level
from verify.language.sorts import is_formula
from verify.language.terms import TRUE, App, Bind, Num, Term, Var, is_call, substitute
from verify.results import Math

_INFINITY = r"\infty"
_SHORT = {"lam": "lambda", "eps": "varepsilon", "epsilon": "varepsilon"}
_OPEN_ENDED = re.compile(r"\{\\(?:sum|prod|i+nt|sup|inf|max|min|lim)(?![a-z])")  # it would take in what follows
_SEPARATORS = {"and": ",", "with": ";", "given": r" \mid ", "from": r" \| "}  # as they are in the name of a phrase
_DECORATED = re.compile(r"(.+?)(hat|bar|tilde|star)?(?:_(.+?)|([0-9]+))?('*)")


def math(term: Term) -> Math:
    return Math(show(term), latex(term), term)


def latex(term: Term) -> str:
    return _set(term)[0]


def latex_as_written(term: Term, spellings: Mapping[str, str]) -> str:
    """With an author's own LaTeX for each variable that has one, by name."""
    respelt = {var: Var(f"{{{spellings[var.name]}}}", var.sort) for var in term.free if var.name in spellings}
    return latex(substitute(term, respelt) if respelt else term)


def latex_name(name: str) -> str:
    """`delta`, `Jhat`, `mstar`, `x_0` and `f_of_x_t_plus_1` as a paper prints them."""
    if name.startswith("{"):  # it is LaTeX already
        return name
    if name.startswith("grad_"):
        return r"\nabla " + latex_name(name.removeprefix("grad_"))
    if (applied := re.fullmatch("(.+?)_of_(.+)", name)) and _letter(applied[1].partition("_")[0]):
        pieces = re.split(f"_({'|'.join(_SEPARATORS)})_", applied[2])
        return f"{latex_name(applied[1])}({''.join(_SEPARATORS.get(piece) or _argument(piece) for piece in pieces)})"
    if (raised := re.fullmatch("([a-zA-Z]+)_to_([a-zA-Z0-9]+)", name)) and _letter(raised[1]):
        return f"{_letter(raised[1])}^{{{_argument(raised[2])}}}"
    parts = _DECORATED.fullmatch(name)
    if not parts or not _letter(parts[1]):
        return _word("mathit", name)
    stem, mark, word, number, primes = parts.groups()
    text = _letter(stem)
    if mark:
        text = rf"{text}^{{\star}}" if mark == "star" else rf"\{mark}{{{text}}}"
    if word and (shifted := re.fullmatch(r"([a-zA-Z])_(plus|minus)_([0-9]+)", word)):
        text += f"_{{{shifted[1]}{'+' if shifted[2] == 'plus' else '-'}{shifted[3]}}}"
    elif low := word or number:
        text += f"_{{{low if low.isdigit() else '*' if low == 'star' else _letter(low) or _word('mathrm', low)}}}"
    return f"{{{text}}}{primes}" if mark == "star" and primes else text + primes


def _argument(words: str) -> str:
    if shifted := re.fullmatch("([a-zA-Z]+)_(plus|minus)_([0-9]+)", words):
        return latex_name(shifted[1]) + ("+" if shifted[2] == "plus" else "-") + shifted[3]
    return words if words.isdigit() else latex_name(words.replace("_prime", "'"))


def _letter(name: str) -> str:
    if name in _SHORT or name in GREEK:
        return "\\" + _SHORT.get(name, name)
    return name if len(name) == 1 and name.isalpha() else r"\ell" if name == "ell" else ""


def _word(font: str, name: str) -> str:
    return f"\\{font}{{" + re.sub(r"[^\w']", "", name).replace("_", r"\_") + "}"


def _bracketed(text: str) -> str:
    return rf"\left({text}\right)"


def _at(level: Level, term: Term) -> str:
    text, own = _set(term)
    return text if own >= level else _bracketed(text)


def _number(value: Fraction) -> tuple[str, Level]:
    if value < 0:
        text, level = _number(-value)
        return "-" + text, min(level, Level.SIGN)
    if short := scientific(value):
        return (f"10^{{{short[1]}}}" if short[0] == "1" else rf"{short[0]} \cdot 10^{{{short[1]}}}"), Level.PRODUCT
    if value.denominator == 1:
        return digits(value.numerator), Level.ATOM
    return rf"\frac{{{digits(value.numerator)}}}{{{digits(value.denominator)}}}", Level.POWER


def _set(term: Term) -> tuple[str, Level]:
    match in_expectations(term):
        case Num(value):
            return _number(value)
        case Var(name):
            text = latex_name(name)
            if _OPEN_ENDED.match(text):
                return text, Level.SUM
            return text, Level.POWER if "^" in text or "'" in text else Level.ATOM
        case Bind() as binder:
            return _binder(binder)
        case App("mul" | "scalar_times", (left, right)):
            first, second = _at(Level.PRODUCT, left), _at(Level.POWER, right)
            is_numeral = second[0].isdigit() or second.startswith(r"\frac")
            joint = r" \cdot " if is_numeral else r"\," if "mathit" in first + second else " "
            return first + joint + second, Level.PRODUCT
        case App("add" | "vector_add", (left, Bind() as right)):  # a last sum needs no brackets
            return f"{_at(Level.SUM, left)} + {latex(right)}", Level.SUM
        case App("chain", links) if is_chain(links):
            relations = [link for link in links if isinstance(link, App)]
            tails = (OPERATORS[link.op].latex.joint + _at(Level.RANGE, link.args[1]) for link in relations)
            return _at(Level.RANGE, links[0].parts[0]) + "".join(tails), Level.RELATION
        case App("index") as indexed:
            return _indexed(indexed), Level.ATOM
        case App("law", args):
            outcomes = (f"{latex(p)} : {latex(x)}" for p, x in zip(args[::2], args[1::2]))
            return r"\operatorname{law}" + _bracketed(r",\; ".join(outcomes)), Level.ATOM
        case App("named", (Var(name), *args)):
            return _word("operatorname", name) + _bracketed(", ".join(map(latex, args))), Level.ATOM
        case App() as application:
            _, spelling, operands = shorthand(application)
            return spelt(spelling, operands, _at)
    raise TypeError(type(term))


def _indexed(term: Term) -> str:
    indices: list[str] = []
    while is_call(term, "index"):
        term, index = term.args
        indices.insert(0, latex(index))
    base = _at(Level.ATOM, term)
    return (f"{{{base}}}" if "_" in base else base) + f"_{{{','.join(indices)}}}"


def _binder(binder: Bind) -> tuple[str, Level]:
    if binder.op == "fun":
        names, value = parameters_of(binder)
        head = ", ".join(map(latex, names))
        return rf"{_bracketed(head) if names[1:] else head} \mapsto {latex(value)}", Level.IF
    name, sign = latex(binder.var), BINDERS[binder.op].latex
    scope = rf"{name} \in {latex(binder.domain)}"
    above, is_fold = "", bool(sign) and not is_formula(binder)
    if binder.op == "integral" and binder.condition is TRUE:
        low, high = (end and latex(end) for end in ends(binder.domain))
        body = _at(Level.PRODUCT, binder.body)
        return rf"\int_{{{low or '-' + _INFINITY}}}^{{{high or _INFINITY}}} {body} \, \mathrm{{d}}{name}", Level.SUM
    match binder.domain:
        case App("onward", (first,)) if binder.op == "series" and binder.condition is TRUE:
            scope, above = f"{name}={latex(first)}", f"^{{{_INFINITY}}}"
        case App("range", (low, high)) if sign in (r"\sum", r"\prod") and binder.condition is TRUE:
            scope, above = f"{name}={latex(low)}", f"^{{{latex(high)}}}"
        case App("range", (low, high)) if is_fold:
            scope = rf"{name} = {latex(low)}, \dots, {latex(high)}"
    if binder.condition is not TRUE:
        scope += rf",\, {latex(binder.condition)}"
    if is_fold:
        body = _at(Level.PRODUCT if sign == r"\sum" else Level.POWER, binder.body)
        return f"{sign}_{{{scope}}}{above} {body}", Level.SUM
    if sign:
        return rf"{sign} {scope}:\; {latex(binder.body)}", Level.IF
    if binder.op == "set":
        return rf"\left\{{{latex(binder.body)} : {scope}\right\}}", Level.ATOM
    return f"{_bracketed(latex(binder.body))}_{{{scope}}}", Level.POWER
