"""Measures the tables of docs/speed.md, each program on one core, in about 20 minutes, or with --quick in about 3.

With --against, another build runs the same studies at the same time on the same core, so that a busy machine slows both
alike, and the ratios are printed. With --write, the tables go into the page. Against NumPy and ADOpy, albatross is
charged for starting and writing too, and they only for their experiments. Each program keeps its best round. The exit
status is 1 if their outcomes disagree.
"""

import argparse
import json
import os
import re
import statistics
import sys
import tempfile
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import xarray as xr

BENCH = Path(__file__).resolve().parent
sys.path.insert(0, str(BENCH.parent))
from adopy_environment import SUPPORTED, adopy_python  # noqa: E402
from harness import ROOT, STUDIES, command, environment  # noqa: E402
from meter import meter  # noqa: E402

ONE_THREAD = {"OPENBLAS_NUM_THREADS": "1"}
PAGE = ROOT / "docs" / "speed.md"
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
# Experiments for each condition, in a full run.
EVERYDAY = {
    STUDIES / "psychometric.yaml": 40,
    STUDIES / "death-process.yaml": 40,
    STUDIES / "delay-discounting.yaml": 16,
    STUDIES / "retention.yaml": 12,
    STUDIES / "location-finding.yaml": 4,
    BENCH / "contrast-sensitivity.yaml": 4,
}
# One small model with one line changed. The first is the yardstick.
CLIFFS = {
    BENCH / "cliffs" / f"{name}.yaml": experiments
    for name, experiments in {
        "binary": 120,
        "normal": 40,
        "censored": 16,
        "poisson": 8,
        "negative-binomial": 8,
        "student-t": 8,
        "mixture": 4,
        "learnt-noise": 12,
        "given": 20,
        "previous": 20,
        "two-inputs": 8,
        "focused": 4,
    }.items()
}


@dataclass(frozen=True)
class Cost:
    seconds: float
    megabytes: float


