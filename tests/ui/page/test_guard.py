import pytest
from fastapi.testclient import TestClient
from gradio.utils import get_upload_folder
from starlette.requests import Request
from starlette.responses import Response

from ui.page.guard import MAX_EVENT_BYTES, Guard, visitor_of

JOIN = "/gradio_api/queue/join"


async def echo(scope, receive, send):
    await Response(await Request(scope, receive).body())(scope, receive, send)


@pytest.fixture
def client():
    return TestClient(Guard(echo, read_only=False))


def file_event(path):
    return {"data": [[{"path": path, "meta": {"_type": "gradio.FileData"}}]], "fn_index": 0}


@pytest.mark.parametrize(
    "path",
    ["file=notes.txt", "proxy=http://127.0.0.1:9/", "run/predict", "call/ask", "component_server"],
)
def test_gradio_routes_that_the_page_does_not_use_are_closed(client, path):
    assert client.get(f"/gradio_api/{path}").status_code == 404


def test_an_event_may_name_an_uploaded_file_and_no_other(client, tmp_path):
    uploaded = file_event(f"{get_upload_folder()}/abc/refs.bib")
    assert client.post(JOIN, json=uploaded).json() == uploaded
    for path in ("http://127.0.0.1:9/a", str(tmp_path / "a"), f"{get_upload_folder()}/../a", "a\0"):
        assert client.post(JOIN, json=file_event(path)).status_code == 400


def test_a_huge_or_deeply_nested_event_is_refused(client):
    assert client.post(JOIN, content=b" " * (MAX_EVENT_BYTES + 1)).status_code == 413
    assert client.post(JOIN, content=b"[" * 100_000).status_code == 400


def test_only_a_read_only_server_refuses_uploads(client):
    assert client.post("/gradio_api/upload").status_code == 200
    assert TestClient(Guard(echo, read_only=True)).post("/gradio_api/upload").status_code == 403


def test_a_visitor_keeps_one_cookie_that_scripts_cannot_read(client):
    first = client.get("/")
    assert "HttpOnly" in first.headers["set-cookie"]
    assert visitor_of(client.get("/").cookies) == visitor_of(first.cookies)
    client.cookies.clear()
    assert visitor_of(client.get("/").cookies) != visitor_of(first.cookies)
    assert visitor_of({"citewell_visitor": "guessable"}) is None


def test_the_content_policy_names_no_other_origin(client):
    policy = client.get("/").headers["content-security-policy"]
    rules = {name: sources for name, *sources in map(str.split, policy.split(";"))}
    assert rules["default-src"] == ["'self'"]
    assert all(s.startswith("'") or s == "data:" for sources in rules.values() for s in sources)
