"""Measures what protocols and history cost, in CPU time on one core, and how well `focused` picks on particles."""

import argparse
import sys
import tempfile
from pathlib import Path

import numpy as np
from scipy import stats

# In place of this script's own folder, where its name would hide the tests' package.
sys.path.pop(0)
sys.path.insert(0, str(Path(__file__).resolve().parent.parent))
from bench.meter import meter
from harness import STUDIES, command, environment
from protocols.support import options, run
from protocols.test_focused import PARTICLES, shares_of_the_best


def milliseconds(study: str, experiments: int, **settings: object) -> float:
    """For one more experiment in every condition: a run of one is taken off, with the cost of starting."""
    with tempfile.TemporaryDirectory() as folder:
        words = ["run", STUDIES / f"{study}.yaml", "-o", Path(folder, "out.h5"), "--overwrite", "--quiet"]
        one, many = (
            meter(command(*words, "--experiments", count, *options(settings)), environment()).cpu[0]
            for count in (1, experiments + 1)
        )
    return 1000 * (many - one) / experiments


def crm() -> None:
    for design in ("reassessment", "rule"):
        cost = milliseconds("dose-finding", 10_000, design=design, record="[estimate]", **{"truth.p": "middle"})
        print(f"A trial under {design}: {cost:.3f} ms")


def focused() -> None:
    observer = {"truth.fatigue": 0}
    cases = [
        ("staircase", 200, {"focus": "threshold", **observer}),
        ("staircase", 200, {"focus": "slope", **observer}),
        ("psychometric", 200, {"focus": "threshold", "truth": "attentive", "inference": "grid"}),
        ("delay-discounting", 300, {"focus": "log_k", "truth": "hyperbolic", "inference": "grid", "grid_points": 50}),
        ("active-learning-bias", 100, {"focus": "b1", "model": "linear", "inference": "grid", "grid_points": 41}),
        ("psychometric", 20, {"focus": "threshold", "truth": "attentive"}),
    ]
    for study, experiments, settings in cases:
        plain, ours = (
            milliseconds(study, experiments, design=design, record="[estimate]", **settings)
            for design in ("adaptive", "focused")
        )
        print(f"{study} {settings}: adaptive {plain:.2f} ms, focused {ours:.2f} ms, {ours / plain:.1f} times")


def picks() -> None:
    for particles in (1000, 4000):
        for focus in ("middle", "width", "upper"):
            with tempfile.TemporaryDirectory() as folder:
                results = run(PARTICLES, Path(folder), focus=focus, experiments=15, steps=50, particles=particles)
            shares = shares_of_the_best(results, focus)
            print(
                f"{particles} particles, {focus}: {shares.mean():.1%} of the best information on average; "
                f"{np.mean(shares < 0.95):.1%} of picks under 95%; at worst {shares.min():.0%}"
            )


def growth() -> None:
    steps = [50, 100, 200, 400, 800]
    for record in ("[estimate]", "all"):
        costs = [milliseconds("bandit", 4000 // count, truth="learner", steps=count, record=record) for count in steps]
        power = stats.linregress(np.log(steps), np.log(costs)).slope
        print(f"record: {record}, steps {steps}: {np.round(costs, 1).tolist()} ms; as steps to the power {power:.2f}")


def bandit() -> None:
    print(f"The bandit study, from a tenth of it: {milliseconds('bandit', 50) * 500 / 1000:.0f} CPU seconds")


if __name__ == "__main__":
    parts = {part.__name__: part for part in (crm, focused, picks, growth, bandit)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", choices=list(parts), action="append")
    for name in parser.parse_args().only or parts:
        parts[name]()
