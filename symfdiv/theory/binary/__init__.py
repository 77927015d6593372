"""Two classes: every map as a problem in one variable."""
