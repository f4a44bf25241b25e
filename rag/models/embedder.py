"""Texts to unit vectors, with any sentence-transformers model."""

import functools
import hashlib
import re
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from rag.models.encoder import Array, Encoder, load_encoder
from rag.models.hub import model_folder, weights_digest
from rag.models.presets import preset_of
from rag.progress import Progress, silent
from rag.settings import Settings

# These families need prefixes, and their own files do not say so.
_PREFIXES = {
    r"\be5-(small|base|large)": ("query: ", "passage: "),
    r"\bbge-\w+-en": ("Represent this sentence for searching relevant passages: ", ""),
}
_SPECIAL_TOKENS = 2


class Embedder:
    def __init__(self, encoder: Encoder) -> None:
        self.name = encoder.name
        self._encoder = encoder

    def load(self, progress: Progress = silent) -> None:
        self._encoder.load(progress)

    @functools.cached_property
    def fingerprint(self) -> str:
        """Equal for two embedders only if their vectors can be mixed."""
        folder = model_folder(self.name)
        digest = hashlib.sha256(f"{weights_digest(folder)}{family_prefixes(self.name)}".encode())
        for settings in ("1_Pooling/config.json", "config_sentence_transformers.json"):
            if (folder / settings).exists():
                digest.update((folder / settings).read_bytes())
        return f"{Path(self.name).name}@{digest.hexdigest()[:16]}"

    @functools.cached_property
    def window(self) -> int:
        """How many tokens of a document's own text fit."""
        return self._encoder.window - _SPECIAL_TOKENS - self.count_tokens([self._prefixes[1]])[0]

    def count_tokens(self, texts: Sequence[str]) -> list[int]:
        return self._encoder.count_tokens(texts)

    def embed_documents(self, texts: Sequence[str]) -> Array:
        return np.array(self._encoder([self._prefixes[1] + text for text in texts]), np.float32)

    def embed_query(self, text: str) -> Array:
        return self._encoder([self._prefixes[0] + text])[0]

    @functools.cached_property
    def _prefixes(self) -> tuple[str, str]:
        prompts = self._encoder.load().facts["prompts"]
        query, document = family_prefixes(self.name)
        own_document = prompts.get("document") or prompts.get("passage")
        return prompts.get("query") or query, own_document or document


def family_prefixes(name: str) -> tuple[str, str]:
    """What goes before a query, and before a document."""
    found = (pair for family, pair in _PREFIXES.items() if re.search(family, name.lower()))
    return next(found, ("", ""))


def load_embedder(settings: Settings) -> Embedder:
    name = settings.embedder or preset_of(settings).embedder
    return _shared_embedder(load_encoder("embedding", name, settings))


_shared_embedder = functools.cache(Embedder)
