"""Which models each preset uses. docs/retrieval.md has the ablation behind the choice."""

from dataclasses import dataclass

from rag.settings import Settings

SENTENCE_RANKER = "cross-encoder/ms-marco-MiniLM-L6-v2"
SPAN_READER = "deepset/roberta-base-squad2"

_MINILM = "sentence-transformers/all-MiniLM-L6-v2"
_E5 = "intfloat/e5-small-v2"


@dataclass(frozen=True)
class Preset:
    embedder: str
    rescorer: str | None
    """Reads the best candidates of an English question again. Never embeds the library."""
    multilingual: bool = False


_PRESETS = {
    "default": Preset(_MINILM, _E5),
    "fast": Preset(_MINILM, None),
    "multilingual": Preset(
        "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2", _E5, multilingual=True
    ),
}


def preset_of(settings: Settings) -> Preset:
    return _PRESETS[settings.preset]
