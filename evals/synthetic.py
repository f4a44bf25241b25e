"""Synthetic papers and vectors, for measuring the store apart from any model."""

import random
import time
import zlib
from collections.abc import Iterator, Sequence

import numpy as np

from rag.library.vectors import Vectors
from rag.paper import Paper

_SYLLABLES = [consonant + vowel for consonant in "bdfgklmnprtvz" for vowel in "aeiou"]
_VOCABULARY = 50_000
_TOPICS = 500
_TOPIC_WORDS = 40
_SENTENCES, _SENTENCE_WORDS = 8, 22
_BUCKETS = 1 << 14
_COMMON_LETTERS = 4


class WordHashEmbedder:
    """No model: a text's vector is the sum of a fixed random vector for each uncommon word."""

    def __init__(self, dimensions: int = 384, *, seed: int = 0, window: int = 510) -> None:
        self.name = f"synthetic-{dimensions}-{seed}"
        self.fingerprint = self.name
        self.window = window
        self.embedded = 0
        self.seconds = 0.0
        self._table = np.random.default_rng(seed).standard_normal((_BUCKETS, dimensions), "f4")

    def count_tokens(self, texts: Sequence[str]) -> list[int]:
        return [len(text.split()) for text in texts]

    def embed_documents(self, texts: Sequence[str]) -> Vectors:
        start = time.perf_counter()
        vectors = np.stack([self.embed_query(text) for text in texts])
        self.embedded += len(texts)
        self.seconds += time.perf_counter() - start
        return vectors

    def embed_query(self, text: str) -> Vectors:
        words = text.lower().replace(".", " ").encode().split()
        words = [word for word in words if len(word) > _COMMON_LETTERS] or words or [b""]
        total = self._table[[zlib.crc32(word) % _BUCKETS for word in words]].sum(axis=0)
        return np.asarray(total / np.linalg.norm(total), np.float32)


def synthetic_papers(count: int, *, seed: int = 0) -> Iterator[Paper]:
    """Abstract-sized text in made-up words: Zipf's law, with a fifth from the paper's topic."""
    words = np.array([_word(rank) for rank in range(_VOCABULARY)], object)
    shares = np.cumsum(1 / np.arange(1, _VOCABULARY + 1))
    topics = np.random.default_rng(0).integers(5000, _VOCABULARY, (_TOPICS, _TOPIC_WORDS))
    generator, choose = np.random.default_rng(seed), random.Random(seed)
    shape = (_SENTENCES + 1, _SENTENCE_WORDS)
    for number in range(count):
        topic = choose.randrange(_TOPICS)
        general = np.searchsorted(shares, generator.random(shape) * shares[-1])
        topical = topics[topic][generator.integers(_TOPIC_WORDS, size=shape)]
        title, *sentences = words[np.where(generator.random(shape) < 0.2, topical, general)]
        abstract = " ".join(" ".join(sentence).capitalize() + "." for sentence in sentences)
        yield Paper(
            id=f"synthetic-{seed}-{number}",
            title=f"{_word(number + 5000).upper()}: {' '.join(title[:8])}",
            abstract=abstract,
            original=abstract,
            authors=tuple(f"Author {choose.randrange(count)}" for _ in range(3)),
            year=choose.randrange(2006, 2026),
            venue=f"Venue {choose.randrange(50)}",
            area=f"Area {topic % 12}",
            source=f"synthetic:{seed}",
        )


def _word(rank: int) -> str:
    rest, last = divmod(rank, len(_SYLLABLES))
    return (_word(rest - 1) if rest else "") + _SYLLABLES[last]
