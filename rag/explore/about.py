"""Weighs every paper of the library: is it about this topic?"""

import functools
import math
import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from rag.explore.concepts import concepts_of
from rag.library import Library
from rag.library.vectors import Embedding
from rag.paper import Filters
from rag.retrieval.terms import stems

Numbers = NDArray[np.float64]

WORD_SIGNS = ("covered", "weakest", "in_title", "phrase", "phrase_in_title")
SIGNS = (*WORD_SIGNS, "nearness", "company")


@dataclass(frozen=True)
class Rule:
    """A logistic model over the first so many SIGNS, and the chance from which a paper counts."""

    weights: tuple[float, ...]
    bias: float
    about_from: float

    def margins(self, signs: Numbers) -> Numbers:
        """Zero or more for a paper that counts."""
        needed = math.log(self.about_from / (1 - self.about_from))
        return signs[:, : len(self.weights)] @ np.array(self.weights) + self.bias - needed


# Both fitted on the ICLR training topics by `python -m evals.topics DATA --fit`.
WITH_VECTORS = Rule((1.68, 1.35, 0.53, 2.14, 0.43, 5.28, 1.87), -8.03, 0.16)
WORDS_ALONE = Rule((2.16, 2.35, 1.37, 1.3, 0.27), -6.76, 0.18)

_SEEDS = 10
_SEED_CANDIDATES = 40
_MOST_KEYWORD_LISTS = 3000
_BM25_CEILING = 2.2  # FTS5's k1 + 1: what a term's frequency can give at most.
_EITHER = re.compile(r" or |\s?/\s?(?=\w{3})")


@dataclass(frozen=True)
class Weighed:
    ids: list[str]
    signs: Numbers
    """A row for each paper, a column for each of SIGNS."""
    embedded: NDArray[np.bool_]


def papers_about(topic: str, library: Library, filters: Filters) -> list[str]:
    """Ids, the surest first. "A or B" is two topics."""
    best: dict[str, float] = {}
    for part in _EITHER.split(topic)[:4]:
        for id_, margin in _margins(part, library, filters).items():
            best[id_] = max(margin, best.get(id_, 0.0))
    return sorted(best, key=lambda id_: -best[id_])


def titled(signs: Numbers) -> NDArray[np.bool_]:
    return signs[:, SIGNS.index("phrase_in_title")] > 0


def _margins(topic: str, library: Library, filters: Filters) -> dict[str, float]:
    found = weigh(topic, library, filters)
    signs = found.signs
    margins = np.where(found.embedded, WITH_VECTORS.margins(signs), WORDS_ALONE.margins(signs))
    # Where the title or the authors' own keywords say so, no estimate is needed.
    sure = titled(signs)
    doubted = np.flatnonzero((signs[:, SIGNS.index("weakest")] > 0) & (margins < 0) & ~sure)
    doubted = doubted[np.argsort(-margins[doubted])][:_MOST_KEYWORD_LISTS]
    wanted = stems(topic)
    papers = library.get_many(found.ids[at] for at in doubted)
    listed = {p.id for p in papers if any(wanted <= stems(word) for word in p.keywords)}
    return {
        id_: max(margin, 0.0)
        for id_, margin, in_title in zip(found.ids, margins.tolist(), sure.tolist(), strict=True)
        if margin >= 0 or in_title or id_ in listed
    }


def weigh(topic: str, library: Library, filters: Filters) -> Weighed:
    """The whole library is weighed, so that a paper's verdict is the same under any filter."""
    ids = library.ids()
    places = {id_: at for at, id_ in enumerate(ids)}
    signs = np.zeros((len(ids), len(SIGNS)))
    embedded = np.zeros(len(ids), dtype=bool)
    if concepts := concepts_of(topic, library):
        dwelling = np.array([_dwelling(concept, library, places) for concept in concepts])
        in_title = np.array([_dwelling(c, library, places, titles_only=True) for c in concepts])
        rarity = np.log((len(ids) + 2) / ((dwelling > 0).sum(axis=1) + 1))
        phrase = concepts[0] if len(concepts) == 1 else (topic,)
        signs[:, 0] = rarity @ (dwelling > 0) / rarity.sum()
        signs[:, 1] = dwelling.min(axis=0)
        signs[:, 2] = rarity @ (in_title > 0) / rarity.sum()
        signs[:, 3] = _dwelling(phrase, library, places)
        signs[:, 4] = _dwelling((topic,), library, places, titles_only=True) > 0
    if library.pending() < len(ids):
        wordy = np.argsort(-signs.sum(axis=1), kind="stable")[:_SEED_CANDIDATES]
        seeds = [ids[at] for at in wordy if signs[at, 1] > 0]
        for id_, nearness, company in _nearness(topic, seeds, library, filters):
            if id_ in places:
                signs[places[id_], -2:], embedded[places[id_]] = (nearness, company), True
    if not filters:
        return Weighed(ids, signs, embedded)
    rows = [places[id_] for id_ in library.ids(filters) if id_ in places]
    return Weighed([ids[at] for at in rows], signs[rows], embedded[rows])


def _dwelling(
    forms: Sequence[str], library: Library, places: dict[str, int], *, titles_only: bool = False
) -> Numbers:
    """How much each paper dwells on any of the forms: 0 if never, near 1 if all the time."""
    dwelling = np.zeros(len(places))
    for form in forms:
        hits = library.keyword_search([form], None, titles_only=titles_only)
        # BM25 without its rarity, which would make one mention of a rare word count for much.
        rarity = max(math.log(max(len(places) - len(hits) + 0.5, 0.5) / (len(hits) + 0.5)), 1e-6)
        for id_, score in hits:
            if (at := places.get(id_)) is not None:
                dwelling[at] = max(dwelling[at], min(score / rarity / _BM25_CEILING, 1.0))
    return dwelling


def _nearness(
    topic: str, candidates: list[str], library: Library, filters: Filters
) -> list[tuple[str, float, float]]:
    """Each paper's cosine with the topic, and its mean cosine with the topic's clearest papers."""
    query = library.embedder.embed_query(topic)
    blocks = library.paper_vectors(Filters(paper_ids=tuple(candidates))) if candidates else ()
    known = {id_: row for ids, rows in blocks for id_, row in zip(ids, rows, strict=True)}
    seeds = sorted(known, key=lambda id_: -float(known[id_] @ query))[:_SEEDS]
    company = np.sum([query, *(known[id_] for id_ in seeds)], axis=0)
    floor = _unrelated_cosine(library.embedder)
    found: list[tuple[str, float, float]] = []
    for ids, rows in library.paper_vectors(filters):
        own = np.array([id_ in seeds for id_ in ids])  # No paper may vouch for itself.
        # Not `@`, whose threads stall while a model has the cores.
        near, summed = (np.einsum("ij,j", rows, vector) for vector in (query, company))
        cosines = np.array([near, (summed - own) / (len(seeds) + 1 - own)])
        found += zip(ids, *((cosines - floor) / (1 - floor)).tolist(), strict=True)
    return found


@functools.lru_cache(maxsize=4)
def _unrelated_cosine(embedder: Embedding) -> float:
    """Some embedders put unrelated texts at 0, and some at 0.7."""
    text = embedder.embed_documents(["We measure how fast glaciers retreat in dry summers."])[0]
    return min(max(float(text @ embedder.embed_query("baroque violin music")), 0.0), 0.9)
