"""How much each word of a question tells, and how much of that a text holds."""

import functools
import math
import re
from collections.abc import Mapping

from rag.library import Library
from rag.retrieval.wording import CJK, keywords


def term_weights(text: str, library: Library) -> dict[str, float]:
    """Each keyword's rarity, from 0 to 1, on the same scale in a library of any size."""
    words = keywords(text)
    size = max(len(library), 1)
    floor = max(1 / 2000, 0.5 / size) if size > 1 else 0.5
    return {
        word: max(math.log(max(count / size, floor)) / math.log(floor), 0.05)
        for word, count in zip(words, library.document_frequency(words), strict=True)
    }


def covered(weights: Mapping[str, float], text: str) -> float:
    """The share of the weight whose words are in the text."""
    total = sum(weights.values())
    return 1 - sum(missing(weights, text).values()) / total if total else 0.0


def missing(weights: Mapping[str, float], text: str) -> dict[str, float]:
    present = stems(text)
    return {
        word: weight
        for word, weight in weights.items()
        if not (word in text if CJK.match(word) else stems(word) <= present)
    }


def stems(text: str) -> set[str]:
    return {_stem(word) for word in re.findall(r"\d+(?:\.\d+)?|[^\W\d_]+", text.lower())}


@functools.lru_cache(maxsize=50_000)
def _stem(word: str) -> str:
    import Stemmer

    # A stemmer must not be shared between threads, and is cheap to make.
    return str(Stemmer.Stemmer("english", 0).stemWord(re.sub(r"is(?=e|ing|ation)", "iz", word)))
