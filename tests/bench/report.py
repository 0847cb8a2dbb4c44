"""Time and peak memory of albatross-report on a large results file, and on one a tenth of its size.

The files hold the eight conditions of Figure 1 with every variable, about 20 kB an experiment.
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


def measure_report(results: Path) -> tuple[float, float, float]:
    """Wall seconds, CPU seconds and peak megabytes."""
    environment = os.environ | {"PYTHONPATH": str(ROOT / "analysis" / "src")}
    usage = meter([sys.executable, "-c", REPORT, results], environment)
    return usage.wall, usage.cpu[0], usage.megabytes[0]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--experiments", type=int, default=100_000, help="in the large file, over all conditions")
    largest = parser.parse_args().experiments // CONDITIONS
    rows = []
    print("experiments  file MB  wall s  CPU s  peak MB")
    with tempfile.TemporaryDirectory() as folder:
        results = Path(folder) / "results.h5"
        for each in (max(1, largest // 10), largest):
            options = ["--set", "inference=exact", "--experiments", str(each), "--overwrite", "--quiet"]
            subprocess.run([PROGRAM, "run", STUDY, "-o", results, *options], check=True, stdout=subprocess.DEVNULL)
            wall, cpu, peak = measure_report(results)
            rows.append((cpu, peak))
            print(
                f"{each * CONDITIONS:11,}  {results.stat().st_size / 1e6:7,.0f}  {wall:6.1f}  {cpu:5.1f}  {peak:7.0f}"
            )
    (small_cpu, small_peak), (cpu, peak) = rows
    print(f"Ten times the experiments: {cpu / small_cpu:.2f} times the CPU, {peak / small_peak:.2f} times the memory.")


if __name__ == "__main__":
    main()
