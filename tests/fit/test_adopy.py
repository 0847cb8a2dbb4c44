"""On the same grid and answers, `fit` picks what ADOpy picks, or something just as informative."""

import json
import subprocess
from pathlib import Path

import numpy as np
import pytest
from adopy_environment import SUPPORTED, adopy_python
from harness import albatross, write_study

STUDIES = {
    "psychometric": """
        inference: grid
        inputs:
          stimulus: grid(-26, 52, 60)
        models:
          logistic:
            threshold: grid(-20, 46, 40)
            slope: grid(0.05, 2.5, 20)
            y: bernoulli(0.5 + 0.46 * logistic(slope * (stimulus - threshold)))
    """,
    "discounting": """
        inference: grid
        inputs:
          t_ll: choice(1, 4, 13, 52, 260)
          r_ss: grid(50, 750, 15)
        models:
          hyperbolic:
            log_k: grid(-4, 0, 25)
            k: 10^log_k
            tau: grid(0.01, 0.2, 10)
            y: bernoulli_logit(tau * (800 / (1 + k * t_ll) - r_ss))
    """,
}
# ADOpy keeps every chance 1e-7 away from 0 and 1, which moves an entropy by up to 1e-7 × (1 - log 1e-7) = 1.7e-6, and
# an information, the difference of two, by as much. The rest is for our single-precision tables.
TOLERANCE = 1e-5


@pytest.mark.heavy
@pytest.mark.skipif(not SUPPORTED, reason="ADOpy needs a NumPy that this Python is too new for")
@pytest.mark.parametrize("task", STUDIES)
def test_fit_follows_an_adopy_session(task, tmp_path):
    script = Path(__file__).with_name("adopy_session.py")
    steps = json.loads(subprocess.run([adopy_python(), script, task, "40"], capture_output=True, check=True).stdout)
    study, data = write_study(tmp_path, STUDIES[task]), tmp_path / "data.csv"
    data.write_text(",".join([*steps[0]["design"], "y"]) + "\n")
    for step in steps:
        report = json.loads(albatross("fit", study, data, "--json").stdout)
        matches = np.all([np.isclose(step["designs"][name], value) for name, value in report["next"].items()], axis=0)
        information = np.array(step["information"])[matches].item()
        assert information == pytest.approx(max(step["information"]), abs=TOLERANCE)
        assert report["information_gain"] == pytest.approx(information, abs=TOLERANCE)
        for name in report["posterior"].keys() & step["mean"].keys():
            posterior, sd = report["posterior"][name], step["sd"][name]
            assert posterior["mean"] == pytest.approx(step["mean"][name], abs=1e-3 * sd)
        with data.open("a") as file:
            print(*step["design"].values(), step["answer"], sep=",", file=file)
