"""Recomputes an experiment from its x, y and true_value by brute force, on a grid over the parameters."""

import numpy as np
from scipy import special

from .language import crossed, quadrature, quantile_grid, rows
from .responses import common_nodes


def rates_of(settings):
    if settings["learning_rate"] == "safebayes":
        return 0.5 ** np.arange(int(settings["rate_halvings"]) + 1)
    return np.array([float(settings["learning_rate"])])


def rate_in_force(randomized_losses):
    """From losses by rate and observation, the index of the winning rate at each step from 0."""
    totals = np.cumsum(randomized_losses[:, 1:], axis=1)
    return np.concatenate([[0, 0], np.argmin(totals, axis=0)])


def log_mixture(log_weights, log_densities):
    """log Σ weight × density by step and outcome; in logs throughout wherever the plain sum would underflow."""
    sums = np.exp(log_weights) @ np.exp(log_densities).T
    result = np.log(np.maximum(sums, 1e-200))
    for step in np.flatnonzero((sums < 1e-200).any(axis=1)):
        lost = sums[step] < 1e-200
        result[step, lost] = special.logsumexp(log_weights[step] + log_densities[lost], axis=1)
    return result


class Replay:
    """`points` per continuous parameter make a fine grid; without them it is the grid of `inference: grid`."""

    def __init__(self, problem, experiment, points=None):
        self.problem, self.experiment = problem, experiment
        self.lay_grid(quadrature if points else quantile_grid, points or int(problem.settings["grid_points"]))
        self.inputs = rows({name: experiment.x.sel(input=name).values[1:] for name in experiment.input.values})
        self.y = experiment.y.values[1:]
        self.true_value = dict(zip(experiment.parameter.values, experiment.true_value.values, strict=True))
        self.learn()

    def lay_grid(self, rule, count):
        grids = [
            crossed({name: rule(prior, count) for name, prior in member.priors.items()})
            for member in self.problem.members.values()
        ]
        self.nodes = [nodes for nodes, _ in grids]
        self.sizes = [len(weights) for _, weights in grids]
        self.member = np.repeat(np.arange(len(grids)), self.sizes)
        self.log_prior = np.log(np.concatenate([weights for _, weights in grids]))

    def learn(self):
        self.log_likelihoods = np.array([self.log_densities(x, y)[0] for x, y in zip(self.inputs, self.y, strict=True)])
        totals = np.vstack([np.zeros_like(self.log_prior), np.cumsum(self.log_likelihoods, axis=0)])
        rates = rates_of(self.problem.settings)
        self.rate = np.full(len(totals), rates[0])
        if len(rates) > 1:
            weights = special.softmax(self.log_prior + rates[:, None, None] * totals[:-1], axis=2)
            self.rate = rates[rate_in_force(-np.sum(weights * self.log_likelihoods, axis=2))]
        self.log_weights = special.log_softmax(self.log_prior + self.rate[:, None] * totals, axis=1)
        self.weights = np.exp(self.log_weights)

    def responses(self, x):
        members = self.problem.members.values()
        return [member.response(nodes, x) for member, nodes in zip(members, self.nodes, strict=True)]

    def log_densities(self, x, y):
        """By outcome and node."""
        y = np.reshape(y, (-1, 1))
        parts = zip(self.responses(x), self.sizes, strict=True)
        return np.hstack([np.broadcast_to(response.log_density(y), (len(y), size)) for response, size in parts])

    def predictive_mean(self, x):
        parts = zip(self.responses(x), self.sizes, strict=True)
        return self.weights @ np.concatenate([np.broadcast_to(response.mean, size) for response, size in parts])

    def truth_at(self, x):
        return self.problem.truth.response({name: self.true_value[name] for name in self.problem.truth.priors}, x)

    def survey(self, sites):
        """For each site of the target: its inputs, the truth's outcomes there, and their joint weights."""
        columns, weights = self.problem.target(sites)
        for x, weight in zip(rows(columns), weights, strict=True):
            y, chances = self.truth_at(x).outcomes()
            yield x, y, weight * chances

    def risks(self, sites):
        risk = randomized = squared = 0
        for x, y, weights in self.survey(sites):
            log_densities = self.log_densities(x, y)
            risk -= log_mixture(self.log_weights, log_densities) @ weights
            fits = np.where(np.isfinite(self.log_weights), weights @ log_densities, 0)
            randomized -= np.sum(np.where(np.isinf(fits), 1, self.weights) * fits, axis=1)
            squared += (y - self.predictive_mean(x)[:, None]) ** 2 @ weights
        return {"risk": risk, "randomized_risk": randomized, "squared_risk": squared}

    def log_loss(self):
        return -special.logsumexp(self.log_weights[:-1] + self.log_likelihoods, axis=1)

    def information(self, x, about_member=False):
        """The mutual information of y at x with the parameters, or with the member alone, after each step."""
        y, widths = common_nodes(self.responses(x))
        densities = np.exp(self.log_densities(x, y)).T

        def entropy(density):
            return np.sum(special.entr(density) * widths, axis=-1)

        whole = entropy(self.weights @ densities)
        if not about_member:
            return whole - self.weights @ entropy(densities)
        shares = [self.weights * (self.member == member) for member in range(len(self.sizes))]
        return whole - sum(entropy(share @ densities) - special.entr(share.sum(axis=1)) for share in shares)

    def information_gain(self):
        return np.array([self.information(x)[step] for step, x in enumerate(self.inputs)])

    def member_probabilities(self):
        return np.array([self.weights[:, self.member == member].sum(axis=1) for member in range(len(self.sizes))])

    def marginals(self):
        """By reported name: the posterior mean, standard deviation and rank of the true value at each step."""
        found = {}
        for index, (member, nodes) in enumerate(zip(self.problem.members, self.nodes, strict=True)):
            weights = special.softmax(self.log_weights[:, self.member == index], axis=1)
            for name, values in nodes.items():
                name = f"{member}.{name}" if member else name
                mean, offset = weights @ values, values - self.true_value[name]
                sd = np.sqrt(np.sum(weights * (values - mean[:, None]) ** 2, axis=1))
                found[name] = mean, sd, weights @ ((1 - np.sign(np.round(offset, 12))) / 2)
        return found
