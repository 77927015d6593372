"""Reading claim files."""

import json
import subprocess
import sys

import pytest

from symfdiv.api.derive import _VERBS
from symfdiv.api.verifying import claim_files
from symfdiv.api.verifying.claim_files import read_claim_file
from symfdiv.model.errors import BadInput

ENTROPY = 'ask = "entropy"\nof = "hinge"\nis = "H(p) = 0"\n'


@pytest.fixture
def read(tmp_path):
    def written(content):
        path = tmp_path / "claims.toml"
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return read_claim_file(path)

    return written


@pytest.mark.parametrize(
    "latex",
    [
        r"\frac{1}{2} \beta \theta",
        r"\phi(t) = \left(1 - t\right)^2",
        r"\tau \nu \rho",
        r"x \ne 0",
        r"\begin{cases} 1 & t \le 0 \\ 0 & \text{else} \end{cases}",
        r"\underbrace{x} \, \{y\}",
    ],
)
@pytest.mark.parametrize("quote", ['"', '"""', "'", "'''"])
def test_latex_is_read_as_typed_in_any_quotes(read, latex, quote):
    (claim,) = read(f'[[claim]] # it\'s "odd\nask = "proper"\nof = {quote}{latex}{quote} # \\q"').claims
    assert claim.request.operands == (latex,)


@pytest.mark.parametrize("text", [r"\frac{\alpha}{2}", "x\nwhere x > 0", "x\n\twhere\tx", 'a "b" é \\ #c', "x\r\n+ 1"])
def test_strings_that_a_program_escaped_keep_their_meaning(read, text):
    assert read(f"title = {json.dumps(text)}\n[[claim]]\n{ENTROPY}").title == text


def test_a_file_saved_on_windows(read):
    text = f"title = 'é'\n[[claim]]\n{ENTROPY}"
    assert read(b"\xef\xbb\xbf" + text.replace("\n", "\r\n").encode()) == read(text)


def test_decimals_are_exact(read):
    (claim,) = read("[[claim]]\nask = 'equiv'\nof = ['a', 'b']\nprior = [0.1000000000000000000001, 1_0e-3, 2]").claims
    assert claim.request.options == {"prior": "0.1000000000000000000001,10e-3,2"}


@pytest.mark.parametrize(
    ("lines", "said"),
    [
        (ENTROPY + "expcet = 'refuted'", "unknown key 'expcet'\n  did you mean 'expect'?"),
        (ENTROPY + "check = 'x'\nat = 1", "unknown keys 'check', 'at'\n  did you mean 'is'?"),
        (ENTROPY + "expect = 'numerical'", "'expect' cannot be 'numerical'"),
        (ENTROPY + "prior = '1/2,1/2'", "'prior' does not apply to entropy"),
        (ENTROPY + "joint = 'false'", "true or false"),
        (ENTROPY + "k = 2.5", "whole number"),
        (ENTROPY + "k = true", "whole number"),
        (ENTROPY + "timeout = 0", "positive"),
        (ENTROPY + "timeout = nan", "positive"),
        (ENTROPY + "name = [1]", "'name' needs text"),
        ("ask = 'entropy'\nof = 'hinge'", "'is' is missing"),
        ("ask = 'entorpy'\nof = 'hinge'", "did you mean 'entropy'?"),
        ("of = 'hinge'", "'ask' is missing"),
        ("ask = 'proper'", "'of' is missing"),
        ("ask = 'calibrated'\nof = 'hinge'\nis = 'no'", "'is' does not apply"),
        ("ask = 'calibrated'\nof = ['hinge', 'ramp']", "one definition"),
        ("ask = 'calibrated'\nof = 'hinge'\ncosts = [0, 1]", "list of rows"),
        ("ask = 'equiv'\nof = 'hinge'", "list of two"),
    ],
)
def test_a_bad_claim_names_its_fault_and_spares_the_next(read, lines, said):
    bad, good = read(f"[[claim]]\n{lines}\n[[claim]]\n{ENTROPY}").claims
    assert said in str(bad.error)
    assert (bad.request, good.error, good.name) == (None, None, "claim 2")


@pytest.mark.parametrize(
    ("content", "said"),
    [
        ("", "no claims"),
        ("title = 'x'\nclaim = []", "no claims"),
        (f"[[claims]]\n{ENTROPY}", "unknown key 'claims'"),
        (f"titel = 'x'\n[[claim]]\n{ENTROPY}", "did you mean 'title'?"),
        (f"k = 3\n[[claim]]\n{ENTROPY}", "'k' belongs to a claim"),
        (f"version = 2\nnew = 1\n[[claim]]\n{ENTROPY}", "version 2"),
        (f"version = '1.0'\n[[claim]]\n{ENTROPY}", "whole number"),
        ("[[claim]]\nask = entropy", "line 2"),
        ("[[claim]]\nprior = [1/3, 2/3]", "quotes around a formula or a fraction"),
        ("[[claim]]\nask = “entropy”", "LEFT DOUBLE QUOTATION MARK"),
        (f"[[claim]]\n{ENTROPY}{ENTROPY}", "start each claim"),
        ("a = " + "[" * 5000, "not valid TOML"),
        ("title = 'é'".encode("utf-16"), "UTF-8"),
    ],
    ids=lambda value: repr(value)[:30],
)
def test_a_bad_file_names_its_fault(read, content, said):
    with pytest.raises(BadInput) as caught:
        read(content)
    assert said in str(caught.value)


def test_every_verb_can_be_asked():
    assert claim_files._OPTIONS.keys() == _VERBS.keys()


def test_reading_imports_no_sympy():
    code = "import sys, symfdiv.api.verifying.verb, symfdiv.api.catalog; print('sympy' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stdout == "False\n"
