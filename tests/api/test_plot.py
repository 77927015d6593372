"""`plot` as users call it."""

import json
import subprocess
import sys

import numpy as np
import pytest
import sympy

import symfdiv
from symfdiv.api.plotting import verb as plots


def command(*words, folder):
    return subprocess.run([sys.executable, "-m", "symfdiv", "plot", *words], cwd=folder, capture_output=True, text=True)


def test_the_command_writes_a_picture(tmp_path):
    done = command("tsallis", "--vary", "alpha=1,3/2,2", "-o", "family.SVG", "--format", "json", folder=tmp_path)
    assert (done.returncode, done.stderr) == (0, "")
    assert json.loads(done.stdout)["curves"][1] == "tsallis, alpha = 3/2"
    assert b"<svg" in (tmp_path / "family.SVG").read_bytes()


@pytest.mark.parametrize(
    "words", [["tsallis", "-o", "old.csv"], ["hinge", "-o", "new.gif"], ["@old.csv", "-o", "old.csv"]]
)
def test_a_refusal_writes_nothing(tmp_path, words):
    (tmp_path / "old.csv").write_text("hinge")
    done = command(*words, folder=tmp_path)
    assert done.returncode == 2 and done.stderr.startswith("error: ")
    assert {path.name: path.read_text() for path in tmp_path.iterdir()} == {"old.csv": "hinge"}


def test_results_and_expressions_are_plotted(tmp_path):
    t, c = sympy.symbols("t c")
    family = symfdiv.MarginLoss(sympy.exp(-c * t), t, where="c > 0")
    plot = symfdiv.plot(
        symfdiv.margin("hellinger"), family, vary={"c": [0.5, 2]}, panels="loss", ranges={"loss": (-1, 2)}
    )
    (axes,) = plot.figure.axes
    x, y = axes.get_lines()[-1].get_data()
    assert (x[0], x[-1]) == (-1, 2)
    np.testing.assert_allclose(y, np.exp(-2 * x))
    axes.set_title("Mine", gid="my-title")
    plot.save(tmp_path / "loss.svg")
    assert "my-title" in (tmp_path / "loss.svg").read_text()


def test_only_a_picture_needs_matplotlib(tmp_path, monkeypatch):
    monkeypatch.setattr(plots, "can_draw", lambda: False)
    with pytest.raises(symfdiv.BadInput, match="pip install matplotlib"):
        symfdiv.plot("hinge", output=tmp_path / "hinge.png")
    code = "import sys, symfdiv; symfdiv.plot('hinge', output='hinge.csv'); sys.exit('matplotlib' in sys.modules)"
    subprocess.run([sys.executable, "-c", code], cwd=tmp_path, check=True)
    assert [path.name for path in tmp_path.iterdir()] == ["hinge.csv"]


def test_steps_give_the_formulas_that_are_drawn(tmp_path):
    done = command("phi(t) = exp(-t)", "-o", "a.csv", "--steps", "--format", "json", folder=tmp_path)
    steps = {step["rule"]: step["text"] for step in json.loads(done.stdout)["steps"]}
    assert list(steps) == ["loss", "entropy", "generator", "conjugate"]
    assert "H(p) = 2*sqrt(p*(1 - p))" in steps["entropy"]
