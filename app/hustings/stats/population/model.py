"""The population model, its prior, and the gradient of its log-likelihood.

An annotator's type is `loadings @ factors` plus independent noise of their own in each column. Their
factors come from a mixture of normals (Baek, McLachlan and Flack, 2010). The first factor averages 1, so
its loadings are the consensus, which annotators follow more or less keenly. An answer is the margin,
question times type plus noise, cut into grades. A rating is the margin of one candidate over nothing, with
cuts of its own.

Where one answer holds several comparisons, a slip about an option shows in all of them, just as a taste for
it would. The two differ only in whether they last until the next question. So there the noise is a share of
the annotator's own variance, their fickleness, which is drawn afresh for each question.

Every parameter is standard normal under the prior, and the constants below scale it. They were chosen on
simulated rankings and ratings and two Polis tables; results change little with them.
"""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.special import expit, softmax

from hustings.stats.arrays import Floats
from hustings.stats.population.evidence import FAR, BlockBatch, Evidence
from hustings.stats.population.likelihood import Derivatives, Singles, box_likelihood, refined_derivatives

FACTORS = 7
COMPONENTS = 8

OWN_VARIANCE = 0.64  # fixed, since answers do not tell the scale of types
TYPICAL_CONSENSUS = 0.7
# For the dense and the sparse columns.
TYPICAL_LOADING = np.c_[[TYPICAL_CONSENSUS] * 2, [[0.7], [0.45]] / np.arange(1, FACTORS) ** 0.7]
TYPICAL_KEENNESS = 0.4  # the standard deviation of the first factor
TYPICAL_UNEVENNESS = 0.2  # the standard deviation of candidates' log spreads
TYPICAL_NOISE = 0.25
SMALLEST_NOISE = 0.02  # keeps comparisons that follow from others from being certain
TYPICAL_DEVIATION = 1.2  # of the scores behind ratings
TYPICAL_LENIENCY = 0.2  # the part of a factor's loadings that all candidates share, which only ratings show
TILT = 0.25  # how far a candidate's log spread may follow its consensus
DOUBT = 0.6  # the prior's standard deviation for the logarithm of each typical value
GOLDEN_RATIO = (1 + math.sqrt(5)) / 2  # its multiples, less their whole parts, spread evenly from 0 to 1

Parameters = Any
"""A NumPy record with the fields of `Layout.record`."""


@dataclass(frozen=True)
class Layout:
    """What the evidence fixes about the model."""

    dense: int
    candidates: int
    typical_widths: Floats
    """Of the ties' and the weak answers' ranges of margins, 0 or FAR if unused, then any ratings' unit."""
    is_fickle: bool

    @classmethod
    def of(cls, evidence: Evidence) -> "Layout":
        grades = evidence.grades[~evidence.is_rating]
        tied, weak, strong = np.bincount(np.abs(grades), minlength=3) / max(len(grades), 1)
        widths = np.array([2 * tied, 2 * weak if strong else FAR])
        if evidence.ratings is not None:
            widths = np.append(widths, TYPICAL_DEVIATION)
        is_fickle = bool(evidence.pairs.shape[1]) and not evidence.begins_answer.all()
        return cls(evidence.vectors.shape[1], evidence.pairs.shape[1], widths, is_fickle)

    @property
    def has_ratings(self) -> bool:
        return len(self.typical_widths) > 2

    @property
    def record(self) -> np.dtype[np.void]:
        shapes = {
            "loadings": (self.dense + self.candidates, FACTORS),
            "scales": (2, FACTORS),  # of the dense and the sparse columns' loadings
            "leniencies": (FACTORS,),
            "spreads": (self.candidates,),
            "centres": (COMPONENTS, FACTORS),
            "clustering": (FACTORS,),  # the part of a factor's variance that lies between components
            "shares": (COMPONENTS,),
            "widths": self.typical_widths.shape,
        } | dict.fromkeys(["keenness", "unevenness", "tilt", "noise"], ())
        return np.dtype([(name, float, shape) for name, shape in shapes.items()])


