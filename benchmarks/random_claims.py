"""Random claims, as text. Most are true or nearly so: a familiar law about random terms, with its conditions left out.

In a production, `@kind` stands for a random phrase of that kind. The laws speak of the names in `PARTS`, which each
claim defines at random. A law may list its hypotheses before it, each with a semicolon, and a claim keeps most of them.
"""

import re
from random import Random

from verify.language.functions import FUNCTIONS


def choices(text: str) -> list[str]:
    return [choice.strip() for choice in re.split(r"[|\n]", text) if choice.strip()]


# For each kind, the phrases that end a branch and those that go on.
GRAMMAR = {
    "constant": ("0 | 1 | 1 | 2 | 2 | 3 | -1 | -2 | 1/2 | -1/2 | 1/3 | 3/2 | e | pi | sqrt(2)", ""),
    "exponent": ("2 | 2 | 3 | -1 | -2 | 0 | 1/2 | 1/3 | -1/2 | 3/2 | k | y", ""),
    "relation": ("< | <= | <= | == | != | >= | >= | >", ""),
    "function": (" | ".join(name for name in FUNCTIONS if FUNCTIONS[name].arity == 1), "sqrt | exp | log | abs"),
    "real": (
        "x | x | x | y | y | z | k | @constant | @constant",
        """@real + @real | @real - @real | @real*@real | @real/@real | -@real | @real^@exponent | @real^@real
        @function(@real) | @function(@real) | min(@real, @real) | max(@real, @real) | @real if @formula else @real
        @int | indicator(@formula)""",
    ),
    "int": (
        "k | k | m | m | 0 | 1 | 2 | -1",
        """@int + @int | @int - @int | @int*@int | @int^2 | abs(@int) | floor(@real) | ceil(@real) | min(@int, @int)
        floor(@int/2) | binomial(@int, @int)""",
    ),
    "formula": (
        "x @relation @real | y @relation @real | k @relation @int | x @relation 0",
        """@real @relation @real | @real @relation @real | @real < @real <= @real | not @formula | @real in @int..@int
        @formula and @formula | @formula or @formula | @formula implies @formula | @real in {@real, @real}""",
    ),
    "end": ("0 | 1 | 1 | 2 | m | m | m | m - 1 | m + 1 | k", ""),
    "summand": (
        "A[j] | A[j] | A[j] | B[j] | j | j | x | @constant | A[j + 1] | A[m + 1 - j] | A[k]",
        """@summand + @summand | @summand - @summand | @summand*@summand | @summand/@summand | @summand^@exponent
        @function(@summand) | x^j | max(@summand, @summand) | indicator(j in G) | sum(A[i] for i in 1..j)
        @summand if @summand @relation @summand else @summand | min(B[i] for i in j..m)""",
    ),
    "domain": ("1..m | 1..m | 1..m | @end..@end | G | 1..m if A[j] @relation x | 1..m if j @relation k | {1, k}", ""),
    "chance": (
        "X | X | Y | Y | Z[1] | Z[2] | Z[k] | x | @constant | sum(Z[i] for i in 1..m)",
        """@chance + @chance | @chance - @chance | @chance*@chance | @chance/@chance | @chance^@exponent | E(@chance)
        @function(@chance) | max(@chance, @chance) | indicator(@chance @relation @chance) | P(@chance > @chance)
        max(Z[i] for i in 1..m) | Z[argmin(Z[i] for i in 1..m)] | Z[1 + indicator(@chance > 0)]""",
    ),
    "copy": ("Z[j] | Z[j] | Z[j]^2 | Z[j]*Z[1] | Z[j]*X | j*Z[j] | Z[j] - E(Z[j]) | Z[j]*Z[m + 1 - j] | Z[1]", ""),
    "level": ("x | x | y | 1 | 2 | 1/2 | -1 | 0 | 1 - x | -x", ""),
    "growth": (
        "n | n | n | 1/n | 1/n | log(n) | n^@level | @level | @level*n",
        """@growth + @growth | @growth - @growth | @growth*@growth | @growth/@growth | @growth^@level
        @function(@growth) | @function(@growth) | min(@growth, @growth) | max(@growth, @growth) | @level^@growth
        @growth if @growth < @growth else @growth | sum(@series for j in @start..floor(n))
        sum(@series for j in ceil(n)..floor(2*n)) | prod(1 + @series for j in @start..floor(n))
        min(@series + j/n for j in 1..floor(n))""",
    ),
    "start": ("0 | 1 | 1 | 1 | 2", ""),
    "series": (
        "j | 1/j | j^@level | @level^j | log(j) | @level | j/n",
        "@series + @series | @series*@series | @series/@series | min(@series, @series) | @series - @series",
    ),
    "rate": ("O | O | o | Omega | Theta", ""),
    "sign": ("> 0 | > 0 | >= 0 | >= 0 | >= 1 | > 1 | != 0 | < 0 | <= 1 | == 0 | > -1", ""),
    "matrix": (
        "M | M | M | N | N | identity(d)",
        """@matrix + @matrix | @matrix - @matrix | @matrix @ @matrix | transpose(@matrix) | inv(@matrix)
        @level*@matrix | outer(@vector, @vector) | diag(@vector) | @matrix^@power | transpose(M) @ M | W @ transpose(W)
        M + outer(r, r)""",
    ),
    "vector": ("r | r | s | s | ones(d)", "@vector + @vector | @vector - @vector | @level*@vector | @matrix @ @vector"),
    "power": ("2 | 2 | 3 | 0 | -1 | k", ""),
    "definite": ("psd | psd | pd | pd | symmetric", ""),
    "size": ("opnorm | opnorm | frobenius | eig_max | eig_min | rayleigh_min | trace | det", ""),
    "curved": ("convex | convex | convex | concave | differentiable | continuous", ""),
    "point": (
        "r | r | s | s | zeros(d)",
        """@point + @point | @level*@point | r - grad(phi, r)/y | proj(K, @point) | prox(phi, @point, @level)
        (r + s)/2""",
    ),
    "region": ("reals | interval(0, 1) | interval(0, oo) | interval(x, y) | interval(-1, 1)", ""),
    "told": ("Y | Y | X | [X, Y] | Y^2 | indicator(Y > 0) | X + Y | Y > 0 | Z[1] | J[0] | J[k]", ""),
    "drawn": (
        "X | X | X | Y | R[1] | R[k] | Z[1] | x",
        """@drawn + @drawn | @drawn*@drawn | @drawn^2 | abs(@drawn) | exp(@drawn) | indicator(@drawn > @level)
        E(@drawn given @told) | max(@drawn, @drawn)""",
    ),
    "parameter": ("x | y | 1 | 1 | 2 | 1/2 | 1/3 | 3 | 0", ""),
    "law": (
        """normal(@level, @parameter) | normal(0, 1) | uniform(@level, @parameter) | exponential(@parameter)
        rademacher() | laplace(@level, @parameter) | pareto(@parameter) | bernoulli(@parameter)
        binomial(@end, @parameter) | poisson(@parameter) | geometric(@parameter)""",
        "",
    ),
    "statistic": (
        "X | X | X^2 | X^3 | exp(@level*X) | abs(X) | indicator(X @relation @level) | max(X, @level) | exp(@level*X^2)",
        "@statistic + @statistic | @statistic*@statistic | @statistic*Y | @level*@statistic",
    ),
    "integrand": (
        "t | t | t | t^@exponent | exp(-t) | exp(@level*t) | 1/(1 + t^2) | @level | psi(t)",
        """@integrand + @integrand | @integrand - @integrand | @integrand*@integrand | @integrand/@integrand
        @function(@integrand) | @integrand^@exponent | min(@integrand, @integrand) | indicator(t @relation @level)
        @integrand if t @relation @level else @integrand""",
    ),
    "span": (
        """interval(0, 1) | interval(0, 1) | interval(-1, 1) | interval(0, oo) | interval(1, oo) | interval(0, x)
        reals | interval(x, y) | interval(1, 2) | interval(-oo, @level)""",
        "",
    ),
    "tail": (
        "1/j | 1/j^2 | j^@level | @level^j | 1/2^j | 1/(j*(j + 1)) | (-1)^j | Q[j] | Q[j] | 1/factorial(j) | j",
        "@tail + @tail | @tail - @tail | @tail*@tail | @tail/@tail | @function(@tail) | min(@tail, @tail)",
    ),
    "anywhere": ("reals | interval(0, 1) | interval(0, oo) | reals if t > 0 | reals if 0 < t < x | 1..oo | ints", ""),
    "amount": (
        "x | x | x | y | y | z | 1 | 2",
        """@amount + @amount | @amount*@amount | @amount/@amount | @amount^@exponent | sqrt(@amount) | log(1 + @amount)
        min(@amount, @amount) | max(@amount, @amount) | @function(@amount) | @amount - @amount""",
    ),
    "positive": ("1 | 1 | 2 | 3 | 5 | 3/2 | pi", ""),
    "share": ("1/2 | 1/3 | 2/3 | 9/10", ""),
    "order": ("lesssim | lesssim | gtrsim | asymp", ""),
}

