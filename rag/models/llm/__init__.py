"""Language models, all behind one setting: in this process, or on a server."""

import functools
from pathlib import Path

from rag.errors import UsageError
from rag.models.llm.base import LanguageModel, LlmError, Message
from rag.models.llm.endpoint import PROVIDERS, find_endpoint
from rag.models.llm.local import LocalModel
from rag.models.llm.server import ServerModel
from rag.settings import Settings

__all__ = ["DEFAULT_LOCAL", "LanguageModel", "LlmError", "Message", "open_llm"]

DEFAULT_LOCAL = "HuggingFaceTB/SmolLM2-1.7B-Instruct"


def open_llm(settings: Settings, spec: str | None = None) -> LanguageModel | None:
    """The model that `spec` or else the settings name; None for `none`. Loads nothing."""
    spec = (settings.llm if spec is None else spec).strip()
    provider, colon, model = (part.strip() for part in spec.partition(":"))
    provider = provider.lower()
    if provider == "none" and not colon:
        return None
    if provider == "local" and (model or not colon):
        return _local(
            model or DEFAULT_LOCAL,
            settings.cache.expanduser(),
            settings.device,
            settings.llm_context,
        )
    if provider in PROVIDERS and model:
        return ServerModel(find_endpoint(provider, settings), model, settings)
    raise UsageError(
        f"Unknown LLM {spec[:80]!r}. Use local, local:NAME_OR_FOLDER, none, ollama:MODEL, "
        "openai:MODEL or anthropic:MODEL."
    )


@functools.cache
def _local(model: str, cache: Path, device: str, context: int | None) -> LocalModel:
    """One copy of the weights a process, however many engines ask for it."""
    from rag.answering.prompts import SMALL_PREFIX

    return LocalModel(model, cache=cache, device=device, context=context, prefix=SMALL_PREFIX)