class Bench:
    def __init__(self, folder: Path, rounds: int, share: float, other: Path | None) -> None:
        self.output, self.rounds, self.agreed = folder / "results.h5", rounds, True
        self.share, self.other = share, other

    def scaled(self, experiments: int) -> int:
        return max(1, round(self.share * experiments))

    def output_of(self, program: Path | None) -> Path:
        return self.output.with_stem("other") if program else self.output

    def run(self, words: list[object], experiments: int, program: Path | None = None, **variables: str) -> Cost:
        words = ["run", *words, "-o", self.output_of(program), "--overwrite", "--quiet", "--experiments", experiments]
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

    def each_experiment(self, study: Path, experiments: int) -> list[Cost]:
        """For each build, the cost of one experiment, less that of starting, which a whole study does only once."""
        programs, bare = [None, *filter(None, [self.other])], ["--set", "steps=1", "--set", "record=[y]"]
        starts = [self.run([BENCH / "cliffs/binary.yaml", *bare], 1, program) for program in programs]
        with ThreadPoolExecutor() as pool:
            wholes = list(pool.map(lambda program: self.run([study], experiments, program), programs))
        count = experiments * xr.load_dataset(self.output).sizes["condition"]
        return [Cost((w.seconds - s.seconds) / count, w.megabytes) for s, w in zip(starts, wholes, strict=True)]

    def timed(self, studies: dict[Path, int]) -> Iterator[tuple[str, Cost]]:
        ratios = []
        for study, usual in studies.items():
            rounds = [self.each_experiment(study, self.scaled(usual)) for _ in range(self.rounds)]
            ours, *others = (min(costs, key=lambda cost: cost.seconds) for costs in zip(*rounds, strict=True))
            for theirs in others:
                ratios.append(theirs.seconds / ours.seconds)
                print(f"{study.stem}: the other takes {1e3 * theirs.seconds:.0f} ms, {ratios[-1]:.2f} times as long.")
            yield study.stem, ours
        if ratios:
            print(f"In geometric mean it takes {statistics.geometric_mean(ratios):.2f} times as long.")

    def everyday(self) -> Iterator[str]:
        yield "| study | ms an experiment | peak memory, MB |"
        yield "|---|---|---|"
        for name, cost in self.timed(EVERYDAY):
            yield f"| {name} | {1e3 * cost.seconds:.0f} | {cost.megabytes:.0f} |"

    def cliffs(self) -> Iterator[str]:
        yield "| study | ms an experiment | times `binary` | peak memory, MB |"
        yield "|---|---|---|---|"
        first = None
        for name, cost in self.timed(CLIFFS):
            first = first or cost.seconds
            yield f"| {name} | {1e3 * cost.seconds:.0f} | {cost.seconds / first:.1f} | {cost.megabytes:.0f} |"

    def shipped(self) -> Iterator[str]:
        yield "| study | experiments in all | minutes on one core |"
        yield "|---|---|---|"
        for study in sorted(STUDIES.glob("*.yaml")):
            written = re.search(r"^experiments: (\d+)", study.read_text(), re.MULTILINE)
            if not written:
                continue
            # The run grows until its further experiments outweigh the setting up, which a whole study does only once.
            experiments, count = int(written[1]), 1
            first = seconds = self.run([study], count).seconds
            while count < experiments and seconds < 2 * first + 4 * self.share:
                count = min(3 * count, experiments)
                seconds = self.run([study], count).seconds
            total = xr.load_dataset(self.output).sizes["condition"] * experiments
            minutes = (first + (seconds - first) * (experiments - 1) / max(count - 1, 1)) / 60
            yield f"| {study.stem} | {total:,} | {'under 0.1' if minutes < 0.05 else round(minutes, 1)} |"

    def against(self, workload: Workload, yardstick: str, words: list[object], rival_experiments: int) -> str:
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
        verdict = self.verdict(low <= expected <= high)
        print(f"{workload.name}: the {workload.statistic}s {statistic(outcomes):.3g} and {expected:.3g} {verdict}.")
        return f"| {workload.name} | {yardstick} | {vector:.1f} | {numpy:.1f} | {numpy / vector:.1f} |"

    def numpy(self) -> Iterator[str]:
        yield "| workload | NumPy runs its experiments | albatross, ms | NumPy, ms | ratio |"
        yield "|---|---|---|---|---|"
        yield self.against(PSYCHOMETRIC, "512 at a time", [BENCH / "numpy_batched.py"], 512)
        for workload in WORKLOADS:
            words = [BENCH / "numpy_baseline.py", workload.name]
            yield self.against(workload, "one at a time", words, self.scaled(2 * workload.rival_experiments))

    def plain(self) -> Iterator[str]:
        for workload in WORKLOADS:
            few = self.scaled(workload.experiments // 5)
            plain = self.run(workload.words, few, ALBATROSS_KERNEL="scalar")
            ratio = plain.seconds / self.run(workload.words, few).seconds
            yield (f"Plain C takes {ratio:.1f} times as long on {workload.name}.")

    def adopy(self) -> Iterator[str]:
        if not SUPPORTED:
            yield ("ADOpy is left out: the NumPy that it needs has no build for this Python.")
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
        yield (
            f"ADOpy, psychometric: {theirs['seconds']:.2f} s an experiment, {theirs['seconds'] / ours:,.0f} times as "
            f"long. On the same answers our stimuli are within {theirs['shortfall']:.0e} nats of its best, and the "
            f"thresholds within {gap:.0e}: they {verdict}."
        )

    def exact(self) -> Iterator[str]:
        (cost,) = self.best_of(([FIGURE_1, "--set", "inference=exact"], 1000))
        yield (f"Exact Figure 1, every variable: {cost.seconds / 8000 * 1e3:.2f} ms an experiment, writing included.")

    def growth(self) -> Iterator[str]:
        yield ("| workload | ten times the | time, × | memory, MB |")
        yield ("|---|---|---|---|")
        for workload in WORKLOADS:
            few, words = self.scaled(workload.experiments // 6), workload.words
            pairs = {size: [([*words, *options], few) for options in both] for size, both in workload.sizes.items()}
            pairs["experiments"] = [(words, few), (words, 10 * few)]
            # The first size is that of the sample, and a quick run measures no other.
            for size, jobs in list(pairs.items())[: None if self.share == 1 else 1]:
                usual, large = self.best_of(*jobs)
                yield (
                    f"| {workload.name} | {size} | {large.seconds / usual.seconds:.1f} "
                    f"| {usual.megabytes:.0f} → {large.megabytes:.0f} |"
                )


def write_block(part: str, lines: list[str]) -> None:
    """Replaces what stands between the part's two comments, if the page has them."""
    block = re.compile(rf"(?<=<!-- {part} -->\n).*?(?=<!-- end -->)", re.DOTALL)
    PAGE.write_text(block.sub(lambda _: "\n".join([*lines, ""]), PAGE.read_text(), count=1))


def main() -> None:
    names = ["everyday", "cliffs", "numpy", "shipped", "growth", "plain", "adopy", "exact"]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", choices=names, action="append", help="measure just this part")
    parser.add_argument("--quick", action="store_true", help="one round of the first four parts, a quarter as long")
    parser.add_argument("--rounds", type=int, help="3, or with --quick 1")
    parser.add_argument("--share", type=float, help="of the usual numbers of experiments: 1, or with --quick 0.25")
    parser.add_argument("--against", type=Path, help="another build's albatross program, to compare with")
    parser.add_argument("--write", action="store_true", help="put the tables into docs/speed.md")
    arguments = parser.parse_args()
    os.sched_setaffinity(0, [max(os.sched_getaffinity(0))])
    sys.stdout.reconfigure(line_buffering=True)
    with tempfile.TemporaryDirectory() as folder:
        rounds = arguments.rounds or (1 if arguments.quick else 3)
        bench = Bench(Path(folder), rounds, arguments.share or (0.25 if arguments.quick else 1), arguments.against)
        for part in arguments.only or (names[:4] if arguments.quick else names):
            lines = list(getattr(bench, part)())
            print(*lines, "", sep="\n")
            if arguments.write:
                write_block(part, lines)
    sys.exit(0 if bench.agreed else 1)


if __name__ == "__main__":
    main()
