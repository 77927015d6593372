"""Named functions, rewritten into the few that the model has. Most are defined in the language itself."""

import re
from functools import cache

from symfdiv.syntax.parsing.parser import parse_value
from symfdiv.syntax.statements.ellipses import without_ellipsis
from symfdiv.syntax.tokens.dialects import Language, language
from symfdiv.syntax.tree import CONDITIONS, Tree, walk
from symfdiv.syntax.vocabulary import REDUCTIONS, words

PRIMITIVE = words("exp log abs sign erf sin cos tan sinh cosh tanh asin acos atan asinh acosh atanh LambertW")

_OF_ONE = {
    "sqrt": "x^(1/2)",
    "cbrt": "sign(x)*abs(x)^(1/3)",
    "square": "x^2",
    "reciprocal": "1/x",
    "log2": "log(x)/log(2)",
    "log10": "log(x)/log(10)",
    "log1p": "log(1 + x)",
    "expm1": "exp(x) - 1",
    "exp2": "2^x",
    "erfc": "1 - erf(x)",
    "ndtr": "(1 + erf(x/sqrt(2)))/2",
    "cot": "cos(x)/sin(x)",
    "sec": "1/cos(x)",
    "csc": "1/sin(x)",
    "coth": "cosh(x)/sinh(x)",
    "sech": "1/cosh(x)",
    "csch": "1/sinh(x)",
    "asec": "acos(1/x)",
    "acsc": "asin(1/x)",
    "acoth": "atanh(1/x)",
    "asech": "acosh(1/x)",
    "acsch": "asinh(1/x)",
    "relu": "max(0, x)",
    "softplus": "log(1 + exp(x))",
    "sigmoid": "1/(1 + exp(-x))",
    "logsigmoid": "-log(1 + exp(-x))",
    "logit": "log(x/(1 - x))",
    "entr": "-x*log(x)",
    "Heaviside": "(1 + sign(x))/2",
    "logsumexp": "log(sum(exp(x)))",
    "softmax": "exp(x)/sum(exp(x))",
    "log_softmax": "x - log(sum(exp(x)))",
    "norm": "sqrt(sum(x^2))",
    "mean": "sum(x)/len(x)",
    "array": "x",
    "zeros_like": "0",
    "ones_like": "1",
    "Not": "not x",
    "negative": "-x",
    "rsqrt": "1/sqrt(x)",
    "xlogx": "x*log(x)",
    "log_ndtr": "log(ndtr(x))",
    "elu": "x if x > 0 else exp(x) - 1",
    "one_hot": "e_x",
}
_OF_TWO = {
    "log": "log(x)/log(y)",
    "pow": "x^y",
    "Rational": "x/y",
    "logaddexp": "log(exp(x) + exp(y))",
    "xlogy": "x*log(y)",
    "xlog1py": "x*log(1 + y)",
    "rel_entr": "x*log(x/y)",
    "kl_div": "x*log(x/y) - x + y",
    "softplus": "log(1 + exp(y*x))/y",
    "norm": "(sum(abs(x)^y))^(1/y)",
    "dot": "x @ y",
    "multiply": "x*y",
    "divide": "x/y",
    "subtract": "x - y",
    "cross_entropy": "log(sum(exp(x))) - x_y",
    "clamp_min": "max(x, y)",
    "clamp_max": "min(x, y)",
    "binary_cross_entropy": "-y*log(x) - (1 - y)*log(1 - x)",
    "binary_cross_entropy_with_logits": "log(1 + exp(x)) - y*x",
    "add": "x + y",
    "hypot": "sqrt(x^2 + y^2)",
    "Heaviside": "0 if x < 0 else y if x = 0 else 1",
    "elu": "x if x > 0 else y*(exp(x) - 1)",
    "leaky_relu": "x if x > 0 else y*x",
    "one_hot": "e_x",
    "Eq": "x = y",
    "Ne": "x != y",
}
_OF_THREE = {
    "clip": "min(max(x, y), z)",
    "where": "y if x else z",
    "cross_entropy": "log(sum(exp(x))) - (1 - z)*x_y - z*mean(x)",
}
_TEMPLATES = {1: _OF_ONE, 2: _OF_TWO, 3: _OF_THREE}
_NORMS = {"0": "sum([x != 0])", "1": "sum(abs(x))", "2": "sqrt(sum(x^2))", "oo": "max(abs(x))"}

