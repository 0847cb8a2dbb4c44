"""Measures the tables of docs/speed.md, each program on one core. It needs an idle machine and 10 to 25 minutes.

albatross is charged for its whole process, with starting and writing; the rivals only for their experiments.
Rivals take turns, and each keeps its best round. The exit status is 1 if their outcomes disagree.
"""

import argparse
import json
import sys
import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import xarray as xr

BENCH = Path(__file__).resolve().parent
sys.path.insert(0, str(BENCH.parent))
from adopy_environment import SUPPORTED, adopy_python  # noqa: E402
from harness import STUDIES, command, environment  # noqa: E402
from meter import meter  # noqa: E402

ONE_THREAD = {"OPENBLAS_NUM_THREADS": "1"}
FIGURE_1 = STUDIES / "active-learning-bias.yaml"


def threshold_errors(run: xr.Dataset) -> np.ndarray:
    return abs(run.posterior_mean.isel(step=-1) - run.true_value).sel(parameter="threshold").values


def last_risks(run: xr.Dataset) -> np.ndarray:
    return run.risk.isel(step=-1).values


@dataclass(frozen=True)
class Workload:
    name: str
    words: list[object]
    experiments: int  # a few seconds' worth
    rival_experiments: int
    outcomes: Callable[[xr.Dataset], np.ndarray]
    statistic: str
    sizes: dict[str, tuple[list[str], list[str]]]  # options for the usual size, and for ten times that


def tenfold(key: str, usual: int) -> tuple[list[str], list[str]]:
    return ["--set", f"{key}={usual}"], ["--set", f"{key}={10 * usual}"]


def tenfold_grid(key: str, grid: str) -> tuple[list[str], list[str]]:
    return ["--set", f"{key}={grid % 100}"], ["--set", f"{key}={grid % 1000}"]


RISK_ONLY = ["--set", "record=[risk]"]
PSYCHOMETRIC = Workload(
    "psychometric",
    [BENCH / "psychometric.yaml"],
    3000,
    300,
    threshold_errors,
    "mean",
    {
        "grid nodes": tenfold_grid("model.threshold", "grid(-20, 46, %d)"),
        "candidates": tenfold_grid("candidates", "{x: 'grid(-26, 52, %d)'}"),
        "steps": tenfold("steps", 100),
    },
)
REGRESSION = Workload(
    "regression",
    [FIGURE_1, "--only", "linear-adaptive", *RISK_ONLY],
    800,
    60,
    last_risks,
    "mean",
    {"particles": tenfold("particles", 4000), "candidates": tenfold("candidates", 101), "steps": tenfold("steps", 100)},
)
CLASSIFICATION = Workload(
    "classification",
    [STUDIES / "classification.yaml", "--only", "adaptive-model.eps=1", *RISK_ONLY],
    300,
    40,
    last_risks,
    "median",  # the yardstick clips the far tail, which the mean rests on
    {
        "particles": tenfold("particles", 10000),
        "candidates": tenfold_grid("candidates", "{x: 'grid(0, 100, %d)'}"),
        "steps": tenfold("steps", 100),
    },
)
WORKLOADS = [PSYCHOMETRIC, REGRESSION, CLASSIFICATION]


@dataclass(frozen=True)
class Cost:
    seconds: float
    megabytes: float


