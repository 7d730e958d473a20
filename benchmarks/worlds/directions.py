"""Simulated annotators for directions studies, fed straight to the design without a server."""

from dataclasses import dataclass

import numpy as np
from scipy import special

from benchmarks.worlds.packing import blank_rows
from hustings.designs.catalog import Catalog
from hustings.designs.directions import DirectionsDesign
from hustings.questions.readings import ReadingKind, Readings
from hustings.schemas.study import Settings
from hustings.simulate.people import unit


def design_for(vectors, **settings):
    count, dimension = vectors.shape
    never = np.zeros(count, bool)
    catalog = Catalog([f"c{each}" for each in range(count)], np.full(count, -1), never, never)
    settings = Settings(name="Simulated", kind="directions", dimension=dimension, **settings)
    return DirectionsDesign(settings, catalog, vectors, b"")


@dataclass(frozen=True)
class Population:
    types: np.ndarray  # [T, d]
    shares: np.ndarray  # [T]

    def moment(self, vectors, order):
        return self.shares @ (self.types @ vectors.T) ** order

    def tensor(self, order):
        operands = [each for axis in range(order) for each in (self.types, [order, axis])]
        return np.einsum(self.shares, [order], *operands, list(range(order)))

    def choose(self, rng, annotators):
        return rng.choice(len(self.shares), annotators, p=self.shares)


def camps(rng, dimension, shares=(0.6, 0.3, 0.1), scatter=0.3, each=20):
    """Unequal camps around random centres: a population with no symmetry."""
    centres = unit(rng.standard_normal((len(shares), 1, dimension)))
    types = centres + scatter * rng.standard_normal((len(shares), each, dimension)) / np.sqrt(dimension)
    return Population(unit(types).reshape(-1, dimension), np.repeat(shares, each) / each)


def linear(types, link=None, scale=1, band=0, skips=0):
    """How annotators of these types [A, d] answer: margins for stored rows, given who was asked each."""

    def margins(rng, rows, owner):
        margin = np.vecdot(rows[:, : types.shape[1]], types[owner])
        if link:
            margin += scale * {"logistic": special.logit, "probit": special.ndtri}[link](
                rng.random(len(rows))
            )
        return np.where((np.abs(margin) < band) | (rng.random(len(rows)) < skips), 0, margin)

    return margins


def ask(design, rng, lengths, margins, threshold=np.inf):
    """One ballot for each annotator, of the matching length. `threshold` may be one for each of them."""
    lengths = np.asarray(lengths)
    owner, starts = np.repeat(np.arange(len(lengths)), lengths), np.cumsum(lengths) - lengths
    drawn = design.space.draw(rng, len(owner))
    margin = margins(rng, np.frombuffer(drawn).reshape(len(owner), -1), owner)
    rows = blank_rows(np.arange(len(owner)) - starts[owner], ReadingKind.DIRECTION)
    rows["position"], rows["outcome"] = owner + 1, np.sign(margin)
    rows["strong"] = np.abs(margin) > np.broadcast_to(threshold, len(lengths))[owner]
    size = len(drawn) // len(owner)
    spans = zip((starts * size).tolist(), (lengths * size).tolist(), strict=True)
    draws = [drawn[start : start + length] for start, length in spans]
    return Readings(rows, owner, np.arange(len(lengths)), draws)


def tallied(design, order, answers, estimator="auto"):
    tally = design.tally(order, design.estimator(order, estimator))
    tally.add(answers, design)
    return tally
