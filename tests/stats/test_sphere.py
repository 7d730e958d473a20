"""The constants behind the estimators, against tabulated values and against plain quadrature."""

import numpy as np
import pytest
from numpy.polynomial.polynomial import polyval
from pytest import approx
from scipy import integrate, special

from hustings.stats.directions import sphere
from hustings.stats.directions.sphere import Responses

DIMENSIONS = [2, 3, 8, 32]


def mean_of(function, dimension, start=-1.0):
    """E[function(t); t > start], integrated over the angle."""

    def integral(weighted, stop):
        return integrate.quad(
            lambda angle: weighted(np.cos(angle)) * np.sin(angle) ** (dimension - 2), 0, stop
        )[0]

    return integral(function, np.arccos(start)) / integral(lambda t: 1, np.pi)


def gegenbauer(degree, dimension):
    if dimension == 2:
        return lambda t: special.eval_chebyt(degree, t)
    shape = dimension / 2 - 1
    return lambda t: special.eval_gegenbauer(degree, shape, t) / special.eval_gegenbauer(degree, shape, 1)


@pytest.mark.parametrize(
    ("dimension", "odd", "logistic", "blind"),
    [
        (2, [0.3183098862, -0.1061032954, 0.06366197724, -0.04547284088], 0.11778571, 0.707107),
        (3, [0.25, -0.0625, 0.03125, -0.01953125], 0.07944265, 0.654654),
        (8, [0.1455130908, -0.0161681212, 0.004409487601, -0.00169595677], 0.030499744, 0.5),
        (32, [0.07107673189, -0.00215384036, 0.000184614888, -2.494795784e-05], 0.0077558385, 0.288675),
    ],
)
def test_the_multipliers_of_a_sign(dimension, odd, logistic, blind):
    assert sphere.sign_constant(dimension) == approx(odd[0], rel=1e-9)
    assert Responses(dimension).multipliers(7)[1::2] == approx(odd, rel=1e-8)
    assert not Responses(dimension).multipliers(7)[::2].any()
    assert Responses(dimension, "logistic").multipliers(1)[1] == approx(logistic, rel=1e-7)
    assert sphere.blind_spots(dimension, 4) == approx([blind], abs=1e-6)


@pytest.mark.parametrize(
    ("dimension", "threshold", "share", "multipliers"),
    [
        (2, 0.5, 0.6666666667, [0.2756644477, 0.1378322239, 0, -0.06891611193]),
        (3, 0.5, 0.5, [0.1875, 0.09375, 0.01171875, -0.029296875]),
        (8, 0.35, 0.3558195725, [0.09210156368, 0.03223554729, 0.002302539092, -0.005480043039]),
        (8, 0.5, 0.1704706608, [0.05316385777, 0.02658192889, 0.008860642962, 0]),
        (32, 0.18, 0.3161654746, [0.04265925591, 0.007678666063, 0.0001313388, -0.0004266546089]),
    ],
)
def test_the_multipliers_of_a_strong_answer(dimension, threshold, share, multipliers):
    assert sphere.strong_share(dimension, threshold) == approx(share, rel=1e-9)
    assert sphere.threshold_for(dimension, share) == approx(threshold, rel=1e-8)
    assert sphere.cap_multipliers(dimension, threshold, 4)[1:] == approx(multipliers, abs=1e-10)


@pytest.mark.parametrize("dimension", DIMENSIONS)
def test_harmonics_and_their_closed_forms_match_quadrature(dimension):
    t = np.linspace(-1, 1, 9)
    harmonics = [gegenbauer(degree, dimension) for degree in range(9)]
    values = np.array([each(t) for each in harmonics])
    assert polyval(t, sphere.harmonics(dimension, 8).T) == approx(values, abs=1e-12)
    assert sphere.expansions(dimension, 8) @ values == approx(t ** np.arange(9)[:, None], abs=1e-12)
    caps = [mean_of(each, dimension, start=0.3) for each in harmonics]
    assert sphere.cap_multipliers(dimension, 0.3, 8) == approx(caps, abs=1e-11)


@pytest.mark.parametrize("dimension", [*DIMENSIONS, 1024])
@pytest.mark.parametrize(("link", "chance"), [("logistic", special.expit), ("probit", special.ndtr)])
@pytest.mark.parametrize("scale", [0.05, 1])
def test_a_response_models_multipliers_match_quadrature(dimension, link, chance, scale):
    expected = [
        mean_of(lambda t, j=j: (2 * chance(t / scale) - 1) * gegenbauer(j, dimension)(t), dimension, start=0)
        for j in (1, 3)
    ]
    assert Responses(dimension, link, scale).multipliers(3)[1::2] == approx(expected, rel=1e-5, abs=1e-14)
