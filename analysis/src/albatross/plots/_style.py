"""Colours, dashes and text that every plot shares."""

import textwrap
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.ticker import LogLocator, MaxNLocator, NullFormatter

from .._conditions import Condition
from .._problems import group

# Okabe and Ito's palette, less its yellow, which is too faint on white. Adaptive and random are green and orange, as
# in Sloman et al.
COLOURS = ("#009E73", "#E69F00", "#0072B2", "#CC79A7", "#D55E00", "#56B4E9", "#000000")
DESIGNS = ("adaptive", "random", "robust", "discriminate", "representative", "predictive", "fixed")
DASHES = ("solid", (0, (5, 1.5)), (0, (5, 1.5, 1, 1.5)), (0, (2.5, 1)), (0, (8, 1.5, 1, 1.5, 1, 1.5)))
MARKERS = "os^Dv"
HATCHES = ("", "///", "...", "xxx", "---")
REFERENCE_LINE: dict[str, Any] = {"color": "#444444", "linestyle": (0, (1, 1.5)), "linewidth": 1.2}
LEGEND_WIDTH = 56
FEW_DOTS = 200


@dataclass(frozen=True)
class Style:
    colour: str
    variant: int

    @property
    def line(self) -> dict[str, Any]:
        return {"color": self.colour, "linestyle": DASHES[self.variant % len(DASHES)], "linewidth": 1.6}

    @property
    def marker(self) -> str:
        return MARKERS[self.variant % len(MARKERS)]

    @property
    def bars(self) -> dict[str, Any]:
        return {"color": self.colour, "hatch": HATCHES[self.variant % len(HATCHES)], "edgecolor": "white", "lw": 0}

    def dots(self, count: int) -> dict[str, Any]:
        """The more there are, the smaller and fainter."""
        size, alpha = (4.5, 0.75) if count <= FEW_DOTS else (3, 0.5)
        return {"color": self.colour, "alpha": alpha, "marker": self.marker, "markersize": size, "mew": 0, "ls": "none"}


def styles(conditions: Sequence[Condition]) -> list[Style]:
    """A design keeps its colour from plot to plot, unless colour is needed to tell its own conditions apart."""
    by_design = group(conditions, lambda condition: condition.design)
    most = max(map(len, by_design), default=0)
    if 0 < len(by_design) <= len(COLOURS):
        own = _hues([same[0] for same in by_design])
        hues = [own[condition.design] for condition in conditions]
        if most == 1:
            return [Style(COLOURS[hue], hue) for hue in hues]
        if len(by_design) > 1 and most <= len(DASHES):
            return [Style(COLOURS[hue], hues[:index].count(hue)) for index, hue in enumerate(hues)]
    return [Style(COLOURS[(index + 2) % len(COLOURS)], index) for index in range(len(conditions))]


def _hues(conditions: Sequence[Condition]) -> dict[str, int]:
    """A study's own baseline takes the colour of random sampling if that is free, and its other designs the rest."""
    hues = {one.design: DESIGNS.index(one.design) for one in conditions if one.design in DESIGNS}
    for one in sorted(conditions, key=lambda one: not one.is_baseline):
        wishes = (1, 2, 3, 4, 5, 6, 0) if one.is_baseline else (2, 3, 4, 5, 6, 0, 1)
        if one.design not in hues:
            hues[one.design] = next(hue for hue in wishes if hue not in hues.values())
    return hues


def literal(text: str) -> str:
    """Users' text as Matplotlib must be given it: `$` starts mathematics, and `_` hides an entry from a legend."""
    shown = "".join(character if character.isprintable() else " " for character in text).replace("$", r"\$")
    return f"\N{ZERO WIDTH SPACE}{shown}" if shown.startswith("_") else shown


def wrapped(text: str, width: int, lines: int) -> str:
    parts = textwrap.wrap(text, width, max_lines=lines, placeholder="…", break_on_hyphens=False)
    return "\n".join(map(literal, parts))


def entry(name: str, note: str) -> str:
    """A legend entry. A long name is cut in the middle, since conditions' names tend to differ at their ends."""
    if len(name) > LEGEND_WIDTH:
        name = f"{name[: LEGEND_WIDTH // 2]}…{name[1 - LEGEND_WIDTH // 2 :]}"
    separator = " " if len(name) + len(note) < LEGEND_WIDTH else "\n"
    return f"{literal(name)}{separator}({note})"


def axes(ax: Axes | None) -> Axes:
    if ax is not None:
        return ax
    # Importing pyplot picks a backend, which callers who bring their own axes may not want.
    from matplotlib import pyplot

    return pyplot.subplots(figsize=(5.5, 3.8), layout="constrained")[1]


def plain_log_labels(axis: Axis) -> None:
    """0.2 rather than 2 × 10⁻¹, and labels between the powers of ten only where there is room."""
    axis.set_major_formatter("{x:,g}")
    low, high = axis.get_view_interval()
    if high < 300 * low:
        axis.set_major_locator(LogLocator(subs=(1, 2, 5) if high < 50 * low else (1, 3)))
    axis.set_minor_formatter(NullFormatter())


def log_scale_if_wide(ax: Axes, ratio: float) -> None:
    """Where the greatest values would otherwise flatten the rest."""
    if 0 < ratio * ax.dataLim.y0 < ax.dataLim.y1:
        ax.set_yscale("log")
        plain_log_labels(ax.yaxis)


def finish(ax: Axes, across: str, up: str) -> Axes:
    ax.set_xlabel(literal(across))
    ax.set_ylabel(literal(up))
    ax.spines[["top", "right"]].set_visible(False)
    if ax.get_legend_handles_labels()[0]:
        legend(ax, loc="best", fontsize="small", edgecolor="none", framealpha=0.8)
    return ax


def legend(ax: Axes, **placement: Any) -> None:
    """A dot that suits a crowd is too faint to be read alone, so its key is drawn full."""
    for key in ax.legend(handlelength=2.6, **placement).get_lines():
        if key.get_linestyle() == "None":
            key.set(alpha=1, markersize=5)


def whole_ticks(axis: Axis) -> None:
    axis.set_major_locator(MaxNLocator("auto", steps=[1, 2, 5, 10], integer=True))
