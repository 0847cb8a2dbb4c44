"""What the report says, in the order that it says it."""

from collections.abc import Iterator
from importlib import resources
from itertools import islice

import numpy as np
import pandas as pd
import xarray as xr

from . import tables
from ._conditions import (
    DESIGN_SETTINGS,
    IDENTITY,
    Condition,
    conditions_of,
    count,
    describe,
    group,
    has,
    labels,
    selection,
)
from ._file import DONE
from ._gallery import sections
from ._html import element, figure, folded, table
from ._sweeps import series_along, swept_settings
from ._verdicts import measure_of
from ._wording import axis_label, number, quantity

MOST_PANELS = 12
FINAL_MEANS = ("risk", "randomized_risk", "squared_risk", "misspecification", "alb", "regret")
COUNTS_NOTE = "n is the number of finite values behind a row; se is a standard error."
ONLY_RANDOM = "No verdict: only random sampling was run."

Part = tuple[str, str]


def page(results: xr.Dataset, title: str) -> str:
    conditions = conditions_of(results)
    parts = [
        ("Did adaptive design beat random sampling?", _verdicts(results, conditions)),
        ("Experiments", _progress(results, conditions)),
        *_plots(results),
        *_tables(results),
        ("Study", _study(results)),
    ]
    links = "".join(f'<a href="#part{index}">{heading}</a>' for index, (heading, _) in enumerate(parts))
    body = "\n".join(
        f'<section id="part{index}">{element("h2", heading)}\n{content}</section>'
        for index, (heading, content) in enumerate(parts)
    )
    return f"""<!DOCTYPE html>
<html lang="en"><head><meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
{element("title", f"{title}: albatross report")}
<style>{resources.files("albatross").joinpath("report.css").read_text(encoding="utf-8")}</style></head>
<body><header>{element("h1", title)}{_overview(results)}<nav>{links}</nav></header>
<main>{body}</main></body></html>
"""


def _overview(results: xr.Dataset) -> str:
    sizes, counts = results.sizes, count(results["status"].values)
    size = f"Conditions: {sizes['condition']:,}. Experiments in each: {sizes['experiment']:,}."
    text = element("p", f"{size} Steps: {labels(results, 'step')[-1]:,}.")
    indices = results["experiment"].values
    if not np.array_equal(indices, np.arange(len(indices))):
        text += element("p", f"This file is a shard: it holds some experiments from {indices[0]} to {indices[-1]}.")
    if counts["pending"] or counts["failed"]:
        tally = ", ".join(f"{amount:,} {state}" for state, amount in counts.items())
        scope = "Means rest on those that are done." if counts["done"] else "With none done, there is nothing to plot."
        text += element("p", f"Experiments: {tally}. {scope}", "notice")
    return text


def _verdicts(results: xr.Dataset, conditions: list[Condition]) -> str:
    if all(condition.design == "random" for condition in conditions):
        return element("p", ONLY_RANDOM, "verdict unknown")
    verdicts = tables.verdicts(results).to_dict("index")
    problems = group(conditions, lambda condition: condition.problem)
    titles = describe([rivals[0] for rivals in problems], always=["truth", "model"], never=DESIGN_SETTINGS)
    cards = []
    for title, rivals in zip(titles, problems, strict=True):
        judged = [(one.name, verdicts[one.name]) for one in rivals if one.name in verdicts]
        content = [_verdict(name, row["outcome"], row["statement"]) for name, row in judged]
        if not judged:
            content = [_verdict(rivals[0].name, "unknown", ONLY_RANDOM)]
        cards.append(f"<article>{element('h3', title)}{''.join(content)}</article>")
    return f'<div class="grid">{"".join(cards)}</div>'


def _verdict(name: str, outcome: str, statement: str) -> str:
    headline, stop, rest = statement.partition(". ")
    parts = [element("strong", headline + stop), element("span", rest), element("small", name)]
    return f'<p class="verdict {outcome}">{"".join(parts)}</p>'


def _progress(results: xr.Dataset, conditions: list[Condition]) -> str:
    index = pd.Index([condition.name for condition in conditions], name="condition")
    names = dict.fromkeys(name for condition in conditions for name in condition.settings)
    settings = pd.DataFrame([[one.settings.get(name, "") for name in names] for one in conditions], index, list(names))
    varied = [name for name in names if name in IDENTITY or settings[name].nunique() > 1]
    content = table(settings[varied].join(pd.DataFrame([condition.counts for condition in conditions], index)))
    if shared := [f"{name} = {settings[name].iloc[0]}" for name in names if name not in varied]:
        content += element("p", f"In every condition: {', '.join(shared)}.", "note")
    failures = _failures(results, conditions)
    return content if failures.empty else content + element("h3", "Why experiments failed") + table(failures)


