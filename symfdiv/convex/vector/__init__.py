"""Functions of a vector, whose length may be symbolic."""
