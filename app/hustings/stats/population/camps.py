"""How many camps the answers show, and who is in each.

Classes are added while each makes the answers more probable. They are camps only if every two of them want
different things and have a gap between them. The constants were chosen on the kinds of population that
`benchmarks.segments.camps` simulates.
"""

from dataclasses import dataclass
from itertools import combinations, islice
from typing import Literal

import numpy as np

from hustings.stats.arrays import Floats, Ints
from hustings.stats.population import classes
from hustings.stats.population.camp_tastes import CampTastes, fit_camp_tastes
from hustings.stats.population.choices import Choices
from hustings.stats.population.confounding import may_reflect_contexts
from hustings.stats.population.evidence import Evidence
from hustings.stats.population.gaps import gap_between, variance_within
from hustings.stats.population.mixture import Mixture, Posterior

MOST_CHOICES = 30_000
SMALLEST_SHARE = 0.04
FEWEST_PEOPLE = 10
MOST_ALIKE = 0.85  # the cosine between two camps' margins. Above it they differ mostly in how noisy they are.

# In log-likelihood. A gain is that from one more class, and a gap is that of two peaks over one.
FIRST_GAIN = -1  # the least from a second class. It is below 0 because `log_evidence` overcharges.
FURTHER_GAIN = 1  # the least from each class after that
CLEAR_GAP = 2.5  # the least between firm camps
NO_GAP = -2  # below it, even tight classes are one population
LINE_GAP = 0.35  # the most that a line shows, per unit of gain, if each person made one choice

TIGHT, LOOSE = 0.03, 0.1  # the variance within classes in one direction, as a part of that between them
LEAST_SEPARATION = 0.2  # below it, as where nearly all answers tie, only a very clear gap makes camps
SMALL_STUDY = 1_000  # choices

Finding = Literal["clear", "likely", "unsure", "confounded", "none"]
"""Of camps. `likely` ones are tight and far apart, but a continuum between them fits nearly as well.
`confounded` ones may differ only in the contexts that their people were asked about."""
_WEAKEST_FIRST: tuple[Finding, ...] = "none", "unsure", "likely", "clear"


@dataclass(frozen=True)
class Camps:
    finding: Finding
    found: int  # how many camps, or 0
    mixture: Mixture  # K classes, largest first: the camps, or as many as were asked for
    labels: Ints  # [n] the annotators that it was fitted to, rising
    chances: Floats  # [n, K]
    weights: Floats  # [n]
    vector_scale: float
    tastes: CampTastes | None  # None for one class

    @property
    def shares(self) -> Floats:
        return classes.shares(self.mixture)

    @property
    def is_settled(self) -> bool:
        """Whether the answers say if there are camps."""
        return self.finding not in ("unsure", "confounded")

    def place(self, evidence: Evidence) -> tuple[Ints, Floats]:
        """The labels [n] and chances [n, K] of annotators who were not in the fit."""
        posterior = Posterior(self.mixture, Choices.of(evidence, self.vector_scale))
        return posterior.choices.labels, classes.class_chances(self.mixture, posterior.chances)


