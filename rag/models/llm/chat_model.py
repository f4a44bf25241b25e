"""A local decoder as a LangChain chat model: greedy, and one reply at a time."""

import math
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from langchain_core.callbacks import CallbackManagerForLLMRun
from langchain_core.language_models import BaseChatModel
from langchain_core.language_models.chat_models import generate_from_stream
from langchain_core.messages import AIMessageChunk, BaseMessage
from langchain_core.outputs import ChatGenerationChunk, ChatResult
from pydantic import Field, SkipValidation

from rag.models.llm.base import LlmError
from rag.models.llm.decoders import Decoder
from rag.models.llm.greedy import greedy_tokens
from rag.models.llm.tokenizer import ChatTokenizer
from rag.models.llm.turns import Turns

_ROLES = {"system": "system", "human": "user", "ai": "assistant"}
_TOKENS_A_STEP = 64  # Bounds the working memory, and the wait before a stop takes effect.


class LocalChatModel(BaseChatModel):
    decoder: SkipValidation[Decoder]
    tokenizer: ChatTokenizer
    context: int
    max_tokens: int = 256
    turns: Turns = Field(default_factory=Turns)

    @property
    def _llm_type(self) -> str:
        return "citewell-local"

    def _generate(
        self,
        messages: list[BaseMessage],
        stop: list[str] | None = None,
        run_manager: CallbackManagerForLLMRun | None = None,
        **options: Any,
    ) -> ChatResult:
        return generate_from_stream(self._stream(messages, stop, run_manager, **options))

    def _stream(
        self,
        messages: list[BaseMessage],
        stop: list[str] | None = None,
        run_manager: CallbackManagerForLLMRun | None = None,
        **options: Any,
    ) -> Iterator[ChatGenerationChunk]:
        if stop:
            raise ValueError("The local model takes no stop strings: close its stream instead.")
        max_tokens = options.get("max_tokens", self.max_tokens)
        prompt = self.tokenizer.encode_chat(
            [(_ROLES.get(m.type, "user"), m.text) for m in messages]
        )
        if len(prompt) + max_tokens > self.context:
            raise LlmError(
                f"A prompt of {len(prompt):,} tokens and its reply do not fit the model's context "
                f"of {self.context:,}. Ask a shorter question, or raise llm_context."
            )
        with self.turns.join() as waiting:
            yield from map(_chunk, waiting)
            # A lone token is rounded differently, so no step reads just one: a prompt then gets
            # the same reply whatever was asked before it.
            self.decoder.rewind(_shared_length(self.decoder.tokens, prompt[:-2]))
            unread = prompt[len(self.decoder.tokens) :]
            for step in np.array_split(unread, math.ceil(len(unread) / _TOKENS_A_STEP)):
                yield _chunk("")
                logits = self.decoder.read(step.tolist())
            text_of = self.tokenizer.text_stream()
            reason = "length"
            for token in greedy_tokens(self.decoder, logits, max_tokens):
                if token in self.tokenizer.stop_tokens:
                    reason = "stop"
                    break
                yield _chunk(text_of(token))
        yield _chunk("", finish_reason=reason)


def _chunk(text: str, **metadata: str) -> ChatGenerationChunk:
    return ChatGenerationChunk(message=AIMessageChunk(content=text, response_metadata=metadata))


def _shared_length(known: Sequence[int], wanted: Sequence[int]) -> int:
    differences = (at for at, (a, b) in enumerate(zip(known, wanted, strict=False)) if a != b)
    return next(differences, min(len(known), len(wanted)))
