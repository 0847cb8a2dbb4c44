"""Runs and fits as a user would, and hands back plain arrays."""

import json
from pathlib import Path

import numpy as np
from harness import albatross, simulate, write_study
from scipy.special import entr


def options(settings):
    return [part for key, value in settings.items() for part in ("--set", f"{key}={value}")]


def run(study, folder, **settings):
    """All the results, once it is certain that every experiment is done."""
    results = simulate(study, folder, *options(settings), timeout=120)
    assert (results.status == 1).all()
    return results


def experiments(results):
    for condition in range(results.sizes["condition"]):
        for index in range(results.sizes["experiment"]):
            yield results.isel(condition=condition, experiment=index)


def trials(experiment, *names):
    """The named inputs, then y, over the trials that were made."""
    y = experiment.y.values
    made = ~np.isnan(y)
    inputs = list(experiment.input.values)
    return *(experiment.x.values[made, inputs.index(name)] for name in names), y[made]


def fit(study, folder, columns, *words, **settings):
    path = study if isinstance(study, Path) else write_study(folder, study)
    rows = [",".join(repr(float(cell)) for cell in row) for row in zip(*columns.values(), strict=True)]
    (folder / "data.csv").write_text("\n".join([",".join(columns), *rows, ""]))
    return json.loads(albatross("fit", path, folder / "data.csv", "--json", *words, *options(settings)).stdout)


def quantile_grid(prior, points):
    return prior.ppf((np.arange(points) + 0.5) / points)


def crossed(*axes):
    return [axis.ravel() for axis in np.meshgrid(*axes, indexing="ij")]


def posteriors(likelihoods):
    """From each trial's likelihood at equally likely nodes: their weights before any trial, and after each."""
    likelihoods = np.asarray(likelihoods)
    logs = np.vstack([np.zeros(likelihoods.shape[1]), np.cumsum(np.log(likelihoods), axis=0)])
    weights = np.exp(logs - logs.max(axis=1, keepdims=True))
    return weights / weights.sum(axis=1, keepdims=True)


def chance_of(y, p):
    return np.where(y == 1, p, 1 - p)


def binary_entropy(p):
    return entr(p) + entr(np.maximum(1 - p, 0))
