"""The words that tell how a sentence means its formulas.

Each pattern is over whole words in lower case, with a space between them. `$` is an inline formula, and `$$` a display.
"""

from __future__ import annotations

import re
from typing import Literal, TypeAlias

Stance: TypeAlias = Literal[
    "none",
    "let",  # introduces a symbol
    "grant",  # a hypothesis that lasts
    "suppose",  # one that opens a case
    "if",
    "all",
    "for",
    "such",
    "where",
    "reason",
    "claim",
    "goal",
    "doubt",  # for the rest of the sentence
    "digression",  # doubt, until the sentence returns to what it claims
]

_WLOG = r"(without loss of generality|wlog|w \. l \. o \. g \.)"
_STEP = r"((in)?equalit(y|ies)|lines?|steps?|identity|equations?)"
# A cue sets the stance of what follows it. Of those that begin at one word, the first in this table counts.
_CUES: list[tuple[Stance, str]] = [
    ("doubt", r"for (some|example|instance|which|no)|there (\w+ )?(exists?|is|are)|unless|whether|except"),
    ("doubt", r"(not|never|without|nor|no longer|than|who|they|authors|works?) (\w+ ){0,2}(assum|suppos)(e|es|ed|ing)"),
    ("doubt", r"subject to|of the form|(is|are) (said|called)|we (say|call)|until|typically"),
    ("digression", r"e \. g \.|such as|not|never|cannot|neither|nor|no|either|instead|those|rather|versus"),
    ("digression", r"(set|class|family|collection|number|space) of|(event|probability|condition|case) that"),
    ("digression", r"replac\w+|compar\w+|contrast|coincides?|agrees?"),
    ("claim", r"can (easily |readily )?(show|check|verify|prove)|it (follows|holds)"),
    ("claim", r"(we|one) (\w+ ){0,2}(write|rewrite) (?=(: )?\$\$)"),
    ("goal", r"(^|in order )to (get|obtain|have|see|conclude|deduce|derive)|desired \w+ (is|reads)"),
    ("goal", r"(claim|statement|conclusion|assertion) (\w+ ){0,2}(equivalent|reads|becomes|reduces|amounts|rewritten)"),
    ("goal", r"show|showing|prove|proving|establish|verify|check|we (\w+ )?claim|claim (is|that|:)"),
    ("goal", r"suffices|(is|be) (enough|sufficient)|needs?|want|wish|remains|must|should|goal|aim|requires?|ensure"),
    ("goal", r"demand|hope|seek|to find|determine|solve|will (see|get|obtain|have|follow)|follows? (if|once)"),
    ("goal", r"done (if|once)|(task|problem|proof|matter) (\w+ ){0,2}(reduce[sd]|boils down|amounts) to"),
    ("goal", r"(claim|result|lemma|theorem|statement|this) (\w+ )?follows from(?= \$| the (\w+ )?inequality)"),
    ("reason", r"where (\w+ ){0,5}(used?|uses|follows from|holds|is due to)|since|because|using|we used?|thanks to"),
    ("reason", r"due to|(recall|recalling|noting|remember|the fact) that|(?<=[,(] )as(?= \$ )|^(as|by|from)(?= \$ )"),
    ("reason", rf"{_STEP} (\w+ )?(uses?|used|(follows?|comes?|results?) from|rel(y|ies) on)"),
    ("reason", r"\( \w+ \) (uses|follows from)|(?<=and )use that|(?<=we )(now |also )?use(?= \$| that| the)"),
    ("reason", r"(by|from) the(?=( \w+)? (update|update rule|recursion|identity|inequality|bound) \$ )"),
    ("reason", r"(in view of|owing to|applying|invoking|recalling)(?=( the( \w+)? (inequality|identity|bound))? \$ )"),
    ("reason", r"by observing|(along|together|combined|this) with"),
    ("grant", rf"{_WLOG}( ,)?( we)?( can| may)?( assume| suppose)?"),
    ("grant", rf"(assume|suppose)( ,)? {_WLOG}|(may|can) (assume|suppose)( {_WLOG})?"),
    ("suppose", r"(consider|treat|handle|(begin|start) with|turn to) (\w+ )?the case( where| when| that| of)?"),
    ("let", r"let(?! us| ')|letting|fix|consider|pick|choose|choosing|(?<!the )(?<!a )(?<!this )set(ting)?(?= \$)"),
    ("let", r"take(?= \$| an?y? )|(taking|picking|fixing)(?= \$\$)"),
    ("let", r"put(?= \$)|define|defining|denot(e|ing)( by)?|writ(e|ing)(?= \$ )|introduce"),
    ("let", r"(is |are )?defined( \w+ly)? (as follows|as|by|to be)"),
    ("let", r"(algorithm|method|learner) (\w+ )?(sets|updates|computes)(?= \$ )"),
    ("suppose", r"(suppose|assume)( ,)? (for|towards?|by|to|on)( \w+){0,3} (contradiction|contrary)( ,)?"),
    ("suppose", r"(suppose|assume)( ,)? (in addition|additionally|for (simplicity|now|the moment))( ,)?"),
    ("suppose", r"suppose|assume|^((?!the|in)\w+ )?case( \w+| \( \w+ \))?( [:.(,])*(?= \$)"),
    ("if", r"if|when|whenever|provided|assuming|(as|so) long as|taking(?= \$ )"),
    ("if", r"(plugging( in)?|substituting|inserting)(?= \$ (, |and |we |gives|yields))"),
    ("if", r"(in |for )?the case( where| when| of)?|in case|under the (condition|assumption|hypothesis)( that)?"),
    ("all", r"for (all|any|every|each|arbitrary)|given any"),
    ("for", r"for|given(?! by| in| as)"),
    ("such", r"such that|(?<!, )(?<!\$\$ )(?<= )so that|s \. t \.|satisfying|(that|which) satisf(y|ies)|satisfy"),
    ("where", r"where|with(?! respect|( \w+)? probability)|here"),
    ("claim", r"then|hence|thus|so|therefore|consequently|whence|have|has|get|obtain|gives?|giving|yields?|yielding"),
    ("claim", r"impl(y|ies|ying)|shows|satisfies|see|deduce|conclude|find|know|note|notice|observe|leads to"),
    ("claim", r"that is(?= [,:$])|i \. e \.|means|recall( from( [\w@]+){1,3} that)?"),
    ("claim", r"(ensures|guarantees)(?= that| \$)|it is (well (- )?)?known that"),
    (
        "claim",
        r"remark|recover|(are|is) left with|by (hypothesis|assumption|definition|construction)(?= , \$| \$)",
    ),
]
CUE = re.compile("|".join(rf"(?P<{name}_{row}>{words})(?:(?!\S)|(?<= ))" for row, (name, words) in enumerate(_CUES)))
RESUMES = r"\S* (then|hence|thus|so|therefore)\b|(we|one) |\S*[^t] (give|yield)"  # ends a digression

