"""The grammar of one logical line of the claim language, and what to say when a line does not fit it."""

from __future__ import annotations

import unicodedata
from collections.abc import Sequence

from verify.language import lookalikes
from verify.language.errors import InputError, quoted, suggestion
from verify.language.functions import FUNCTIONS
from verify.language.parsing import END, Grammar
from verify.language.source import Token

# LALR settles conflicts silently, so each level of precedence has a rule of its own.
_RULES = r"""
?start: "claim" NAME _heading?                                  -> claim
      | "fact" NAME _heading?                                   -> fact
      | "use" STRING                                            -> use
      | "let" names ":" _type                                   -> let
      | "define" _name (indices | parameters)? "=" formula      -> define
      | "define" _name step "=" formula                         -> define
      | BARE formula (limit | dependence)?                      -> bare
      | "define" LATEX                                          -> define
      | "assume" _labelled                                      -> assume
      | "derive" _name goal formula where?                      -> derive
      | "derive" extreme _name "such" "that" formula always? where? -> derive
      | "show" formula? (limit | dependence)?                   -> show
      | "example" values?                                       -> example
      | "counterexample" values?                                -> counterexample
      | "expect" NAME                                           -> expect
      | "proof"                                                 -> proof
      | "have" _labelled by?                                    -> have
      | "take" label? _name domain? "with" formula by?          -> take
      | "calc" _labelled by?                                    -> calc
      | (RELATION | order) span by?                             -> link
      | "case" _labelled                                        -> case
      | clause                                                  -> for
      | "induct" "on" _name "from" formula by?                  -> induct

_heading: STRING | parent STRING? | STRING parent
parent: "from" NAME ("without" names)?
_name: NAME | LATEX
names: _name ("," _name)*
indices: ("[" names "]")+
step: "[" (NUMBER | _name SIGN NUMBER) "]"
parameters: "(" names ")"
_type: type | arrow
type: random? NAME ("(" expression ("," expression)* ")")? ("of" (type | "(" _type ")"))?
arrow: (type | "(" type ("," type)* ")") "->" type
random: "random"
goal: "solving" | "minimizing" | "maximizing" | "minimising" | "maximising"
extreme: "least" | "greatest"
always: "always"
where: "where" expression
limit: "as" _name "->" target (uniform fixed? | fixed uniform?)?
target: NAME | NUMBER SIGN?
dependence: "depending" "on" names
uniform: "uniformly" "in" names
fixed: "with" names "fixed"
values: value ("," value)*
value: _name "=" expression
_labelled: label? formula
label: NAME ":"
formula: expression
by: "by" (_citations | "(" _citations ")")
_citations: citation ("," citation)*
citation: NAME ("(" values ")")?

?expression: equivalence | equivalence "if" equivalence "else" expression -> conditional
?equivalence: implication | implication "iff" implication
?implication: disjunction | disjunction "implies" implication
?disjunction: conjunction ("or" conjunction)*
?conjunction: negation ("and" negation)*
?negation: comparison | "not" negation
_relation: RELATION | member | stranger | order
order: "lesssim" | "gtrsim" | "asymp"
?comparison: span (_relation span)* | span "~" span                  -> follows
member: "in"
stranger: "not" "in"
?span: sum | sum ".." sum
?sum: product (SIGN product)*
?product: signed (TIMES signed)*
?signed: power | SIGN signed
?power: atom | atom "^" signed
?atom: NAME | NUMBER | LATEX
     | "(" expression ")"                                       -> group
     | "[" _items? "]"                                          -> list
     | "{" _items? "}"                                          -> set
     | atom "(" _items? ")"                                     -> call
     | atom "[" _items "]"                                      -> index
_items: _run ","? | generator
_run: _item | _run "," _item
_item: expression | outcome | given
given: expression "given" expression
outcome: expression ":" expression
generator: expression clause+
clause: "for" _name domain condition?
domain: "in" span
condition: "if" equivalence

%declare BARE NAME NUMBER STRING LATEX RELATION SIGN TIMES
"""

