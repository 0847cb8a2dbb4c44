"""What a truth draws, and that conditions share those draws."""

import numpy as np
import pytest
from harness import simulate
from scipy import special, stats

from .cases import FAMILIES, study
from .checks import assert_close, assert_replayed, conditions, experiments, replays
from .language import Problem, distribution
from .responses import Continuous

LINE = {"a": "normal(0, 1)", "b": "normal(0, 1)", "noise": 1, "y": "normal(a + b * x, noise)"}
LAWS = [
    "normal(3, 2)",
    "uniform(-1, 4)",
    "lognormal(1, 0.5)",
    "loguniform(0.1, 50)",
    "beta(2, 5)",
    "gamma(3, 2)",
    "inv_gamma(3, 2)",
    "exponential(4)",
    "student_t(3, 1, 2)",
]
FALSE_ALARM = 1e-4
CHEAP = {"design": "random", "record": ["true_mean"]}


def test_parameters_and_inputs_follow_their_distributions_independently(tmp_path):
    truth = {f"p{index}": law for index, law in enumerate(LAWS)} | {"y": "normal(0, 1)"}
    inputs = {f"x{index}": law for index, law in enumerate(LAWS)}
    model = {"a": "normal(0, 1)", "y": "normal(a, 1)"}
    (run,) = conditions(
        simulate(study(truth, model, inputs, inference="exact", experiments=2000, steps=2, **CHEAP), tmp_path)
    )
    uniforms = [special.ndtr(run.y.values[:, step]) for step in (1, 2)]
    for index, law in enumerate(map(distribution, LAWS)):
        uniforms.append(law.cdf(run.true_value.sel(parameter=f"p{index}")))
        uniforms.extend(law.cdf(run.x.sel(input=f"x{index}", step=[1, 2]).T))
    assert stats.kstest(uniforms, "uniform", axis=1).pvalue.min() > FALSE_ALARM
    assert np.abs(np.corrcoef(uniforms) - np.eye(len(uniforms))).max() < 5 / np.sqrt(2000)


@pytest.mark.parametrize(
    "truth",
    [
        *FAMILIES.values(),
        {"y": "poisson(5000 * (2 + x))"},
        {"y": "binomial(3000, 0.5 + 0.499 * x)"},
        {"y": "student_t(3, x, 2)"},
    ],
)
def test_responses_follow_their_family(tmp_path, truth):
    """By the probability integral transform, with a random share of the mass of a count."""
    continuous = truth["y"].startswith(("normal", "student_t"))
    model = {"a": "uniform(1, 2)", "y": "normal(a, 1)" if continuous else "poisson(a)"}
    text = study(truth, model, inference="grid", grid_points=2, experiments=4, steps=250, **CHEAP)
    (run,) = conditions(simulate(text, tmp_path))
    process, random, uniforms = Problem(run).truth, np.random.default_rng(1), []
    for experiment in experiments(run):
        drawn = {name: experiment.true_value.sel(parameter=name).item() for name in process.priors}
        for x, y in zip(experiment.x.values[1:, 0], experiment.y.values[1:], strict=True):
            response = process.response(drawn, {"x": x})
            if isinstance(response, Continuous):
                uniforms.append(stats.t.cdf(y, getattr(response, "df", np.inf), response.mean, response.scale))
            else:
                masses = np.exp(response.log_density(np.arange(y + 1)))
                uniforms.append(masses.sum() - random.random() * masses[-1])
    assert stats.kstest(uniforms, "uniform").pvalue > FALSE_ALARM


