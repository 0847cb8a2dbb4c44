"""A second reading of a study file: Python evaluates its formulas and SciPy supplies its distributions."""

import re
from pathlib import Path

import numpy as np
import yaml
from scipy import special, stats

from .responses import FAMILIES

FUNCTIONS = {
    **{name: getattr(np, name) for name in ("pi", "inf", "exp", "log", "log1p", "log10", "sqrt", "abs", "sign")},
    **{name: getattr(np, name) for name in ("sin", "cos", "tanh", "where")},
    "min": np.minimum,
    "max": np.maximum,
    "logistic": special.expit,
    "Phi": special.ndtr,
}


class Truncated:
    def __init__(self, law, low, high):
        self.law, self.low, self.high = law, max(low, law.support()[0]), min(high, law.support()[1])
        self.mass = law.sf(low) - law.sf(high)

    def support(self):
        return self.low, self.high

    def ppf(self, p):
        return self.law.isf(self.law.sf(self.high) + (1 - p) * self.mass)

    def cdf(self, x):
        return np.clip((self.law.sf(self.low) - self.law.sf(x)) / self.mass, 0, 1)


# A discrete distribution is an array of equally likely values, and a mixture a list of (weight, part).
DISTRIBUTIONS = {
    "normal": stats.norm,
    "uniform": lambda low, high: stats.uniform(low, high - low),
    "lognormal": lambda mean, sd: stats.lognorm(sd, scale=np.exp(mean)),
    "loguniform": stats.loguniform,
    "beta": stats.beta,
    "gamma": lambda shape, rate: stats.gamma(shape, scale=1 / rate),
    "inv_gamma": lambda shape, scale: stats.invgamma(shape, scale=scale),
    "exponential": lambda rate: stats.expon(scale=1 / rate),
    "student_t": stats.t,
    "truncated": Truncated,
    "grid": np.linspace,
    "choice": lambda *values: np.array(values, float),
    "mixture": lambda *terms: list(zip(terms[::2], terms[1::2], strict=True)),
}


def compiled(formula):
    return compile(re.sub(r"\bif\(", "where(", str(formula)).replace("^", "**"), "formula", "eval")


def distribution(text):
    return eval(compiled(text), FUNCTIONS | DISTRIBUTIONS)


def quantile_grid(law, count):
    """The nodes and weights that `inference: grid` promises."""
    values = law if isinstance(law, np.ndarray) else law.ppf((np.arange(count) + 0.5) / count)
    return values, np.full(len(values), 1 / len(values))


def quadrature(law, count):
    """Nodes and weights that converge on the distribution, tails included. An even count avoids its median."""
    if isinstance(law, int | float):
        return np.array([float(law)]), np.ones(1)
    if isinstance(law, list):
        parts = [(share, *quadrature(part, count)) for share, part in law]
        weights = np.concatenate([share * weights for share, _, weights in parts])
        return np.concatenate([values for _, values, _ in parts]), weights / weights.sum()
    if isinstance(law, np.ndarray) or np.isfinite(law.support()).all():
        return quantile_grid(law, count)
    scores = np.linspace(-6, 6, count)
    return law.ppf(special.ndtr(scores)), special.softmax(-(scores**2) / 2)


def crossed(rules):
    """The product of named rules, the last varying fastest: columns of values, and their weights."""
    values = np.meshgrid(*(values for values, _ in rules.values()), indexing="ij")
    weights = np.prod(np.meshgrid(*(weights for _, weights in rules.values()), indexing="ij"), axis=0)
    return dict(zip(rules, map(np.ravel, values), strict=True)), np.ravel(weights)


def rows(columns):
    return [dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)]


class Process:
    """A truth or a formula model."""

    def __init__(self, definitions):
        self.priors, self.formulas = {}, {}
        for name, text in definitions.items():
            if name == "y":
                self.y = compiled(text)
            elif str(text).partition("(")[0] in DISTRIBUTIONS:
                self.priors[name] = distribution(text)
            elif name not in ("inputs", "draws"):
                self.formulas[name] = compiled(text)

    def response(self, parameters, inputs):
        names = FUNCTIONS | FAMILIES | parameters | inputs
        with np.errstate(all="ignore"):
            for name, formula in self.formulas.items():
                names[name] = eval(formula, names)
            return eval(self.y, names)


class Problem:
    """The truth, the model's members and the target of one condition of a results file."""

    def __init__(self, run, folder="."):
        study = yaml.safe_load(run.attrs["study"])
        self.settings = {str(key): str(run.settings.sel(setting=key).item()) for key in run.setting.values}
        truth, model = study["truths"][run.truth.item()], study["models"][run.model.item()]
        self.truth = Process(self.overridden(truth, "truth"))
        members = {name: study["models"][name] for name in model["one_of"]} if "one_of" in model else {"": model}
        self.members = {name: Process(self.overridden(member, "model")) for name, member in members.items()}
        self.inputs, self.folder = truth.get("inputs", study.get("inputs")), Path(folder)

    def overridden(self, definitions, role):
        return {name: self.settings.get(f"{role}.{name}") or text for name, text in definitions.items()}

    def target(self, count):
        if isinstance(self.inputs, dict):
            return crossed({name: quadrature(distribution(text), count) for name, text in self.inputs.items()})
        table = np.genfromtxt(self.folder / self.inputs, delimiter=",", names=True)
        weights = table["target_weight"] if "target_weight" in table.dtype.names else np.ones(len(table))
        return {name: table[name] for name in table.dtype.names if name != "target_weight"}, weights / weights.sum()
