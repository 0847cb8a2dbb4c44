"""Tables and plots from albatross results files.

results = albatross.open("active-learning-bias.h5")
albatross.tables.differences(results)
albatross.plots.risk(results.sel(condition=results.model == "linear"))
"""

from . import plots, tables
from ._file import open

__all__ = ["open", "plots", "tables"]
