"""Groups papers by their vectors, or by their words while they have no vectors."""

from collections.abc import Sequence
from contextlib import AbstractContextManager
from typing import Any

import numpy as np
from numpy.typing import NDArray

from rag.library.vectors import Vectors
from rag.paper import Paper

_WORD_DIMENSIONS = 64
_READ_CHARACTERS = 500


def unit(rows: Any) -> Vectors:
    lengths = np.linalg.norm(rows, axis=-1, keepdims=True).clip(1e-9)
    return np.asarray(rows / lengths, dtype=np.float32)


def one_thread() -> AbstractContextManager[object]:
    """The jobs are small, and threads that wait for each other stall on a busy machine."""
    import sklearn.cluster  # noqa: F401  (only libraries that are loaded can be limited)
    from threadpoolctl import threadpool_limits

    limited: AbstractContextManager[object] = threadpool_limits(1)
    return limited


class WordSpace:
    """TF-IDF, reduced to a few dimensions. It stands in for the embedder."""

    def __init__(self, papers: Sequence[Paper]) -> None:
        from sklearn.decomposition import TruncatedSVD
        from sklearn.feature_extraction.text import TfidfVectorizer

        self._words = TfidfVectorizer(stop_words="english", sublinear_tf=True, max_features=20_000)
        # Two words of padding keep the vocabulary from being empty.
        counts = self._words.fit_transform([*map(_text, papers), "padding words"])
        dimensions = min(_WORD_DIMENSIONS, *counts.shape)
        self._axes = TruncatedSVD(dimensions, random_state=0).fit(counts).components_.T

    def vectors(self, papers: Sequence[Paper]) -> Vectors:
        return unit(self._words.transform(map(_text, papers)) @ self._axes)


def _text(paper: Paper) -> str:
    return " ".join([paper.title, paper.title, *paper.keywords, paper.abstract[:_READ_CHARACTERS]])


def cluster(vectors: Vectors, groups: int) -> NDArray[np.intp]:
    """Each row's group. There may be fewer groups than asked for; number 0 is the largest."""
    groups = min(groups, len(np.unique(vectors.round(3), axis=0)))
    if groups < 2:
        return np.zeros(len(vectors), dtype=np.intp)
    from sklearn.cluster import KMeans

    tries = 10 if len(vectors) < 300 else 2
    with one_thread():
        found = KMeans(groups, n_init=tries, random_state=0).fit_predict(vectors)
    by_size = np.argsort(-np.bincount(found), kind="stable")
    return np.asarray(np.argsort(by_size)[found], dtype=np.intp)


def centres(vectors: Vectors, groups: NDArray[np.intp]) -> Vectors:
    return np.array([vectors[groups == at].mean(axis=0) for at in range(groups.max() + 1)])


def nearest(vectors: Vectors, centres: Vectors) -> NDArray[np.intp]:
    return np.asarray(np.argmax(vectors @ centres.T - (centres**2).sum(axis=1) / 2, axis=1))
