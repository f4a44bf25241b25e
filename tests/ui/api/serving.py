"""A real server on loopback, and a language model that the test holds back."""

import json
import socket
import threading
import time
from contextlib import closing, contextmanager

import httpx
import uvicorn

from rag.engine import Engine
from rag.settings import load_settings

OPPO = "31Mr6wLBeF"
SPEED_UP = "How much does OPPO speed up RLHF training?"
FOLLOW_UP = "and GPU utilization?"
PROSE = "OPPO makes PPO-based RLHF training 1.8× to 2.8× faster."


@contextmanager
def starter_engine(**settings):
    settings = load_settings(**{"preset": "fast", "llm": "none"} | settings)
    with closing(Engine.on_starter(settings)) as engine:
        yield engine


@contextmanager
def serving(app):
    """Gives a client of the app."""
    config = uvicorn.Config(app, log_level="critical", timeout_graceful_shutdown=1, ws="none")
    server = uvicorn.Server(config)
    with socket.create_server(("127.0.0.1", 0)) as listener:
        thread = threading.Thread(target=server.run, args=([listener],), daemon=True)
        thread.start()
        url = f"http://127.0.0.1:{listener.getsockname()[1]}"
        try:
            with httpx.Client(base_url=url, timeout=120, trust_env=False) as client:
                yield client
        finally:
            server.should_exit = True
            thread.join()


def read_events(response):
    """The name and data of each server-sent event, as it arrives."""
    name = None
    for line in response.iter_lines():
        field, _, value = line.partition(": ")
        if field == "event":
            name = value
        elif field == "data":
            yield name, json.loads(value)


def wait_until(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)


class HeldModel:
    """Writes `first`, keeps working until `go` is set, and then writes or raises `last`."""

    name, capable, context, ready, status = "held", True, 8192, True, "Preparing held: 10%"

    def __init__(self):
        self.first, self.last = f"{PROSE} It ", ""
        self.go = threading.Event()
        self.started, self.ended = [], []

    def prepare(self, progress=None):
        pass

    def count_tokens(self, messages):
        return 100

    def stream(self, messages, *, max_tokens):
        self.started.append(messages)
        try:
            yield self.first
            while not self.go.wait(0.02):
                yield ""
            if isinstance(self.last, Exception):
                raise self.last
            yield self.last
        finally:
            self.ended.append(messages)
        return False
