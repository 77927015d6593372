"""`python -m symfdiv`."""

from symfdiv.cli import main

main()
