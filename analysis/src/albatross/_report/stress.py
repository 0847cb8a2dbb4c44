"""How wrong the model may be: the report on a study with misfits."""

from collections import Counter
from collections.abc import Iterator, Sequence
from functools import partial

import numpy as np

from .. import plots
from .._conditions import Condition
from .._measures.cautions import lost
from .._measures.stress import (
    BreakEven,
    Series,
    break_evens,
    effect_at,
    first_to_go,
    moves_the_mean,
    nominal_size,
    observations_to_notice,
    share_short,
    size_of,
    worst_case_row,
    worst_cases,
)
from .._measures.verdicts import measure_of, shown_measure
from .._problems import group
from .._variables import has
from .._wording import baseline_name, capitalized, listed, number, percent, quantity, rounded
from .answer import trials_sentence
from .gallery import Panel, Section
from .markup import Row, element, folded, note, side_by_side, small_table, table

MOST_ROWS = 12
MOST_DESIGNS = 3
MOST_PROBLEMS = 100
PHRASES = {"smooth": "a smooth misfit", "rough": "a rough misfit", "lapses": "lapses", "spread": "uneven noise"}


def answer(all_series: Sequence[Series]) -> str:
    if not _judged(all_series):
        return element("p", "No answer: the study recorded no risk, and no estimate of a focus.", "answer")
    weakest, by_problem = first_to_go(all_series), group(all_series, lambda series: series.problem)
    own = next(kinds for kinds in by_problem if weakest in kinds)
    content = ""
    if len(by_problem) > 1:
        content = note(f"Of {len(by_problem):,} problems, this has the most fragile lead: {weakest.problem}.")
    panel = _error_panel([series for series in own if series.kind == weakest.kind])
    content += _sentences(own) + side_by_side(_table(own), panel if _any_done(panel.conditions) else None)
    others = [kinds for kinds in by_problem if kinds is not own][:MOST_PROBLEMS]
    told = [element("h3", kinds[0].problem) + _sentences(kinds) + _table(kinds) for kinds in others]
    return content + folded(f"{len(others)} more of the problems", "".join(told)) if others else content


def _judged(all_series: Sequence[Series]) -> bool:
    return all(measure_of(series.conditions[0]) for series in all_series)


def _sentences(own: Sequence[Series]) -> str:
    """On one problem."""
    designs = group(own, lambda series: series.design)
    rivals = [first_to_go(kinds) for kinds in designs if not kinds[0].is_baseline]
    rivals.sort(key=lambda series: series.break_even.order)
    leads = [_lead_sentence(series, whole=series is rivals[0]) for series in rivals[:MOST_DESIGNS]]
    if not leads:
        leads = [f"No break-even: only {baseline_name(own[0].conditions[0].design)} was run."]
    if trials := trials_sentence(list(dict.fromkeys(_conditions(own)))):
        leads.append(f"A lead is in error alone. {trials}")
    rest = " ".join(filter(None, [_safest_sentence(designs), *_unreached_sentences(own), _lost_sentence(own)]))
    return element("p", " ".join(leads), "answer") + (rest and element("p", rest))


def _lead_sentence(series: Series, whole: bool) -> str:
    found, design = series.break_even, f"{capitalized(series.design)} design"
    baseline = baseline_name(series.conditions[0].contents.baseline)
    if np.isnan(found.size):
        return f"{design} has no break-even: too few of its experiments can be paired with {baseline}."
    if found.size == 0:
        return f"{design} has no lead over {baseline}, even with no misfit."
    if found.size == np.inf:
        unclear = ", but that lead was never clear" if found.low == 0 else ""
        return f"{design} keeps its lead over {baseline} under every misfit that was tried{unclear}."
    sentence = f"{design} loses its lead over {baseline} at {PHRASES[series.kind]} of {rounded(found.size)} nats"
    if terms := _in_users_terms(series, found.size):
        sentence += f": {terms}"
    if found.low == 0:
        return f"{sentence}. That lead was never clear."
    if not whole:
        return f"{sentence}."
    needed, made = rounded(observations_to_notice(found.size)), series.conditions[0].contents.steps[-1]
    most = "at most " if series.conditions[0].stopped_early else ""
    return f"{sentence}. It would take about {needed} observations to notice that; an experiment has {most}{made:,}."


def _in_users_terms(series: Series, size: float) -> str:
    if not np.isfinite(amount := effect_at(series, size)):
        return ""
    if series.kind == "lapses":
        return f"a guess in {rounded(100 * amount)}% of trials"
    if series.kind == "spread":
        return f"a noise SD that varies by {rounded(100 * np.expm1(amount))}%"
    return f"a shift in y of {rounded(amount)}"


