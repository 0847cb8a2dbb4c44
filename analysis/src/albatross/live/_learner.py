"""A live experiment: ask what to measure, and tell what was seen."""

import math
import operator
import warnings
from collections.abc import Mapping
from ctypes import POINTER, byref, c_char_p, c_double, c_int64
from typing import TYPE_CHECKING, Any, NamedTuple, SupportsFloat, SupportsIndex

from . import _library
from ._calls import Calls
from ._library import c_text
from ._study import Settings, Study, study_file

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray


class Summary(NamedTuple):
    """The posterior of one parameter."""

    mean: float
    sd: float
    q025: float
    median: float
    q975: float


class Learner:
    """One participant under one condition of a study, which may be a path or a dict and needs no truth.

    It makes the choices of the simulated experiment numbered `participant`, given the same responses. `condition`
    is needed if the study has several, and `settings` replace its keys as --set does.

    Bad input raises ValueError, and leaves the learner as it was. After a MemoryError it cannot go on.
    """

    inputs: tuple[str, ...]
    parameters: tuple[str, ...]
    candidate: int | None
    """The number of the candidate that `next` last gave, which for a table is its row from 0; None if it gave none."""

    def __init__(
        self, study: Study, condition: str | None = None, participant: int = 0, settings: Settings | None = None
    ) -> None:
        number = _whole_number(participant, "participant")
        name = None if condition is None else c_text(condition)
        self._calls = calls = Calls()
        with study_file(study, settings) as self._file:
            assignments = [*map(c_text, self._file.assignments), None]
            path = c_text(self._file.path)
            self._call("alb_study_load", path, (c_char_p * len(assignments))(*assignments), byref(calls.study))
        for warning in _library.names("alb_study_warning", calls.study):
            warnings.warn(self._file.explain(warning), stacklevel=2)
        self._call("alb_learner_new", calls.study, name, number, byref(calls.learner))
        self.inputs = _library.names("alb_learner_input", calls.learner)
        self.parameters = _library.names("alb_learner_parameter", calls.learner)
        self.candidate = None

    def next(self, given: Mapping[str, SupportsFloat] | None = None) -> dict[str, float] | None:
        """The design's choice by input, or None once the protocol stops. Asking again gives the same answer.

        `given` has this trial's values of the inputs that the study lists under `given`.
        """
        for name, value in _numbers({} if given is None else given, "given").items():
            self._call("alb_learner_given", self._calls.learner, c_text(name), value)
        x, candidate = (c_double * len(self.inputs))(), c_int64(-1)
        status = self._call("alb_learner_next", self._calls.learner, x, byref(candidate), None)
        self.candidate = candidate.value if candidate.value >= 0 else None
        if status == _library.STOPPED:
            return None
        return {name: value for name, value in zip(self.inputs, x, strict=True) if not math.isnan(value)}

    def observe(self, x: Mapping[str, SupportsFloat], y: SupportsFloat) -> None:
        """Takes in the response y to any input x, proposed or not."""
        values = _numbers(x, "x")
        inputs = (c_double * len(self.inputs))(*(values.pop(name, math.nan) for name in self.inputs))
        if values:
            raise ValueError(f"unknown input {next(iter(values))!r}; the inputs are {', '.join(self.inputs)}")
        self._call("alb_learner_observe", self._calls.learner, inputs, _number(y, "y"))

    def posterior(self) -> dict[str, Summary]:
        """By name, for each parameter and each named formula of parameters."""
        summaries = {}
        for name in self.parameters:
            numbers = (c_double * len(Summary._fields))()
            self._call("alb_learner_posterior", self._calls.learner, c_text(name), numbers)
            summaries[name] = Summary(*numbers)
        if self.unreliable:
            warnings.warn("there are signs that the particles cannot be trusted", stacklevel=2)
        return summaries

    @property
    def estimate(self) -> float | None:
        """The design's answer to the study's question, by default the posterior mean of `focus`; None for none."""
        estimate = c_double()
        self._call("alb_learner_estimate", self._calls.learner, byref(estimate))
        return None if math.isnan(estimate.value) else estimate.value

    @property
    def unreliable(self) -> bool:
        """Whether there have been signs that the particles cannot be trusted."""
        with self._calls.lock:
            return bool(_library.load().alb_learner_unreliable(self._calls.learner))

    def draws(self, count: int = 1000) -> "dict[str, NDArray[np.float64]]":
        """Equally likely draws from the joint posterior, by name. The same observations give the same draws."""
        import numpy as np

        values = np.empty((_whole_number(count, "count"), len(self.parameters)))
        numbers = values.ctypes.data_as(POINTER(c_double))
        self._call("alb_learner_draws", self._calls.learner, len(values), numbers)
        return dict(zip(self.parameters, values.T.copy(), strict=True))

    def _call(self, function: str, *arguments: object) -> int:
        status, message = self._calls(function, *arguments)
        if status == _library.MACHINE_ERROR:
            raise MemoryError(message)
        if status not in (_library.OK, _library.STOPPED):
            raise ValueError(self._file.explain(message))
        return status


def _whole_number(value: SupportsIndex, name: str) -> int:
    if not isinstance(value, SupportsIndex) or not 0 <= operator.index(value) < 2**64:
        raise ValueError(f"{name} must be a whole number from 0, not {value!r}")
    return operator.index(value)


def _number(value: Any, name: str) -> float:
    try:
        return float(value)
    except (TypeError, ValueError, OverflowError):
        raise ValueError(f"{name} must be a number, not {value!r}") from None


def _numbers(values: Mapping[str, SupportsFloat], what: str) -> dict[str, float]:
    if not hasattr(values, "items"):
        raise ValueError(f"{what} must be a dict by input, not {values!r}")
    return {name: _number(value, f"input {name}") for name, value in values.items()}
