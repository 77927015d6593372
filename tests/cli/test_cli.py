"""The command line, run as a user runs it."""

import json
import os
import shlex
import subprocess
import sys
from pathlib import Path

import pytest
from render.typeset import typeset
from typer.main import get_command
from typer.testing import CliRunner

import symfdiv
from symfdiv.api import verbs
from symfdiv.cli import application
from symfdiv.cli.options import KINDS
from symfdiv.model.definition import Kind

ROOT = Path(__file__).parents[2]
app = application()
COMMANDS = list(get_command(app).commands)
VERBS = [name for name in COMMANDS if hasattr(verbs, name)]
SQUARE = "g(u) = (u - 1)^2 where u >= 0"


def shell(*words, python=("-m", "symfdiv"), env=None, **options):
    options = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "input": "", **options}
    command = [sys.executable, *python, *words]
    return subprocess.run(command, cwd=ROOT, env=os.environ | (env or {}), encoding="utf-8", timeout=100, **options)


def invoke(*words):
    """In this process, which keeps its worker."""
    return CliRunner().invoke(app, list(words))


def example(verb):
    return shlex.split(invoke(verb, "--help").stdout.split("Example:")[1])[1:]


def test_the_verbs_and_kinds_are_those_of_the_package():
    assert sorted(COMMANDS) == [name.removesuffix("_entries") for name in symfdiv.__all__ if name.islower()]
    assert all(callable(getattr(symfdiv, name)) for name in symfdiv.__all__)
    assert list(KINDS) == list(Kind)


@pytest.mark.parametrize("verb", VERBS)
def test_the_example_in_each_help_is_proved(verb):
    run = invoke(*example(verb), "--format", "json", "--steps")
    data = json.loads(run.stdout)
    assert (run.exit_code, data["status"]) == (0, "proved"), run.output
    assert data["steps"]


def test_real_output_compiles(tmp_path):
    calls = [*map(example, VERBS), ["equiv", "logistic", "hinge"], ["conjugate", SQUARE, "--check", "g(t) = t"]]
    pages = [invoke(*words, "--format", "latex", "--steps").stdout for words in calls]
    assert all("\\[" in page for page in pages)
    assert max(typeset(pages, tmp_path), default=0) < 30


@pytest.mark.parametrize(
    ("words", "code", "said"),
    [
        (["conjugate", SQUARE, "--check", "g(t) = -1 if t < -2 else t + t^2/4"], 0, "proved"),
        (["conjugate", SQUARE, "--check", "g(t) = t + t^2/4"], 1, "witness"),
        (["margin", "f(u) = u*log(u)"], 1, "refuted"),
        (["equiv", "logistic", "hinge"], 1, "cell under A"),
        (["loss", "shannon", "--timeout", "1e-9"], 3, "time limit"),
    ],
)
def test_exit_codes(words, code, said):
    run = invoke(*words)
    assert (run.exit_code, run.stderr) == (code, "")
    assert said in run.stdout


@pytest.mark.parametrize(
    ("words", "said"),
    [
        (["conjugate", "g(x) = lgo(x)"], "^^^"),
        (["loss", "shannon", "--at", "1,0", "--digits", "0"], "digits"),
        (["loss", "shannon", "--names", "a=y"], "taken"),
        (["loss", "@no such file"], "cannot read no such file"),
        (["loss", "shannon", "--stpes"], "--stpes"),
        (["equiv", "hinge", "hinge", "--at", "1"], "--at"),
    ],
)
def test_bad_input(words, said):
    run = invoke(*words)
    assert (run.exit_code, run.stdout) == (2, "")
    assert said in run.stderr


def test_a_definition_and_a_point_may_start_with_a_minus_sign():
    run = shell("conjugate", "-log(x)", "--at", "-1", "--format", "json", python=["cli.py"])
    (value,) = json.loads(run.stdout)["values"]
    assert (value["at"], float(value["value"])) == ("-1", -1)


def test_a_definition_comes_from_a_file_or_standard_input(tmp_path):
    path = tmp_path / "loss.tex"
    path.write_bytes("\ufeffφ(t) = \\max\\{0, 1 - t\\}\r\n".encode())
    assert "2*min(p, 1 - p)" in invoke("entropy", f"@{path}").stdout
    assert "2*min(p, 1 - p)" in shell("entropy", "-", input="φ(t) = max(0, 1 - t)\n").stdout
    path.write_bytes("phi(t) = t²".encode("utf-16"))
    assert "not UTF-8" in invoke("entropy", f"@{path}").stderr


def test_a_terminal_that_is_not_utf8():
    run = shell("conjugate", "g(x) = x ☃ 2", env={"PYTHONIOENCODING": "ascii"})
    assert run.returncode == 2
    assert "\\u2603" in run.stderr


def test_a_closed_pipe_keeps_the_exit_code():
    reader, writer = os.pipe()
    os.close(reader)
    run = shell("loss", "shannon", "--timeout", "1e-9", stdout=writer)
    os.close(writer)
    assert (run.returncode, run.stderr) == (3, "")


@pytest.mark.parametrize("words", [["--help"], ["--version"], ["loss", "--help"], ["loss", "shannon"]])
def test_the_command_itself_never_imports_sympy(words):
    run = shell(*words, python=["-X", "importtime", "-m", "symfdiv"])
    assert run.returncode == 0
    assert "typer" in run.stderr
    assert "sympy" not in run.stderr


def test_catalog_names_complete():
    env = {"_SYMFDIV_COMPLETE": "complete_bash", "COMP_WORDS": "symfdiv loss sha", "COMP_CWORD": "2"}
    assert "shannon" in shell(env=env).stdout.split()


def test_the_marks_stay_in_place_where_a_character_is_escaped():
    _, line, marks = shell("entropy", "φ(t) = lgo(t)", env={"PYTHONIOENCODING": "ascii"}).stderr.splitlines()
    assert line.index("lgo") == marks.index("^^^")


@pytest.mark.parametrize(
    ("typed", "offered"),
    [
        ("con", "conjugate"),
        ("loss sha", "shannon"),
        ("equiv hinge logi", "logistic"),
        ("loss gini --format l", "latex"),
        ("loss gini --as m", "margin"),
        ("loss gini -k x --st", "--steps"),
        ("--version con", "conjugate"),
    ],
)
def test_completion_offers_the_word_and_loads_no_large_library(typed, offered):
    request = {"COMP_WORDS": f"symfdiv {typed}", "COMP_CWORD": str(len(typed.split()))}
    run = shell(python=("-X", "importtime", "-m", "symfdiv"), env={"_SYMFDIV_COMPLETE": "complete_bash", **request})
    loaded = {line.rpartition("|")[2].strip() for line in run.stderr.splitlines()}
    assert run.stdout.split() == [offered]
    assert "typer" in loaded
    assert not loaded & {"sympy", "numpy", "pydantic"}


def test_a_closed_form_does_not_need_sympy_to_run_on_flint():
    run = shell("conjugate", "g(x) = exp(x) + x^2/2", "--format", "json", env={"SYMPY_GROUND_TYPES": "python"})
    assert json.loads(run.stdout)["form"] == "closed"
