"""Latent classes: K tastes, each of which people follow more or less keenly, and people who follow none.

So nobody needs a class of their own for being noisier than others, or for always choosing one side.
"""

from collections.abc import Iterator
from dataclasses import replace
from itertools import islice

import numpy as np
from scipy.optimize import linear_sum_assignment

from hustings.stats.arrays import Floats
from hustings.stats.population.choices import Choices
from hustings.stats.population.mixture import Mixture, Posterior, prior_variances

KEENNESS = np.array([0.45, 1, 2.2])  # multiples of a class's taste
USUAL_KEENNESS = np.array([0.1, 0.8, 0.1])  # their shares at the start of a fit
CARELESS = 0.03  # likewise, of those who answer at random
RANDOM_STARTS = 3
TRIAL_STEPS = 12
STEPS = 50
FOLDS = 4


def classes(tastes: Floats) -> Mixture:
    """Of equal size. The points are each class at each keenness, and then the careless."""
    count = tastes.shape[1]
    blends = np.c_[np.kron(np.eye(count), KEENNESS), np.zeros(count)]
    mix = np.append(np.tile(USUAL_KEENNESS, count) * (1 - CARELESS) / count, CARELESS)
    return Mixture(tastes, blends, np.eye(len(mix)), mix)


def by_class(values: Floats) -> Floats:
    """[..., K, keenness] from values [..., P] for the points, without the careless."""
    return values[..., :-1].reshape(*values.shape[:-1], (values.shape[-1] - 1) // len(KEENNESS), -1)


def shares(mixture: Mixture) -> Floats:
    """[K] among those who are not careless."""
    sizes = by_class(mixture.mix).sum(axis=1)
    return np.asarray(sizes / sizes.sum())


def mean_tastes(mixture: Mixture) -> Floats:
    """[d + N, K] at each class's mean keenness."""
    mix = by_class(mixture.mix)
    return np.asarray(mixture.tastes * (mix @ KEENNESS) / mix.sum(axis=1))


def class_chances(mixture: Mixture, chances: Floats) -> Floats:
    """[n, K] from chances [n, P] of the points. Careless answers say nothing of someone's class."""
    return np.asarray(by_class(chances).sum(axis=-1) + chances[:, -1:] * shares(mixture))


def largest_first(mixture: Mixture) -> Mixture:
    order = np.argsort(-shares(mixture).round(9), kind="stable")
    mix = np.append(by_class(mixture.mix)[order], mixture.mix[-1])
    return replace(mixture, tastes=mixture.tastes[:, order], mix=mix)


def growing_fits(choices: Choices, rng: np.random.Generator) -> Iterator[Posterior]:
    """The best fit found with one class, with two, and so on without end."""
    variances = prior_variances(choices.questions)
    latest = Posterior.fitted(classes(np.zeros_like(variances)), choices, STEPS)
    while True:
        yield latest
        trials = (Posterior.fitted(classes(each), choices, TRIAL_STEPS) for each in _starts(latest, rng))
        latest = Posterior.fitted(max(trials, key=Posterior.log_evidence).mixture, choices, STEPS)


def cross_fitted(fit: Posterior, rng: np.random.Generator) -> Posterior:
    """With each person judged by tastes that were fitted afresh to other people.

    Classes that the answers do not support follow their noise, and so seem real to whoever was in the fit.
    """
    choices, count = fit.choices, fit.mixture.tastes.shape[1]
    folds, mix = rng.permutation(len(choices.labels)) % FOLDS, by_class(fit.mixture.mix)
    margins = np.empty((len(choices.person), count), np.float32)
    for fold in range(FOLDS):
        others = replace(choices, weights=choices.weights * (folds != fold))
        refit = next(islice(growing_fits(others, rng), count - 1, None))
        ours, theirs = (class_chances(each.mixture, each.chances) for each in (fit, refit))
        _, matches = linear_sum_assignment((ours.T * others.weights) @ theirs, maximize=True)
        tastes = mean_tastes(refit.mixture)[:, matches] * mix.sum(axis=1) / (mix @ KEENNESS)
        rows = folds[choices.person] == fold
        margins[rows] = choices.questions.margins(tastes)[rows]
    return Posterior(fit.mixture, choices, margins)


def _starts(fit: Posterior, rng: np.random.Generator) -> Iterator[Floats]:
    """Tastes for one class more: that of the people whom the `fit` explains worst, or a class cut in two."""
    choices, tastes = fit.choices, mean_tastes(fit.mixture)
    questions, variances = choices.questions, prior_variances(choices.questions)
    counts = choices.by_person.T @ (fit.chances[:, -1:] * choices.weights[:, None])
    unexplained = questions.gather(counts / 2) / (questions.squared.gather(counts / 4) + 1 / variances)
    yield np.c_[tastes, unexplained]

    # A noiseless majority has huge scores, and beside those a new class would attract nobody.
    typical_margin = np.linalg.norm(questions.margins(tastes)) / np.sqrt(counts.size * tastes.shape[1] + 1)
    tastes = tastes / max(1, float(typical_margin) / 1.5)
    order = np.argsort(-shares(fit.mixture), kind="stable")
    for cut in np.resize(order, max(RANDOM_STARTS, len(order))):
        offset = 0.3 * np.sqrt(variances[:, 0]) * rng.standard_normal(len(tastes))
        yield np.c_[np.delete(tastes, cut, axis=1), tastes[:, cut] + offset, tastes[:, cut] - offset]
