"""The CPU time and peak memory of a command, or of each of its ranks."""

import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

# A process starts with its parent's peak of memory, so the parent is a bare interpreter.
WRAPPER = """
import os, sys
_, status, usage = os.wait4(os.spawnvp(os.P_NOWAIT, sys.argv[2], sys.argv[2:]), 0)
with open(os.path.join(sys.argv[1], os.environ.get("OMPI_COMM_WORLD_RANK", "0")), "w") as file:
    print(usage.ru_utime + usage.ru_stime, usage.ru_maxrss * 1024 / 1e6, file=file)
sys.exit(os.waitstatus_to_exitcode(status))
"""


@dataclass(frozen=True)
class Usage:
    output: str
    wall: float
    cpu: list[float]  # for each rank, as is the memory
    megabytes: list[float]


def meter(words: Sequence[object], environment: dict[str, str] | None = None, launcher: Sequence[str] = ()) -> Usage:
    with tempfile.TemporaryDirectory() as folder:
        wrapped = [*launcher, sys.executable, "-S", "-c", WRAPPER, folder, *map(str, words)]
        began = time.monotonic()
        output = subprocess.check_output(wrapped, env=environment, stdin=subprocess.DEVNULL, text=True)
        wall = time.monotonic() - began
        ranks = [Path(folder, rank).read_text().split() for rank in sorted(os.listdir(folder), key=int)]
    return Usage(output, wall, [float(cpu) for cpu, _ in ranks], [float(peak) for _, peak in ranks])
