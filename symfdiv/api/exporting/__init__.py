"""`export`: a definition as a module of code."""
