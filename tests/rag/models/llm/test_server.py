import logging
from dataclasses import replace

import pytest

from rag.answering.write import write_answer
from rag.conversation import Conversation
from rag.models.llm import LlmError, open_llm
from rag.settings import Settings
from tests.rag.answering.writing import FAST, KESTREL, Passes, evidence_of, finish
from tests.rag.models.llm.servers import provider_server

HELLO = [("system", "Be brief."), ("user", "Hello")]
every_provider = pytest.mark.parametrize("provider", ["openai", "anthropic", "ollama"])


@pytest.fixture
def server():
    with provider_server() as running:
        yield running


def model(provider, server, **settings):
    return open_llm(Settings(llm=f"{provider}:m", llm_url=server.url, **settings))


def answer_from(llm):
    return finish(write_answer(llm, Passes(FAST), evidence_of(KESTREL), Conversation()))[1]


def assert_quoted_with_notice(answer, words):
    assert replace(answer, notices=()) == evidence_of(KESTREL)
    (notice,) = answer.notices
    assert words in notice
    assert "\n" not in notice


@every_provider
def test_a_streamed_reply_becomes_a_checked_answer(provider, server):
    server.pieces = ["<think>Hm. So.</th", "ink>", FAST[:20], FAST[20:], " [99]"]
    answer = answer_from(model(provider, server))
    assert (answer.text, answer.llm, answer.notices) == (f"{FAST} [1]", f"{provider}:m", ())
    assert KESTREL.abstract in str(server.requests[0]["body"]["messages"])


@every_provider
@pytest.mark.parametrize(
    ("status", "words"),
    [(401, "CITEWELL_LLM_API_KEY"), (429, "limiting"), (404, "no model m"), (500, "error 500")],
)
def test_an_error_status_gives_the_quotes(provider, server, status, words):
    server.status = status
    assert_quoted_with_notice(answer_from(model(provider, server)), words)
    assert len(server.requests) == 1


@every_provider
@pytest.mark.parametrize(
    ("fault", "words"),
    [
        ("silent", "timed out"),
        ("stalls", "timed out"),
        ("ends early", "broke off"),
        ("dropped", "broke off"),
        ("web page", "could not be read"),
    ],
)
def test_a_broken_stream_gives_the_quotes(provider, server, fault, words):
    server.fault, server.pieces = fault, [FAST, " It also"]
    timeout = 0.3 if words == "timed out" else 30
    assert_quoted_with_notice(answer_from(model(provider, server, llm_timeout=timeout)), words)


@every_provider
def test_a_stopped_server_gives_the_quotes(provider):
    with provider_server() as server:
        llm = model(provider, server)
    assert_quoted_with_notice(answer_from(llm), "Cannot reach")
    with pytest.raises(LlmError, match="Cannot reach"):
        llm.probe()


def test_keep_alive_lines_cannot_hold_a_question_for_ever(server):
    server.fault = "keep-alive"
    assert_quoted_with_notice(answer_from(model("openai", server, llm_timeout=0.2)), "timed out")


def test_an_overflow_names_the_setting(server):
    server.status, server.error = 400, "the request exceeds the available context size"
    assert_quoted_with_notice(answer_from(model("openai", server)), "llm_context")


@every_provider
def test_the_stream_says_whether_it_was_cut(provider, server):
    llm = model(provider, server)
    assert finish(llm.stream(HELLO, max_tokens=9))[1] is False
    server.fault = "length"
    assert finish(llm.stream(HELLO, max_tokens=9))[1] is True


@every_provider
def test_a_server_that_ignores_the_limit_is_cut_off(provider, server):
    server.fault = "endless"
    pieces, cut = finish(model(provider, server).stream(HELLO, max_tokens=5))
    assert cut
    assert len("".join(pieces)) == 50


@every_provider
def test_closing_the_stream_hangs_up(provider, server):
    server.fault = "endless"
    stream = model(provider, server).stream(HELLO, max_tokens=10**6)
    next(stream)
    stream.close()
    assert server.hung_up.wait(10)