# Within a hypothesis, these lead from its words to its formula.
SPELLS_OUT = re.compile(
    r"(i \. e \.|that is(?= [,:$])|namely|in other words|(meaning|in the sense|which means) that)( ,)?"
    r"( using(?=( \w+){1,3} \$))?(?= )"
    r"|(chosen|set|taken|selected) (as|to be|to)(?= \$)|((small|large) enough|sufficiently (small|large)) (so )?that"
)
# These do so only after "assume" or "suppose": "consider two cases: ..." grants neither.
SETS_OFF = re.compile(r"(?<=[a-z] )(\((?= \$ \))|:(?= \$ ))")
# And after these the formula defines what the hypothesis is about.
GENERATED = re.compile(
    r"(?:(given|generated|updated|produced|computed|obtained|evolves?)( \w+ly)? (by|via|as|according to)"
    r"|(updates?|iterations?|steps?) of the form)(?=( the( \w+){1,2})?( :)? \$)"
)
DEFINED_BY = r"\$ (be|is) (\w+ ){0,4}(defined|given|generated|obtained|computed)( \w+ly)? (by|via|as)$"
# Before "satisfies", this makes it the verb of the hypothesis, and not of a conclusion.
SUPPOSED_SUBJECT = r"\b(assume|suppose|if)( further| also)?( that)? the( (?!(is|are|holds?|the) )\w+){1,3}$"

