import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from http.client import HTTPConnection
from json import dumps

import pytest

from tests.ui.api.serving import SPEED_UP, read_events, serving, wait_until
from ui.api import queue
from ui.api.app import api_app

ASKED = {"question": SPEED_UP}
CHAT = {"model": "citewell", "messages": [{"role": "user", "content": SPEED_UP}]}


@pytest.fixture
def small(starter, monkeypatch):
    """A server that finds evidence for one request, queues one more, and writes two answers."""
    for name, size in {"MAX_SEARCHING": 1, "MAX_QUEUED": 2, "MAX_WRITERS": 2}.items():
        monkeypatch.setattr(queue, name, size)
    with serving(api_app(starter)) as client:
        yield client


def test_quotes_do_not_wait_behind_other_peoples_llm(small, held):
    with ExitStack() as streams:
        waiting = []
        for _ in range(2):
            response = streams.enter_context(small.stream("POST", "/api/ask/stream", json=ASKED))
            waiting.append(read_events(response))
            assert next(waiting[-1])[0] == "evidence"
        wait_until(lambda: len(held.started) == 2)
        answer = small.post("/api/ask", json=ASKED).json()
        assert "2.8" in answer["text"] and answer["notices"] == [queue.LLM_BUSY]
        assert small.post("/api/ask", json=ASKED | {"quotes_only": True}).json()["notices"] == []
        assert not held.ended
        held.go.set()
        assert [list(events)[-1][1]["llm"] for events in waiting] == ["held", "held"]
    assert small.post("/api/ask", json=ASKED).json()["llm"] == "held"


def test_a_full_queue_is_refused_and_recovers(small, starter, monkeypatch):
    go, search = threading.Event(), starter.search
    monkeypatch.setattr(starter, "search", lambda *a, **k: go.wait(60) and search(*a, **k))
    with ThreadPoolExecutor(3) as pool:
        calls = [pool.submit(small.get, "/api/search?query=OPPO") for _ in range(3)]
        wait_until(lambda: any(call.done() for call in calls))
        refused = small.post("/v1/chat/completions", json=CHAT | {"stream": True})
        assert small.get("/api/health").status_code == 200
        go.set()
    assert sorted(call.result().status_code for call in calls) == [200, 200, 503]
    assert (refused.status_code, refused.headers["Retry-After"]) == (503, "5")
    assert "busy" in refused.json()["error"]["message"]
    for _ in range(3):
        assert small.post("/api/ask", json={"question": " "}).status_code == 400
    assert small.get("/api/search?query=OPPO").status_code == 200


@pytest.mark.parametrize(
    ("path", "body"),
    [
        ("/api/ask", ASKED),
        ("/api/ask/stream", ASKED),
        ("/v1/chat/completions", CHAT),
        ("/v1/chat/completions", CHAT | {"stream": True}),
    ],
)
def test_a_client_that_disconnects_stops_its_llm(api, held, path, body):
    connection = HTTPConnection(api.base_url.host, api.base_url.port)
    connection.request("POST", path, dumps(body), {"Content-Type": "application/json"})
    wait_until(lambda: held.started)
    assert not held.ended
    connection.close()
    wait_until(lambda: held.ended)
