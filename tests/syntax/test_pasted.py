"""Definitions as they stand in the source of a paper, or come from Wikipedia, Word or a PDF."""

import pytest

from symfdiv.render.text import definition_text
from symfdiv.syntax import read_definition

SHANNON = "H(p) = -sum_i(p_i*log(p_i))"


@pytest.mark.parametrize(
    ("text", "clean"),
    [
        (r"phi(t) = \mathbb{1}_{t < 0} - t + 1_{t > 1} + t^2", "phi(t) = [t < 0] - t + [t > 1] + t^2"),
        (r"phi(t) = \1_{\{t < 1\}}(1 - t) + I_{t < 0}", "phi(t) = [t < 1]*(1 - t) + [t < 0]"),
        ("phi(t) = |1 - t|_+ + |t|^2_+", "phi(t) = max(0, 1 - t) + max(0, t)^2"),
        ("f(u) = u*log2 - log2(u) + log2", "f(u) = u*log(2) - log(u)/log(2) + log(2)"),
        (r"g(x) = \norm{x}_{\ell_1}, w \cdot x = 1, w = (1, 2)", "g(x) = norm(x, 1) where <w, x> = 1, w = [1, 2]"),
        (r"S(p, y) = p \cdot p - \sum (p \cdot p^2)", "S(p, y) = sum_i(p_i^2) - sum_i(p_i^3)"),
        (r"L(a, y) = \frac{1}{K - 1} \sum_j a_j", "L(a, y) = sum_{j=1}^K(a_j)/(K - 1)"),
        (r"H(p) = -K \sum_i p_i^2", "H(p; K) = -K*sum_i(p_i^2)"),
        (r"\ell(y, z) = \max(0, 1 - yz)", "ell(t) = max(0, 1 - t)"),
        (r"\phi(t) = e^{-ct}", "phi(t) = exp(-c*t)"),
        (r"\phi(t) = \mathrm{ct} - t, \mathrm{ct} > 0", "phi(t; ct) = ct - t where ct > 0"),
        ("H(p) = 4pq - plog(p) where q = 1 - p", "H(p) = 4*p*(1 - p) - p*log(p)"),
        (r"f: (0, 1] \to \mathbb{R}, \quad f(t) = \operatorname{ReLU}(t).", "f(t) = max(0, t) where 0 < t <= 1"),
        (r"f(t) \stackrel{\text{def}}{=} \underbrace{1 - t}_{\text{fit}} t \qquad (3)", "f(t) = (1 - t)*t"),
        (r"f(t) = t^a, a \ne \pm 1, t \in ]0, 1[", "f(t) = t^a where a != -1, a != 1, 0 < t < 1"),
        (r"H(p) = -\sum_{i=0}^{k-1} p_i \log p_i \text{ with } 0 \log 0 = 0", SHANNON),
        (r"H(p_1, \dots, p_k) = -p_1 \log p_1 - p_2 \log p_2 - \cdots - p_k \log p_k", SHANNON),
        (r"H(p) = (p_1 \cdots p_n)^{1/n} - \max\{p_1, \ldots, p_n\}", "H(p) = (prod_{i=1}^n(p_i))^(1/n) - p_max"),
        (r"H(p) = \underset{i=1,\dots,k}{\min} p_i", "H(p) = min_i(p_i)"),
        (r"H(p) = \sum_{i,j=1}^{|\mathcal{Y}|} C_{ij} p_i p_j, C_{ij} = i - j", "H(p) = sum_{i,j}((i - j)*p_i*p_j)"),
        (r"H(p) = \sum_{1 \le i < j \le k} p_i p_j", "H(p) = sum_{i<j}(p_i*p_j)"),
        (r"L(a, y) = \max\{a_j : j \ne y\} - a_y", "L(a, y) = max_{j != y}(a_j) - a_y"),
        (r"L(a, y) = \max_{j \ne y} 1 + a_j - a_y", "L(a, y) = max_{j != y}(1 + a_j - a_y)"),
        (r"L_i = \sum_{j \neq y_i} e^{s_j - s_{y_i}}", "L(s, y) = sum_{j != y}(exp(s_j - s_y))"),
        (r"\ell(y_i, f(x_i)) = e^{-y_i f(x_i)}", "ell(t) = exp(-t)"),
        (r"\ell = \max(0, 1 - y s)", "ell(t) = max(0, 1 - t)"),
        (r"L = -y \log \hat y - (1 - y) \log(1 - \hat y)", "S(yhat, y) = -log(yhat_y) where k = 2"),
        (r"g(x) = \|x - \mathbf{1}\|^2, x^\top \mathbf{1} = 1", "g(x) = sum((x - 1)^2) where sum(x) = 1"),
        (r"g(x) = x^a \text{ for some } a \in (0, 1) \cup (1, \infty)", "g(x) = x^a where a > 0, a != 1"),
        ("g(x) = x, x ∈ [0, 1) ∪ {2}", "g(x) = x where 0 <= x < 1 or x = 2"),
        (r"g(x) = c_{neg}(1 - x), c_{neg} > 0 \text{ is a constant}", "g(x) = c_neg*(1 - x) where c_neg > 0"),
        ("g(x) = x if x > 0 and (x < 1 or x > 2) else 0", "g(x) = x if (x > 0 and (x < 1 or x > 2)) else 0"),
        (r"g(x) = \sum_i x_i \log x_i - x_i", "g(x) = sum_i(x_i*log(x_i) - x_i)"),
        (
            r"g(t) = \left\{ \begin{aligned} & 0 && \text{if } t > 1 \\ & t && \text{o.w.} \end{aligned} \right.",
            "g(t) = 0 if t > 1 else t",
        ),
        ("g(t) = 0 for t > 1, 1 for t < 0 and t otherwise", "g(t) = 0 if t > 1 else 1 if t < 0 else t"),
        ("g(t) = if t > 1 then 0 else t", "g(t) = 0 if t > 1 else t"),
        (r"{\displaystyle \mathrm {H} (X):=-{\Bigg (}\sum _{i}p_{i}\log p_{i}{\Bigg )}.}", SHANNON),
        (
            r"{\displaystyle g(a)={\begin{cases}{a^{2}}&{\text{for }}a\leq 1,\\a,&{\text{otherwise.}}\end{cases}}}",
            "g(a) = a^2 if a <= 1 else a",
        ),
        ("H(p)=-∑_(i=1)^k▒〖p_i log\u2061〖p_i 〗 〗", SHANNON),
        ("ϕ(t)={█(1-t,&t<1@0,&t≥1)┤", "phi(t) = 1 - t if t < 1 else 0"),
        ("ϕ(z) = [1 − z]+", "phi(z) = max(0, 1 - z)"),
        ("S(ŷ, y) = ∥ŷ∥∞ − y\u0302_y", "S(yhat, y) = max_i(abs(yhat_i)) - yhat_y"),
    ],
    ids=ascii,
)
def test_it_reads_as_the_clean_text(text, clean):
    assert definition_text(read_definition(text)) == definition_text(read_definition(clean))
