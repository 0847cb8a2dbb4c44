"""What needs the compiled code: a learner for a real experiment, and running a study."""

from ._learner import Learner, Summary
from ._run import run

__all__ = ["Learner", "Summary", "run"]
