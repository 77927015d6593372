"""Values of a `Supremum` or an `Infimum`, between a primal and a dual bound that are both rigorous.

Whoever builds a `Supremum` has shown that its objective is concave. An `Infimum` is a risk, which may have any shape:
it is solved exactly if it is piecewise linear or over a scalar, and else it must be proved convex here.
"""

from symfdiv.convex.variational.scope import DIGITS, scopes

__all__ = ["DIGITS", "scopes"]
