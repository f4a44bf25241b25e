import os
import re
import signal
import socket
import subprocess
import sys
from pathlib import Path

import httpx
import pytest
from click.testing import CliRunner

from rag.errors import CitewellError
from tests.ui.api.serving import SPEED_UP
from tests.ui.page.browsing import Visitor, chromium
from ui import server
from ui.cli.main import cli

PASSWORD = "correct-horse"


@pytest.fixture(scope="module")
def lab(tmp_path_factory):
    """`citewell serve` as a lab would run it, but on loopback."""
    folder = tmp_path_factory.mktemp("lab")
    (folder / "secret.txt").write_text("private notes")
    command = [Path(sys.executable).with_name("citewell"), "serve", "--port", "0", "--read-only"]
    command += ["--library", "papers", "--llm", "none", "--preset", "fast"]
    variables = os.environ | {"CITEWELL_PASSWORD": PASSWORD}
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen(command, cwd=folder, env=variables, **pipes) as process:
        try:
            url = re.search(r"http://127\.0\.0\.1:\d+", process.stdout.readline())[0]
            with httpx.Client(base_url=url, timeout=120, trust_env=False) as client:
                client.folder = folder
                yield client
            process.send_signal(signal.SIGINT)
            assert "Traceback" not in process.communicate(timeout=60)[1]
            assert process.returncode == 0
        finally:
            process.kill()


@pytest.mark.parametrize(
    "path",
    ["/", "/config", "/gradio_api/upload", "/page/answers/1.md", "/api/health", "/v1/models"],
)
def test_the_password_covers_everything(lab, path):
    assert lab.get(path).status_code == lab.post(path).status_code == 401
    assert lab.get(path, auth=("", PASSWORD)).status_code != 401


def test_the_api_shares_the_pages_port(lab):
    bearer = {"Authorization": f"Bearer {PASSWORD}"}
    assert "2.8" in lab.post("/api/ask", json={"question": SPEED_UP}, headers=bearer).json()["text"]
    assert lab.get("/openapi.json", headers=bearer).json()["security"]


def test_a_visitor_can_neither_upload_nor_read_files(lab):
    auth, secret = ("", PASSWORD), lab.folder / "secret.txt"
    upload = lab.post("/gradio_api/upload", files={"files": ("a.txt", b"text")}, auth=auth)
    assert upload.status_code == 403 and "read-only" in upload.text
    for path in (f"/gradio_api/file={secret}", f"/api/papers/{secret}", "/static/..%2fsecret.txt"):
        response = lab.get(path, auth=auth)
        assert response.is_client_error and "private" not in response.text


def test_a_browser_uses_the_page_with_the_password_and_no_other_origin_does(lab):
    url = str(lab.base_url).rstrip("/")
    with chromium() as browser:
        visitor = Visitor(browser, url, http_credentials={"username": "", "password": PASSWORD})
        assert "2.8" in visitor.ask(SPEED_UP).inner_text()
        # The same server under its other name is another site, whose pages have no policy.
        visitor.page.goto(url.replace("127.0.0.1", "localhost") + "/api/health")
        with visitor.page.expect_response(f"{url}/api/papers") as seen:
            visitor.page.evaluate(f"location.href = '{url}/api/papers'")
        assert seen.value.status == 403


@pytest.mark.parametrize(
    ("host", "flags", "password", "refused"),
    [
        ("0.0.0.0", [], "", True),
        ("", [], "", True),
        ("lab.example", [], "", True),
        ("0.0.0.0", ["--allow-no-password"], "", False),
        ("0.0.0.0", [], PASSWORD, False),
        ("localhost", [], "", False),
    ],
)
def test_another_address_needs_a_password_or_a_flag(monkeypatch, host, flags, password, refused):
    def listen(host, port):
        raise CitewellError("Got as far as listening.")

    monkeypatch.setattr(server, "_listen", listen)  # Nothing is bound.
    monkeypatch.setenv("CITEWELL_PASSWORD", password)
    result = CliRunner().invoke(cli, ["serve", "--host", host, *flags])
    status, message = (2, "CITEWELL_PASSWORD") if refused else (1, "listening")
    assert result.exit_code == status and message in result.stderr


def test_a_port_in_use_is_explained():
    with socket.create_server(("127.0.0.1", 0)) as taken:
        result = CliRunner().invoke(cli, ["serve", "--port", str(taken.getsockname()[1])])
    assert result.exit_code == 1 and "in use" in result.stderr
