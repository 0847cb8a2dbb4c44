"""Draws Figure 1 of Sloman et al. (2022) from a run of jobs/studies/active-learning-bias.yaml."""

import argparse

import albatross
from matplotlib.figure import Figure

PANELS = {
    "linear": "(a) Wrong model: linear",
    "quadratic": "(b) Right model: quadratic",
    "cubic": "(c) Right model with a term to spare: cubic",
    "noisy_linear": "(d) Wrong model with ten times the noise",
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("results", metavar="RESULTS.h5")
    parser.add_argument("picture", metavar="PICTURE.png")
    options = parser.parse_args()
    results = albatross.open(options.results)
    figure = Figure(figsize=(9.5, 6.2), layout="constrained")
    for ax, (model, title) in zip(figure.subplots(2, 2).flat, PANELS.items(), strict=True):
        albatross.plots.risk(results.sel(condition=results.model == model), ax=ax)
        ax.set_title(title, loc="left", fontsize="medium", fontweight="bold")
    figure.savefig(options.picture, dpi=150)


if __name__ == "__main__":
    main()
