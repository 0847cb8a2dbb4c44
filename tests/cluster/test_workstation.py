"""jobs/workstation.sh, from a folder outside the checkout."""

import json
import os
import signal
import subprocess
import time

import pytest
import xarray as xr
from harness import ROOT, simulate, write_study
from running.support import without_banner

pytestmark = pytest.mark.heavy

SCRIPT = ROOT / "jobs" / "workstation.sh"
HOSTILE = "-a $(touch hacked); 'b' \"c\" *"
STUDY = """
    experiments: 4
    steps: 5
    inputs:
      x: uniform(0, 10)
    truths:
      line:
        b: normal(0, 1)
        y: normal(b * x, 1)
    models:
      line:
        b: normal(0, 1)
        y: normal(b * x, 1)
    conditions:
      - name: NAME
      - {name: ":", design: random}
      - {name: left out, design: fixed}
""".replace("NAME", json.dumps(HOSTILE))


def workstation(folder, *arguments, status=0):
    result = subprocess.run([SCRIPT, *arguments], cwd=folder, capture_output=True, text=True, timeout=900)
    assert result.returncode == status, result.stderr
    return result


def test_options_without_a_study_apply_to_figure_1(tmp_path):
    result = workstation(tmp_path, "--set", "inference=exact", "--experiments", "2", "--only", "linear-random")
    report = tmp_path / "active-learning-bias.html"
    assert result.stdout.splitlines()[-1] == f"Report: {report}"
    assert "linear-random" in result.stdout and "linear-random" in report.read_text()
    assert xr.load_dataset(tmp_path / "active-learning-bias.h5").status.values.tolist() == [[1, 1]]


def test_hostile_names_stay_text(tmp_path):
    study = write_study(tmp_path, STUDY, f"{HOSTILE}.yaml")
    only = ["--only", HOSTILE, "--only", ":"]
    workstation(tmp_path, *only, "-o", f"{HOSTILE}.h5", "--", study.name)
    assert (tmp_path / f"{HOSTILE}.html").exists() and not (tmp_path / "hacked").exists()
    results = xr.load_dataset(tmp_path / f"{HOSTILE}.h5")
    assert list(results.condition.values) == [HOSTILE, ":"]
    xr.testing.assert_equal(results, simulate(study, tmp_path, *only))


def test_a_bad_study_gives_one_message_and_no_file(tmp_path):
    write_study(tmp_path, STUDY.replace("steps", "stesp"))
    (message,) = without_banner(workstation(tmp_path, "study.yaml", status=2).stderr).splitlines()
    assert message.startswith("study.yaml:3:")
    assert [path.name for path in tmp_path.iterdir()] == ["study.yaml"]


def test_failed_experiments_still_get_a_report(tmp_path):
    impossible = STUDY.replace("y: normal(b * x, 1)", "y: bernoulli(1)", 1).replace(
        "normal(b * x, 1)", "bernoulli(0 * b)"
    )
    write_study(tmp_path, impossible)
    workstation(tmp_path, "study.yaml", "--only", ":", status=3)
    assert (tmp_path / "study.html").exists()


@pytest.mark.parametrize(("send", "number"), [(os.killpg, signal.SIGINT), (os.kill, signal.SIGTERM)])
def test_a_signal_stops_the_ranks_and_keeps_their_work(tmp_path, send, number):
    """Ctrl-C reaches the whole process group, and `kill` the script alone."""
    write_study(tmp_path, STUDY)
    command = [SCRIPT, "study.yaml", "--experiments=50000", "--only=:", "--set=particles=100000", "--set=record=risk"]
    output = tmp_path / "study.h5"
    with subprocess.Popen(command, cwd=tmp_path, stderr=subprocess.PIPE, text=True, start_new_session=True) as script:
        while not (output.exists() and (xr.load_dataset(output).status == 1).any()):
            assert script.poll() is None, script.stderr.read()
            time.sleep(0.2)
        send(script.pid, number)
        # The pipe closes only when every rank is gone too.
        assert "the same command resumes" in script.communicate(timeout=60)[1]
    assert script.returncode == 75
    assert (xr.load_dataset(output).status == 0).any() and not (tmp_path / "study.html").exists()
