"""A map of the library: labelled topics, and a sample of papers placed among them."""

import math
import threading
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import TypeVar

import numpy as np
from pydantic import TypeAdapter, ValidationError

from rag.explore.clusters import WordSpace, centres, cluster, nearest, one_thread, unit
from rag.explore.labels import label_groups
from rag.explore.layout import lay_out
from rag.library import Library
from rag.library.vectors import Vectors
from rag.paper import Paper

T = TypeVar("T")

CACHE_FILE = "topics.json"
MOST_POINTS = 2000
_VERSION = 1
_MOST_FITTED = 5000
_MOST_TOPICS = 24
_LABELLED_FROM = 150
_BLOCK = 2000

_drawing = threading.Lock()


@dataclass(frozen=True)
class Topic:
    label: str
    paper_ids: tuple[str, ...]
    """Every paper of the topic, the most typical first."""
    x: float
    y: float


@dataclass(frozen=True)
class Point:
    paper_id: str
    title: str
    x: float
    y: float
    topic: int


@dataclass(frozen=True)
class TopicMap:
    """Each paper is in one topic. The largest topic comes first."""

    topics: tuple[Topic, ...] = ()
    points: tuple[Point, ...] = ()


_STORED = TypeAdapter(tuple[str, TopicMap])


def topic_map(library: Library) -> TopicMap:
    """Drawn once for each state of the library, and kept in its folder."""
    path = library.folder / CACHE_FILE
    with _drawing:
        pending = library.pending()
        by_words = 2 * pending > len(library)
        space = "words" if by_words else f"{library.embedder.name} {pending > 0}"
        key = f"{_VERSION} {library.generation} {len(library)} {space}"
        with suppress(OSError, ValidationError):
            stored_key, stored = _STORED.validate_json(path.read_bytes())
            if stored_key == key:
                return stored
        with one_thread():
            drawn = _draw(library, by_words=by_words)
        # A half-written file fails to parse and is drawn again, as is one that cannot be written.
        with suppress(OSError):
            path.write_bytes(_STORED.dump_json((key, drawn)))
        return drawn


def _draw(library: Library, *, by_words: bool) -> TopicMap:
    ids = library.ids()
    embedded = [] if by_words else [id_ for block, _ in library.paper_vectors() for id_ in block]
    papers = library.get_many(_spread(embedded or ids, _MOST_FITTED))
    chunks = library.vectors(paper.id for paper in papers) if embedded else {}
    papers = [paper for paper in papers if paper.id in chunks] if chunks else papers
    if not papers:
        return TopicMap()
    words = WordSpace(papers) if len(embedded) < len(ids) else None
    if words and not chunks:
        vectors = words.vectors(papers)
    else:
        vectors = unit(np.array([chunks[paper.id].mean(axis=0) for paper in papers]))
    groups = cluster(vectors, min(round(math.sqrt(len(ids) / 1.5)), _MOST_TOPICS))
    members = _Members()
    members.add([paper.id for paper in papers], vectors, centres(vectors, groups), groups.tolist())
    for block, rows in library.paper_vectors() if chunks else ():
        members.add(block, rows, centres(vectors, groups))
    if words:
        middles = centres(words.vectors(papers), groups)
        rest = [id_ for id_ in ids if id_ not in members.found]
        for at in range(0, len(rest), _BLOCK):
            if some := library.get_many(rest[at : at + _BLOCK]):
                members.add([paper.id for paper in some], words.vectors(some), middles)
    return _mapped(papers, vectors, groups.tolist(), members)


class _Members:
    """Each paper's group, and how near it is to the group's middle."""

    def __init__(self) -> None:
        self.found: dict[str, tuple[int, float]] = {}

    def add(
        self, ids: list[str], vectors: Vectors, middles: Vectors, groups: list[int] | None = None
    ) -> None:
        groups = groups or nearest(vectors, middles).tolist()
        nearness = (vectors * middles[groups]).sum(axis=1).tolist()
        for id_, group, near in zip(ids, groups, nearness, strict=True):
            self.found.setdefault(id_, (group, near))

    def of(self, group: int) -> tuple[str, ...]:
        ids = (id_ for id_, (own, _) in self.found.items() if own == group)
        return tuple(sorted(ids, key=lambda id_: -self.found[id_][1]))


def _mapped(
    papers: list[Paper], vectors: Vectors, groups: list[int], members: _Members
) -> TopicMap:
    numbers = range(max(groups) + 1)
    grouped = [[p for p, own in zip(papers, groups, strict=True) if own == at] for at in numbers]
    labels = label_groups([_spread(group, _LABELLED_FROM) for group in grouped])
    middles, places = (found.round(4).tolist() for found in lay_out(vectors, np.array(groups)))
    topics = [Topic(labels[at], members.of(at), *middles[at]) for at in numbers]
    order = sorted(numbers, key=lambda at: -len(topics[at].paper_ids))
    points = (
        Point(
            papers[at].id, papers[at].title, places[at][0], places[at][1], order.index(groups[at])
        )
        for at in _spread(range(len(papers)), MOST_POINTS)
    )
    return TopicMap(tuple(topics[at] for at in order), tuple(points))


def _spread(items: Sequence[T], most: int) -> list[T]:
    """At most so many, evenly from the whole."""
    count = min(len(items), most)
    return [items[at * len(items) // count] for at in range(count)]
