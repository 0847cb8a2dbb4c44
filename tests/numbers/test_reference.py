"""The shipped studies against means from separate NumPy and C programs. A cell is `mean (SD)`, or the mean alone."""

from decimal import Decimal

import numpy as np
import pytest
from harness import STUDIES, simulate

from .checks import conditions, settings, size, standard_error

pytestmark = pytest.mark.heavy

FIGURE_1 = """
                      | risk 0       | risk 2        | risk 10       | risk 100       | squared_risk 100
linear-adaptive       | 7.698 (0.79) | 7.419 (1.85)  | 7.582 (2.17)  | 7.668 (2.32)   | 43250
linear-random         | 7.698 (0.79) | 6.815 (0.87)  | 6.419 (0.49)  | 6.3105 (0.39)  | 15871
quadratic-adaptive    | 7.666 (0.58) | 6.289 (0.21)  | 6.127 (0.099) | 6.0359 (0.012) | 10238
quadratic-random      | 7.666 (0.58) | 6.533 (0.39)  | 6.149 (0.104) | 6.0386 (0.012) | 10297
cubic-adaptive        | 7.671 (0.52) | 6.305 (0.21)  | 6.140 (0.102) | 6.0395 (0.013) | 10313
cubic-random          | 7.671 (0.52) | 6.568 (0.35)  | 6.161 (0.106) | 6.0409 (0.012) | 10344
noisy_linear-adaptive | 8.136 (0.23) | 7.908 (0.026) | 7.862 (0.018) | 7.8532 (0.025) | 46592
noisy_linear-random   | 8.136 (0.23) | 8.010 (0.14)  | 7.892 (0.034) | 7.8438 (0.008) | 22947
"""
FIGURE_1_BEST = """
                      | best_risk | misspecification | alb
linear-adaptive       | 6.300     | 0.276            | 0.2015
linear-random         | 6.300     | 0.276            | 0.0016
quadratic-adaptive    | 6.0241    | 0.0000           | 0.0020
quadratic-random      | 6.0241    | 0.0000           | 0.0024
cubic-adaptive        | 6.0241    | 0.0000           | 0.0026
cubic-random          | 6.0241    | 0.0000           | 0.0028
noisy_linear-adaptive | 7.8345    | 1.810            | 0.0024
noisy_linear-random   | 7.8345    | 1.810            | 0.0012
"""
CUBIC_TRUTH = """
                          | risk 100       | best_risk
adaptive-model.sigma=100  | 6.0945 (0.086) | 6.0420
random-model.sigma=100    | 6.0572 (0.029) | 6.0420
adaptive-model.sigma=1000 | 7.8429 (0.006) |
random-model.sigma=1000   | 7.8435 (0.005) |
"""
CLASSIFICATION = """
                        | risk 10      | risk 100     | randomized_risk 100
adaptive-model.eps=1    | 0.33 (1.46)  | 0.37 (1.72)  | 10.0 (51)
random-model.eps=1      | 0.093 (0.24) | 0.032 (0.11) | 0.091 (0.52)
adaptive-model.eps=0.1  | 0.22 (0.88)  | 0.25 (1.13)  | 1.06 (5.3)
random-model.eps=0.1    | 0.094 (0.18) | 0.040 (0.10) | 0.046 (0.12)
adaptive-model.eps=0.01 | 0.198 (0.25) | 0.153 (0.42) | 0.161 (0.45)
random-model.eps=0.01   | 0.179 (0.18) | 0.088 (0.11) | 0.090 (0.11)
"""
PREFERENCE = """
                                | risk 5       | risk 100     | best_risk | misspecification
utility-adaptive-model.eps=1    | 0.352 (0.24) | 0.321 (0.21) | 0.320     | 0.000
utility-random-model.eps=1      | 0.374 (0.23) | 0.324 (0.21) | 0.320     | 0.000
utility-adaptive-model.eps=0.1  | 0.458 (0.13) | 0.384 (0.18) | 0.378     | 0.059
utility-random-model.eps=0.1    | 0.477 (0.12) | 0.385 (0.18) | 0.378     | 0.059
prospect-adaptive-model.eps=1   | 0.655 (0.35) | 1.295 (1.52) | 0.507     | 0.163
prospect-random-model.eps=1     | 0.556 (0.21) | 0.512 (0.17) | 0.507     | 0.163
prospect-adaptive-model.eps=0.1 | 0.527 (0.12) | 0.498 (0.17) | 0.482     | 0.138
prospect-random-model.eps=0.1   | 0.545 (0.11) | 0.488 (0.16) | 0.482     | 0.138
"""
RETENTION = """
             | power 5      | power 20
discriminate | 0.665 (0.22) | 0.801 (0.23)
adaptive     | 0.633 (0.21) | 0.774 (0.24)
random       | 0.573 (0.15) | 0.681 (0.18)
"""
WRONG_POLYNOMIALS = """
                | squared_risk 25 | squared_risk 50 | squared_risk 100 | squared_risk 200 | squared_risk 400
bayes-wrong     | .03455 (.0059)  | .03594 (.0072)  | .03343 (.0091)   | .02680 (.0047)   | .02518 (.0008)
safebayes-wrong | .02751 (.0031)  | .02586 (.0013)  | .02533 (.0005)   | .02515           | .02507

                | selected 25 | selected 50 | selected 100 | selected 200 | selected 400
bayes-wrong     | 29.4        | 30.6        | 19.2         | 3.9          | 0.3

                | regret 25   | regret 50   | regret 100 | regret 200 | regret 400
bayes-wrong     | -0.79 (4.9) | -1.44 (7.9) | 2.58       | 7.20       | 8.71

                | log2_rate 25 | log2_rate 50 | log2_rate 100 | log2_rate 200 | log2_rate 400
safebayes-wrong | -1.65 (0.45) | -1.78 (0.45) | -1.76 (0.45)  | -1.73 (0.45)  | -1.69 (0.45)
"""
CORRECT_POLYNOMIALS = """
                  | squared_risk 25 | squared_risk 50 | squared_risk 100 | squared_risk 200 | squared_risk 400
bayes-correct     | .02689 (.0032)  | .02566          | .02528           | .02513           | .02507
safebayes-correct | .02617          | .02552          | .02526           | .02512           | .02507
"""


