"""Values of a `Supremum` or an `Infimum`, between a primal and a dual bound that are both rigorous.

A problem is solved exactly if it is piecewise linear, or over a scalar. Otherwise its objective must be proved
continuous and convex here, or concave for a supremum, unless a rule has done so and used its `MULTIPLIER`.
"""

from symfdiv.convex.variational.scope import DIGITS, scopes

__all__ = ["DIGITS", "scopes"]
