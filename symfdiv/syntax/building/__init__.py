"""The formula as a `Definition`: explicit indices, the number of classes, SymPy's terms, and where they are real."""
