"""Two private hosts, and a SLURM cluster on them. Nothing that they start outlives the tests."""

import os
import subprocess
import tempfile
import time
from pathlib import Path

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


class Network:
    def __init__(self, folder, holder):
        self.folder = folder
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


class Slurm:
    wait_for = staticmethod(wait_for)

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

    def restart_at_once(self, job):
        """SLURM holds a requeued job for two minutes."""
        wait_for(lambda: self.field(job, "State") in FINAL_STATES | {"PENDING"}, f"job {job} to stop")
        assert self.field(job, "State") == "PENDING"
        # The node refuses a job that starts again within the second in which it was stopped.
        self.run("scontrol", "update", f"job={job}", "StartTime=now+1")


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
