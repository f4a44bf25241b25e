"""Which models each preset uses. docs/retrieval.md has the ablation behind the choice."""

from dataclasses import dataclass

from rag.settings import Settings


@dataclass(frozen=True)
class Preset:
    embedder: str


_PRESETS = {
    "default": Preset("sentence-transformers/all-MiniLM-L6-v2"),
    "fast": Preset("sentence-transformers/all-MiniLM-L6-v2"),
    "multilingual": Preset("sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"),
}


def preset_of(settings: Settings) -> Preset:
    return _PRESETS[settings.preset]
