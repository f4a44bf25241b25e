"""The server's one password, and a limit on guessing it."""

import base64
import hashlib
import hmac
import ipaddress
import math
import secrets
import time
from collections import OrderedDict, deque
from collections.abc import Callable
from dataclasses import dataclass

WINDOW_SECONDS = 60
MAX_GUESSES = 10
"""Different wrong passwords from one address within the window."""
MAX_GUESSES_IN_ALL = 100
"""From all addresses together. Past it, only those that have signed in before are heard."""
_REMEMBERED_ADDRESSES = 1024


@dataclass(frozen=True)
class _Guess:
    at: float
    address: str
    digest: bytes


class Password:
    """Used from the event loop only, so it needs no lock."""

    def __init__(self, password: str, clock: Callable[[], float] = time.monotonic) -> None:
        self._key = secrets.token_bytes(32)
        self._expected = self._digest(password.encode(errors="surrogateescape"))
        self._clock = clock
        self._guesses: deque[_Guess] = deque()
        self._signed_in: OrderedDict[str, None] = OrderedDict()

    def seconds_to_wait(self, client: str) -> int:
        """Until this client may try. A right guess must wait too, or the limit would stop none."""
        now, address = self._clock(), _network(client)
        while self._guesses and self._guesses[0].at <= now - WINDOW_SECONDS:
            self._guesses.popleft()
        own = [guess for guess in self._guesses if guess.address == address]
        if len(own) >= MAX_GUESSES:
            return math.ceil(own[0].at + WINDOW_SECONDS - now)
        if len(self._guesses) >= MAX_GUESSES_IN_ALL and address not in self._signed_in:
            return math.ceil(self._guesses[-MAX_GUESSES_IN_ALL].at + WINDOW_SECONDS - now)
        return 0

    def accepts(self, authorization: str, client: str) -> bool:
        digest, address = self._digest(_offered(authorization)), _network(client)
        if hmac.compare_digest(digest, self._expected):
            self._signed_in[address] = None
            self._signed_in.move_to_end(address)
            if len(self._signed_in) > _REMEMBERED_ADDRESSES:
                self._signed_in.popitem(last=False)
            return True
        # A tab that keeps sending an old password learns nothing, and must lock nobody out.
        if not any((guess.address, guess.digest) == (address, digest) for guess in self._guesses):
            self._guesses.append(_Guess(self._clock(), address, digest))
        return False

    def _digest(self, password: bytes) -> bytes:
        """Digests have one length, so comparing them does not give the password's away."""
        return hmac.digest(self._key, password, hashlib.sha256)


def _offered(authorization: str) -> bytes:
    """The password in a Bearer or Basic header. Basic's user name is ignored."""
    scheme, _, value = authorization.encode("latin-1").partition(b" ")
    if scheme.lower() == b"bearer":
        return value.strip()
    try:
        pair = base64.b64decode(value.strip(), validate=True)
    except ValueError:
        return b""
    return pair.partition(b":")[2] if scheme.lower() == b"basic" else b""


def _network(client: str) -> str:
    """One machine can use any address of its IPv6 network."""
    try:
        address = ipaddress.IPv6Address(client)
    except ValueError:
        return client
    return str(address.ipv4_mapped or ipaddress.IPv6Network((int(address), 64), strict=False))
