"""`plot`: the curves of definitions."""
