"""Each of the three designs runs on every family, posterior and kind of input, and `fit` picks what `run` did."""

import json

import numpy as np
import pytest
from harness import albatross, simulate, write_study

DESIGNS = "[robust, predictive, representative]"
LINEAR = "a: 'normal(0, 1)', b: 'normal(0, 1)'"
LINE = f"{{{LINEAR}, y: 'normal(a + b*x, 1)'}}"
NESTED = (
    "{nested: {basis: legendre(x), max_order: 20, order_prior: uniform, coefficient_variance: 10,"
    " noise_variance: 'inv_gamma(1, 0.5)'}}"
)


def process(response, extra=""):
    return f"{{{LINEAR}, {extra} y: '{response}'}}"


def case(truth=LINE, model=None, inputs="{x: 'uniform(-1, 1)'}", members="", **settings):
    lines = {"experiments": 2, "steps": 14, "particles": 300, "grid_points": 15, "candidates": 21} | settings
    return "".join(f"{key}: {value}\n" for key, value in lines.items()) + (
        f"record: [candidate]\ninputs: {inputs}\ntruths: {{world: {truth}}}\n"
        f"models: {{{members} belief: {model or truth}}}\nconditions: [{{model: belief, design: {DESIGNS}}}]\n"
    )


PLANE = process("normal(a*x + b*w, 1)")
CASES = {
    "exact": case(inference="exact"),
    "unknown_noise": case(process("normal(a + b*x, s)", "s: 'lognormal(0, 0.5)',")),
    "only_noise": case(process("normal(0, exp(a + b*x))")),
    "student": case(process("student_t(1.5, a + b*x, 1)")),
    "bernoulli": case(process("bernoulli(Phi(a + 30*b*x))"), inference="grid"),
    "logit": case(process("bernoulli_logit(100 * (a + b*x))")),
    "binomial": case(process("binomial(40, logistic(a + b*x))"), inference="grid"),
    "poisson": case(process("poisson(exp(3 + a + b*x))")),
    "categorical": case(process("categorical_logit(0, a + x, b*x, a - b)")),
    "lognormal": case(process("lognormal(a + b*x, 2)")),
    "gamma": case(process("gamma(0.7, exp(a + b*x))")),
    "ordered": case(process("ordered_logistic(a + b*x, -1, 1)"), inference="grid"),
    "censored": case(process("censored(lognormal(a + 3*b*x, 0.2), 0.5, 2)")),
    "mixture": case(process("mixture(3, normal(a + b*x, 1), 1, student_t(1, a, 3))")),
    "one_of": case(
        model="{one_of: [thin, thick]}", members=f"thin: {LINE}, thick: {process('student_t(3, a*x^2, 1)')},"
    ),
    "one_of_exact": case(
        model="{one_of: [line, bowl]}", members=f"line: {LINE}, bowl: {process('normal(a*x^2, 1)')},", inference="exact"
    ),
    "nested": case(model=NESTED),
    "safebayes": case(process("normal(a + 5*x^2, 1)"), LINE, learning_rate="safebayes", rate_halvings=3),
    "tempered": case(inference="exact", learning_rate=0.25),
    "two_inputs": case(PLANE, inputs="{x: 'normal(0, 1)', w: 'choice(0, 1, 5)'}"),
    "many_candidates": case(PLANE, inputs="{x: 'uniform(0, 1)', w: 'gamma(2, 1)'}", candidates=60, inference="exact"),
    "point_mass": case(inputs="{x: 'mixture(0.5, 0, 0.5, uniform(-1, 1))'}"),
    "one_candidate": case(candidates="{x: 'choice(0.5)'}"),
    "x_does_not_matter": case(process("normal(a + b, 1)")),
    "parameters_do_not_matter": case(process("bernoulli(0.5 + 0*a*b)")),
    "explore": case(explore=0.5),
    "refine": case(refine="true", candidates=5),
    "refine_exact": case(refine="true", candidates=5, inference="exact"),
    "no_repeats": case(repeats="false", candidates=14),
}
HEAVY = {"gamma", "mixture", "only_noise", "two_inputs", "refine", "point_mass", "x_does_not_matter"}


@pytest.mark.parametrize("name", [pytest.param(name, marks=[pytest.mark.heavy] * (name in HEAVY)) for name in CASES])
def test_fit_picks_what_run_picked(tmp_path, name):
    study = write_study(tmp_path, CASES[name])
    results = simulate(study, tmp_path)
    assert (results.status == 1).all()
    names = [str(column) for column in results.input.values]
    for condition in results.condition.values:
        one = results.sel(condition=condition, experiment=1)
        rows = np.column_stack([one.x.values, one.y.values])[1:]
        np.savetxt(tmp_path / "data.csv", rows[:-1], "%.17g", ",", header=",".join([*names, "y"]), comments="")
        fit = albatross("fit", study, tmp_path / "data.csv", "--condition", condition, "--experiment", 1, "--json")
        np.testing.assert_allclose([json.loads(fit.stdout)["next"][column] for column in names], rows[-1, :-1], 1e-12)


@pytest.mark.parametrize("rows", [30, 300])
def test_an_item_bank_is_used_up_without_repeats(tmp_path, rows):
    items = np.random.default_rng(1).normal(size=(rows, 2))
    np.savetxt(tmp_path / "items.csv", items, "%.3f", ",", header="x,w", comments="")
    study = case(PLANE, inputs="items.csv", repeats="false", steps=rows, inference="exact", experiments=1)
    for chosen in simulate(study, tmp_path).candidate.values[:, 0, 1:]:
        np.testing.assert_array_equal(np.sort(chosen), np.arange(rows))


@pytest.mark.heavy
def test_an_experiment_does_not_depend_on_those_before_it(tmp_path):
    study = CASES["unknown_noise"].replace("candidates: 21", "candidates: 300")
    whole = simulate(study, tmp_path)
    alone = simulate(study, tmp_path, "--shard", "1/2", name="shard.h5")
    np.testing.assert_array_equal(whole.x.sel(experiment=1), alone.x.sel(experiment=1))


@pytest.mark.heavy
def test_a_shortlist_still_finds_the_best_of_many_candidates(tmp_path):
    """The first observation of a line through the origin should be as far out as the candidates go."""
    study = case(process("normal(b*x, 3)"), candidates="{x: 'grid(-0.5, 1, 100000)'}", steps=1, inference="exact")
    results = simulate(study, tmp_path, "--set", "design=[predictive, representative]")
    assert (results.candidate[:, :, 1] == 99999).all()
