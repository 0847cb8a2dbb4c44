"""Runs some shipped tasks, each with its right truth, under --stress, and prints the tables of docs/findings.md.

Results are kept in --folder, so a run that was stopped resumes, and a finished one only prints.
"""

import argparse
import re
import shutil
import sys
from pathlib import Path

import albatross as package
import numpy as np

sys.path.insert(0, str(Path(__file__).resolve().parent.parent))
from harness import STUDIES, albatross

# The number of experiments, and the settings that make the model right.
TASKS = {
    "doubt": (1000, []),
    "item-response": (300, ["truth=honest"]),
    "weibull": (300, ["truth=steep"]),
    "preference": (200, ["truth=utility"]),
}
KINDS = ("ceiling", "curved", "smooth", "rough", "lapses")
SIZES = [0, 0.0001, 0.0003, 0.001, 0.003, 0.01, 0.03, 0.1]
DOUBTS = (0, 0.01, 0.05, 0.2, 0.5)
PROTOCOL_KEYS = ("conditions", "designs", "baseline", "focus", "allowed")


def without(keys, study):
    """Leaves out top-level keys, with the lines under them."""
    return re.sub(rf"^({'|'.join(keys)}):.*\n(( .*)?\n)*", "", study, flags=re.MULTILINE)


def run(name, output, designs, options, arguments):
    (count, own), study = TASKS[name], arguments.folder / f"{name}.yaml"
    study.write_text(without(PROTOCOL_KEYS, (STUDIES / study.name).read_text()))
    # `alb` gives the last risk without the cost of the others.
    settings = [f"--set={text}" for text in (*own, "record=[alb, best_risk]", f"design={designs}")]
    options = [*options, "--quiet", "--cores", 1, "--experiments", arguments.experiments or count]
    albatross("run", study, "-o", output, *options, *settings, timeout=None)
    results = package.open(output)
    results["risk"] = (results.best_risk * (1 + results.alb)).expand_dims(step=results.step, axis=-1)
    if results.risk.isel(step=-1).isnull().any():
        sys.exit(f"{name}: some last risks are missing, which would hide their sizes from the worst cases")
    return results


def break_even_cells(results):
    table = package.tables.break_even(results).droplevel("problem").loc["adaptive"]
    return [
        "none" if row.misfit_size == np.inf else f"{row.misfit_size:.2g} ({row.low:.2g} to {row.high:.2g})"
        for row in table.loc[list(KINDS)].itertuples()
    ]


def worst_case_cells(results):
    table = package.tables.worst_case(results).droplevel("problem")
    leads = table.unchanged["random"] - table.unchanged
    ratios = [f"{table.worst_ratio[design]:.1f}" for design in ("adaptive", "robust")]
    return [*ratios, f"{leads['robust'] / leads['adaptive']:.0%}"]


def print_doubts(arguments):
    """`robust` on the line, under the smooth misfit alone. Standard errors are by the delta method."""

    def excess_risks(design, *settings):
        options = [f"--set={text}" for text in ("misfit=smooth", f"misfit_size={SIZES}", *settings)]
        results = run("doubt", arguments.folder / f"{'-'.join([design, *settings])}.h5", design, options, arguments)
        return (results.risk.isel(step=-1) - results.best_risk).values

    random, adaptive = excess_risks("random"), excess_risks("adaptive")
    print("\n| `doubt` | lead kept | worst ratio to `random` |\n|---|---|---|")
    for doubt in DOUBTS:
        robust = excess_risks("robust", f"doubt={doubt}")
        kept, kept_error = ratio(random[0] - robust[0], random[0] - adaptive[0])
        worst, worst_error = max(map(ratio, robust, random))
        print(f"| {doubt} | {kept:.0%} ± {kept_error:.0%} | {worst:.2f} ± {worst_error:.2f} |")


def ratio(above, below):
    value = above.mean() / below.mean()
    return value, (above - value * below).std(ddof=1) / np.sqrt(len(above)) / below.mean()


TABLES = [
    (break_even_cells, [f"`{kind}`" for kind in KINDS]),
    (worst_case_cells, ["`adaptive` at worst", "`robust` at worst", "lead that `robust` keeps"]),
]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tasks", nargs="+", choices=TASKS, default=list(TASKS), help="by default all")
    parser.add_argument("--experiments", type=int, help="instead of each task's own number")
    parser.add_argument("--folder", type=Path, default=Path("build/stress"))
    arguments = parser.parse_args()
    arguments.folder.mkdir(parents=True, exist_ok=True)
    for table in STUDIES.glob("*.csv"):
        shutil.copy(table, arguments.folder)
    runs = {
        name: run(name, arguments.folder / f"{name}.h5", "[adaptive, robust]", ["--stress"], arguments)
        for name in arguments.tasks
    }
    for cells, titles in TABLES:
        print("\n| task (experiments) | " + " | ".join(titles) + " |\n" + "|---" * (len(titles) + 1) + "|")
        for name, results in runs.items():
            row = " | ".join(cells(results)).replace("to inf", "or more")
            print(f"| {name} ({results.sizes['experiment']:,}) | {row} |")
    if "doubt" in runs:
        print_doubts(arguments)


if __name__ == "__main__":
    main()
