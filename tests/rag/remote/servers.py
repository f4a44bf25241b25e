"""Loopback stand-ins that behave as OpenReview and arXiv are documented and reported to."""

import json
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, HTTPServer
from urllib.parse import parse_qsl, urlsplit

VENUE = "ICLR.cc/2026/Conference"


class Service:
    def __init__(self):
        self.requests = []
        self.faults = {}
        """By the number of the request: the status, body and headers to send instead."""


class FakeOpenReview(Service):
    def __init__(self):
        super().__init__()
        self.ids = [f"n{number}" for number in range(5)]
        self.token = "first"

    def answer(self, path, query, headers, body):
        if path == "/login":
            if json.loads(body) == {"id": "ann", "password": "s3cret"}:
                return 200, json.dumps({"token": self.token})
            return 400, json.dumps({"message": f"Invalid: {json.loads(body)['password']}"})
        if "Authorization" not in headers:
            return 403, json.dumps({"name": "ChallengeRequiredError"})
        if headers["Authorization"] != f"Bearer {self.token}":
            return 401, json.dumps({"name": "TokenExpiredError"})
        ids = self.ids if (query["content.venueid"], query["sort"]) == (VENUE, "id") else []
        notes = [
            {
                "id": id_,
                "content": {
                    "title": {"value": f"On {id_}"},
                    "abstract": {"value": f"Bees of {id_} fly."},
                },
            }
            for id_ in ids
            if id_ > query.get("after", "")
        ]
        # Whatever limit was asked for is cut without a word.
        return 200, json.dumps(
            {"notes": notes[:2]} | ({"count": len(ids)} if "count" in query else {})
        )


def feed(entries, total):
    return f"<feed><opensearch:totalResults>{total}</opensearch:totalResults>{entries}</feed>"


class FakeArxiv(Service):
    total = 5

    def answer(self, path, query, headers, body):
        start, size = int(query["start"]), min(int(query["max_results"]), 2)
        entries = "".join(
            f"<entry><id>http://arxiv.org/abs/2601.0000{n}v1</id><title>On {n}</title>"
            f"<summary>Wasps of nest {n} sting.</summary></entry>"
            for n in range(start, min(start + size, self.total))
        )
        return 200, feed(entries, self.total)


@contextmanager
def serving(service):
    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            address = urlsplit(self.path)
            query = dict(parse_qsl(address.query))
            body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
            service.requests.append(query)
            fault = service.faults.get(len(service.requests))
            status, text, *headers = fault or service.answer(
                address.path, query, self.headers, body
            )
            if status:  # No status: the connection drops.
                self.send_response(status)
                for header in headers:
                    self.send_header(*header)
                self.end_headers()
                self.wfile.write(text.encode())

        do_POST = do_GET

        def log_message(self, *_):
            pass

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        service.url = f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield service
        finally:
            server.shutdown()
