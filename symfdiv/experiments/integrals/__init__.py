"""Divergences between lists of formulas and between densities."""
