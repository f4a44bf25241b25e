"""Weighs every paper of the library: is it about this topic?"""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from rag.explore.concepts import LANGUAGE_MODEL, concepts_of
from rag.library import Library
from rag.library.vectors import Embedding
from rag.paper import Filters
from rag.retrieval.terms import stems

Numbers = NDArray[np.float64]

SIGNS = ("covered", "weakest", "in_title", "phrase", "phrase_in_title", "nearness", "company")


@dataclass(frozen=True)
class Rule:
    """A logistic model over SIGNS, and the chance from which a paper counts."""

    weights: tuple[float, ...]
    bias: float
    about_from: float

    def margins(self, signs: Numbers) -> Numbers:
        """Zero or more for a paper that counts."""
        needed = math.log(self.about_from / (1 - self.about_from))
        return np.asarray(np.einsum("ij,j", signs, np.array(self.weights)) + self.bias - needed)


# All fitted on the ICLR training topics by `python -m evals.topics DATA --fit`.
RULES = {
    "phrase": Rule((1.68, 1.35, 0.53, 2.14, 0.43, 5.32, 1.8), -8.02, 0.16),
    "any order": Rule((1.05, 3.87, 0.98, 0.0, 0.0, 3.98, 2.02), -7.8, 0.24),
    "meaning": Rule((2.98, 0.0, 4.94, 0.0, 0.0, 3.56, 6.05), -8.77, 0.1),
    "no vector": Rule((2.16, 2.35, 1.37, 1.3, 0.27, 0.0, 0.0), -6.76, 0.18),
}

# Set by hand.
_DESCRIPTION_FROM = 3
_MOST_WORDS = 0.6
_SET_PHRASE_FROM = 0.4

_SEEDS = 10
_SEED_CANDIDATES = 40
_MOST_KEYWORD_LISTS = 3000
_BM25_CEILING = 2.2  # FTS5's k1 + 1: what a term's frequency can give at most.
_IN_LLMS = re.compile(r"LLM (.+)|(.+) (?:for|in|of) (?:LLMs|(?:large )?language models)", re.I)
_EITHER = re.compile(r" or |\s?/\s?(?=\w{3})")


@dataclass(frozen=True)
class Weighed:
    ids: list[str]
    signs: Numbers
    """A row for each paper, a column for each of SIGNS."""
    rules: dict[str, NDArray[np.bool_]]
    """The rules that suit the topic, each with the papers that it may count."""


def papers_about(topic: str, library: Library, filters: Filters) -> list[str]:
    """Ids, the surest first. "A or B" is two topics."""
    best: dict[str, float] = {}
    for part in _EITHER.split(topic)[:4]:
        for id_, margin in _margins(part, library, filters).items():
            best[id_] = max(margin, best.get(id_, 0.0))
        # A paper on LLM safety is one on safety, in the setting of LLMs. Few titles say both.
        if (setting := _IN_LLMS.fullmatch(part)) and (core := setting[1] or setting[2]):
            llms = dict(library.keyword_search(LANGUAGE_MODEL, None, filters))
            best = {id_: 0.0 for id_ in _margins(core, library, filters) if id_ in llms} | best
    return sorted(best, key=lambda id_: -best[id_])


def titled(signs: Numbers) -> NDArray[np.bool_]:
    return signs[:, SIGNS.index("phrase_in_title")] > 0


def _margins(topic: str, library: Library, filters: Filters) -> dict[str, float]:
    found = weigh(topic, library, filters)
    signs = found.signs
    verdicts = [np.where(may, RULES[n].margins(signs), -9.0) for n, may in found.rules.items()]
    margins = np.max(verdicts, axis=0)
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
    suited = {"phrase": np.ones(len(ids), dtype=bool)}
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
        # Papers seldom repeat "unlearning for LLMs" as it stands, and a description never.
        having_all, having_phrase = (signs[:, 1] > 0).sum(), (signs[:, 3] > 0).sum()
        if len(concepts) > 1 and having_phrase <= _SET_PHRASE_FROM * having_all:
            suited["any order"] = suited["phrase"]
            if len(concepts) >= _DESCRIPTION_FROM:
                # Meaning may make up for a missing word, but not for the one that tells most.
                suited["meaning"] = (dwelling[rarity.argmax()] > 0) & (signs[:, 0] >= _MOST_WORDS)
    if library.pending() < len(ids):
        wordy = np.argsort(-signs.sum(axis=1), kind="stable")[:_SEED_CANDIDATES]
        seeds = [ids[at] for at in wordy if signs[at, 1] > 0]
        if "meaning" in suited:
            query = library.embedder.embed_query(topic)
            seeds += [id_ for id_, _ in library.dense_search(query, _SEEDS, exact=True)]
        for id_, nearness, company in _nearness(topic, seeds, library, filters):
            if id_ in places:
                signs[places[id_], -2:], embedded[places[id_]] = (nearness, company), True
    rules = {name: may & embedded for name, may in suited.items()} | {"no vector": ~embedded}
    rows = [places[id_] for id_ in library.ids(filters) if id_ in places]
    return Weighed([ids[at] for at in rows], signs[rows], {n: m[rows] for n, m in rules.items()})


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


def _unrelated_cosine(embedder: Embedding) -> float:
    """Some embedders put unrelated texts at 0, and some at 0.7."""
    text = embedder.embed_documents(["We measure how fast glaciers retreat in dry summers."])[0]
    return min(max(float(text @ embedder.embed_query("baroque violin music")), 0.0), 0.9)
