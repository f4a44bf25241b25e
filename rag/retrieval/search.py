"""Ranks papers: BM25 and Chroma fused by score, then the best few read again word by word."""

import math
from dataclasses import dataclass, replace
from typing import Any, Literal

import numpy as np

from rag.library import Library
from rag.models.encoder import Array
from rag.models.rescorer import Rescorer
from rag.paper import Filters, Paper
from rag.retrieval.language import gloss, is_english
from rag.retrieval.terms import term_weights
from rag.retrieval.understand import Query
from rag.retrieval.wording import keywords
from rag.text.names import WORD

Mode = Literal["hybrid", "dense", "keyword"]

POOL = 60
_MOST_RESCORED = 20
# What the rescorer reads in about a second on two cores: 10 long abstracts, or 14 short ones.
_RESCORED_CHARACTERS = 15_000
_LONGEST_READ = 2600
_KEYWORD_DEPTH = 300
_FEEDBACK_PAPERS = 3
_ANY_WORD = 0.3
_NAME_BONUS = 1.5
_NAMED = 100.0


@dataclass(frozen=True)
class Weights:
    """A score is a log-odds of being the right paper, up to a constant of the query."""

    keyword: float
    best_chunk: float
    mean_chunk: float
    feedback: float
    whole: float = 0.0
    words: float = 0.0


# Fitted on the ICLR training questions and SciFact's training claims. Those are indifferent to
# `whole`, which is there for broad questions such as LitSearch's.
FUSION = Weights(keyword=0.70, best_chunk=6.8, mean_chunk=5.4, feedback=3.0)
RESCORING = Weights(
    keyword=0.2, best_chunk=2.5, mean_chunk=2.7, feedback=2.0, whole=25.0, words=90.0
)


@dataclass(frozen=True)
class Hit:
    paper: Paper
    score: float
    similarity: float | None = None
    """The cosine of its best chunk, which means the same for every query."""


@dataclass(frozen=True)
class SearchResult:
    hits: tuple[Hit, ...]
    notices: tuple[str, ...] = ()

    @property
    def papers(self) -> tuple[Paper, ...]:
        return tuple(hit.paper for hit in self.hits)

    def to_json(self) -> dict[str, Any]:
        papers = [paper.to_json() for paper in self.papers]
        return {"papers": papers, "notices": list(self.notices)}


def rank(
    query: Query, library: Library, rescorer: Rescorer | None, k: int, mode: Mode
) -> list[Hit]:
    """The k best papers. In hybrid mode those that the question names come first."""
    if not keywords(query.subject) and not query.targets and query.filters:
        return [Hit(paper, 0.0) for paper in library.papers(query.filters, limit=k)]
    if mode == "keyword":
        return _hits(dict(library.keyword_search(_terms(query), k, query.filters)), library)
    if mode == "dense":
        vector = library.embedder.embed_query(query.subject)
        return _hits(dict(library.dense_search(vector, k, query.filters)), library)
    named = _named(query, library)
    if named and k <= len(named) and all(len(ids) == 1 for ids in named):
        return _hits({ids[0]: _NAMED for ids in named[:k]}, library)
    ids, signals = _candidates(query, named, library, max(POOL, k))
    if not ids:
        return []
    maybe = {id_ for m in query.others if m.role in ("paper", "maybe") for id_ in m.paper_ids}
    pinned = {id_ for group in named for id_ in group}
    bonus = np.array([_NAMED * (id_ in pinned) + _NAME_BONUS * (id_ in maybe) for id_ in ids])
    scores = _weighted(signals, FUSION) + bonus
    texts = _texts_to_rescore(scores, ids, library)
    best = list(texts)
    # A named paper is found already; the rest of its list is not worth a second of waiting.
    if rescorer and not named and len(best) > 1 and _all_english(query, list(texts.values())):
        weights = _word_weights(query.subject, library)
        matches = rescorer.match(query.subject, list(texts.values()), weights)
        again = _weighted(signals[best], RESCORING) + bonus[best]
        again += [RESCORING.whole * m.whole + RESCORING.words * m.words for m in matches]
        scores[best] = again - again.min() + scores[best].min() + 1e-6
    order = _each_name_first(np.argsort(-scores, kind="stable").tolist(), ids, named)[:k]
    similarity = dict(zip(ids, signals[:, 1].tolist(), strict=True))
    hits = _hits({ids[at]: float(scores[at]) for at in order}, library)
    has_vector = library.vectors([hit.paper.id for hit in hits]).keys()
    return [
        replace(hit, similarity=similarity[hit.paper.id]) if hit.paper.id in has_vector else hit
        for hit in hits
    ]


def _hits(scores: dict[str, float], library: Library) -> list[Hit]:
    return [Hit(paper, scores[paper.id]) for paper in library.get_many(list(scores))]


