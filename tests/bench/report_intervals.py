"""How often the 95% interval of a paired difference holds the true one, for the skewed risks of Figure 1a.

A large run stands for the population, and studies of each size are drawn from it with replacement.
"""

import argparse
import os
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np

ROOT = Path(__file__).resolve().parents[2]
PROGRAM = os.environ.get("ALBATROSS", str(ROOT / "build" / "albatross"))
STUDY = ROOT / "jobs" / "studies" / "active-learning-bias.yaml"
STUDIES = 10_000


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--experiments", type=int, default=50_000, help="pairs in the population")
    population = parser.parse_args().experiments
    sys.path.insert(0, str(ROOT / "analysis" / "src"))
    import albatross

    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "results.h5"
        options = ["--set", "inference=exact", "--set", "record=[risk]", "--experiments", str(population), "--quiet"]
        options += ["--only", "linear-adaptive", "--only", "linear-random"]
        subprocess.run([PROGRAM, "run", STUDY, "-o", path, *options], check=True, stdout=subprocess.DEVNULL)
        with albatross.open(path) as results:
            last = results.drop_dims(["input", "parameter"]).sel(step=[100]).load()
    truth = albatross.tables.differences(last)["difference"].item()
    random = np.random.default_rng(1)
    print("pairs  coverage")
    for pairs in (10, 30, 100, 1000):
        drawn = last.risk.values[:, random.integers(population, size=(pairs, STUDIES)), 0]
        studies = last.isel(experiment=slice(pairs)).assign_coords(study=np.arange(STUDIES))
        studies["drawn"] = ("condition", "experiment", "study"), drawn
        table = albatross.tables.differences(studies, "drawn")
        print(f"{pairs:5,}  {((table['low'] <= truth) & (truth <= table['high'])).mean():8.1%}")


if __name__ == "__main__":
    main()
