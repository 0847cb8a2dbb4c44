"""One condition of a Dataset at a time: its settings, its counts, and the values of its finished experiments."""

import difflib
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from functools import cached_property
from typing import Any, TypeVar

import numpy as np
import xarray as xr
from numpy.typing import NDArray

from ._file import BLOCK_VALUES, DONE, PENDING
from ._statistics import Floats, Integers

Steps = int | Sequence[int] | None
Item = TypeVar("Item")

IDENTITY = ("truth", "model", "design")
# These only steer the choice of inputs, so conditions that differ in them still work on the same problem.
DESIGN_SETTINGS = ("design", "explore", "candidates", "refine", "repeats", "representative_weight")


class Condition:
    def __init__(self, results: xr.Dataset, position: int) -> None:
        self.results, self.position = results, position
        self.name = str(self._variable("condition").values)
        self.status = self._variable("status").values
        if self.status.ndim != 1:
            raise ValueError("the results have no experiment dimension; select with a list, as in sel(experiment=[3])")

    @cached_property
    def settings(self) -> dict[str, str]:
        """Truth, model, design, and every setting and override that has a value."""
        names, values = self.results.variables["setting"].values, self._variable("settings").values
        identity = {name: str(self._variable(name).values) for name in IDENTITY}
        return identity | {str(name): str(value) for name, value in zip(names, values, strict=True) if value}

    @property
    def design(self) -> str:
        return self.settings["design"]

    def apart_from(self, *names: str) -> tuple[tuple[str, str], ...]:
        return tuple(item for item in self.settings.items() if item[0] not in names)

    @property
    def problem(self) -> tuple[tuple[str, str], ...]:
        return self.apart_from(*DESIGN_SETTINGS)

    @property
    def counts(self) -> dict[str, int]:
        return count(self.status)

    def probes(self) -> Floats:
        """The inputs that stand for the target; none if they were not recorded."""
        if "probe_x" not in self.results:
            return np.empty((0, self.results.sizes.get("input", 1)))
        return np.asarray(self._variable("probe_x").values, dtype=np.float64)

    def values(self, name: str, step: Steps = None, rows: slice = slice(None)) -> Floats:
        """A row per experiment, NaN unless it is done, at the given steps (by default the last)."""
        return self._values(name, rows, step_positions(self.results, step))

    def histories(self, name: str, rows: slice) -> Floats:
        """Like values, at every step."""
        return self._values(name, rows, slice(None))

    def blocks(self, name: str) -> Iterator[Floats]:
        """The histories of all experiments, a few at a time."""
        width = int(np.prod([self.results.sizes[dimension] for dimension in dimensions(self.results, name)]))
        length = max(1, BLOCK_VALUES // max(1, width))
        for start in range(0, max(1, len(self.status)), length):
            yield self.histories(name, slice(start, start + length))

    def _values(self, name: str, rows: slice, steps: int | Integers | slice) -> Floats:
        if name == "excess_risk" and name not in self.results:
            require(self.results, name)
            with np.errstate(invalid="ignore"):
                return (self._values("risk", rows, steps).T - self._values("best_risk", rows, steps)).T
        variable = self._variable(name, experiment=rows, step=steps)
        order = [
            dimension for dimension in ("experiment", *dimensions(self.results, name)) if dimension in variable.dims
        ]
        values = np.array(variable.values, dtype=np.float64).transpose(variable.get_axis_num(order))
        # The file holds a rate only where it was learnt, and that is no reason to count the others as missing.
        if name == "learning_rate" and self.settings.get(name, "safebayes") != "safebayes":
            values[...] = float(self.settings[name])
        values[self.status[rows] != DONE] = np.nan
        return values

    def _variable(self, name: str, **positions: Any) -> xr.Variable:
        require(self.results, name)
        return self.results.variables[name].isel({"condition": self.position, **positions}, missing_dims="ignore")


def conditions_of(results: xr.Dataset) -> list[Condition]:
    if not isinstance(results, xr.Dataset) or "status" not in results:
        raise TypeError("expected the Dataset that albatross.open returns, or a selection that keeps its status")
    if results.sizes.get("condition") == 0:
        raise ValueError("the selection holds no conditions")
    return [Condition(results, position) for position in range(results.sizes.get("condition", 1))]


def selection(conditions: Sequence[Condition]) -> xr.Dataset:
    return conditions[0].results.isel(condition=[condition.position for condition in conditions])


def count(status: NDArray[Any]) -> dict[str, int]:
    done, pending = int(np.sum(status == DONE)), int(np.sum(status == PENDING))
    return {"done": done, "pending": pending, "failed": status.size - done - pending}


def count_pairs(first: Condition, second: Condition) -> dict[str, int]:
    """A pair has failed if either experiment has, and else is pending if either is."""
    worst = np.maximum(first.status, second.status)
    return count(np.where(worst > DONE, worst, np.minimum(first.status, second.status)))


def group(items: Iterable[Item], key: Callable[[Item], Hashable]) -> list[list[Item]]:
    groups = defaultdict(list)
    for item in items:
        groups[key(item)].append(item)
    return list(groups.values())


def random_baselines(conditions: list[Condition]) -> list[tuple[Condition, Condition | None]]:
    """Each condition of another design, with the most similar random condition on the same problem."""
    pairs = []
    for rivals in group(conditions, lambda condition: condition.problem):
        randoms = [condition for condition in rivals if condition.design == "random"]
        pairs += [(condition, _most_similar(condition, randoms)) for condition in rivals if condition not in randoms]
    return sorted(pairs, key=lambda pair: pair[0].position)


def _most_similar(condition: Condition, others: list[Condition]) -> Condition | None:
    return max(others, key=lambda other: len(other.settings.items() & condition.settings.items()), default=None)


def describe(conditions: Sequence[Condition], always: Sequence[str] = (), never: Sequence[str] = ()) -> list[str]:
    """For each condition, the settings that tell it from the others: "model linear, model.sigma = 100"."""
    names = dict.fromkeys(name for condition in conditions for name in condition.settings if name not in never)
    shown = [name for name in names if name in always or len({c.settings.get(name) for c in conditions}) > 1]
    return [
        ", ".join(_setting_phrase(name, condition.settings[name]) for name in shown if name in condition.settings)
        for condition in conditions
    ]


def _setting_phrase(name: str, value: str) -> str:
    if name == "design":
        return value
    return f"{name} {value}" if name in IDENTITY else f"{name} = {value}"


def ingredients(results: xr.Dataset, name: str) -> tuple[str, ...]:
    return ("risk", "best_risk") if name == "excess_risk" and name not in results else (name,)


def has(results: xr.Dataset, *names: str) -> bool:
    return all(part in results.variables for name in names for part in ingredients(results, name))


def require(results: xr.Dataset, name: str) -> None:
    for part in ingredients(results, name):
        if part not in results.variables:
            advice = _nearest(part, [*map(str, results.data_vars), "excess_risk"])
            raise ValueError(f"the results hold no {part!r}; the study's `record` may have left it out{advice}")


def dimensions(results: xr.Dataset, name: str) -> list[str]:
    """The dimensions of one experiment's values, with step first."""
    require(results, name)
    own = [str(dimension) for dimension in results.variables[ingredients(results, name)[0]].dims]
    if "experiment" not in own:
        raise ValueError(f"{name!r} does not have a value for each experiment")
    return sorted((d for d in own if d not in ("condition", "experiment")), key=lambda dimension: dimension != "step")


def labels(results: xr.Dataset, dimension: str) -> list[Any]:
    return list(np.atleast_1d(results.variables[dimension].values).tolist())


def position_of(label: object, known: Sequence[Any], kind: str) -> int:
    if label not in known:
        raise ValueError(f"the results have no {kind} {label!r}{_nearest(label, known)}")
    return known.index(label)


def _nearest(label: object, known: Sequence[Any]) -> str:
    if known and not isinstance(known[0], str):
        return f"; the first is {known[0]} and the last {known[-1]}"
    close = difflib.get_close_matches(str(label), [name for name in known if name != label], n=1, cutoff=0.75)
    return f"; did you mean {close[0]!r}?" if close else ""


def step_positions(results: xr.Dataset, step: Steps) -> int | Integers:
    if step is None:
        return -1
    known = labels(results, "step")
    positions = np.array([position_of(one, known, "step") for one in np.ravel(step).tolist()], dtype=np.int64)
    return positions if np.ndim(step) else int(positions[0])
