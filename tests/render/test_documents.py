"""Reports: what they say, and that each format is well formed, stays on the page and keeps users' words as text."""

import json
import os
import re
import shutil
import subprocess
import sys
from functools import cache
from html.parser import HTMLParser

import pytest
from render.typeset import compiled, typeset

import symfdiv
from symfdiv.api.reporting import runs as report_runs
from symfdiv.api.reporting import verb as reports
from symfdiv.catalog.entries import names
from symfdiv.render.markup import Format, escape

SLICE = ["tsallis", "squared-norm-entropy", "power-hinge", "crammer-singer", "focal", "total-variation"]
WORDS = "Rényi 100% \\input{x} <script>alert(1)</script> a|b & $x$ #1 _α≤β_ ~ Ж 散 😀 ą " + "m" * 150
CLAIMS = f"""title = '{WORDS}'
[[claim]]
name = '[first] {WORDS}'
ask = "entropy"
of = "phi(t) = exp(-t)"
is = "H(p) = 2*sqrt(p*(1 - p))"
[[claim]]
name = "A slip"
ask = "equiv"
of = ["hinge", "logistic"]
expect = "refuted"
"""
report = cache(symfdiv.report)


def command(*words, folder, **environment):
    line = [sys.executable, "-m", "symfdiv", "report", *words]
    return subprocess.run(line, cwd=folder, capture_output=True, encoding="utf-8", env=os.environ | environment)


class Page(HTMLParser):
    def __init__(self, source):
        super().__init__()
        self.tags, self.words, self.links = [], "", []
        self.feed(source)

    def handle_starttag(self, tag, attributes):
        self.tags.append(tag)
        self.links += [value for name, value in attributes if name.endswith(("src", "href"))]

    def handle_data(self, data):
        self.words += data


def test_a_fact_sheet_answers_each_question():
    answers = {name: (part.answer.plain, part.status) for name, part in report("exponential").sheets[0].parts.items()}
    assert answers["entropy"] == ("H(p) = 2*sqrt(p*(1 - p))", "proved")
    assert answers["divergence"] == ("f(u) = 1 - sqrt(u)", "proved")
    assert answers["regret"] == ("psi(theta) = 1 - sqrt(1 - theta^2) where 0 <= theta <= 1", "proved")
    assert [answers[name][0] for name in ("convex", "proper", "calibrated")] == ["yes", "yes, strictly", "yes"]
    assert (answers["sparse"], answers["separation"]) == (("no", "refuted"), ("none", "refuted"))
    equivalents = answers["identify"][0].split(", ")
    assert "hellinger" in equivalents and "exponential" not in equivalents


def test_the_summary_comes_first_and_no_step_is_repeated():
    page = report("exponential").render()
    assert page.index("Separation margin") < page.index("Derivations") < page.index("Bayes risk.")
    assert page.count("Bayes risk.") == 1
    assert "Bayes risk." not in report("exponential").render(steps=False)


def test_a_part_with_no_answer_says_why_and_the_rest_stand():
    made = report("kl")
    assert (made["margin"].status, made["regret"].status, made["activation"].status) == (
        "refuted",
        "inapplicable",
        "proved",
    )
    assert "not symmetric" in made["regret"].notes[0].plain
    assert (made.exit_code, made.warnings) == (0, [])


def test_a_part_that_runs_out_of_time_is_undecided(monkeypatch):
    run = report_runs.worker.run

    def hurried(job, *arguments, timeout, watcher=None):
        return run(job, *arguments, timeout=1e-9 if "calibrated" in arguments else timeout, watcher=watcher)

    monkeypatch.setattr(report_runs.worker, "run", hurried)
    made = symfdiv.report("square")
    assert (made["calibrated"].status, made["separation"].answer.plain) == ("undecided", "4")
    assert "time limit" in made.render() and made.warnings == ["square: undecided: calibrated"]


def test_a_comparison_sorts_its_definitions_into_classes():
    made = report("hinge", "exponential", "phi(t) = [t <= 0]", "hellinger")
    assert made.groups == [[1, 3], [2, 4]]
    assert "Equivalent: hinge and phi." in made.render()
    data = json.loads(made.render("json"))
    assert [entry["parts"]["separation"]["answer"] for entry in data["definitions"]] == ["2", "none", "1", "none"]
    assert data["pairs"][1]["relation"]["c"] == "2"


def test_a_comparison_says_for_how_many_classes_it_holds():
    cubic = "H(p) = 1 - sum_i(p_i^3)"  # with two classes, it is 3/2 times Gini's entropy
    assert "The two are not equivalent for every number of classes." in report("gini", cubic).render()
    mixed = report("gini", cubic, "exponential").render()
    assert "The definitions are compared for 2 classes.\n\nEquivalent: gini and H." in mixed


def test_a_long_formula_is_given_even_without_the_steps():
    made = report("power-hinge")
    assert made["loss"].answer.plain == "a long formula, given below"
    assert "Convex loss:\n\n    L(a, y) = " in made.render(steps=False)


def test_names_are_changed_in_every_part():
    made = symfdiv.report("gini", k=3, names={"a": "theta"})
    assert made["loss"].answer.plain.startswith("L(theta, y)") and made["predict"].answer.plain.startswith(
        "p(theta, i)"
    )


