"""Runs one ADOpy session with simulated answers and prints every step as JSON. It runs in ADOpy's own environment."""

import json
import sys

import numpy as np
from adopy.tasks import dd, psi
from scipy.special import expit


def psychometric():
    parameters = {
        "threshold": np.linspace(-20, 46, 40),
        "slope": np.linspace(0.05, 2.5, 20),
        "guess_rate": [0.5],
        "lapse_rate": [0.04],
    }
    designs = {"stimulus": np.linspace(-26, 52, 60)}
    engine = psi.EnginePsi(psi.ModelLogistic(), designs, parameters, dtype=np.float64)
    return engine, lambda design: 0.5 + 0.46 * expit(0.7 * (design["stimulus"] - 11))


def discounting():
    designs = {"t_ss": [0], "t_ll": [1, 4, 13, 52, 260], "r_ss": np.linspace(50, 750, 15), "r_ll": [800]}
    parameters = {"k": np.logspace(-4, 0, 25), "tau": np.linspace(0.01, 0.2, 10)}
    engine = dd.EngineDD(dd.ModelHyp(), designs, parameters, dtype=np.float64)
    return engine, lambda design: expit(0.05 * (800 / (1 + 0.02 * design["t_ll"]) - design["r_ss"]))


def main():
    engine, chance = {"psychometric": psychometric, "discounting": discounting}[sys.argv[1]]()
    generator, steps = np.random.default_rng(1), []
    for _ in range(int(sys.argv[2])):
        design = engine.get_design("optimal")
        answer = int(generator.random() < chance(design))
        steps.append(
            {
                "designs": engine.grid_design.to_dict("list"),
                "information": engine.mutual_info.tolist(),
                "mean": engine.post_mean.to_dict(),
                "sd": engine.post_sd.to_dict(),
                "design": {name: float(value) for name, value in design.items()},
                "answer": answer,
            }
        )
        engine.update(design, {"choice": answer})
    json.dump(steps, sys.stdout)


if __name__ == "__main__":
    main()
