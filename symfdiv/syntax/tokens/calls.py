r"""A letter before a bracket that is no product: the scores `f(x)`, the entry `p(x)`, or `\sigma(z)`."""

from symfdiv.syntax.tokens.defined import after_script, as_function, with_functions_marked
from symfdiv.syntax.tokens.dialects import Language, language
from symfdiv.syntax.tree import Tree, after_atom, head_end, span, texts_of
from symfdiv.syntax.vocabulary import INDEX_LETTERS, REDUCTIONS


def with_calls_settled(tokens: list[Tree]) -> list[Tree]:
    """The tokens have their brackets paired."""
    tokens = _without_features(_without_sample_index(tokens))
    return _with_sigmoid(_with_entries(with_functions_marked(tokens, head_end(tokens))))


def _without_sample_index(tokens: list[Tree]) -> list[Tree]:
    """In `s_{y_i}` and in the head `L(y_i, f(x_i))`, i only numbers the sample."""
    texts, end = texts_of(tokens), head_end(tokens)
    for index in ("i", "n"):
        spelt = (["SUB", index], ["SUB", "{", index, "}"])
        scripts = {at: len(form) for at in range(len(texts)) for form in spelt if texts[at : at + len(form)] == form}
        labels = [at for at in scripts if texts[at - 1] == "y"]
        is_sample = any(at < end or texts[at - 3 : at - 1] == ["SUB", "{"] for at in labels)
        is_bound = any(texts[at - 1] in REDUCTIONS for at in scripts) or texts.count(index) > len(scripts)
        if is_sample and not is_bound:
            dropped = {at + offset for at, length in scripts.items() for offset in range(length)}
            return [token for at, token in enumerate(tokens) if at not in dropped]
    return tokens


def _without_features(tokens: list[Tree]) -> list[Tree]:
    """The scores of `L(f(x), y)` are f, and those of `L(h, x, y)` are the h(x, j), whatever the features x are.

    Such a head is that of a loss also under the name V.
    """
    texts, end = texts_of(tokens), head_end(tokens)
    head, kept, position = "".join(texts[:end]), list[Tree](), 0
    is_applied, is_listed = head.endswith(("(x),y)", "(x))")), head.endswith(",x,y)")
    if not is_applied and not is_listed:
        return tokens
    while position < len(tokens):
        token, ahead = tokens[position], texts[position : position + 3]
        if is_applied and ahead == ["(", "x", ")"] and texts[position - 1] not in ("log", "exp"):
            position += 3
        elif is_listed and position < end and ahead[:2] == [",", "x"]:
            position += 2
        elif is_listed and ahead == ["(", "x", ","] and texts[position - 1] == texts[end - 6]:
            close = after_atom(tokens, position) - 1
            kept += _subscript(token, tokens[position + 3 : close], tokens[close])
            position = close + 1
        else:
            kept.append(token)
            position += 1
    if any(token.matches("NAME", "x") for token in kept):
        return tokens
    return [kept[0].make("NAME", text="L"), *kept[1:]] if kept[0].matches("NAME", "V") else kept


def _subscript(opener: Tree, index: list[Tree], closer: Tree) -> list[Tree]:
    """The subscript starts at its index, since a round bracket there would mean a sorted entry."""
    return [opener.make("SUB"), (*index, closer)[0].make("OPEN", text="{"), *index, closer.make("CLOSE", text="}")]


def _with_entries(tokens: list[Tree]) -> list[Tree]:
    """In `sum_x p(x) log p(x)`, the argument p has an entry for each x. So it has in `p(1)`, `p(y)` and `P(x_i)`."""
    texts, end = texts_of(tokens), head_end(tokens)
    if not end:
        return tokens
    first, *others = texts[texts.index("(", 1) + 1 : end]
    vectors = {first, "p", "P"}
    scripts = (
        tokens[at + 2 : after_atom(tokens, at + 2)]
        for at in range(len(tokens) - 3)
        if texts[at] in REDUCTIONS and tokens[at + 1].type == "SUB"
    )
    indices = {token.text for script in scripts for token in script if token.type == "NAME"} - vectors
    is_matlab = language(tokens[0].place.source) is Language.MATLAB
    indices |= {"y"} & set(others) if first in ("p", "q") or is_matlab else set()
    tokens = list(tokens)
    for at in reversed(range(end, len(tokens) - 3)):
        if texts[at] not in vectors or texts[at + 1] != "(":
            continue
        close = after_atom(tokens, at + 1) - 1
        inside = tokens[at + 2 : close]
        shape = [token.type for token in inside]
        is_offset = shape == ["NAME", "SIGN", "NUMBER"] and texts[at + 2] in INDEX_LETTERS[:-1]
        if shape == ["NAME", "SUB", "NAME"] and texts[at + 2] == "x" != first and texts[at + 4] in indices:
            inside = inside[2:]
        elif shape == ["NUMBER"] and texts[at] == first and (first in ("p", "q") or is_matlab):
            if texts[at + 2] == "0":
                raise span(tokens[at], tokens[close]).refusal("indices count from 1", f"write {first}_1, {first}_2")
        elif texts[at + 2] not in indices or not (is_offset or shape == ["NAME"]):
            continue
        tokens[at + 1 : close + 1] = _subscript(tokens[at + 1], inside, tokens[close])
    return tokens


def _with_sigmoid(tokens: list[Tree]) -> list[Tree]:
    r"""`\sigma` is the sigmoid if it is always applied, and once where a factor would not have its bracket."""
    uses = [at for at, token in enumerate(tokens) if token.matches("NAME", "sigma")]
    texts, openers = texts_of(tokens), [after_script(tokens, at + 1, "POWER") for at in uses]
    if not uses or uses[0] < head_end(tokens) or any(texts[opener] != "(" for opener in openers):
        return tokens
    for at, opener in zip(uses, openers, strict=True):
        if texts[end := after_atom(tokens, opener)] == "SUB":
            whole = span(tokens[at], tokens[after_atom(tokens, end + 1) - 1 if end + 1 < len(tokens) else end])
            raise whole.two_readings("softmax(a)_i", "sigmoid(a_i)")
    may_be_a_factor = all(_holds_a_sum(tokens, opener) for opener in openers)
    may_be_a_factor &= all(texts[at - 1] != "log" for at in uses)
    return tokens if may_be_a_factor else as_function(tokens, uses, 1, "sigmoid")


def _holds_a_sum(tokens: list[Tree], opener: int) -> bool:
    position, end = opener + 1, after_atom(tokens, opener) - 1
    while (position := after_atom(tokens, position)) < end:
        if tokens[position].type == "SIGN":
            return True
    return False
