"""Polynomial regression in closed form: the Figure 1 family of studies, every experiment of a condition at once."""

import numpy as np
from scipy import special

from .replay import rate_in_force

PRIOR_SD = np.array([100, 10, 0.1, 0.001])
TRUE_NOISE = 100
TERMS = {"linear": 2, "noisy_linear": 2, "quadratic": 3, "cubic": 4}
_nodes, _weights = np.polynomial.legendre.leggauss(100)
SITES, SITE_WEIGHTS = 50 + 50 * _nodes, _weights / 2


def features(x, terms):
    """Scaled so that every coefficient has a standard normal prior."""
    return np.asarray(x)[..., None] ** np.arange(terms) * PRIOR_SD[:terms]


def normal_loss(squared_error, variance):
    return 0.5 * np.log(2 * np.pi * variance) + squared_error / (2 * variance)


class Regression:
    """Arrays run by experiment, then step."""

    def __init__(self, run, noise, rates=(1.0,)):
        self.terms, self.noise = TERMS[run.model.item()], noise
        self.x, self.y = run.x.values[:, 1:, 0], run.y.values[:, 1:]
        self.basis = features(self.x, self.terms)
        self.truth = np.nan_to_num(run.true_value.reindex(parameter=["b0", "b1", "b2", "b3"]).values)
        self.learn(np.array(rates))
        root = np.sqrt(SITE_WEIGHTS)
        self.best = np.linalg.lstsq(root[:, None] * features(SITES, self.terms), (root * self.true_mean(SITES)).T)[0].T

    def learn(self, rates):
        losses = []
        for rate in rates:
            self.adopt(np.full((len(self.y), self.y.shape[1] + 1), rate))
            error, spread = self.next_prediction()
            losses.append(normal_loss(error**2 + spread, self.noise**2))
        self.adopt(rates[np.array([rate_in_force(by_rate) for by_rate in np.swapaxes(losses, 0, 1)])])

    def adopt(self, rate):
        """Sets the posterior of each experiment and step to that of the given rate."""
        basis, y = np.pad(self.basis, [(0, 0), (1, 0), (0, 0)]), np.pad(self.y, [(0, 0), (1, 0)])
        self.rate, weight = rate, rate[..., None] / self.noise**2
        precision = np.eye(self.terms) + weight[..., None] * np.cumsum(basis[..., None] * basis[..., None, :], axis=1)
        self.covariance = np.linalg.inv(precision)
        self.mean = np.einsum("esij,esj->esi", self.covariance, weight * np.cumsum(basis * y[..., None], axis=1))

    def next_prediction(self):
        """Each observation's error, and the posterior variance of its mean, before it was seen."""
        spread = np.einsum("esi,esij,esj->es", self.basis, self.covariance[:, :-1], self.basis)
        return self.y - np.sum(self.basis * self.mean[:, :-1], axis=2), spread

    def true_mean(self, x):
        return self.truth @ x ** np.arange(4)[:, None]

    def fitted(self, x):
        """The posterior mean and variance of the curve, by experiment, step and x."""
        basis = features(x, self.terms)
        return self.mean @ basis.T, np.einsum("xi,esij,xj->esx", basis, self.covariance, basis, optimize=True)

    def information(self, spread):
        return 0.5 * np.log1p(spread / self.noise**2)

    def risks(self):
        curve, spread = self.fitted(SITES)
        squared = (curve - self.true_mean(SITES)[:, None]) ** 2 + TRUE_NOISE**2
        best_squared = (self.best @ features(SITES, self.terms).T - self.true_mean(SITES)) ** 2 + TRUE_NOISE**2
        risk = normal_loss(squared, self.noise**2 + spread) @ SITE_WEIGHTS
        best_risk = normal_loss(best_squared, self.noise**2) @ SITE_WEIGHTS
        return {
            "risk": risk,
            "randomized_risk": normal_loss(squared + spread, self.noise**2) @ SITE_WEIGHTS,
            "squared_risk": squared @ SITE_WEIGHTS,
            "best_risk": best_risk,
            "misspecification": best_risk - normal_loss(TRUE_NOISE**2, TRUE_NOISE**2),
            "alb": risk[:, -1] / best_risk - 1,
        }

    def observed(self):
        """The variables that start at step 1."""
        error, spread = self.next_prediction()
        loss = normal_loss(error**2, self.noise**2 + spread)
        best_loss = normal_loss((self.y - np.sum(self.basis * self.best[:, None], axis=2)) ** 2, self.noise**2)
        return {
            "log_loss": loss,
            "regret": np.cumsum(loss - best_loss, 1),
            "information_gain": self.information(spread),
        }

    def parameters(self):
        scale = PRIOR_SD[: self.terms]
        mean, sd = self.mean * scale, np.sqrt(np.einsum("esii->esi", self.covariance)) * scale
        rank = special.ndtr((self.truth[:, None, : self.terms] - mean) / sd)
        return {"posterior_mean": mean, "posterior_sd": sd, "posterior_rank": rank, "best_fit": self.best * scale}
