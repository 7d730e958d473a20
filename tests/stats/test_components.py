import numpy as np
import pytest

from hustings.stats.prediction.components import principal_components


def reduced(rows, most):
    centres = np.broadcast_to(rows.mean(axis=0), rows.shape)
    return (rows - centres) @ principal_components(rows, centres, most)


@pytest.mark.parametrize("shape", [(300, 6), (300, 200), (30, 4096)])
def test_components_are_the_leading_ones_whatever_the_units(shape):
    rng = np.random.default_rng(0)
    rows = rng.standard_normal((shape[0], 3)) @ rng.standard_normal(
        (3, shape[1])
    ) + 0.1 * rng.standard_normal(shape)
    exact = np.linalg.svd((rows - rows.mean(axis=0)) / rows.std(axis=0), full_matrices=False).U[:, :3]
    found = reduced((rows + 1000) * 10 ** rng.uniform(-6, 6, shape[1]), 3)
    np.testing.assert_allclose(np.abs(found.T @ exact) / np.sqrt(shape[0]), np.eye(3), atol=1e-4)


def test_constant_and_repeated_columns_add_nothing():
    column = np.random.default_rng(1).standard_normal(1000)
    found = reduced(np.column_stack([np.full(1000, 0.1), column, np.zeros(1000), 3 * column + 1]), 4)
    np.testing.assert_allclose(np.abs(found), np.abs(column - column.mean())[:, None] / column.std())


def test_identical_rows_have_one_component_of_zeros():
    assert reduced(np.full((7, 3), 0.1), 2).tolist() == [[0]] * 7
