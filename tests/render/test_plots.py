"""The curves of plots, against formulas written out here."""

import csv
import io
import re
from xml.etree import ElementTree

import numpy as np
import pytest
from derived import run
from scipy.special import entr, xlogy

from symfdiv.api.plotting import jobs as sketches
from symfdiv.api.plotting.verb import Order, merged
from symfdiv.api.request import Request
from symfdiv.catalog import resolve
from symfdiv.model.errors import BadInput
from symfdiv.render.plots.drawing import figure_of, image
from symfdiv.render.plots.shapes import Dot, Role
from symfdiv.render.plots.table import as_csv


def sketch(*operands, k=None, **options):
    order = Order(Request("conjugate", operands, k=k), **options)
    scene, names = sketches.plan(print, order)
    return merged({name: sketches.part(lambda activity: None, scene, name) for name in names}, order.panels)


def panel(name, *operands, **options):
    (found,) = sketch(*operands, panels=(name,), **options).panels
    return found


def assert_follows(found, function, curve=0):
    y = found.curves[curve].y
    finite = np.isfinite(y)
    assert finite.sum() > 100
    np.testing.assert_allclose(y[finite], function(found.x[finite]), rtol=1e-9, atol=1e-9)


def test_the_four_panels_of_the_exponential_loss():
    loss, entropy, generator, conjugate = sketch("exponential").panels
    assert_follows(loss, lambda t: np.exp(-t))
    assert_follows(entropy, lambda p: 2 * np.sqrt(p * (1 - p)))
    assert_follows(generator, lambda u: 1 - np.sqrt(u))
    assert_follows(conjugate, lambda y: -1 - 1 / (4 * y))
    assert conjugate.curves[0].walls == (0,)
    assert (conjugate.curves[0].y[conjugate.x >= 0] == np.inf).all()
    assert conjugate.y_range[1] < 5


@pytest.mark.parametrize(
    ("text", "kinks"),
    [
        ("phi(t) = max(0, 1/7 - t)", [1 / 7]),
        ("phi(t) = max(0, 250 - t)", [250]),
        ("phi(t) = max(exp(-t), 1/3)", [np.log(3)]),
        ("phi(t) = exp(-t) + max(0, 1/10000 - abs(t - 0.7003))", [0.7002, 0.7003, 0.7004]),
    ],
)
def test_kinks_are_points_of_the_curve(text, kinks):
    found = panel("loss", text)
    for kink in kinks:
        assert np.abs(found.x - kink).min() <= 1e-15 * kink
        assert found.x_range[0] < kink < found.x_range[1]
    assert len(found.strokes(found.curves[0])) == 1
    assert not found.curves[0].dots


@pytest.mark.parametrize(("text", "value"), [("phi(t) = [t <= 1/3]", 1), ("phi(t) = [t < 1/3]", 0)])
def test_a_jump_is_no_ramp(text, value):
    found = panel("loss", text)
    assert set(found.curves[0].dots) == {Dot(1 / 3, value, True), Dot(1 / 3, 1 - value, False)}
    left, right = found.strokes(found.curves[0])
    assert (left[:, 1] == 1).all() and (right[:, 1] == 0).all()
    assert right[0, 0] - left[-1, 0] < 1e-4


@pytest.mark.parametrize("text", ["H(p) = (p*(1 - p))^(1/20)", "H(p) = -p*log(p) - (1 - p)*log(1 - p)"])
def test_a_steep_end_is_no_jump(text):
    found = panel("entropy", text)
    (stroke,) = found.strokes(found.curves[0])
    assert stroke[[0, -1]].tolist() == [[0, 0], [1, 0]]


def test_the_two_sides_of_a_pole_are_not_joined():
    function = sketch("g(x) = 1/(x - sqrt(2))").panels[0]
    left, right = function.strokes(function.curves[0])
    assert left[:, 0].max() < np.sqrt(2) < right[:, 0].min()
    assert (left[-1, 1], right[0, 1]) == function.y_range


@pytest.mark.parametrize("rate", [1000, 1, 0.001])
def test_the_range_follows_the_scale(rate):
    assert 1 < panel("loss", f"phi(t) = log(1 + exp(-{rate}*t))").x_range[1] * rate < 8


def test_strokes_stay_close_to_the_function():
    found = panel("generator", "f(u) = u*log(u)")
    (stroke,) = found.strokes(found.curves[0])
    u = np.linspace(0, stroke[-1, 0], 5000)
    assert np.abs(np.interp(u, *stroke.T) - xlogy(u, u)).max() < 0.005 * np.ptp(found.y_range)


