"""Two private hosts, and a SLURM cluster on them. Nothing that they start outlives the tests."""

import os
import signal
import subprocess
import tempfile
import time
from contextlib import contextmanager, suppress
from pathlib import Path

import psutil
import pytest
from harness import PROGRAM

HERE = Path(__file__).resolve().parent
UNSHARE = ["unshare", "--net", "--mount", "--pid", "--fork", "--kill-child", "--mount-proc"]
FINAL_STATES = {"COMPLETED", "FAILED", "CANCELLED", "TIMEOUT", "NODE_FAIL"}


def wait_for(condition, what, seconds=120):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, f"gave up waiting for {what}"
        time.sleep(0.1)
    return result


def cpu_seconds(processes):
    return sum(process.cpu_times().user for process in processes)


def has_open(process, path):
    with suppress(OSError):
        return any(link.readlink() == path for link in Path(f"/proc/{process.pid}/fd").iterdir())
    return False


def awaits_signal(process):
    """Whether the process lives, is stopped, and has no USR1 waiting. scancel wakes a process by itself."""
    with suppress(FileNotFoundError, ProcessLookupError):
        status = dict(line.split(":", 1) for line in Path(f"/proc/{process.pid}/status").read_text().splitlines())
        return "stopped" in status["State"] and not int(status["ShdPnd"], 16) >> (signal.SIGUSR1 - 1) & 1
    return False


class Network:
    def __init__(self, folder, holder):
        self.folder = folder
        self.holder = psutil.Process(holder.pid)
        self.enter = ["nsenter", f"--target={holder.pid}", "--mount", f"--pid=/proc/{holder.pid}/ns/pid_for_children"]
        # The tests may themselves run inside a job of some real cluster, which must stay out of this.
        foreign = ("SLURM", "SBATCH", "SQUEUE", "SCANCEL", "SRUN", "OMPI", "PMIX", "PRTE", "ALBATROSS_LAUNCHER")
        self.environment = {name: value for name, value in os.environ.items() if not name.startswith(foreign)} | {
            "PATH": os.environ["PATH"] + ":/usr/sbin:/sbin",
            "TMPDIR": str(folder),
            "SLURM_CONF": str(folder / "slurm.conf"),
            "ALBATROSS": str(PROGRAM),
        }

    def run(self, host, *command, cwd="/", env=None, status=0):
        result = subprocess.run(
            [*self.enter, "env", f"--chdir={cwd}", self.folder / "on", host, *map(str, command)],
            env=self.environment | (env or {}),
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            timeout=120,
        )
        assert status is None or result.returncode == status, f"exit {result.returncode}\n{result.stderr}"
        return result.stdout

    def ranks_writing(self, output):
        ranks = []
        for process in self.holder.children(recursive=True):
            with suppress(psutil.NoSuchProcess):
                if process.cmdline()[:2] == [str(PROGRAM), "run"] and str(output) in process.cmdline():
                    ranks.append(process)
        return ranks

    @contextmanager
    def frozen_until_signalled(self, output, after_cpu_seconds):
        """Holds a run in its middle, however busy the machine, until the body has had a signal sent to every rank."""
        wait_for(lambda: any(has_open(rank, output) for rank in self.ranks_writing(output)), f"a run to open {output}")
        ranks = self.ranks_writing(output)
        start = cpu_seconds(ranks)
        wait_for(lambda: cpu_seconds(ranks) >= start + after_cpu_seconds, "some work to be done")
        for rank in ranks:
            rank.suspend()
        wait_for(lambda: all(map(awaits_signal, ranks)), "the ranks to stop")
        yield ranks
        wait_for(lambda: not any(map(awaits_signal, ranks)), "the signal to reach every rank")
        for rank in ranks:
            with suppress(psutil.NoSuchProcess):
                rank.resume()


class Slurm:
    def __init__(self, network):
        self.network = network
        self.run(HERE / "slurm.sh", network.folder)
        wait_for(lambda: self.run("sinfo", "-hp", "main", "-o", "%D %t", status=None) == "2 idle\n", "idle nodes")

    def run(self, *command, **keywords):
        return self.network.run("master", *command, **keywords)

    def submit(self, *arguments, cwd, env=None):
        return self.run("sbatch", "--parsable", *arguments, cwd=cwd, env=env).strip()

    def field(self, job, name):
        return self.run("squeue", "--noheader", "--states=all", f"--jobs={job}", f"--Format={name}:200").strip()

    def named(self, name):
        return self.run("squeue", "--noheader", "--states=all", f"--name={name}", "--format=%i").split()

    def wait_for_end(self, job):
        return wait_for(lambda: (state := self.field(job, "State")) in FINAL_STATES and state, f"the end of job {job}")

    def wait_for_merge(self, array):
        (merge,) = wait_for(lambda: self.named(f"albatross-merge-{array}"), "the merge to be submitted")
        return self.wait_for_end(merge)

    def wait_for_requeue(self, job):
        wait_for(lambda: self.field(job, "State") in FINAL_STATES | {"PENDING"}, f"job {job} to stop")
        assert self.field(job, "State") == "PENDING"

    def restart(self, job):
        """SLURM would hold a requeued job for two minutes."""
        # The node refuses a job that starts again within the second in which it was stopped.
        self.run("scontrol", "update", f"job={job}", "TimeLimit=10", "StartTime=now+1")


@pytest.fixture(scope="module")
def network():
    if os.geteuid() != 0 or subprocess.run([*UNSHARE, "true"], capture_output=True).returncode != 0:
        pytest.skip("needs root, with the right to make network namespaces")
    # Not under pytest's folder, whose path can be too long for a socket.
    with tempfile.TemporaryDirectory(prefix="albatross-", dir="/tmp") as folder:
        command = [*UNSHARE, HERE / "network.sh", folder]
        path = {"PATH": os.environ["PATH"] + ":/usr/sbin:/sbin"}
        with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True, env=path) as holder:
            assert holder.stdout.readline() == "ready\n"
            yield Network(Path(folder), holder)


@pytest.fixture(scope="module")
def slurm(network):
    return Slurm(network)