def test_conditions_share_parameters_inputs_and_noise(tmp_path):
    variants = [
        {"name": "plain"},
        {"name": "adaptive", "design": "adaptive"},
        {"name": "particles", "inference": "particles", "particles": 200},
        {"name": "louder", "truth.noise": 3},
        {"name": "wider", "truth.a": "normal(5, 2)"},
        {"name": "constant", "truth.a": 0.5},
        {"name": "skewed", "truth.a": "gamma(2, 1)"},
        {"name": "doubting", "model.noise": 2, "learning_rate": 0.5},
        {"name": "exploring", "design": "adaptive", "explore": 0.5},
    ]
    results = simulate(study(LINE, LINE, conditions=variants, inference="exact", experiments=6, **CHEAP), tmp_path)
    plain, *others = conditions(results)

    def noise(run):
        a = 0.5 if run.condition == "constant" else run.true_value.sel(parameter="a")
        error = run.y - a - run.true_value.sel(parameter="b") * run.x.sel(input="x")
        return error.values / (3 if run.condition == "louder" else 1)

    for run in others:
        assert np.array_equal(run.true_value.sel(parameter="b"), plain.true_value.sel(parameter="b"))
        assert_close(noise(run), noise(plain), 1e-9, f"noise of {run.condition.item()}")
        assert run.design != "random" or np.array_equal(run.x, plain.x, equal_nan=True)
    a = results.true_value.sel(parameter="a")
    assert_close(a.sel(condition="wider"), 5 + 2 * a.sel(condition="plain"), 1e-9, "a")


def test_a_parameter_keeps_its_draw_when_others_are_added_or_moved(tmp_path):
    first = simulate(study(LINE, LINE, inference="exact", **CHEAP), tmp_path)
    second = simulate(
        study({"c": "gamma(2, 1)", "b": "normal(0, 1)"} | LINE, LINE, inference="exact", **CHEAP), tmp_path
    )
    assert np.array_equal(first.true_value.sel(parameter=["a", "b"]), second.true_value.sel(parameter=["a", "b"]))
    assert first.y.equals(second.y)


def test_draws_give_the_parameters_row_by_row(tmp_path):
    (tmp_path / "people.csv").write_text("b,note,a\n1,first,10\n2,second,20\n-3,third,30\n")
    truth = {"draws": "people.csv", "total": "a + b", "y": "normal(a + b * x, 0)"}
    (run,) = conditions(simulate(study(truth, LINE, inference="exact", experiments=7, **CHEAP), tmp_path))
    a, b = np.resize([10, 20, 30], 7), np.resize([1, 2, -3], 7)
    assert_close(run.true_value.sel(parameter=["a", "b", "total"]).T, [a, b, a + b], 0, "true_value")
    assert_close(run.y[:, 1:], a[:, None] + b[:, None] * run.x.values[:, 1:, 0], 1e-12, "y")


def test_a_truth_with_its_own_inputs_moves_the_target_and_the_candidates(tmp_path):
    truth = {"inputs": {"x": "uniform(1, 2)"}} | FAMILIES["poisson"]
    designs = [{"design": ["adaptive", "random"]}]
    text = study(truth, FAMILIES["poisson"], conditions=designs, inference="grid", grid_points=15)
    for run in conditions(simulate(text, tmp_path)):
        assert run.x.min() >= 1 and run.x.max() <= 2
        assert_close(run.probe_x.mean(), 1.5, 0.01, "probes")
        assert_replayed(next(replays(run)), sites=100)


def test_a_named_formula_of_parameters_is_reported_like_one(tmp_path):
    model = {"log_k": "uniform(-1, 1)", "k": "10^log_k", "y": "poisson(k * (2 + x))"}
    replay = next(replays(conditions(simulate(study(model, model, inference="grid"), tmp_path))[0]))
    k, log_k = (replay.experiment.sel(parameter=name) for name in ("k", "log_k"))
    assert_close(k.posterior_mean, replay.weights @ 10 ** replay.nodes[0]["log_k"], 0, "mean")
    assert_close(k.posterior_rank, log_k.posterior_rank, 1e-9, "rank")
    assert_close([k.true_value, k.best_fit], 10 ** np.array([log_k.true_value, log_k.best_fit]), 0, "values")
