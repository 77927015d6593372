"""A formula of a vector, as functions of one number each, joined by sums, products and solvers.

The number that a function depends on is its carrier: an entry, a sum, a root, or a combination such as a_j - t.
"""

from collections.abc import Iterator
from dataclasses import replace

from sympy import Add, Basic, Expr, S, Symbol, Tuple, exp, oo

from symfdiv.exact import normal
from symfdiv.exact.region import Split, is_infinite, symbols_of
from symfdiv.model.conditions import TRUE, And, AtMost, Condition
from symfdiv.model.errors import Undecided
from symfdiv.model.nodes import (
    Abs,
    Cases,
    Entry,
    Extremum,
    ForAll,
    Given,
    K,
    Min,
    Node,
    Optimum,
    Ranked,
    Reduction,
    Root,
    Sign,
    Sorted,
    SumOver,
)
from symfdiv.model.terms import fresh, rebuild, substitute
from symfdiv.theory.floating import nodes, scalar, shifts, slopes, sums
from symfdiv.theory.floating.nodes import holds, subterms
from symfdiv.theory.floating.setting import Setting, depth_of, is_index_symbol, is_threshold
from symfdiv.theory.floating.thresholds import without_offset

_POINTWISE = (Abs, Sign, Extremum, Cases, Ranked)
_BOUNDED_SLOPE: tuple[type, ...] = (Symbol, Add, SumOver, Extremum, Abs, Cases)
_BOUNDED_SLOPE += (nodes.Held, nodes.Softplus, nodes.Sigmoid, nodes.Guard, nodes.Pull)
_AS_GOOD_AS_ENTRIES = (Entry, Sorted, Given, Condition, nodes.Difference, nodes.PowerShift)
_SUMMAND_FLOOR = 1e-5
"""The terms of a sum must be right relative to their own size, since there may be 1/this of them."""


