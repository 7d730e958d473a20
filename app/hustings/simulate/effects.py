"""The true effects of levels, for people who add up worths."""

import numpy as np
from scipy import fft

from hustings.stats.arrays import Floats
from hustings.stats.levels import Levels

_GRID = 2**13  # points across all the margins that two profiles can have


def true_effects(levels: Levels, worths: Floats, noise: float = 0) -> Floats:
    """[T, L] for people with these `worths` [T, L], whose margins get logistic noise of that scale."""
    return np.array([_effects(levels, each, noise) for each in worths])


def _effects(levels: Levels, worths: Floats, noise: float) -> Floats:
    """With the worths rounded to a fine grid, what the other attributes add to a margin is a convolution."""
    step = 2 * sum(np.ptp(worths[span]) for span in levels.spans) / (0.98 * _GRID) or 1
    own = [np.rint(worths[span] / step).astype(np.int64) for span in levels.spans]
    spectra = [np.abs(fft.rfft(np.bincount(each % _GRID, minlength=_GRID) / len(each))) ** 2 for each in own]
    margins = fft.fftfreq(_GRID, 1 / _GRID) * step
    answers = fft.rfft(np.tanh(margins / (2 * noise)) if noise else np.sign(margins))
    effects = []
    for place, each in enumerate(own):
        others = np.prod(spectra[:place] + spectra[place + 1 :], axis=0)
        effects.append(fft.irfft(answers * others)[each[:, None] - each].mean(axis=1))
    return np.concatenate(effects)
