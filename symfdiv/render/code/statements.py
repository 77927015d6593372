"""A formula for floating point, as statements of array code. Classes are the last axis; a second index adds another."""

from sympy import Basic, Expr, S, Symbol, Tuple

from symfdiv.model import nodes as model
from symfdiv.model.conditions import AtMost
from symfdiv.model.errors import Undecided
from symfdiv.render.code.arithmetic import Code, Level
from symfdiv.render.code.expressions import Expressions, is_index
from symfdiv.theory.floating import nodes
from symfdiv.theory.floating.setting import depth_of

# Each reduction's function, and the value that leaves it unchanged.
_REDUCTIONS: dict[type, tuple[str, Expr]] = {
    model.SumOver: ("sum", S.Zero),
    model.ProdOver: ("prod", S.One),
    model.MaxOver: ("amax", S.NegativeInfinity),
    model.MinOver: ("amin", S.Infinity),
    nodes.ArgMax: ("argmax", S.NegativeInfinity),
    nodes.LogSumExp: ("", S.NegativeInfinity),
}
_VECTORS = {
    nodes.SHIFTED: "_shifted({})",
    nodes.PINNED: "_pinned({}, {})",
    nodes.CENTRED: "_centred({}, {})",
    nodes.ODDS: "_log_odds({}, {})",
    nodes.MOVED: "{} + {}",
    nodes.FINITE: "xp.where({0} == -xp.inf, 0, {0})",
    nodes.MASKED: "_cast({0} == -xp.inf, {0}.dtype)",
}


