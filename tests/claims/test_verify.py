"""Checking claims, in Python and on the command line."""

import json
import multiprocessing
import subprocess
import sys
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from pathlib import Path

import pytest
from render.typeset import typeset

import symfdiv
from symfdiv.api.verifying.claim_files import read_claim_file

HERE = Path(__file__).parent
DERIVATIONS = sorted((HERE.parents[1] / "derivations").glob("*.toml"))
TRUE = {"ask": "entropy", "of": "hinge", "is": "H(p) = 2*min(p, 1 - p)"}
FALSE = TRUE | {"is": "H(p) = min(p, 1 - p)"}
BAD = TRUE | {"of": "phi(t) = lgo(t)"}
LATE = TRUE | {"timeout": 1e-9}
HINGE = "L(a, y) = sum_{j != y}(max(0, 1 + a_j)) where sum_j(a_j) = 0"


def write(path, *claims, title="t"):
    tables = ("[[claim]]\n" + "".join(f"{key} = {json.dumps(v)}\n" for key, v in claim.items()) for claim in claims)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(f"title = {json.dumps(title)}\n" + "".join(tables))
    return path


def shell(*words):
    return subprocess.run([sys.executable, "-m", "symfdiv", "verify", *words], capture_output=True, encoding="utf-8")


@pytest.mark.parametrize("path", [HERE / "version-1.toml", *DERIVATIONS], ids=lambda path: path.stem)
def test_every_claim_has_its_expected_status(path):
    checked = symfdiv.verify(path, jobs=1, timeout=120)
    assert checked.exit_code == 0, checked


def test_the_derivations_are_many_and_their_names_tell_them_apart():
    files = list(map(read_claim_file, DERIVATIONS))
    assert sum(len(file.claims) for file in files) >= 80
    assert all(len({claim.name for claim in file.claims}) == len(file.claims) for file in files)


@pytest.mark.parametrize(
    ("claims", "statuses", "code"),
    [
        ([TRUE, FALSE | {"expect": "refuted"}], ["proved", "refuted"], 0),
        ([TRUE | {"expect": "refuted"}], ["proved"], 1),
        ([LATE, BAD, FALSE, TRUE], ["undecided", "error", "refuted", "proved"], 1),
        ([BAD | {"expect": "refuted"}, TRUE], ["error", "proved"], 2),
        ([LATE, BAD], ["undecided", "error"], 2),
        ([LATE | {"expect": "refuted"}, TRUE], ["undecided", "proved"], 3),
        ([{"ask": "identify", "of": "H(p) = sqrt(p*(1 - p)) - p^4"}], ["numerical"], 3),
    ],
)
def test_statuses_and_exit_codes(tmp_path, claims, statuses, code):
    checked = symfdiv.verify(write(tmp_path / "a.toml", *claims), jobs=1)
    assert ([claim.status for claim in checked], checked.exit_code, bool(checked)) == (statuses, code, not code)


@pytest.mark.parametrize(
    ("ask", "of", "stated", "status"),
    [
        ("equiv", ["hinge", "zero-one"], 2, "proved"),
        ("equiv", ["hinge", "zero-one"], "c = 2 + 1e-60", "refuted"),
        ("equiv", ["zero-one", "hinge"], 2, "refuted"),
        ("equiv", ["hinge", "logistic"], 1, "refuted"),
        ("equiv", [HINGE, "zero-one"], "k", "proved"),
        ("equiv", [HINGE, "zero-one"], 2, "refuted"),
        ("equiv", [HINGE, "zero-one"], "min(k, 7)", "refuted"),
        ("equiv", ["power-score", "tsallis where alpha > 1"], "abs(1 - alpha)", "proved"),
        ("equiv", ["power-score", "tsallis where alpha > 1"], "min(alpha - 1, 1000)", "refuted"),
        ("equiv", ["power-score", "tsallis where alpha > 1"], "beta", "error"),
        ("equiv", ["f(u) = 2*u", "f(u) = u"], 2, "error"),
        ("equiv", ["hinge", "zero-one"], "2, 0, 0", "error"),
        ("bound", ["capacitory", "triangular"], "log(4)/2", "proved"),
        ("bound", ["capacitory", "triangular"], 0.6931471805599453, "refuted"),
        ("bound", ["kl", "pearson"], 2, "refuted"),
        ("bound", ["kl", "pearson"], "oo", "refuted"),
        ("identify", "savage", "gini", "proved"),
        ("identify", "savage", "shannon", "refuted"),
        ("margin", "kl", "phi(t) = exp(-t)", "refuted"),
    ],
)
def test_what_is_means_for_a_question(tmp_path, ask, of, stated, status):
    (claim,) = symfdiv.verify(write(tmp_path / "a.toml", {"ask": ask, "of": of, "is": stated}))
    assert claim.status == status, claim.reason