@pytest.mark.parametrize("name", names() if os.environ.get("CI") else SLICE)
def test_the_report_of_a_catalog_entry_compiles_within_the_margins(name, tmp_path):
    assert compiled(report(name).render("latex"), tmp_path) == []


def test_fragments_need_only_amsmath_and_amssymb(tmp_path):
    made = [report("tsallis"), report("kl"), report("hinge", "exponential", "phi(t) = [t <= 0]", "hellinger")]
    fragments = [one.render(fragment=True) for one in made]
    assert not any("\\usepackage" in fragment or "{document}" in fragment for fragment in fragments)
    assert typeset(fragments, tmp_path) == []


def test_a_wide_table_keeps_to_the_line(tmp_path):
    made = report("tsallis", "label-smoothing", "weston-watkins")
    assert typeset([made.render(fragment=True, steps=False, figures=False)], tmp_path) == []
    paragraphs = report("tsallis", "weston-watkins").render(steps=False).split("\n\n")
    assert max(map(len, next(text for text in paragraphs if "Sparse  " in text).splitlines())) <= 100


def test_html_is_one_file_with_no_script():
    source = report("tsallis").render("html")
    page = Page(source)
    assert {"math", "mtable", "svg", "table"} <= set(page.tags) and not {"script", "link"} & set(page.tags)
    assert all(link.startswith(("#", "data:")) for link in page.links) and "://" not in source
    assert not re.search(r"\\[a-z]|&", page.words)


def test_without_matplotlib_there_is_no_image(monkeypatch):
    assert "data:image/png" in report("kl").render("markdown")
    monkeypatch.setattr(reports, "can_draw", lambda: False)
    assert "<svg" not in report("kl").render("html") and "data:" not in report("kl").render("markdown")


def test_an_appendix_keeps_users_words_as_text(tmp_path):
    (tmp_path / "claims.toml").write_text(CLAIMS, encoding="utf-8")
    made = symfdiv.report(tmp_path / "claims.toml")
    assert made.exit_code == 0 and "refuted, as expected" in made.render()
    page = Page(made.render("html"))
    assert "script" not in page.tags and f"[first] {WORDS}" in page.words
    rows = [line for line in made.render("markdown").splitlines() if "first" in line and line.startswith("|")]
    assert len(re.findall(r"(?<!\\)\|", rows[0])) == 4 and "<script" not in made.render("markdown")
    assert compiled(made.render("latex"), tmp_path) == []


def test_any_character_compiles(tmp_path):
    codes = (*range(1, 0x460), *range(0x1E00, 0x2300))
    lines = [escape(" ".join(map(chr, codes[n : n + 4])), Format.LATEX) for n in range(0, len(codes), 4)]
    assert typeset(lines, tmp_path) == []


def test_the_command_writes_one_file_and_nothing_else(tmp_path):
    suffixes = ["tex", "md", "html", *["pdf"] * bool(shutil.which("pdflatex"))]
    for suffix in suffixes:
        assert command("hinge", "-o", f"a report.{suffix}", "--title", "5% & more", folder=tmp_path).returncode == 0
    assert sorted(path.suffix[1:] for path in tmp_path.iterdir()) == sorted(suffixes)
    assert "5\\% \\& more" in (tmp_path / "a report.tex").read_text(encoding="utf-8")


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["H(p) = p^2", "-o", "old.tex"], "not concave"),
        (["hinge", "-o", "old.docx"], "cannot tell the format"),
        (["hinge", "-o", "old.md", "--fragment"], "a fragment is LaTeX"),
        (["hinge", "-o", "old.tex", "--format", "html"], "says latex"),
        (["hinge", "-o", "missing/old.tex"], "no folder"),
        (["hinge", "-o", "old.pdf"], "needs pdflatex"),
        (["@old.tex", "-o", "old.tex"], "also an input"),
        (["missing.toml"], "cannot read"),
        (["hinge", "claims.toml"], "not both"),
    ],
)
def test_bad_input_is_refused_and_nothing_is_lost(words, cause, tmp_path):
    (tmp_path / "old.tex").write_text("phi(t) = exp(-t)")
    run = command(*words, folder=tmp_path, PATH="")
    assert (run.returncode, run.stdout) == (2, "") and cause in run.stderr
    assert [(path.name, path.read_text()) for path in tmp_path.iterdir()] == [("old.tex", "phi(t) = exp(-t)")]


def test_a_failed_claim_is_written_and_sets_the_exit_code(tmp_path):
    (tmp_path / "claims.toml").write_text(CLAIMS.replace('expect = "refuted"', ""), encoding="utf-8")
    run = command("claims.toml", folder=tmp_path)
    assert run.returncode == 1 and "refuted, but expected proved" in run.stdout and "A slip" in run.stderr


def test_a_part_with_no_answer_for_every_k_says_that_it_is_for_three_classes():
    sheet = symfdiv.report("weston-watkins")
    assert [str(sheet[name].answer) for name in ("proper", "separation")] == [
        "yes, not strictly (three classes)",
        "3 (three classes)",
    ]