PARTS = {
    **dict.fromkeys("abc", "@real"),
    **dict.fromkeys("pq", "@int"),
    **dict.fromkeys("FH", "@formula"),
    **dict.fromkeys("UV", "@chance"),
    **dict.fromkeys("uv", "@growth"),
    **dict.fromkeys(["f(j)", "g(j)"], "@summand"),
    "h(j)": "@copy",
    **dict.fromkeys("CD", "@matrix"),
    **dict.fromkeys(["r1", "r2"], "@vector"),
    **dict.fromkeys(["p1", "p2"], "@point"),
    **dict.fromkeys(["U1", "U2"], "@drawn"),
    "S": "@statistic",
    **dict.fromkeys(["f1(t)", "f2(t)"], "@integrand"),
    **dict.fromkeys(["a1(j)", "a2(j)"], "@tail"),
    **dict.fromkeys(["u1", "u2"], "@amount"),
}
TYPES = {
    **dict.fromkeys("mkd", "int"),
    **dict.fromkeys("AB", "seq(1..m)"),
    **dict.fromkeys("XY", "random real"),
    "G": "set(1..m)",
    "Z": "iid(1..m) of real",
    **dict.fromkeys("MN", "mat(d, d)"),
    **dict.fromkeys("rs", "vec(d)"),
    "W": "mat(d, m)",
    "K": "convex_set(d)",
    "phi": "vec(d) -> real",
    "psi": "real -> real",
    "J": "filtration(0..m)",
    "R": "random seq(1..m)",
    "Q": "seq(0..oo)",
}

