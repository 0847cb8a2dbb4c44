"""Compares the designs by excess risk, and puts the rows that it computed into designs.csv.

With --cost, compares their CPU time. Results are kept in --folder, so a run that was stopped resumes.
"""

import argparse
import resource
import sys
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd
import xarray as xr

sys.path.insert(0, str(Path(__file__).resolve().parent.parent))
from harness import STUDIES, albatross

HERE = Path(__file__).resolve().parent
TABLE = HERE / "designs.csv"
KEY = ["problem", "condition", "step", "design"]
DESIGNS = ("random", "adaptive", "robust", "predictive", "representative", "discriminate")
# It costs ten times what the others do, unless inference is exact.
PREDICTIVE_EXPERIMENTS = 200


@dataclass(frozen=True)
class Problem:
    study: Path
    experiments: int
    steps: tuple[int, ...]
    settings: tuple[str, ...] = ()
    designs: tuple[str, ...] = DESIGNS[:5]
    spare_predictive: bool = False


FIGURE_1 = STUDIES / "active-learning-bias.yaml"
FEWER = ("particles=1000",)
PROBLEMS = {
    "figure-1": Problem(FIGURE_1, 1000, (10, 20, 50, 100), ("inference=exact",)),
    "figure-1-particles": Problem(FIGURE_1, 1000, (10, 100), designs=DESIGNS[:3]),
    "cubic-truth": Problem(STUDIES / "cubic-truth.yaml", 1000, (10, 20, 50, 100)),
    "classification": Problem(
        STUDIES / "classification.yaml", 1000, (10, 100), ("particles=4000",), spare_predictive=True
    ),
    "preference": Problem(STUDIES / "preference.yaml", 1000, (10, 100), spare_predictive=True),
    "retention": Problem(STUDIES / "retention.yaml", 100, (5, 20), FEWER, DESIGNS),
    "death-process": Problem(STUDIES / "death-process.yaml", 100, (2, 4), FEWER),
    "delay-discounting": Problem(STUDIES / "delay-discounting.yaml", 200, (10, 42), FEWER),
    "item-response": Problem(STUDIES / "item-response.yaml", 400, (10, 30)),
    "location-finding": Problem(STUDIES / "location-finding.yaml", 40, (10, 30), FEWER),
    "psychometric": Problem(STUDIES / "psychometric.yaml", 200, (10, 100), FEWER),
    "weibull": Problem(STUDIES / "weibull.yaml", 400, (10, 64)),
    "safebayes": Problem(STUDIES / "safebayes.yaml", 40, (10, 100), ("steps=100",), DESIGNS),
    "tuning": Problem(HERE / "designs_tuning.yaml", 1000, (10, 100), designs=DESIGNS[:3]),
    "held-out": Problem(HERE / "designs_held_out.yaml", 1000, (10, 100), designs=DESIGNS[:3]),
}


def run(problem, design, output, *options):
    settings = [word for setting in (*problem.settings, f"design={design}") for word in ("--set", setting)]
    albatross("run", problem.study, "-o", output, "--quiet", "--cores", 1, *settings, *options, timeout=None)
    return xr.load_dataset(output)


def label(condition, design):
    return "-".join(part for part in str(condition).split("-") if part != design) or "-"


def excess_risks(name, designs, experiments, folder):
    """By design and condition, an array of experiments by steps. A failed experiment stops the benchmark."""
    problem, risks, best = PROBLEMS[name], {}, None
    for design in designs:
        # The best risk does not depend on the design.
        record = "record=[risk, best_risk]" if design == "random" else "record=[risk]"
        spared = design == "predictive" and problem.spare_predictive
        count = min(experiments, PREDICTIVE_EXPERIMENTS) if spared else experiments
        results = run(problem, design, folder / f"{name}-{design}.h5", "--set", record, "--experiments", count)
        results = results.isel(experiment=slice(count))
        results["condition"] = [label(condition, design) for condition in results.condition.values]
        best = results.best_risk if design == "random" else best
        risks[design] = (results.risk - best).transpose("condition", "experiment", "step")
    return risks


def standard_error(values):
    return values.std(ddof=1) / np.sqrt(len(values))


def cells(values, random):
    """In thousandths of a nat, with the standard error of the paired difference from random, which may be longer."""
    differences = values - random[: len(values)]
    mean = 1000 * (random.mean() + differences.mean())
    error = 1000 * standard_error(values if values is random else differences)
    digits = int(np.clip(1 - np.floor(np.log10(max(error, 1e-9))), 0, 2))
    return len(values), f"{mean:.{digits}f}", f"{error:.{digits}f}"


def print_row(*cells):
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)


def print_header(*titles):
    print_row(*titles)
    print("|" + "---|" * len(titles))


def risk_rows(name, arguments):
    problem = PROBLEMS[name]
    designs = [design for design in problem.designs if design == "random" or design in arguments.designs]
    risks = excess_risks(name, designs, arguments.experiments or problem.experiments, arguments.folder)
    for condition in risks["random"].condition.values:
        for step in problem.steps:
            at = {design: risk.sel(condition=condition, step=step).values for design, risk in risks.items()}
            for design in designs:
                yield name, condition, step, design, *cells(at[design], at["random"])


def update_table(arguments):
    for name in arguments.problems:
        table = pd.read_csv(arguments.table, dtype=str)
        rows = pd.DataFrame(risk_rows(name, arguments), columns=table.columns).astype(str)
        print(rows.to_string(index=False), flush=True)
        pd.concat([table, rows]).groupby(KEY, sort=False).last().to_csv(arguments.table)


def milliseconds(problem, design, experiments, output, *options):
    """CPU time for one experiment. Two sizes of run take out the cost of starting."""
    seconds = []
    for count in (1, 1 + experiments):
        before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
        results = run(problem, design, output, "--overwrite", "--experiments", count, *options)
        seconds.append(sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before)
    return 1000 * (seconds[1] - seconds[0]) / (experiments * results.sizes["condition"])


def cost_cells(problem, arguments, *options):
    output = arguments.folder / "cost.h5"
    trial = max(milliseconds(problem, "adaptive", 10, output, *options), 0.1)
    experiments = arguments.experiments or max(10, int(300 / trial))
    adaptive, robust = (
        milliseconds(problem, design, experiments, output, *options) for design in ("adaptive", "robust")
    )
    return f"{adaptive:.2f}", f"{robust:.2f}", f"{robust / adaptive:.1f}"


def print_costs(arguments):
    print_header("problem", "all recorded: adaptive", "robust", "ratio", "least recorded: adaptive", "robust", "ratio")
    for name in arguments.problems:
        problem = PROBLEMS[name]
        print_row(name, *cost_cells(problem, arguments), *cost_cells(problem, arguments, "--set", "record=[y]"))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--problems", nargs="+", choices=PROBLEMS, default=list(PROBLEMS))
    parser.add_argument("--designs", nargs="+", choices=DESIGNS, default=DESIGNS, help="beside random")
    parser.add_argument("--table", type=Path, default=TABLE)
    parser.add_argument("--experiments", type=int, help="instead of each problem's own number")
    parser.add_argument("--folder", type=Path, default=Path("build/designs"))
    parser.add_argument("--cost", action="store_true")
    arguments = parser.parse_args()
    arguments.folder.mkdir(parents=True, exist_ok=True)
    (print_costs if arguments.cost else update_table)(arguments)


if __name__ == "__main__":
    main()
