"""Formulas rewritten for floating point: equal in exact arithmetic, but without overflow, cancellation or 0*oo.

`scalar` does that for a function of one number. `lowering` finds such functions inside a formula of a vector, after
`sums`, `shifts` and `thresholds` have rearranged what is between them. The outcome uses the nodes of `nodes`.
`routines` and `optima` do this for each sort of exported function, in each case of the parameters.
"""
