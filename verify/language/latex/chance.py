"""What papers say of random terms: `X \\sim \\mathcal{N}(0, 1)`, `X \\perp Y` and `X \\in \\mathcal{F}_t`."""

from __future__ import annotations

from collections.abc import Sequence

from verify.language.distributions import DISTRIBUTIONS
from verify.language.latex import arrays, symbols, trees
from verify.language.latex.context import FormulaContext
from verify.language.latex.doubts import doubt, two_ways
from verify.language.latex.items import Item, has, is_bracket, kinds, span_of, split, values
from verify.language.latex.notation import RELATIONS, SCRIPTS
from verify.language.latex.trees import citing, tree
from verify.language.source import Node
from verify.language.syntax import subtrees

_ABBREVIATIONS = {
    "normal": "n ncal gaussian",
    "uniform": "u ucal unif",
    "exponential": "exp",
    "laplace": "lap",
    "bernoulli": "ber bern",
    "rademacher": "rad",
    "binomial": "bin binom",
    "poisson": "poi pois",
    "geometric": "geo geom",
}
_LAWS = {word: name for name in DISTRIBUTIONS for word in (name, *_ABBREVIATIONS.get(name, "").split())}
_SCALES = ("theta", "beta", "mu")  # letters by which an exponential law's parameter is often its mean
_PREDICATES = ("known", "independent", "subgaussian")


def relation(items: Sequence[Item], context: FormulaContext) -> Node | None:
    """None unless the items are one of these, in a claim that declares what is random."""
    sides, signs = split(items, (r"\sim", r"\perp", *RELATIONS))
    if not any(_is_random(name, context) for name in _names(items, context)) or not (sides[0] and sides[-1]):
        return None
    match kinds(signs):
        case []:
            node = _predicate(items, context)
        case ["in"] if _is_a_time(sides[1], context):
            node = context.call("known", signs[0], *(context.read(side, signs[0]) for side in sides))
        case [r"\perp"] | [r"\perp", r"\perp"] if not any(sides[1:-1]):
            node = _independence(sides[0], signs, sides[-1], context)
        case [r"\sim"]:
            law = _law(sides[1], signs[0], context)
            node = tree("follows", context.read(sides[0], signs[0]), law)
        case _:
            return None
    return node and citing(node, *signs)._replace(span=span_of(items))


def _names(items: Sequence[Item], context: FormulaContext) -> list[str]:
    """With those that a definition stands for."""
    written = [*symbols.letters(items), *symbols.decorated_names(items)]
    meanings = filter(None, map(context.meaning, written))
    return [*written, *(name for meaning in meanings for name in meaning.depends)]


def _is_random(name: str, context: FormulaContext) -> bool:
    meaning = context.meaning(name)
    return bool(meaning and meaning.is_random)


def _predicate(items: Sequence[Item], context: FormulaContext) -> Node | None:
    name = symbols.name_of(items[:-1])
    if name not in _PREDICATES or not is_bracket(items, ["()"]) or context.meaning(name):
        return None
    return citing(context.call(name, items[-1], *context.listed(items[-1])), *items[:-1])


def _is_a_time(items: Sequence[Item], context: FormulaContext) -> bool:
    rest = list(reversed(items))
    symbol = symbols.take_symbol(rest) if symbols.is_lettering(items[0]) else None
    return bool(symbol and symbol.below and not rest and symbol.stem in context.vocabulary.filtrations)


def _independence(left: list[Item], signs: list[Item], right: list[Item], context: FormulaContext) -> Node:
    if has([*left, *right], (",", r"\mid")):
        remedy = "Put what belongs together in brackets. Conditional independence cannot be stated."
        raise doubt("extent", signs, f"{signs[0].quoted} is understood only between two terms", remedy)
    pair = [context.read(side, signs[0]) for side in (left, right)]
    has_time = any(_is_a_time(side, context) for side in (left, right))
    if len(signs) == 1 and not has_time and all(_may_be_a_vector(side, context) for side in pair):
        remedy = "Write `\\perp\\!\\!\\!\\perp`, or that the inner product is 0."
        raise two_ways("convention", signs, "as independence", "as a right angle", remedy)
    return context.call("independent", signs[0], *pair)


def _may_be_a_vector(side: Node, context: FormulaContext) -> bool:
    """`axes` does not know what every function returns."""
    is_opaque = any(part.kind in ("call", "list") for part in subtrees(side))
    return bool(arrays.axes(side, context) or (context.vocabulary.sizes and is_opaque))


def _law(items: list[Item], sign: Item, context: FormulaContext) -> Node:
    bracket = items[-1] if is_bracket(items, ("()", "[]")) else None
    head = items[:-1] if bracket else items
    word = "" if has(head, SCRIPTS) else symbols.name_of(head) or "".join(values(head))
    name = _LAWS.get(word.lower())
    if not name or word in ("n", "u") or context.meaning(word):
        remedy = f"The laws are {', '.join(DISTRIBUTIONS)}, as in `\\operatorname{{laplace}}(0, b)`."
        raise doubt("unknown", [sign, *items], f"what follows {sign.quoted} is not a named law", remedy)
    parameters = context.listed(bracket) if bracket and bracket.parts else []
    remedy = f"Write `\\operatorname{{{name}}}` for the first."
    if word != name == "geometric":
        raise two_ways("convention", items, "as counting from 1", "as counting from 0", remedy)
    if word != name == "exponential" and any(_grows_with(each, _SCALES) for each in parameters):
        raise two_ways("convention", items, "with that rate", "with that mean", remedy)
    if word != name == "normal" and any(_grows_with(each, ("sigma",)) for each in parameters[1:]):
        raise two_ways("convention", items, "with that variance", "with that standard deviation", remedy)
    if word != name == "laplace" and len(parameters) == 1:
        parameters.insert(0, trees.number(0, span_of(items)))
    law = tree("call", trees.name(name, sign.span), *parameters)
    return citing(law, *head, *([bracket.shell, *split(bracket.parts, [","])[1]] if bracket else []))


def _grows_with(parameter: Node, letters: Sequence[str]) -> bool:
    """Whether it is in proportion to one of these, as `sigma_i` and `2*sigma/n` are, and `sigma^2` is not."""
    parts = parameter.parts
    match parameter.kind:
        case "NAME":
            return parameter.value.partition("_")[0] in letters
        case "group" | "index":
            return _grows_with(parts[0], letters)
        case "product":
            above = (factor for sign, factor in zip(parts[1::2], parts[2::2]) if sign.value != "/")
            return any(_grows_with(factor, letters) for factor in (parts[0], *above))
    return False
