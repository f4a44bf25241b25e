"""A server on loopback, a headless Chromium, and the steps that a visitor takes."""

import shutil
import socket
import threading
from contextlib import contextmanager

import pytest
import uvicorn
from fastapi import FastAPI
from playwright.sync_api import expect, sync_playwright

from ui.page import mount_page

PATIENCE_MS = 90_000
expect.set_options(timeout=PATIENCE_MS)


@contextmanager
def serving(engine):
    app = FastAPI(openapi_url=None)
    mount_page(app, engine)
    server = uvicorn.Server(uvicorn.Config(app, log_level="critical", timeout_graceful_shutdown=1))
    with socket.create_server(("127.0.0.1", 0)) as listener:
        thread = threading.Thread(target=server.run, args=([listener],), daemon=True)
        thread.start()
        try:
            yield f"http://127.0.0.1:{listener.getsockname()[1]}"
        finally:
            server.should_exit = True
            thread.join()


@contextmanager
def chromium():
    names = ("chromium", "chromium-browser", "google-chrome")
    path = next(filter(None, map(shutil.which, names)), None)
    if path is None:
        pytest.skip("no Chromium on PATH")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=path)
        yield browser
        browser.close()


class Visitor:
    """One person's browser. It records every request, script error and dialog."""

    def __init__(self, browser, url, **options):
        self.context = browser.new_context(
            **{"viewport": {"width": 1366, "height": 800}, **options},
            permissions=["clipboard-read", "clipboard-write"],
        )
        self.context.set_default_timeout(PATIENCE_MS)
        self.requests, self.errors, self.dialogs = [], [], []
        self.page = self.context.new_page()
        self.page.on("request", lambda request: self.requests.append(request.url))
        self.page.on("pageerror", self.errors.append)
        self.page.on("dialog", self._accept)
        self.open(url)

    def _accept(self, dialog):
        self.dialogs.append(dialog.message)
        dialog.accept()

    def __getitem__(self, selector):
        return self.page.locator(selector)

    def open(self, url):
        self.url = url
        self.page.goto(url)
        self["#chats nav"].wait_for(state="attached")

    def press(self, name):
        self.page.get_by_role("button", name=name, exact=True).last.click()

    def view(self, name):
        self.page.get_by_role("tab", name=name).click()

    def choose(self, label, option):
        self.page.get_by_label(label, exact=True).click()
        self.page.get_by_role("option", name=option, exact=True).click()

    def new_chat(self):
        self.press("New chat")
        expect(self[".welcome"]).to_be_visible()
        expect(self[".answer"]).to_have_count(0)

    def send(self, question):
        """Returns the place where the answer will appear."""
        earlier = self[".answer"].count()
        self["#question textarea"].fill(question)
        self["#question textarea"].press("Enter")
        return self[".answer"].nth(earlier)

    def ask(self, question):
        answer = self.send(question)
        expect(answer).to_contain_class("finished")
        return answer

    def upload(self, *paths):
        self.view("Library")
        self["#upload input[type=file]"].set_input_files(paths)
        expect(self[".report b"].last).to_contain_text(paths[-1].stem)
        expect(self[".report .working"]).to_have_count(0)
        return self[".report"]

    def download(self, button):
        with self.page.expect_download() as download:
            self.press(button)
        return download.value.path().read_text("utf-8-sig")
