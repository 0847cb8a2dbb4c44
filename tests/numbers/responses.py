"""The response families in plain NumPy. Arguments broadcast; `outcomes` needs scalar ones."""

import numpy as np
from scipy import special


class Continuous:
    def __init__(self, mean, scale):
        self.mean, self.scale = np.broadcast_arrays(np.asarray(mean, float), np.asarray(scale, float))

    def outcomes(self):
        """Values of y and their weights, for expectations under this response."""
        if self.scale == 0:
            return np.array([self.mean]), np.ones(1)
        values, widths = self.standard_nodes()
        values = self.mean + self.scale * values
        weights = widths * np.exp(self.log_density(values))
        return values, weights / weights.sum()


class Normal(Continuous):
    reach = 9

    def log_density(self, y):
        return -0.5 * ((y - self.mean) / self.scale) ** 2 - np.log(self.scale * np.sqrt(2 * np.pi))

    def standard_nodes(self):
        return np.linspace(-7, 7, 71), 1


class StudentT(Continuous):
    reach = 1e7

    def __init__(self, df, mean, scale):
        super().__init__(mean, scale)
        self.df = df

    def log_density(self, y):
        df, z = self.df, (y - self.mean) / self.scale
        return -(df + 1) / 2 * np.log1p(z**2 / df) - special.betaln(df / 2, 0.5) - np.log(self.scale * np.sqrt(df))

    def standard_nodes(self):
        stretch = np.linspace(-12, 12, 121)
        return np.sinh(stretch), np.cosh(stretch)


class Counts:
    def outcomes(self):
        values = np.arange(self.largest + 1.0)
        weights = np.exp(self.log_density(values))
        return values[weights > 1e-300], weights[weights > 1e-300]


class Binomial(Counts):
    def __init__(self, n, p):
        self.n, self.p, self.mean, self.largest = n, 1.0 * p, 1.0 * n * p, np.max(n)

    def log_density(self, y):
        misses = np.maximum(self.n - y, 0)
        ways = special.gammaln(self.n + 1) - special.gammaln(y + 1) - special.gammaln(misses + 1)
        return np.where(y <= self.n, ways + special.xlogy(y, self.p) + special.xlog1py(misses, -self.p), -np.inf)


class Poisson(Counts):
    def __init__(self, rate):
        self.mean, self.largest = rate, np.ceil(np.max(rate) + 9 * np.sqrt(np.max(rate)) + 15)

    def log_density(self, y):
        return special.xlogy(y, self.mean) - self.mean - special.gammaln(y + 1)


class Categorical(Counts):
    def __init__(self, *logits):
        self.log_chances = special.log_softmax(np.array(np.broadcast_arrays(*logits), float), axis=0)
        self.mean = sum(y * np.exp(log_chance) for y, log_chance in enumerate(self.log_chances))
        self.largest = len(logits) - 1

    def log_density(self, y):
        return np.select([y == k for k in range(self.largest + 1)], list(self.log_chances), -np.inf)


FAMILIES = {
    "normal": Normal,
    "student_t": StudentT,
    "bernoulli": lambda p: Binomial(1, p),
    "bernoulli_logit": lambda z: Categorical(0, z),
    "binomial": Binomial,
    "poisson": Poisson,
    "categorical_logit": Categorical,
}


def common_nodes(responses):
    """Values of y, and the width each stands for, that resolve every one of these responses at once."""
    if isinstance(responses[0], Counts):
        return np.arange(max(response.largest for response in responses) + 1.0), 1
    means = np.concatenate([response.mean.ravel() for response in responses])
    scales = np.concatenate([response.scale.ravel() for response in responses])
    width = np.ptp(means) / 2 + scales.max()
    end = np.arcsinh(max(response.reach for response in responses))
    stretch, spacing = np.linspace(-end, end, int(6 * end * width / scales.min()), retstep=True)
    return (means.min() + means.max()) / 2 + width * np.sinh(stretch), width * np.cosh(stretch) * spacing