def _safest_sentence(designs: Sequence[Sequence[Series]]) -> str:
    worst = {kinds[0].design: worst_case_row(kinds) for kinds in designs}
    # A design with sizes still to run has not met its worst case.
    if len(worst) < 2 or not all(row["n"] for row in worst.values()):
        return ""
    best, *others = sorted(worst, key=lambda design: worst[design]["worst"])
    first = designs[0][0].conditions[0]
    measure = quantity(first.results, shown_measure(first) or "risk")[0]
    rest = listed([f"{number(worst[design]['worst'])} for {design}" for design in others[:MOST_DESIGNS]])
    safest, runner_up = worst[best], worst[others[0]]
    clear = runner_up["worst"] - safest["worst"] > 2 * np.hypot(safest["se"], runner_up["se"])
    doubt = "" if clear else f" Its margin over {others[0]} may be chance."
    return (
        f"The design whose worst case is best is {best}: over all these misfits its {measure} is at most "
        f"{number(safest['worst'])}, against {rest}.{doubt}"
    )


def _unreached_sentences(own: Sequence[Series]) -> Iterator[str]:
    for series, *_ in group(own, lambda series: series.kind):
        if short := list(filter(share_short, series.bent)):
            first, last = short[0], short[-1]
            sentence = f"{capitalized(PHRASES[series.kind])} cannot reach {nominal_size(first):g} nats"
            sentence += f" in {percent(share_short(first))} of experiments"
            if last is not first:
                sentence += f", nor {nominal_size(last):g} in {percent(share_short(last))}"
            yield f"{sentence}; there the mean size is {rounded(size_of(last))}."


def _lost_sentence(own: Sequence[Series]) -> str:
    counts: Counter[str] = Counter()
    for condition in set(_conditions(own)):
        counts.update(lost(condition, shown_measure(condition)))
    missing = listed([f"{amount:,} {state}" for state, amount in sorted(counts.items())])
    return missing and f"Left out, though they may be the worst cases: {missing}."


def _table(own: Sequence[Series]) -> str:
    rivals = [series for series in own if not series.is_baseline]
    if not rivals:
        return ""
    first = sorted(rivals, key=lambda series: series.break_even.order)[:MOST_ROWS]
    footnote = (
        "The break-even is in nats, with a 95% interval. A shift is a root mean square. The observations are random "
        "ones, for 80% power in a test that knows the misfit's shape."
    )
    if len(first) < len(rivals):
        footnote += f" These are the {len(first)} smallest of {len(rivals)}."
    return small_table([_row(series) for series in rivals if series in first], "design") + note(footnote)


def _row(series: Series) -> Row:
    found = series.break_even
    cells = {"misfit": series.kind, "break-even": _size_text(found.size, found), "interval": ""}
    if found.high > 0 and found.low < np.inf:
        cells["interval"] = f"{rounded(found.low)} to {rounded(found.high)}".replace("to inf", "or more")
    if 0 < found.size < np.inf:
        cells["that is"] = _in_users_terms(series, found.size)
        cells["observations to notice"] = rounded(observations_to_notice(found.size))
    return Row(series.design, cells)


def _size_text(size: float, found: BreakEven) -> str:
    if np.isnan(size):
        return "unknown"
    return {0: "never led", np.inf: f"over {rounded(found.largest)}"}.get(size, rounded(size))


def all_numbers(all_series: Sequence[Series]) -> str:
    if not _judged(all_series):
        return ""
    return (
        note("Amplification is the excess risk that a design gains for each nat of a small misfit.")
        + table(break_evens(all_series))
        + element("h3", "Worst cases")
        + note("Each design's error with no misfit and at its worst, and the same as ratios to the baseline's.")
        + table(worst_cases(all_series))
    )


def error_curves(all_series: Sequence[Series]) -> Section:
    kinds = _by_kind(all_series) if _judged(all_series) else []
    return Section(
        "Error against the size of each misfit",
        "A ring marks where a design's lead is gone.",
        (panel for panel in map(_error_panel, kinds) if _any_done(panel.conditions)),
    )


def bent_truths(all_series: Sequence[Series]) -> Section:
    return Section(
        "The bent truths",
        "A few experiments' truths at the size where a lead is first gone, or else at the largest. If you cannot rule "
        "out truths like these, do not count on the lead.",
        _truth_panels(all_series),
    )


def _truth_panels(all_series: Sequence[Series]) -> Iterator[Panel]:
    if not has(all_series[0].conditions[0].results, "true_mean") or not _judged(all_series):
        return
    for designs in _by_kind(all_series):
        if any(map(moves_the_mean, designs)):
            title, conditions = f"{designs[0].problem}: {designs[0].kind}", _conditions(designs)
            yield Panel(title, conditions, plots.misfits)
            yield Panel("The change alone", conditions, partial(plots.misfits, change=True))


def _by_kind(all_series: Sequence[Series]) -> list[list[Series]]:
    """The designs on each problem under each kind of misfit, the most fragile first."""
    kinds = group(all_series, lambda series: (series.problem, series.kind))
    return sorted(kinds, key=lambda designs: first_to_go(designs).break_even.order)


def _error_panel(designs: Sequence[Series]) -> Panel:
    kind = designs[0].kind
    return Panel(f"{designs[0].problem}: {PHRASES[kind]}", _conditions(designs), partial(plots.stress, misfit=kind))


def _conditions(designs: Sequence[Series]) -> list[Condition]:
    return [condition for series in designs for condition in series.conditions]


def _any_done(conditions: Sequence[Condition]) -> bool:
    return any(condition.counts["done"] for condition in conditions)
