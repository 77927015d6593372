"""Whether a definition is convex on its domain: by its `curvature`, exactly in few variables, or else by a search."""

from symfdiv.convex.vector.convexity.verdict import is_proved_convex, is_regular, may_jump, shape_steps

__all__ = ["is_proved_convex", "is_regular", "may_jump", "shape_steps"]
