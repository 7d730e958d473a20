"""Sharing questions between candidates so that a winner is certified soonest."""

import numpy as np

from hustings.stats.arrays import Bools, Floats

_FLOOR = 0.02  # of the readings go to all candidates alike, so that each one's chance stays positive


def focus_shares(advantage: Floats, leader: int, margin: float, is_reference: Bools) -> Floats:
    """[N] each candidate's share of the questions, given the most by which it can still beat the leader.

    A rival is wanted by how far it keeps the winner from being decided. The leader is in every such
    comparison, so it gets about the root of their squares. Any positive shares would be unbiased, and in
    simulation the exact power and factor matter little.
    """
    excess = np.maximum(advantage - margin, 0)
    if not excess.any():  # decided: go on narrowing the nearest rivals
        excess = np.maximum(advantage - np.median(advantage), 0) + 1e-9
    wanted = (excess / excess.max()) ** 1.25
    wanted[leader] = 0
    wanted[leader] = 0.75 * max(float(np.linalg.norm(wanted)), 1e-9)
    wanted = wanted / wanted.sum() + _FLOOR / len(wanted)
    # A question between two reference candidates chosen alike is a reading for both, at half the price.
    # It pays to ask those for as long as half of the candidates want them.
    common = np.median(wanted[is_reference])
    return np.asarray(np.where(is_reference, common / 2 + np.maximum(wanted - common, 0), wanted))