def test_psi_and_the_margin_losses_of_hellinger():
    shapes = ["g(x) = x", "g(x) = exp(x - 1)"]
    loss, psi = sketch("f(u) = -2*sqrt(u)", shapes=shapes, panels=("loss", "psi")).panels
    assert_follows(loss, lambda t: np.where(t < 0, 1 - t, 1 / (1 + np.abs(t))), 0)
    assert_follows(loss, lambda t: np.exp(-t), 1)
    assert_follows(psi, lambda b: 1 / b)
    assert [mark.points.tolist() for mark in psi.marks if mark.role is Role.POINT] == [[[1, 1]]]


def test_psi_is_that_of_the_symmetrised_generator():
    """Adding (1 - u)/2 gives (u + 1)/2 - 2 sqrt(u)."""
    assert_follows(panel("psi", "f(u) = u - 2*sqrt(u)"), lambda b: 1 / (b + 0.5) - 0.5)


def test_an_asymmetric_generator_gets_its_convex_loss():
    found = sketch("kl", panels=("loss",))
    assert [curve.label.text for curve in found.panels[0].curves] == ["y = 1", "y = 2"]
    assert "not symmetric" in found.notes[0]


@pytest.mark.parametrize("text", ["tsallis", "H(p) = (1 - sum_i(p_i^alpha))/(alpha - 1) where alpha > 1"])
def test_a_family_reaches_its_limit(text):
    found = panel("entropy", text, vary=["alpha=1,3/2,2"])
    assert_follows(found, lambda p: entr(p) + entr(1 - p), 0)
    assert_follows(found, lambda p: 2 * (1 - p**1.5 - (1 - p) ** 1.5), 1)
    assert_follows(found, lambda p: 2 * p * (1 - p), 2)


@pytest.mark.parametrize(("text", "end"), [("g(x) = -sqrt(2 - x^2)", 2**0.5), ("g(x) = -sqrt(7 - 10*x)", 0.7)])
def test_an_end_that_no_float_equals_has_its_value(text, end):
    assert Dot(end, 0.0, True) in panel("function", text).curves[0].dots


def test_the_scores_meet_the_constraint_of_a_loss():
    assert_follows(panel("loss", "L(a, y) = exp(-a_y) where sum_j(a_j) = 1"), lambda gap: np.exp(-(1 + gap) / 2))


def test_the_triangle():
    found = panel("triangle", "H(p) = min(p_1 + 2*p_2, p_3)")
    p = found.points.T
    np.testing.assert_allclose(found.values, np.minimum(p[0] + 2 * p[1], p[2]), atol=1e-12)
    np.testing.assert_allclose(p.sum(axis=0), 1)


def test_a_loss_of_many_classes_is_cut_along_a_line():
    found = panel("loss", "cross-entropy", k=5)
    assert_follows(found, lambda t: np.log(np.exp(t) + 4) - t, 0)
    assert_follows(found, lambda t: np.log(np.exp(t) + 4), 1)


@pytest.mark.parametrize(
    ("first", "second", "prior"),
    [("hinge", "logistic", None), ("kl", "hellinger", None), ("kl", "pearson", "1/4,3/4"), ("gini", "shannon", None)],
)
def test_the_chords_show_the_opposite_orders(first, second, prior):
    witness, gaps = run("equiv", first, second, prior=prior).witness, []
    for found, risks in zip(sketch(first, second, panels=("chords",), prior=prior).panels, witness.risks, strict=True):
        chords = [mark.points for mark in found.marks if mark.role is Role.CHORD]
        for chord in chords:
            np.testing.assert_allclose(np.interp(chord[:, 0], found.x, found.curves[0].y), chord[:, 1], atol=1e-12)
        heights = [np.interp(float(witness.prior[0]), *chord.T) for chord in chords]
        np.testing.assert_allclose(heights, [float(risk) for risk in risks])
        gaps.append(heights[0] - heights[1])
    assert gaps[0] * gaps[1] < 0


def test_an_equivalent_pair_has_no_chords():
    found = sketch("hinge", "zero-one")
    assert [part.name for part in found.panels] == ["loss", "entropy", "generator", "conjugate"]


@pytest.mark.parametrize(
    ("operands", "options", "words"),
    [
        (["tsallis"], {}, "--vary alpha="),
        (["hinge"], {"vary": ["alpha=1,2"]}, "no input has a free parameter alpha"),
        (["phi(t) = max(0, 1 - t)^r where r > 1"], {"vary": ["r=1/2"]}, "breaks"),
        (["tsallis"], {"vary": ["alpha"]}, "does not give a parameter's values"),
        (["H(p) = p^2"], {}, "not concave"),
        (["hinge"], {"panels": ("triangle",)}, "no triangle panel"),
        (["hinge"], {"ranges": ["loss=3,1"]}, "two ends"),
        (["hellinger"], {"shapes": ["g(x) = x + 1"]}, "must fix"),
        (["hinge", "logistic"], {"labels": ["one"]}, "1 labels for 2 inputs"),
    ],
)
def test_refusals(operands, options, words):
    with pytest.raises(BadInput, match=re.escape(words)):
        sketch(*operands, **options)


