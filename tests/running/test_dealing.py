"""Who computes what, and when."""

import re
import signal

import numpy as np
import pytest
from harness import write_study
from running.support import ENDLESS, LINE, Job, assert_same_files, run, status_of

# About a second's work.
BRIEF = ENDLESS.replace("experiments: 20000", "experiments: 600").replace("particles: 20000", "particles: 4000")


@pytest.mark.parametrize("cores", ["3", "all"])
def test_threads_give_the_same_bits(line, out, whole, cores):
    result = run(line, out, "--cores", cores, env={"ALBATROSS_PROGRESS": "lines"})
    assert cores == "all" or "on 3 cores" in result.stderr
    assert re.search(r"^ *\d+%  \d+/24.*\n100%  24/24", result.stderr, re.MULTILINE)
    assert_same_files(out, whole)


@pytest.mark.parametrize("cores", ["0", "2x", "-1", "5000"])
def test_a_bad_number_of_cores(line, out, cores):
    assert "--cores: needs `all` or a number" in run(line, out, f"--cores={cores}", status=2).stderr


@pytest.mark.heavy
def test_ranks_that_share_a_machine_count_together(tmp_path):
    study = write_study(tmp_path, LINE.replace("inference: exact", "particles: 1e7") + "record: [y]\n")
    out = tmp_path / "absent" / "out.h5"  # so that the run cannot begin, even if it is not refused for its memory
    message = run(study, out, "--cores", 4096, "--experiments", 4096, status=2).stderr
    fitting = int(re.search(r"a rank, and 4096 ranks share a machine .* memory for (\d+)", message)[1])
    assert "cannot use the folder" in run(study, out, "--cores", fitting, status=2).stderr
    if fitting > 12:
        pytest.skip("it would take too many ranks to fill this machine")
    assert f"{fitting + 1} ranks share a machine" in run(study, out, ranks=fitting + 1, status=2).stderr


@pytest.mark.heavy
def test_a_stopped_worker_holds_nothing_up(tmp_path, out):
    study = write_study(tmp_path, BRIEF)
    run(study, tmp_path / "reference.h5")
    with Job(tmp_path, "run", study, "-o", out, ranks=3) as job:
        job.wait_until_saved(out)
        job.ranks[2].suspend()
        assert job.wait() == 0
    assert "rank 2 has stopped answering, and its experiments went to other ranks" in job.errors
    assert_same_files(out, tmp_path / "reference.h5")


@pytest.mark.heavy
def test_a_worker_that_wakes_late_does_no_harm(tmp_path, out):
    study = write_study(tmp_path, BRIEF)
    with Job(tmp_path, "run", study, "-o", out, ranks=2) as job:
        job.wait_until_saved(out)
        job.ranks[1].suspend()
        job.wait_until_saved(out, 600)
        job.ranks[1].resume()
        assert job.wait() == 0
    assert "100%  600/600" in job.errors and "stopped answering" not in job.errors


@pytest.mark.heavy
def test_all_conditions_advance_together(tmp_path, out):
    study = write_study(tmp_path, BRIEF.replace("design: adaptive", "design: [adaptive, random, fixed]"))
    with Job(tmp_path, "run", study, "-o", out, "--experiments", 2000, "--set", "particles=1500") as job:
        job.wait_until_saved(out, 2000)
        job.launcher.send_signal(signal.SIGUSR1)
        assert job.wait() == 75
    done = status_of(out) != 0
    counts = done.sum(axis=1)
    assert counts.min() >= 250 and counts.max() - counts.min() <= 1000
    # The same experiments, so that they pair.
    np.testing.assert_array_equal(done, np.arange(2000) < counts[:, None])
