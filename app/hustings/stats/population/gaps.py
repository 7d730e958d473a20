"""Whether two latent classes are camps, or only the two ends of one population.

Any spread-out population is fitted better by two classes than by one, given enough answers. So the people of
the two are placed along the line between their tastes. Camps make two bumps there, and a continuum makes one.
"""

import numpy as np

from hustings.stats.arrays import Floats
from hustings.stats.population import classes
from hustings.stats.population.choices import neighbours
from hustings.stats.population.mixture import Mixture, Posterior

_PLACES = np.arange(-6, 7) / 3  # on the line, where the two tastes are at -1 and 1
_BUMPS = np.array([np.exp(-(((_PLACES - end) / width) ** 2) / 2) for end in (-1, 1) for width in (0.01, 0.4)])
_BELL = np.exp(-((1.5 * _PLACES[None]) ** 2) / 2)
# Any mix of flat shelves that start in the middle has one peak, however skewed or flat it is.
_SHELVES = np.array(
    [
        np.heaviside(side * _PLACES, 0.5) * (side * _PLACES < end)
        for side in (-1, 1)
        for end in (0.7, 1.4, 2.1)
    ]
)
STEPS = 40
NEIGHBOURS = 8


def gap_between(fit: Posterior, one: int, other: int) -> float:
    """By how much two bumps beat the best single one, in log-likelihood. Each refits all the tastes."""
    mixture, ends = fit.mixture, [one, other]
    tastes = mixture.tastes.copy()
    tastes[:, ends] = classes.mean_tastes(mixture)[:, ends]
    rest = ~mixture.blends[ends].any(axis=0)
    sizes = classes.by_class(mixture.mix).sum(axis=1)[ends]
    mean = (sizes[1] - sizes[0]) / sizes.sum()
    deviation = np.sqrt(1 - mean**2)

    def log_likelihood(places: Floats, shapes: Floats, mix: Floats) -> float:
        line = np.zeros((tastes.shape[1], len(places)))
        line[ends] = (1 - places) / 2, (1 + places) / 2
        all_shapes = np.zeros((len(shapes) + rest.sum(), len(places) + rest.sum()))
        all_shapes[: len(shapes), : len(places)] = shapes / shapes.sum(axis=1, keepdims=True)
        all_shapes[len(shapes) :, len(places) :] = np.eye(rest.sum())
        start = Mixture(
            tastes,
            np.c_[line, mixture.blends[:, rest]],
            all_shapes,
            np.r_[mix * sizes.sum() / mix.sum(), mixture.mix[rest]],
        )
        return Posterior.fitted(start, fit.choices, STEPS).log_likelihood

    two = log_likelihood(_PLACES, _BUMPS, sizes.repeat(2))
    normal = log_likelihood(mean + 1.5 * deviation * _PLACES, _BELL, np.ones(1))
    shelves = log_likelihood(mean + deviation * _PLACES, _SHELVES, np.ones(len(_SHELVES)))
    return two - max(normal, shelves)


def variance_within(fit: Posterior, rng: np.random.Generator) -> float:
    """Of people's scores about their class's, in a typical direction.

    Someone who likes an option more than their class does surprises it alike in two answers about it.
    """
    choices, keenness = fit.choices, fit.mixture.blends.sum(axis=0)
    rows = rng.permutation(len(choices.person))
    one, other = (rows[each] for each in neighbours(choices.person[rows], NEIGHBOURS))
    # Choices from one order also share its slips. A slip in a rating cannot be told from a taste.
    same_answers = abs(choices.sources[one] - choices.sources[other]).sum(axis=1) == 0
    overlaps = choices.questions.overlaps(one, other) * ~same_answers
    one, other, overlaps = (each[overlaps != 0] for each in (one, other, overlaps))
    chances = (fit.chances * choices.weights[:, None])[choices.person[one]] * keenness**2
    surprises = chances * (1 - fit.agreement[one]) * (1 - fit.agreement[other])
    slopes = surprises * fit.agreement[one] * fit.agreement[other] * keenness**2
    return float(overlaps @ surprises.sum(axis=1) / (overlaps**2 @ slopes.sum(axis=1) + 1))
