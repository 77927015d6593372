"""How a formula is laid out. `render.text`, `render.latex` and `render.plain` add their notations to it."""
