"""Places groups of vectors on a plane: a disc for each, related discs side by side."""

import numpy as np
from numpy.typing import NDArray

from rag.explore.clusters import centres, unit
from rag.library.vectors import Vectors

Places = NDArray[np.float64]

_GAP = 1.3
_STEPS = 300


def lay_out(vectors: Vectors, groups: NDArray[np.intp]) -> tuple[Places, Places]:
    """The middle of each group, and the place of each row. No two discs overlap."""
    radii = np.sqrt(np.bincount(groups) / len(groups))
    middles = _apart(_flattened(centres(vectors, groups)), radii)
    places = np.zeros((len(vectors), 2))
    for at, radius in enumerate(radii):
        local = _flattened(vectors[groups == at])
        # Distances go by rank, so that the disc fills evenly and no outlier shrinks it.
        ranks = np.argsort(np.argsort(np.linalg.norm(local, axis=1)))
        reach = radius * np.sqrt((ranks + 0.5) / len(ranks))
        places[groups == at] = middles[at] + unit(local) * reach[:, None]
    return middles, places


def _flattened(vectors: Vectors) -> Places:
    """The first two principal components. A little noise parts rows that are equal."""
    from sklearn.utils.extmath import randomized_svd

    left, spread, _ = randomized_svd(vectors - vectors.mean(axis=0), 2, random_state=0)
    places = np.random.default_rng(0).normal(scale=1e-4, size=(len(vectors), 2))
    places[:, : len(spread)] += left * spread
    return np.asarray(places)


def _apart(places: Places, radii: NDArray[np.float64]) -> Places:
    """Draw the discs towards the middle, ever more weakly, while they push each other away."""
    places = places / np.abs(places).max() * 1.5
    wanted = _GAP * (radii[:, None] + radii[None, :])
    for step in range(_STEPS):
        places = places * (1 - 0.03 * max(0.0, 1 - 1.5 * step / _STEPS))
        between = places[:, None] - places[None, :]
        overlap = (wanted - np.linalg.norm(between, axis=2)).clip(0)
        places = places + (unit(between) * overlap[:, :, None]).sum(axis=1) / 3
    return np.asarray(places)
