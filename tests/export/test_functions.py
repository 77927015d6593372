"""What the functions promise besides accuracy: shapes, dtypes, masks, labels, parameters and transformations."""

import numpy as np
import pytest
from export.harness import INF, errors, library, loaded, planned, settings
from scipy.optimize import minimize
from scipy.special import softmax

LIBRARIES = ["numpy", "torch", "jax"]
LOSSES = ["shannon", "gini", "tsallis(3/2)", "burg", "cross-entropy", "weston-watkins", "lee-lin-wahba"]
SCORES = np.random.default_rng(0).normal(size=(2, 3, 5)).astype(np.float32)
LABELS = np.array([[0, 4, 2], [1, 1, 3]])


def array(to, values):
    return library("torch").tensor(np.asarray(values)) if to == "torch" else np.asarray(values)


@pytest.mark.parametrize("to", LIBRARIES)
@pytest.mark.parametrize("text", LOSSES)
def test_any_batch_shape_and_dtype(text, to):
    def loss(scores, labels):
        return np.asarray(loaded(text, to).loss(array(to, scores), array(to, labels)))

    whole = loss(SCORES, LABELS)
    assert (whole.shape, whole.dtype) == ((2, 3), np.float32)
    assert loss(SCORES[1, 2], 3).shape == () and loss(SCORES[1, 2], 3) == pytest.approx(whole[1, 2], rel=1e-6)
    assert loss(SCORES[:0], LABELS[:0]).shape == (0, 3)
    assert (half := loss(np.float16(SCORES), LABELS)).dtype == np.float16
    np.testing.assert_allclose(half, whole, rtol=3e-3, atol=3e-3)
    np.testing.assert_allclose(loss([[2, 0, 1]], [1]), loss([[2.0, 0.0, 1.0]], [1]), rtol=1e-6)


@pytest.mark.parametrize("to", LIBRARIES)
@pytest.mark.parametrize("text", [*LOSSES, "bayes-error", "zero-one"])
def test_nan_stays_in_its_row_and_a_masked_row_is_zeros(text, to):
    scores = np.float32([[0, np.nan, 1], [-INF] * 3, [0, 0, 0]])
    found = np.asarray(loaded(text, to, 3).loss(array(to, scores), array(to, [0, 1, 1])))
    assert np.isnan(found[0]) and found[1] == found[2]


@pytest.mark.parametrize("to", LIBRARIES)
@pytest.mark.parametrize("text", ["gini", "crammer-singer", "brier"])
def test_wrong_labels_are_never_read_as_others(text, to):
    loss, scores = loaded(text, to).loss, array(to, [[0.25, 0.25, 0.5]])
    for label in (-1, 3):
        if to == "jax":
            assert np.isnan(loss(scores, [label])).all()
        else:
            with pytest.raises((ValueError, RuntimeError)):
                loss(scores, [label])
    with pytest.raises(TypeError, match="integers"):
        loss(scores, array(to, [1.0]))


@pytest.mark.parametrize("to", LIBRARIES)
def test_parameters_and_k_are_checked(to):
    scores = array(to, SCORES)
    for alpha in (1, -2, np.nan, INF):
        with pytest.raises(ValueError, match="parameter"):
            loaded("tsallis", to).predict(scores, alpha=alpha)
    with pytest.raises(ValueError, match="length 3"):
        loaded("gini", to, 3).predict(scores)


def test_an_implicit_inverse_slope_meets_the_optimality_condition():
    module = loaded("H(p) = -sum_i(p_i*log(p_i) + p_i^3 + p_i^2)", "numpy")
    scores = np.array([0.3, -1.2, 0.8, -INF])
    *p, masked = module.predict(scores)
    multipliers = scores[:3] - np.log(p) - 3 * np.square(p) - 2 * np.array(p)
    assert masked == 0 and sum(p) == pytest.approx(1, abs=1e-15) and np.ptp(multipliers) < 1e-14
    assert module.loss(scores, 0) == pytest.approx(module.loss(scores[:3], 0), rel=1e-14)


