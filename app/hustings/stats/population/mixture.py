"""A mixture of logits, fitted to whole people's choices.

There are K tastes, each a score for every column. A person sits at one of P points, each a fixed blend of
the tastes, and prefers an option with the logistic chance of its margin there. The points' chances are a
fitted mix of fixed shapes. So one fit serves for separate classes, and for a continuum between two tastes.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np
from scipy import optimize
from scipy.special import softmax

from hustings.stats.arrays import Floats
from hustings.stats.population.choices import Choices, Questions
from hustings.stats.population.likelihood import Singles

SCORE_VARIANCE = 2.0  # under the prior
RESIDUAL_VARIANCE = 0.3  # of a candidate's own score, where features explain the rest
AGREEMENT = 0.4  # the prior's correlation between two tastes
PSEUDO_PEOPLE = 0.1  # in each shape, so that none is ruled out for good


@dataclass(frozen=True)
class Mixture:
    tastes: Floats  # [d + N, K]
    blends: Floats  # [K, P]
    shapes: Floats  # [G, P] each a distribution over the points
    mix: Floats  # [G] adds up to 1


def prior_variances(questions: Questions) -> Floats:
    """[d + N, 1] of a taste's scores."""
    dense, candidates = questions.vectors.shape[1], questions.pairs.shape[1]
    own = RESIDUAL_VARIANCE if dense else SCORE_VARIANCE
    return np.repeat([SCORE_VARIANCE, own], [dense, candidates])[:, None]


def prior_precision(tastes: int, agreement: float = AGREEMENT) -> Floats:
    """[K, K] between the tastes' scores for one column, in units of its prior variance."""
    return np.asarray(np.linalg.inv(agreement + (1 - agreement) * np.eye(tastes)), float)


class Posterior:
    """Where a mixture places each person, given their choices."""

    def __init__(self, mixture: Mixture, choices: Choices, margins: Singles | None = None) -> None:
        """`margins` [R, K] stand in for those of the mixture's tastes."""
        self.mixture, self.choices = mixture, choices
        self._margins = choices.questions.margins(mixture.tastes) if margins is None else margins
        margins = self._margins @ mixture.blends.astype(np.float32)
        self.agreement: Singles = 1 / (1 + np.exp(-margins.clip(-30, 30)))  # [R, P] the chance of each choice
        self.prior = mixture.mix @ mixture.shapes  # [P]
        self.log_joint = choices.by_person @ np.log(self.agreement) + np.log(self.prior + 1e-300)  # [n, P]
        highest = self.log_joint.max(axis=1, keepdims=True)
        joint = np.exp(self.log_joint - highest)
        total = joint.sum(axis=1, keepdims=True)
        self.chances: Floats = joint / total  # [n, P]
        self.by_person: Floats = (highest + np.log(total))[:, 0]
        self.log_likelihood = float(choices.weights @ self.by_person)

    @cached_property
    def _counts(self) -> Singles:
        """[R, P] how much of each choice falls to each point."""
        return np.asarray(
            self.choices.by_person.T @ (self.chances * self.choices.weights[:, None]).astype(np.float32)
        )

    @cached_property
    def _slopes(self) -> Singles:
        """[R, K] of the log-likelihood in each choice's margins."""
        return np.asarray((self._counts * (1 - self.agreement)) @ self.mixture.blends.T.astype(np.float32))

    @cached_property
    def _curvatures(self) -> Singles:
        """[R, K] likewise, if everyone's place were known."""
        by_point = self._counts * self.agreement * (1 - self.agreement)
        return np.asarray(by_point @ (self.mixture.blends.T**2).astype(np.float32))

    def slope(self) -> Floats:
        """[d + N, K] of the log-likelihood in the tastes."""
        return self.choices.questions.gather(self._slopes)

    def information(self) -> Floats:
        """[d + N, K] about each score, if everyone's place were known."""
        return self.choices.questions.squared.gather(self._curvatures)

    def held_out(self) -> "Posterior":
        """With each person judged as if the tastes had been fitted without them, by one Newton step."""
        questions, person = self.choices.questions, self.choices.person
        precisions = self.information() + 1 / prior_variances(questions)
        columns, own = questions.apart(person)
        others = precisions[columns] - own.squared.gather(self._curvatures)
        return Posterior(
            self.mixture, self.choices, self._margins - own.margins(own.gather(self._slopes) / others)
        )

    def people_by_shape(self) -> Floats:
        mixture = self.mixture
        return mixture.mix * (mixture.shapes @ (self.choices.weights @ self.chances / (self.prior + 1e-300)))

    def log_evidence(self) -> float:
        """Laplace's approximation to the chance of the choices under the prior, column by column."""
        tastes, variances = self.mixture.tastes, prior_variances(self.choices.questions)
        precision = prior_precision(tastes.shape[1])
        gained = (self.information() * variances)[:, :, None] * np.linalg.inv(precision)
        narrowing = np.linalg.slogdet(np.eye(len(precision)) + gained).logabsdet.sum()
        misfit = np.sum(tastes @ precision * tastes / variances)
        return float(self.log_likelihood - (misfit + narrowing) / 2)

    @classmethod
    def fitted(cls, start: Mixture, choices: Choices, steps: int) -> Self:
        """At the most probable tastes and mix near the `start`."""
        variances, precision = prior_variances(choices.questions), prior_precision(start.tastes.shape[1])
        # In units of their standard errors, all parameters take steps of one size.
        units = 1 / np.sqrt(cls(start, choices).information() + 1 / variances)
        mix_units = 1 / np.sqrt(choices.weights.sum() * start.mix + 1)

        def mixture_at(point: Floats) -> Mixture:
            moves, mix_moves = point[: units.size].reshape(units.shape), point[units.size :]
            mix = softmax(np.log(start.mix) + mix_units * mix_moves)
            return replace(start, tastes=start.tastes + units * moves, mix=mix)

        def loss(point: Floats) -> tuple[float, Floats]:
            mixture = mixture_at(point)
            posterior, pull = cls(mixture, choices), mixture.tastes @ precision / variances
            people = posterior.people_by_shape() + PSEUDO_PEOPLE
            prior = PSEUDO_PEOPLE * np.log(mixture.mix + 1e-300).sum() - np.sum(pull * mixture.tastes) / 2
            by_taste, by_mix = posterior.slope() - pull, people - people.sum() * mixture.mix
            return -posterior.log_likelihood - prior, -np.append(by_taste * units, by_mix * mix_units)

        return cls(mixture_at(descend(loss, units.size + len(mix_units), steps)), choices)


def descend(loss: Callable[[Floats], tuple[float, Floats]], size: int, steps: int) -> Floats:
    """From 0, by at most so many steps of L-BFGS. The `loss` gives its gradient too, in standard errors."""
    return optimize.minimize(
        loss,
        np.zeros(size),
        jac=True,
        method="L-BFGS-B",
        options={"maxiter": steps, "maxfun": 2 * steps, "gtol": 0.05, "ftol": 1e-6},
    ).x
