import asyncio

from rag.answer import Checked, Done, Draft, Evidence
from rag.errors import CitewellError

QUESTION = "How much does TIDE speed up training?"
SMALL_LLM = "local:HuggingFaceTB/SmolLM2-135M-Instruct"


class Unready:
    ready, status = False, "Downloading: 10%."

    def prepare(self, progress):
        raise CitewellError("Cannot download the model.")


def test_a_real_model_writes_after_the_evidence(small_engine):
    first, *middle, last = small_engine.stream(QUESTION, llm=SMALL_LLM)
    assert isinstance(first, Evidence) and isinstance(last, Done)
    assert {type(event) for event in middle} == {Draft, Checked}
    assert "2.4" in last.answer.text
    assert last.conversation.focus == ("tide",)


def test_a_refusal_never_reaches_the_model(small_engine, monkeypatch):
    monkeypatch.setattr(small_engine, "llm", lambda spec: Unready())
    assert small_engine.ask("What is an apple?").notices == ()


def test_quotes_stand_in_for_a_model_that_is_not_there(small_engine, monkeypatch):
    monkeypatch.setattr(small_engine, "llm", lambda spec: Unready())
    for wait, cause in ((False, "Downloading: 10%"), (True, "Cannot download")):
        answer = small_engine.ask(QUESTION, wait_for_llm=wait)
        assert (answer.llm, answer.sentences[0].verdict) == ("none", "quoted")
        assert cause in answer.notices[-1]


def test_the_chain_streams_asynchronously(small_engine):
    async def collect():
        return [type(event) async for event in small_engine.chain.astream(QUESTION)]

    assert asyncio.run(collect()) == [Evidence, Done]
