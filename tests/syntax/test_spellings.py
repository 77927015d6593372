"""Each spelling has the value of a formula written in Python."""

from math import asin, atan, e, erf, exp, inf, log, pi, prod, sqrt, tanh

import pytest
from syntax.evaluation import value

from symfdiv.syntax import read_definition

P, A, C = (0.5, 0.2, 0.3), (0.4, -1.5, 2.0), ((0, 1, 4), (2, 0, 1), (3, 5, 0))
COSTS = " where C = [[0, 1, 4], [2, 0, 1], [3, 5, 0]]"

SCALAR = [
    (
        lambda x: x * log(x) - x + 1 if x > 0 else None,
        "x log x - x + 1",
        "g(x) := x\u00a0ln\u00a0x − x + 1.",
        r"$$f(x) = x\,\ln x - x + 1;$$",
        r"\begin{align} g(x) &= x \log\left(x\right) \\ &\quad - x + 1 \label{eq:kl} \end{align}",
        "lambda u: scipy.special.xlogy(u, u) - (u - 1)",
        "def kl(u: np.ndarray) -> np.ndarray:\n    z = u * u.log()  # nats\n    return z - u + 1",
        r"t \mapsto t \operatorname{log} t - t + 1",
        "𝑥·log(𝑥) –\n 𝑥 + 1",
    ),
    (
        lambda x: max(0, 1 - x) ** 2,
        "phi(t) = [1 - t]_+^2",
        "phi(t) = (1 - t)^2_+",
        "φ(t) = (1 − t)₊²",
        r"\ell_{\text{sq}}(t) = \max\{0, 1-t\}^{2}",
        "phi(t) = torch.clamp(1 - t, min=0)**2",
        "phi(t) = np.square(np.clip(1 - t, 0, None))",
        "phi(t) = jax.nn.relu(1 - t).pow(2)",
        "phi(t) = (1 - t)**2 * (t < 1)",
        r"phi(t) = (1-t)^2 \mathbb{1}_{\{t \le 1\}}",
        "phi(t) = (1-t)^2 I[t<1]",
        "sp.Max(0, 1 - t)**2",
        "t -> max(0, 1 - t)^2",
    ),
    (
        lambda x: x * x / 2 if abs(x) <= 1 else abs(x) - 0.5,
        "x^2/2 if abs(x) <= 1 else abs(x) - 1/2",
        "1/2 x^2 if |x| ≤ 1, |x| - ½ if |x| > 1",
        "g(x) = {x²/2 if -1 <= x <= 1; |x| - 0.5 otherwise}",
        r"\begin{cases} \frac12 x^2, & \text{if $|x| \le 1$}, \\ \lvert x\rvert-\tfrac12 & \text{else.} \end{cases}",
        r"\left\{\begin{array}{ll} x^2/2 & x \in [-1, 1] \\ \bigl|x\bigr| - .5 & \mbox{otherwise} \end{array}\right.",
        "Piecewise((x**2/2, (x >= -1) & (x <= 1)), (Abs(x) - Rational(1, 2), True))",
        "Piecewise((x*x/2, ~((x < -1) | (x > 1))), (Abs(x) - 1/2, True))",
        r"\[ x^2/2~\text{ if \(|x| \le 1\) else }~|x| - 1/2 \]",
        "np.where((x < -1) | (x > 1), np.abs(x) - 5e-1, 0.5*x**2)",
        "def huber(x, delta=1): return x**2/2 if abs(x) <= delta else delta*(abs(x) - delta/2)",
    ),
    (
        lambda x: log(1 + exp(-x)) / log(2),
        r"\log_2(1 + e^{-z})",
        "log(1 + e^-t)/log 2",
        "log2(1 + e⁻ᵗ)",
        "math.log(1 + E**(-x), 2)",
        "-F.logsigmoid(x)/np.log(2.0)",
        "np.logaddexp(0, -x)/ln2",
        r"\frac{1}{\ln 2}\ln\big(1+\mathrm{e}^{-x}\big)",
    ),
    (lambda x: 2 * sqrt(x * (1 - x)) if 0 <= x <= 1 else None, r"2\sqrt{p(1-p)}", "2√(p(1−p))", "2 (p - p^2)^0.5"),
    (lambda x: log(2 * x) if x > 0 else None, "log 2x", r"\log 2 x", "log(2x)"),
    (lambda x: log(x) ** 2 if x > 0 else None, "log^2 x", "log(x)^2", "log x log x", r"\log{\left(x \right)}^{2}"),
    (lambda x: asin(x) if abs(x) <= 1 else None, "sin^-1 x", r"\sin^{-1}(x)", "arcsin x", "np.arcsin(x)"),
    (lambda x: 2 / pi * atan(x) + 1 / tanh(x) + erf(x), r"\frac{2}{\pi}\arctan x + \coth x + \mathrm{erf}(x)"),
    (lambda x: abs(abs(x) - 1), "||x| - 1|", r"\left| |x| - 1 \right|"),
    (lambda x: abs(x) * abs(x - 1), "|x||x - 1|"),
    (lambda x: -(x**2) + 2 ** (-x * x) + e, "-x^2 + 2^-x^2 + e"),
    (lambda x: 8 * x, "2^T*x where T = 3", "2^3*x"),
    (lambda x: exp(-x) * (1 + x), "e^-x (1 + x)", "(1 + x) exp -x"),
    (lambda x: x / 2 / 3 * 4, "x/2/3*4", r"\frac x2 \cdot \frac43"),
    (lambda x: x * x if x >= 0 else inf, "x^2 + oo*[x < 0]", "x**2 if x >= 0 else float('inf')"),
    (lambda x: x if 0 < x <= 1 else None, "x where x in (0, 1]", r"x, \quad 0 < x \le 1", "x if 0 < x <= 1"),
    (lambda x: x if x >= 0 else None, r"x \text{ for } x \in \mathbb{R}_{\ge 0}", "x for x ∈ [0, ∞)", "sqrt(x)^2"),
    (lambda x: 3 * x + 6, "g(x) = c*x + b where b = 2c, c = 3", "g(x) = 3z where z = x + 2"),
]