@every_provider
def test_a_silent_server_can_be_given_up(provider, server):
    server.fault = "silent"
    stream = model(provider, server).stream(HELLO, max_tokens=9)
    while not server.requests:
        assert next(stream) == ""
    stream.close()
    assert server.hung_up.wait(10)


def test_limits_are_sent_under_the_names_that_servers_know(server):
    for provider in ("ollama", "openai"):
        list(model(provider, server, llm_context=2000).stream(HELLO, max_tokens=7))
    ollama, openai = (request["body"] for request in server.requests)
    assert ollama["options"] == {"num_ctx": 2000, "num_predict": 7, "temperature": 0}
    assert ollama["think"] is False
    assert openai["max_tokens"] == 7


def test_a_strict_gateway_gets_standard_options_from_then_on(server):
    server.fault = "strict"
    llm = model("openai", server)
    for _ in range(2):
        assert "".join(llm.stream(HELLO, max_tokens=7)) == "Hello there."
    limits = [request["body"].get("max_completion_tokens") for request in server.requests]
    assert limits == [None, 7, 7]


@every_provider
def test_nothing_in_the_environment_adds_a_key_or_a_server(provider, server, monkeypatch):
    from langchain_core.tracers.langchain import wait_for_all_tracers
    from langsmith.utils import get_env_var

    with provider_server() as other:
        for name in ("OPENAI", "ANTHROPIC", "OLLAMA", "LANGSMITH", "LANGSMITH_GATEWAY"):
            monkeypatch.setenv(f"{name}_API_KEY", "secret")
            monkeypatch.setenv(f"{name}_CUSTOM_HEADERS", "x-token: secret")
        for name in ("ANTHROPIC_AUTH_TOKEN", "OPENAI_ORG_ID", "OPENAI_PROJECT_ID"):
            monkeypatch.setenv(name, "secret")
        for name in ("OPENAI_BASE_URL", "OPENAI_API_BASE", "ANTHROPIC_BASE_URL", "OLLAMA_HOST"):
            monkeypatch.setenv(name, other.url)
        for name in ("HTTP_PROXY", "OPENAI_PROXY", "LANGSMITH_ENDPOINT", "LANGSMITH_GATEWAY"):
            monkeypatch.setenv(name, other.url)
        for name in ("NO_PROXY", "no_proxy"):
            monkeypatch.delenv(name, raising=False)
        monkeypatch.setenv("LANGSMITH_TRACING", "true")
        get_env_var.cache_clear()
        try:
            assert "".join(model(provider, server).stream(HELLO, max_tokens=9)) == "Hello there."
            wait_for_all_tracers()
        finally:
            get_env_var.cache_clear()
    assert other.requests == []
    assert "secret" not in str(server.requests)


@every_provider
def test_a_given_key_is_sent_but_never_shown(provider, server, caplog):
    caplog.set_level(logging.DEBUG)
    server.status = 401
    llm = model(provider, server, llm_api_key="sk-given\n")
    answer = answer_from(llm)
    headers = server.requests[0]["headers"]
    assert headers.get("x-api-key") == "sk-given" or headers["authorization"] == "Bearer sk-given"
    assert "sk-given" not in f"{answer} {llm.status} {vars(llm)} {caplog.text}"


@every_provider
def test_a_redirect_is_not_followed(provider, server):
    with provider_server() as other:
        server.status, server.location = 307, other.url
        assert_quoted_with_notice(answer_from(model(provider, server)), "redirects")
    assert other.requests == []


@every_provider
def test_probe_asks_for_the_list_of_models(provider, server):
    assert model(provider, server).probe().endswith("has m.")
    server.status = 401
    with pytest.raises(LlmError, match="wants a key"):
        model(provider, server).probe()


def test_probe_says_how_to_get_a_missing_ollama_model(server):
    with pytest.raises(LlmError, match="ollama pull other"):
        open_llm(Settings(llm="ollama:other", llm_url=server.url)).probe()
