"""The shipped tables of trials and of labelled rows are simulated, by the recipes here. Run this file to write them."""

import numpy as np
import pytest
from harness import STUDIES, simulate
from scipy.special import expit


def pilot_trials():
    """Six observers, as PsychoPy's Builder would save them: instructions, practice, and now and then no answer."""
    random, lines = np.random.RandomState(1), ["participant,block,contrast,key_resp.corr,key_resp.rt"]
    for observer in range(1, 7):
        threshold, slope = random.normal(18, 4), random.lognormal(-0.7, 0.3)
        lines.append(f"P{observer},,,,")
        contrasts = [("practice", 40)] * 4 + [("main", c) for c in random.permutation(np.repeat(range(4, 36, 4), 8))]
        for block, contrast in contrasts:
            correct = random.uniform() < 0.5 + 0.48 * expit(slope * (contrast - threshold))
            answer = f"{correct:d},{random.lognormal(-0.5, 0.3):.3f}" if random.uniform() > 0.02 else ","
            lines.append(f"P{observer},{block},{contrast},{answer}")
    return lines


def labelled_rows():
    """Two classes with a curved, noisy boundary."""
    random = np.random.RandomState(1)
    a, b = random.normal(size=(2, 600)).round(2)
    labels = random.uniform(size=600) < expit(4 * (b + 0.5 * a - 0.6 * a**2 + 0.6))
    return ["a,b,label", *(f"{x:.2f},{z:.2f},{label:d}" for x, z, label in zip(a, b, labels, strict=True))]


RECIPES = {"pilot-trials.csv": pilot_trials, "labelled-rows.csv": labelled_rows}


@pytest.mark.parametrize("name", RECIPES)
def test_a_shipped_table_is_what_its_recipe_gives(name):
    assert (STUDIES / name).read_text().splitlines() == RECIPES[name]()


def test_active_learning_buys_each_label_once_and_sees_the_true_one(tmp_path):
    options = ["--experiments=2", "--set=particles=200", "--set=steps=30", "--set=model=straight"]
    results = simulate(STUDIES / "labelled-rows.yaml", tmp_path, *options).isel(step=slice(1, None))
    table = np.loadtxt(STUDIES / "labelled-rows.csv", delimiter=",", skiprows=1)
    rows = results.candidate.values.astype(int)
    assert (np.diff(np.sort(rows), axis=-1) > 0).all()
    np.testing.assert_array_equal(results.y.values, table[rows, 2])


if __name__ == "__main__":
    for file_name, recipe in RECIPES.items():
        (STUDIES / file_name).write_text("\n".join(recipe()) + "\n")