def _failures(results: xr.Dataset, conditions: list[Condition]) -> pd.DataFrame:
    flags, indices = results["status"].attrs, results["experiment"].values
    causes = dict(zip(flags.get("flag_values", []), flags.get("flag_meanings", "").split(), strict=False))
    rows = []
    for condition in conditions:
        for code in np.unique(condition.status[condition.status > DONE]):
            failed = indices[condition.status == code]
            rows.append((condition.name, causes.get(code, f"status {code}").replace("_", " "), len(failed), failed[0]))
    return pd.DataFrame(rows, columns=["condition", "cause", "failed", "first experiment"]).set_index("condition")


def _tables(results: xr.Dataset) -> Iterator[Part]:
    if not count(results["status"].values)["done"]:
        return
    if recorded := [name for name in FINAL_MEANS if has(results, name)]:
        yield "Means at the last step", element("p", COUNTS_NOTE, "note") + _final_means(results, recorded)
    if measure := measure_of(results):
        yield from _differences(results, measure)
        yield from _sample_sizes(results, measure)
    if has(results, "posterior_mean"):
        yield from _recovery(results)


def _final_means(results: xr.Dataset, recorded: list[str]) -> str:
    content = ""
    if has(results, "excess_risk"):
        content = element("h3", f"risk and {axis_label(results, 'excess_risk')}") + table(tables.excess_risk(results))
    for name in recorded:
        label, means = axis_label(results, name), table(tables.means(results, name))
        content += folded(label, means) if content else element("h3", label) + means
    return content


def _differences(results: xr.Dataset, measure: str) -> Iterator[Part]:
    last, conditions = labels(results, "step")[-1], conditions_of(results)
    steps = sorted({max(1, last // 10), last})
    found = {"against random sampling": [tables.differences(results, measure, step=steps)]}
    for setting in swept_settings(conditions):
        found[f"against the first value of {setting}"] = [
            tables.differences(selection(series), measure, baseline=series[0].name, step=steps)
            for series in series_along(conditions, setting)
        ]
    filled = {name: [frame for frame in frames if not frame.empty] for name, frames in found.items()}
    if shown := [element("h3", name) + table(pd.concat(frames)) for name, frames in filled.items() if frames]:
        note = (
            f"Condition minus baseline in {axis_label(results, measure)}, early and at the last step, with a 95% "
            "interval from low to high. Below zero, the condition is the better. The counts are of pairs."
        )
        yield "Paired differences", element("p", note, "note") + "".join(shown)


def _sample_sizes(results: xr.Dataset, measure: str) -> Iterator[Part]:
    """The target is where random sampling ends up, since the file does not say what its reader needs."""
    variable, found = "excess_risk" if has(results, "excess_risk") else measure, []
    for rivals in group(conditions_of(results), lambda condition: condition.problem):
        randoms = [condition for condition in rivals if condition.design == "random"]
        if randoms and len(rivals) > len(randoms):
            target = tables.means(selection(randoms[:1]), variable)["mean"].iloc[0]
            if np.isfinite(target):
                others = selection([one for one in rivals if one not in randoms])
                found.append(tables.steps_to_target(others, target, variable))
                found[-1].insert(0, "target", target)
    if found:
        note = (
            f"The step from which a design's mean {quantity(results, variable)[0]} stays at or below the target: what "
            f"random sampling has at step {number(labels(results, 'step')[-1], 1)}. Low and high are where its 95% "
            "band gets there."
        )
        yield "Steps to match random sampling", element("p", note, "note") + table(pd.concat(found))


def _recovery(results: xr.Dataset) -> Iterator[Part]:
    recoveries = {"against the truth": tables.recovery(results)}
    if has(results, "best_fit"):
        recoveries["against the best fit θ*"] = tables.recovery(results, against="best_fit")
    if shown := [element("h3", name) + table(frame) for name, frame in recoveries.items() if not frame.empty]:
        note = (
            "The error of the posterior mean at the last step, and the share of 95% intervals that hold the value. "
            "An interval is the posterior's own, or a normal one from its mean and SD."
        )
        yield "Bias, RMSE and coverage", element("p", note, "note") + "".join(shown)


def _plots(results: xr.Dataset) -> Iterator[Part]:
    for section in sections(results):
        panels = list(islice(section.panels, MOST_PANELS + 1))
        if not panels:
            continue
        note = section.explanation
        if len(panels) > MOST_PANELS:
            note += f" These are the first {MOST_PANELS} panels; albatross.plots draws the others."
        figures = "\n".join(figure(panel, section.title) for panel in panels[:MOST_PANELS])
        yield section.title, f'{element("p", note, "note")}<div class="grid">{figures}</div>'


def _study(results: xr.Dataset) -> str:
    note = "Options on the command line, which the history shows, take precedence over the study's text."
    study, history = (element("pre", str(results.attrs.get(name, ""))) for name in ("study", "history"))
    return element("p", note, "note") + study + element("h3", "History") + history