def test_a_report_draws_a_few_members_of_a_family():
    found = sketches.sketch_of([resolve("power-hinge")], ["power hinge"])
    assert [label.text for label in found.legend] == [f"power hinge, r = {r}" for r in ("3/2", "2", "3")]
    assert_follows(found.panels[0], lambda t: np.maximum(0, 1 - t) ** 3, 2)


def test_the_table_is_numbers_under_plain_names():
    labels = ['=HYPERLINK(1), "x"', "@é$", "@e"]
    header, *rows = csv.reader(io.StringIO(as_csv(sketch("zero-one", "hinge", "logistic", labels=labels))))
    assert header[:4] == ["loss_x", "loss_HYPERLINK_1_x", "loss_e", "loss_e_2"]
    assert all(re.fullmatch(r"[a-z][A-Za-z0-9_]*", name) for name in header)
    t, step, hinge = np.array(rows, dtype=float).T[:3]
    np.testing.assert_array_equal(hinge, np.maximum(0, 1 - t))
    assert np.isnan(step).sum() == 1
    np.testing.assert_array_equal(step[~np.isnan(step)], t[~np.isnan(step)] <= 0)


def test_a_label_stays_text():
    found = sketch("hinge", panels=("loss",), labels=[r"$\frac$ and $x_1^2"])
    figure = figure_of(found)
    figure.draw_without_rendering()
    assert [text.get_text() for text in figure.legends[0].get_texts()] == [r"\$\frac\$ and \$x_1^2"]


@pytest.mark.parametrize(("format", "start"), [("png", b"\x89PNG"), ("svg", b"<?xml"), ("pdf", b"%PDF")])
def test_pictures_are_reproducible(format, start):
    found = sketch("shannon", panels=("loss", "triangle"))
    data = image(found, format)
    assert data.startswith(start) and data == image(found, format)
    assert format != "svg" or ElementTree.fromstring(data).tag.endswith("svg")


def test_steep_members_of_a_family_do_not_flatten_the_others():
    assert 3 < panel("loss", "phi(t) = exp(-c*t) where c > 0", vary=["c=1,5,9"]).y_range[1] < 20


@pytest.mark.parametrize("text", ["g(x) = abs(x)^3", "phi(t) = max(0, 1 - t)", "phi(t) = [t <= 0]", "gini"])
def test_common_formulas_are_typeset(text):
    (legend,) = figure_of(sketch(text, panels=("conjugate",))).legends
    assert legend.get_texts()[0].get_text().startswith("$") == ("=" in text)


def test_a_loss_that_is_symmetric_only_near_zero_gets_both_curves():
    found = panel("loss", "H(p) = min(p, 1 - p, 20*p - 1/2)")
    p = np.array([0, 1 / 38, 1 / 2, 1])
    for curve, own in enumerate((1, 0)):
        heights = np.minimum(np.minimum(p, 1 - p), 20 * p - 1 / 2)
        assert_follows(found, lambda a, y=own, h=heights: (np.outer(a, p - y) + h).max(axis=1), curve)


def test_generators_on_one_panel_get_the_same_kind_of_loss():
    first = sketch("kl", "tv", panels=("loss",)).panels[0]
    assert first.title.text == "Convex loss, y = 1"
    assert_follows(first, lambda a: np.maximum(np.maximum(-a - 1, -a / 2), -1), 1)


def test_the_convex_loss_of_a_joint_generator_has_the_entropy_that_is_drawn():
    loss, entropy = sketch("f(u) = (u - 1)^2/(2*u + 1)", panels=("loss", "entropy"), joint=True).panels
    risks = np.outer(entropy.x, loss.curves[0].y) + np.outer(1 - entropy.x, loss.curves[1].y)
    np.testing.assert_allclose(np.nanmin(risks, axis=1), entropy.curves[0].y, atol=1e-3)


def test_a_landmark_near_zero_does_not_shrink_the_view():
    assert np.ptp(panel("psi", "f(u) = u*log(u) + (u - 1)^2").x_range) >= 4
    assert panel("loss", "phi(t) = max(0, 1 - t, 1/2 - 3*t)").x_range[1] > 1.1
