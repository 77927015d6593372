"""Expressions, sentences and results as text, LaTeX, Markdown and JSON. Rendering only reads.

text, latex, plain          a formula in each notation, laid out by `formulas`
prose, markup, escaping     sentences, and the page in each format
report, witness, data       a `Result` as a page or as JSON; `verbs` has the answers of other types
documents, plots, code      files: reports, figures and exported code
"""
