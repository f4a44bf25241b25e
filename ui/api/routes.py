"""citewell's own routes: search, ask, papers and health."""

import threading
from collections.abc import AsyncGenerator, Callable
from importlib.metadata import version
from typing import Annotated

from fastapi import APIRouter, HTTPException, Query, Response
from fastapi.responses import JSONResponse

from rag.answer import Checked, Done, Draft, Event, Evidence
from ui.api import shapes
from ui.api.queue import EngineQueue, final_answer
from ui.api.streaming import ClientLeft, event_stream, frame


def api_routes(queue: EngineQueue) -> APIRouter:
    router = APIRouter(prefix="/api", responses=shapes.problems(shapes.Problem))
    engine = queue.engine

    def events(asked: shapes.Question, left: threading.Event) -> AsyncGenerator[Event, None]:
        filters = asked.filters.to_filters()
        return queue.stream(
            asked.question, asked.history, filters, quotes_only=asked.quotes_only, left=left
        )

    @router.get("/search", response_model=shapes.SearchResult)
    async def search(asked: Annotated[shapes.SearchQuery, Query()], left: ClientLeft) -> Response:
        """Papers for a query, the best first."""
        filters = asked.to_filters()
        result = await queue.call(
            lambda: engine.search(asked.query, k=asked.k, mode=asked.mode, filters=filters), left
        )
        return JSONResponse(result.to_json())

    @router.post("/ask", response_model=shapes.Answer)
    async def ask(asked: shapes.Question, left: ClientLeft) -> Response:
        """A cited answer. A question that the abstracts do not answer is still a 200."""
        return JSONResponse((await final_answer(events(asked, left))).to_json())

    stream = {"content": {"text/event-stream": {}}, "description": "Server-sent events."}

    @router.post("/ask/stream", response_class=Response, responses={200: stream})
    async def ask_stream(asked: shapes.Question, left: ClientLeft) -> Response:
        """Events: `evidence` (an Answer in quotes), any `draft` (text) and `checked` (a Sentence),
        and last `done` (the final Answer) or `error`."""
        return await event_stream(
            events(asked, left), _framer(), lambda reason: frame({"detail": reason}, "error")
        )

    @router.get("/papers", response_model=shapes.Page)
    def list_papers(asked: Annotated[shapes.PageQuery, Query()]) -> Response:
        """A page of papers, in the order they were added."""
        library, filters = engine.library, asked.to_filters()
        papers = library.papers(filters, offset=asked.offset, limit=asked.limit)
        page = [paper.to_json() for paper in papers]
        return JSONResponse({"papers": page, "total": library.count(filters)})

    @router.get("/papers/{identifier:path}", response_model=shapes.Paper)
    def get_paper(identifier: str) -> Response:
        """One paper, by its id, DOI, arXiv id or OpenReview id."""
        paper = engine.library.by_identifier(identifier)
        if paper is None:
            raise HTTPException(404, f"No paper has the id {identifier[:100]!r}. See /api/papers.")
        return JSONResponse(paper.to_json())

    @router.get("/health")
    def health() -> shapes.Health:
        """The state of the library and the LLM. It never waits in the queue."""
        library, llm = engine.library, engine.llm()
        return shapes.Health(
            status="ok",
            version=version("citewell"),
            papers=len(library),
            pending=library.pending(),
            starter=engine.using_starter,
            read_only=engine.settings.read_only,
            llm=llm.name if llm else "none",
            llm_ready=llm is None or llm.ready,
        )

    return router


def _framer() -> Callable[[Event], str]:
    draft = ""

    def frames_of(event: Event) -> str:
        nonlocal draft
        match event:
            case Evidence(answer):
                return frame(answer.to_json(), "evidence")
            case Draft(text):
                changed, draft = text != draft, text
                return frame({"text": text}, "draft") if changed else ""
            case Checked(sentence):
                return frame(sentence.to_json(), "checked")
            case Done(answer):
                return frame(answer.to_json(), "done")

    return frames_of
