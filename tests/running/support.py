"""Small studies, bit-for-bit comparison, and jobs that are watched while they run."""

import os
import re
import subprocess
import time
from contextlib import contextmanager, suppress
from pathlib import Path

import h5py
import numpy as np
import psutil
from harness import albatross, command, environment

PENDING, DONE, DAMAGED = 0, 1, 6

LINE = """\
experiments: 12
steps: 4
inference: exact
inputs:
  x: uniform(0, 1)
truths:
  bent:
    a: normal(0, 1)
    y: normal(a*x^2, 1)
models:
  line:
    a: normal(0, 1)
    y: normal(a*x, 1)
conditions:
  - design: [adaptive, random]
"""

# A minute's work in a small file: no test waits for its end.
ENDLESS = LINE.replace("experiments: 12", "experiments: 20000").replace("inference: exact", "particles: 20000")
ENDLESS = ENDLESS.replace("design: [adaptive, random]", "design: adaptive") + "record: [risk]\n"


def run(study, output, *options, **keywords):
    return albatross("run", study, "-o", output, *options, **keywords)


def without_banner(errors):
    """Open MPI 5 sometimes adds a banner about a non-zero exit status, which no setting silences."""
    return re.sub(r"(?s)-{20,}\nprterun detected.*?-{20,}\n", "", errors)


@contextmanager
def opened(path):
    # Through a stream, HDF5 neither locks the file nor answers from the cache of an earlier open.
    with open(path, "rb", buffering=0) as stream, h5py.File(stream) as file:
        yield file


@contextmanager
def editing(path):
    """For a test that makes up results. The file loses its checksums and its seal."""
    with h5py.File(path, "r+") as file:
        del file["checksum"]
        yield file
    with open(path, "r+b") as stream:
        if stream.seek(-8, os.SEEK_END) and stream.read() == b"ALBSEAL1":
            stream.seek(-8, os.SEEK_END)
            stream.write(bytes(8))


def make_pending(path, where):
    """As a run leaves experiments that it was killed before saving."""
    with h5py.File(path, "r+") as file:
        file["status"][where] = PENDING
        file["checksum"][file["status"][()].ravel() == PENDING] = np.uint64(2**64 - 1)


def status_of(path):
    with opened(path) as file:
        return file["status"][()]


def history_of(path):
    with opened(path) as file:
        return file.attrs["history"].splitlines()


def contents(path):
    """Every variable, with the status read first, as a live file needs."""
    with opened(path) as file:
        return {name: file[name][()] for name in ["status", *(name for name in file if name != "status")]}


def bits(values):
    values = np.asarray(values)
    return values.view(np.uint64) if values.dtype == np.float64 else values


def assert_same_files(path, reference):
    ours, theirs = contents(path), contents(reference)
    assert list(ours) == list(theirs)
    for name in ours:
        np.testing.assert_array_equal(bits(ours[name]), bits(theirs[name]), err_msg=name, strict=True)


def assert_finished_rows_match(path, reference):
    """For two files of one layout, though `reference` may have fewer experiments. Returns which are finished."""
    ours, theirs = contents(path), contents(reference)
    finished = ours["status"] != PENDING
    where = np.nonzero(finished)
    with opened(path) as file:
        names = [name for name, data in file.items() if data.ndim > 1 and data.dims[1][0].name == "/experiment"]
    for name in names:
        np.testing.assert_array_equal(bits(ours[name][where]), bits(theirs[name][where]), err_msg=name)
    return finished


def assert_part_of(part, whole):
    """Each number of one Dataset stands, bit for bit, under the same labels in the other."""
    labels = {name: part[name] for name in part.dims}
    chosen = whole.sel(labels)
    for name in set(part.data_vars) - {"definition"}:
        np.testing.assert_array_equal(bits(part[name]), bits(chosen[name]), err_msg=name)


def files_in(folder):
    return sorted(path.name for path in Path(folder).iterdir())


def wait_for(condition, what, seconds=120, pause=0.02):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, f"gave up waiting for {what}"
        time.sleep(pause)


def is_alive(process):
    with suppress(psutil.NoSuchProcess):
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    return False


class Job:
    """A command in the background. Leaving the `with` block ends every process of it."""

    def __init__(self, folder, *arguments, ranks=None, **keywords):
        # What a killed mpirun leaves behind goes with the test's folder.
        scratch = Path(folder) / "scratch"
        scratch.mkdir(exist_ok=True)
        variables = ["TMPDIR", "OMPI_MCA_btl_vader_backing_directory", "OMPI_MCA_btl_sm_backing_directory"]
        self.log = scratch / "log"
        with self.log.open("w") as log:
            self.launcher = psutil.Popen(
                command(*arguments, ranks=ranks),
                env=environment(**dict.fromkeys(variables, str(scratch))),
                stdin=subprocess.DEVNULL,
                stdout=subprocess.DEVNULL,
                stderr=log,
                **keywords,
            )
        self.size = ranks
        self.ranks = {} if ranks else {0: self.launcher}

    def find_ranks(self):
        """Whether all have started."""
        with suppress(psutil.Error, KeyError, OSError):
            for child in self.launcher.children() if self.size else []:
                self.ranks[int(child.environ()["OMPI_COMM_WORLD_RANK"])] = child
        return len(self.ranks) == (self.size or 1)

    def has_ended(self):
        return self.launcher.poll() is not None

    def wait_until_saved(self, output, count=1):
        def saved():
            assert not self.has_ended(), self.errors
            return self.find_ranks() and os.path.exists(output) and np.count_nonzero(status_of(output)) >= count

        wait_for(saved, f"{count} saved experiments")

    def wait(self):
        wait_for(lambda: self.has_ended() and not any(map(is_alive, self.ranks.values())), "the job's end", seconds=60)
        return self.launcher.returncode

    @property
    def errors(self):
        return self.log.read_text()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.find_ranks()
        for process in [*self.ranks.values(), self.launcher]:
            with suppress(psutil.NoSuchProcess):
                process.kill()
        self.wait()