VECTOR = [
    (
        -sum(p * log(p) for p in P),
        "H(p) = -sum_i(p_i*log(p_i))",
        "H(p) = -sum_i p_i log p_i",
        r"H(p) = \sum_i -p_i \log p_i",
        "\ndef H(p):\n    k = len(p)\n    return -k*np.mean(p*np.log(p))\n",
        "H(p) = -sum(p_i * log(p_i))",
        "H(p) = −∑ᵢ pᵢ ln pᵢ",
        r"H(\pi) = -\sum\limits_{k=1}^K \pi_k \log \pi_k",
        r"H(\mathbf{p}) = \sum_{1 \le i \le n} p_i \log\frac{1}{p_i}",
        r"H(p) = -\sum_{i \in [d]} p_i\log p_i",
        r"H(p) = -\langle p, \log p \rangle",
        r"H(p) = -p^\top \log p",
        "H = -np.sum(p*np.log(p), axis=-1)",
        "H(p) = -(p * p.log()).sum(dim=-1)",
        "H(p) = -p @ np.log(p)",
        "H(p) = -sum(x*log(x) for x in p if x > 0)",
        "H(p) = -sum([p[i]*log(p[i]) for i in range(len(p))])",
        "H(p) = -Sum(p[i]*log(p[i]), (i, 1, k))",
        "H(p1, p2, p3) = -p1 log p1 - p2 log p2 - p3 log p3",
        "H(p) = -p[0]*log(p[0]) - p[1]*log(p[1]) - p[2]*log(p[-1])",
    ),
    (
        1 - sum(p * p for p in P),
        r"H(p) = 1 - \|p\|_2^2",
        r"H(p) = 1 - \lVert p \rVert^2_2",
        "H(p) = 1 - ||p||^2",
        "H(p) = 1 - |p|_2^2",
        r"H(p) = \mathbf{1}^\top p - p^\top p",
        r"H(p) = 1 - \sum_i p^2_i",
        r"H(p) = \sum_{i \ne j} p_ip_j",
        r"H(p) = 2\sum_{i<j} p_i p_j",
        r"H(p) = \sum_i (1 - p_i) p_i",
        "H(p) = 1 - p^T p",
        "H(p) = 1 - p.size*np.mean(p**2)",
        "H(p) = 1 - np.linalg.norm(p, ord=2)**2",
    ),
    (0.5, "H(p) = 1 - max(p)", r"H(p) = 1 - \|p\|_\infty", r"H(p) = \min_i (1 - p_i)", "H(p) = p_(2) + p_{[3]}"),
    (3 * prod(P) ** (1 / 3), r"H(p) = k \prod_{i=1}^k p_i^{1/k}", r"H(p_1, p_2, p_3) = 3\sqrt[3]{p_1 p_2 p_3}"),
    (
        min(sum(P[i] * C[i][j] for i in range(3)) for j in range(3)),
        "H(p) = min_l(sum_i(p_i*C_{i,l}))" + COSTS,
        "H(p) = np.min(C.T @ p)" + COSTS,
        r"H(p) = \min_l \sum_i C_{il} p_i, C = \begin{pmatrix} 0&1&4 \\ 2&0&1 \\ 3&5&0 \end{pmatrix}",
    ),
    (sum(P[i] * C[i][j] * P[j] for i in range(3) for j in range(3)), "g(x) = x^T C x" + COSTS, "x @ C @ x" + COSTS),
    (0.3**2 + 0.1**2, "g(x) = sum_{i=1}^{k-1}((x_{i+1} - x_i)^2)", r"g(x) = \sum_{i=2}^n (x_i - x_{i-1})^2"),
    (0.5**2 / 0.2 + 0.3, "g(x, y, z) = x^2/y + z", "lambda a, b, c: a**2/b + c"),
    (0.3, "g(x) = largest(2, x_1, x_2, x_3) if all_i(x_i > 0) else 0"),
]