def find_camps(evidence: Evidence, most: int, count: int | None = None) -> Camps:
    """Up to `most` camps, for evidence of at least one answer. With a `count`, so many classes regardless."""
    rng = np.random.default_rng(0)
    choices = Choices.of(evidence, evidence.vector_scale)
    if len(choices.person) > MOST_CHOICES:
        kept = rng.permutation(choices.labels)[
            : -(-MOST_CHOICES * len(choices.labels) // len(choices.person))
        ]
        evidence = evidence.of_annotators(kept)
        choices = Choices.of(evidence, evidence.vector_scale)

    growing = classes.growing_fits(choices, rng)
    fits, findings = [next(growing)], dict[int, Finding]()
    found = 0
    # Three camps may show no gap when they are fitted as two, so one miss does not end the search.
    while len(fits) < min(most, max(found, 1) + 2):
        fits.append(next(growing))
        gain = fits[-1].log_evidence() - fits[-2].log_evidence()
        if gain < (FIRST_GAIN if len(fits) == 2 else FURTHER_GAIN):
            break
        findings[len(fits)] = _judge(fits[-1], gain, is_first=not found)
        found = len(fits) if findings[len(fits)] in ("likely", "clear") else found
    is_unsure = "unsure" in findings.values() or not _could_show_camps(evidence)
    finding: Finding = findings[found] if found else "unsure" if is_unsure else "none"

    if found and may_reflect_contexts(evidence, _held_out_chances(fits[found - 1])):
        finding, found = "confounded", 0

    count = count or found or 1
    fits += islice(growing, max(count - len(fits), 0))
    fit = Posterior(classes.largest_first(fits[count - 1].mixture), choices).held_out()
    tastes = None
    if count > 1:
        tastes = fit_camp_tastes(evidence, fit if count <= found else classes.cross_fitted(fit, rng))
    return Camps(
        finding,
        found,
        fit.mixture,
        choices.labels,
        classes.class_chances(fit.mixture, fit.chances),
        choices.weights,
        evidence.vector_scale,
        tastes,
    )


def _held_out_chances(fit: Posterior) -> Floats:
    return classes.class_chances(fit.mixture, fit.held_out().chances)


def _judge(fit: Posterior, gain: float, is_first: bool) -> Finding:
    """The weakest finding for any two of the classes, which `gain` so much over one class fewer.

    `is_first` if no smaller number of classes were camps.
    """
    choices, tastes = fit.choices, classes.mean_tastes(fit.mixture)
    people = classes.by_class(choices.weights @ fit.chances).sum(axis=1)
    margins = choices.questions.margins(tastes).astype(float)
    margins /= np.linalg.norm(margins, axis=0) + 1e-9
    cosines = margins.T @ margins
    pairs = sorted(combinations(range(len(people)), 2), key=lambda pair: -cosines[pair])
    if people.min() < max(SMALLEST_SHARE * people.sum(), FEWEST_PEOPLE) or cosines[pairs[0]] > MOST_ALIKE:
        return "none"

    # A few answers from each of a few people cannot tell two tight camps from a continuum between them. Such
    # classes get the benefit of the doubt, and less of it as the study grows and they differ more plainly.
    within = variance_within(fit, np.random.default_rng(0))
    growth = np.log2(max(choices.worth.sum() / SMALL_STUDY, 1))
    likely_gap = min(-0.4 + 1.2 * growth + gain / 100, 1.5)
    if _separation(fit) < LEAST_SEPARATION:
        return "clear" if all(gap_between(fit, *pair) > 2 * CLEAR_GAP for pair in pairs) else "none"
    # In a few answers, all but the middle of a line of strong tastes answer as its ends do. So a line shows a
    # gap too, but a slighter one than camps that gain as much.
    line_gap = LINE_GAP * gain * len(choices.labels) / choices.worth.sum() if len(people) == 2 else 0
    findings = dict[tuple[int, int], Finding]()
    for one, other in pairs:
        gap = gap_between(fit, one, other)
        looseness = within / (np.sum((tastes[:, one] - tastes[:, other]) ** 2) / 4 + 1e-9)
        if gap < (likely_gap if looseness > LOOSE else NO_GAP):
            return "none"
        # Loose classes are more often parts of one population, such as two halves of a ring of tastes.
        if gap < max(CLEAR_GAP * np.clip(looseness / TIGHT, 1, 2), line_gap * (looseness < TIGHT)):
            findings[one, other] = "likely" if looseness < TIGHT and gap > likely_gap else "unsure"
    # A class with a clear gap to every other is a camp, however the rest divide.
    if findings and is_first and len(set().union(*findings)) < len(people):
        return "likely"
    return min(findings.values(), key=_WEAKEST_FIRST.index, default="clear")


def _separation(fit: Posterior) -> float:
    """How much of the doubt about people's classes their answers remove, from 0 to 1."""
    chances, shares = classes.class_chances(fit.mixture, fit.chances), classes.shares(fit.mixture)
    doubt = np.average(1 - np.sum(chances**2, axis=1), weights=fit.choices.weights)
    return float(1 - doubt / (1 - shares @ shares))


def _could_show_camps(evidence: Evidence) -> bool:
    """Whether two sizeable camps with unrelated tastes would usually be found from so many answers.

    Camps show in how one person's answers go together, and a gap takes three of them. A tie counts as half.
    """
    _, first, owner = np.unique(evidence.annotators, return_index=True, return_inverse=True)
    is_tie = (evidence.grades == 0) & ~evidence.is_rating
    answers = np.bincount(owner, 1 - is_tie / 2).clip(2, 30)
    columns = evidence.vectors.shape[1] or np.count_nonzero(abs(evidence.pairs).sum(axis=0))
    weights = evidence.weights[first]
    return bool(
        weights.sum() / (weights @ weights) * weights @ (answers * (answers - 2)) >= 200 * (columns + 6)
    )


def people_by_category(camps: Camps, categories: Ints) -> Floats:
    """[C, K] how many of the fit's people are in each category and class. `categories` [n] count from 0.

    Adding up people's chances would blur every category toward the whole. So each category's own shares of
    the classes are fitted, from its members' likelihoods and one more member who is like the whole.
    """
    inside = (categories == np.arange(categories.max() + 1)[:, None]) * camps.weights
    sizes, likelihoods = inside.sum(axis=1, keepdims=True), camps.chances / camps.shares
    shares = np.tile(camps.shares, (len(inside), 1))
    for _ in range(50):
        chances = likelihoods * shares[categories]
        shares = (inside @ (chances / chances.sum(axis=1, keepdims=True)) + camps.shares) / (sizes + 1)
    return np.asarray(shares * sizes)
