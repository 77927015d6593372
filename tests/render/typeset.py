"""Real typesetting."""

import re
import shutil
import subprocess

import pytest


def typeset(fragments, folder):
    """Compile the fragments in an article. Returns by how many points each overfull line sticks out."""
    if shutil.which("pdflatex") is None:
        pytest.skip("pdflatex is not installed")
    body = "\n\n\\bigskip\\hrule\\bigskip\n\n".join(fragments)
    preamble = "\\documentclass{article}\n\\usepackage{amsmath,amssymb}\n"
    (folder / "page.tex").write_text(f"{preamble}\\begin{{document}}\n{body}\n\\end{{document}}\n", encoding="utf-8")
    command = ["pdflatex", "-interaction=nonstopmode", "-halt-on-error", "page.tex"]
    run = subprocess.run(command, cwd=folder, capture_output=True, text=True, errors="replace", timeout=120)
    assert run.returncode == 0, run.stdout[-2000:]
    return [float(points) for points in re.findall(r"Overfull \\hbox \(([\d.]+)pt", run.stdout)]