LOSSES = [
    (
        log(sum(map(exp, A))) - A[1],
        r"\ell(\alpha, y) = \log \sum_{j=1}^{k} e^{\alpha_j - \alpha_y}",
        r"L(z, y) = -\log \frac{\exp(z_y)}{\sum_{y'} \exp(z_{y'})}",
        "L(a, y) = -log(e^a_y / sum_j e^a_j)",
        "L(y, a) = torch.logsumexp(a, 0) - a[y]",
        "L(a, y) = -F.log_softmax(a, dim=-1)[y]",
        "L(a, y) = -log(q_y) where q_i = exp(a_i)/sum_j(exp(a_j))",
        "L(a, y) = -sum_j([j = y]*log(q_j)) where q_i = exp(a_i)/sum_j(exp(a_j))",
        "L(a, y) = F.cross_entropy(a, y)",
    ),
    (
        sum(max(0, 1 + a - A[1]) for a in (A[0], A[2])),
        r"L(a, y) = \sum_{j \neq y} [1 + a_j - a_y]_+",
        r"L(a, y) = \sum_{\substack{j=1 \\ j \ne y}}^K (1 + a_j - a_y)^+",
        r"L(a, y) = \sum_{j \in [k] \setminus \{y\}} (1 + a_j - a_y)_+",
        r"L(a, y) = \sum_{j \in \mathcal{Y}} (1 - \delta_{jy} + a_j - a_y)_+",
        "L(a, y) = sum(relu(1 - e_y + a - a_y))",
        "L(a, y) = sum_{j: j != y}(max(0, 1 + a_j - a_y))",
        "L(a, y) = sum(max(0, 1 + a[j] - a[y]) for j in range(k) if j != y)",
    ),
    (1 - A[1] + max(2.0 - 1, (2.4 - 1) / 2, (0.9 - 1) / 3), "L(a, y) = 1 - a_y + max_m((sum_{i <= m}(a_(i)) - 1)/m)"),
    (
        sum(c * a for c, a in zip(C[1], A, strict=True)),
        "L(a, y) = sum_j C_{yj} a_j" + COSTS,
        "L(a, y) = C[y] @ a" + COSTS,
    ),
]


def rows(table):
    return [pytest.param(text, expected, id=ascii(text)) for expected, *texts in table for text in texts]


@pytest.mark.parametrize(("text", "function"), rows(SCALAR))
def test_one_variable(text, function):
    definition = read_definition(text)
    for x in (-2.5, -0.75, 0.25, 0.9, 3.0):
        assert value(definition, x) == pytest.approx(function(x))


@pytest.mark.parametrize(("text", "expected"), rows(VECTOR))
def test_vectors(text, expected):
    assert value(read_definition(text), P) == pytest.approx(expected)


@pytest.mark.parametrize(("text", "expected"), rows(LOSSES))
def test_losses(text, expected):
    assert value(read_definition(text), A, label=2) == pytest.approx(expected)
