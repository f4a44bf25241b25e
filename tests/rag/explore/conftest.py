"""A small made-up library, with the real embedder."""

import pytest

from rag.answering.signals import Sensors
from rag.library import Library
from rag.retrieval.finder import Finder
from rag.settings import load_settings
from tests.rag.explore.samples import PAPERS, Chat


@pytest.fixture(scope="session")
def explored(tmp_path_factory):
    with Library.open(tmp_path_factory.mktemp("explored"), load_settings(), create=True) as library:
        library.add(PAPERS)
        yield library


@pytest.fixture
def chat(explored):
    return Chat(Finder(explored, None), Sensors(load_settings()))


@pytest.fixture
def bare_library(tmp_path):
    """Empty, and with an embedder that needs no model."""
    from evals.synthetic import WordHashEmbedder

    embedder = WordHashEmbedder(64)
    with Library.open(tmp_path, load_settings(), create=True, embedder=embedder) as library:
        yield library
