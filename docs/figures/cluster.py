"""Draws how the two sbatch scripts spend their time."""

import argparse

from matplotlib.axes import Axes
from matplotlib.figure import Figure

BLUE, ORANGE = "#0072B2", "#E69F00"


def turn(ax: Axes, row: float, start: float, end: float, label: str, colour: str = BLUE, height: float = 0.7) -> None:
    ax.barh(row, end - start, height, start, color=colour)
    ax.text((start + end) / 2, row, label, ha="center", va="center", color="white" if colour == BLUE else "black")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("picture", metavar="PICTURE.png")
    figure = Figure(figsize=(8, 3.6), layout="constrained")
    job, array = figure.subplots(2, sharex=True, height_ratios=[2, 3])

    turn(job, 0, 0, 4, "all ranks compute;\nthe first writes study.h5", height=1.7)
    job.text(5, 0, "saves near the\ntime limit, and\nrequeues itself", ha="center", va="center")
    turn(job, 0, 6, 9, "resumes study.h5,\nand finishes", height=1.7)
    job.set_ylim(1, -1)

    for shard, start in enumerate([0, 2.5, 1]):
        turn(array, shard, start, start + 3.6, f"study.shards/{shard}-of-3.h5")
    turn(array, 1, 6.5, 9, "a last job merges\nthem into study.h5", ORANGE, 2.7)
    array.set(xlim=(0, 9), ylim=(2.5, -0.5), xlabel="time →")

    for ax, title in [(job, "jobs/mpi.sbatch"), (array, "jobs/array.sbatch")]:
        ax.set_title(title, loc="left", fontsize="medium", fontweight="bold")
        ax.set(xticks=[], yticks=[], frame_on=False)
    figure.savefig(parser.parse_args().picture, dpi=110)


if __name__ == "__main__":
    main()
