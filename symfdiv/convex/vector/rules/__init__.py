"""Rules for the conjugate of a function of a vector. Every module here is one, and is found by being here.

A module has `rule(problem) -> Conjugate | None`, which gives None unless the problem has its shape and meets its side
conditions, and a `RANK`: rules of lower rank are tried first.
"""
