"""Measures the tables of docs/speed.md, each program on one core, in about 20 minutes, or with --quick in about 2.

Against NumPy and ADOpy, albatross is charged for starting and writing too; they only for their experiments.
Rivals take turns, and each keeps its best round. The exit status is 1 if their outcomes disagree.
"""

import argparse
import json
import statistics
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
from release import COMMIT, release_folder  # noqa: E402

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
# Experiments for each condition: 15 to 25 seconds' worth for the release.
EVERYDAY = {
    "psychometric": 80,
    "death-process": 32,
    "delay-discounting": 32,
    "retention": 12,
    "location-finding": 4,
    "contrast-sensitivity": 4,
}


@dataclass(frozen=True)
class Cost:
    seconds: float
    megabytes: float


class Bench:
    def __init__(self, folder: Path, rounds: int, share: float, release: Path | None) -> None:
        self.output, self.rounds, self.agreed = folder / "results.h5", rounds, True
        self.share, self.release = share, release

    def scaled(self, experiments: int) -> int:
        return max(1, round(self.share * experiments))

    def run(self, words: list[object], experiments: int, program: Path | None = None, **variables: str) -> Cost:
        words = ["run", *words, "-o", self.output, "--overwrite", "--quiet", "--experiments", experiments]
        usage = meter([program, *words] if program else command(*words), environment(**variables))
        return Cost(usage.cpu[0], usage.megabytes[0])

    def best_of(self, *jobs: tuple[list[object], int]) -> list[Cost]:
        rounds = [[self.run(*job) for job in jobs] for _ in range(self.rounds)]
        return [min(costs, key=lambda cost: cost.seconds) for costs in zip(*rounds, strict=True)]

    def results(self) -> xr.Dataset:
        return xr.load_dataset(self.output).isel(condition=0)

    def verdict(self, agrees: bool) -> str:
        self.agreed &= agrees
        return "agree" if agrees else "DISAGREE"

    def random_risks(self) -> np.ndarray:
        """The last risks under the random design, where both builds see the same data."""
        results = xr.load_dataset(self.output)
        return results.risk.isel(step=-1).values[results.design.values == "random"].ravel()

    def further_seconds(self, study: Path, experiments: int, program: Path | None = None) -> float:
        """What more experiments add to the first. A whole study has hundreds, so its setting up counts for nothing."""
        first = self.run([study], 1, program).seconds
        return self.run([study], 1 + experiments, program).seconds - first

    def everyday(self) -> None:
        release, ratios = self.release or release_folder(), []
        print(f"| study | ms an experiment | {COMMIT}, ms | ratio | median change in the last risk, nats |")
        print("|---|---|---|---|---|")
        for name, usual in EVERYDAY.items():
            study, experiments = release / "jobs/studies" / f"{name}.yaml", self.scaled(usual)
            study = study if study.exists() else BENCH / study.name
            ours, theirs = [], []
            for _ in range(self.rounds):
                theirs.append(self.further_seconds(study, experiments, release / "build/albatross"))
                before = self.random_risks()
                ours.append(self.further_seconds(study, experiments))
            change = np.median(abs(self.random_risks() - before))
            each = 1e3 / (experiments * xr.load_dataset(self.output).sizes["condition"])
            ratios.append(min(theirs) / min(ours))
            print(f"| {name} | {each * min(ours):.3g} | {each * min(theirs):.0f} | {ratios[-1]:.1f} | {change:.1g} |")
        print(f"\nGeometric mean: {statistics.geometric_mean(ratios):.1f} times the speed of {COMMIT}.")

    def against(self, workload: Workload, yardstick: str, words: list[object], rival_experiments: int) -> None:
        ours, theirs, experiments = [], [], self.scaled(2 * workload.experiments)
        for _ in range(self.rounds):
            output = meter([sys.executable, *words, rival_experiments], environment(**ONE_THREAD)).output
            seconds, mean, median = map(float, output.split())
            theirs.append(seconds)
            ours.append(self.run(workload.words, experiments).seconds / experiments)
        statistic, expected = {"mean": (np.mean, mean), "median": (np.median, median)}[workload.statistic]
        outcomes = workload.outcomes(self.results())
        # The streams differ, so the yardstick's figure must be a likely one for so few of our experiments.
        resampled = statistic(np.random.default_rng(1).choice(outcomes, (20_000, rival_experiments)), axis=1)
        low, high = np.quantile(resampled, [0.001, 0.999])
        vector, numpy = 1e3 * min(ours), 1e3 * min(theirs)
        print(
            f"| {workload.name} | {yardstick} | {vector:.2f} | {numpy:.1f} | {numpy / vector:.1f} "
            f"| {workload.statistic} {statistic(outcomes):.3g} and {expected:.3g} "
            f"{self.verdict(low <= expected <= high)} |"
        )

    def rivals(self) -> None:
        print("| workload | yardstick | albatross, ms | NumPy, ms | ratio | outcomes |")
        print("|---|---|---|---|---|---|")
        self.against(PSYCHOMETRIC, "batched", [BENCH / "numpy_batched.py"], 512)
        for workload in WORKLOADS:
            words = [BENCH / "numpy_baseline.py", workload.name]
            self.against(workload, "one at a time", words, self.scaled(2 * workload.rival_experiments))

    def plain(self) -> None:
        for workload in WORKLOADS:
            few = self.scaled(workload.experiments // 5)
            plain = self.run(workload.words, few, ALBATROSS_KERNEL="scalar")
            ratio = plain.seconds / self.run(workload.words, few).seconds
            print(f"Plain C takes {ratio:.1f} times as long on {workload.name}.")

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
            few, words = self.scaled(workload.experiments // 6), workload.words
            pairs = {size: [([*words, *options], few) for options in both] for size, both in workload.sizes.items()}
            pairs["experiments"] = [(words, few), (words, 10 * few)]
            # The first size is that of the sample, and a quick run measures no other.
            for size, jobs in list(pairs.items())[: None if self.share == 1 else 1]:
                usual, large = self.best_of(*jobs)
                print(
                    f"| {workload.name} | {size} | {large.seconds / usual.seconds:.1f} "
                    f"| {usual.megabytes:.0f} → {large.megabytes:.0f} |"
                )


def main() -> None:
    names = ["everyday", "rivals", "growth", "plain", "adopy", "exact"]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", choices=names, action="append", help="measure just this part")
    parser.add_argument("--quick", action="store_true", help="one round of the first three parts, a quarter as long")
    parser.add_argument("--rounds", type=int, help="3, or with --quick 1")
    parser.add_argument("--release", type=Path, help=f"a tree of commit {COMMIT} that is already built in its build/")
    arguments = parser.parse_args()
    sys.stdout.reconfigure(line_buffering=True)
    with tempfile.TemporaryDirectory() as folder:
        rounds = arguments.rounds or (1 if arguments.quick else 3)
        bench = Bench(Path(folder), rounds, 0.25 if arguments.quick else 1, arguments.release)
        for part in arguments.only or (names[:3] if arguments.quick else names):
            getattr(bench, part)()
            print()
    sys.exit(0 if bench.agreed else 1)


if __name__ == "__main__":
    main()