# For each area, its laws and the hypotheses that they may need. `@domain1` is the same phrase wherever it stands.
AREAS = {
    "scalars": (
        """a @relation b | F | F implies H | F or not F | a/a == 1 | a*(b/a) == b | 0*a == 0 | 1/(1/a) == a | a^0 == 1
        sqrt(a)^2 == a | sqrt(a^2) == a | sqrt(a*b) == sqrt(a)*sqrt(b) | sqrt(a + b) <= sqrt(a) + sqrt(b)
        (a^b)^c == a^(b*c) | (a^2)^b == abs(a)^(2*b) | a^b*a^c == a^(b + c) | (a*b)^c == a^c*b^c | a^b > 0 | a^b >= 0
        a^b == exp(b*log(a)) | log(a*b) == log(a) + log(b) | log(a^b) == b*log(a) | log(a^2) == 2*log(abs(a))
        exp(log(a)) == a | exp(a) >= 1 + a | log(a) <= a - 1 | log(a) >= 1 - 1/a | (1 + a)^b >= 1 + a*b | 0^a == 0
        a <= b implies @function(a) @relation @function(b) | a < b implies @function1(a) <= @function1(b)
        a <= b implies a^c <= b^c | a < b implies c^a < c^b | a <= b implies 1/b <= 1/a | a < b implies a*c < b*c
        2*a*b <= a^2 + b^2 | sqrt(a*b) <= (a + b)/2 | a + 1/a >= 2 | abs(a + b) <= abs(a) + abs(b) | a/abs(a) <= 1
        min(a, b) + max(a, b) == a + b | c*max(a, b) == max(c*a, c*b) | (a if F else b) <= max(a, b)
        sin(a) <= a | cos(a) >= 1 - a^2/2 | tan(a)*cos(a) == sin(a) | tan(a) >= a | arctan(a) <= a | tanh(a) < 1
        cosh(a) <= exp(a^2/2) | sin(2*a) == 2*sin(a)*cos(a) | @function1((a + b)/2) <= (@function1(a) + @function1(b))/2
        @function(x) @relation @constant*x + @constant | abs(x) <= 1 implies @function(x) <= @constant + @function(x)
        all(a*w^2 + b*w + c >= 0 for w in reals) implies b^2 <= 4*a*c | any(a*w == b for w in reals)
        any(a < w < b for w in reals) | all(a <= b + w for w in reals if w > 0) implies a <= b
        any(w^2 @relation a for w in reals) | all(w/w >= 0 or F for w in reals if w != a)""",
        "a @sign | b @sign | c @sign | x @sign | y @sign | 0 < x < 1 | a <= b | @formula",
    ),
    "integers": (
        """p @relation q | p < q implies p + 1 <= q | p^2 >= p | 2*p != 2*q + 1 | floor(p/2) + ceil(p/2) == p
        floor(a + p) == floor(a) + p | floor(a) + floor(b) <= floor(a + b) | ceil(a) == -floor(-a) | ceil(a) < a + 1
        floor(p*a) >= p*floor(a) | floor(a) < b implies a < b + 1 | a < p implies a + 1 <= p | p/q*q == p | p^(-1) <= 1
        (-1)^(2*p) == 1 | (-1)^p*(-1)^q == (-1)^(p + q) | a^(2*p) >= 0 | a^(p + 1) == a*a^p | 2^p >= p + 1 | 2^p >= 1
        p^q >= 1 | floor(p^q) == p^q | (a^p)^q == a^(p*q) | (1 + a)^p >= 1 + p*a | sin(p*pi) == 0 | 2^ceil(log2(a)) >= a
        factorial(p + 1) == (p + 1)*factorial(p) | factorial(p) >= 2^(p - 1) | factorial(p) <= p^p
        binomial(p, q) == binomial(p, p - q) | binomial(p, q) <= 2^p | binomial(p, q) >= 1 | binomial(p, q) <= p^q
        binomial(p + 1, q + 1) == binomial(p, q) + binomial(p, q + 1) | any(a <= i < a + 1 for i in ints)
        any(p == 2*i for i in ints) | all(i^2 >= a*i for i in ints) | any(a < i < b for i in ints)""",
        "p @sign | q @sign | k @sign | m @sign | a @sign | q <= p | @formula",
    ),
    "sequences": (
        """sum(f(j) for j in @domain) @relation sum(g(j) for j in @domain) | sum(f(j)^2 for j in @domain) @relation 0
        sum(f(j) + g(j) for j in @domain1) == sum(f(j) for j in @domain1) + sum(g(j) for j in @domain1)
        sum(f(j + 1) - f(j) for j in @end1..@end2) == f(@end2 + 1) - f(@end1)
        sum(x for j in @end1..m) == x*(m - @end1 + 1)
        sum(f(j) for j in 1..m) == sum(f(j) for j in 1..k) + sum(f(j) for j in k + 1..m)
        sum(f(j) for j in 1..m) == f(m) + sum(f(j) for j in 1..m - 1) | f(k) <= sum(f(j) for j in @domain)
        sum(f(j) for j in 1..m) == sum(f(m + 1 - j) for j in 1..m) | sum(j for j in 1..m) == m*(m + 1)/2
        sum(f(j) for j in @domain) <= sum(f(j) for j in 1..m) | sum(x^j for j in 0..m) == (1 - x^(m + 1))/(1 - x)
        sum(f(j)*g(j) for j in @domain1)^2 <= sum(f(j)^2 for j in @domain1)*sum(g(j)^2 for j in @domain1)
        sum(sum(f(i)*g(j) for i in 1..j) for j in 1..m) == sum(sum(f(j)*g(i) for i in j..m) for j in 1..m)
        sum(sum(f(j) for j in 1..j) for j in 1..m) @relation m*sum(f(m) for m in 1..m)
        abs(sum(f(j) for j in @domain1)) <= sum(abs(f(j)) for j in @domain1) | len(G) <= m | len({k, m, 1}) == 3
        min(f(j) for j in @domain) <= f(k) | min(f(j) for j in @domain) <= max(f(j) for j in @domain)
        sum(f(j) for j in @domain1) <= m*max(f(j) for j in @domain1) | f(argmin(f(j) for j in @domain)) <= f(k)
        argmax(f(j) for j in @domain) @relation k | max(x*f(j) for j in @domain1) == x*max(f(j) for j in @domain1)
        prod(f(j) for j in @domain) @relation 0 | prod(x for j in 1..m) == x^m | prod(f(j) for j in @domain) <= 1
        log(prod(f(j) for j in @domain1)) == sum(log(f(j)) for j in @domain1)
        prod(1 + f(j) for j in @domain1) <= exp(sum(f(j) for j in @domain1))
        prod(f(j + 1)/f(j) for j in 1..m - 1) == f(m)/f(1) | A[1] >= A[m] | any(f(j) >= f(k) for j in @domain)
        all(f(j) > x for j in @domain) implies any(f(j) > x for j in @domain)
        any(m*f(j) >= sum(f(i) for i in 1..m) for j in 1..m) | all(any(f(i) <= f(j) for i in G) for j in @domain)
        [f(j) for j in @domain][k] == f(k) | len({f(j) for j in @domain1}) == sum(1 for j in @domain1)
        sum(i for i in {f(j) for j in 1..m}) == sum(f(j) for j in 1..m) | dot(A, B) <= norm(A)*norm(B)""",
        """m @sign | m >= 1 | m >= 1 | 1 <= k <= m | 1 <= k <= m | k in G | len(G) >= 1 | x @sign | nonincreasing(A)
        all(f(j) @sign for j in @domain) | all(A[j] @sign for j in 1..m) | all(f(j) <= g(j) for j in 1..m)
        all(A[j + 1] <= x*A[j] for j in 1..m - 1) | A in simplex""",
    ),
    "probability": (
        """E(U) @relation E(V) | U @relation E(U) | E(U + V) == E(U) + E(V) | E(U*V) == E(U)*E(V) | E(U)^2 <= E(U^2)
        E(U*E(V)) == E(U)*E(V) | Var(U) @relation 0 | Var(U + V) == Var(U) + Var(V) | Cov(U, V)^2 <= Var(U)*Var(V)
        x*P(U >= x) <= E(U) | P(abs(U - E(U)) >= x) <= Var(U)/x^2 | P(U >= x) <= E(exp(y*U))*exp(-y*x)
        P(U > x or V > y) <= P(U > x) + P(V > y) | P(U > x and V > y) == P(U > x)*P(V > y) | P(U @relation E(U)) > 0
        P(U > x) + P(U < x) == 1 | P(U > 0) == 1 implies U > 0 | U > 0 implies E(U) > 0 | U > 0 implies P(U > 0) > 0
        E(U) == 0 implies U == 0 | Var(U) == 0 implies U == E(U) | U > 0 or P(U > 0) < 1 | E(U/U) == 1
        @function1(E(U)) @relation E(@function1(U)) | max(E(U), E(V)) <= E(max(U, V)) | E(h(k)) == E(h(1))
        E(sum(h(j) for j in 1..m)) == m*E(h(1)) | Var(sum(h(j) for j in 1..m)) == m*Var(h(1))
        E(prod(h(j) for j in 1..m)) == E(h(1))^m | P(all(h(j) > x for j in 1..m)) == P(h(1) > x)^m
        P(any(h(j) > x for j in 1..m)) <= m*P(h(1) > x) | E(h(1)*h(k)) == E(h(1))*E(h(k))
        sum(E(U + k - m) for k in 1..2) @relation sum(E(U + k - m) for m in 1..2)
        P(sum(h(j) - E(h(j)) for j in 1..m) >= m*x) <= exp(-2*m*x^2)""",
        """m >= 1 | m >= 2 | m >= 2 | 1 <= k <= m | U @sign | V @sign | U <= V | x @sign | y @sign | E(U) @sign
        all(0 <= Z[j] <= 1 for j in 1..m) | 0 <= Z[1] <= 1 | X > 0 or Y > 0""",
    ),
    "rates": (
        """u == @rate(v) | u == @rate(1) | u == @rate(n^@level) | u + v == @rate(u) | u*v == @rate(u) | u @relation v
        @function(u) == @rate(u) | @function1(u + v) == @rate(@function1(u))
        @function1(u + v) - @function1(u) == @rate(v)
        u + v == @rate(max(u, v)) | floor(u) == @rate(u) | u @relation @level""",
        "x @sign | y @sign | 0 < x < 1 | 0 <= x <= 1 | 1 <= x <= 2 | x <= y | 1 <= x <= n | 1/n <= x <= 1",
    ),
    "matrices": (
        """C @ D == D @ C | transpose(C @ D) == transpose(D) @ transpose(C) | trace(C @ D) == trace(D @ C)
        trace(C @ D) == trace(transpose(C) @ D) | dot(r1, C @ r2) == dot(C @ r1, r2) | C @ inv(C) == identity(d)
        symmetric(C); dot(r1, C @ r2) == dot(r2, C @ r1) | det(C) != 0; det(D) != 0; inv(C @ D) == inv(D) @ inv(C)
        det(C @ D) == det(C)*det(D) | det(x*C) == x^d*det(C) | det(C) != 0; det(inv(C)) == 1/det(C) | @definite(C)
        @definite(C); @size(C) @sign | @definite(C); @definite(D); @definite(C + D) | @definite(C); @definite(inv(C))
        @definite(C); @definite(D); trace(C @ D) @sign | @definite(C); @definite(transpose(D) @ C @ D)
        @definite(C); dot(r1, C @ r1) @sign | @definite(C); dot(r1, C @ r2)^2 <= dot(r1, C @ r1)*dot(r2, C @ r2)
        @definite(C); d >= 1; @size(C)*norm(r1)^2 @relation dot(r1, C @ r1) | norm(C @ r1) <= @size(C)*norm(r1)
        @size1(C @ D) <= @size1(C)*@size1(D) | @size1(C + D) <= @size1(C) + @size1(D) | @size(C) <= @size(C)
        @definite(C); d >= 1; @size(C) <= @size(C) | @size1(x*C) == abs(x)*@size1(C) | @size1(transpose(C)) == @size1(C)
        @definite(C); psd(D - C); @size1(C) <= @size1(D) | @definite(C); psd(D - C); psd(inv(C) - inv(D))
        @definite(C); det(C + outer(r1, r1)) == det(C)*(1 + dot(r1, inv(C) @ r1)) | k >= 0; C^(k + 1) == C^k @ C
        k >= 0; opnorm(C^k) <= opnorm(C)^k | C @ r1 == C @ r2; det(C) != 0; r1 == r2
        C @ D == identity(d); D @ C == C^0 | @definite(C); dot(r1, r2)^2 <= dot(r1, C @ r1)*dot(r2, inv(C) @ r2)
        trace(x*identity(d)) == x*d | norm(r1 + r2) <= norm(r1) + norm(r2)
        norm(r1, @parameter) <= norm(r1, @parameter) | norm(r1, oo) <= norm(r1)
        abs(dot(r1, r2)) <= norm(r1, 1)*norm(r2, oo) | trace(W @ transpose(W)) == trace(transpose(W) @ W)
        r in simplex; s in simplex; kl(r, s) @relation @constant*tv(r, s)^2 | r in simplex; entropy(r) <= log(d)""",
        "d @sign | d >= 1 | d == 2 | x @sign | @definite(M) | @definite(N) | det(M) != 0 | norm(r) <= 1",
    ),
    "functions": (
        """@curved(phi); phi(p2) >= phi(p1) + dot(grad(phi, p1), p2 - p1) | @curved(phi); @curved(phi)
        @curved(phi); differentiable(phi); dot(grad(phi, p1) - grad(phi, p2), p1 - p2) @sign | smooth(phi, y); y @sign
        @curved(phi); 0 <= x <= 1; phi(x*p1 + (1 - x)*p2) <= x*phi(p1) + (1 - x)*phi(p2) | lipschitz(phi, y); y @sign
        @curved(phi, K); p1 in K; p2 in K; phi((p1 + p2)/2) <= (phi(p1) + phi(p2))/2 | smooth(phi, y); @curved(phi)
        smooth(phi, y); phi(p2) <= phi(p1) + dot(grad(phi, p1), p2 - p1) + y*norm(p2 - p1)^2/2
        smooth(phi, y, K); p1 in K; p2 in K; phi(p2) <= phi(p1) + dot(grad(phi, p1), p2 - p1) + y*norm(p2 - p1)^2/2
        smooth(phi, y); y > 0; phi(r - grad(phi, r)/y) <= phi(r) - norm(grad(phi, r))^2/(2*y)
        smooth(phi, y); @curved(phi); norm(grad(phi, r) - grad(phi, s))^2 <= y*dot(grad(phi, r) - grad(phi, s), r - s)
        strongly_convex(phi, x); smooth(phi, y); x <= y | strongly_convex(phi, x); x @sign; @curved(phi)
        strongly_convex(phi, x); all(phi(r) <= phi(w) for w in vec(d)); phi(s) >= phi(r) + x*norm(s - r)^2/2
        strongly_convex(phi, 2, K); r in K; s in K; all(phi(r) <= phi(w) for w in K); phi(s) >= phi(r) + norm(s - r)^2
        all(phi(r) <= phi(w) for w in K); r in K; s in K; differentiable(phi); dot(grad(phi, r), s - r) @sign
        all(phi(r) <= phi(w) for w in vec(d)); differentiable(phi); grad(phi, r) == zeros(d)
        lipschitz(phi, y); differentiable(phi); norm(grad(phi, p1)) <= y
        lipschitz(phi, y); s in subgrad(phi, r); norm(s) <= y
        lipschitz(phi, y, K); p1 in K; p2 in K; phi(p1) - phi(p2) <= y*norm(p1 - p2)
        s in subgrad(phi, r); s == grad(phi, r) | norm(proj(K, p1) - proj(K, p2)) <= norm(p1 - p2)
        p2 in K; dot(p1 - proj(K, p1), p2 - proj(K, p1)) <= 0 | p1 in K; proj(K, p1) == p1
        p1 in K; p2 in K; 0 <= x <= 1; x*p1 + (1 - x)*p2 in K | p1 in K
        @curved(phi); x @sign; norm(prox(phi, r, x) - prox(phi, s, x)) <= norm(r - s)
        @curved(phi); x @sign; phi(prox(phi, r, x)) <= phi(r)
        @curved(phi); x @sign; @curved(fun(w: x*phi(w) + dot(r, w))) | @curved(psi, @region); @curved(psi, @region)
        @curved(psi, @region); psi((x + y)/2) <= (psi(x) + psi(y))/2""",
        "d @sign | d >= 1 | x @sign | y @sign | convex(phi) | smooth(phi, y) | r in K",
    ),
    "derivatives": (
        """derivative(f1, @level) @relation @level | derivative(f1, x) @sign | derivative(f1, x, 2) @sign
        derivative(fun(t: f1(t)*f2(t)), x) == derivative(f1, x)*f2(x) + f1(x)*derivative(f2, x) | @curved(f1, @region)
        derivative(f1, x) == derivative(f1, x) | nondecreasing(f1, @region) | lipschitz(f1, @parameter, @region)
        smooth(f1, @parameter, @region) | strongly_convex(f1, @level, @region) | prox(f1, x, 1) @relation x
        differentiable(psi); all(derivative(psi, w) @sign for w in reals); x < y; psi(x) @relation psi(y)
        nondecreasing(psi); differentiable(psi); derivative(psi, x) @sign | @level in subgrad(f1, @level)
        @curved(psi); psi(y) >= psi(x) + derivative(psi, x)*(y - x)""",
        "x @sign | y @sign | 0 < x < 1 | differentiable(psi) | convex(psi)",
    ),
    "conditioning": (
        """E(E(U1 given @told)) == E(U1) | E(U1 given @told) == E(U1) | E(U1 given @told) == U1 | known(U1, @told)
        known(U1, @told1); E(U1*U2 given @told1) == U1*E(U2 given @told1) | E(U1 given @told)^2 <= E(U1^2 given @told)
        independent(U1, @told1); E(U1 given @told1) == E(U1) | E(E(U1 given @told1) given @told2) == E(U1 given @told2)
        E(E(U1 given @told1) given @told2) == E(U1 given @told1) | E(U1 given @told1)^2 <= E(U1^2 given @told1)
        Var(U1) == E(Var(U1 given @told1)) + Var(E(U1 given @told1)) | U1 @sign; E(U1 given @told) @sign
        E(U1 + U2 given @told1) == E(U1 given @told1) + E(U2 given @told1) | independent(U1, U2)
        independent(X, Y); E(U1*U2) == E(U1)*E(U2) | independent(X, Y); independent(U1, U2)
        E(U1 given @told) == 0; E(U1) == 0 | independent(X, Y); independent(X, R[1]); independent(X, Y + R[1])
        independent(X, Y); Var(X + Y) == Var(X) + Var(Y) | E(X given Y) == 0; E(X*U1) == 0
        E(X given Y) == E(X); independent(X, Y) | E(X given Y) == Y; E(Y given X) == X; X == Y
        known(X, J[k]); 0 <= k < m; known(X, J[k + @start]) | known(X, J[k]); 1 <= k <= m; known(X, J[k - 1])
        0 <= k <= m; E(E(U1 given J[m]) given J[k]) == E(U1 given J[k]) | E((U1 - E(U1 given Y))^2) <= E((U1 - U2)^2)
        all(known(R[j], J[j]) and E(R[j] given J[j - @start]) == 0 for j in 1..m); E(sum(R)^2) == E(norm(R)^2)
        all(E(R[j] given J[j - 1]) @sign for j in 1..m); E(sum(R)) @sign | P(X > 0 given Y > 0)*P(Y > 0) <= P(X > 0)""",
        "m >= 1 | m >= 2 | 1 <= k <= m | X @sign | Y @sign | P(Y > 0) > 0 | independent(X, Y) | known(X, Y)",
    ),
    "laws": (
        """X ~ @law; E(S) @relation @constant | X ~ @law; E(S) @relation E(@statistic)
        X ~ @law; Var(X) @relation @parameter | X ~ @law; P(X @relation @level) @relation @parameter | X ~ @law; X @sign
        X ~ @law; subgaussian(X, @parameter) | X ~ @law; E(S) == E(S) | X ~ @law; @level*X + @level ~ @law
        X ~ @law1; Y ~ @law1; E(X*Y) == E(X)^2 | X ~ normal(x, y); @level1*X ~ normal(@level1*x, @level1^2*y)
        X ~ @law; P(X == @level) == 0 | X ~ normal(0, x); Y ~ normal(0, y); independent(X, Y); X + Y ~ normal(0, x + y)
        X ~ @law; Y ~ @law; independent(X, Y); E(S*Y) == E(S)*E(Y) | X ~ @law; x > 0; P(X >= x) <= exp(-x^2/2)
        Z[1] ~ @law; m >= 2; P(Z[1] @relation Z[2]) @relation 1/2 | Z[1] ~ @law; m >= 1; E(sum(Z)^2) @relation m
        subgaussian(X, y); Var(X) <= y^2
        subgaussian(X, y); subgaussian(Y, y); independent(X, Y); subgaussian(X + Y, 2*y)
        subgaussian(X, y); x > 0; y > 0; P(X - E(X) >= x) <= exp(-x^2/(2*y^2))
        0 <= X <= 1; subgaussian(X, @parameter)""",
        "x @sign | y @sign | y > 0 | 0 < x < 1",
    ),
    "integrals": (
        """integral(f1(t) for t in @span) @relation @constant | integral(f1(t) for t in @span) @sign
        integral(f1(t) for t in @span1) == integral(f1(t) for t in @span1) | integral(f1(t)^2 for t in @span) >= 0
        integral(f1(t) for t in @span1) <= integral(f2(t) for t in @span1)
        integral(1 for t in interval(x, y)) == y - x | integral(f1(t) for t in @span) <= integral(f1(t) for t in @span)
        abs(integral(f1(t) for t in @span1)) <= integral(abs(f1(t)) for t in @span1)
        integral(f1(t) + f2(t) for t in @span1) == integral(f1(t) for t in @span1) + integral(f2(t) for t in @span1)
        integral(f1(t) for t in @span) + integral(f1(t) for t in @span) == integral(f1(t) for t in @span)
        integral(derivative(f1, t) for t in interval(x, y)) == f1(y) - f1(x)
        x > 0; integral(t^(x - 1) for t in interval(0, 1)) == 1/x
        x > 0; integral(exp(-x*t) for t in interval(y, oo)) <= 1/x
        m >= 1; integral(f1(t) for t in interval(1, m + 1)) @relation sum(f1(j) for j in 1..m)
        @curved(psi); all(psi(w) <= x for w in @span1); integral(psi(t) for t in @span1) <= x""",
        """x @sign | y @sign | x <= y | 0 < x < 1 | continuous(psi) | nondecreasing(psi)
        all(psi(w) >= 0 for w in reals)""",
    ),
    "series": (
        """sum(a1(j) for j in @start..oo) @relation @constant | sum(a1(j) for j in 1..oo) @sign
        sum(a1(j) for j in 1..oo) == sum(a1(j) for j in 1..oo) | sum(a1(j) for j in 1..oo) <= sum(a2(j) for j in 1..oo)
        sum(a1(j) - a1(j + 1) for j in 1..oo) == a1(1) | sum(a1(j) for j in 1..m) <= sum(a1(j) for j in 1..oo)
        sum(a1(j) for j in 1..oo) == a1(1) + sum(a1(j + @start) for j in 1..oo)
        abs(x) < 1; sum(x^j for j in 0..oo) == 1/(1 - x)
        sum(a1(j) for j in 1..oo) <= x; sum(a1(j)^2 for j in 1..oo) <= x^2
        sum(x^j/factorial(j) for j in @start..oo) == exp(x)
        sum(a1(j) for j in 1..oo) == x; sum(abs(a1(j)) for j in 1..oo) >= x | sum(a1(j) for j in 1..oo) == x; a1(1) <= x
        all(abs(Q[j]) <= a1(j) for j in 1..oo); sum(Q[j] for j in 1..oo) <= sum(a1(j) for j in 1..oo)""",
        "x @sign | 0 < x < 1 | m >= 1 | all(Q[j] @sign for j in 0..oo) | all(0 <= Q[j] <= 1 for j in 0..oo)",
    ),
    "suprema": (
        """sup(f1(t) for t in @anywhere) @relation @constant | inf(f1(t) for t in @anywhere) @relation @level
        sup(f1(t) for t in @anywhere) >= f1(@level) | inf(f1(t) for t in @anywhere1) <= sup(f1(t) for t in @anywhere1)
        sup(f1(t) + f2(t) for t in @anywhere1) <= sup(f1(t) for t in @anywhere1) + sup(f2(t) for t in @anywhere1)
        sup(x*f1(t) for t in @anywhere1) == x*sup(f1(t) for t in @anywhere1)
        y > 0; sup(x*t - y*t^2 for t in @anywhere) == x^2/(4*y)
        all(f1(t) < x for t in @anywhere1); sup(f1(t) for t in @anywhere1) @relation x
        sup(f1(t) for t in @anywhere1) == x; any(f1(t) >= x for t in @anywhere1)
        sup(Q[j] for j in 0..oo) <= x; Q[k] <= x""",
        "x @sign | y @sign | k >= 0 | all(0 <= psi(w) <= 1 for w in reals)",
    ),
    "constants": (
        """u1 @order u2 | u1 + u2 @order max(u1, u2) | @function1(u1 + u2) @order @function1(u1) + @function1(u2)
        @function(u1) @order u1 | u1 @order 1 | (u1 + u2)^@exponent1 @order u1^@exponent1 + u2^@exponent1
        y*u1 @order u1 | u1*u2 @order u1^2 + u2^2 | u1 @order u2; u1^2 @order u2^2 | x lesssim y; u1 @order u2""",
        """x > 0 and y > 0 and z > 0 | x >= 1 and y >= 1 and z >= 1 | x @sign | y @sign | 0 < x < 1 | 1 <= x <= 2
        x <= y""",
    ),
}
ENDINGS = {
    "rates": choices("as n -> oo | as n -> oo | as n -> oo | as n -> 0+ | as n -> oo uniformly in x"),
    "constants": ["", "", "depending on y"],
}
# These take no brackets.
BARE = choices("relation | domain | sign | region | told | law | span | anywhere | definite | size | function | curved")


