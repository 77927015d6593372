"""What the rules share for functions that have one term for each entry."""
