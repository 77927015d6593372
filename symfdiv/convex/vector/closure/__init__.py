"""The values of a function of a vector on the boundary of its domain."""

from symfdiv.convex.vector.closure.formula import closed, interior, with_limits, without_indicator, without_limits
from symfdiv.convex.vector.closure.limits import is_singular

__all__ = ["closed", "interior", "is_singular", "with_limits", "without_indicator", "without_limits"]
