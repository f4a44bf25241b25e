"""Answering as a step in other people's LangChain code."""

from collections.abc import AsyncIterator, Generator, Mapping, Sequence
from contextlib import closing
from typing import Any

from langchain_core.messages import BaseMessage
from langchain_core.prompt_values import PromptValue
from langchain_core.runnables import Runnable, RunnableConfig, RunnableLambda
from langchain_core.runnables.config import run_in_executor

from rag.answer import Answer, Done, Event, Evidence
from rag.errors import UsageError
from rag.history import Histories
from rag.paper import Filters


def answer_chain(histories: Histories, filters: Filters) -> Runnable[Any, Answer]:
    """Streams the quoted answer, then the final one. LangChain keeps the last for `invoke`."""

    def start(given: Any, config: RunnableConfig) -> Generator[Event, None, None]:
        return histories.stream(*_question_and_history(given), filters, config=config)

    def answers(given: Any, config: RunnableConfig) -> Generator[Answer, None, None]:
        with closing(start(given, config)) as events:
            yield from (event.answer for event in events if isinstance(event, Evidence | Done))

    async def awaited_answers(given: Any, config: RunnableConfig) -> AsyncIterator[Answer]:
        events = start(given, config)
        # One event at a time, so that a cancelled task drops the stream and stops the LLM.
        while event := await run_in_executor(config, lambda: next(events, None)):
            if isinstance(event, Evidence | Done):
                yield event.answer

    # LangChain passes a config to generators too, although its annotations leave that out.
    return RunnableLambda(answers, awaited_answers, name="citewell")  # type: ignore[arg-type]


def checked_history(history: Sequence[str]) -> list[str]:
    if isinstance(history, str) or not all(isinstance(question, str) for question in history):
        raise UsageError("history must be a list of the earlier questions, as strings.")
    return list(history)


def _question_and_history(given: Any) -> tuple[str, list[str]]:
    if isinstance(given, str):
        return given, []
    if isinstance(given, BaseMessage):
        return given.text, []
    if isinstance(given, PromptValue):
        asked = [str(message.text) for message in given.to_messages() if message.type == "human"]
        if asked:
            return asked[-1], asked[:-1]
    if isinstance(given, Mapping) and isinstance(given.get("question"), str):
        return given["question"], checked_history(given.get("history") or [])
    raise UsageError('The chain got no question. Give it a string or {"question": "..."}.')
