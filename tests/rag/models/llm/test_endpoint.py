"""Which server and key a spec leads to. Nothing here opens a connection."""

import pytest

from rag.errors import UsageError
from rag.models.llm import DEFAULT_LOCAL, LlmError, open_llm
from rag.models.llm.endpoint import PROVIDERS, find_endpoint
from rag.settings import Settings


@pytest.fixture(autouse=True)
def _no_provider_variables(monkeypatch):
    for provider in PROVIDERS.values():
        monkeypatch.delenv(provider.url_variable, raising=False)
        monkeypatch.delenv(provider.key_variable, raising=False)


@pytest.mark.parametrize("spec", ["", "gpt-4o", "mistral:7b", "openai", "openai:", "local:"])
def test_a_bad_spec_lists_the_choices(spec):
    with pytest.raises(UsageError, match="ollama:MODEL"):
        open_llm(Settings(), spec)


def test_the_default_is_one_shared_local_model():
    assert open_llm(Settings()).name == f"local:{DEFAULT_LOCAL}"
    assert open_llm(Settings()) is open_llm(Settings(llm="none"), "local")
    assert open_llm(Settings(llm="none")) is None


@pytest.mark.parametrize(
    ("spec", "capable", "leaves"),
    [
        ("ollama:qwen3:0.6b", False, False),
        ("ollama:smollm2:135m", False, False),
        ("ollama:qwen3:30b-a3b", True, False),
        ("ollama:mixtral:8x7b", True, False),
        ("ollama:glm-chat-1m", True, False),
        ("ollama:gpt-oss:120b-cloud", True, True),
        ("openai:gpt-4.1-mini", True, True),
        ("anthropic:any", True, True),
    ],
)
def test_what_a_name_tells(spec, capable, leaves):
    llm = open_llm(Settings(llm=spec))
    assert (llm.name, llm.capable, llm.leaves_machine) == (spec, capable, leaves)


@pytest.mark.parametrize(
    ("provider", "given", "path"),
    [
        ("openai", "/", "/v1"),
        ("openai", "/api/v1/chat/completions", "/api/v1"),
        ("anthropic", "/v1/", ""),
        ("ollama", "/api/chat", ""),
        ("ollama", "/v1", ""),
    ],
)
def test_pasted_urls_are_understood(provider, given, path):
    settings = Settings(llm_url=f"http://localhost:1{given}")
    assert find_endpoint(provider, settings).url == f"http://localhost:1{path}"


@pytest.mark.parametrize(
    "url", ["localhost:1", "ftp://x", "http://", "http://x:y", "http://a:pw@x", "http://x?key=pw"]
)
def test_a_bad_url_is_refused_and_not_repeated(url):
    with pytest.raises(UsageError, match="URL") as refusal:
        find_endpoint("openai", Settings(llm_url=url))
    assert "pw" not in str(refusal.value)


@pytest.mark.parametrize(
    ("url", "key"),
    [
        (None, "secret"),
        ("https://api.openai.com/v1", "secret"),
        ("http://api.openai.com/v1", None),
        ("https://api.openai.com.example/v1", None),
    ],
)
def test_a_providers_key_is_for_its_own_service_only(monkeypatch, url, key):
    monkeypatch.setenv("OPENAI_API_KEY", "secret")
    assert find_endpoint("openai", Settings(llm_url=url)).key == key


def test_the_url_and_key_of_one_provider_do_not_pass_to_another():
    settings = Settings(
        llm="openai:m", other_llms="anthropic:m", llm_url="http://localhost:1", llm_api_key="secret"
    )
    other = find_endpoint("anthropic", settings)
    assert (other.url, other.key) == ("https://api.anthropic.com", None)
    assert find_endpoint("openai", settings).key == "secret"


@pytest.mark.parametrize(
    ("host", "url"), [("0.0.0.0", "http://0.0.0.0:11434"), (":99", "http://127.0.0.1:99")]
)
def test_ollamas_own_variable_is_honoured(monkeypatch, host, url):
    monkeypatch.setenv("OLLAMA_HOST", host)
    assert find_endpoint("ollama", Settings()).url == url


def test_a_hosted_model_without_a_key_names_the_variable(monkeypatch):
    monkeypatch.delattr("rag.models.llm.server.connect")
    with pytest.raises(LlmError, match="ANTHROPIC_API_KEY"):
        next(open_llm(Settings(llm="anthropic:m")).stream([("user", "Hi")], max_tokens=1))
