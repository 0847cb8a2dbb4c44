"""The summary, and what becomes of failed experiments."""

import csv
import io
import json
import shutil

import numpy as np
import pytest
import xarray as xr
from harness import albatross, write_study
from running.support import (
    DONE,
    LINE,
    PENDING,
    assert_part_of,
    assert_same_files,
    editing,
    make_pending,
    run,
    status_of,
    without_banner,
)


def refuse_constant(name):
    raise AssertionError(f"{name} is not JSON")


def rows_of(path):
    return json.loads(albatross("summary", path, "--json").stdout, parse_constant=refuse_constant)


def csv_rows_of(path):
    return list(csv.DictReader(io.StringIO(albatross("summary", path, "--csv").stdout)))


def test_means_rest_on_the_finite_values_of_done_experiments(line, out):
    # More experiments than are read at once.
    run(
        line,
        out,
        "--experiments",
        4200,
        "--set",
        "steps=1",
        "--set",
        "candidates=2",
        "--only",
        "adaptive",
        "--set",
        "record=[risk, best_risk, effective_samples]",
    )
    with editing(out) as file:
        file["status"][0, :3] = [PENDING, 2, 5]
        file["risk"][0, :3] = 1e6
        file["risk"][0, 4198:, 1] = [np.inf, np.nan]
        file["best_risk"][0] += 1e9
    final = xr.load_dataset(out).isel(condition=0, step=-1, experiment=slice(3, None))
    (row,), (text_row,) = rows_of(out), csv_rows_of(out)
    assert [row[key] for key in ("condition", "truth", "model", "design")] == ["adaptive", "bent", "line", "adaptive"]
    assert (row["done"], row["failed"], row["pending"]) == (4197, 2, 1)
    for name, values in {
        "risk": final.risk,
        "best_risk": final.best_risk,
        "excess_risk": final.risk - final.best_risk,
    }.items():
        finite = values.values[np.isfinite(values.values)]
        assert row[f"{name}_n"] == finite.size == (4197 if name == "best_risk" else 4195)
        assert row[name] == pytest.approx(finite.mean(), rel=1e-12)
        assert row[f"{name}_se"] == pytest.approx(finite.std(ddof=1) / np.sqrt(finite.size), rel=1e-4)
    assert [row[f"effective_samples{end}"] for end in ("", "_se", "_n")] == [None, None, 0]
    assert list(text_row) == list(row)
    assert all(
        text_row[key] == "" if value is None else type(value)(text_row[key]) == value for key, value in row.items()
    )


@pytest.mark.parametrize(
    ("means", "errors", "shown"),
    [
        ([7.68736, 6.03612], [0.0709, 0.00041], ["7.6874", "0.0709", "6.0361", "0.0004"]),
        ([43640.8, 10300.2], [1434.3, 8.4], ["43641", "1434", "10300", "8"]),
        ([0.25, -0.5], [0.031, 0.02], ["0.250", "0.031", "-0.500", "0.020"]),
        ([1.5, 0], [0, 0], ["1.500", "0.000", "0.000", "0.000"]),
        ([3e12, 2e-9], [1e11, 3e-10], ["3.00e+12", "1.0e+11", "2.00e-09", "3.0e-10"]),
        ([np.nan, 2], [np.nan, 0.5], ["-", "-", "2.00", "0.50"]),
    ],
)
def test_a_column_of_the_table_has_one_number_of_decimals(out, whole, means, errors, shown):
    shutil.copy(whole, out)
    with editing(out) as file:
        file["risk"][:, :, -1] = np.c_[means] + np.c_[errors] * np.sqrt(11) * (-1) ** np.arange(12)
    lines = albatross("summary", out).stdout.splitlines()
    assert lines[0].split()[:10] == [
        "condition",
        "done",
        "failed",
        "pending",
        "risk",
        "se",
        "n",
        "excess_risk",
        "se",
        "n",
    ]
    assert [cell for line in lines[1:] for cell in line.split()[4:6]] == shown
    assert len({len(line) for line in lines}) == 1


def test_odd_names_stay_text(tmp_path, out):
    formulas = ["=1+1", "+1", "-x", "@SUM(A1)", '=HYPERLINK("a","b")']
    plain = ["a,b", 'say "hi"', "a;b", "$(touch made)", "%s%n", "back\\slash", "größe 大"]
    conditions = "".join(f"  - name: {json.dumps(name, ensure_ascii=False)}\n" for name in formulas + plain)
    study = write_study(tmp_path, LINE.replace("  - design: [adaptive, random]\n", conditions))
    table = run(study, out, "--experiments", 1, cwd=tmp_path).stdout.splitlines()
    assert [line[:20].rstrip() for line in table[1:]] == formulas + plain
    assert [row["condition"] for row in rows_of(out)] == formulas + plain
    assert [row["condition"] for row in csv_rows_of(out)] == [f"'{name}" for name in formulas] + plain
    assert list(xr.load_dataset(out).condition) == formulas + plain
    assert "2 experiments to run" in run(study, out, "--experiments", 2, "--only", "-x", "--only==1+1").stderr


