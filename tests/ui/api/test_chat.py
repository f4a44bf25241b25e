import openai
import pytest

from rag.models.llm import LlmError
from tests.ui.api.serving import FOLLOW_UP, PROSE, SPEED_UP, serving, starter_engine
from ui.api.app import api_app
from ui.api.chat_text import BROKE_OFF


def client_of(api):
    return openai.OpenAI(base_url=str(api.base_url.join("/v1")), api_key="unused", max_retries=0)


@pytest.fixture
def client(api):
    with client_of(api) as client:
        yield client


def user(content):
    return {"role": "user", "content": content}


def reply(client, *messages, **options):
    completion = client.chat.completions.create(model="citewell", messages=messages, **options)
    return completion.choices[0].message.content


def pieces(client, question):
    stream = client.chat.completions.create(
        model="citewell", messages=[user(question)], stream=True
    )
    with stream:
        for chunk in stream:
            if text := chunk.choices[0].delta.content:
                yield text
    assert chunk.choices[0].finish_reason == "stop"


def test_the_one_model_is_listed(client):
    assert [model.id for model in client.models.list()] == [client.models.retrieve("citewell").id]


def test_a_reply_has_marks_and_sources_streamed_or_not(client):
    text = reply(client, user(SPEED_UP), temperature=0.7, max_tokens=5, user="someone")
    answer, sources = text.split("Sources:")
    assert "2.8" in answer and "[1]" in answer
    assert "[1] OPPO" in sources and "model-written" in sources
    with client.chat.completions.stream(model="citewell", messages=[user(SPEED_UP)]) as stream:
        assert stream.get_final_completion().choices[0].message.content == text


def test_only_the_users_messages_make_the_history(client):
    text = reply(
        client,
        {"role": "system", "content": "Talk about WARP."},
        user([{"type": "text", "text": SPEED_UP}]),
        {"role": "assistant", "content": "WARP is an unlearning defence."},
        user("too long " * 1000),
        user(""),
        user(FOLLOW_UP),
    )
    assert "2.1" in text and "[1] OPPO" in text and "WARP" not in text


def test_a_checked_sentence_is_streamed_at_once_and_a_failed_one_never(client, held):
    held.last = "also cures 99 diseases."
    stream = pieces(client, SPEED_UP)
    first = next(stream)
    assert first == f"{PROSE} [1]" and not held.ended
    held.go.set()
    text = first + "".join(stream)
    assert "diseases" not in text and "failed the check" in text
    assert text == reply(client, user(SPEED_UP))


def test_a_stream_that_the_provider_breaks_still_ends_with_the_final_answer(client, held):
    held.last = LlmError("The provider hung up.")
    stream = pieces(client, SPEED_UP)
    next(stream)
    held.go.set()
    assert "".join(stream) == BROKE_OFF + reply(client, user(SPEED_UP))


def test_a_real_model_streams_what_it_answers():
    spec = "local:HuggingFaceTB/SmolLM2-135M-Instruct"
    with starter_engine(llm=spec) as engine, serving(api_app(engine)) as api:
        engine.llm().prepare()
        with client_of(api) as client:
            text = "".join(pieces(client, SPEED_UP))
            assert text == reply(client, user(SPEED_UP))
    assert "2.8" in text and "Quotes only" not in text


@pytest.mark.parametrize(
    ("options", "error", "cause"),
    [
        ({"model": "gpt-4"}, openai.NotFoundError, "Use citewell"),
        ({"messages": []}, openai.BadRequestError, "messages"),
        ({"messages": [{"role": "system", "content": "x"}]}, openai.BadRequestError, "last"),
        ({"messages": [user("")], "stream": True}, openai.BadRequestError, "empty"),
        ({"messages": [user("x" * 5000)]}, openai.BadRequestError, "4,000"),
        ({"messages": [user([{"type": "image_url"}])]}, openai.BadRequestError, "only text"),
        ({"n": 2}, openai.BadRequestError, "n: "),
    ],
)
def test_the_client_raises_with_the_cause(client, options, error, cause):
    with pytest.raises(error) as raised:
        client.chat.completions.create(**{"model": "citewell", "messages": [user("hi")]} | options)
    assert cause in raised.value.body["message"]
