"""Expressions, sentences and results as text, LaTeX, Markdown and JSON. Rendering only reads."""