# Words that may stand between a cue and its formula, and add nothing.
FILLER = re.compile(
    r"an?|the|that|we|one|us|also|now|first|next|further|moreover|both|and|[,:]|be|is|are|holds?|it"
    r"|clearly|obviously|indeed|trivially|finally"
)
# A formula may be called one of these, and still be asserted.
STATEMENTS = re.compile(
    r"fact|(in)?equality|identity|bound|estimate|relation|equation|recur(sion|rence)|formula|expansion"
    r"|(factori|reparametri)[sz]ation|decomposition|update|rule"
)
BY_REFERENCE = r"(by|from) (\w+ )?@ref"
LEADS_TO_DISPLAY = r"(implies|gives|yields)( that)?( :)? \$\$"
# A formula after one of these belongs to a phrase, and not to the cue before it.
PREPOSITION = re.compile(r"of|at|in|on|to|by|from|over|than|between|as|into|under|about|whose|which|around|near|per")
# After one of these, a condition bears on what follows.
CONNECTIVE = re.compile(r"and|but|while|whereas|then|that|so|hence|thus|therefore|have|[;:]|if|assume|suppose")
# An assertion ends before one of these, or before a cue. Another word makes it a part of something else.
ENDING = re.compile(r"[.,;:()]|and|we|holds?")

# After a comma, these go on with a list of conditions.
NEXT = r"(\$|and) "
NAMED_NEXT = rf"{NEXT}|((?!we|then|and)\w+ ){{1,2}}\$ ([,.]|and)"
# After a formula, these say that it holds only at times.
AT_TIMES = (
    r"(, |holds )?(with (\w+ )?probability|w \. (h \. )?p|otherwise|else\b|elsewhere|eventually|infinitely|initially"
    r"|(almost \w+ |a \. [se] \. )?on\b|(near|around|locally|outside|inside|along|modulo|mod|up to|asymptotically)\b"
    r"|approximately|in (distribution|law|probability|expectation|mean|the (\w+ )?(sense|limit)|a neighbo)"
    r"|as \$ (tends|goes|grows)|\( \$ (even|odd|large|small|prime)\b)"
)
STILL_HOLDS = r"(\w+ ){1,2}(holds|true|valid)"
PURPOSE = r"(in order )?to [^,]*"  # as in "To prove this, ...", where the goal ends at the comma
# A condition that begins like this has something to lead to.
LEADS_ON = r"[^$]*\$( (,|and)( \w+)? \$)*( ,)? (we|then|it|one|define|write|set|put|\$+ [^.])"
# After this, `$x = 1$` gives a value to a symbol of something else.
SUBSTITUTION = r"(@ref|@cite|appl\w+( \w+){1,4})( \( | )(with|for|taking|setting|choosing)( \$( ,)?( and)?)*$"

