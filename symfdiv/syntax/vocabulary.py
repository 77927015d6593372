"""The words of the language, and what each spelling calls them."""

from difflib import get_close_matches


def words(text: str) -> frozenset[str]:
    return frozenset(text.split())


def _table(text: str) -> dict[str, str]:
    """Each line is a word followed by its other spellings."""
    return {spelling: line.split()[0] for line in text.strip().splitlines() for spelling in line.split()}


GREEK = words("""
    alpha beta gamma delta epsilon zeta eta theta iota kappa lambda mu nu xi omicron pi rho sigma tau upsilon phi chi
    psi omega Gamma Delta Theta Lambda Xi Pi Sigma Upsilon Phi Psi Omega ell
""")

NAMES = _table("""
    epsilon varepsilon
    Delta triangle
    theta vartheta
    phi varphi
    rho varrho
    kappa varkappa
    lambda lamda
    oo infty Inf infinity Infinity
""")

CIRCULAR = words("sin cos tan cot sec csc sinh cosh tanh coth sech csch")
REDUCTIONS = words("sum prod max min sup inf all")

FUNCTIONS = {
    **{name: name for name in CIRCULAR | REDUCTIONS},
    **{f"{prefix}{name}": f"a{name}" for name in CIRCULAR for prefix in ("a", "arc", "ar")},
    **{
        name: name
        for name in words("""
            sqrt cbrt log2 log10 log1p expm1 exp2 erf erfc square reciprocal relu softplus softmax log_softmax logit
            logaddexp xlogy xlog1py entr rel_entr kl_div norm mean len clamp_min clamp_max largest zeros_like ones_like
            cross_entropy multiply divide subtract range Rational Piecewise Heaviside ndtr
        """)
    },
    **_table("""
        exp Exp
        log ln Log
        abs Abs fabs absolute
        sign sgn Sign
        sum Sum
        prod Product
        max amax
        min amin
        maximum Max fmax
        minimum Min fmin
        pow power Pow
        LambertW lambertw
        sigmoid expit
        logsigmoid log_sigmoid log_expit
        logsumexp LogSumExp lse LSE
        dot inner matmul vdot
        clip clamp
        array asarray tensor as_tensor float Integer
        indicator Indicator
        And logical_and
        Or logical_or
        Not logical_not
        Eq
        Ne
    """),
}

_CALLS = _table("""
    sum total reduce_sum
    prod reduce_prod
    max reduce_max
    min reduce_min
    mean reduce_mean
    logsumexp reduce_logsumexp
    maximum pmax
    minimum pmin
    clip clip_by_value
    norm vector_norm
    len length numel
    array int double
    where ifelse
    indicator boole
    add
    subtract sub
    multiply mul
    divide div true_divide
    negative neg
    square abs2
    softplus log1pexp
    sigmoid plogis
    logit qlogis
    ndtr pnorm normcdf
    log_ndtr
    LambertW productlog
    Heaviside heaviside
    hypot
    rsqrt
    xlogx
    elu
    leaky_relu
    one_hot
    binary_cross_entropy
    binary_cross_entropy_with_logits
""") | {"If": "where"}
"""Words that name a function only before a bracket."""


def called(word: str) -> str | None:
    """The function that the word names before a bracket, in any case: `ReLU(x)`, `ArcTan[x]`."""
    spellings = (word, word.lower()) if len(word) > 2 else (word,)
    found = (table.get(spelling) for spelling in spellings for table in (FUNCTIONS, _CALLS))
    return None if word.lower() == "where" else next(filter(None, found), None)


KEYWORDS = {
    **dict.fromkeys(("where", "with"), ("SEPARATOR", "where")),
    **{word: ("SEPARATOR", word) for word in ("for", "when")},
    **{word: ("STATEMENT", word) for word in ("elif", "return")},
    "forall": ("FORALL", "for"),
    **dict.fromkeys(("else", "otherwise", "elsewhere"), ("ELSE", "else")),
    **{word: (word.upper(), word) for word in ("if", "then", "and", "or", "not", "in", "solves")},
}

