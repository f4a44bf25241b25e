"""Compares a query with a few documents word by word (late interaction)."""

import functools
import threading
from collections import OrderedDict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from rag.models.embedder import family_prefixes
from rag.models.encoder import Array, Encoder, load_encoder
from rag.models.presets import preset_of
from rag.settings import Settings

_REMEMBERED_DOCUMENTS = 128


@dataclass(frozen=True)
class Match:
    whole: float
    """The cosine between the two texts."""
    words: float
    """The weighted mean, over the query's tokens, of the cosine to the nearest token."""


class Rescorer:
    def __init__(self, encoder: Encoder) -> None:
        self.encoder = encoder
        self._query_prefix, self._document_prefix = family_prefixes(encoder.name)
        self._recent: OrderedDict[str, Array] = OrderedDict()
        self._lock = threading.Lock()

    def match(
        self, query: str, documents: Sequence[str], weights: Mapping[tuple[int, int], float]
    ) -> list[Match]:
        """`weights` says how much each span of the query counts; the rest counts for nothing."""
        encoding = self.encoder.encode(self._query_prefix + query)
        asked, *read = self._token_vectors(encoding, documents)
        shares = np.full(len(asked), 1e-6)
        middles = np.array(encoding.offsets).mean(axis=1) - len(self._query_prefix)
        for (start, end), weight in weights.items():
            inside = (middles >= start) & (middles < end)
            shares[inside] = weight / max(inside.sum(), 1) ** 0.5
        matches, directions = [], _unit(asked)
        for tokens in read:
            # Not a matrix product: BLAS would wake threads that then spin beside the models.
            lengths = np.sqrt(np.einsum("td,td->t", tokens, tokens))
            nearest = (np.einsum("qd,td->qt", directions, tokens) / lengths).max(axis=1)
            whole = _unit(asked.mean(axis=0)) @ _unit(tokens.mean(axis=0))
            matches.append(Match(float(whole), float(np.average(nearest, weights=shares))))
        return matches

    def _token_vectors(self, query: Any, documents: Sequence[str]) -> list[Array]:
        """The query's, then each document's. In one batch, the query fills an idle core."""
        with self._lock:
            found = {text: self._recent[text] for text in documents if text in self._recent}
        new = [text for text in documents if text not in found]
        encodings = [self.encoder.encode(self._document_prefix + text) for text in new]
        asked, *vectors = self.encoder.run([query, *encodings])
        found.update(zip(new, vectors, strict=True))
        with self._lock:
            for text, tokens in found.items():
                self._recent[text] = tokens
                self._recent.move_to_end(text)
            while len(self._recent) > _REMEMBERED_DOCUMENTS:
                self._recent.popitem(last=False)
        return [asked, *(found[text] for text in documents)]


def _unit(vectors: Array) -> Array:
    return np.asarray(vectors / np.linalg.norm(vectors, axis=-1, keepdims=True))


def load_rescorer(settings: Settings) -> Rescorer | None:
    name = preset_of(settings).rescorer
    return _shared_rescorer(load_encoder("tokens", name, settings)) if name else None


_shared_rescorer = functools.cache(Rescorer)
