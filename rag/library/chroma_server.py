"""A Chroma server, through its HTTP API.

Chroma's own client has no time-out, and runs the embedding function that a server's collection
names. The few calls needed here are safer made directly.
"""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from typing import Any
from urllib.parse import quote

import httpx

from rag.errors import CitewellError, UsageError
from rag.library.chroma import HNSW, State, Writer
from rag.library.vectors import Vectors

RETRY_SECONDS = 30
"""After a failure, searches leave the server alone for this long instead of waiting on it."""

BUSY_WAITS = (0.5, 2, 8)
_BUSY = (429, 503)
_LARGEST_BATCH = 2000
_LOOPBACK = ("localhost", "127.0.0.1", "::1")
_SAFE = "Papers and vectors are safe in the library."


class _RefusedError(CitewellError):
    def __init__(self, message: str, status: int, too_large: bool) -> None:
        super().__init__(message)
        self.status = status
        self.too_large = too_large


@dataclass
class _Writer:
    post: Callable[[str, dict[str, Any]], Any]
    batch: int

    def add(self, ids: list[str], vectors: Vectors) -> None:
        self._send("add", ids, vectors)

    def delete(self, ids: list[str]) -> None:
        self._send("delete", ids, None)

    def _send(self, action: str, ids: list[str], vectors: Vectors | None) -> None:
        at, waits = 0, iter(BUSY_WAITS)
        while at < len(ids):
            body: dict[str, Any] = {"ids": ids[at : at + self.batch]}
            if vectors is not None:
                body["embeddings"] = vectors[at : at + self.batch].tolist()
            try:
                self.post(action, body)
                at += len(body["ids"])
                waits = iter(BUSY_WAITS)
            except _RefusedError as error:
                # Proxies and quotas set limits lower than the one that the server announces.
                if error.too_large and len(body["ids"]) > 1:
                    self.batch = len(body["ids"]) // 2
                elif error.status in _BUSY and (seconds := next(waits, None)):
                    time.sleep(seconds)
                else:
                    raise


