"""Convex analysis: the one-variable engine, and a rule for each structure in many variables."""