class Statements(Expressions):
    """Adds entries, reductions and solvers."""

    def _vector(self, term: nodes.Vector) -> Code:
        how, source, *rest = term.args
        if how == nodes.ANCHORED:
            caps = f"_array([{', '.join(self.code(cap).text for cap in rest)}], {self.like})"
            named = self.scopes.named(Code(caps, Level.ATOM, ()), "caps")
            return Code(f"_anchored({self._whole(source)}, {named.text})", Level.ATOM, ())
        more = (
            self._index(part).text if how == nodes.PINNED else self.code(part).at_least(Level.PRODUCT) for part in rest
        )
        return Code(_VECTORS[how].format(self._whole(source), *more), Level.SUM, ())

    def _whole(self, vector: Expr) -> str:
        return self.scopes.once(vector, lambda: self.code(vector), "safe", True, "whole").text

    def _entry(self, term: model.Entry | model.Sorted) -> Code:
        vector, place = self._whole(term.args[0]), term.args[1]
        if isinstance(term, model.Sorted):
            ordered = Code(f"_descending({vector})", Level.ATOM, ())
            vector = self.scopes.once(term.args[0], lambda: ordered, "ordered", True, "sorted").text
        if place.is_Symbol and depth_of(place):
            size = self.sizes.get(place, self.size)
            return self._made(term, vector if size == self.size else f"{vector}[..., : {self.code(size).text}]")
        if self._is_constant(place):
            return self._made(term, f"{vector}[..., {self.code(place - 1).text}, None]")
        if is_index(place):
            return self._made(term, f"_pick({vector}, {self._index(place).text})")
        if len(self.scopes.axes(place)) > 1:
            raise Undecided("it has an index that depends on two others")
        return self._made(term, f"_take({vector}, {self.code(place).text})")

    _sorted = _entry

    def _given(self, term: model.Given) -> Code:
        def listed(data: Basic) -> str:
            return f"[{', '.join(map(listed, data))}]" if isinstance(data, Tuple) else self.code(data).text

        name, data, *places = term.args
        made = Code(f"_array({listed(data)}, {self.like})", Level.ATOM, ())
        table = self.scopes.once(data, lambda: made, "table", True, "table").text
        indices = (self._index(place).along(self.scopes.axes(term)).text for place in places)
        return self._made(term, f"{table}[{', '.join(indices)}]")

    def _reduction(self, term: model.Reduction) -> Code:
        (function, neutral), j, test = _REDUCTIONS[type(term)], term.variable, term.condition
        is_prefix = isinstance(test, AtMost) and test.lhs == j and self.scopes.axes(term) == (test.rhs,)
        is_prefix = is_prefix and self.sizes.get(test.rhs, self.size) == term.size
        if function == "sum" and is_prefix and self.scopes.axes(term.body) == (j,):
            return self._made(term, f"xp.cumsum({self.code(term.body).text}, axis=-1)")
        body = model.Cases(term.body, test, neutral)
        if body == neutral:
            return self.array(neutral)
        if j not in self.scopes.axes(body):
            body = model.Cases(body, AtMost(1, j), neutral)
        return self._reduced(term, function, self.code(body))

    def _reduced(self, term: Basic, function: str, body: Code) -> Code:
        outer = self.scopes.axes(term)
        text = body.along((*outer, term.args[0])).text
        if not function:
            return self._made(term, f"_logsumexp({text}){'[..., 0]' * bool(outer)}")
        if function in ("amax", "amin") and term in self.steep:
            return self._made(term, f"_extreme(xp.{function}, {text}){'[..., 0]' * bool(outer)}")
        return self._made(term, f"xp.{function}({text}, axis=-1{'' if outer else ', keepdims=True'})")

    def _nested(self, function: nodes.Function, hint: str, axes: tuple[Symbol, ...], *results: str) -> str:
        """The name of a new inner function. If it has several results, `results` are their names."""
        name, argument = self.scopes.new_name(hint), self.scopes.new_name("t")
        with self.scopes.function(name, function.args[0], argument, axes):
            codes = [self.code(value).along(axes) for value in function.args[1:]]
            if results:
                pairs = zip(codes, results, strict=True)
                texts = [self.scopes.named(code, own).text if len(code.text) > 20 else code.text for code, own in pairs]
            else:
                texts = [self.scopes.last(codes[0])]
            self.scopes.add(f"return {', '.join(texts)}")
        return name

    def _solve(self, term: nodes.Solve, call: str = "_root({})") -> Code:
        axes = self.scopes.axes(term)
        ends, start = self._parts(term, term.args[1:3]), self.array(term.args[3], axes)
        equation = self._nested(term.args[0], "equation", axes, "left", "right", "left_slope", "right_slope")
        return self._made(term, call.format(f"{equation}, {ends[0].text}, {ends[1].text}, {start.text}"))

    def _saturated(self, term: nodes.Saturated) -> Code:
        rest = ", ".join(code.text for code in self._parts(term, term.args[1:]))
        formula = self._nested(term.args[0], "formula", self.scopes.axes(term))
        return self._made(term, f"_saturated({formula}, {rest})")

    def _solution(self, solved: nodes.PowerSum) -> list[str]:
        """The names of the shift, the bases and their rates."""

        def write() -> Code:
            is_linear = solved.args[2] == 1
            arguments = [self._whole(solved.args[0]), *(self.code(a).text for a in solved.args[1 : 3 - is_linear])]
            names = [self.scopes.new_name(hint) for hint in ("shift", "base", "rate")[: 3 - is_linear]]
            self.scopes.add(
                f"{', '.join(names)} = {'_hinge_sum' if is_linear else '_power_sum'}({', '.join(arguments)})"
            )
            self._solutions[solved] = names
            return Code(names[0], Level.ATOM, ())

        self.scopes.once(solved, write, "shift")
        return self._solutions[solved]

    def _powershift(self, term: nodes.PowerShift) -> Code:
        return self._made(term, self._solution(term.args[0])[0])

    def _powerbase(self, term: nodes.PowerBase) -> Code:
        return self._made(term, self._solution(term.args[0])[1])

    def _powerrate(self, term: nodes.PowerRate) -> Code:
        return self._made(term, self._solution(term.args[0])[2])

    def _detached(self, term: nodes.Detached) -> Code:
        inner = term.args[0]
        if isinstance(inner, nodes.Solve):
            return self._solve(inner, "_detached(_solve({}))")
        if isinstance(inner, model.Reduction):  # a scale of 0 or inf would be no scale
            value = self.scopes.named(self._made(term, f"_detached({self.code(inner).text})"), "extreme").text
            return self._made(term, f"xp.where((0 < {value}) & ({value} < xp.inf), {value}, 1)")
        return self._made(term, f"_detached({self.code(inner).text})")
