"""Uses an installed albatross as a lab would: the command, a study from Python, and a learner. Run it anywhere."""

import subprocess
import sys
from pathlib import Path

import albatross

home = Path(albatross.__file__).parent
assert home.is_relative_to(sys.prefix), f"{home} is not the installed package"
study = home / "studies" / "psychometric.yaml"
settings = {"experiments": 4, "steps": 10, "record": ["x", "y"]}

results = albatross.run(study, output="study.h5", cores=2, settings=settings)
assert (results.status == 1).all()
subprocess.run([Path(sys.executable).with_name("albatross"), "summary", "study.h5"], check=True)

one = results.isel(condition=0, experiment=3)
learner = albatross.Learner(study, condition=one.condition.item(), participant=3)
for step in range(1, 11):
    x = learner.next()
    assert x == one.x.sel(step=step).to_series().to_dict(), f"the learner parts from the simulation at step {step}"
    learner.observe(x, one.y.sel(step=step).item())
print(learner.posterior())
