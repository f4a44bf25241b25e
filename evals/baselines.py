"""What citewell is measured against, over the same papers."""

import hashlib
from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING

from evals import tutorial
from rag.answer import Answer
from rag.progress import Progress, silent

if TYPE_CHECKING:
    from rag.engine import Engine

BASELINES = ("bm25", "dense", "tutorial", "tutorial-llm")
DEPTH = 10


@dataclass(frozen=True)
class Baseline:
    rank: Callable[[str], list[str]]
    answer: Callable[[str], Answer] | None = None


def open_baseline(name: str, engine: "Engine", progress: Progress = silent) -> Baseline:
    if name == "bm25":
        return _bm25(engine)
    if name == "dense":
        return _dense(engine)
    return _tutorial(engine, progress, with_llm=name == "tutorial-llm")


def _bm25(engine: "Engine") -> Baseline:
    """bm25s with its defaults, so that the figure can be held against published ones."""
    import bm25s
    import Stemmer

    papers = list(engine.library.papers())
    options = {"stopwords": "en", "stemmer": Stemmer.Stemmer("english"), "show_progress": False}
    index = bm25s.BM25()
    texts = [f"{paper.title} {paper.abstract}" for paper in papers]
    index.index(bm25s.tokenize(texts, **options), show_progress=False)

    def rank(query: str) -> list[str]:
        terms = bm25s.tokenize(query, return_ids=False, **options)[0]
        if not terms:
            return []
        scores = index.get_scores(terms)
        return [papers[i].id for i in (-scores).argsort(kind="stable")[:DEPTH] if scores[i] > 0]

    return Baseline(rank)


def _dense(engine: "Engine") -> Baseline:
    library = engine.library

    def rank(query: str) -> list[str]:
        vector = library.embedder.embed_query(query)
        return [paper for paper, _ in library.dense_search(vector, DEPTH)]

    return Baseline(rank)


def _tutorial(engine: "Engine", progress: Progress, *, with_llm: bool) -> Baseline:
    papers = {paper.id: paper for paper in engine.library.papers()}
    texts = {key: f"{p.title}\n{p.original or p.abstract}" for key, p in papers.items()}
    digest = hashlib.sha256(repr(sorted(texts.items())).encode()).hexdigest()[:12]
    index = tutorial.Index(engine.settings.cache / "benchmarks" / f"tutorial-{digest}")
    index.fill(texts, progress)
    if not with_llm:
        return Baseline(lambda query: index.rank(query, DEPTH))
    writer = tutorial.Writer(tutorial.llm_name(engine.settings.llm))
    return Baseline(
        lambda query: index.rank(query, DEPTH),
        lambda query: tutorial.scorable_answer(query, index, writer, papers),
    )
