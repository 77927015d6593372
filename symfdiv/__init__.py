"""Derive and check conjugates, losses, entropies and f-divergences."""