def test_an_entropy_that_needs_a_solver_keeps_its_digits_near_a_vertex():
    p = np.array([2.0**-23, 1 - 2.0**-22, 2.0**-23])
    entropy = loaded("S(q, y) = atanh(1 - q_y)", "numpy").entropy
    assert entropy(np.float32(p)) == pytest.approx(entropy(p), abs=1e-7)


@pytest.mark.parametrize("c", [0, 0.25, 0.5, 1])
def test_a_cost_weighted_entropy_at_each_case_of_its_cost(c):
    loss = loaded("H(p) = min(c*p, (1 - c)*(1 - p)) where 0 <= c <= 1", "numpy").loss
    gaps = np.array([-3, -0.125, 0.25, 3, -INF])
    wanted = np.fmax(np.fmax(0, gaps), (1 - c) * (c + np.maximum(gaps, -9)))
    np.testing.assert_allclose(loss(np.column_stack([gaps, np.zeros(5)]), 1, c=c), wanted, atol=1e-15)


@pytest.mark.parametrize("to", LIBRARIES)
def test_a_sum_whose_terms_vanish_in_one_case(to):
    entropy = loaded("L(a, y) = max(0, m - a_y)^2 + sum_{j != y}(max(0, a_j - 1 + m)^2)/2", to).entropy
    assert np.asarray(entropy(array(to, [[0.25, 0.75]] * 2), m=0.25)).tolist() == [0, 0]


def test_a_rule_with_no_value_at_a_probability_of_0_is_exported():
    module, q = loaded("S(q, y) = log(q_y)/sum_j(log(q_j))", "numpy"), np.array([0.5, 0.25, 0.25])
    assert module.loss(q, 0) == pytest.approx(1 / 5) == module.loss_of_logits(np.log(q) + 7, 0)
    assert "probability of 0 may give NaN" in " ".join(module.__doc__.split())


def test_an_entropy_that_bounds_the_number_of_classes():
    predict = loaded("H(p) = -sum_i(p_i*log(p_i)) where p_i >= 1/20", "numpy").predict
    np.testing.assert_allclose(predict([0.0, 0.0, -9.0]), [0.475, 0.475, 0.05])
    with pytest.raises(ValueError, match="k <= 20"):
        predict(np.zeros(21))


def test_a_constraint_is_met_by_centring():
    loss = loaded("samme", "numpy").loss
    assert loss([7.0, 4.0, 1.0], 0) == pytest.approx(np.exp(-3 / 2))


@pytest.mark.parametrize("to", LIBRARIES)
@pytest.mark.parametrize("gamma", [0.5, 1, 2])
def test_nested_roots_match_a_direct_minimisation(gamma, to):
    p = np.float32([0.125, 0.25, 0.625])
    best = minimize(lambda a: p @ (-((1 - softmax(a)) ** gamma) * np.log(softmax(a))), np.zeros(3), tol=1e-12)
    found = loaded("focal", to).entropy(array(to, np.float32([[*p, 0], [0, 1, 0, 0]])), gamma=gamma)
    np.testing.assert_allclose(found, [best.fun, 0], atol=1e-6)


SMOOTH = [("shannon", {}), ("gini", {}), ("tsallis", {"alpha": 1.3}), ("renyi", {"alpha": 0.5}), ("fermi-dirac", {})]


@pytest.mark.parametrize(("text", "setting"), SMOOTH)
def test_second_derivatives_in_torch(text, setting):
    torch, module = library("torch"), loaded(text, "torch")
    scores = torch.tensor(SCORES[0], dtype=torch.float64, requires_grad=True)
    labels = torch.tensor(LABELS[0])
    for function in (lambda x: module.loss(x, labels, **setting), lambda x: module.predict(x, **setting)):
        assert torch.autograd.gradgradcheck(function, scores)
    (gradient,) = torch.autograd.grad(module.loss(scores, labels, **setting).sum(), scores)
    assert torch.equal(gradient, module.predict(scores, **setting) - torch.eye(5)[labels])


