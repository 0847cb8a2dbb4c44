"""Compares the designs by excess risk, and prints the table of docs/designs.md. With --cost, compares their CPU time.

Results are kept in --folder, so a run that was stopped resumes, and a finished one only prints.
"""

import argparse
import resource
import sys
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import xarray as xr

sys.path.insert(0, str(Path(__file__).resolve().parent.parent))
from harness import STUDIES, albatross

HERE = Path(__file__).resolve().parent
DESIGNS = ["random", "adaptive", "robust", "predictive", "representative", "discriminate"]


@dataclass(frozen=True)
class Problem:
    study: Path
    steps: tuple[int, ...]
    settings: tuple[str, ...] = ()
    has_members: bool = False


PROBLEMS = {
    "figure-1": Problem(STUDIES / "active-learning-bias.yaml", (10, 20, 50, 100)),
    "figure-1-exact": Problem(STUDIES / "active-learning-bias.yaml", (10, 20, 50, 100), ("inference=exact",)),
    "cubic-truth": Problem(STUDIES / "cubic-truth.yaml", (10, 20, 50, 100)),
    "classification": Problem(STUDIES / "classification.yaml", (10, 100)),
    "preference": Problem(STUDIES / "preference.yaml", (10, 100)),
    "retention": Problem(STUDIES / "retention.yaml", (5, 20), has_members=True),
    "death-process": Problem(STUDIES / "death-process.yaml", (2, 4)),
    "delay-discounting": Problem(STUDIES / "delay-discounting.yaml", (10, 42)),
    "item-response": Problem(STUDIES / "item-response.yaml", (10, 30)),
    "location-finding": Problem(STUDIES / "location-finding.yaml", (10, 30)),
    "psychometric": Problem(STUDIES / "psychometric.yaml", (10, 100)),
    "weibull": Problem(STUDIES / "weibull.yaml", (10, 64)),
    "safebayes": Problem(STUDIES / "safebayes.yaml", (10, 100), ("steps=100",), has_members=True),
    "tuning": Problem(HERE / "designs_tuning.yaml", (10, 100)),
    "held-out": Problem(HERE / "designs_held_out.yaml", (10, 100)),
}


def run(problem, design, output, *options):
    settings = [word for setting in (*problem.settings, f"design={design}") for word in ("--set", setting)]
    albatross("run", problem.study, "-o", output, "--quiet", *settings, *options, timeout=None)
    return xr.load_dataset(output)


def label(condition, design):
    return "-".join(part for part in str(condition).split("-") if part != design)


def excess_risks(name, design, arguments):
    """For each condition, an array of experiments by steps. A failed experiment stops the benchmark."""
    count = ("--experiments", arguments.experiments) if arguments.experiments else ()
    output = arguments.folder / f"{name}-{design}.h5"
    results = run(PROBLEMS[name], design, output, "--set", "record=[risk, best_risk]", *count)
    excess = (results.risk - results.best_risk).transpose("condition", "experiment", "step")
    return {label(condition, design): excess.sel(condition=condition).values for condition in excess.condition.values}


def standard_error(values):
    return values.std(ddof=1) / np.sqrt(len(values))


def exceeds(values):
    return values.mean() > 2 * standard_error(values)


def verdict(random, adaptive, robust):
    """Robust should be at most 10% above random, and keep half of any lead, give or take two standard errors."""
    lead = random - adaptive
    notes = [f"{(random - robust).mean() / lead.mean():.0%}"] if exceeds(lead) else []
    if exceeds(robust - 1.1 * random):
        notes.append("**above random**")
    if lead.mean() > 0 and exceeds(robust - (random + adaptive) / 2):
        notes.append("**under half**")
    return " ".join(notes)


def cell(values, random):
    """In thousandths of a nat, with the standard error of the paired difference from random."""
    mean, error = 1000 * values.mean(), 1000 * standard_error(values if values is random else values - random)
    digits = int(np.clip(1 - np.floor(np.log10(max(error, 1e-9))), 0, 2))
    return f"{mean:.{digits}f} ({error:.{digits}f})"


def print_row(*cells):
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)


def print_header(*titles):
    print_row(*titles)
    print("|" + "---|" * len(titles))


def print_risks(arguments):
    designs = [design for design in DESIGNS if design in {"random", "adaptive", "robust", *arguments.designs}]
    print_header("problem", "condition", "step", *designs, "lead kept")
    for name in arguments.problems:
        problem = PROBLEMS[name]
        applying = [design for design in designs if design != "discriminate" or problem.has_members]
        risks = {design: excess_risks(name, design, arguments) for design in applying}
        for index, condition in enumerate(risks["random"]):
            for step in problem.steps:
                at = {design: risks[design][condition][:, step] for design in applying}
                cells = [cell(at[design], at["random"]) if design in at else "" for design in designs]
                first = step == problem.steps[0]
                titles = (name if first and index == 0 else "", condition if first else "", step)
                print_row(*titles, *cells, verdict(at["random"], at["adaptive"], at["robust"]))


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
    experiments = arguments.experiments or max(10, int(200 / trial))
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
    parser.add_argument("--designs", nargs="+", choices=DESIGNS, default=DESIGNS, help="beside the first three")
    parser.add_argument("--experiments", type=int, help="instead of each study's own number")
    parser.add_argument("--folder", type=Path, default=Path("build/designs"))
    parser.add_argument("--cost", action="store_true")
    arguments = parser.parse_args()
    arguments.folder.mkdir(parents=True, exist_ok=True)
    (print_costs if arguments.cost else print_risks)(arguments)


if __name__ == "__main__":
    main()