def cells(tables):
    for table in tables.strip("\n").split("\n\n"):
        header, *body = ([cell.strip() for cell in line.split("|")] for line in table.splitlines())
        for condition, *row in body:
            yield from ((condition, column, cell) for column, cell in zip(header[1:], row, strict=True) if cell)


def assert_agrees(results, tables, reference_count):
    """Within four standard errors of the difference, plus the rounding of the cell."""
    assert (results.status == 1).all()
    misses = []
    for condition, column, cell in cells(tables):
        variable, _, step = column.partition(" ")
        mean, _, sd = cell.partition(" ")
        values = results[variable].sel(condition=condition, **({"step": int(step)} if step else {})).values
        spread = float(sd.strip("()")) if sd else values.std(ddof=1)
        allowed = 4 * spread * np.sqrt(1 / len(values) + 1 / reference_count)
        allowed += 0.5 * 10.0 ** Decimal(mean).as_tuple().exponent
        if not abs(values.mean() - float(mean)) <= allowed:
            misses.append(f"{condition}, {column}: {values.mean():.5g}, not {mean} ± {allowed:.2g}")
    assert not misses, "\n".join(misses)


def shipped(name, folder, count, tables="", **overrides):
    """Given tables, it runs only their conditions."""
    only = [part for name in sorted({row[0] for row in cells(tables)}) for part in ("--only", name)] if tables else []
    options = ["--experiments", count, *only, *settings(**overrides)]
    return simulate(STUDIES / f"{name}.yaml", folder, *options, timeout=None)


def bias_correlation(results):
    run = results.sel(condition="linear-adaptive")
    return np.corrcoef(run.misspecification, run.alb)[0, 1]


