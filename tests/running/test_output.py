"""Something else has, or takes, the output's name."""

import os
import re
import shutil
import subprocess

import h5py
import numpy as np
import pytest
from harness import albatross
from running.support import Job, assert_same_files, files_in, run, status_of


def test_overwrite_spares_files_of_other_kinds(line, whole, tmp_path):
    (tmp_path / "items.csv").write_text("x,status of the experiment\n1,2\n")
    with h5py.File(tmp_path / "data.h5", "w") as file:
        file["status"] = [1, 2]
    for path in (tmp_path / "items.csv", tmp_path / "data.h5"):
        before = path.read_bytes()
        for words in (["run", line], ["merge", whole]):
            assert "--overwrite leaves it alone" in albatross(*words, "-o", path, "--overwrite", status=2).stderr
        assert "--overwrite" not in run(line, path, status=2).stderr
        assert path.read_bytes() == before


@pytest.mark.parametrize("share", [0, 0.5, 1])
def test_overwrite_discards_results_and_their_remains(line, out, whole, share):
    for words in (["run", line], ["merge", whole]):
        run(line, out, "--seed", 2, "--overwrite")
        os.truncate(out, int(share * out.stat().st_size))
        albatross(*words, "-o", out, "--overwrite")
        assert_same_files(out, whole)


def replace(out, whole):
    os.replace(shutil.copy(whole, out.with_name("other.h5")), out)


FATES = {
    "moved": lambda out, whole: out.rename(out.with_name("elsewhere.h5")),
    "removed": lambda out, whole: out.unlink(),
    "replaced": replace,
}


@pytest.mark.heavy
@pytest.mark.parametrize("fate", FATES)
def test_a_run_that_loses_its_output_says_where_the_results_are(endless, out, whole, fate):
    with Job(out.parent, "run", endless, "-o", out) as job:
        job.wait_until_saved(out)
        saved = np.count_nonzero(status_of(out))
        FATES[fate](out, whole)
        assert job.wait() == 1
    (path,) = re.findall(f"was {fate} during the run; the results are in (.*), and", job.errors)
    assert saved <= np.count_nonzero(status_of(path)) < 20000
    assert albatross("summary", path).stderr == ""
    assert out.read_bytes() == whole.read_bytes() if fate == "replaced" else not out.exists()


@pytest.mark.heavy
@pytest.mark.parametrize("source", ["another file", "an earlier copy"])
def test_a_run_stops_when_its_output_is_written_over(endless, out, whole, source):
    with Job(out.parent, "run", endless, "-o", out) as job:
        job.wait_until_saved(out)
        contents = (whole if source == "another file" else out).read_bytes()
        job.wait_until_saved(out, np.count_nonzero(status_of(out)) + 1)
        job.launcher.suspend()
        out.write_bytes(contents)
        job.launcher.resume()
        assert job.wait() == 1
    assert "a program that wrote over it" in job.errors and "is kept" not in job.errors


# Stands in for a quota on NFS, which lets every write pass and fails the call that FAIL names.
LATE_FAILURE = r"""
#define _GNU_SOURCE
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

static int call(const char *name, long number, int descriptor) {
    char link[64], path[4096] = "";
    snprintf(link, sizeof link, "/proc/self/fd/%d", descriptor);
    int fails = readlink(link, path, sizeof path - 1) > 0 && !strcmp(name, getenv("FAIL")) &&
                !strcmp(basename(path), getenv("FAIL_ON")) && (fcntl(descriptor, F_GETFL) & O_ACCMODE) != O_RDONLY &&
                (fcntl(descriptor, F_GETFD) & FD_CLOEXEC);
    int result = (int)syscall(number, descriptor);
    if (fails)
        errno = EDQUOT;
    return fails ? -1 : result;
}

int fdatasync(int descriptor) { return call("sync", SYS_fdatasync, descriptor); }
int close(int descriptor) { return call("close", SYS_close, descriptor); }
"""


@pytest.mark.heavy
@pytest.mark.parametrize("call", ["sync", "close"])
def test_a_write_error_that_shows_late(line, out, whole, tmp_path_factory, call):
    library = tmp_path_factory.mktemp("late") / "late.so"
    subprocess.run(["cc", "-shared", "-fPIC", "-xc", "-", "-o", library], input=LATE_FAILURE, text=True, check=True)
    building = {"LD_PRELOAD": str(library), "FAIL": call, "FAIL_ON": "out.h5.partial"}
    assert "quota exceeded" in run(line, out, env=building, status=1).stderr
    assert files_in(out.parent) == ["study.yaml"]
    shutil.copy(whole, out)
    for words in (["run", line, "--overwrite"], ["run", line, "--experiments", 13], ["merge", whole]):
        assert "quota exceeded" in albatross(*words, "-o", out, env=building, status=1).stderr
        assert out.read_bytes() == whole.read_bytes()
    filling = building | {"FAIL_ON": "out.h5"}
    assert "quota exceeded" in run(line, out, "--experiments", 13, env=filling, status=1).stderr
