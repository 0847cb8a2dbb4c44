"""Times ADOpy on psychometric.yaml's task, following recorded experiments. It runs in ADOpy's own environment.

The argument is JSON: for each experiment, its pairs of candidate and answer.
"""

import json
import sys
import time

import numpy as np
from adopy.tasks import psi


def main() -> None:
    parameters = {
        "threshold": np.linspace(-20, 46, 100),
        "slope": np.linspace(0.05, 2.5, 50),
        "guess_rate": [0.5],
        "lapse_rate": [0.04],
    }
    engine = psi.EnginePsi(psi.ModelLogistic(), {"stimulus": np.linspace(-26, 52, 100)}, parameters)
    seconds, shortfall, thresholds = 0.0, 0.0, []
    for trials in json.loads(sys.argv[1]):
        engine.reset()
        for candidate, answer in trials:
            design = engine.grid_design.iloc[candidate].to_dict()
            began = time.process_time()
            engine.get_design("optimal")
            information = engine.mutual_info
            engine.update(design, {"choice": answer})
            seconds += time.process_time() - began
            shortfall = max(shortfall, float(information.max() - information[candidate]))
        thresholds.append(float(engine.post_mean["threshold"]))
    json.dump({"seconds": seconds / len(thresholds), "shortfall": shortfall, "thresholds": thresholds}, sys.stdout)


if __name__ == "__main__":
    main()