@pytest.mark.parametrize(("inference", "count"), [("exact", 1000), ("particles", size(15, 1000))])
def test_figure_1(tmp_path, inference, count):
    results = shipped("active-learning-bias", tmp_path, count, inference=inference)
    assert_agrees(results, FIGURE_1 + FIGURE_1_BEST, 100_000)


@pytest.mark.parametrize(("options", "expected"), [({}, 0.988), ({"test_points": 100}, 0.975)])
def test_bias_follows_misspecification(tmp_path, options, expected):
    options = settings(inference="exact", record="[misspecification, alb]", **options)
    study = STUDIES / "active-learning-bias.yaml"
    results = simulate(study, tmp_path, "--only", "linear-adaptive", "--experiments", size(2000, 20_000), *options)
    resamples = np.random.default_rng(1).choice(results.sizes["experiment"], (100, results.sizes["experiment"]))
    error = np.std([bias_correlation(results[["misspecification", "alb"]].isel(experiment=i)) for i in resamples])
    assert bias_correlation(results) == pytest.approx(expected, abs=4 * error + 0.0005)


def test_cubic_truth(tmp_path):
    assert_agrees(shipped("cubic-truth", tmp_path, 1000, record="[risk, best_risk]"), CUBIC_TRUTH, 100_000)


def test_noise_lowers_alb_but_never_to_the_risk_of_random_sampling(tmp_path):
    results = shipped("noise-sweep", tmp_path, size(300, 1000), record="[risk, alb]")
    assert_agrees(results, "| risk 100\nadaptive-model.sigma=200 | 6.77\nrandom-model.sigma=100 | 6.31", 100_000)
    adaptive = results.isel(step=-1).sel(condition=results.design == "adaptive")
    means = adaptive.mean("experiment")
    assert means.risk.idxmin().item() in ("adaptive-model.sigma=200", "adaptive-model.sigma=250")
    assert means.alb[0] > 50 * means.alb[-1]
    lag = (adaptive.risk - results.risk.isel(step=-1).sel(condition="random-model.sigma=100")).values.T
    assert np.all(lag.mean(axis=0) > 4 * standard_error(lag))


def test_classification(tmp_path):
    results = shipped("classification", tmp_path, size(12, 1000), CLASSIFICATION, record="[risk, randomized_risk]")
    assert_agrees(results, CLASSIFICATION, 1500)


def test_preference(tmp_path):
    results = shipped("preference", tmp_path, size(50, 1000), record="[risk, best_risk, misspecification]")
    assert_agrees(results, PREFERENCE, 8000)


def test_retention(tmp_path):
    results = shipped(
        "retention", tmp_path, size(60, 1000), RETENTION, record="[posterior_mean]", particles=size(300, 4000)
    )
    assert_agrees(results.assign(power=results.posterior_mean.sel(parameter="power")), RETENTION, 3000)


def test_safebayes(tmp_path):
    record = "[squared_risk, selected, learning_rate, regret]"
    results = shipped("safebayes", tmp_path, size(120, 1000), record=record)
    results["log2_rate"] = np.log2(results.learning_rate)
    assert_agrees(results, WRONG_POLYNOMIALS, 4000)
    assert_agrees(results, CORRECT_POLYNOMIALS, 2000)
    assert results.regret.sel(condition="bayes-wrong", step=50).mean() < 0
    assert results.selected.sel(condition="safebayes-wrong", step=[50, 100, 200, 400]).mean() < 1


def test_overfitting_grows_with_max_order_only_when_the_model_is_wrong(tmp_path):
    results = shipped("safebayes-max-order", tmp_path, size(60, 1000), steps=100)
    excess = {run.condition.item(): run.squared_risk.values[:, -1] - 0.025 for run in conditions(results)}
    growth = np.diff([excess[f"bayes-wrong-up_to_{order}"] for order in (10, 50, 100)], axis=0).T
    assert np.all(growth.mean(axis=0) > 2 * standard_error(growth))
    for harmless in ("bayes-correct-up_to_100", "safebayes-wrong-up_to_100"):
        assert excess[harmless].mean() < excess["bayes-wrong-up_to_100"].mean() / 10
