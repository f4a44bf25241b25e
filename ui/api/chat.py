"""The routes of OpenAI's API that a chat client needs, with citewell as the only model."""

import secrets
import time
from collections.abc import Callable
from typing import Annotated, Any, Literal

from fastapi import APIRouter, HTTPException, Response
from fastapi.responses import JSONResponse
from pydantic import BaseModel, ConfigDict, Field

from rag.answer import Done, Event, Evidence
from rag.errors import UsageError
from rag.paper import Filters
from rag.retrieval.understand import MAX_QUESTION_CHARACTERS, checked_question
from ui.api.chat_text import ChatWriter, chat_text
from ui.api.errors import openai_error
from ui.api.queue import EngineQueue, final_answer
from ui.api.shapes import problems
from ui.api.streaming import ClientLeft, event_stream, frame

MODEL = "citewell"
MAX_MESSAGES = 1000


class ContentPart(BaseModel):
    type: str
    text: str | None = None


class Message(BaseModel):
    role: Literal["system", "developer", "user", "assistant", "tool", "function"]
    content: str | list[ContentPart] | None = None

    @property
    def text(self) -> str:
        if isinstance(self.content, list):
            return "\n".join(part.text for part in self.content if part.text)
        return self.content or ""


class ChatRequest(BaseModel):
    """Other fields, such as temperature and tools, are accepted and have no effect."""

    model_config = ConfigDict(strict=True)

    model: str = Field(examples=[MODEL])
    messages: list[Message] = Field(min_length=1, max_length=MAX_MESSAGES)
    stream: bool | None = False
    n: Annotated[int, Field(ge=1, le=1)] | None = 1


class Model(BaseModel):
    id: str
    object: Literal["model"]
    created: int
    owned_by: str


class ModelList(BaseModel):
    object: Literal["list"]
    data: list[Model]


class Choice(BaseModel):
    index: int
    message: Message
    finish_reason: Literal["stop"]


class ChatCompletion(BaseModel):
    id: str
    object: Literal["chat.completion"]
    created: int
    model: str
    choices: list[Choice]


class ChatFault(BaseModel):
    message: str
    type: str


class ChatProblem(BaseModel):
    error: ChatFault


def chat_routes(queue: EngineQueue) -> APIRouter:
    router = APIRouter(prefix="/v1", responses=problems(ChatProblem))
    model = Model(id=MODEL, object="model", created=int(time.time()), owned_by=MODEL)

    @router.get("/models")
    async def list_models() -> ModelList:
        return ModelList(object="list", data=[model])

    @router.get("/models/{name}")
    async def get_model(name: str) -> Model:
        _require_model(name)
        return model

    streamed: dict[str, Any] = {"content": {"text/event-stream": {}}}

    @router.post("/chat/completions", response_model=ChatCompletion, responses={200: streamed})
    async def chat_completion(asked: ChatRequest, left: ClientLeft) -> Response:
        """Answers the last user message in Markdown, with citation marks and the sources."""
        _require_model(asked.model)
        events = queue.stream(*_question_and_history(asked.messages), Filters(), left=left)
        head = {"id": f"chatcmpl-{secrets.token_hex(12)}", "created": int(time.time())}
        head["model"] = MODEL
        if asked.stream:
            return await event_stream(events, _framer(head), lambda why: frame(openai_error(why)))
        message = {"role": "assistant", "content": chat_text(await final_answer(events))}
        choice = {"index": 0, "message": message, "finish_reason": "stop"}
        return JSONResponse(head | {"object": "chat.completion", "choices": [choice]})

    return router


def _require_model(name: str) -> None:
    if name != MODEL:
        raise HTTPException(404, f"There is no model {name[:100]!r}. Use {MODEL}.")


def _question_and_history(messages: list[Message]) -> tuple[str, list[str]]:
    """Only what the user wrote counts: a client's own prompt cannot steer the answer."""
    turns = [message for message in messages if message.role not in ("system", "developer")]
    if not turns or turns[-1].role != "user":
        raise UsageError("The last message must be the user's question.")
    *earlier, last = turns
    if isinstance(last.content, list) and any(part.type != "text" for part in last.content):
        raise UsageError("citewell reads only text. Ask again without the image, audio or file.")
    # A client keeps sending the messages that were refused as empty or too long.
    asked = (message.text for message in earlier if message.role == "user")
    history = [checked_question(text) for text in asked if _is_question(text)]
    return checked_question(last.text), history


def _is_question(text: str) -> bool:
    return len(text) <= MAX_QUESTION_CHARACTERS and bool(text.replace("\0", "").strip())


def _framer(head: dict[str, object]) -> Callable[[Event], str]:
    writer = ChatWriter()

    def chunk(delta: dict[str, str], finish_reason: str | None = None) -> str:
        choice = {"index": 0, "delta": delta, "finish_reason": finish_reason}
        return frame(head | {"object": "chat.completion.chunk", "choices": [choice]})

    def frames_of(event: Event) -> str:
        frames = chunk({"content": piece}) if (piece := writer.piece(event)) else ""
        if isinstance(event, Evidence):
            return chunk({"role": "assistant", "content": ""}) + frames
        if isinstance(event, Done):
            return frames + chunk({}, "stop") + "data: [DONE]\n\n"
        return frames

    return frames_of
