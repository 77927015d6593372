"""Random formulas as nested tuples, with their values and a small printer for each spelling."""

import math
from fractions import Fraction

FUNCTIONS = {"exp": math.exp, "log": math.log, "sqrt": math.sqrt, "tanh": math.tanh, "abs": abs}
_SUM, _PRODUCT, _ATOM = 1, 2, 4


def formula(random, depth, leaves=("x", "x", "alpha"), reductions=False):
    def part(inner=leaves, again=reductions):
        return formula(random, depth - 1, inner, again)

    if depth == 0:
        number = random.choice([1, 2, 3, 10, Fraction(1, 2), Fraction(3, 4)])
        return ("name", random.choice(leaves)) if random.random() < 0.75 else ("number", Fraction(number))
    kind = random.choice(["+", "-", "*", "*", "/", "^", "neg", "call", "call", "max", "if", *["over"] * 4 * reductions])
    if kind == "over":
        return kind, random.choice(["sum", "prod", "max"]), ("+", ("name", "x_i"), part(("x_i", "alpha"), False))
    if kind == "^":
        return kind, part(), random.choice([2, 3, -1, -2])
    if kind == "call":
        return kind, random.choice(list(FUNCTIONS)), part()
    return kind, *(part() for _ in range({"neg": 1, "if": 4}.get(kind, 2)))


def compute(tree, at):
    """Raises ValueError or ZeroDivisionError where the formula is not real."""
    match tree:
        case "name", name:
            return at[name]
        case "number", number:
            return float(number)
        case "neg", a:
            return -compute(a, at)
        case "^", a, power:
            return compute(a, at) ** power
        case "call", name, a:
            return FUNCTIONS[name](compute(a, at))
        case "if", a, left, right, b:
            return compute(a if compute(left, at) < compute(right, at) + 0.015625 else b, at)
        case "over", name, a:
            return {"sum": sum, "prod": math.prod, "max": max}[name]([compute(a, {**at, "x_i": x}) for x in at["x"]])
    kind, a, b = tree[0], compute(tree[1], at), compute(tree[2], at)
    return a / b if kind == "/" else {"+": a + b, "-": a - b, "*": a * b, "max": max(a, b)}[kind]


class Plain:
    times, minus, brackets = "*", "-", "({})"
    templates = {
        "/": "{}/{}",
        "^": "{}^{}",
        "max": "max({}, {})",
        "if": "({} if {} < {} + 1/64 else {})",
        "over": "{}_i({})",
        "call": "{}({})",
    }
    names: dict[str, str] = {}

    def text(self, tree, least=0):
        text, level = self.piece(tree)
        return text if level >= least else self.brackets.format(text)

    def number(self, number):
        return str(number), _ATOM if number.denominator == 1 else _SUM

    def product(self, a, b):
        return f"{self.text(a, _PRODUCT)}{self.times}{self.text(b, _PRODUCT + 1)}", _PRODUCT

    def quotient(self, a, b):
        return self.templates["/"].format(self.text(a, _PRODUCT), self.text(b, _PRODUCT + 1)), _PRODUCT

    def power(self, a, power):
        return self.templates["^"].format(self.text(a, _ATOM), power), _ATOM - 1

    def call(self, name, a):
        template = self.templates.get(name)
        return template.format(self.text(a)) if template else self.templates["call"].format(name, self.text(a)), _ATOM

    def over(self, name, a):
        return self.templates["over"].format(name, self.text(a)), _ATOM - 1

    def piece(self, tree):
        match tree:
            case "name", name:
                return self.names.get(name, name), _ATOM
            case "number", number:
                return self.number(number)
            case "neg", a:
                return self.minus + self.text(a, _PRODUCT), _SUM
            case "+" | "-" as sign, a, b:
                return f"{self.text(a)} {sign.replace('-', self.minus)} {self.text(b, _PRODUCT)}", _SUM
            case "max" | "if" as kind, *parts:
                return self.templates[kind].format(*map(self.text, parts)), _ATOM
        methods = {"*": self.product, "/": self.quotient, "^": self.power, "call": self.call, "over": self.over}
        return methods[tree[0]](*tree[1:])


class Juxtaposed(Plain):
    def product(self, a, b):
        """A factor that starts with a digit needs its sign; so does one after a division."""
        left, right = self.text(a, _PRODUCT + (a[0] == "/")), self.text(b, _PRODUCT + 1)
        needs_sign = right[0].isdigit() or right.startswith(("(-", "(−", "\\left(-")) or left[-1].isdigit()
        return f"{left}{self.times if needs_sign or '/' in left else ' '}{right}", _PRODUCT


class Unicode(Juxtaposed):
    times, minus = "·", "−"
    names = {"alpha": "α", "x_i": "xᵢ", "x_1": "x₁"}
    templates = {**Plain.templates, "sqrt": "√({})"}

    def power(self, a, power):
        return self.text(a, _ATOM) + str(power).translate(str.maketrans("-123", "⁻¹²³")), _ATOM - 1


class Latex(Juxtaposed):
    times, brackets = r" \cdot ", r"\left({}\right)"
    names = {"alpha": r"\alpha"}
    templates = {
        "^": "{}^{{{}}}",
        "max": r"\max\{{{}, {}\}}",
        "if": r"\begin{{cases}} {} & \text{{if }} {} < {} + \frac1{{64}} \\ {} & \text{{otherwise}} \end{{cases}}",
        "call": r"\{}\left({}\right)",
        "sqrt": r"\sqrt{{{}}}",
        "abs": r"\left|{}\right|",
    }

    def number(self, number):
        return str(number) if number.denominator == 1 else rf"\tfrac{number.numerator}{number.denominator}", _ATOM

    def quotient(self, a, b):
        return rf"\frac{{{self.text(a)}}}{{{self.text(b)}}}", _ATOM - 1

    def over(self, name, a):
        return rf"\{name}_{{i=1}}^n {self.text(a, _PRODUCT)}", _SUM


class Numpy(Plain):
    names = {"x_i": "x", "x_1": "x[0]"}
    templates = {
        "/": "{} / {}",
        "^": "{} ** {}",
        "max": "np.maximum({}, {})",
        "if": "np.where({1} < {2} + 0.015625, {0}, {3})",
        "over": "np.{}({})",
        "call": "np.{}({})",
    }

    def number(self, number):
        return str(float(number)), _ATOM


SPELLINGS = [Plain(), Juxtaposed(), Unicode(), Latex(), Numpy()]
