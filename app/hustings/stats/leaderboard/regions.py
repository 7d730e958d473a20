"""Groups of scores that err together, and the small graph of those groups."""

from copy import copy
from typing import Self

import numpy as np
from scipy import sparse

from hustings.stats.arrays import Floats, Ints
from hustings.stats.leaderboard.graph import Graph
from hustings.stats.runs import sums_by

MOST_REGIONS = 2_500
_DAMPING = 0.8
_ALIKE = 8.0  # a merger may lose this many times the energy that a disturbance has for each node


class Regions:
    """What solving for each region's level adds to a guess that was made node by node.

    A node at a border shares in the levels of its neighbours' regions (smoothed aggregation).
    """

    def __init__(self, graph: Graph, weights: Floats, number: Ints) -> None:
        """`number` is each node's region. Region 0 has no level."""
        links, members = graph.links(weights), _members(number).T.tocsr()
        links = links + links.T
        degree = links.sum(axis=1)
        damped = np.divide(_DAMPING, degree, np.zeros(graph.size), where=degree > 0)
        shapes = (1 - damped * degree)[:, None] * members + damped[:, None] * (links @ members)
        upper = sparse.triu(shapes.T @ (links @ shapes - degree[:, None] * shapes), 1, "coo")
        between = Graph(members.shape[1], *upper.coords)
        self.levels = between.inverse(upper.data)
        """[regions, regions] from the sums of a gradient."""
        others = np.arange(1, between.size)
        totals = np.bincount(number, degree)[1:]
        self.looseness = float(np.sqrt(totals @ self.levels[1:, 1:] ** 2 @ totals))
        """About how many times the slowest modes magnify an error."""
        self.levels[others, others] -= 1 / totals
        component, sizes = between.component, shapes.sum(axis=0)
        shares = sizes / np.maximum(np.bincount(component, sizes), 1)[component]
        for side in (self.levels, self.levels.T):  # scores are centred, and gradients balanced
            side -= ((_members(component) * shares) @ side)[component]
        self.shapes = sparse.csr_array(sparse.eye_array(graph.unknowns, graph.size) @ shapes)
        """[unknowns, regions] each one's share in each level."""

    def in_single_precision(self) -> Self:
        found = copy(self)
        found.shapes, found.levels = self.shapes.astype(np.float32), self.levels.astype(np.float32)
        return found

    def __call__(self, gradients: Floats) -> Floats:
        """[unknowns, K]"""
        return np.asarray(self.shapes @ (self.levels @ (self.shapes.T @ gradients)))


def find_regions(graph: Graph, degree: Floats, disturbances: Floats) -> Ints:
    """Each node's region, from 1 on. It is 0 where a whole component would be one region.

    `disturbances` [size, K] are smooth, and of about unit energy for each node. Neighbours merge while they
    move alike in those, by Ward's criterion. So a clump becomes one region, and a long strip many short ones.
    """
    number, first, second = np.arange(graph.size), graph.first, graph.second
    weight, sums, allowed = degree, degree[:, None] * disturbances, _ALIKE
    while len(first):
        means = (sums / np.where(weight > 0, weight, 1)[:, None]).astype(np.float32)
        gaps = means[first] - means[second]
        loss = np.einsum("ij,ij->i", gaps, gaps) / gaps.shape[1] / (1 / weight[first] + 1 / weight[second])
        least = np.full(len(weight), np.inf)
        np.minimum.at(least, first, loss)
        np.minimum.at(least, second, loss)
        if (least > allowed).all():
            if np.isfinite(least).sum() <= MOST_REGIONS:
                break
            allowed = max(2 * allowed, np.sort(least)[-MOST_REGIONS - np.isinf(least).sum() - 1] / 4)
        joins = (loss <= allowed) & ((loss == least[first]) | (loss == least[second]))
        merged = Graph(len(weight), first[joins], second[joins]).component
        number, first, second = merged[number], merged[first], merged[second]
        first, second = first[crosses := first != second], second[crosses]
        weight, sums = sums_by(merged, weight), _members(merged) @ sums
    is_linked = np.bincount(np.append(first, second), minlength=len(weight)) > 0
    return np.asarray((np.cumsum(is_linked) * is_linked)[number])


def _members(number: Ints) -> sparse.csr_array:
    size = len(number)
    return sparse.csr_array((np.ones(size), (number, np.arange(size))), (number.max() + 1, size))
