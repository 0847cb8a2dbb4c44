"""A job while it runs: signals, readers, a second writer, and what it shows."""

import fcntl
import json
import os
import pty
import re
import signal
import struct
import subprocess
import termios

import h5py
import numpy as np
import pytest
import xarray as xr
from harness import albatross, command, environment, write_study
from running.support import (
    DONE,
    ENDLESS,
    Job,
    assert_finished_rows_match,
    assert_same_files,
    files_in,
    make_pending,
    run,
    status_of,
    wait_for,
)


def assert_resumes(study, output):
    """Up to just past the last experiment that was saved, against a run that nothing disturbed."""
    saved = status_of(output)[0] == DONE
    count = int(np.flatnonzero(saved)[-1]) + 3
    assert f"resuming after {saved.sum()}\n" in run(study, output, "--experiments", count).stderr
    reference = output.with_name("reference.h5")
    run(study, reference, "--experiments", count)
    assert assert_finished_rows_match(output, reference).sum() == count


def heavy(*values):
    return pytest.param(*values, marks=pytest.mark.heavy)


@pytest.mark.parametrize(
    ("ranks", "whom", "name", "status"),
    [
        (None, 0, "SIGUSR1", 75),
        heavy(None, 0, "SIGTERM", 75),
        heavy(None, 0, "SIGINT", 75),
        heavy(None, 0, "SIGHUP", 75),
        heavy(3, "mpirun", "SIGUSR1", 75),
        heavy(3, 2, "SIGTERM", 75),
        # On these mpirun ends its ranks within two seconds, and has an exit status of its own.
        heavy(2, "mpirun", "SIGINT", None),
    ],
)
def test_a_signal_saves_and_stops(endless, out, ranks, whom, name, status):
    def hear_hang_ups():
        signal.signal(signal.SIGHUP, signal.SIG_DFL)

    with Job(out.parent, "run", endless, "-o", out, ranks=ranks, preexec_fn=hear_hang_ups) as job:
        job.wait_until_saved(out)
        (job.launcher if whom == "mpirun" else job.ranks[whom]).send_signal(getattr(signal, name))
        if status is None:
            assert job.wait() != 0
        else:
            assert job.wait() == status
            saved = np.count_nonzero(status_of(out))
            assert job.errors.count(f"stopped by a signal with {saved} of 20000 experiments saved") == 1
            assert files_in(out.parent) == ["out.h5", "scratch", "study.yaml"]
    assert_resumes(endless, out)


@pytest.mark.heavy
@pytest.mark.parametrize("ranks", [None, 2])
def test_a_stop_does_not_wait_for_a_long_step_and_nothing_waits_to_be_saved(tmp_path, out, ranks):
    slow = '  - {name: slow, particles: 200000, candidates: 1000000, model.y: "normal(sin(99*a*x), 0.01)"}\nrecord:'
    study = write_study(tmp_path, ENDLESS.replace("record:", slow))
    with Job(tmp_path, "run", study, "-o", out, "--experiments", 2, ranks=ranks) as job:
        job.wait_until_saved(out, 1 if ranks else 2)
        job.launcher.send_signal(signal.SIGUSR1)
        assert job.wait() == 75
    assert not status_of(out)[1].any()


@pytest.mark.heavy
def test_a_stop_while_the_file_is_built_leaves_the_old_one(line, out, whole):
    out.write_bytes(whole.read_bytes())
    with Job(out.parent, "run", line, "-o", out, "--experiments", 200_000) as job:
        wait_for(out.with_suffix(".h5.partial").exists, "the new file", pause=0.001)
        job.launcher.terminate()
        assert job.wait() == 75
    assert "copying the results into a new file of" in job.errors
    assert_same_files(out, whole)
    assert files_in(out.parent) == ["out.h5", "scratch", "study.yaml"]


def test_a_second_writer_is_refused(endless, out, whole):
    link = out.with_name("link.h5")
    link.symlink_to(out)
    with Job(out.parent, "run", endless, "-o", out) as job:
        job.wait_until_saved(out)
        job.launcher.suspend()
        for words in (["run", endless, "-o", link, "--overwrite"], ["merge", "-o", out, whole]):
            assert "another albatross is writing" in albatross(*words, status=2).stderr
        assert "Give each shard an output of its own" in run(endless, out, "--shard", "1/2", status=2).stderr
        job.launcher.terminate()
        job.launcher.resume()
        assert job.wait() == 75
    assert status_of(out).any()


@pytest.mark.heavy
def test_a_running_job_can_be_read(endless, out):
    copy = out.with_name("copy.h5")
    with Job(out.parent, "run", endless, "-o", out, preexec_fn=lambda: os.nice(10)) as job:
        job.wait_until_saved(out, 2)
        (row,) = json.loads(albatross("summary", out, "--json").stdout)
        albatross("merge", "-o", copy, out)
        with xr.open_dataset(out) as held:
            job.wait_until_saved(out, int(held.status.sum()) + 1)
    assert row["done"] == row["risk_n"] >= 2 and row["done"] + row["pending"] == 20000
    assert row["risk"] == pytest.approx(xr.load_dataset(out).risk[0, : row["done"], -1].mean().item(), rel=1e-12)
    assert assert_finished_rows_match(copy, out).sum() >= row["done"]


@pytest.mark.parametrize("locking", ["TRUE", "FALSE"])
def test_a_notebook_may_hold_the_file_while_a_job_starts(line, out, whole, locking):
    albatross("merge", "-o", out, whole)
    make_pending(out, np.s_[0, 3:])
    with xr.open_dataset(out) as held, h5py.File(out, locking=True):
        for options in ([], ["--experiments", 13]):
            run(line, out, *options, env={"HDF5_USE_FILE_LOCKING": locking})
        np.testing.assert_array_equal(held.risk[1], xr.load_dataset(whole).risk[1])
    assert (status_of(out) == DONE).all()


def test_a_log_gets_plain_lines_and_quiet_gets_none(line, out):
    result = run(line, out)
    assert re.search(r"^100%  24/24  [\d.]+/s  .* in all$", result.stderr, re.MULTILINE)
    assert "\033" not in result.stderr and "#" not in result.stderr
    quiet = run(line, out, "--overwrite", "--quiet")
    assert (quiet.stdout, quiet.stderr) == (result.stdout, "")


@pytest.mark.parametrize(("ranks", "columns"), [(None, 40), heavy(2, 100)])
def test_a_terminal_gets_one_line_that_fits(line, out, ranks, columns):
    screen, terminal = pty.openpty()
    fcntl.ioctl(terminal, termios.TIOCSWINSZ, struct.pack("4H", 24, columns, 0, 0))
    words = command("run", line, "-o", out, ranks=ranks)
    subprocess.run(words, env=environment(), stdin=subprocess.DEVNULL, stdout=terminal, stderr=terminal, check=True)
    os.write(terminal, b"END")
    shown = b""
    while not shown.endswith(b"END"):
        shown += os.read(screen, 4096)
    os.close(terminal)
    os.close(screen)
    frames = re.findall(r"\r([^\r\n]*)\033\[K", shown.decode())
    assert "100%  24/24" in frames[-1] and max(map(len, frames)) < columns
    assert frames[-1].startswith("[" + "#" * 30 + "]") == (columns == 100)
