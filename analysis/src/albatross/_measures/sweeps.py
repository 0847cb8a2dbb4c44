"""Finds the conditions that differ in one setting only."""

from collections.abc import Sequence

import numpy as np

from .._conditions import IDENTITY, Condition
from .._problems import group


def series_along(conditions: Sequence[Condition], setting: str) -> list[list[Condition]]:
    having = [condition for condition in conditions if setting in condition.settings]
    return group(having, lambda condition: condition.apart_from(setting))


def swept_settings(conditions: Sequence[Condition]) -> list[str]:
    names = dict.fromkeys(name for condition in conditions for name in condition.settings if name not in IDENTITY)
    varied = [name for name in names if len({condition.settings.get(name) for condition in conditions}) > 1]
    return [
        name
        for name in varied
        if any(len({condition.settings[name] for condition in series}) > 1 for series in series_along(conditions, name))
    ]


def numeric_places(values: list[str]) -> dict[str, float] | None:
    """Where each value of a setting lies on an axis, or None unless all are numbers."""
    try:
        places = {value: float(value) for value in values}
    except ValueError:
        return None
    return places if np.isfinite(list(places.values())).all() else None
