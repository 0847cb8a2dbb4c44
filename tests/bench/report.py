"""Time and peak memory of albatross-report on files with many experiments, and on files with many conditions.

The first hold the eight conditions of Figure 1; the second sweep its linear model's noise under both designs, with 10
experiments of 20 steps each. Every variable is recorded. Each is measured at full size and at a tenth of it.
"""

import argparse
import os
import subprocess
import sys
import tempfile
from pathlib import Path

from meter import meter

ROOT = Path(__file__).resolve().parents[2]
PROGRAM = os.environ.get("ALBATROSS", str(ROOT / "build" / "albatross"))
STUDY = ROOT / "jobs" / "studies" / "active-learning-bias.yaml"
CONDITIONS = 8
REPORT = "import sys; from albatross._report import main; sys.exit(main())"
SWEEP = """
steps: 20
inputs:
  x: uniform(0, 100)
truths:
  quadratic:
    b0: normal(0, 100)
    b1: normal(0, 10)
    b2: normal(0, 0.1)
    y: normal(b0 + b1*x + b2*x^2, 100)
models:
  linear:
    b0: normal(0, 100)
    b1: normal(0, 10)
    sd: 100
    y: normal(b0 + b1*x, sd)
conditions:
  - design: [adaptive, random]
    model.sd: {levels}
"""


def measure_report(study: Path, conditions: int, each: int, folder: Path) -> tuple[float, float]:
    """Prints a row, and returns its CPU seconds and peak megabytes."""
    results = folder / "results.h5"
    options = ["--set", "inference=exact", "--experiments", str(each), "--overwrite", "--quiet"]
    subprocess.run([PROGRAM, "run", study, "-o", results, *options], check=True, stdout=subprocess.DEVNULL)
    environment = os.environ | {"PYTHONPATH": str(ROOT / "analysis" / "src")}
    usage = meter([sys.executable, "-c", REPORT, results], environment)
    size, cpu, peak = results.stat().st_size / 1e6, usage.cpu[0], usage.megabytes[0]
    print(f"{conditions:10,}  {each * conditions:11,}  {size:7,.0f}  {usage.wall:6.1f}  {cpu:5.1f}  {peak:7.0f}")
    return cpu, peak


def sweep(conditions: int, folder: Path) -> Path:
    study = folder / "sweep.yaml"
    study.write_text(SWEEP.format(levels=list(range(100, 100 + conditions // 2))))
    return study


def print_ratios(what: str, small: tuple[float, float], large: tuple[float, float]) -> None:
    print(f"Ten times the {what}: {large[0] / small[0]:.2f} times the CPU, {large[1] / small[1]:.2f} times the memory.")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--experiments", type=int, default=100_000, help="over all conditions; 0 to skip")
    parser.add_argument("--conditions", type=int, default=10_000, help="0 to skip")
    options = parser.parse_args()
    print("conditions  experiments  file MB  wall s  CPU s  peak MB")
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        if each := options.experiments // CONDITIONS:
            costs = [measure_report(STUDY, CONDITIONS, size, folder) for size in (max(1, each // 10), each)]
            print_ratios("experiments", *costs)
        if most := options.conditions:
            costs = [measure_report(sweep(size, folder), size, 10, folder) for size in (max(2, most // 10), most)]
            print_ratios("conditions", *costs)


if __name__ == "__main__":
    main()