class ChromaServer:
    is_cold = False

    def __init__(self, url: str, token: str | None, timeout: float) -> None:
        address = _address(url)
        if token and not (token.isascii() and token.isprintable() and token == token.strip()):
            raise UsageError("The Chroma token has characters that no token has. Copy it again.")
        self.place = str(address).rstrip("/")
        self._client = httpx.Client(
            base_url=f"{self.place}/api/v2",
            headers={"Authorization": f"Bearer {token}", "X-Chroma-Token": token} if token else {},
            timeout=timeout,
            trust_env=address.host not in _LOOPBACK,
        )
        self._collections = ""
        self._retry_at = 0.0
        self._failure = ""

    def intact(self, state: State, *, thorough: bool = False) -> bool:
        if not thorough:
            self._fail_fast()
        path = self._stamped(state)
        if path is None:
            return False
        try:
            return bool(self._call("GET", f"{path}/count")) or not state.written
        except _RefusedError as error:
            if error.status != httpx.codes.INTERNAL_SERVER_ERROR:
                raise
            return False  # The collection is there, but its files are damaged.

    def nearest(self, state: State, vector: Vectors, n: int) -> dict[int, float] | None:
        self._fail_fast()
        path = self._stamped(state)
        if path is None:
            return None
        query = {"query_embeddings": [vector.tolist()], "n_results": n, "include": ["distances"]}
        found = self._call("POST", f"{path}/query", query)
        with self._replies():
            pairs = zip(found["ids"][0], found["distances"][0], strict=True)
            return {int(chunk): 1 - float(distance) for chunk, distance in pairs}

    @contextmanager
    def writing(self, state: State, *, fresh: bool, size: int) -> Iterator[Writer]:
        with self._replies():
            limit = int(self._call("GET", "/pre-flight-checks")["max_batch_size"])
            if fresh:
                # The server holds the index in memory and keeps its own flushing schedule.
                hnsw = {key: value for key, value in HNSW.items() if key != "sync_threshold"}
                new = {"name": state.name, "configuration": {"hnsw": hnsw}}
                collection = self._call("POST", self._path(), new)
            else:
                collection = self._call("GET", self._path(state.name))
            path = self._path(collection["id"])
        self._call("PUT", path, {"new_metadata": {"stamp": "unfinished"}})
        yield _Writer(
            lambda action, body: self._call("POST", f"{path}/{action}", body),
            max(1, min(limit, _LARGEST_BATCH)),
        )
        self._call("PUT", path, {"new_metadata": {"stamp": state.stamp}})

    def discard(self, state: State) -> None:
        with suppress(_RefusedError):
            self._call("DELETE", self._path(state.name))

    def close(self) -> None:
        self._client.close()

    def _stamped(self, state: State) -> str | None:
        """The collection's path, unless it is gone or a copy of this library has written to it."""
        path = self._path(state.name)
        try:
            collection = self._call("GET", path)
        except _RefusedError as error:
            if error.status != httpx.codes.NOT_FOUND:
                raise
            return None
        with self._replies():
            stamp = (collection["metadata"] or {}).get("stamp")
            return self._path(collection["id"]) if stamp == state.stamp else None

    def _path(self, collection: str = "") -> str:
        if not self._collections:
            with self._replies():
                identity = self._call("GET", "/auth/identity")
                tenant = _one_of([identity["tenant"]], "default_tenant")
                database = _one_of(identity["databases"], "default_database")
            self._collections = f"/tenants/{tenant}/databases/{database}/collections"
        return f"{self._collections}/{quote(collection, safe='')}".rstrip("/")

    def _call(self, method: str, path: str, body: dict[str, Any] | None = None) -> Any:
        try:
            response = self._client.request(method, path, json=body)
        except httpx.HTTPError as error:
            slow = isinstance(error, httpx.TimeoutException)
            what = "did not answer in time" if slow else "cannot be reached"
            fix = "Raise CITEWELL_CHROMA_TIMEOUT" if slow else "Start it or correct --chroma-url"
            self._failure = f"The Chroma server at {self.place} {what}. {_SAFE} {fix}, then retry."
            self._retry_at = time.monotonic() + RETRY_SECONDS
            raise CitewellError(self._failure) from error
        self._retry_at = 0.0
        if response.is_success:
            with self._replies():
                return response.json()
        status, text = response.status_code, response.text[:2000].lower()
        fix = "Set CITEWELL_CHROMA_TOKEN" if status in (401, 403) else "Check --chroma-url"
        if status >= 500 or status == 429 or "quota" in text:
            fix = "Look at the server's log and limits"
        raise _RefusedError(
            f"The Chroma server at {self.place} answered {status} {response.reason_phrase}. "
            f"{_SAFE} {fix}, then retry.",
            status,
            too_large=status == 413 or "quota" in text or "batch size" in text,
        )

    def _fail_fast(self) -> None:
        if time.monotonic() < self._retry_at:
            raise CitewellError(self._failure)

    @contextmanager
    def _replies(self) -> Iterator[None]:
        try:
            yield
        except (ValueError, LookupError, TypeError, AttributeError) as error:
            raise CitewellError(
                f"{self.place} does not answer like a Chroma 1.x server. Check --chroma-url."
            ) from error


def _address(url: str) -> httpx.URL:
    try:
        address = httpx.URL(url.strip())
        plain = not (address.userinfo or address.query or address.fragment)
        if address.scheme in ("http", "https") and address.host and plain:
            return address.copy_with(path=address.path.rstrip("/").removesuffix("/api/v2") or "/")
    except (httpx.InvalidURL, UnicodeError):
        pass
    raise UsageError(
        "--chroma-url must look like http://localhost:8000. A token goes in CITEWELL_CHROMA_TOKEN."
    )


def _one_of(names: list[str], default: str) -> str:
    """A token that is tied to one tenant or database says which."""
    named = {name for name in names or () if name and name != "*"}
    return quote(named.pop(), safe="") if len(named) == 1 else default
