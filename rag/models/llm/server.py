"""A model behind an Ollama, OpenAI-compatible or Anthropic server."""

import re
import time
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor, wait

from rag.models.llm.base import CAPABLE_PARAMETERS, LlmError, Message, Reply, untraced_chunks
from rag.models.llm.clients import Request, connect, http_options
from rag.models.llm.endpoint import Endpoint
from rag.progress import Progress, silent
from rag.settings import Settings

_SIZE = re.compile(r"(?<![a-wyz\d.])(\d{1,4}(?:\.\d{1,2})?)([bm])(?![a-z])")
_OVERFLOW = re.compile(r"context (?:size|length|window)|too long|too many tokens", re.IGNORECASE)
_FINISH_FIELDS = ("finish_reason", "stop_reason", "done_reason")
_CUT_REASONS = ("length", "max_tokens", "model_context_window_exceeded")
_REFUSED_REASONS = ("content_filter", "refusal")
_MODEL_LISTS = {"ollama": "/api/tags", "openai": "/models", "anthropic": "/v1/models?limit=1000"}
_HEARTBEAT_SECONDS = 0.5
_TIMEOUTS_A_REPLY = 5  # Ends a reply that trickles for ever.
_CHARACTERS_A_TOKEN = 10  # Generous. Ends a reply from a server that ignores max_tokens.