class Lowering:
    """A `nested` one works inside another function, whose slope of 0 would turn an infinite gradient into NaN."""

    def __init__(self, setting: Setting, nested: bool = False) -> None:
        self.setting, self.nested = setting, nested
        self._done: dict[tuple[Basic, float], Basic] = {}

    def function(
        self, expr: Expr, x: Symbol, use: scalar.Use, spelling: Expr | None = None, at: Expr | None = None
    ) -> Expr:
        """A formula in x alone, at x or at another point."""
        found = scalar.chain(expr, x, self.setting.region, use, spelling)
        self.setting.delicate |= found.delicate
        return found.at(x if at is None else at, lambda piece: self._implicit(piece, x, found, use.floor))

    def _implicit(self, piece: Expr, x: Symbol, found: scalar.Chain, floor: float) -> Expr:
        place = next(n for n, branch in enumerate(found.branches) if branch.form == piece)
        inner = Lowering(replace(self.setting, brackets=dict(self.setting.brackets)))
        inner.setting.brackets[x] = found.branches[place - 1].hi if place else -oo, found.branches[place].hi
        return inner.lowered(piece, floor)

    def lowered(self, term: Basic, floor: float = 1.0) -> Basic:
        if not self.setting.moves(term) or not term.args or isinstance(term, Given):
            return term
        if (term, floor) not in self._done:
            found = self._through_carrier(term, floor)
            self._done[term, floor] = self._by_parts(term, floor) if found is None else found
        return self._done[term, floor]

    def _leaves(self, term: Basic) -> set[Basic]:
        """The numbers that the term is a function of. The root of one class's own equation is such a function."""
        if not self.setting.moves(term):
            return set()
        if isinstance(term, Root) and self.setting.masks and term.has(Entry) and not is_threshold(term):
            return self._leaves(Tuple(*term.args[1:])) - {term.variable}
        if term.is_Symbol or (isinstance(term, Node | ForAll) and not isinstance(term, _POINTWISE)):
            return {term}
        return set().union(*map(self._leaves, term.args))

    def _carriers(self, term: Expr, x: Symbol) -> Iterator[tuple[Expr, Expr]]:
        """Pairs of a smaller expression, and the term as a function of it."""
        leaves = self._leaves(term)
        if len(leaves) == 1:
            yield (leaf := next(iter(leaves))), substitute(term, {leaf: x})
            return
        inside = (node for node in subterms(term) if isinstance(node, Expr) and node is not term)
        for node in sorted((node for node in inside if self._leaves(node) == leaves), key=normal.size):
            parts = [sums.split(arg, self.setting) for arg in Add.make_args(node) if self.setting.moves(arg)]
            if len(parts) == len(leaves) and all(leaf in leaves for _, leaf in parts):
                (weight, first), *rest = sorted(parts, key=lambda part: not isinstance(part[1], Entry))
                others = Add(*(other / weight * leaf for other, leaf in rest))
                found = substitute(term, {first: x - others})
                for _, leaf in rest:
                    found = without_offset(found, leaf)
                yield first + others, found
            yield node, substitute(term, {node: x})

    def _through_carrier(self, term: Basic, floor: float) -> Expr | None:
        if not isinstance(term, Expr) or self._leaves(term) == {term}:
            return None
        x = fresh("<x>", term.atoms(Symbol) | self.setting.brackets.keys())
        for carrier, function in self._carriers(term, x):
            if isinstance(carrier, Condition):
                return None
            if not self._is_of(function, x) or (holds(function, Root) and not self.setting.masks):
                continue
            if _is_safe_as_it_is(function, x, carrier):
                return None
            return self._of_carrier(function, x, carrier, floor)
        return None

    def _of_carrier(self, function: Expr, x: Symbol, carrier: Expr, floor: float) -> Expr | None:
        """None if that is not possible, or needs cases of k or at a root. Its parts are then rewritten one by one."""
        try:
            point = nodes.held(Lowering(self.setting, nested=True).lowered(carrier, floor))
            return self.function(function, x, self._use(carrier, floor), at=point)
        except Split as split:
            if split.symbol != K and not any(place.has(Root) for place in split.points):
                raise
        except Undecided:
            pass
        return None

    def _is_of(self, function: Expr, x: Symbol) -> bool:
        """Whether a formula that holds roots depends on x alone."""
        return not holds(function, Reduction, Given) and not self.setting.moves(Add(*(symbols_of(function) - {x})))

    def _use(self, carrier: Expr, floor: float) -> scalar.Use:
        setting, side = self.setting, self.setting.side(carrier)
        lo, hi = setting.bounds(carrier)
        lo = lo if not setting.moves(lo) and lo is not -oo else S.Zero if side > 0 else -oo
        hi = hi if not setting.moves(hi) and hi is not oo else S.Zero if side < 0 else oo
        infinities = tuple(end for end in self._under_masks(carrier) if end in (lo, hi))
        nested = (-1, 1) if self.nested and setting.masks else self._from_log_sum(carrier)
        return scalar.Use(lo, hi, infinities, bool(side) and setting.avoids_zero(carrier), floor, nested)

    def _terms(self, carrier: Expr) -> list[tuple[int, Expr]]:
        """The sign of each term's constant factor, and the rest of it."""
        parts = (sums.split(arg, self.setting) for arg in Add.make_args(carrier))
        return [(self.setting.side(weight), rest) for weight, rest in parts]

    def _under_masks(self, carrier: Expr) -> tuple[Expr, ...]:
        """The infinities that masked scores may make of it."""
        ways = {
            -sign if isinstance(term, Entry | Sorted | nodes.LogSumExp) and not term.has(nodes.ODDS) else 0
            for sign, term in self._terms(carrier)
            if self.setting.masks and term.has(Entry, Sorted) and not isinstance(term, Root)
        }
        return tuple(way * oo for way in _either(ways))

    def _from_log_sum(self, carrier: Expr) -> tuple[int, ...]:
        """The signs of the large values that a log-sum-exp may give it."""
        ways = {
            sign if isinstance(term, nodes.LogSumExp) and term.condition == TRUE else 0
            for sign, term in self._terms(carrier)
            if term.has(nodes.ODDS, nodes.LogSumExp)
        }
        return _either(ways)

    def _by_parts(self, term: Basic, floor: float) -> Basic:
        if isinstance(term, Optimum):
            raise Undecided("it has only a variational form")
        if isinstance(term, Root):
            return self._solved(term)
        if isinstance(term, Cases):
            return self._cases(term, floor)
        if isinstance(term, Reduction):
            condition = self.lowered(term.condition)
            body = self.lowered(term.body, _SUMMAND_FLOOR if isinstance(term, SumOver) else floor)
            return term.func(term.variable, self._only(condition, body), condition, term.size)
        if term.is_Add:
            return self._sum(term, floor)
        if isinstance(term, Min) and term.has(exp):  # an argument that is not the least may have overflowed
            values = [self.lowered(arg, floor) for arg in term.args]
            return Min(*(self._only(AtMost(value, Min(*values)), value) for value in values))
        return rebuild(term, lambda arg: self.lowered(arg, floor))

    def _sum(self, total: Expr, floor: float) -> Expr:
        """Terms with one carrier are rewritten together, since they may cancel."""
        groups: dict[frozenset[Basic], list[Expr]] = {}
        for arg in total.args:
            groups.setdefault(frozenset(self._leaves(arg)), []).append(arg)
        joined = [group for key, group in groups.items() if key and 1 < len(group) < len(total.args)]
        linear, single = shifts.linear_part(
            [arg for arg in total.args if not any(arg in g for g in joined)], self.setting
        )
        together = (nodes.held(self.lowered(Add(*group), floor)) for group in joined)
        return Add(linear, *(self.lowered(arg, floor) for arg in single), *together)

    def _cases(self, term: Cases, floor: float) -> Expr:
        parts: list[Basic] = []
        earlier = TRUE
        for value, written in term.branches:
            condition = self.lowered(written)
            parts += [self._only(And(earlier, condition), self.lowered(value, floor)), condition]
            earlier = And(earlier, condition.negated())
        return Cases(*parts[:-1])

    def _only(self, condition: Condition, value: Expr) -> Expr:
        """The value, cut off from the gradient where the condition fails, if a NaN could come from there."""
        if condition == TRUE or not self.setting.moves(condition) or not self._is_risky(value):
            return value
        indices = {symbol for symbol in symbols_of(condition) if depth_of(symbol)}

        def guarded(node: Basic) -> Basic:
            if self.setting.argument not in symbols_of(node) and symbols_of(node).isdisjoint(self.setting.brackets):
                return node
            if isinstance(node, Condition | nodes.Detached | nodes.ArgMax):
                return node
            if not indices and (node == self.setting.argument or isinstance(node, nodes.Vector)):
                return nodes.Only(condition, node)
            if node.is_Symbol and node in free:
                return nodes.Only(condition, node)
            inner = isinstance(node, Reduction | nodes.PowerShift | nodes.PowerBase | nodes.PowerRate)
            whole = isinstance(node, nodes.Solve) and holds(node, Reduction)
            if indices and (inner or whole or isinstance(node, Entry | Sorted | nodes.Difference)):
                return nodes.Only(condition, node)
            return node if node.is_Symbol else rebuild(node, guarded)

        free = symbols_of(value)
        return guarded(value)

    def _is_risky(self, value: Basic) -> bool:
        """Whether a partial derivative of it can be infinite."""
        if not self.setting.moves(value) or isinstance(value, _AS_GOOD_AS_ENTRIES):
            return False
        is_multiple = value.is_Mul and sum(bool(arg.has(Entry)) for arg in value.args) < 2
        return any(map(self._is_risky, value.args)) or not (is_multiple or isinstance(value, _BOUNDED_SLOPE))

    def _solved(self, root: Root) -> Expr:
        setting, t = self.setting, root.variable
        setting.delicate = True
        way = slopes.direction(root, setting)
        outer, setting.brackets = setting.brackets, {**setting.brackets, t: root.bracket}
        inner = Lowering(setting)
        left, right = self._balanced(root.args[1], root.args[2], t)[::way]
        sides = [
            inner.lowered(side, _SUMMAND_FLOOR) for side in (left, right, slopes.slope(left, t), slopes.slope(right, t))
        ]
        setting.brackets = outer
        lo, hi = (self.lowered(end) for end in root.bracket)
        return nodes.Solve(
            nodes.Function(t, *sides),
            lo,
            hi,
            self.lowered(setting.starts[t]) if t in setting.starts else _start(lo, hi),
        )

    def _balanced(self, left: Expr, right: Expr, t: Symbol) -> tuple[Expr, Expr]:
        """Two sums of powers are compared by their ratio, in which their common scale cancels."""
        weight, total = sums.split(right, self.setting)
        if isinstance(total, SumOver) and t in symbols_of(total) and self.setting.side(total) > 0:
            left, right = left / total, weight
        return sums.rescaled(left, self.setting), right


def _is_safe_as_it_is(function: Expr, x: Symbol, carrier: Expr) -> bool:
    """An affine function; any function of an index or a given number; a polynomial in what lies in [0, 1]."""
    if is_index_symbol(carrier) or isinstance(carrier, Given):
        return True
    if not function.is_polynomial(x):
        return False
    is_bounded = isinstance(carrier, nodes.PowerBase | nodes.PowerRate)
    return is_bounded or (not holds(function, Node) and scalar.is_affine(function, x))


def _either(signs: set[int]) -> tuple[int, ...]:
    """The signs, where 0 stands for both."""
    return tuple(sign for sign in (-1, 1) if signs & {sign, 0})


def _start(lo: Expr, hi: Expr) -> Expr:
    if is_infinite(lo):
        return S.Zero if is_infinite(hi) else hi - 1
    return lo + 1 if is_infinite(hi) else (lo + hi) / 2
