"""Proofs that an expression is convex or concave, from the way in which it is built."""

from symfdiv.convex.vector.curvature.composition import euclidean_norm, has_convex_level, shaped
from symfdiv.convex.vector.curvature.hessian import has_convex_hessian

__all__ = ["euclidean_norm", "has_convex_hessian", "has_convex_level", "shaped"]