# In some experiments the truth says 1, which the model rules out.
FAILING = """\
    experiments: 30
    steps: 3
    inference: grid
    inputs: {x: "choice(0, 1)"}
    truths:
      coin: {p: "choice(0, 1)", y: "bernoulli(p)"}
    models:
      never: {t: "uniform(0, 1)", y: "bernoulli(0 * t)"}
    """


def test_failures_are_counted_named_and_not_retried(tmp_path, out):
    study = write_study(tmp_path, FAILING)
    result = run(study, out, status=3)
    results = xr.load_dataset(out).squeeze("condition")
    failed = results.true_value.sel(parameter="p").values == 1
    meanings = np.array(results.status.flag_meanings.split())
    np.testing.assert_array_equal(meanings[results.status], np.where(failed, "impossible_observation", "done"))
    count, first = failed.sum(), failed.argmax()
    assert 0 < count < 30
    assert (
        f"{count} experiments failed with impossible observation, such as experiment {first} of never" in result.stderr
    )
    assert f"Left out of the means: {count} of never" in result.stdout
    (row,) = rows_of(out)
    assert (row["done"], row["failed"], row["log_loss_n"]) == (30 - count, count, 30 - count)

    again = run(study, out, status=3).stderr
    assert "nothing to run" in again and "not retried" in again
    albatross("merge", "-o", tmp_path / "merged.h5", out)
    assert_same_files(tmp_path / "merged.h5", out)


@pytest.mark.heavy
def test_failures_on_workers_are_reported_once_and_alike(tmp_path, out):
    study = write_study(tmp_path, FAILING)
    alone = run(study, tmp_path / "alone.h5", "--quiet", status=3)
    together = run(study, out, "--quiet", ranks=3, status=3)
    assert (together.stdout, without_banner(together.stderr)) == (alone.stdout, alone.stderr)
    assert_same_files(out, tmp_path / "alone.h5")
    assert (status_of(out) == DONE).any()


STOPPING = """\
    experiments: 40
    steps: 8
    inference: grid
    inputs: {x: "choice(0, 1)"}
    models:
      coin: {scale: "uniform(1, 2)", t: "uniform(-2, 2)", y: "bernoulli_logit(scale*(x - t))"}
    conditions:
      - {name: plain}
      - {name: stopping, focus: t, stop: "total(y) >= 3", abandon: "total(1 - y) >= 4"}
    """


def test_a_focus_has_a_bias_an_rmse_and_a_share_with_no_estimate(tmp_path, out):
    study = write_study(tmp_path, STOPPING)
    table = run(study, out).stdout.split("\n\n")[1]
    assert table.split()[1:13:3] == ["bias", "rmse", "no_estimate", "trials"]
    (plain, row), results = rows_of(out), xr.load_dataset(out).sel(condition="stopping", step=8, parameter="t")
    errors = (results.estimate - results.true_value).dropna("experiment").values
    rmse = np.sqrt(np.mean(errors**2))
    assert 0 < len(errors) == row["bias_n"] == row["rmse_n"] < 40
    expected = {
        "bias": errors.mean(),
        "rmse": rmse,
        "rmse_se": np.std(errors**2, ddof=1) / np.sqrt(len(errors)) / (2 * rmse),
        "no_estimate": 1 - len(errors) / 40,
        "trials": results.trials.mean().item(),
    }
    assert {key: row[key] for key in expected} == pytest.approx(expected, rel=1e-12)
    assert [plain[key] for key in expected] == [None, None, None, None, 8]


def test_a_file_gains_the_variables_of_a_condition_that_stops(tmp_path, out):
    run(write_study(tmp_path, STOPPING), tmp_path / "whole.h5", "--experiments", 3)
    plain = write_study(tmp_path, STOPPING.split("      - {name: stopping")[0], "plain.yaml")
    run(plain, out, "--experiments", 1)
    assert "trials" not in xr.load_dataset(out)
    run(tmp_path / "study.yaml", out, "--experiments", 3, "--only", "stopping")
    run(plain, out, "--experiments", 3)
    grown, whole = (xr.load_dataset(path) for path in (out, tmp_path / "whole.h5"))
    assert_part_of(whole, grown)
    assert albatross("summary", out).stderr == ""


def test_unreliable_experiments_are_counted_and_kept(line, out):
    assert "unreliable" not in run(line, out, "--set", "inference=particles", "--set", "particles=500").stdout
    with editing(out) as file:
        file["unreliable"][1, :3] = 1
    assert "In the means, but unreliable: 3 of random" in albatross("summary", out).stdout
    assert [(row["unreliable"], row["risk_n"]) for row in rows_of(out)] == [(0, 12), (pytest.approx(0.25), 12)]


def test_finished_counts_done_and_failed(tmp_path, out):
    run(write_study(tmp_path, FAILING), out, status=3)
    make_pending(out, np.s_[0, :4])
    assert albatross("summary", out, "--finished").stdout == "26\n"