COMMANDS = {
    **dict.fromkeys(("le", "leq", "leqslant", "leqq", "preceq"), ("COMPARE", "<=")),
    **dict.fromkeys(("ge", "geq", "geqslant", "geqq", "succeq"), ("COMPARE", ">=")),
    **dict.fromkeys(("ne", "neq"), ("COMPARE", "!=")),
    **dict.fromkeys(("coloneqq", "coloneq", "triangleq", "defeq", "eqdef", "equiv", "doteq"), ("COMPARE", "=")),
    **dict.fromkeys(("cdot", "odot", "times", "ast"), ("TIMES", "*")),
    **dict.fromkeys(("to", "rightarrow", "longrightarrow"), ("ARROW", "")),
    **dict.fromkeys(("downarrow", "searrow"), ("ARROW", "+")),
    **dict.fromkeys(("uparrow", "nearrow"), ("ARROW", "-")),
    **dict.fromkeys(("frac", "dfrac", "tfrac", "cfrac", "nicefrac", "sfrac"), ("FRACTION", "")),
    **dict.fromkeys(("land", "wedge"), ("AND", "and")),
    **dict.fromkeys(("lor", "vee"), ("OR", "or")),
    **dict.fromkeys(("neg", "lnot"), ("NOT", "not")),
    **dict.fromkeys(("dots", "ldots", "cdots", "dotsc", "dotsb"), ("NAME", "...")),
    **dict.fromkeys(("quad", "qquad"), ("GAP", ",")),
    **dict.fromkeys(("colon", "mid"), ("SEPARATOR", ":")),
    **dict.fromkeys(("setminus", "backslash"), ("WITHOUT", "")),
    **dict.fromkeys(("R", "RR", "reals"), ("NAME", "R")),
    **dict.fromkeys(("ind", "indic"), ("FUNCTION", "indicator")),
    "e": ("NAME", "e"),
    "eps": ("NAME", "epsilon"),
    "cr": ("SEPARATOR", "\\\\"),
    "cup": ("UNION", ""),
    "over": ("SEPARATOR", "over"),
    "lt": ("COMPARE", "<"),
    "gt": ("COMPARE", ">"),
    "succ": ("COMPARE", ">"),
    "div": ("TIMES", "/"),
    "mapsto": ("MAPSTO", ""),
    "sqrt": ("ROOT", ""),
    "surd": ("FUNCTION", "sqrt"),
    "langle": ("OPEN", "<"),
    "rangle": ("CLOSE", ">"),
    "lbrace": ("OPEN", "\\{"),
    "rbrace": ("CLOSE", "\\}"),
    "lbrack": ("OPEN", "["),
    "rbrack": ("CLOSE", "]"),
    "llbracket": ("OPEN", "["),
    "rrbracket": ("CLOSE", "]"),
    "lvert": ("OPEN", "|"),
    "rvert": ("CLOSE", "|"),
    "lVert": ("OPEN", "||"),
    "rVert": ("CLOSE", "||"),
    "vert": ("BAR", "|"),
    "Vert": ("BAR", "||"),
}

LOCAL = "@"
"""Starts the name of a function that the text defines. One that ends in `_` takes its subscript as a last argument."""

ONES = "all ones"
"""The name of the vector whose entries are 1. No text can spell it."""

INDEX_LETTERS = ("i", "j", "l", "m", "y")

USUAL_VARIABLES = words("x t u v y z p q")

LABELS = words("y Y target targets label labels")

PREDICTIONS = words("p q yhat phat qhat")
"""Names that papers give to predicted probabilities."""

FUNCTION_LETTERS = words("f g h phi psi Phi Psi Gamma Theta sigma zeta W H L ell Omega")
"""Letters that papers use for functions: before a bracket, they are not taken for a factor."""


def is_letter(name: str) -> bool:
    """A name that may be a parameter without being declared."""
    return len(name) == 1 or name in GREEK


def did_you_mean(word: str, options: list[str], cutoff: float = 0.65) -> str | None:
    close = [option for option in options if sorted(option) == sorted(word.lower())]
    close += get_close_matches(word.lower(), options, n=1, cutoff=cutoff)
    return f"did you mean '{close[0]}'?" if close else None
