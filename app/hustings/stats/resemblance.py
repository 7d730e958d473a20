"""Which texts are worded alike, in any script: the cosine of their runs of three letters.

Each run counts by how rare it is among the texts (inverse document frequency), so that an opening that many
share, such as "The city should", makes no two of them alike.
"""

import re
import unicodedata
from collections.abc import Iterator, Sequence

import numpy as np
from scipy import sparse

ALIKE = 0.4
"""The least similarity that is reported."""

_AT_ONCE = 100  # texts that are compared with all the others in one product


def _runs(text: str) -> set[str]:
    """Case, accents and punctuation make no difference."""
    letters = re.sub(r"[\u0300-\u036f]", "", unicodedata.normalize("NFKD", text).casefold())
    words = "".join(each if unicodedata.category(each)[0] in "LMNS" else " " for each in letters).split()
    spaced = f" {' '.join(words)} "
    return {spaced[start : start + 3] for start in range(len(spaced) - 2)}


def _unit_vectors(texts: Sequence[str]) -> sparse.csr_array:
    numbers: dict[str, int] = {}
    runs = [np.array([numbers.setdefault(run, len(numbers)) for run in _runs(text)], int) for text in texts]
    columns, owners = np.concatenate(runs), np.repeat(np.arange(len(texts)), list(map(len, runs)))
    weights = 1 + np.log((1 + len(texts)) / (1 + np.bincount(columns)))[columns]
    weights /= np.sqrt(np.bincount(owners, weights**2))[owners]
    return sparse.csr_array((weights, (owners, columns)), shape=(len(texts), len(numbers) + 1))


def nearest(texts: Sequence[str], places: Sequence[int], most: int = 3) -> Iterator[list[tuple[int, float]]]:
    """For the text at each of the `places`: the others that are alike, each by its place and similarity."""
    vectors = _unit_vectors(texts)
    for start in range(0, len(places), _AT_ONCE):
        some = list(places[start : start + _AT_ONCE])
        for own, similarities in zip(some, (vectors[some] @ vectors.T).toarray(), strict=True):
            similarities[own] = 0
            alike = np.flatnonzero(similarities >= ALIKE)
            best = alike[np.argsort(-similarities[alike], kind="stable")[:most]]
            yield [(int(each), float(similarities[each])) for each in best]
