"""Simulated annotators for profiles studies, fed straight to the design without a server."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from benchmarks.worlds.packing import blank_rows
from hustings.designs.profiles import ProfilesDesign
from hustings.questions.readings import ReadingKind, Readings
from hustings.schemas.study import Settings
from hustings.simulate.effects import true_effects


def design_for(counts, **settings):
    attributes = [{"name": f"a{n}", "levels": list(range(count))} for n, count in enumerate(counts)]
    settings = Settings(name="Simulated", kind="profiles", attributes=attributes, **settings)
    return ProfilesDesign.without_candidates(settings)


@dataclass(frozen=True)
class Shoppers:
    """Equally common people who add up `worths` [T, L], with logistic noise on a margin."""

    design: ProfilesDesign
    worths: np.ndarray
    noise: float
    bonus: float = 0  # for the first attribute's first level together with the second's

    @classmethod
    def in_camps(cls, design, rng, noise=0.5, bonus=0, types=60):
        """Camps of 60, 30 and 10% around a common taste. A person's margins have a deviation of about 1.4."""
        camp = np.repeat(range(3), np.rint(np.array([0.6, 0.3, 0.1]) * types).astype(int))
        shape, scale = len(design.levels.sizes), 1 / np.sqrt(len(design.levels.counts))
        worths = rng.normal(0, 0.8, shape) + rng.normal(0, 0.7, (3, shape))[camp]
        return cls(design, scale * (worths + rng.normal(0, 0.5, worths.shape)), noise, bonus)

    @cached_property
    def effects(self):
        """[T, L] the truth, without a `bonus`."""
        return true_effects(self.design.levels, self.worths, self.noise)

    def ask(self, rng, who, lengths):
        """One ballot for each of the people `who`, of the matching length."""
        levels, lengths = self.design.levels, np.broadcast_to(lengths, len(who))
        owner, starts = np.repeat(np.arange(len(who)), lengths), np.cumsum(lengths) - lengths
        drawn = self.design.space.draw(rng, len(owner))
        pairs = np.frombuffer(drawn, np.uint8).reshape(len(owner), 2, -1)
        scores = self.worths[who[owner, None, None], pairs + levels.starts].sum(axis=2)
        scores += self.bonus * (pairs[..., :2] == 0).all(axis=2)
        rows = blank_rows(np.arange(len(owner)) - starts[owner], ReadingKind.DIRECTION)
        rows["position"] = owner + 1
        rows["outcome"] = np.sign(scores[:, 0] - scores[:, 1] + self.noise * rng.logistic(size=len(owner)))
        size = pairs[0].size
        draws = [drawn[size * start : size * (start + n)] for start, n in zip(starts, lengths, strict=True)]
        return Readings(rows, owner, np.arange(len(who)), draws)

    def polls(self, rng, sizes, answers=12, orders=(1,)):
        """The tallies at each of those numbers of annotators. `answers` may be one count for each type."""
        tallies = {order: self.design.tally(order, "k_wise") for order in orders}
        for more in np.diff(sizes, prepend=0):
            who = rng.integers(len(self.worths), size=more)
            readings = self.ask(rng, who, np.broadcast_to(answers, len(self.worths))[who])
            for tally in tallies.values():
                tally.add(readings, self.design)
            yield tallies


def regression(design, readings):
    """The usual analysis: least squares of a profile's being chosen on its levels, with errors clustered by
    annotator. Returns [L] its coefficients, centred and doubled to be effects, and their standard errors."""
    levels, sides = design.levels, design.space.sides(design.space.rows(readings))
    kept = np.setdiff1d(np.arange(len(levels.sizes)), levels.starts)  # first levels are the baselines
    inputs = np.column_stack([np.vstack(sides)[:, kept], np.ones(2 * len(readings))])
    chosen = (1 + np.r_[readings.outcome, -readings.outcome]) / 2
    inverse = np.linalg.pinv(inputs.T @ inputs)
    fitted = inverse @ inputs.T @ chosen
    scores = np.zeros((readings.annotators, inputs.shape[1]))
    np.add.at(scores, np.tile(readings.annotator, 2), inputs * (chosen - inputs @ fitted)[:, None])
    centring = 2 * (levels.codes @ levels.codes.T * (2 / levels.sizes))[:, kept]
    errors = np.linalg.norm(centring @ (inverse @ scores.T)[:-1], axis=1)
    return centring @ fitted[:-1], errors * np.sqrt(len(scores) / (len(scores) - 1))
