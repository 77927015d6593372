"""Run the command line from a checkout: `python cli.py loss shannon`."""

from symfdiv.cli import main

if __name__ == "__main__":
    main()
