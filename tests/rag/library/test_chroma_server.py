"""Against a real `chroma run` on loopback, with a small proxy for what it cannot act out."""

import shutil
import socket
import subprocess
import sys
import threading
import time
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import httpx
import pytest

from evals.synthetic import synthetic_papers
from rag.errors import CitewellError, UsageError
from rag.library import chroma, chroma_server
from tests.rag.library.helpers import BEES, ids, three


class Server:
    def __init__(self, folder):
        with socket.create_server(("127.0.0.1", 0)) as probe:
            self.port = probe.getsockname()[1]
        self.url, self.folder, self.process = f"http://127.0.0.1:{self.port}", folder, None

    def start(self):
        if self.process and self.process.poll() is None:
            return
        program = shutil.which("chroma", path=Path(sys.executable).parent)
        options = ["--path", self.folder, "--host", "127.0.0.1", "--port", str(self.port)]
        self.process = subprocess.Popen([program, "run", *options], stdout=subprocess.DEVNULL)
        while self.process.poll() is None:
            with suppress(OSError), socket.create_connection(("127.0.0.1", self.port)):
                return
            time.sleep(0.1)
        pytest.fail("chroma run did not start")

    def kill(self):
        self.process.kill()
        self.process.wait()


@pytest.fixture(scope="module")
def _server(tmp_path_factory):
    server = Server(tmp_path_factory.mktemp("chroma"))
    yield server
    server.kill()


@pytest.fixture
def server(_server):
    _server.start()
    return _server


@pytest.fixture
def proxy(server):
    """Passes requests on, unless `proxy.rule(request, body)` returns a status to answer with."""

    class Handler(BaseHTTPRequestHandler):
        def handle_any(self):
            body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
            status, reply = front.rule(self, body), b"<html>no</html>"
            if not status:
                headers = {"Content-Type": "application/json"}
                response = client.request(self.command, self.path, content=body, headers=headers)
                status, reply = response.status_code, response.content
            with suppress(OSError):
                self.send_response(status)
                self.end_headers()
                self.wfile.write(reply)

        do_GET = do_POST = do_PUT = do_DELETE = handle_any

        def log_message(self, *details):
            pass

    with (
        httpx.Client(base_url=server.url, trust_env=False) as client,
        ThreadingHTTPServer(("127.0.0.1", 0), Handler) as front,
    ):
        front.url, front.rule = f"http://127.0.0.1:{front.server_port}", lambda *request: None
        threading.Thread(target=front.serve_forever, args=(0.01,)).start()
        yield front
        front.shutdown()


def best(library):
    return ids(library.dense_search(library.embedder.embed_query(BEES), 1))


def test_the_server_takes_the_stored_vectors_and_serves(server, open_library, embedder, scans):
    open_library().add([*three(), *synthetic_papers(9)])
    library = open_library(chroma_url=f"{server.url}/")
    assert library.needs_index()
    library.index()
    assert (best(library), embedder.embedded) == (["bees"], 12)
    library.remove(["bees"])
    assert len(library.dense_search(embedder.embed_query(BEES), 99)) == 11
    assert not library.needs_index()
    assert not scans


def test_a_server_killed_mid_add_and_mid_question(server, open_library, scans, monkeypatch):
    monkeypatch.setattr(chroma, "BATCH", 1)
    library = open_library(chroma_url=server.url)
    with pytest.raises(CitewellError, match=r"cannot be reached\. Papers and vectors are safe"):
        library.add(three(), progress=lambda stage, n, _: "index" in stage and n and server.kill())
    assert (best(library), len(scans)) == (["bees"], 1)
    server.start()
    library.add(three())
    assert (best(library), len(scans), library.embedder.embedded) == (["bees"], 1, 3)
    server.kill()
    assert (best(library), len(scans)) == (["bees"], 2)
    assert "cannot be reached" in library.chroma_problem
    assert library.info()["chroma"] == "unreachable"
    server.start()
    monkeypatch.setattr(time, "monotonic", lambda now=time.monotonic: now() + 60)
    assert (best(library), len(scans), library.chroma_problem) == (["bees"], 2, None)


def test_copies_of_a_library_do_not_share_a_collection(server, open_library, tmp_path, scans):
    library = open_library(chroma_url=server.url)
    library.add(three()[:1])
    library.close()
    shutil.copytree(library.folder, tmp_path / "copy")
    copy = open_library(tmp_path / "copy", chroma_url=server.url)
    copy.add(three()[1:])
    library = open_library(chroma_url=server.url)
    assert (best(library), library.needs_index()) == (["tides"], True)
    library.index()
    copy.index()
    scans.clear()
    assert (best(library), best(copy), scans) == (["tides"], ["bees"], [])


def test_the_token_is_sent_and_never_shown(proxy, open_library, scans):
    proxy.rule = lambda request, body: request.headers["Authorization"] != "Bearer right" and 401
    with pytest.raises(CitewellError, match="CITEWELL_CHROMA_TOKEN") as refusal:
        open_library(chroma_url=proxy.url, chroma_token="wrong").add(three())
    assert "wrong" not in str(refusal.value)
    library = open_library(chroma_url=proxy.url, chroma_token="right")
    library.index()
    assert (best(library), scans) == (["bees"], [])


def test_batches_shrink_to_a_limit_and_wait_out_a_busy_server(
    proxy, open_library, scans, monkeypatch
):
    monkeypatch.setattr(chroma_server, "BUSY_WAITS", (0.01,))
    busy = [429]

    def rule(request, body):
        if request.path.endswith("/add"):
            return busy.pop() if busy else len(body) > 4000 and 413
        return None

    proxy.rule = rule
    library = open_library(chroma_url=proxy.url)
    library.add([*synthetic_papers(20), *three()])
    assert len(library.dense_search(library.embedder.embed_query(BEES), 99)) == 23
    assert not scans


def test_a_hung_server_costs_one_time_out(proxy, open_library):
    open_library(chroma_url=proxy.url).add(three())
    release, requests = threading.Event(), []
    proxy.rule = lambda request, body: requests.append(request.path) or (release.wait(60) and 500)
    library = open_library(chroma_url=proxy.url, chroma_timeout=0.3)
    try:
        assert best(library) == best(library) == ["bees"]
    finally:
        release.set()
    assert "did not answer in time" in library.chroma_problem
    assert len(requests) <= 1


def test_some_other_server_is_named_as_such(proxy, open_library):
    proxy.rule = lambda *request: 200
    with pytest.raises(CitewellError, match="does not answer like a Chroma"):
        open_library(chroma_url=proxy.url).add(three())


@pytest.mark.parametrize("url", ["localhost:8000", "http://", "http://me:secret@localhost", "\0"])
def test_a_wrong_url_is_refused_before_anything_is_made(open_library, tmp_path, url):
    with pytest.raises(UsageError, match="must look like"):
        open_library(chroma_url=url)
    assert not (tmp_path / "library").exists()