class Model:
    """One population, from one value of the parameters."""

    def __init__(self, layout: Layout, parameters: Parameters) -> None:
        self.layout, self.parameters = layout, parameters
        dense = layout.dense

        self.unevenness = TYPICAL_UNEVENNESS * np.exp(DOUBT * parameters["unevenness"])
        consensus = parameters["loadings"][dense:, 0]
        spreads = np.exp(
            _centred(self.unevenness * parameters["spreads"] + TILT * parameters["tilt"] * consensus)
        )
        self.candidate_variance = OWN_VARIANCE * spreads**2
        self.dense_variance = 0.0 if layout.candidates else OWN_VARIANCE

        scales = TYPICAL_LOADING * np.exp(DOUBT * parameters["scales"])
        self.scales = np.repeat(scales, [dense, layout.candidates], axis=0)
        self.scales[dense:, 1:] *= spreads[:, None]
        self.loadings = self.scales * parameters["loadings"]
        self.leniency = TYPICAL_LENIENCY if layout.has_ratings else 0
        self.loadings[dense:] += self.leniency * parameters["leniencies"]

        deviations = np.ones(FACTORS)
        deviations[0] = TYPICAL_KEENNESS * np.exp(DOUBT * parameters["keenness"])
        self.clustering = expit(parameters["clustering"])
        self.between = deviations * np.sqrt(self.clustering)
        self.within_variance = deviations**2 * (1 - self.clustering)
        self.centres = self.between * parameters["centres"] + (np.arange(FACTORS) == 0)
        self.shares = softmax(DOUBT * parameters["shares"])

        self.fickleness, self.row_noise = 0.0, float(TYPICAL_NOISE * np.exp(DOUBT * parameters["noise"]))
        if layout.is_fickle:
            self.fickleness, self.row_noise = float(expit(2 * parameters["noise"] - 2)), SMALLEST_NOISE
        self.noise = math.hypot(self.row_noise, math.sqrt(2 * self.fickleness * OWN_VARIANCE))  # of a margin
        self.widths = layout.typical_widths * np.exp(parameters["widths"])

    def draw_types(self, pairs: int, rng: np.random.Generator) -> Floats:
        """[2 pairs, d + N] types, stratified by component and mirrored about its centre."""
        places = (np.arange(pairs) + rng.random()) / pairs
        centres = self.centres[np.searchsorted(np.cumsum(self.shares)[:-1], places)] @ self.loadings.T
        lasting = self.candidate_variance * (1 - self.fickleness)
        own = np.concatenate([np.full(self.layout.dense, self.dense_variance), lasting])
        factors = rng.standard_normal((pairs, FACTORS)) * np.sqrt(self.within_variance)
        offsets = factors @ self.loadings.T + rng.standard_normal(centres.shape) * np.sqrt(own)
        return np.concatenate([centres + offsets, centres - offsets])


def _centred(values: Floats) -> Floats:
    return values - values.mean() if len(values) else values


def _averaged(derivatives: Derivatives, weights: Singles) -> tuple[Singles, Singles]:
    """The derivatives in the covariance [m, m, n] and the edges [2, m, n], summed by `weights` [k, n]."""
    slope, curvature, edge_slope = derivatives
    squares = np.einsum("akn,bkn->abn", slope * weights, slope)
    by_covariance = (squares - np.einsum("abkn,kn->abn", curvature, weights)) / 2
    return by_covariance, np.einsum("eakn,kn->ean", edge_slope, weights)


