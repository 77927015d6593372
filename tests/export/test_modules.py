"""The text of a module, and the ways to ask for one."""

import ast
import json
import shlex
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from export.harness import loaded, planned

import symfdiv
from symfdiv.api import worker
from symfdiv.api.exporting.checks import Exact, checked
from symfdiv.catalog import resolve
from symfdiv.catalog.entries import entries
from symfdiv.render.code.libraries import LIBRARIES
from symfdiv.render.code.module import module

CLI = Path(__file__).parents[2] / "cli.py"


def cli(*words):
    return subprocess.run([sys.executable, CLI, "export", *words], capture_output=True, text=True, check=False)


@pytest.mark.parametrize("text", [entry.name for entry in entries()])
def test_a_module_has_short_lines_one_library_and_no_idle_helper(text):
    for name, library in LIBRARIES.items():
        source = module(planned(text), library, ["symfdiv", "export", text])
        tree = ast.parse(source)
        assert max(map(len, source.splitlines())) < 120
        imports = [alias.name for node in ast.walk(tree) if isinstance(node, ast.Import) for alias in node.names]
        assert {imported.partition(".")[0] for imported in imports} == {name}
        used = {node.id for node in ast.walk(tree) if isinstance(node, ast.Name)}
        defined = {node.name for node in tree.body if isinstance(node, ast.FunctionDef | ast.ClassDef)}
        assert {name for name in defined if name.startswith("_")} - {"_"} == {n for n in used if n.startswith("_")} - {
            "_"
        }


@pytest.mark.parametrize(
    "typed", ['a """ b \\N{x} \\', "it's \\frac{1}{2}\n\r\x00", "x " * 300, "'" * 200, 'ends in "']
)
def test_typed_text_stays_text(typed):
    words = ["symfdiv", "export", typed, "--to", "numpy"]
    tree = ast.parse(module(planned("hinge"), LIBRARIES["numpy"], words))
    assert [type(node) for node in tree.body[:3]] == [ast.Expr, ast.Import, ast.FunctionDef]
    command = ast.get_docstring(tree, clean=False).partition("Written by")[2]
    assert shlex.split(command.replace("\\\n", "")) == words


def test_parameters_get_free_names():
    found = loaded(
        "phi(t) = lambda*np*margins*value*safe*exp(-t) where lambda > 0, np > 0, margins > 0, value > 0, safe > 0",
        "numpy",
    )
    assert found.loss(0.0, lambda_=2, np_=3, margins_=5, value_=7, safe=11) == pytest.approx(2310)
    assert "lambda is lambda_" in found.__doc__


def test_code_that_is_not_the_formula_is_refused():
    logistic, hinge = planned("logistic").functions[0], resolve("hinge")
    with pytest.raises(symfdiv.Undecided, match="accurate in floating point"):
        checked(replace(logistic, head=hinge), Exact(hinge, hinge.body))


def test_the_python_function_takes_a_result_and_writes_a_file(tmp_path):
    found = symfdiv.export(symfdiv.entropy("brier"), "numpy", tmp_path / "brier.py")
    assert found.functions == ("loss", "predict", "entropy")
    assert (tmp_path / "brier.py").read_text(encoding="utf-8") == str(found)
    np.testing.assert_allclose(found.load().predict([1.0, 0.0, -5.0]), [0.75, 0.25, 0])
    with pytest.raises(symfdiv.BadInput, match="numpy, torch, jax"):
        symfdiv.export("gini", "tensorflow")


def test_finished_functions_outlast_the_time_limit(monkeypatch):
    run = worker.run

    def until_the_entropy(job, *arguments, timeout, watcher):
        def watch(activity, seconds):
            watcher(activity, seconds)
            if "`entropy`" in activity:
                raise symfdiv.Undecided("the time limit ran out")

        return run(job, *arguments, timeout=120, watcher=watch)

    monkeypatch.setattr(worker, "run", until_the_entropy)
    found = symfdiv.export("brier", "numpy", timeout=1e-9)
    assert found.left_out == ("`entropy` is left out: the time limit ran out.",)
    assert found.functions == ("loss", "loss_of_logits") and found.load().loss([0.5, 0.5], 0) == 0.5


def test_the_command_prints_a_module_and_says_what_is_left_out():
    done = cli("weston-watkins", "--to", "jax")
    assert done.returncode == 0 and "symfdiv export weston-watkins --to jax" in ast.get_docstring(
        ast.parse(done.stdout)
    )
    assert done.stderr == "note: `entropy` is left out: it has only a variational form.\n"
    record = json.loads(cli("weston-watkins", "--to", "jax", "-k", "3", "--format", "json").stdout)
    assert (record["functions"], record["left_out"]) == (["loss", "entropy"], [])


def test_a_refusal_leaves_files_alone(tmp_path):
    (source := tmp_path / "loss.txt").write_text("hinge")
    assert cli(f"@{source}", "--to", "numpy", "-o", str(source)).returncode == 2
    assert cli("H(p) = sum_i(p_i^2)", "--to", "numpy", "-o", str(source)).returncode == 2
    assert cli("g(x) = sup_t(t*x - exp(t))", "--to", "numpy", "-o", str(source)).returncode == 3
    assert source.read_text() == "hinge"
