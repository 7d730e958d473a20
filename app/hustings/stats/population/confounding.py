"""Whether classes of people differ only in the contexts that they happened to be asked about.

If short replies suit some prompts and long ones others, then people who think alike, but who saw one prompt
each, answer like two camps. Contexts are dealt at random, so those who share one should be in the same camp
no more often than any two people are.
"""

import numpy as np
from scipy.sparse import csr_array

from hustings.stats.arrays import Floats
from hustings.stats.population.evidence import Evidence

HARMLESS_SHARE = 0.25  # of the differences between people's classes, for contexts to explain
ENOUGH_CONTEXTS = 2.5  # for each person. With more, what their contexts do averages out too well for a gap.


def may_reflect_contexts(evidence: Evidence, chances: Floats) -> bool:
    """For people's `chances` [n, K] of the classes, in the order of their labels."""
    if evidence.contexts is None or len(np.unique(evidence.contexts[evidence.contexts >= 0])) < 2:
        return False
    _, person = np.unique(evidence.annotators, return_inverse=True)
    known = evidence.contexts >= 0
    # Each person's share of answers in each context. Two people's overlap is the product of their rows.
    places = person[known], evidence.contexts[known]
    shares = csr_array(((1 / np.bincount(person))[person[known]], places))
    asked = np.unique(person[known])
    shares, deviations = shares[asked], chances[asked] - chances[asked].mean(axis=0)
    own_overlaps, squares = (shares**2).sum(axis=1), np.sum(deviations**2, axis=1)

    # Regress the products of different people's deviations on their overlaps.
    products = np.sum((shares.T @ deviations) ** 2) - own_overlaps @ squares
    overlaps = max(((shares.T @ shares) ** 2).sum() - own_overlaps @ own_overlaps, 1e-9)
    explained = products / overlaps * own_overlaps.mean() / max(squares.mean(), 1e-9)
    reach = 2 * np.sqrt(2 / overlaps) * own_overlaps.mean()  # two standard errors
    could_be_all = own_overlaps.mean() > 1 / ENOUGH_CONTEXTS and explained + reach > 1
    return bool(explained - reach > HARMLESS_SHARE or could_be_all)
