"""One rule a file: `solve(problem)` gives a `Solution`, or None where the rule does not apply.

Every file here is found by itself. The rules are tried by rising `RANK`.
"""
