from types import SimpleNamespace

import pytest

from rag.answer import Sentence, cite
from tests.ui.api.serving import PROSE, HeldModel, serving, starter_engine
from ui.api.access import Access
from ui.api.app import api_app


@pytest.fixture(scope="session")
def starter():
    with starter_engine() as engine:
        yield engine


@pytest.fixture(scope="module")
def api(starter):
    with serving(Access(api_app(starter), starter.settings)) as client:
        yield client


@pytest.fixture
def held(starter, monkeypatch):
    """The engine's LLM is scripted, and only one of its sentences passes the check."""

    def verify(text, papers):
        whole = cite(papers[0], 1, 0, len(papers[0].abstract))
        return Sentence(text, "supported", (whole,)) if text == PROSE else None

    model = HeldModel()
    monkeypatch.setattr(starter, "llm", lambda spec=None: None if spec == "none" else model)
    monkeypatch.setattr(starter, "verifier", SimpleNamespace(verify=verify, load=model.prepare))
    yield model
    model.go.set()