_ALONG_AN_AXIS = words("sum prod max min mean logsumexp softmax log_softmax norm")
_AXIS_OPTIONS = words("axis dim keepdims keepdim")
_LAST_ARGUMENT = {
    "norm": ("ord", "p"),
    "softplus": ("beta",),
    "LambertW": ("k",),
    "log": ("base",),
    "elu": ("alpha",),
    "leaky_relu": ("negative_slope",),
    "one_hot": ("num_classes",),
    "cross_entropy": ("label_smoothing",),
}


def rewritten(tree: Tree) -> Tree:
    """The tree with only primitive functions, and reductions, `maximum`, `minimum`, `largest` and `len`."""
    if tree.type == "call" and tree.text in ("sum", "prod") and [part.type for part in tree.parts[1:]] == ["list"]:
        body, limits = tree.parts  # SymPy's Sum(body, (i, 1, k)), and Mathematica's Sum[body, {i, k}]
        if len(limits.parts) not in (2, 3):
            raise limits.refusal("these are no limits of a sum", "write (i, 1, k)")
        index, *start, high = limits.parts
        low = start[0] if start else index.number(1)
        tree = tree.make("over", body, tree.make("compare", index, low, text="="), high, text=tree.text)
    if tree.type == "call" and tree.text in REDUCTIONS and len(tree.parts) == 1:
        inner = tree.parts[0].parts[0] if tree.parts[0].type == "list" and tree.parts[0].parts else tree.parts[0]
        tree = _comprehension(tree, *inner.parts) if inner.type == "comprehension" else tree
    tree = tree.mapped(rewritten)
    return without_ellipsis(_call(tree, tree.text, _positional(tree)) if tree.type == "call" else tree)


def _comprehension(call: Tree, body: Tree, loop: Tree) -> Tree:
    """Python's `sum(body for x in p)` and `sum(body for i in range(k) if condition)`."""
    loop, *filters = loop.parts[:3] if loop.type == "cases" else (loop,)
    if loop.type != "in" or loop.parts[0].type != "NAME" or len(filters) > 1:
        raise loop.refusal("this loop cannot be read", "write for i in range(k), or for x in p")
    (index, collection), upper = loop.parts, call.make("none")
    if collection.matches("call", "range") and len(collection.parts) == 1:
        upper = upper if collection.parts[0].matches("call", "len") else collection.parts[0]
        for tree in walk((call.make("list", body), *filters)):
            indexing = tree.type == "sub" or (tree.type == "compare" and all(p.type == "NAME" for p in tree.parts))
            if not indexing and any(part.matches("NAME", index.text) for part in tree.parts):
                raise tree.refusal(f"'{index.text}' counts from 0 here, and indices from 1", "write sum_i(...)")
    else:
        element, index = index, index.make("NAME", text=f"i{call.place.start}")
        entry = {element.text: element.make("sub", collection, index)}
        body, filters = body.replaced(entry), [part.replaced(entry) for part in filters]
    return call.make("over", body, call.make("list", index, *filters), upper, text=call.text)


@cache
def _template(text: str) -> Tree:
    return rewritten(parse_value(text))


def _filled(call: Tree, text: str, arguments: list[Tree]) -> Tree:
    values = dict(zip("xyz", arguments, strict=False))

    def moved(tree: Tree) -> Tree:
        if tree.matches("NAME", *values):
            return values[tree.text]
        return call.make(tree.type, *map(moved, tree.parts), text=tree.text)

    return moved(_template(text))


def _is_axis(tree: Tree) -> bool:
    return tree.typed in ("0", "1", "-1")


