"""The stated limits. Each is well above real use; input past one is refused before any work is done."""

MAX_TEXT_LENGTH = 20_000
"""Characters in a definition, a claim or a matrix."""
MAX_NESTING = 60
"""Levels of brackets, and of operations inside each other."""
MAX_TERMS = 20_000
"""Nodes in a definition once its abbreviations are written out."""
MAX_NUMBER_DIGITS = 2_000
"""Digits in the numerator or the denominator of a number, typed or computed."""
MAX_EXPONENT = 10_000
"""The size of a numerical exponent."""
MAX_CLASSES = 1_000_000
"""A given k, a literal index, and the coordinates of a point."""
MAX_WRITTEN_CLASSES = 64
"""k, where a derivation has to write out every class."""
MAX_DIGITS = 1_000
"""Digits of a value."""
