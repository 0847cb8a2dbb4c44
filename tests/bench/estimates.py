"""Holds the core-hours that `check` gives for each shipped study against the processor time of a run."""

import argparse
import os
import re
import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parent.parent))
import xarray as xr
from harness import PROGRAM, STUDIES, albatross

UNITS = {"ms": 1e-3, "s": 1, "min": 60, "h": 3600}
# Beside the program, since a temporary folder may be in memory.
OUTPUT = PROGRAM.parent / "estimates.h5"


def processor_seconds() -> float:
    times = os.times()
    return times.children_user + times.children_system


def compare(study: Path, seconds: float) -> str:
    OUTPUT.unlink(missing_ok=True)
    text = albatross("check", study, "-o", OUTPUT).stdout
    duration = re.findall(r"\((.*) on one core", text)[0]
    estimate = sum(float(number) * UNITS[unit] for number, unit in re.findall(r"(\S+) (\w+)", duration))
    total, conditions = int(re.findall(r"To run: +(\d+)", text)[0]), text.split("\n\n")[0].count("\n")
    experiments = max(3, round(total / conditions * min(1, seconds / estimate)))
    before = processor_seconds()
    albatross("run", study, "-o", OUTPUT, "--quiet", "--experiments", experiments, status=None)
    spent = processor_seconds() - before
    with xr.open_dataset(OUTPUT) as results:
        actual = spent * total / int((results.status > 0).sum())
    OUTPUT.unlink()
    return f"{estimate:8.1f} s estimated, {actual:8.1f} s by {experiments:4} experiments: {estimate / actual:.2f}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("studies", nargs="*", type=Path, default=sorted(STUDIES.glob("*.yaml")))
    parser.add_argument("--seconds", type=float, default=30, help="a longer study is cut to this, and scaled up")
    arguments = parser.parse_args()
    for study in arguments.studies:
        print(f"{study.stem:24}", compare(study, arguments.seconds), flush=True)


if __name__ == "__main__":
    main()