def _positional(call: Tree) -> list[Tree]:
    """The arguments, with the keywords of array libraries put in their places."""
    name, arguments = call.text, list[Tree]()
    bounds: dict[str, Tree] = {}
    for part in call.parts:
        key = part.parts[0].typed if part.matches("compare", "=") and part.parts[0].typed.isidentifier() else ""
        if not key or name in ("indicator", "where", "And", "Or", "Not", "array"):
            arguments.append(part)
        elif key in _LAST_ARGUMENT.get(name, ()):
            arguments.append(part.parts[1])
        elif name == "clip" and key.removeprefix("a_") in ("min", "max"):
            bounds[key.removeprefix("a_")] = part.parts[1]
        elif name not in _ALONG_AN_AXIS or key not in _AXIS_OPTIONS:
            raise part.refusal(f"'{name}' has no option '{key}' here")
    if name == "leaky_relu" and len(arguments) == 1 and call.typed.startswith(("F.", "torch.", "jax.")):
        arguments.append(_filled(call, "1/100", []))  # TensorFlow has another default
    if bounds:
        arguments += [bounds.get(key, call.make("NAME", text="None")) for key in ("min", "max")[len(arguments) - 1 :]]
    if len(arguments) == 2 and name in _ALONG_AN_AXIS - {"norm"} and _is_axis(arguments[1]):
        if name not in ("max", "min") or re.match(r"[\w.]*reduce_", call.typed):
            return arguments[:1]
        opening = call.place.source[call.place.start : arguments[1].place.start]
        if re.search(r"^[\w.]+\.a?(max|min)\(|\.a?(max|min)\(\s*$", opening):
            first, second = (argument.typed for argument in arguments)
            raise call.two_readings(f"{name}imum({first}, {second})", f"{name}({first}, axis={second})")
    return arguments


def _listed_cases(call: Tree, pairs: Tree, otherwise: Tree | None = None) -> Tree:
    """Mathematica's `Piecewise[{{value, condition}, ...}, otherwise]`, which is 0 where no case applies."""
    rows = pairs.parts if all(part.type == "list" for part in pairs.parts) else (pairs,)
    if pairs.type != "list" or any(len(row.parts) != 2 for row in rows):
        raise pairs.refusal("these are no cases", "write Piecewise[{{x, x > 0}}, 0]")
    return call.make("cases", *(part for row in rows for part in row.parts), otherwise or call.number(0))


def _call(call: Tree, name: str, arguments: list[Tree]) -> Tree:
    count = len(arguments)
    _check_meaning(call, name, count)
    match name:
        case "max" | "min" | "maximum" | "minimum" if count:
            return _extremum(call, name[:3], arguments)
        case "And" | "Or" if count:
            return call.make(name.lower(), *arguments)
        case "indicator" if count == 1 and arguments[0].type in CONDITIONS:
            return call.make("list", *arguments, text="[]")
        case "Piecewise" if count in (1, 2) and language(call.place.source) is Language.MATHEMATICA:
            return _listed_cases(call, *arguments)
        case "Piecewise" if count and all(pair.type == "list" and len(pair.parts) == 2 for pair in arguments):
            return call.make("cases", *(part for pair in arguments for part in pair.parts))
        case "indicator" | "Piecewise":
            raise call.refusal(f"'{name}' needs a condition", "write [x > 0], or Piecewise((x, x > 0), (0, True))")
        case "clip" if count == 3:
            ends = (call.make("neg", call.make("NAME", text="oo")), call.make("NAME", text="oo"))
            arguments[1:] = (end if own.text == "None" else own for own, end in zip(arguments[1:], ends, strict=True))
        case "norm" if count == 2 and not arguments[1].parts and arguments[1].text in _NORMS:
            return _filled(call, _NORMS[arguments[1].text], arguments)
    if name in _TEMPLATES.get(count, ()):
        return _filled(call, _TEMPLATES[count][name], arguments)
    fits = {"LambertW": count in (1, 2), "largest": count > 1, "len": count <= 1}
    if fits.get(name, count == 1 and (name in PRIMITIVE or name in REDUCTIONS)):
        return call.make("call", *arguments, text=name)
    raise call.refusal(f"'{name}' does not take {count} argument{'s' * (count != 1)}")


def _check_meaning(call: Tree, name: str, count: int) -> None:
    """Some names mean different things to different authors or libraries."""
    if name == "acot":
        raise call.two_readings("atan(1/x)", "pi/2 - atan(x)")
    if name == "kl_div" and call.typed.startswith(("F.", "torch.", "nn.")):
        raise call.refusal("PyTorch's kl_div is not supported", "write its formula out")
    if name == "cross_entropy" and count == 3 and "label_smoothing" not in call.place.source:
        raise call.refusal("'cross_entropy' takes the scores, the label and perhaps label_smoothing=...")


def _extremum(call: Tree, name: str, arguments: list[Tree]) -> Tree:
    """Of several values, which may be in a list; or over the entries of one."""
    if len(arguments) == 1 and arguments[0].type == "list" and len(arguments[0].parts) > 1:
        arguments = list(arguments[0].parts)
    return call.make("call", *arguments, text=name if len(arguments) == 1 else f"{name}imum")
