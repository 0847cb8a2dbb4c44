"""Draws three designs against adaptive design, from tests/bench/designs.csv."""

import argparse

import pandas as pd
from matplotlib.figure import Figure

DESIGNS = ("robust", "representative", "predictive")


def last_ratios(path: str) -> pd.DataFrame:
    """Each design's excess risk over random's, at each condition's last step, where random's is clearly above 0."""
    table = pd.read_csv(path)
    table = table[table.step == table.groupby("problem").step.transform("max")]
    wide = table.pivot_table(index=["problem", "condition"], columns="design")
    excess = wide.excess_millinats[wide.excess_millinats.random > 3 * wide.se.random]
    return excess.div(excess.random, axis=0).clip(lower=0.05)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("table", metavar="TABLE.csv")
    parser.add_argument("picture", metavar="PICTURE.png")
    options = parser.parse_args()
    ratios = last_ratios(options.table)
    figure = Figure(figsize=(9.5, 3.6), layout="constrained")
    for ax, design in zip(figure.subplots(1, 3, sharex=True, sharey=True), DESIGNS, strict=True):
        ax.plot([0.04, 300], [0.04, 300], color="0.8", linewidth=1)
        ax.axhline(1, color="0.3", linewidth=1)
        ax.scatter(ratios.adaptive, ratios[design], s=16, color="#0072B2", alpha=0.8, linewidths=0, zorder=3)
        ax.set(xscale="log", yscale="log", xlim=(0.04, 300), ylim=(0.04, 300), xlabel="adaptive / random")
        ax.set_title(f"{design} / random", loc="left", fontsize="medium", fontweight="bold")
        ax.xaxis.set_major_formatter("{x:g}")
        ax.yaxis.set_major_formatter("{x:g}")
        ax.spines[["top", "right"]].set_visible(False)
    figure.supylabel("ratio of excess risks", fontsize="medium")
    figure.savefig(options.picture, dpi=150)


if __name__ == "__main__":
    main()
