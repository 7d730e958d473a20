"""Principal components: the few directions in which candidates differ most."""

import numpy as np

from hustings.stats.arrays import Floats

_SPARE = 16  # directions searched beyond those kept
_PASSES = 3


def principal_components(rows: Floats, centres: Floats, most: int) -> Floats:
    """The [width, d] map from features to at most `most` uncorrelated components of variance 1.

    `rows` is [n, width], and varies about `centres` of the same shape. Columns are standardised first, so
    their units do not matter. Columns and directions that do not vary are left out; if none varies, one
    component is always 0. Wide data takes a seeded subspace iteration (Halko, Martinsson and Tropp, 2011).
    """
    centred = rows - centres
    deviation = np.sqrt(np.mean(centred**2, axis=0))
    varies = deviation > 1e-11 * np.abs(rows).max(axis=0)  # less is rounding in the centres
    if not varies.any():
        return np.zeros((rows.shape[1], 1))
    scale = varies / np.where(varies, deviation, 1)
    centred *= scale / np.sqrt(len(rows))

    basis = np.random.default_rng(0).standard_normal((rows.shape[1], min(most + _SPARE, *rows.shape)))
    for _ in range(_PASSES):
        basis = np.linalg.qr(centred.T @ (centred @ basis)).Q
    reduced = centred @ basis
    variances, axes = np.linalg.eigh(reduced.T @ reduced)
    kept = np.flatnonzero(variances > 1e-10 * variances[-1])[::-1][:most]
    return np.asarray(scale[:, None] * (basis @ axes[:, kept]) / np.sqrt(variances[kept]))
