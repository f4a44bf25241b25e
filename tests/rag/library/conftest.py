"""Most tests here use a word-hashing embedder: they are about storage, not about meaning."""

import pytest

from evals.synthetic import WordHashEmbedder
from rag.library import Library
from rag.library.scan import Scanner
from rag.settings import Settings


@pytest.fixture
def embedder():
    return WordHashEmbedder(32)


@pytest.fixture
def open_library(tmp_path, embedder):
    opened = []

    def open_(folder=tmp_path / "library", embedder=embedder, **settings):
        opened.append(Library.open(folder, Settings(**settings), create=True, embedder=embedder))
        return opened[-1]

    yield open_
    for library in opened:
        library.close()


@pytest.fixture
def library(open_library):
    return open_library()


@pytest.fixture
def scans(monkeypatch):
    """Grows by one for each dense search that Chroma did not serve."""
    calls, nearest = [], Scanner.nearest
    monkeypatch.setattr(Scanner, "nearest", lambda *given: calls.append(1) or nearest(*given))
    return calls