_FORMS = {
    "claim": 'claim NAME [from OTHER [without LABEL, ...]] ["title"]`, with letters, digits and `_` in the `NAME',
    "fact": 'fact NAME "source"',
    "use": "use PATH",
    "let": "let a, b: TYPE",
    "define": "define x = EXPR`, `define J[m] = EXPR` or `define f(x, y) = EXPR",
    "assume": "assume [LABEL:] FORMULA",
    "derive": "derive x solving|minimizing|maximizing EXPR [where COND]` or `derive least|greatest C such that FORMULA",
    "show": "show FORMULA [as n -> oo [uniformly in a, b] [with c fixed]]` or `show a lesssim b [depending on p, q]",
    "example": "example x = 1, A = [3, 2]",
    "counterexample": "counterexample x = 1, A = [3, 2]",
    "expect": "expect VERDICT",
    "proof": "proof`, with the steps indented under it, such as `have FORMULA",
    "have": "have [LABEL:] FORMULA [by NAME, ...]",
    "take": "take [LABEL:] x in DOMAIN with FORMULA [by NAME, ...]",
    "calc": "calc EXPR`, with links such as `<= EXPR [by NAME, ...]` indented under `calc",
    "case": "case FORMULA",
    "for": "for j in DOMAIN [if COND]",
    "induct": "induct on n from START",
}
_SYMBOLS = {
    "|": "Write `abs(x)` for |x|, and `or` between formulas.",
    "&": "Write `and`.",
    "!": "Write `factorial(n)` for n!, and `not` before a formula.",
    "%": "A comment starts with `#`. For a remainder, write `a - b*floor(a/b)`.",
    "\\": "Put LaTeX between `$` signs. To continue a line, put the formula in brackets.",
    "$": "Close the LaTeX with a second `$`.",
    '"': "Close the quotation on the same line.",
    ";": "Put each statement on a line of its own.",
    "->": "Write `implies` between formulas, and `as n -> oo` for a limit.",
    ".": "A range has two dots, as in `1..n`, and a statement has no full stop.",
}
_CONTINUE = "A line continues only while a bracket is open, so put a long formula in brackets."
_OPERANDS = ("NAME", "NUMBER", "LATEX")


def _complaint(tokens: Sequence[Token], index: int, expected: set[str]) -> InputError:
    error = _fault(tokens, index, expected)
    line, token = tokens[0].span.to(tokens[-1].span), tokens[index]
    ends = tokens[index - 1].span.end - line.start, token.span.end - line.start
    remedy = lookalikes.meant_in(line.text, *ends) if index else ""
    if index and not remedy and token.value == "for" and tokens[0].value in ("assume", "show", "have"):
        remedy = "Write `all(FORMULA for i in 1..n)`, or `sum(TERM for i in 1..n)`."
    return InputError(error.place, error.message, error.source_line, remedy) if remedy else error


def _fault(tokens: Sequence[Token], index: int, expected: set[str]) -> InputError:
    token, before = tokens[index], tokens[index - 1]
    found = quoted(token.span.text)
    if index == 0:
        if remedy := lookalikes.STATEMENTS.get(token.value.lower()):
            return token.span.error(f"{found} does not start a statement", remedy)
        usual = f"A line starts with one of: {', '.join(_FORMS)}." if token.type == "NAME" else _CONTINUE
        return token.span.error(f"{found} does not start a statement", suggestion(token.value, _FORMS, usual))
    form = f"The form is `{_FORMS.get(tokens[0].value, '<= EXPR [by NAME, ...]')}`."
    form = "" if tokens[0].type == "BARE" else form
    if token.type == END and before.type == "BARE":
        return token.span.error("this is empty")
    if token.type == END:
        remedy = _CONTINUE if before.type in ("SIGN", "TIMES", "RELATION", "KEYWORD") else form
        remedy = "Write `a if COND else b`." if "else" in expected and END not in expected else remedy
        return token.span.error(f"the line ends too soon, after {quoted(before.span.text)}", remedy)
    for comma in (index, index - 1):
        if comma and tokens[comma].value == "," and _is_decimal_comma(*tokens[comma - 1 : comma + 2]):
            number = tokens[comma - 1].span.to(tokens[comma + 1].span)
            remedy = f"Write {quoted(number.text.replace(',', '.'))} for a decimal, and no separator in thousands."
            return number.error(f"{quoted(number.text)} has a comma in a number", remedy)
    if token.type == "NAME" and (near := suggestion(token.value, filter(str.islower, expected))):
        return token.span.error(f"unexpected {found}", near)
    in_formula = tokens[0].value not in ("claim", "fact", "let", "expect")
    if (
        in_formula
        and index > 1
        and token.type in _OPERANDS
        and (before.type in _OPERANDS or before.value in (")", "]"))
    ):
        left, right = before.span.text, token.span.text
        product = f"Write {quoted(f'{left}*{right}')} for a product."
        remedy = f"Write {quoted(f'{before.value}({right})')}." if before.value in FUNCTIONS else product
        remedy = "Write a number without spaces." if token.type == before.type == "NUMBER" else remedy
        return token.span.error(f"an operator is missing between {quoted(left)} and {found}", remedy)
    if token.type == "SYMBOL" and not (token.value.isascii() and token.value.isprintable()):
        name = unicodedata.name(token.value[0], f"U+{ord(token.value[0]):04X}").lower()
        return token.span.error(f"unexpected character ({name})", "Remove it, or spell it out in plain letters.")
    if token.type == before.type == "RELATION":
        return token.span.error(f"unexpected {found}", "The relations are < <= > >= == !=. For =>, write `implies`.")
    if token.value == "," and tokens[0].value in ("assume", "show", "have"):
        return token.span.error("unexpected `,`", "Join formulas with `and`.")
    return token.span.error(f"unexpected {found}", _SYMBOLS.get(token.value, form) if in_formula else form)


def _is_decimal_comma(left: Token, comma: Token, right: Token) -> bool:
    return left.type == right.type == "NUMBER" and left.span.end + 1 == comma.span.end == right.span.start


STATEMENTS = Grammar(_RULES, _complaint)
