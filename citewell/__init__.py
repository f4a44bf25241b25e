"""Cited answers from research-paper abstracts. Start with `open_library`."""

import importlib as _importlib
import typing as _typing

from rag.answer import Answer, Checked, Citation, Done, Draft, Event, Evidence, Sentence
from rag.errors import CitewellError, UsageError
from rag.paper import Filters, Paper

__all__ = [
    "AddReport",
    "Answer",
    "Checked",
    "Citation",
    "CitewellError",
    "Done",
    "Draft",
    "Event",
    "Evidence",
    "Filters",
    "Finding",
    "Library",
    "Paper",
    "Sentence",
    "UsageError",
    "open_library",
]

if _typing.TYPE_CHECKING:
    from citewell._library import Library, open_library
    from rag.answering.check import Finding
    from rag.library import AddReport
else:

    def __getattr__(name: str) -> object:
        """The names that need the engine are imported when they are first used."""
        if name not in __all__:
            raise AttributeError(f"module 'citewell' has no attribute {name!r}")
        return getattr(_importlib.import_module("citewell._library"), name)

    def __dir__() -> list[str]:
        return list(__all__)
