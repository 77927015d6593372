"""Tokens as one syntax tree: `grammar.lark` and `parser`, with a module for each construct that needs more thought."""