@pytest.mark.parametrize(("text", "setting"), SMOOTH)
def test_the_hessian_in_jax_is_the_jacobian_of_the_prediction(text, setting):
    jax, module, predict = library("jax"), loaded(text, "jax"), loaded(text, "numpy").predict
    x = np.float64(SCORES[0, 0])
    wanted = (predict(x + 1e-6 * np.eye(5), **setting) - predict(x - 1e-6 * np.eye(5), **setting)) / 2e-6
    np.testing.assert_allclose(jax.jit(jax.hessian(lambda x: module.loss(x, 1, **setting)))(x), wanted, atol=2e-6)


@pytest.mark.parametrize("alpha", [0.5, 1.5, 2.0, 3.0])
def test_jax_may_trace_parameters(alpha):
    jax, loss = library("jax"), loaded("tsallis", "jax").loss
    found = jax.jit(jax.grad(lambda x, alpha: loss(x, LABELS, alpha=alpha).sum()))(SCORES, alpha)
    wanted = loaded("tsallis", "numpy").predict(SCORES, alpha=alpha) - np.eye(5)[LABELS]
    np.testing.assert_allclose(found, wanted, atol=2e-6)


def test_a_traced_parameter_that_breaks_its_assumption_gives_nan():
    assert np.isnan(library("jax").jit(loaded("power-hinge", "jax").loss)(SCORES, r=0.5)).all()


def test_gradients_in_parameters_are_refused():
    torch, jax = library("torch"), library("jax")
    with pytest.raises(TypeError, match="not differentiated"):
        loaded("tsallis", "torch").loss(torch.tensor(SCORES), LABELS, alpha=torch.tensor(1.5, requires_grad=True))
    with pytest.raises(TypeError, match="not differentiated"):
        jax.grad(lambda alpha: loaded("tsallis", "jax").loss(SCORES, LABELS, alpha=alpha).sum())(1.5)


@pytest.mark.parametrize("text", [*LOSSES, "renyi(1/2)", "label-smoothing(1/10)", "family-wise"])
def test_the_device_is_kept(text):
    torch = library("torch")
    scores = torch.empty(4, 300, device="meta", requires_grad=True)
    value = loaded(text, "torch").loss(scores, torch.zeros(4, dtype=torch.long))
    value.sum().backward()
    assert value.is_meta and value.shape == (4,) and scores.grad.is_meta


COMPILED = ["shannon", "gini", "tsallis", "renyi", "label-smoothing", "lee-lin-wahba", "alpha-loss", "jeffreys"]


@pytest.mark.parametrize(
    ("text", "backend"), [*((text, "aot_eager") for text in COMPILED), ("tsallis(3/2)", "inductor")]
)
def test_torch_compile_takes_whole_graphs(text, backend):
    torch = library("torch")
    torch.compiler.reset()

    def wrap(function):
        return torch.compile(function, fullgraph=True, backend=backend)

    for function in planned(text).functions[: 1 if backend == "inductor" else 3]:
        setting = settings(text)[0]
        of_value, of_slope, *_ = errors(text, "torch", function.name, setting, np.float32, wrap=wrap)
        assert max(of_value.max(), of_slope.max()) <= 16


def test_a_compiled_loss_takes_other_shapes_and_parameters():
    torch, loss = library("torch"), loaded("tsallis", "torch").loss
    torch.compiler.reset()
    compiled = torch.compile(loss, fullgraph=True, backend="aot_eager")
    for rows, classes, alpha in ((2, 5, 1.5), (3, 300, 1.4)):
        scores, labels = torch.linspace(0, 9, rows * classes).reshape(rows, classes), torch.arange(rows)
        torch.testing.assert_close(compiled(scores, labels, alpha=alpha), loss(scores, labels, alpha=alpha))
