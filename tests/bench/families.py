"""The processor time of an experiment under each kind of response: 10 adaptive steps, at the default settings.

Usage: python tests/bench/families.py [NAME...]
"""

import resource
import sys
import tempfile
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parent.parent))

import harness
import yaml

LINE = {"a": "normal(0, 1)", "b": "uniform(-1, 2)", "m": "0.5 * a + b * x"}
NOISE = {"s": "loguniform(0.3, 1)"}
MODELS = {
    "normal": {"y": "normal(m, 0.5)"},
    "normal, unknown sd": NOISE | {"y": "normal(m, s)"},
    "student_t": {"y": "student_t(4, m, 0.5)"},
    "lognormal": {"y": "lognormal(m, 0.5)"},
    "gamma": {"y": "gamma(4, 4 * exp(m))"},
    "gamma, unknown shape": NOISE | {"y": "gamma(1 / s^2, exp(m))"},
    "ordered_logistic": {"y": "ordered_logistic(2 * m, -1, 0, 1)"},
    "poisson": {"y": "poisson(exp(1 + m))"},
    "neg_binomial_2": {"y": "neg_binomial_2(exp(1 + m), 2.5)"},
    "neg_binomial_2, unknown dispersion": NOISE | {"y": "neg_binomial_2(exp(1 + m), 1 / s^2)"},
    "censored lognormal": {"y": "censored(lognormal(m, 0.5), 0.6, inf)"},
    "censored gamma": {"y": "censored(gamma(4, 4 * exp(m)), 0, 2)"},
    "mixture of two normals": {"y": "mixture(0.9, normal(m, 0.5), 0.1, normal(m, 4))"},
}


def seconds(folder, model, experiments, record):
    study = {"steps": 10, "record": record, "inputs": {"x": "uniform(-1, 1)"}, "models": {"model": LINE | model}}
    path = harness.write_study(folder, yaml.safe_dump(study, sort_keys=False))
    before = resource.getrusage(resource.RUSAGE_CHILDREN).ru_utime
    harness.albatross("run", path, "-o", Path(folder) / "out.h5", "--overwrite", "--experiments", experiments)
    return resource.getrusage(resource.RUSAGE_CHILDREN).ru_utime - before


def main():
    print("| response | everything recorded | `record: [y]` |\n|---|---|---|")
    with tempfile.TemporaryDirectory() as folder:
        for name in sys.argv[1:] or MODELS:
            # The difference leaves out starting up.
            times = [
                seconds(folder, MODELS[name], 5, record) - seconds(folder, MODELS[name], 1, record)
                for record in ("all", ["y"])
            ]
            print(f"| {name} | " + " | ".join(f"{250 * time:.0f} ms" for time in times) + " |", flush=True)


if __name__ == "__main__":
    main()