class Bench:
    def __init__(self, folder: Path, rounds: int) -> None:
        self.output, self.rounds, self.agreed = folder / "results.h5", rounds, True

    def run(self, words: list[object], experiments: int, **variables: str) -> Cost:
        options = ["-o", self.output, "--overwrite", "--quiet", "--experiments", experiments]
        usage = meter(command("run", *words, *options), environment(**variables))
        return Cost(usage.cpu[0], usage.megabytes[0])

    def best_of(self, *jobs: tuple[list[object], int]) -> list[Cost]:
        rounds = [[self.run(*job) for job in jobs] for _ in range(self.rounds)]
        return [min(costs, key=lambda cost: cost.seconds) for costs in zip(*rounds, strict=True)]

    def results(self) -> xr.Dataset:
        return xr.load_dataset(self.output).isel(condition=0)

    def verdict(self, agrees: bool) -> str:
        self.agreed &= agrees
        return "agree" if agrees else "DISAGREE"

    def against_numpy(self, workload: Workload) -> None:
        ours, plain, theirs = [], [], []
        few = workload.experiments // 5
        yardstick = [sys.executable, BENCH / "numpy_baseline.py", workload.name, workload.rival_experiments]
        for _ in range(self.rounds):
            plain.append(self.run(workload.words, few, ALBATROSS_KERNEL="scalar").seconds / few)
            seconds, mean, median = map(float, meter(yardstick, environment(**ONE_THREAD)).output.split())
            theirs.append(seconds)
            ours.append(self.run(workload.words, workload.experiments).seconds / workload.experiments)
        statistic, expected = {"mean": (np.mean, mean), "median": (np.median, median)}[workload.statistic]
        outcomes = workload.outcomes(self.results())
        # The streams differ, so the yardstick's figure must be a likely one for so few of our experiments.
        resampled = statistic(np.random.default_rng(1).choice(outcomes, (100_000, workload.rival_experiments)), axis=1)
        low, high = np.quantile(resampled, [0.001, 0.999])
        vector, plain, numpy = (1e3 * min(times) for times in (ours, plain, theirs))
        print(
            f"| {workload.name} | {vector:.2f} | {numpy:.1f} | {numpy / vector:.1f} "
            f"| {plain:.1f} | {plain / vector:.1f} | {workload.statistic} {statistic(outcomes):.3g} and "
            f"{expected:.3g} {self.verdict(low <= expected <= high)} |"
        )

    def rivals(self) -> None:
        print("| workload | albatross, ms | NumPy, ms | ratio | plain kernel, ms | plain ÷ vector | outcomes |")
        print("|---|---|---|---|---|---|---|")
        for workload in WORKLOADS:
            self.against_numpy(workload)

    def adopy(self) -> None:
        if not SUPPORTED:
            print("ADOpy is left out: the NumPy that it needs has no build for this Python.")
            return
        (cost,) = self.best_of((PSYCHOMETRIC.words, PSYCHOMETRIC.experiments))
        self.run([*PSYCHOMETRIC.words, "--set", "record=[candidate, posterior_mean]"], 3)
        run = self.results()
        trials = np.stack([run.candidate[:, 1:], run.y[:, 1:]], axis=2).astype(int).tolist()
        words = [adopy_python(), BENCH / "speed_adopy.py", json.dumps(trials)]
        theirs = json.loads(meter(words, environment(**ONE_THREAD)).output)
        gap = abs(run.posterior_mean.sel(parameter="threshold", step=100) - theirs["thresholds"]).max().item()
        ours = cost.seconds / PSYCHOMETRIC.experiments
        # ADOpy works in single precision.
        verdict = self.verdict(theirs["shortfall"] < 1e-5 and gap < 1e-3)
        print(
            f"ADOpy, psychometric: {theirs['seconds']:.2f} s an experiment, {theirs['seconds'] / ours:,.0f} times as "
            f"long. On the same answers our stimuli are within {theirs['shortfall']:.0e} nats of its best, and the "
            f"thresholds within {gap:.0e}: they {verdict}."
        )

    def exact(self) -> None:
        (cost,) = self.best_of(([FIGURE_1, "--set", "inference=exact"], 1000))
        print(f"Exact Figure 1, every variable: {cost.seconds / 8000 * 1e3:.2f} ms an experiment, writing included.")

    def growth(self) -> None:
        print("| workload | ten times the | time, × | memory, MB |")
        print("|---|---|---|---|")
        for workload in WORKLOADS:
            few, words = workload.experiments // 6, workload.words
            pairs = {size: [([*words, *options], few) for options in both] for size, both in workload.sizes.items()}
            pairs["experiments"] = [(words, few), (words, 10 * few)]
            for size, jobs in pairs.items():
                usual, large = self.best_of(*jobs)
                print(
                    f"| {workload.name} | {size} | {large.seconds / usual.seconds:.1f} "
                    f"| {usual.megabytes:.0f} → {large.megabytes:.0f} |"
                )


def main() -> None:
    parts = {"rivals": Bench.rivals, "adopy": Bench.adopy, "exact": Bench.exact, "growth": Bench.growth}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", choices=parts, action="append", help="measure just this part")
    parser.add_argument("--rounds", type=int, default=3)
    arguments = parser.parse_args()
    sys.stdout.reconfigure(line_buffering=True)
    with tempfile.TemporaryDirectory() as folder:
        bench = Bench(Path(folder), arguments.rounds)
        for part in arguments.only or parts:
            parts[part](bench)
            print()
    sys.exit(0 if bench.agreed else 1)


if __name__ == "__main__":
    main()
