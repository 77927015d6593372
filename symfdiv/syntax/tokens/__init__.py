"""Text in any spelling, as one set of tokens.

characters, dialects        Unicode and the phrases of each language, respelled
scanner                     the text cut into tokens
context                     tokens whose meaning depends on their neighbours; it calls the next three
phrases, calls, defined     runs of letters, cases in words, and letters before a bracket
"""
