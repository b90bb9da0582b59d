"""The little arithmetic that reading needs: literals, lengths of ranges, and sizes of powers."""

from __future__ import annotations

import operator
from decimal import Decimal
from fractions import Fraction
from functools import lru_cache

from verify.language import limits
from verify.language.source import Node
from verify.language.terms import ONE, ZERO, App, Num, Term

_BITS = limits.DIGITS * 10 // 3
_ARITHMETIC = {"add": operator.add, "sub": operator.sub, "mul": operator.mul, "div": operator.truediv}


def literal(node: Node) -> Num:
    digits, _, exponent = node.value.lower().partition("e")
    if len(exponent) > 9 or len(digits) + abs(int(exponent or 0)) > limits.DIGITS:
        raise node.error(f"this number has more than {limits.DIGITS:,} digits", "Write it as a power, or name it.")
    return Num(Fraction(Decimal(node.value)))


@lru_cache(maxsize=1 << 12)
def constant(term: Term) -> Fraction | None:
    """The value of plain arithmetic on literals. Raises OverflowError if it has too many digits."""
    match term:
        case Num(value):
            return value
        case App("neg", (arg,)):
            inner = constant(arg)
            return None if inner is None else -inner
        case App("add" | "sub" | "mul" | "div" | "pow" as op, (left, right)) if not term.free:
            a, b = constant(left), constant(right)
            if a is None or b is None or (op == "div" and b == 0):
                return None
            if op == "pow" and (b.denominator != 1 or (a == 0 and b < 0)):
                return None
            if (_bits(a) * abs(b) if op == "pow" else _bits(a) + _bits(b)) > _BITS:
                raise OverflowError
            return a ** int(b) if op == "pow" else _ARITHMETIC[op](a, b)
    return None


def small_constant(term: Term) -> Fraction | None:
    try:
        return constant(term)
    except OverflowError:
        return None


def _bits(value: Fraction) -> int:
    return max(abs(value.numerator), value.denominator).bit_length() - 1


def weights(term: Term, subtracted: Term = ZERO) -> dict[Term, Fraction]:
    """`term - subtracted` as a combination of other terms, with `ONE` for the constant."""
    total: dict[Term, Fraction] = {}
    pending = [(subtracted, Fraction(-1)), (term, Fraction(1))]
    while pending:
        part, weight = pending.pop()
        match part:
            case Num(value):
                total[ONE] = total.get(ONE, 0) + weight * value
            case App("add" | "sub" as op, (left, right)):
                pending += [(left, weight), (right, weight if op == "add" else -weight)]
            case App("neg", (inner,)):
                pending.append((inner, -weight))
            case App("mul", (Num(value), inner)) | App("mul", (inner, Num(value))):
                pending.append((inner, weight * value))
            case _:
                total[part] = total.get(part, 0) + weight
    return {part: weight for part, weight in total.items() if weight}


def difference(a: Term, b: Term) -> Fraction | None:
    """`a - b`, if collecting like terms leaves a number."""
    left = weights(a, b)
    number = left.pop(ONE, Fraction(0))
    return None if left else number


def shifted(term: Term, old: Term, new: Term) -> Term:
    """`term - old + new`, with plain numbers added up."""
    step = difference(new, old)
    if step is None:
        return term - old + new
    match term:
        case _ if step == 0:
            return term
        case Num(value):
            return Num(value + step)
        case App("add" | "sub" as op, (rest, Num(value))):
            term, step = rest, step + (value if op == "add" else -value)
    return term + step if step > 0 else term - -step if step < 0 else term