# These bear on a whole sentence.
# This one gives its first formula another value.
CHANGES = r"^[^$]*((replac|rescal)\w+ \$ (by|with)|(optimi|minimi|maximi)[sz]\w+ (over|in|with respect to) \$)"
# A symbol takes new values after the first of these, or before the second in a sentence with the third.
MOVES = (
    r"(?<!\ban )(?<!\bis )(?<!\bbe )\b(increas|decreas|doubl|halv|shrink|enlarg|reduc|rais|vary|increment|decrement)"
    r"(e|ing)?( the \w+( \w+)?)?$"
)
MOVES_ON = r"(tends?|go(es)?|grows?|var(y|ies)|increases?|decreases?|shrinks?|approach(es)?)\b"
SETS_MOVING = r"let(ting)?|tak(e|ing)|send(ing)?|pass(ing)?|mak(e|ing)"
HYPOTHETICAL = (
    r"\?|would|could|might|(if|suppose) (\S+ ){1,3}(had|were)|(?<!@ref is )false|fails?|wrong|incorrect"
    r"|impossible|tempting"
    r"|not (\w+ )?(hold|follow|true|valid)|cannot (hold|be true)|not (\w+ ){1,2}that|conjecture|heuristically"
    r"|informally|ideally|usually|hopefully|naively|intuitively|iff|only (if|when)"
)
QUALIFIED = (
    r"with (\w+ )?probability|w \. (h \. )?p|(large|small) enough|sufficiently|for (large|small|some)|(?<= )eventually"
    r"|on (the|this|that) (\w+ )?event|^on \$|asymptotically|in the limit|up to (an?|\w*(const|log|fact|term)\w*)"
    r"|approximately|roughly|in expectation|((is|are) (an?|some)|for( an?)?) (\w+ ){0,2}constants?|otherwise"
    r"|in (this|that) case|with equality|equality (holds|is)|(maxim|minim|optim)(i[sz]ed|um is|al for)"
    r"|(attained|achieved) (at|for|when|by)|unless|except|^else|^at (the|\$)|as \$ (tends|goes|grows)"
    r"|in the (?!general)(\w+ ){1,2}case|derivative (equal )?to (zero|\$)|equating"
    r"|in (distribution|law)|modulo|up to (sign|scal\w+|permutation)s?|to (first|second|leading) (- )?order"
    r"|(ignor|neglect|omitt|suppress)ing|\$\$ (on|at|near) the (?!other|one|right|left)\w+"
)
# Those of them that only say where or when something holds.
CAVEAT = (
    r"with (\w+ )?probability|on (the|this|that) (\w+ )?event|(large|small) enough|sufficiently (large|small)"
    r"|for (large|small)|for (some|an?) (\w+ ){0,2}constants?"
)
# This one gives reasons for the display before it.
_ORDINAL = r"(first|second|third|fourth|last|final|penultimate|previous|above|these|both)"
EXPLAINS = (
    rf"{_ORDINAL} (\w+ )?{_STEP} (\w+ )?(uses?|used|follows?|holds?|comes?|results?|rel(y|ies)|(is|are) "
    r"(\w+ )?(by|due))"
    rf"|(in|on|for) the {_ORDINAL} (\w+ )?{_STEP}( ,)? we (\w+ )?(used?|invoked?|appl\w+)|^(here )?(, )?we (have )?used"
    r"|^(\w+ ){0,2}(, )?(\w+ )?\( \w+ \) (\w+ )?(uses|follows|holds|comes|is (by|due))|^this (follows|uses|is because)"
)
INDUCTION = r"induct\w+ (hypothesis|assumption)|by induction"
# A reason that no formula gives, and that makes steps true which look like slips.
REASON_IN_WORDS = (
    r"symmetry|orthogonality|stationarity|periodicity|invariance|exchangeability|idempotent|bernoulli|skew|vanish\w*"
    r"|modulo|characteristic (\$|two|\d)|(first|second|leading|higher) (- )?order|neglect\w*|ignoring"
)
# What such a sentence asserts may hold less widely than its formulas say, or be only a form of the goal.
RESTRICTED = (
    r"under (?!(the |our |this |these )?(assumption|definition|notation|hypothes|@ref))\S+|condition(ed|al|ally) on"
    r"|equivalent|for (?!(\w+ ){0,3}(\$|\w+ - |term|inequalit|bound|step|part|claim|sum|factor|line|equality|side)"
    r"|simplicity|brevity|convenience|clarity|completeness|this|that)\w+"
)
SINGLES_OUT = (
    r"such that|so that|s \. t|satisf\w+|(for|at|in) which|\$ (with|where)|(be|denotes?|is) the|(maxim|minim|optim)\w+"
    r"|largest|smallest|first|last|best|worst|(attain|achiev)\w+"
)
EXISTS = r"there (\w+ )?(exists?|is|are)|for some"
NAMES_CONSTANT = r"there (exists?|is|are) (an? |some )?((positive|finite|universal|absolute) )?(constants? )?\$"
NAMES_FORMULA = r"(^|, )the [^$]*(is|are|given by|reads)( :)?$"  # "The risk is $R(f) = ...$"
PROMISES = rf"{EXISTS}|(can|may|to|be) (choose|chosen|pick|take|fix)"  # in a theorem, a choice that is its conclusion
ALTERNATIVES = r"are equivalent|tfae|(one|some|any) of the (\w+ )?following"
SEVERAL_CASES = rf"{ALTERNATIVES}|cases|possibilities|alternatives|options|one of|resp(ectively)?"
UNSETTLED = r"conjecture|guess|heuristic"  # in the name of a statement
RESTS_ON = r"(by|from|using|appl\w+) (\w+ )?(\( )?@ref"
STANDING = r"throughout|always|from now on|henceforth|in the (sequel|rest|remainder)|in what follows|standing"
# What a proof has brought in so far may have been for another part of it.
NEW_PART = (
    r"^(\S+ ){0,4}converse(ly)?|(other|reverse|opposite) (direction|implication)|general case"
    r"|(only )?if (\S+ )?(part|direction)"
    r"|(for|prove|to) the (second|third|other|last|remaining) (claim|part|statement|assertion|item)"
    r"|(without|drop\w*|remov\w+|relax\w*|lift\w*) (this|that|the) (\w+ )?(assumption|hypothesis|restriction)"
)
# A supposition may or may not go on after these.
TURNS = r"on the other hand|alternatively|(in|by) contrast|^\( (ii|iii|iv|[b-d2-4]|\$) \)"
NEW_CASE = (
    r"^(\w+ )?case|otherwise|converse(ly)?|in general|(other|remaining|second|either|any|each) case|^step"
    r"|(both|all|two|three|the) cases|it remains|by induction(?! hyp)|induct\w+ step|^finally"
    r"|on the other hand(?= (, )?(fix|let|suppose|assume|if|take|consider))"
)
NEW_SUPPOSITION = r"^(\w+ ){0,4}(, )?(suppose|assume|if|when|the case)|^on (the|this) (\w+ )?event"
OPENS_CASE = r"^(\w+ ){0,4}(, )?(suppose|assume)|^case|^otherwise|^on (the|this) (\w+ )?event"
CONSEQUENCE = r"^(in particular|consequently|as a consequence|hence|thus|therefore|moreover|furthermore)"
FURTHER = r"also|further|furthermore|moreover|in addition|additionally"
ENDS_CASE = r"trivial(ly)?|are done|nothing to|completes|concludes|settles|(claim|result) (follows|holds)|as \w+ed \."
CONTRADICTION = r"contradict\w*|absurd|impossible"
FOR_CONTRADICTION = r"(for|towards?|of|by|to \w+) (a )?contradiction|contrary"
RESTATES = r"this|equivalent\w*|that is|i \. e|other words|\w+ing(?<!using)(?<!applying)|becomes|reduces|amounts"
JUSTIFIES = r"indeed|follows|since|because|to (see|do|this end|prove|show)|note|observe"
# And these on a formula.
QUALIFYING_MARGIN = re.compile(r"\b(?:for some|enough|sufficiently|probability|w\.p|s\.t|such that|subject to|iff)\b")
QUALIFYING_SIGN = re.compile(r"\\(?:exists|iff|(?:Long)?[lL]eftrightarrow)")