def filled(text: str, depth: int, chance: Random) -> str:
    chosen: dict[str, str] = {}

    def phrase(hole: re.Match) -> str:
        kind, number = hole.groups()
        if not number or hole[0] not in chosen:
            ends, branches = map(choices, GRAMMAR[kind])
            going_on = branches and depth > 0 and chance.random() < 0.8
            inner = filled(chance.choice(branches if going_on else ends), depth - 1, chance)
            bare = inner.isalnum() or kind in BARE
            chosen[hole[0]] = inner if bare else f"({inner})"
        return chosen[hole[0]]

    return re.sub(r"@([a-z]+)(\d?)", phrase, text)


def random_claim(area: str, chance: Random) -> str:
    laws, conditions = map(choices, AREAS[area])
    *own, shown = filled(chance.choice(laws), 1, chance).split(";")
    others = [filled(each, 1, chance) for each in chance.sample(conditions, chance.randint(0, 1 if own else 3))]
    lines = [f"assume {each}" for each in (*others, *(each for each in own if chance.random() < 0.85))]
    lines.append(f"show {shown} {chance.choice(ENDINGS.get(area, ['']))}")
    return declared(lines, chance)


def declared(lines: list[str], chance: Random) -> str:
    """The claim of these lines, with a random definition for each part that they name, and the types."""

    def names(*texts: str) -> set[str]:
        return set(re.findall(r"\w+", " ".join(texts)))

    parts = [part for part in PARTS if part.partition("(")[0] in names(*lines)]
    lines[:0] = [f"define {part} = {filled(PARTS[part], chance.choice([0, 0, 1, 1, 2]), chance)}" for part in parts]
    used = names(*lines, *(TYPES[name] for name in names(*lines) & TYPES.keys()))
    lets = [f"let {name}: {sort}" for name, sort in TYPES.items() if name in used]
    if "-> oo" in lines[-1] and chance.random() < 0.5:
        lets.append("let n: int")
    return "\n  ".join(["claim sample", *lets, *lines])
