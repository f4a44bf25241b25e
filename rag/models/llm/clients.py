"""LangChain's own chat model for each provider, held to one server and one key."""

import socket
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from rag.models.llm.endpoint import Endpoint

if TYPE_CHECKING:
    from langchain_core.language_models import BaseChatModel

# The SDKs add keys, account ids and custom headers from the environment, whatever the URL.
_PLAIN_HEADERS = frozenset(
    (
        *("accept", "accept-encoding", "connection", "content-length", "content-type", "host"),
        *("anthropic-beta", "anthropic-version", "user-agent", "x-stainless-raw-response"),
    )
)
_NO_KEY = "unused"  # Stops an SDK from looking for a key of its own. Never sent.
_LONGEST_CONNECT = 10


@dataclass(frozen=True, kw_only=True)
class Request:
    endpoint: Endpoint
    model: str
    max_tokens: int
    context: int
    timeout: float
    standard: bool
    """Send only what OpenAI's own service takes, without the options of open servers."""


Connection = tuple["BaseChatModel", Callable[[], None]]
"""A chat model for one request, and the function that hangs up."""


def connect(request: Request) -> Connection:
    streams: list[Any] = []

    def note_stream(event: str, details: dict[str, Any]) -> None:
        if event.endswith(("connect_tcp.complete", "start_tls.complete")):
            streams.append(details["return_value"])

    def hang_up() -> None:
        # Closing a socket does not wake the thread that is reading it; shutting it down does.
        for stream in streams:
            with suppress(OSError):
                stream.get_extra_info("socket").shutdown(socket.SHUT_RDWR)
        close()

    http = http_options(request.endpoint, request.timeout)
    http["event_hooks"]["request"].append(lambda sent: sent.extensions.update(trace=note_stream))
    build = {"ollama": _ollama, "openai": _openai, "anthropic": _anthropic}
    chat, close = build[request.endpoint.provider](request, http)
    return chat, hang_up


def http_options(endpoint: Endpoint, timeout: float) -> dict[str, Any]:
    def only_our_key(request: Any) -> None:
        if not endpoint.official:
            for name in [name for name in request.headers if name.lower() not in _PLAIN_HEADERS]:
                del request.headers[name]
        request.headers.update(endpoint.key_headers)

    return {
        "timeout": (min(timeout, _LONGEST_CONNECT), timeout, timeout, timeout),
        "follow_redirects": False,
        # A proxy named in the environment must not see what is meant for this machine.
        "trust_env": not endpoint.on_this_machine,
        "event_hooks": {"request": [only_our_key]},
    }


def _openai(request: Request, http: dict[str, Any]) -> Connection:
    import openai
    from langchain_openai import ChatOpenAI

    client = openai.DefaultHttpxClient(**http)
    options: dict[str, Any] = {
        "model": request.model,
        "base_url": request.endpoint.url,
        "api_key": _NO_KEY,
        "http_client": client,
        "http_socket_options": (),
        "openai_proxy": None,
        "timeout": client.timeout,
        "max_retries": 0,
        "use_responses_api": False,
        "require_finish_signal": False,
    }
    if request.standard:
        options["max_tokens"] = request.max_tokens
    else:
        options["temperature"] = 0
        options["extra_body"] = {
            "max_tokens": request.max_tokens,
            "chat_template_kwargs": {"enable_thinking": False},
        }
    return ChatOpenAI(**options), client.close


def _anthropic(request: Request, http: dict[str, Any]) -> Connection:
    import anthropic
    from langchain_anthropic import ChatAnthropic

    client = anthropic.DefaultHttpxClient(**http)
    options: dict[str, Any] = {
        "model": request.model,
        "base_url": request.endpoint.url,
        "api_key": _NO_KEY,
        "http_client": client,
        "anthropic_proxy": None,
        "timeout": request.timeout,
        "max_retries": 0,
        "max_tokens": request.max_tokens,
        "require_finish_signal": False,
    }
    return ChatAnthropic(**options), client.close


def _ollama(request: Request, http: dict[str, Any]) -> Connection:
    from langchain_ollama import ChatOllama

    chat = ChatOllama(
        model=request.model,
        base_url=request.endpoint.url,
        temperature=0,
        reasoning=False,
        num_predict=request.max_tokens,
        # Left unsaid, the server picks a small window and silently drops the start of the prompt.
        num_ctx=request.context,
        sync_client_kwargs=http,
    )
    return chat, chat._client.close
