"""Measures how a run scales: the table of docs/commands.md. It needs two idle cores, 3 GB of disk and a few minutes."""

import argparse
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parent.parent))
from harness import STUDIES, command, environment

FIGURE_1, CONDITIONS = STUDIES / "active-learning-bias.yaml", 8
EXACT, RISK_ONLY = ["--set", "inference=exact"], ["--set", "record=[risk]"]
# The fewest with which the master does no computing.
MANY_RANKS = 33
# Wraps each rank. It imports little, since a child starts with its parent's peak of memory.
METER = """
import os, sys
_, status, usage = os.wait4(os.spawnv(os.P_NOWAIT, sys.argv[2], sys.argv[2:]), 0)
with open(os.path.join(sys.argv[1], "rank-" + os.environ.get("OMPI_COMM_WORLD_RANK", "0")), "w") as file:
    print(usage.ru_utime + usage.ru_stime, usage.ru_maxrss * 1024, file=file)
sys.exit(os.waitstatus_to_exitcode(status))
"""


@dataclass(frozen=True)
class Cost:
    wall: float
    cpu: list[float]  # for each rank
    memory: list[float]
    file_size: int


def measure(experiments: int, options: list[str], ranks: int | None = None) -> Cost:
    with tempfile.TemporaryDirectory(dir=".") as folder:
        output = Path(folder) / "out.h5"
        words = ["run", FIGURE_1, "-o", output, "--quiet", "--experiments", experiments, *options]
        launcher = command(*words, ranks=ranks)[: -len(command(*words))]
        began = time.monotonic()
        subprocess.run(
            [*launcher, sys.executable, "-S", "-c", METER, folder, *command(*words)],
            env=environment(),
            stdin=subprocess.DEVNULL,
            stdout=subprocess.DEVNULL,
            check=True,
        )
        wall = time.monotonic() - began
        usage = [(Path(folder) / f"rank-{rank}").read_text().split() for rank in range(ranks or 1)]
        return Cost(wall, [float(cpu) for cpu, _ in usage], [float(peak) for _, peak in usage], output.stat().st_size)


def two_ranks(scale: float) -> None:
    experiments = round(1000 * scale)
    for name, options in [("Particles", []), ("Exact", EXACT)]:
        one, two = measure(experiments, options), measure(experiments, options, ranks=2)
        print(
            f"{name}, {CONDITIONS * experiments:,} experiments: {one.wall:.1f} s alone, "
            f"{two.wall:.1f} s on two ranks, {one.wall / two.wall:.2f} times as fast, "
            f"for {sum(two.cpu) / sum(one.cpu):.2f} times the CPU time, in {max(two.memory) / 1e6:.0f} MB a rank"
        )


def memory(scale: float) -> None:
    options = [*EXACT, *RISK_ONLY, "--set", "steps=2"]
    for total in (round(1e5 * scale), round(1e6 * scale)):
        cost = measure(total // CONDITIONS, options, ranks=2)
        print(
            f"{total:,} experiments of 2 steps: peak memory {cost.memory[0] / 1e6:.1f} MB in the master and "
            f"{cost.memory[1] / 1e6:.1f} MB in the worker; {sum(cost.cpu):.1f} s of CPU time"
        )


def master(scale: float) -> None:
    """Costs are differences between two sizes, which leaves out starting and ending."""
    few, many = round(2000 * scale), round(12000 * scale)
    extra = CONDITIONS * (many - few)
    for name, record in [("every variable", []), ("record: [risk]", RISK_ONLY)]:
        small, large = (measure(count, [*EXACT, *record], ranks=MANY_RANKS) for count in (few, many))
        serving = (large.cpu[0] - small.cpu[0]) / extra
        exact = (sum(large.cpu[1:]) - sum(small.cpu[1:])) / extra
        short, long = (measure(count, record).cpu[0] for count in (2, 22))
        particles = (long - short) / (CONDITIONS * 20)
        print(
            f"Master, {name} ({(large.file_size - small.file_size) / extra / 1e3:.1f} kB): "
            f"{serving * 1e6:.1f} µs an experiment. It can feed {particles / serving:.0f} workers on particles "
            f"({particles * 1e3:.1f} ms), or {exact / serving:.0f} on exact inference ({exact * 1e3:.2f} ms)"
        )


def main() -> None:
    parts = {"two-ranks": two_ranks, "memory": memory, "master": master}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", choices=parts, help="just this measurement")
    parser.add_argument("--scale", type=float, default=1, help="multiplies the numbers of experiments")
    arguments = parser.parse_args()
    for name, part in parts.items():
        if arguments.only in (None, name):
            part(arguments.scale)


if __name__ == "__main__":
    main()
