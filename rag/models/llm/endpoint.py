"""Which server a provider's requests go to, and which key may go with them."""

import ipaddress
import os
from dataclasses import dataclass, field
from urllib.parse import urlsplit

from rag.errors import UsageError
from rag.settings import Settings


@dataclass(frozen=True)
class Provider:
    default_url: str
    url_variable: str
    key_variable: str
    key_host: str
    """The only host that the key in `key_variable` is sent to."""


PROVIDERS = {
    "ollama": Provider("http://127.0.0.1:11434", "OLLAMA_HOST", "OLLAMA_API_KEY", "ollama.com"),
    "openai": Provider(
        "https://api.openai.com/v1", "OPENAI_BASE_URL", "OPENAI_API_KEY", "api.openai.com"
    ),
    "anthropic": Provider(
        "https://api.anthropic.com", "ANTHROPIC_BASE_URL", "ANTHROPIC_API_KEY", "api.anthropic.com"
    ),
}


@dataclass(frozen=True, kw_only=True)
class Endpoint:
    provider: str
    url: str
    official: bool
    """Whether this is the provider's own service rather than one that speaks its protocol."""
    key: str | None = field(repr=False)

    @property
    def address(self) -> str:
        return urlsplit(self.url).netloc

    @property
    def on_this_machine(self) -> bool:
        host = urlsplit(self.url).hostname or ""
        try:
            address = ipaddress.ip_address(host)
        except ValueError:
            return host == "localhost"
        return address.is_loopback or address.is_unspecified

    @property
    def key_variable(self) -> str:
        """Where the user should put the key for this server."""
        return PROVIDERS[self.provider].key_variable if self.official else "CITEWELL_LLM_API_KEY"

    @property
    def key_headers(self) -> dict[str, str]:
        if not self.key:
            return {}
        if self.provider == "anthropic":
            return {"x-api-key": self.key}
        return {"authorization": f"Bearer {self.key}"}


def find_endpoint(provider: str, settings: Settings) -> Endpoint:
    known = PROVIDERS[provider]
    configured = provider == (_configured_provider(settings) or provider)
    url = _base_url(provider, (configured and settings.llm_url) or _url_from_variable(provider))
    parts = urlsplit(url)
    official = parts.scheme == "https" and parts.netloc.lower() == known.key_host
    key = ""
    if configured and settings.llm_api_key:
        key = settings.llm_api_key.get_secret_value().strip()
    elif official:
        key = os.environ.get(known.key_variable, "").strip()
    if not (key.isascii() and key.isprintable()):
        raise UsageError("The LLM key holds a line break or an odd character. Copy it again.")
    return Endpoint(provider=provider, url=url, official=official, key=key or None)


def _configured_provider(settings: Settings) -> str | None:
    """The provider that llm_url and llm_api_key are for: the first that the settings name."""
    specs = [settings.llm, *settings.other_llms.split(",")]
    named = (spec.partition(":")[0].strip().lower() for spec in specs)
    return next((provider for provider in named if provider in PROVIDERS), None)


def _url_from_variable(provider: str) -> str:
    known = PROVIDERS[provider]
    url = os.environ.get(known.url_variable, "").strip()
    if provider == "ollama" and url and "://" not in url:
        # Ollama's own variable may be a bare host or a bare port.
        host = f"127.0.0.1{url}" if url.startswith(":") else url
        return f"http://{host}" if ":" in host.rpartition("]")[2] else f"http://{host}:11434"
    return url or known.default_url


def _base_url(provider: str, url: str) -> str:
    """The URL as each client wants it, from the forms that people paste."""
    try:
        parts = urlsplit(url.strip())
        sound = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
    except ValueError:
        sound = False
    if not sound or " " in parts.netloc:
        raise UsageError("The LLM's URL is not a web address. Write it like http://127.0.0.1:8080.")
    if "@" in parts.netloc or parts.query or parts.fragment:
        raise UsageError(
            "The LLM's URL may hold no password or query. Put the key in CITEWELL_LLM_API_KEY."
        )
    path = parts.path.rstrip("/")
    if provider == "openai":
        path = path.removesuffix("/chat/completions") or "/v1"
    else:
        for suffix in ("/messages", "/chat", "/v1") + (("/api",) if provider == "ollama" else ()):
            path = path.removesuffix(suffix)
    return f"{parts.scheme}://{parts.netloc}{path}"
