"""A design sees no column that only the truth reads, and keeps to the candidates that are open at each step."""

import json

import numpy as np
import pytest
from harness import albatross, simulate, write_study

DESIGNS = "[adaptive, robust, predictive, representative]"


@pytest.mark.parametrize(("rows", "inference"), [(40, "exact"), (40, "particles"), (300, "exact")])
def test_labels_that_were_not_observed_change_no_pick(tmp_path, rows, inference):
    rng = np.random.default_rng(1)
    table = rng.normal(size=(rows, 3))
    study = f"""
        experiments: 1
        steps: 4
        inference: {inference}
        particles: 200
        record: [candidate]
        design: {DESIGNS}
        inputs: rows.csv
        truths: {{labels: {{y: 'normal(label, 0)'}}}}
        models: {{plane: {{a: 'normal(0, 1)', b: 'normal(0, 1)', y: 'normal(a*u + b*v, 1)'}}}}
    """

    def picks():
        np.savetxt(tmp_path / "rows.csv", table, "%.6f", ",", header="u,label,v", comments="")
        return simulate(study, tmp_path).candidate.values[:, 0, 1:].astype(int)

    before = picks()
    unseen = np.setdiff1d(np.arange(rows), before)
    assert len(unseen) > rows / 2
    table[unseen, 1] = 100 * rng.standard_cauchy(len(unseen))
    np.testing.assert_array_equal(picks(), before)


MOVING_WINDOW = f"""
    experiments: 2
    steps: 9
    inference: grid
    grid_points: 11
    record: [candidate]
    design: {DESIGNS}
    inputs: {{x: 'uniform(0, 1)'}}
    allowed: abs(x - step / 10) < 0.002
    models: {{m: {{a: 'normal(0, 1)', b: 'normal(0, 1)', y: 'RESPONSE'}}}}
"""


@pytest.mark.parametrize("candidates", [11, 2501])
@pytest.mark.parametrize("response", ["normal(a + b*x, 1)", "bernoulli_logit(1000 * (a + b*x))"])
def test_a_narrow_window_that_moves_is_kept_to(tmp_path, candidates, response):
    study = write_study(tmp_path, MOVING_WINDOW.replace("RESPONSE", response) + f"    candidates: {candidates}")
    results = simulate(study, tmp_path)
    assert (abs(results.x.values[:, :, 1:, 0] - np.arange(1, 10) / 10) < 0.002).all()

    one = results.sel(condition="robust", experiment=1)
    rows = np.c_[one.x.values, one.y.values][1:]
    np.savetxt(tmp_path / "data.csv", rows[:-1], "%.17g", ",", header="x,y", comments="")
    fit = albatross("fit", study, tmp_path / "data.csv", "--condition", "robust", "--experiment", 1, "--json")
    assert json.loads(fit.stdout)["next"]["x"] == rows[-1, 0]


@pytest.mark.parametrize("given", ["choice(-1, 1)", "normal(0, 1)"])
def test_the_choice_follows_a_given_input(tmp_path, given):
    """The slope shows best where x and w have the same sign, and nothing is learnt where they cancel."""
    study = f"""
        experiments: 5
        steps: 6
        inference: exact
        candidates: 11
        doubt: 0
        record: [y]
        design: [robust, predictive]
        given: [w]
        inputs: {{x: 'uniform(-1, 1)', w: '{given}'}}
        models: {{m: {{b: 'normal(0, 1)', y: 'normal(b * (x + w), 1)'}}}}
    """
    x = simulate(study, tmp_path).x.isel(step=slice(1, None))
    np.testing.assert_array_equal(x.sel(input="x"), np.sign(x.sel(input="w")))
