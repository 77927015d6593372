"""What a tree says: its head and its arguments, and a formula in primitive functions with given values put in."""