def test_folders_are_read_in_order_and_a_bad_path_spares_the_rest(tmp_path):
    for name in ("b.toml", "a/z.toml", ".hidden/a.toml", "pyproject.toml", "notes.txt"):
        write(tmp_path / "paper" / name, TRUE | {"name": name})
    (tmp_path / "paper/broken.toml").write_text("[[claim")
    (tmp_path / "empty").mkdir()
    checked = symfdiv.verify(tmp_path / "empty", [tmp_path / "paper", tmp_path / "paper/b.toml"], tmp_path / "none")
    assert [(Path(claim.name).name, claim.status) for claim in checked] == [
        ("empty", "error"),
        ("z.toml", "proved"),
        ("b.toml", "proved"),
        ("broken.toml", "error"),
        ("none", "error"),
    ]


@pytest.mark.parametrize(
    "pool",
    [ThreadPoolExecutor, lambda n: ProcessPoolExecutor(n, multiprocessing.get_context("spawn"))],
    ids=["threads", "processes"],
)
def test_any_executor_gives_the_same_and_stays_open(tmp_path, pool):
    path = write(tmp_path / "a.toml", TRUE, FALSE, BAD, TRUE | {"iss": 1}, TRUE)
    with pool(2) as executor:
        checked = symfdiv.verify(path, executor=executor)
        assert executor.submit(abs, -1).result() == 1
    assert checked == symfdiv.verify(path, jobs=1)
    assert "the claim is 1/3" in checked.claims[1].render()


@pytest.mark.parametrize("options", [{"jobs": 0}, {"timeout": 0}, {"jobs": 1, "executor": ThreadPoolExecutor(1)}])
def test_bad_options_are_refused(options):
    with pytest.raises(symfdiv.BadInput):
        symfdiv.verify(HERE / "version-1.toml", **options)


def test_the_command_prints_a_line_a_claim_and_names_a_misspelt_key(tmp_path):
    path = write(tmp_path / "a.toml", TRUE | {"name": "one\ntwo"}, TRUE | {"name": "three", "prio": 1})
    run = shell(str(path), "--jobs", "1")
    assert run.stdout.splitlines()[1:3] == [
        "  ok    proved     one two",
        "  BAD   error      three: unknown key 'prio'; did you mean 'prior'?",
    ]
    assert (run.returncode, "in 'three': unknown key 'prio'" in run.stderr) == (2, True)


def test_json_is_one_object(tmp_path):
    run = shell(str(write(tmp_path / "a.toml", TRUE | {"name": "é"}, FALSE, BAD)), "--format", "json", "--jobs", "1")
    claims = json.loads(run.stdout)["claims"]
    assert [(c["name"], c["status"], c["expected"]) for c in claims] == [
        ("é", "proved", "proved"),
        ("claim 2", "refuted", "proved"),
        ("claim 3", "error", "proved"),
    ]
    assert (run.returncode, claims[1]["result"]["witness"]["claimed"]) == (1, "1/3")


def test_names_stay_text(tmp_path):
    name = "[1] 100% \\input{x} $a_b$ <b>*c*</b> #{\x1b[2J"
    checked = symfdiv.verify(write(tmp_path / "a_b.toml", TRUE | {"name": name}, FALSE, BAD, title=name), jobs=1)
    assert "\x1b" not in checked.render()
    assert not any(markup in checked.render("markdown") for markup in ("<b>", "*c*", " $a"))
    assert "\\input" not in checked.render("latex")
    typeset([checked.render("latex", steps=True)], tmp_path)