class Score:
    """The derivatives of each block's log-likelihood under a model."""

    def __init__(self, model: Model, batch: BlockBatch) -> None:
        self.model, self.batch = model, batch
        centres = model.centres.astype(np.float32)
        within = model.within_variance.astype(np.float32)[:, None, None]
        self.margins = batch.margins(model.loadings)

        covariance = np.einsum("ran,rbn->abn", within * self.margins, self.margins)
        self.own = (batch.overlaps @ model.candidate_variance.astype(np.float32)).reshape(covariance.shape)
        self.lasting = np.where(batch.same_answer, np.float32(1), np.float32(1 - model.fickleness))
        covariance += self.own * self.lasting
        if model.dense_variance:
            covariance += model.dense_variance * batch.inner_products
        covariance[np.diag_indices(len(covariance))] += np.float32(model.row_noise**2)
        cuts = batch.cuts
        means, edges = centres @ self.margins.transpose(1, 0, 2), cuts @ model.widths.astype(np.float32)
        log, rough = box_likelihood(means, covariance, edges)

        joint = np.exp(log) * model.shares.astype(np.float32)[:, None]
        self.log = np.log(joint.sum(axis=0))
        self.membership = (joint / joint.sum(axis=0)).astype(np.float32, copy=False)
        self.by_mean = rough.slope * self.membership
        self.by_covariance, self.by_edge = _averaged(rough, self.membership)
        if model.layout.is_fickle:
            self._refine(rough, means, covariance, edges)
        pulled = np.einsum("abn,rbn->ran", self.by_covariance, self.margins)
        self.by_margin = (centres.T @ self.by_mean).transpose(1, 0, 2) + 2 * within * pulled
        self.by_within = np.einsum("ran,ran->rn", pulled, self.margins)
        self.by_width = np.einsum("ean,eanw->wn", self.by_edge, cuts * (np.abs(cuts) < FAR))

    def _refine(self, rough: Derivatives, means: Singles, covariance: Singles, edges: Singles) -> None:
        """Correct the derivatives by `refined_derivatives`, which takes about a third of the fit's time.

        The correction is much the same for all components, so each block works it out for a random one.
        """
        blocks = np.arange(len(self.log))
        drawn = (self.membership[:-1].cumsum(axis=0) < blocks * GOLDEN_RATIO % 1).sum(axis=0)

        def of_drawn(values: Singles) -> Singles:
            flat = values.reshape(*values.shape[:-2], -1)
            return np.asarray(flat.take(drawn[None] * len(blocks) + blocks, axis=-1))

        fine, whole = refined_derivatives(of_drawn(means), covariance, edges), np.ones_like(means[0, :1])
        for derivatives, sign in (fine, 1), (Derivatives(*map(of_drawn, rough)), -1):
            by_covariance, by_edge = _averaged(derivatives, sign * whole)
            self.by_mean[:, drawn, blocks] += sign * derivatives.slope[:, 0]
            self.by_covariance += by_covariance
            self.by_edge += by_edge

    def gradient(self, weights: Singles) -> Floats:
        """Of the weighted sum over blocks, in the parameters, flat."""
        model, parameters, dense = self.model, self.model.parameters, self.model.layout.dense
        result = np.zeros(1, parameters.dtype)

        by_loading = self.batch.gather(self.by_margin * weights)
        by_scale = by_loading * model.scales * parameters["loadings"]
        by_covariance = self.by_covariance * weights
        by_own = ((by_covariance * self.lasting).ravel() @ self.batch.overlaps) * model.candidate_variance
        by_spread = _centred(2 * by_own + by_scale[dense:, 1:].sum(axis=1))
        result["loadings"] = by_loading * model.scales
        result["loadings"][0, dense:, 0] += TILT * parameters["tilt"] * by_spread
        result["scales"] = DOUBT * np.array([by_scale[:dense].sum(axis=0), by_scale[dense:].sum(axis=0)])
        result["leniencies"] = model.leniency * by_loading[dense:].sum(axis=0)
        result["spreads"] = model.unevenness * by_spread
        result["unevenness"] = DOUBT * model.unevenness * by_spread @ parameters["spreads"]
        result["tilt"] = TILT * by_spread @ parameters["loadings"][dense:, 0]

        by_centre = ((self.by_mean * weights) @ self.margins.transpose(1, 2, 0)).sum(axis=0) * model.between
        by_between = (by_centre * parameters["centres"]).sum(axis=0)
        by_within = (self.by_within @ weights) * model.within_variance
        result["centres"] = by_centre
        result["clustering"] = by_between * (1 - model.clustering) / 2 - by_within * model.clustering
        result["keenness"] = DOUBT * (by_between[0] + 2 * by_within[0])
        result["shares"] = DOUBT * (self.membership @ weights - model.shares * weights.sum())

        if model.layout.is_fickle:
            by_fickleness = -np.sum(by_covariance * self.own * ~self.batch.same_answer)
            result["noise"] = 2 * model.fickleness * (1 - model.fickleness) * by_fickleness
        else:
            result["noise"] = 2 * DOUBT * model.noise**2 * np.trace(by_covariance).sum()
        result["widths"] = (self.by_width @ weights) * model.widths
        return result.view(float)
