"""The requests go straight into the app: no address or name here is ever contacted."""

import pytest
from starlette.requests import Request
from starlette.responses import PlainTextResponse
from starlette.testclient import TestClient
from starlette.websockets import WebSocketDisconnect

from rag.settings import Settings
from ui.api import access
from ui.api.access import MAX_BODY_BYTES, Access, is_loopback
from ui.api.password import MAX_GUESSES, MAX_GUESSES_IN_ALL, Password

SECRET = "pässword: with a colon"


async def count_bytes(scope, receive, send):
    body = await Request(scope, receive).body()
    await PlainTextResponse(str(len(body)))(scope, receive, send)


def client_of(**settings):
    return TestClient(Access(count_bytes, Settings(**settings)), base_url="http://localhost:7860")


@pytest.mark.parametrize(
    ("host", "status"),
    [
        *((host, 200) for host in ("localhost", "LOCALHOST:1", "127.0.0.1:7860", "[::1]:7860")),
        *((host, 403) for host in ("evil.example", "localhost.evil.example", "127.0.0.1.example")),
        *((host, 403) for host in ("", "[", "evil.example@localhost")),
    ],
)
def test_a_name_that_could_be_rebound_is_refused(host, status):
    assert client_of().get("/", headers={"Host": host}).status_code == status


def test_a_lab_server_answers_to_its_name():
    lab = {"Host": "lab.example:7860"}
    assert client_of(host="lab.example").get("/", headers=lab).status_code == 200
    assert client_of(password=SECRET).get("/", headers=lab, auth=("", SECRET)).status_code == 200


@pytest.mark.parametrize(
    ("method", "path", "headers", "status"),
    [
        ("POST", "/api/ask", {"Origin": "http://localhost:7860"}, 200),
        ("POST", "/api/ask", {"Origin": "http://localhost:3000"}, 403),
        ("POST", "/gradio_api/upload", {"Origin": "https://evil.example"}, 403),
        ("POST", "/gradio_api/queue/join", {"Origin": "null"}, 403),
        ("OPTIONS", "/v1/models", {"Origin": "https://evil.example"}, 403),
        ("GET", "/api/search", {"Sec-Fetch-Site": "cross-site"}, 403),
        ("GET", "/api/search", {"Sec-Fetch-Site": "same-site", "Sec-Fetch-Dest": "document"}, 403),
        ("GET", "/", {"Sec-Fetch-Site": "cross-site", "Sec-Fetch-Dest": "iframe"}, 403),
        ("GET", "/", {"Sec-Fetch-Site": "cross-site", "Sec-Fetch-Dest": "document"}, 200),
        ("POST", "/", {"Sec-Fetch-Site": "same-origin", "Origin": "https://proxy.example"}, 200),
    ],
)
def test_other_sites_are_refused_even_with_the_password(method, path, headers, status):
    for client in (client_of(), client_of(password=SECRET)):
        response = client.request(method, path, headers=headers, auth=("", SECRET))
        assert response.status_code == status


def test_the_password_works_as_basic_or_bearer():
    client = client_of(password=SECRET)
    assert client.get("/", auth=("anyone", SECRET)).status_code == 200
    bearer = {"Authorization": "bearer token"}
    assert client_of(password="token").get("/", headers=bearer).status_code == 200
    assert client.get("/").headers["WWW-Authenticate"].startswith("Basic")
    for wrong in ("Bearer", "Bearer pass", "Basic !!", "Basic Og==", "Digest x", "x"):
        assert client.get("/", headers={"Authorization": wrong}).status_code == 401


def test_guessing_is_stopped_even_when_it_then_guesses_right():
    client = client_of(password=SECRET)
    for _ in range(2 * MAX_GUESSES):
        assert client.get("/").status_code == client.get("/", auth=("", "old")).status_code == 401
    for guess in range(MAX_GUESSES - 1):
        assert client.get("/", auth=("", str(guess))).status_code == 401
    response = client.get("/", auth=("", SECRET))
    assert response.status_code == 429 and 0 < int(response.headers["Retry-After"]) <= 60


def test_guesses_are_counted_by_network_and_forgotten():
    now = [0.0]
    password = Password(SECRET, clock=lambda: now[0])
    for n in range(MAX_GUESSES):
        password.accepts(f"Bearer {n}", f"2001:db8::{n}")
    assert [password.seconds_to_wait(a) for a in ("2001:db8::ff", "2001:db8:1::")] == [60, 0]
    now[0] = 60
    assert password.seconds_to_wait("2001:db8::ff") == 0


def test_guessing_from_many_addresses_locks_out_only_strangers():
    password = Password(SECRET)
    assert password.accepts(f"Bearer {SECRET.encode().decode('latin-1')}", "member")
    for n in range(MAX_GUESSES_IN_ALL):
        password.accepts("Bearer guess", f"address {n}")
    assert password.seconds_to_wait("stranger") > password.seconds_to_wait("member") == 0


def test_sizes_are_limited_whether_declared_or_not(monkeypatch):
    monkeypatch.setattr(access, "MAX_UPLOAD_REQUEST_BYTES", 2 * MAX_BODY_BYTES)
    client, most = client_of(), b"x" * MAX_BODY_BYTES
    assert client.post("/api/ask", content=most).text == str(MAX_BODY_BYTES)
    for body in (most + b"x", iter([most, b"x"])):
        response = client.post("/api/ask", content=body)
        assert response.status_code == 413 and "1 MB" in response.json()["detail"]
    uploads = (most * 2, most * 3, iter([b"x"]))
    statuses = [client.post("/gradio_api/upload", content=body).status_code for body in uploads]
    assert statuses == [200, 413, 411]


def test_there_are_no_websockets():
    with pytest.raises(WebSocketDisconnect), client_of().websocket_connect("/"):
        pass


def test_what_counts_as_loopback():
    assert all(map(is_loopback, ["127.0.0.1", "127.8.0.1", "::1", "localhost"]))
    assert not any(map(is_loopback, ["0.0.0.0", "::", "", "0", "192.0.2.1", "localhost.example"]))