def _terms(query: Query) -> list[str]:
    """The question's words, its names as the papers spell them, and English for Chinese terms."""
    names = [m.text for m in (*query.targets, *query.others) if m.text and " " not in m.text]
    translated = "" if query.english else gloss(query.subject)
    return keywords(" ".join([query.subject, *names, translated]))


def _named(query: Query, library: Library) -> list[list[str]]:
    """The ids under each name that the filters allow."""
    groups = [list(target.paper_ids) for target in query.targets]
    allowed = _allowed([id_ for group in groups for id_ in group], query.filters, library)
    return [kept for group in groups if (kept := [id_ for id_ in group if id_ in allowed])]


def _allowed(ids: list[str], filters: Filters, library: Library) -> set[str]:
    if not filters or not ids:
        return set(ids)
    chosen = set(ids) if filters.paper_ids is None else set(ids) & set(filters.paper_ids)
    return set(library.ids(replace(filters, paper_ids=tuple(chosen))))


def _candidates(
    query: Query, named: list[list[str]], library: Library, pool: int
) -> tuple[list[str], Array]:
    """Ids, and a row for each: BM25, best chunk, mean chunk, and nearness to the best papers."""
    terms = _terms(query)
    depth = max(_KEYWORD_DEPTH, pool)
    keyword = dict(library.keyword_search(terms, depth, query.filters))
    vector = library.embedder.embed_query(query.subject)
    dense = [id_ for id_, _ in library.dense_search(vector, pool, query.filters, hurried=True)]
    clues = [id_ for m in query.others if m.role in ("paper", "maybe") for id_ in m.paper_ids]
    pinned = [id_ for group in named for id_ in group]
    clued = sorted(_allowed(clues, query.filters, library))
    ids = list(dict.fromkeys([*pinned, *list(keyword)[:pool], *dense, *clued]))
    signals = np.zeros((len(ids), 4), dtype=np.float32)
    # Past the depth that was searched, a score is unknown but lower than the last one seen.
    unseen = 0.8 * min(keyword.values()) if len(keyword) == depth else 0.0
    signals[:, 0] = [keyword.get(id_, unseen) / math.sqrt(len(terms) or 1) for id_ in ids]
    chunks = library.vectors(ids)
    if chunks:
        embedded = np.array([id_ in chunks for id_ in ids])
        stored = [chunks[id_].astype(np.float32) for id_ in ids if id_ in chunks]
        means = np.array([_unit(vectors.mean(axis=0)) for vectors in stored])
        near = means @ vector
        feedback = means @ _unit(means[np.argsort(-near)[:_FEEDBACK_PAPERS]].mean(axis=0))
        best_chunk = [(vectors @ vector).max() for vectors in stored]
        signals[embedded, 1:] = np.column_stack([best_chunk, near, feedback])
        # A paper whose vector is still to come must not lose to those that came first.
        signals[~embedded, 1:] = np.quantile(signals[embedded, 1:], 0.9, axis=0)
    return ids, signals


def _unit(vector: Array) -> Array:
    return np.asarray(vector / max(float(np.linalg.norm(vector)), 1e-9))


def _weighted(signals: Array, weights: Weights) -> Any:
    return signals @ [weights.keyword, weights.best_chunk, weights.mean_chunk, weights.feedback]


def _texts_to_rescore(scores: Any, ids: list[str], library: Library) -> dict[int, str]:
    """The best candidates by their place in `ids`, as many as there is time to read."""
    places = {ids[at]: int(at) for at in np.argsort(-scores, kind="stable")[:_MOST_RESCORED]}
    texts, room = {}, _RESCORED_CHARACTERS
    for paper in library.get_many(list(places)):
        text = f"{paper.title}. {paper.abstract}"[:_LONGEST_READ]
        room -= len(text)
        if room < 0:
            break
        texts[places[paper.id]] = text
    return texts


def _all_english(query: Query, texts: list[str]) -> bool:
    foreign = sum(not is_english(text[:300]) for text in texts)
    return query.english and foreign <= len(texts) // 6


def _word_weights(text: str, library: Library) -> dict[tuple[int, int], float]:
    rarity = term_weights(text, library)
    return {
        word.span(): _ANY_WORD + max((rarity.get(k, 0.0) for k in keywords(word[0])), default=0.0)
        for word in WORD.finditer(text)
    }


def _each_name_first(order: list[int], ids: list[str], named: list[list[str]]) -> list[int]:
    """A name that six papers share must not push the question's other name off the list."""
    firsts = [next(at for at in order if ids[at] in group) for group in named]
    return list(dict.fromkeys([*firsts, *order]))


def index_notices(library: Library) -> list[str]:
    """What the reader should know about the state of the indexes."""
    notices = []
    if pending := library.pending():
        notices.append(
            f"{pending:,} of {len(library):,} papers have no vector yet, "
            "so keyword search alone finds them for now."
        )
    return notices + ([library.chroma_problem] if library.chroma_problem else [])
