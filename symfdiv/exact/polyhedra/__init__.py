"""Linear programs and polyhedra in exact fractions. Nothing here knows about expressions."""