class ServerModel:
    ready = True

    def __init__(self, endpoint: Endpoint, model: str, settings: Settings) -> None:
        self.name = f"{endpoint.provider}:{model}"
        self.capable = not _named_small(model)
        relayed = endpoint.provider == "ollama" and model.endswith(("-cloud", ":cloud"))
        self.leaves_machine = relayed or not endpoint.on_this_machine
        usual = 8192 if endpoint.provider == "ollama" else 32_768 if endpoint.official else 4096
        self.context = settings.llm_context or usual
        self.status = f"{self.name} at {endpoint.address}: " + (
            "questions and abstracts leave this machine."
            if self.leaves_machine
            else "a server on this machine."
        )
        self._endpoint = endpoint
        self._model = model
        self._timeout = settings.llm_timeout
        self._standard = endpoint.official or endpoint.provider != "openai"

    def prepare(self, progress: Progress = silent) -> None:
        """A server has nothing to load."""

    def count_tokens(self, messages: Sequence[Message]) -> int:
        # English takes over four bytes a token, Chinese about three, and a digit may take one.
        return sum(
            8 + len(text.encode(errors="replace")) // 3 + sum(map(str.isdigit, text))
            for _, text in messages
        )

    def stream(self, messages: Sequence[Message], *, max_tokens: int) -> Reply:
        self._require_key()
        try:
            try:
                return (yield from self._request(messages, max_tokens, self._standard))
            except Exception as error:
                # A strict gateway rejects the options that open servers need.
                if self._standard or _status(error) not in (400, 422) or _overflowed(error):
                    raise
            cut = yield from self._request(messages, max_tokens, standard=True)
        except LlmError:
            raise
        except Exception as error:  # Three SDKs and two HTTP libraries, each with its own classes.
            # The cause is left behind: a server may echo the key in it.
            raise LlmError(self._explain(error)) from None
        self._standard = True
        return cut

    def probe(self) -> str:
        import httpx

        self._require_key()
        endpoint = self._endpoint
        headers = {"anthropic-version": "2023-06-01"} if endpoint.provider == "anthropic" else {}
        try:
            with httpx.Client(**http_options(endpoint, min(self._timeout, 10))) as client:
                reply = client.get(endpoint.url + _MODEL_LISTS[endpoint.provider], headers=headers)
            listing = reply.raise_for_status().json()
            entries = listing.get("data") or listing.get("models") or []
            names = {entry.get("id") or entry.get("name") for entry in entries}
        except Exception as error:
            raise LlmError(self._explain(error)) from None
        if names & {self._model, f"{self._model}:latest"}:
            return f"{endpoint.address} is reachable and has {self._model}."
        if endpoint.provider == "ollama":
            raise LlmError(self._no_such_model())
        # llama.cpp answers to any name, and hosted services to aliases that they do not list.
        return f"{endpoint.address} is reachable, but does not list {self._model}."

    def _request(self, messages: Sequence[Message], max_tokens: int, standard: bool) -> Reply:
        chat, hang_up = connect(
            Request(
                endpoint=self._endpoint,
                model=self._model,
                max_tokens=max_tokens,
                context=self.context,
                timeout=self._timeout,
                standard=standard,
            )
        )
        allowed = self._timeout * _TIMEOUTS_A_REPLY
        deadline = time.monotonic() + allowed
        reason, room = None, max_tokens * _CHARACTERS_A_TOKEN
        chunks = untraced_chunks(chat, messages)
        # Reading blocks, and the caller must be able to give up on a silent server.
        reader = ThreadPoolExecutor(1, "llm")
        try:
            coming = reader.submit(next, chunks, None)
            while True:
                if time.monotonic() > deadline:
                    raise LlmError(self._too_slow(allowed))
                if not wait([coming], _HEARTBEAT_SECONDS).done:
                    yield ""
                    continue
                if (chunk := coming.result()) is None:
                    break
                coming = reader.submit(next, chunks, None)
                stated = (chunk.response_metadata.get(name) for name in _FINISH_FIELDS)
                reason = next(filter(None, stated), reason)
                yield chunk.text[:room]
                room -= len(chunk.text)
                if room < 0:
                    return True
        finally:
            hang_up()
            reader.submit(chunks.close)
            reader.shutdown(wait=False)
        if reason is None:
            raise LlmError(self._broke_off())
        if reason in _REFUSED_REASONS:
            raise LlmError(f"{self.name} declined to answer. Reword the question.")
        return reason in _CUT_REASONS

    def _require_key(self) -> None:
        if self._endpoint.official and not self._endpoint.key:
            raise LlmError(f"{self.name} needs a key. Set {self._endpoint.key_variable}.")

    def _explain(self, error: Exception) -> str:
        endpoint, status = self._endpoint, _status(error)
        kinds = " ".join(kind.__name__ for cause in _causes(error) for kind in type(cause).__mro__)
        if status in (401, 403):
            problem = "refused the key" if endpoint.key else "wants a key"
            return f"{endpoint.address} {problem} ({status}). Set {endpoint.key_variable}."
        if status == 429:
            return f"{endpoint.address} is limiting requests (429). Wait, or check your quota."
        if status == 404:
            return self._no_such_model()
        if _overflowed(error):
            return f"The prompt is too long for {self.name}. Set llm_context to its real window."
        if status and 300 <= status < 400:
            return f"{endpoint.address} redirects elsewhere ({status}). Give --llm-url the new URL."
        if status and status >= 400:
            return f"{endpoint.address} answered with error {status}. See its log, or try later."
        if "ConnectError" in kinds or "ConnectTimeout" in kinds:
            start = "Run `ollama serve`" if endpoint.provider == "ollama" else "Start the server"
            fix = start if endpoint.on_this_machine else "Check your connection"
            return f"Cannot reach {endpoint.address}. {fix}, or correct --llm-url."
        if "Timeout" in kinds:
            return self._too_slow(self._timeout)
        return self._broke_off()

    def _no_such_model(self) -> str:
        pull = self._endpoint.provider == "ollama"
        fix = f"Run `ollama pull {self._model}`" if pull else "Check its name and --llm-url"
        return f"{self._endpoint.address} has no model {self._model}. {fix}."

    def _too_slow(self, seconds: float) -> str:
        return f"{self.name} timed out after {seconds:g} s. Try again, or raise llm_timeout."

    def _broke_off(self) -> str:
        return (
            f"The reply from {self._endpoint.address} broke off or could not be read. "
            "Try again, or check --llm-url."
        )


def _named_small(model: str) -> bool:
    """True for names such as qwen3:0.6b and SmolLM2-360M. A name with no size counts as large."""
    sizes = [float(n) * (1e9 if unit == "b" else 1e6) for n, unit in _SIZE.findall(model.lower())]
    # "1m" in a name is a context length.
    return 1e7 < max(sizes, default=0) < CAPABLE_PARAMETERS


def _causes(error: BaseException | None) -> list[BaseException]:
    chain: list[BaseException] = []
    while error is not None and error not in chain:
        chain.append(error)
        error = error.__cause__ or error.__context__
    return chain


def _status(error: Exception) -> int | None:
    for cause in _causes(error):
        for holder in (cause, getattr(cause, "response", None)):
            if isinstance(status := getattr(holder, "status_code", None), int):
                return status
    return None


def _overflowed(error: Exception) -> bool:
    return bool(_OVERFLOW.search(str(error)))
