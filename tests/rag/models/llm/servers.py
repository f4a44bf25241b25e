"""A loopback server that speaks each provider's streaming protocol, and fails on request."""

import json
import threading
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


def _sse(data, event=None):
    return (f"event: {event}\n" if event else "") + f"data: {json.dumps(data)}\n\n"


def _openai(pieces, cut):
    def chunk(delta, reason=None):
        choice = {"index": 0, "delta": delta, "finish_reason": reason}
        return _sse({"id": "1", "object": "chat.completion.chunk", "choices": [choice]})

    body = [chunk({"role": "assistant", "content": piece}) for piece in pieces]
    return body, [chunk({}, "length" if cut else "stop"), "data: [DONE]\n\n"]


def _anthropic(pieces, cut):
    def event(kind, **fields):
        return _sse({"type": kind, **fields}, kind)

    usage = {"input_tokens": 1, "output_tokens": 1}
    message = {"id": "1", "type": "message", "role": "assistant", "content": [], "model": "m"}
    body = [
        event("message_start", message=message | {"usage": usage}),
        event("content_block_start", index=0, content_block={"type": "text", "text": ""}),
        *(
            event("content_block_delta", index=0, delta={"type": "text_delta", "text": piece})
            for piece in pieces
        ),
    ]
    delta = {"stop_reason": "max_tokens" if cut else "end_turn", "stop_sequence": None}
    return body, [
        event("content_block_stop", index=0),
        event("message_delta", delta=delta, usage=usage),
        event("message_stop"),
    ]


def _ollama(pieces, cut):
    def line(text, **fields):
        message = {"role": "assistant", "content": text}
        return json.dumps({"model": "m", "message": message, **fields}) + "\n"

    body = [line(piece, done=False) for piece in pieces]
    return body, [line("", done=True, done_reason="length" if cut else "stop")]


PROTOCOLS = {"/v1/chat/completions": _openai, "/v1/messages": _anthropic, "/api/chat": _ollama}
LISTINGS = {
    "/v1/models": {"data": [{"id": "m"}]},
    "/api/tags": {"models": [{"name": "m:latest"}]},
}


class _Handler(BaseHTTPRequestHandler):
    def log_message(self, *args):
        pass

    def do_GET(self):
        self.server.requests.append({"path": self.path, "headers": self._headers()})
        if self.server.status != 200:
            return self._json(self.server.status, {"error": "no"})
        return self._json(200, LISTINGS[self.path.partition("?")[0]])

    def do_POST(self):
        server = self.server
        body = json.loads(self.rfile.read(int(self.headers["content-length"])))
        server.requests.append({"path": self.path, "headers": self._headers(), "body": body})
        if server.fault == "silent":
            self.rfile.read(1)
            server.hung_up.set()
        elif server.fault == "strict" and "chat_template_kwargs" in body:
            self._json(400, {"error": {"message": "Unknown parameter"}})
        elif server.status != 200:
            self._json(server.status, {"error": {"message": f"{server.error} {self._headers()}"}})
        elif server.fault == "web page":
            self._json(200, "<html>Sign in</html>")
        else:
            try:
                self._stream(*PROTOCOLS[self.path](server.pieces, server.fault == "length"))
            except OSError:
                server.hung_up.set()

    def _stream(self, body, ending):
        server = self.server
        self.send_response(200)
        self.send_header("content-type", "text/event-stream")
        if server.fault == "dropped":
            self.send_header("content-length", "1000000")
        self.end_headers()
        self.wfile.write("".join(body).encode())
        while server.fault in ("endless", "keep-alive") and not server.stopped.wait(0.005):
            self.wfile.write((body[-1] if server.fault == "endless" else ": wait\n\n").encode())
        if server.fault == "stalls":
            server.stopped.wait()
        elif server.fault not in ("ends early", "dropped"):
            self.wfile.write("".join(ending).encode())

    def _headers(self):
        return {name.lower(): value for name, value in self.headers.items()}

    def _json(self, status, value):
        with suppress(OSError):
            self.send_response(status)
            self.send_header("content-type", "application/json")
            self.send_header("location", self.server.location + self.path)
            self.end_headers()
            self.wfile.write(json.dumps(value).encode())


@contextmanager
def provider_server():
    server = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
    server.url = server.location = f"http://127.0.0.1:{server.server_port}"
    server.requests, server.pieces = [], ["Hello ", "there."]
    server.status, server.error, server.fault = 200, "failed", None
    server.stopped, server.hung_up = threading.Event(), threading.Event()
    threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
    try:
        yield server
    finally:
        server.stopped.set()
        server.shutdown()
        server.server_close()
